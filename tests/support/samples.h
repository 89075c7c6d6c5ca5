/* A small job of each of our algorithms, from tests/data. It needs no Criterion. */
#ifndef HEPCL_TESTS_SAMPLES_H
#define HEPCL_TESTS_SAMPLES_H

#include <hepcl/algorithm.h>

enum { SAMPLE_TRIPLET, SAMPLE_GBTS, SAMPLE_MAHI, SAMPLES };

typedef struct sample {
    hepcl_settings *settings;
    hepcl_table *input;
    hepcl_job_options options;
} sample;

hepcl_status sample_open(size_t which, sample *out, hepcl_error *err);
void sample_close(sample *own);

bool same_bytes(const hepcl_table *a, const hepcl_table *b);

#endif
