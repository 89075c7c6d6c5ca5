/* The steps that every explainer takes: running the seeder, and matching its seeds to tracks. */
#ifndef HEPCL_VALIDATION_INQUIRY_H
#define HEPCL_VALIDATION_INQUIRY_H

#include "validation/explain.h"
#include "validation/row_key.h"

#define NONE SIZE_MAX
#define CUT_ENTRY(id, name, quantity) {name, quantity},
#define COLUMN_OF(table, type, name) ((const type *)hepcl_table_find(table, name)->data)

typedef struct inquiry {
    const explained_event *event;
    hepcl_settings *settings; /* those in force, with the keys that the conditions give */
    hepcl_job *job;           /* the seeder's, with those settings */
    hepcl_table *seeds;
    bool *is_left_out; /* for each hit: whether the job has logged it as bad */
    size_t *track_of;  /* for each hit: the place of its track, or NONE */
    size_t rows;
} inquiry;

/* Runs the seeder, for these outputs, and gives the tracks that have a seed their verdict.
   Call inquiry_close after a failure too. */
hepcl_status inquiry_open(const explained_event *event, const hepcl_output *outputs, size_t count,
                          inquiry *out, hepcl_error *err);
void inquiry_close(inquiry *asked);

/* Runs the seeder again with other settings. */
hepcl_status inquiry_rerun(const inquiry *asked, hepcl_settings *settings, hepcl_table **seeds,
                           hepcl_error *err);

/* The hits of a seed are its key. `seeds` is the first output of any of the inquiry's runs. */
row_key hits_of_seeds(const inquiry *asked, const hepcl_table *seeds);
hit_chain seed_at(const row_key *hits, size_t row);
/* The track that the hits match, or NONE. */
size_t matched_track(const inquiry *asked, const hit_chain *hits);

static inline bool is_undecided(const track *candidate)
{
    return !candidate->outcome.hits.count && !candidate->outcome.why.raised;
}

/* Whether a is nearer to a seed than b: it passes more of the cuts in their order, or as many and
   has fewer or smaller objections. */
bool is_nearer(const objections *a, const objections *b);

/* Makes it the track's verdict, unless the track has a nearer one. */
void offer_verdict(track *lost, const verdict *offered);

#endif
