#ifndef HEPCL_RUNTIME_PROCESSOR_H
#define HEPCL_RUNTIME_PROCESSOR_H

#include "runtime/context.h"

enum { MAX_TABLES = 4 };

typedef struct own_spec {
    hepcl_table_spec table;
    hepcl_column_spec columns[HEPCL_MAX_SPEC_COLUMNS];
} own_spec;

struct hepcl_processor {
    atomic_size_t references;
    hepcl_context *context;
    const hepcl_algorithm *algorithm;
    void *state;
    own_spec inputs[MAX_TABLES], outputs[MAX_TABLES];
    hepcl_payload **payloads;
    size_t payload_count;
    const hepcl_kernel *scan_sum_tiles, *scan_tiles;

    /* Learnt from finished jobs. They change speed, never results. */
    atomic_uint capacities[HEPCL_MAX_CAPACITIES];
    _Atomic float rows_per_input_row[MAX_TABLES];
};

hepcl_processor *processor_retain(hepcl_processor *processor);

#endif
