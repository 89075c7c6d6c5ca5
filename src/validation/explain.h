/* Tells why tracks have no seed. The device says which have one, and src/plain why the others do
   not; docs/explain.md defines the verdicts. */
#ifndef HEPCL_EXPLAIN_EXPLAIN_H
#define HEPCL_EXPLAIN_EXPLAIN_H

#include "algorithms/gbts/reference/gbts.h"

#include <hepcl/job.h>

enum { MOST_TRACK_HITS = 200 };

typedef struct hit_chain {
    uint32_t rows[MOST_SEED_HITS];
    size_t count;
} hit_chain;

typedef struct verdict {
    hit_chain hits; /* a seed that matches, or else those that come nearest to one */
    objections why; /* none if there is such a seed */
} verdict;

typedef struct track {
    uint32_t *rows; /* at most MOST_TRACK_HITS; they get sorted by radius */
    size_t count;
    verdict outcome;
} track;

typedef struct explained_event {
    hepcl_context *context;
    hepcl_queue *queue;
    const hepcl_settings *settings;
    hepcl_job_options options; /* with conditions, if only empty ones */
    hepcl_table *hits;         /* a reader's */
    track *tracks;             /* no two share a hit */
    size_t track_count;
} explained_event;

typedef struct explainer {
    hepcl_status (*explain)(const explained_event *event, hepcl_error *err);
    const cut *cuts;
} explainer;

extern const explainer triplet_explainer, gbts_explainer;

#endif
