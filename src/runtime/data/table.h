/* The inside of a table, for payloads and jobs. cl/common/blocks.h has the layout of its block. */
#ifndef HEPCL_RUNTIME_TABLE_H
#define HEPCL_RUNTIME_TABLE_H

#include "base/types.h"
#include "runtime/device/pool.h"

#include "common/blocks.h"

/* The caller's OpenCL buffers that hold the columns of hepcl_table_adopt. The strides are in the
   table's columns. */
typedef struct callers_buffers {
    cl_mem of_column[HEPCL_MAX_COLUMNS], ends;
    size_t offsets[HEPCL_MAX_COLUMNS];
    cl_mem_flags flags; /* the flags of all these buffers, joined by | */
} callers_buffers;

/* A table on the host has a block, unless it is a view of the caller's arrays. A table on the
   device has no block, but a producer or the caller's buffers. */
struct hepcl_table {
    atomic_size_t references;
    size_t rows, events;
    uint32_t *offsets; /* in the block, if there is one */

    hepcl_context *context; /* whose pool the block came from, or null */
    hepcl_buffer *block;
    uint64_t bytes;
    /* If not 0, the block holds the caller's structs, and the columns are their members. The header
       then describes a device block of so many bytes, in which a kernel puts the columns behind the
       structs. */
    uint64_t split_bytes;
    hepcl_buffer *uploaded; /* the block's copy on the device, if hepcl_table_upload made one */

    callers_buffers *buffers;

    /* A job's output keeps the payloads that it was made with and, if it is on the device, the job.
       Jobs and payloads are built on tables, so each comes with the function that releases it. */
    struct record_set *records;
    void (*release_records)(struct record_set *records);
    hepcl_job *producer;
    void (*release_producer)(hepcl_job *producer);
    size_t producer_output;

    size_t column_count;
    hepcl_column columns[]; /* followed by their names */
};

size_t column_row_bytes(const hepcl_column *column);

static inline bool table_is_on_device(const hepcl_table *table)
{
    return table->producer || table->buffers;
}

/* Gives a new table that has no block its events, all without rows. */
hepcl_status table_add_empty_events(hepcl_table *table, size_t events, hepcl_error *err);

/* Fails unless the offsets rise from 0 to the table's number of rows. */
hepcl_status table_check_events(const hepcl_table *table, const uint32_t *offsets, size_t events,
                                hepcl_error *err);

/* Computes the bytes of the block for such a table and, unless header is null, where its columns
   start. */
hepcl_status table_layout(const hepcl_column *columns, size_t column_count, size_t rows,
                          size_t events, hepcl_table_header *header, uint64_t *bytes,
                          hepcl_error *err);

/* Makes a table that has its columns' names and types, but no data and no events yet. */
hepcl_status table_new(const hepcl_column *columns, size_t column_count, size_t rows,
                       hepcl_table **out, hepcl_error *err);

/* Gives a new table a block and writes its header. The table takes over `block`. If that is null,
   it gets a block from the context's pool, with undefined offsets and columns. */
hepcl_status table_attach(hepcl_table *table, hepcl_context *context, size_t events,
                          hepcl_buffer *block, hepcl_error *err);

#endif
