/* The conditions that --conditions names, and which of them an event gets. */
#ifndef HEPCL_CLI_CALENDAR_H
#define HEPCL_CLI_CALENDAR_H

#include "base/identities.h"
#include "cli/run_options.h"
#include "stream/review.h"

typedef struct calendar {
    const run_options *options;
    const hepcl_algorithm *algorithm;
    hepcl_conditions *conditions; /* null without --conditions */
    run_setup setup;
    bool *is_used; /* for each of the setup's starts: whether an event was of that interval */
    bool has_start_within_run, has_warned;
} calendar;

/* Reads the folders, and checks the settings of every interval. It takes *settings over, and
   replaces them by those of the first. Call calendar_close after a failure too. */
hepcl_status calendar_open(const run_options *options, hepcl_settings **settings, calendar *out,
                           hepcl_error *err);
void calendar_close(calendar *conditions);

/* The key to look an event's conditions up at, and the identity of what is there. */
hepcl_status calendar_place(calendar *conditions, const char *file, const hepcl_event_id *event,
                            uint64_t *key, hepcl_identity *identity, hepcl_error *err);

#endif
