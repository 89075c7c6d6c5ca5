/* Rates seeds against truth; docs/new-detector.md defines the measures. */
#ifndef HEPCL_VALIDATION_SCORE_H
#define HEPCL_VALIDATION_SCORE_H

#include "validation/particle_choice.h"

enum { PT_BINS = 8, ETA_BINS = 10 };

extern const double score_pt_edges[PT_BINS + 1], score_eta_edges[ETA_BINS + 1];
extern const hepcl_table_spec score_seeds_spec;

typedef struct score_counts {
    uint64_t particles, found, seeds, fakes, duplicates;
} score_counts;

typedef struct seed_score {
    particle_choice choice;
    double field; /* in tesla, for the pT of a seed without qop; NaN until it is known */

    score_counts total, by_pt[PT_BINS], by_eta[ETA_BINS];
    uint64_t events, seeds_without_truth;
    uint64_t seeds_astray; /* seeds whose theta is not that of the hits that they name */
    particle_tally particles;
    bool lacks_layers;
} seed_score;

/* Whether a seed of so many hits matches a particle that made `shared` of them. */
static inline bool is_match(size_t shared, size_t hits)
{
    return 4 * shared >= 3 * hits;
}

/* Takes the field and the beam that the user has left open from the settings that the seeds record,
   which may be null. */
void score_assume_settings(seed_score *score, const char *settings);

/* `seeds` is as a reader gives it for score_seeds_spec, or null if the event has none. */
hepcl_status score_event(seed_score *score, true_event *event, const hepcl_table *seeds,
                         hepcl_error *err);

/* Call it after the last event. It warns of what may distort the score, and refuses seeds that
   were not made of these hits. */
hepcl_status score_review(const seed_score *score, warning_sink warnings, hepcl_error *err);

#endif
