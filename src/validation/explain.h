/* The interface of an explainer, which tells why tracks have no seed. The device's seeds say which
   tracks are lost, and the seeder's serial reference why; docs/explain.md defines the verdicts. */
#ifndef HEPCL_VALIDATION_EXPLAIN_H
#define HEPCL_VALIDATION_EXPLAIN_H

#include "validation/objections.h"

#include <hepcl/job.h>

/* A seeder with an explainer may make no seed of more than MOST_SEED_HITS. */
enum { MOST_TRACK_HITS = 200, MOST_SEED_HITS = 17 };

/* Rows of the event's hits, from the inside out. */
typedef struct hit_chain {
    uint32_t rows[MOST_SEED_HITS];
    size_t count;
} hit_chain;

typedef struct verdict {
    hit_chain hits; /* a seed that matches the track, or else the hits that come nearest to one */
    objections why; /* none if there is such a seed */
} verdict;

typedef struct track {
    uint32_t *rows; /* at most MOST_TRACK_HITS; the explainer sorts them by radius */
    size_t count;
    verdict outcome; /* starts as zeros */
} track;

typedef struct explained_event {
    hepcl_context *context;
    hepcl_queue *queue;
    const hepcl_settings *settings;
    hepcl_job_options options; /* they must have conditions, if only empty ones */
    hepcl_table *hits;         /* as a reader gives them */
    track *tracks;             /* no two share a hit */
    size_t track_count;
} explained_event;

typedef struct explainer {
    /* Sets the outcome of every track. */
    hepcl_status (*explain)(const explained_event *event, hepcl_error *err);
    const cut *cuts; /* by the numbers that objections use */
} explainer;

#endif
