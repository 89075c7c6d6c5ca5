#ifndef HEPCL_RUNTIME_PROCESSOR_H
#define HEPCL_RUNTIME_PROCESSOR_H

#include "runtime/data/records.h"
#include "runtime/device/context.h"

enum { CHECKED_SETS = 1024 };

typedef struct own_spec {
    hepcl_table_spec table;
    hepcl_column_spec columns[HEPCL_MAX_SPEC_COLUMNS];
} own_spec;

/* Those of cl/runtime. */
typedef struct runtime_kernels {
    const hepcl_kernel *scan_sum_tiles, *scan_tiles, *inherit_failure;
    const hepcl_kernel *take_ends, *gather_columns, *give_ends, *scatter_columns;
} runtime_kernels;

/* What a processor shares with its variants. */
typedef struct processor_family {
    atomic_size_t references;
    hepcl_settings *settings;             /* as the caller gave them */
    pthread_mutex_t lock;                 /* of the list of variants and of `checked` */
    hepcl_identity checked[CHECKED_SETS]; /* sets of payloads that passed, by their low bits */

    /* Learnt from finished jobs. They change speed, never results. */
    atomic_uint capacities[HEPCL_MAX_CAPACITIES];
    _Atomic float rows_per_input_row[HEPCL_MAX_TABLES];
} processor_family;

struct hepcl_processor {
    atomic_size_t references;
    hepcl_context *context;
    const hepcl_algorithm *algorithm;
    void *state;
    own_spec inputs[HEPCL_MAX_TABLES], outputs[HEPCL_MAX_TABLES];
    hepcl_payload **payloads;
    size_t payload_count, payload_capacity;
    runtime_kernels kernels;

    processor_family *family;
    bool is_variant;
    hepcl_identity keys;           /* of a variant: the payloads that gave its keys */
    hepcl_processor *next_variant; /* most recently used first; the parent owns them all */
};

hepcl_processor *processor_retain(hepcl_processor *processor);

/* family may be null, for a new one. */
hepcl_status processor_create_in(processor_family *family, hepcl_context *context,
                                 hepcl_settings *settings, hepcl_processor **out, hepcl_error *err);

/* records_check, unless the same payloads have passed it lately. */
hepcl_status processor_check_records(const hepcl_processor *processor, const record_set *records,
                                     hepcl_error *err);

/* variants.c */

/* The processor, or its variant for the keys that the records give. The caller releases it. */
hepcl_status processor_for_records(hepcl_processor *processor, const record_set *records,
                                   hepcl_processor **out, hepcl_error *err);

#endif
