/* A processor is an algorithm with its settings, compiled for one context and all its queues. */
#ifndef HEPCL_PROCESSOR_H
#define HEPCL_PROCESSOR_H

#include <hepcl/conditions.h>

typedef struct hepcl_processor hepcl_processor;

typedef enum hepcl_presence {
    HEPCL_REQUIRED = 0,
    HEPCL_OPTIONAL = 1, /* an input may lack it; an output has it only when it is named */
    HEPCL_UNUSED = 2    /* not with these settings */
} hepcl_presence;

/* A column NAME is a list if its table has a column NAME_count of HEPCL_U8, which says how many of
   a row's values count. A file has the two as one field, with blanks between the values. */
typedef struct hepcl_column_spec {
    const char *name;
    hepcl_type type;
    size_t width; /* values in a row; 0 means 1, or any number if it is read and numbered */
    hepcl_presence presence;
    bool names_input_row; /* the values are rows of an input, counted within the event */
    bool numbered;        /* a file has it as name0, name1 and so on, even if there is one value */
    const char *unit, *meaning; /* may be null */
} hepcl_column_spec;

typedef struct hepcl_table_spec {
    const char *name;
    const hepcl_column_spec *columns;
    size_t column_count;
} hepcl_table_spec;

/* Copies those of the spec's columns that a table on the host has, in the declared types, into a
   table like that of hepcl_table_create. Submit does this unasked; call it to take that work off
   the thread that drives the queue. Threads: any. Errors: HEPCL_E_INPUT for a value that does not
   fit, and those of hepcl_table_create. */
HEPCL_API hepcl_status hepcl_table_copy(hepcl_context *context, const hepcl_table *table,
                                        const hepcl_table_spec *spec, hepcl_table **out,
                                        hepcl_error *err);

/* Does the same for the queue's context, uploads the copy, and waits for that. The jobs of that
   context then take it with no transfer, as suits events that run with many settings. It holds its
   device memory until it is released; do not write to it. Threads: queue. Errors: those of
   hepcl_table_copy. */
HEPCL_API hepcl_status hepcl_table_upload(hepcl_queue *queue, const hepcl_table *table,
                                          const hepcl_table_spec *spec, hepcl_table **out,
                                          hepcl_error *err);

/* Checks the settings, which then hold its remarks, and compiles the kernels. Later changes to the
   settings have no effect on the processor. Threads: settings.
   Errors: HEPCL_E_SETTINGS, HEPCL_E_DEVICE with any build log, HEPCL_E_LOST. */
HEPCL_API hepcl_status hepcl_processor_create(hepcl_context *context, hepcl_settings *settings,
                                              hepcl_processor **out, hepcl_error *err);

/* Threads: any. */
HEPCL_API void hepcl_processor_release(hepcl_processor *processor);

/* Gives the processor that runs a job at this key: this one, or a variant of it whose settings have
   the keys that the conditions give there. Submit does this unasked; call it to compile early, or
   to learn that job's columns. A variant serves only conditions that give the same keys. Threads:
   any. Errors: HEPCL_E_CONDITIONS, and those of hepcl_processor_create. */
HEPCL_API hepcl_status hepcl_processor_at(hepcl_processor *processor, hepcl_conditions *conditions,
                                          uint64_t key, hepcl_processor **out, hepcl_error *err);

/* Describes an input, with the columns that the settings call for. The processor owns the
   description. Returns null past the last. Threads: any. */
HEPCL_API const hepcl_table_spec *hepcl_processor_input(const hepcl_processor *processor,
                                                        size_t index);

/* Does the same for an output. Threads: any. */
HEPCL_API const hepcl_table_spec *hepcl_processor_output(const hepcl_processor *processor,
                                                         size_t index);

#endif
