/* A table is named, typed columns, with its rows divided into events. The units of a column are
   those that the algorithm declares. */
#ifndef HEPCL_TABLE_H
#define HEPCL_TABLE_H

#include <hepcl/context.h>

#define HEPCL_MAX_COLUMNS 60

typedef struct hepcl_table hepcl_table;

typedef enum hepcl_type {
    HEPCL_F32 = 1,
    HEPCL_F64 = 2,
    HEPCL_U8 = 3,
    HEPCL_U16 = 4,
    HEPCL_U32 = 5,
    HEPCL_U64 = 6,
    HEPCL_I32 = 7,
    HEPCL_I64 = 8
} hepcl_type;

typedef struct hepcl_column {
    const char *name;
    hepcl_type type;
    const void *data;
    size_t stride; /* bytes from one row to the next; 0 means packed */
    size_t width;  /* adjacent values in a row; 0 means 1 */
} hepcl_column;

/* Returns the bytes of one value, or 0 for an unknown type. Threads: any. */
HEPCL_API size_t hepcl_type_size(hepcl_type type);

/* Makes a view of the caller's arrays, as one event. The data stays the caller's, and is read
   whenever the view is used. A submit copies what it needs, converting the types.
   Threads: any. Errors: HEPCL_E_LIMIT. */
HEPCL_API hepcl_status hepcl_table_view(const hepcl_column *columns, size_t column_count,
                                        size_t rows, hepcl_table **out, hepcl_error *err);

/* Creates a table in one zeroed block of its own, to fill through hepcl_table_data; the columns'
   data and stride are ignored. All rows are in the first event until hepcl_table_set_events.
   context may be null. With a context the block is pinned, and goes to that device with no copy on
   the host: do not write to it between a submit and the end of that job. Threads: any. Errors:
   HEPCL_E_LIMIT, HEPCL_E_DEVICE, HEPCL_E_LOST. */
HEPCL_API hepcl_status hepcl_table_create(hepcl_context *context, const hepcl_column *columns,
                                          size_t column_count, size_t rows, size_t events,
                                          hepcl_table **out, hepcl_error *err);

/* Event e gets rows offsets[e] to offsets[e + 1] - 1. The events + 1 offsets must rise from 0 to
   the number of rows. Only a view can change its number of events. Threads: table. */
HEPCL_API hepcl_status hepcl_table_set_events(hepcl_table *table, const uint32_t *offsets,
                                              size_t events, hepcl_error *err);

/* Returns table, as one more reference to release. Threads: any. */
HEPCL_API hepcl_table *hepcl_table_retain(hepcl_table *table);

/* Threads: any, but for the device table of an unfinished job, which needs that job's queue. */
HEPCL_API void hepcl_table_release(hepcl_table *table);

/* Returns the rows of all events together. Threads: any. */
HEPCL_API size_t hepcl_table_rows(const hepcl_table *table);

/* Returns the number of events, which is at least 1. Threads: any. */
HEPCL_API size_t hepcl_table_events(const hepcl_table *table);

/* Returns the events + 1 offsets of hepcl_table_set_events, which the table owns. Threads: any. */
HEPCL_API const uint32_t *hepcl_table_offsets(const hepcl_table *table);

/* Describes a column, in a struct that the table owns, or returns null past the last. Stride and
   width are never 0. Threads: any. */
HEPCL_API const hepcl_column *hepcl_table_column(const hepcl_table *table, size_t index);

/* Finds such a description by name, or returns null for an unknown column. Threads: any. */
HEPCL_API const hepcl_column *hepcl_table_find(const hepcl_table *table, const char *name);

/* Returns the packed values of a column, in the table's block and aligned to 128 bytes. Returns
   null for an unknown name, a view, or a table on the device. Threads: any, and table for writing
   to them. */
HEPCL_API void *hepcl_table_data(hepcl_table *table, const char *name);

#endif
