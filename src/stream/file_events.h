/* Gives the events of a list of files in order, while workers read ahead. */
#ifndef HEPCL_STREAM_FILE_EVENTS_H
#define HEPCL_STREAM_FILE_EVENTS_H

#include "base/warnings.h"
#include "base/workers.h"
#include "io/supplier.h"
#include "model/shard.h"

typedef struct file_event {
    const char *file;
    hepcl_event_id id;
    uint64_t place; /* among the events of all files */
    hepcl_table *rows;
    bool is_first_of_file; /* set only by shards_next, whose files take turns */
} file_event;

/* Returns an error if the user has asked the program to stop. */
typedef hepcl_status interrupt_check(hepcl_error *err);

/* A piece of a larger input, as one of several processes gets it. Zeros mean the whole input. */
typedef struct input_piece {
    size_t first_file; /* the place of its first file, which numbers an event that has no number */
    size_t first_event, end_event; /* within its only file, which must have random access */
} input_piece;

typedef struct file_part file_part;

typedef struct part_list {
    file_part *first, *last;
    size_t count;
} part_list;

typedef struct event_source {
    const char *const *files;
    size_t file_count;
    const hepcl_table_spec *spec; /* null for all columns */
    hepcl_reader_options reading;
    const event_supplier *supplier; /* may be null */
    workers *workers;
    shard shard;
    input_piece piece;
    warning_sink doubts;              /* gets a file's warnings after its last event */
    interrupt_check *check_interrupt; /* may be null */

    /* The caller sets the members above, and leaves these zero. */
    size_t files_begun, files_reached;
    uint64_t earlier_events, file_events; /* of the files before the one reached, and of that one */
    part_list later_files;                /* the first part of each */
    hepcl_reader *reader;                 /* of the file reached */
    part_list parts;                      /* the further parts of that file */
    size_t events_asked;                  /* of that file, if it knows the number of its events */
    file_part *present;                   /* the part whose events are being given */
    bool has_ended;
} event_source;

/* Leaves the rows null after the last event. The caller releases them. */
hepcl_status events_next(event_source *source, file_event *out, hepcl_error *err);

/* The number of events in all files, if the rest are like those so far; 0 if nothing tells. */
uint64_t events_expected(const event_source *source);

void events_close(event_source *source);

static inline hepcl_status events_check_interrupt(const event_source *source, hepcl_error *err)
{
    return source->check_interrupt ? source->check_interrupt(err) : HEPCL_OK;
}

#endif
