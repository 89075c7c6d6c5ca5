/* Rates seeds against truth; docs/new-detector.md defines the measures. */
#ifndef HEPCL_ANALYSIS_SCORE_H
#define HEPCL_ANALYSIS_SCORE_H

#include "analysis/truth.h"

enum { PT_BINS = 8, ETA_BINS = 10 };

extern const double score_pt_edges[PT_BINS + 1], score_eta_edges[ETA_BINS + 1];
extern const hepcl_table_spec score_seeds_spec;

typedef struct score_counts {
    uint64_t particles, found, seeds, fakes, duplicates;
} score_counts;

typedef struct seed_score {
    particle_choice choice;
    uint64_t least_layers;
    double field; /* in tesla, for the pT of a seed */

    score_counts total, by_pt[PT_BINS], by_eta[ETA_BINS];
    uint64_t events, seeds_without_truth;
} seed_score;

/* Whether a seed of so many hits matches a particle that made `shared` of them. */
static inline bool is_match(size_t shared, size_t hits)
{
    return 4 * shared >= 3 * hits;
}

/* `seeds` is a reader's table, or null for none. */
hepcl_status score_event(seed_score *score, const true_event *event, const hepcl_table *seeds,
                         hepcl_error *err);

#endif
