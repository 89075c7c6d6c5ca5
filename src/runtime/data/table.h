#ifndef HEPCL_RUNTIME_TABLE_H
#define HEPCL_RUNTIME_TABLE_H

#include "base/types.h"
#include "runtime/data/records.h"
#include "runtime/device/pool.h"

#include "common/blocks.h"

/* Where the columns of hepcl_table_adopt are. Their strides are the table's. */
typedef struct callers_buffers {
    cl_mem of_column[HEPCL_MAX_COLUMNS], ends;
    size_t offsets[HEPCL_MAX_COLUMNS];
    cl_mem_flags flags; /* those of all buffers together */
} callers_buffers;

/* A view has no block; a table on the device has a producer or the caller's buffers instead. */
struct hepcl_table {
    atomic_size_t references;
    size_t rows, events;
    uint32_t *offsets; /* in the block, if there is one */

    hepcl_context *context; /* whose pool the block came from, or null */
    hepcl_buffer *block;
    uint64_t bytes;

    hepcl_job *producer;
    size_t producer_output;
    callers_buffers *buffers;
    record_set *records; /* of a job's output */

    size_t column_count;
    hepcl_column columns[]; /* followed by their names */
};

size_t column_row_bytes(const hepcl_column *column);

static inline bool table_is_on_device(const hepcl_table *table)
{
    return table->producer || table->buffers;
}

/* Gives a new table without a block the offsets of events that have no rows. */
hepcl_status table_add_empty_events(hepcl_table *table, size_t events, hepcl_error *err);

/* The offsets must rise from 0 to the table's rows. */
hepcl_status table_check_events(const hepcl_table *table, const uint32_t *offsets, size_t events,
                                hepcl_error *err);

/* The size of a block, and in header, unless null, where its columns start. */
hepcl_status table_layout(const hepcl_column *columns, size_t column_count, size_t rows,
                          size_t events, hepcl_table_header *header, uint64_t *bytes,
                          hepcl_error *err);

/* A table with columns but no data and no events yet. */
hepcl_status table_new(const hepcl_column *columns, size_t column_count, size_t rows,
                       hepcl_table **out, hepcl_error *err);

/* Gives a new table a block and writes its header. It takes over `block`, or with null gets one
   whose other contents are undefined. */
hepcl_status table_attach(hepcl_table *table, hepcl_context *context, size_t events,
                          hepcl_buffer *block, hepcl_error *err);

/* table_adopt.c */

void table_release_buffers(hepcl_table *table);

#endif
