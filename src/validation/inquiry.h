/* What explaining an event takes with either seeder. */
#ifndef HEPCL_EXPLAIN_INQUIRY_H
#define HEPCL_EXPLAIN_INQUIRY_H

#include "validation/explain.h"

#define NONE SIZE_MAX
#define CUT_ENTRY(id, name, quantity) {name, quantity},
#define COLUMN_OF(table, type, name) ((const type *)hepcl_table_find(table, name)->data)

typedef struct inquiry {
    const explained_event *event;
    hepcl_settings *settings; /* in force */
    hepcl_job *job;           /* with those settings */
    hepcl_table *seeds;
    bool *is_left_out; /* by row */
    size_t *track_of;  /* by row, or NONE */
    size_t rows;
} inquiry;

/* Runs the seeder, for these outputs, and gives the tracks that have a seed their verdict.
   Call inquiry_close after a failure too. */
hepcl_status inquiry_open(const explained_event *event, const hepcl_output *outputs, size_t count,
                          inquiry *out, hepcl_error *err);
void inquiry_close(inquiry *own);

/* Runs it again with other settings. */
hepcl_status inquiry_rerun(const inquiry *own, hepcl_settings *settings, hepcl_table **seeds,
                           hepcl_error *err);

hit_chain seed_at(const hepcl_table *seeds, size_t row);
/* The track that the hits match, or NONE. */
size_t matched_track(const inquiry *own, const hit_chain *hits);

static inline bool is_undecided(const track *own)
{
    return !own->outcome.hits.count && !own->outcome.why.raised;
}

/* Whether a gets further through the cut flow than b, or as far with fewer or smaller objections.
 */
bool is_nearer(const objections *a, const objections *b);

/* Keeps the nearer of the two as the track's. */
void offer_verdict(track *own, const verdict *offered);

#endif
