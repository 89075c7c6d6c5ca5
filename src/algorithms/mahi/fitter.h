/* The programs of the fit, and their launches. */
#ifndef HEPCL_MAHI_FITTER_H
#define HEPCL_MAHI_FITTER_H

#include "algorithms/mahi/products.h"
#include "mahi/types.h"

typedef struct mahi_fitter {
    fit_settings settings;
    channel_kernels channels;
    /* For 8 and for 10 samples: the only fit, or the one-pulse fit and the second. */
    const hepcl_kernel *stages[2][2];
    const hepcl_kernel *sorting[2]; /* null in the CPU shape */
    size_t chunk, sorting_chunk;
    uint64_t least_rows_to_sort;
} mahi_fitter;

hepcl_status mahi_configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                            hepcl_error *err);
hepcl_status mahi_enqueue(hepcl_pass *pass, const void *state, hepcl_error *err);

/* review.c */
void mahi_review_results(const hepcl_review *review);

#endif
