/* What a score makes of each seed or track, and of each particle. */
#ifndef HEPCL_VALIDATION_VERDICTS_H
#define HEPCL_VALIDATION_VERDICTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct candidate_verdict {
    uint64_t particle_id; /* all bits are set if it matches none */
    /* The largest share of its hits that one particle made. NaN for a track without any truth. */
    double purity;
    bool is_fake, is_duplicate;
} candidate_verdict;

typedef struct particle_verdict {
    uint64_t id;
    bool is_found;
    /* Whether it counts by either rule of track_sheet. Seeds have only the first. */
    bool counts_on_layers, counts_with_many_hits;
} particle_verdict;

/* The caller gives room for each of an event's candidates, and for as many particles as it has
   hits. The particles are those with hits, sorted by id. */
typedef struct event_verdicts {
    candidate_verdict *candidates;
    particle_verdict *particles;
    size_t particle_count;
} event_verdicts;

#endif
