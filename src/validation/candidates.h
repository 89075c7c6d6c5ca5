/* Reads the seeds or tracks that are to be scored. A candidate is either. */
#ifndef HEPCL_VALIDATION_CANDIDATES_H
#define HEPCL_VALIDATION_CANDIDATES_H

#include "validation/true_helix.h"

enum { MOST_CANDIDATE_HITS = 32 };

extern const hepcl_table_spec candidates_spec;
extern const char *const parameter_names[PARAMETERS];

/* The columns of a table that a reader gave for candidates_spec. Those that it lacks are null. */
typedef struct candidate_table {
    size_t rows, width; /* of the list of hits, which is at most MOST_CANDIDATE_HITS */
    bool has_tracks;    /* it has all five parameters; else its rows are seeds */
    const uint64_t *names, *lines;
    const uint8_t *counts;
    const float *values[PARAMETERS], *variances[PARAMETERS], *sigmas[PARAMETERS];
} candidate_table;

candidate_table candidate_table_of(const hepcl_table *table);

typedef struct candidate {
    const true_hit *hits[MOST_CANDIDATE_HITS];
    size_t hit_count;
    double values[PARAMETERS], errors[PARAMETERS]; /* NaN where the table has none */
} candidate;

/* Fails if the row names a hit that the event lacks. */
hepcl_status read_candidate(const candidate_table *table, size_t row, const true_event *event,
                            candidate *out, hepcl_error *err);

/* The particle that made most of the hits, and in `shared` how many it made. NOISE if no particle
   made any. */
size_t leading_particle(const true_hit *const *hits, size_t count, size_t *shared);

#endif
