/* MAHI in serial C, written for reading. It shares no code with the kernels, and solves as
   CMSSW does, by Lawson and Hanson's method. bench/ times it as the baseline. */
#ifndef HEPCL_TESTS_REFERENCE_MAHI_H
#define HEPCL_TESTS_REFERENCE_MAHI_H

#include <hepcl/conditions.h>

enum { MAX_SAMPLES = 10, MAX_PULSES = 8 };

/* A row of the output "samples". The arrays count the digi's samples, and are 0 outside the window.
 */
typedef struct reference_samples {
    int window_start, window_length, first_offset;
    float gain, charges[MAX_SAMPLES], variances[MAX_SAMPLES], fitted[MAX_SAMPLES];
    float pulses[MAX_PULSES][MAX_SAMPLES];
} reference_samples;

typedef struct reference_hit {
    int fit, passes;
    float energy, time, chi2, energy_m0, amplitudes[MAX_PULSES], pedestal, time_m0;
    /* With timeAlgo 2, the range of the times that correlate within 1e-5 as well as the best. */
    bool has_time_range;
    float earliest_time, latest_time;
} reference_hit;

typedef struct reference_mahi reference_mahi;

/* The conditions must be in fC, with the channels in the same order in every record, and outlive
   the result. Free it with reference_mahi_free. */
reference_mahi *reference_mahi_make(const hepcl_settings *settings, hepcl_conditions *conditions,
                                    uint64_t key);
void reference_mahi_free(reference_mahi *mahi);

/* A hit for each row. The columns must be packed, and the digis good. `wobble` is 0, or else the
   size of relative errors to give the charges, which shows where rounding decides the result. */
void reference_mahi_run(const reference_mahi *mahi, const hepcl_table *digis, float wobble,
                        reference_hit *out);

/* The same for the output "samples". It is apart, so that the baseline does not pay for it. */
void reference_mahi_samples(const reference_mahi *mahi, const hepcl_table *digis,
                            reference_samples *out);

/* mahi_fit.c */

typedef struct reference_problem {
    int samples, pulses, columns; /* the pedestal is a column but no pulse */
    float y[MAX_SAMPLES], noise[MAX_SAMPLES][MAX_SAMPLES];
    float shape[MAX_PULSES][MAX_SAMPLES], late[MAX_PULSES][MAX_SAMPLES],
        early[MAX_PULSES][MAX_SAMPLES];
    int most_passes, most_rounds;
    float chi2_step, least_gradient, sigma;
} reference_problem;

/* Returns chi2. */
float reference_fit(const reference_problem *problem, float *amplitudes, int *passes);
float reference_time(const reference_problem *problem, const float *amplitudes, int in_time);

#endif
