/* The events of the input files in order, read ahead by the workers. */
#ifndef HEPCL_CLI_EVENTS_H
#define HEPCL_CLI_EVENTS_H

#include "base/workers.h"
#include "cli/cli.h"
#include "model/shard.h"

typedef struct file_event {
    const char *file;
    hepcl_event_id id;
    uint64_t place; /* among the events of all files */
    hepcl_table *rows;
    bool is_first_of_file; /* set only by shards_next, whose files take turns */
} file_event;

typedef struct file_part file_part;

typedef struct part_list {
    file_part *first, *last;
    size_t count;
} part_list;

/* The caller sets the first six members, and zeroes the rest. */
typedef struct event_source {
    char **files;
    size_t file_count;
    const hepcl_table_spec *spec; /* null for all columns */
    hepcl_reader_options reading;
    workers *crew;
    shard wanted;

    size_t files_begun, files_reached;
    uint64_t earlier_events, file_events; /* of the files before the one reached, and of that */
    part_list later_files;                /* the first part of each */
    hepcl_reader *reader;                 /* of the file reached */
    part_list parts;                      /* its further parts */
    size_t events_asked;                  /* where their number is known */
    file_part *present;
    bool has_ended;
} event_source;

/* Leaves the rows null after the last event. The caller releases them. */
hepcl_status events_next(event_source *source, file_event *out, hepcl_error *err);

void events_close(event_source *source);

#endif
