/* The inside of a processor, for the jobs that run it. A variant is a further processor for the
   same algorithm, whose settings have the keys that some conditions give. */
#ifndef HEPCL_RUNTIME_PROCESSOR_H
#define HEPCL_RUNTIME_PROCESSOR_H

#include "runtime/data/records.h"
#include "runtime/device/context.h"

enum { CHECKED_SETS = 1024 };

/* A copy of a table's declaration, whose columns the algorithm may adjust to its settings. */
typedef struct adjustable_spec {
    hepcl_table_spec table;
    hepcl_column_spec columns[HEPCL_MAX_SPEC_COLUMNS];
} adjustable_spec;

/* The kernels of cl/runtime. */
typedef struct runtime_kernels {
    const hepcl_kernel *scan_sum_tiles, *scan_tiles, *open_attempt;
    const hepcl_kernel *take_ends, *gather_columns, *give_ends, *scatter_columns;
    const hepcl_kernel *split_structs;
} runtime_kernels;

/* What a processor shares with its variants. */
typedef struct processor_family {
    atomic_size_t references;
    hepcl_settings *settings;             /* as the caller gave them */
    pthread_mutex_t lock;                 /* guards the list of variants, and `checked` */
    hepcl_identity checked[CHECKED_SETS]; /* sets of payloads that passed, by their low bits */

    /* These are learnt from finished jobs. They change the speed, never the results. */
    atomic_uint capacities[HEPCL_MAX_CAPACITIES];
    _Atomic float rows_per_input_row[HEPCL_MAX_TABLES]; /* negative before the first job */
    atomic_bool opens_by_writing; /* an earlier job needed only its report zeroed */
} processor_family;

struct hepcl_processor {
    atomic_size_t references;
    hepcl_context *context;
    const hepcl_algorithm *algorithm;
    void *state;
    adjustable_spec inputs[HEPCL_MAX_TABLES], outputs[HEPCL_MAX_TABLES];
    hepcl_payload **payloads;
    size_t payload_count, payload_capacity;
    runtime_kernels kernels;

    processor_family *family;
    bool is_variant;
    hepcl_identity keys; /* for a variant, the identity of the payloads that gave its keys */
    hepcl_processor *next_variant; /* most recently used first; the parent owns them all */
};

hepcl_processor *processor_retain(hepcl_processor *processor);

/* Creates a processor in a family, or with a new family if that is null. */
hepcl_status processor_create_in(processor_family *family, hepcl_context *context,
                                 hepcl_settings *settings, hepcl_processor **out, hepcl_error *err);

/* Runs records_check, unless the same payloads have passed it lately. */
hepcl_status processor_check_records(const hepcl_processor *processor, const record_set *records,
                                     hepcl_error *err);

/* variants.c */

/* Gives the processor itself, or its variant for the keys that the records give. The caller
   releases it. */
hepcl_status processor_for_records(hepcl_processor *processor, const record_set *records,
                                   hepcl_processor **out, hepcl_error *err);

#endif
