/* The conditions that --conditions names, and which of them an event gets. */
#ifndef HEPCL_CLI_CALENDAR_H
#define HEPCL_CLI_CALENDAR_H

#include "cli/run_options.h"

typedef struct calendar {
    const run_options *options;
    const hepcl_algorithm *algorithm;
    hepcl_conditions *conditions; /* null without --conditions */
    uint64_t first_key;
    bool has_warned;
} calendar;

/* Reads the folders, and checks the settings of every interval. *settings is replaced by those of
   the first. The caller releases out->conditions, after a failure too. */
hepcl_status calendar_open(const run_options *options, hepcl_settings **settings, calendar *out,
                           hepcl_error *err);

/* The key to look an event's conditions up at, and the identity of what is there. */
hepcl_status calendar_place(calendar *own, const char *file, const hepcl_event_id *event,
                            uint64_t *key, hepcl_identity *identity, hepcl_error *err);

static inline bool same_identity(hepcl_identity a, hepcl_identity b)
{
    return a.high == b.high && a.low == b.low;
}

#endif
