/* A configured MAHI fitter, and the functions that its declaration names. */
#ifndef HEPCL_MAHI_FITTER_H
#define HEPCL_MAHI_FITTER_H

#include "algorithms/mahi/products.h"
#include "mahi/types.h"

/* The kernels for digis of one length. */
typedef struct fit_kernels {
    const hepcl_kernel *sort; /* lists the digis that need a fit; null in the CPU shape */
    const hepcl_kernel *fit;  /* for every stage */
    /* In the GPU shape, the one-pulse stage alone needs fewer registers. Elsewhere it is `fit`. */
    const hepcl_kernel *one_pulse_fit;
    const hepcl_kernel *write_samples;
} fit_kernels;

typedef struct mahi_fitter {
    fit_settings settings;
    channel_kernels channels;
    fit_kernels for_8_samples, for_10_samples;
    size_t offsets;
    size_t chunk, sorting_chunk; /* the digis of a group that fits, and of one that sorts */
    uint64_t least_rows_to_sort;
} mahi_fitter;

/* compile.c */
extern const hepcl_launch_size mahi_launch_sizes[];
hepcl_status mahi_configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                            hepcl_error *err);

/* enqueue.c */
hepcl_status mahi_enqueue(hepcl_pass *pass, const void *state, hepcl_error *err);

/* review.c */
void mahi_review_results(const hepcl_review *review);

#endif
