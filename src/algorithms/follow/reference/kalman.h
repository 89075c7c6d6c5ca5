/* The follower's Kalman filter in serial C and double precision. Training sweeps true tracks with
   it, and the tests hold the kernels against it, so it shares no code with them. */
#ifndef HEPCL_FOLLOW_REFERENCE_KALMAN_H
#define HEPCL_FOLLOW_REFERENCE_KALMAN_H

#include "algorithms/follow/reference/detector.h"

/* A track of q/pT = 1 e/GeV in a field of 1 T has this curvature, in 1/mm, and turns clockwise. */
#define CURVATURE_OF_A_TESLA 2.99792e-4

/* The covariance is of a shift to the track's left, its azimuth, q/pT, z and cot(theta). */
enum { OF_SHIFT, OF_PHI, OF_QOPT, OF_Z, OF_COT, STATE_SIZE };

typedef struct kalman_state {
    vector at;
    vector heading; /* the transverse direction, of unit length */
    double cot, qopt;
    double bend; /* times qopt, it is the curvature, which is positive anticlockwise */
    double covariance[STATE_SIZE][STATE_SIZE];
} kalman_state;

/* A state without errors. Only the direction of `heading` counts. */
kalman_state kalman_start(const serial_field *field, vector at, vector heading, double cot,
                          double qopt);

bool kalman_is_sound(const kalman_state *state);

/* An arc is a signed length in the transverse plane. This one is NaN if the layer is out of reach.
 */
double kalman_arc_to(const kalman_state *state, const serial_layer *layer);

/* Where the arc would end, if the field stayed as it is. */
vector kalman_end_of_arc(const kalman_state *state, double arc);

void kalman_move(kalman_state *state, const serial_field *field, double arc);

/* Moves to the point nearest the z axis. Returns false if that is too far round the circle. */
bool kalman_move_to_perigee(kalman_state *state, const serial_field *field);

/* The distance from the z axis, and the angle from the radial direction to the track. */
typedef struct incidence {
    double r, cos, sin;
} incidence;

incidence kalman_incidence(const kalman_state *state);

/* What a layer's material does to a track. It is worked out once, on arriving there. */
typedef struct crossing {
    incidence angle;
    double secant2;    /* 1 + cot^2 */
    double lever;      /* the arc from the layer to its material */
    double scattering; /* the variance of the angle */
    double loss;       /* the relative change of q/pT, for a loss of 1 GeV per radiation length */
} crossing;

/* The momentum is taken from `qopt`, which need not be the state's. */
crossing kalman_crossing(const kalman_state *state, const serial_detector *detector,
                         const serial_layer *layer, double qopt);

typedef enum sweep_direction { INWARDS = -1, OUTWARDS = 1 } sweep_direction;

void kalman_cross(kalman_state *state, const serial_detector *detector, const crossing *material,
                  sweep_direction direction);

typedef struct measurement {
    double residual, variance;
    double slopes[STATE_SIZE]; /* of the measured value by the state */
} measurement;

typedef struct hit_test {
    measurement axes[2]; /* u and v */
    bool fails;          /* if so, the rest means nothing */
    double pulls[2];     /* of u, and of v once u is known; their squares add up to chi2 */
    double chi2, determinant;
} hit_test;

/* The state must be at the hit's layer. */
hit_test kalman_test(const kalman_state *state, const serial_layer *layer, const crossing *material,
                     const serial_hit *hit);

/* The log likelihood that the hit belongs to the track, where there are `density` hits in a mm of
   the layer's coordinate for each mm of its radius. */
double kalman_gain(const hit_test *test, double density);

void kalman_update(kalman_state *state, const measurement *measured, size_t count);

/* These are of sums of the state's numbers, each with its slope. */
double kalman_covariance_of(const kalman_state *state, const double first[STATE_SIZE],
                            const double second[STATE_SIZE]);
double kalman_variance_of(const kalman_state *state, const double slopes[STATE_SIZE]);

#endif
