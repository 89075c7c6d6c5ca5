/* The intervals in which no step of a chain gets other conditions, and which of them an event is
 * in.
 */
#ifndef HEPCL_STREAM_RUN_CONDITIONS_H
#define HEPCL_STREAM_RUN_CONDITIONS_H

#include "stream/listener.h"

#include <hepcl/chain.h>

/* Where an event's conditions are. Events may share a job if interval and identity are equal. */
typedef struct conditions_place {
    uint64_t key;
    size_t interval;
    hepcl_identity identity; /* of the payloads of all steps */
} conditions_place;

typedef struct run_conditions {
    const hepcl_chain *chain;
    /* The intervals' first keys, rising. A chain without conditions has one interval from 0. */
    uint64_t *starts;
    size_t count;
    bool has_records, has_start_within_run;

    /* Of the present run. */
    bool *is_used; /* for each interval, whether an event was in it */
    bool has_warned, has_latest;
    conditions_place latest; /* most events have the key of the one before */
} run_conditions;

/* Close them after a failure too. */
hepcl_status run_conditions_open(const hepcl_chain *chain, run_conditions *out, hepcl_error *err);
void run_conditions_close(run_conditions *conditions);

void run_conditions_restart(run_conditions *conditions);

hepcl_status run_conditions_identity(const run_conditions *conditions, uint64_t key,
                                     hepcl_identity *out, hepcl_error *err);

/* `file` is for messages, and null for a table in memory. */
hepcl_status run_conditions_place(run_conditions *conditions, const char *file,
                                  const hepcl_event_id *event, run_listener *listener,
                                  conditions_place *out, hepcl_error *err);

#endif
