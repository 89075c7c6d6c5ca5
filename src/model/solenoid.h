/* The field of a solenoid, given by a polynomial for Bz on its axis. Training fits the polynomial,
   and a preset stores it in place of the map. libhepcl links no objects of this folder, so all of
   it is inline. */
#ifndef HEPCL_MODEL_SOLENOID_H
#define HEPCL_MODEL_SOLENOID_H

enum { SOLENOID_TERMS = 7 };

/* On the axis, Bz in tesla is the sum of terms[n] * (z / length)^n, with both lengths in mm. */
typedef struct solenoid {
    double length, terms[SOLENOID_TERMS];
} solenoid;

/* A row of the record fieldMap, in mm and tesla. */
typedef struct field_point {
    float r, z, br, bz;
} field_point;

/* Maxwell's equations give the field off the axis from the derivatives of that on it. */
static inline field_point solenoid_field(const solenoid *magnet, double r, double z)
{
    double derivative[SOLENOID_TERMS], terms[SOLENOID_TERMS];
    for (int n = 0; n < SOLENOID_TERMS; n++) terms[n] = magnet->terms[n];
    for (int order = 0; order < SOLENOID_TERMS; order++) {
        derivative[order] = 0;
        for (int n = SOLENOID_TERMS; n--;)
            derivative[order] = derivative[order] * z / magnet->length + terms[n];
        for (int n = 1; n < SOLENOID_TERMS; n++) terms[n - 1] = n * terms[n];
        terms[SOLENOID_TERMS - 1] = 0;
    }
    const double a = r / magnet->length, a2 = a * a;
    const double br =
        a * (-derivative[1] / 2 + a2 * (derivative[3] / 16 - a2 * derivative[5] / 384));
    const double bz = derivative[0] + a2 * (-derivative[2] / 4 + a2 * derivative[4] / 64);
    return (field_point){(float)r, (float)z, (float)br, (float)bz};
}

#endif
