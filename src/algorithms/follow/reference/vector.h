/* Vectors in space, for the serial filter. */
#ifndef HEPCL_FOLLOW_REFERENCE_VECTOR_H
#define HEPCL_FOLLOW_REFERENCE_VECTOR_H

#include <math.h>

typedef struct vector {
    double x, y, z;
} vector;

static inline double squared(double value)
{
    return value * value;
}

static inline vector plus_times(vector start, double factor, vector added)
{
    return (vector){start.x + factor * added.x, start.y + factor * added.y,
                    start.z + factor * added.z};
}

static inline vector minus(vector a, vector b)
{
    return plus_times(a, -1, b);
}

static inline double dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector cross(vector a, vector b)
{
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* The distance from the z axis. */
static inline double radius_of(vector point)
{
    return sqrt(point.x * point.x + point.y * point.y);
}

/* The transverse part, turned anticlockwise by a right angle. */
static inline vector left_of(vector direction)
{
    return (vector){-direction.y, direction.x, 0};
}

#endif
