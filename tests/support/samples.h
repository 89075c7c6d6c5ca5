/* A small job of each of our algorithms, from tests/data. This file does not use Criterion, so
   programs outside the test runner can link it too. */
#ifndef HEPCL_TESTS_SAMPLES_H
#define HEPCL_TESTS_SAMPLES_H

#include <hepcl/algorithm.h>

enum {
    SAMPLE_TRIPLET,
    SAMPLE_GBTS,
    SAMPLE_MAHI,
    SAMPLE_FOLLOW,
    SAMPLE_VERTICES,
    SAMPLE_CLUSTERS,
    SAMPLES
};

typedef struct sample {
    hepcl_settings *settings;
    hepcl_table *input;
    hepcl_job_options options; /* with any second input */
} sample;

hepcl_status sample_open(size_t which, sample *out, hepcl_error *err);
void sample_close(sample *job);

/* Returns true if the tables have the same events, and `b` has each column of `a` with equal bytes.
 */
bool same_bytes(const hepcl_table *a, const hepcl_table *b);

#endif
