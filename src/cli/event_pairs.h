/* Reads two files side by side. Events in the same order need no memory, and others wait. */
#ifndef HEPCL_CLI_EVENT_PAIRS_H
#define HEPCL_CLI_EVENT_PAIRS_H

#include "cli/companions.h"
#include "model/event_identity.h"

typedef struct waiting_event waiting_event;

typedef struct paired_file {
    hepcl_reader *reader;
    waiting_event *first, *last; /* in the order of the file */
    event_map waiting;           /* the addresses of those that have not met their twins */
    uint64_t events_read;
    bool has_ended;
} paired_file;

/* Close both after a failure too. */
hepcl_status paired_file_open(paired_file *file, const char *path, const char *event_column,
                              hepcl_error *err);
void paired_file_close(paired_file *file);

/* A file that lacks the event has null. One that gives its events no numbers has them by place. */
typedef hepcl_status pair_visitor(void *data, uint64_t event, const hepcl_table *const tables[2],
                                  hepcl_error *err);

hepcl_status visit_event_pairs(paired_file files[2], pair_visitor *visit, void *data,
                               hepcl_error *err);

#endif
