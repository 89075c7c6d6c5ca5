/* The writer's state that every format shares. Rows are gathered into blocks of a fixed size, so
   that a file's bytes do not depend on how they arrived. */
#ifndef HEPCL_IO_WRITER_H
#define HEPCL_IO_WRITER_H

#include "base/atomic_file.h"
#include "base/workers.h"
#include "io/formats.h"
#include "model/event_identity.h"

typedef enum id_part { NO_PART, PART_NUMBER, PART_RUN, PART_LUMI, PART_SERIES } id_part;

typedef struct written_column {
    char *name;
    hepcl_type type;
    size_t width, stride;
    id_part part;                        /* of the event, if the tables lack the column */
    const struct written_column *counts; /* of a list */
    bool is_count;
    bool has_sure_sign; /* of 64-bit whole numbers: one so far is negative, or from 2^63 on */
    /* The values in the block that is being written, and in the next. Both are null for a part of
       the event in a format that lists its events. */
    char *values, *next_values;
} written_column;

typedef struct attribute {
    char *name, *text;
} attribute;

struct hepcl_writer {
    const file_format *format;
    void *state; /* the format's */
    atomic_file file;
    written_column columns[HEPCL_MAX_COLUMNS];
    size_t column_count;
    size_t table_columns; /* of the first table, if the file takes all of them; else 0 */
    size_t block_rows, rows, next_rows; /* block_rows is 0 before the first table */
    size_t row_bytes, threads;
    bool is_open, has_events;
    bool has_loose_rows; /* rows have come without an event */
    bool has_sent_block;
    attribute *attributes; /* by name, so that the order of the calls changes no byte */
    size_t attribute_count, attribute_capacity;
    bool could_join_events;
    series_counter events; /* for a format that does not list its events */
    /* If threads are allowed, a worker writes a full block while the caller fills the next. */
    workers pool;
    task background;
};

static inline uint64_t part_of(const hepcl_event_id *event, id_part part)
{
    if (!event) return 0;
    return part == PART_NUMBER ? event->number : part == PART_RUN ? event->run : event->lumi;
}

/* writer.c */

written_column *writer_column_named(hepcl_writer *writer, const char *name);
hepcl_status writer_add_column(hepcl_writer *writer, const char *name, hepcl_error *err);
hepcl_status writer_allocate_blocks(const hepcl_writer *writer, written_column *column,
                                    hepcl_error *err);
/* Waits until no other thread uses the columns, and gives that thread's error. */
hepcl_status writer_await_background(hepcl_writer *writer, hepcl_error *err);

/* writer_revisions.c */

hepcl_status writer_settle_signs(hepcl_writer *writer, const hepcl_table *table, hepcl_error *err);
bool writer_could_join_events(const hepcl_writer *writer);
hepcl_status writer_keep_event_apart(hepcl_writer *writer, const hepcl_event_id *event,
                                     hepcl_error *err);

#endif
