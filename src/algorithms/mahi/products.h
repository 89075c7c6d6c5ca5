/* The tables that the fit reads, derived from the records and cached by the context. */
#ifndef HEPCL_MAHI_PRODUCTS_H
#define HEPCL_MAHI_PRODUCTS_H

#include <hepcl/algorithm.h>

typedef struct channel_kernels {
    const hepcl_kernel *match, *join;
    size_t group_size;
} channel_kernels;

typedef struct mahi_products {
    const hepcl_buffer *lookup, *bins, *templates, *channels;
    uint32_t slot_bits;
} mahi_products;

channel_kernels mahi_compile_channels(hepcl_setup *setup);

/* Makes the tables for the job's conditions, unless the context has them already. */
mahi_products mahi_derive(hepcl_pass *pass, const channel_kernels *kernels);

#endif
