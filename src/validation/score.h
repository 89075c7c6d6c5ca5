/* Rates seeds or tracks against truth; docs/score.md defines the measures. */
#ifndef HEPCL_VALIDATION_SCORE_H
#define HEPCL_VALIDATION_SCORE_H

#include "validation/event_mean.h"
#include "validation/particle_choice.h"
#include "validation/resolution.h"
#include "validation/verdicts.h"

/* What a rule for the particles that count leads to. */
typedef struct particle_sample {
    score_table table;
    deviation *deviations; /* of the tracks that found those particles */
    size_t deviation_count, capacity;
} particle_sample;

/* What only tracks have. */
typedef struct track_sheet {
    /* Unless the caller asks for some layers, particles need LONG_TRACK_HITS. Only the last event
       shows whether the detector gives that many, so both rules are followed until then. */
    particle_sample on_layers, with_many_hits;
    bool counts_hits;
    event_mean event_score, trackml_score, field;
    uint64_t hits, hits_without_truth;
    uint64_t unjudged;                           /* tracks that have no hit with truth */
    uint64_t without_parameters, without_charge; /* found particles that are in no width */
    resolution_table resolutions;                /* after score_finish */
} track_sheet;

typedef struct score_sheet {
    particle_choice choice;
    double field; /* in tesla */
    score_bins bins;
    event_verdicts *verdicts; /* if not null, score_event fills it */

    bool is_of_tracks;
    score_table table; /* for tracks, after score_finish */
    track_sheet tracks;
    uint64_t events, seeds_without_truth;
    uint64_t astray; /* candidates whose direction is not that of the hits that they name */
    particle_tally particles;
    bool lacks_layers;
} score_sheet;

/* The caller sets the score's choice, field and any bins, and zeroes the rest. A real number that
   is NaN, and least_layers if it is 0, gets the default for seeds or for tracks. `columns` is a
   table that a reader gave for candidates_spec. `settings` are those that its file records, or
   null. */
void score_start(score_sheet *score, const hepcl_table *columns, const char *settings);

/* `candidates` has those columns, or is null if the event has none. */
hepcl_status score_event(score_sheet *score, true_event *event, const hepcl_table *candidates,
                         hepcl_error *err);

/* Call it after the last event. It warns of what may distort the score, and refuses candidates that
   were not made of these hits. */
hepcl_status score_finish(score_sheet *score, warning_sink warnings, hepcl_error *err);

void score_free(score_sheet *score);

/* The columns that a started score reads of the particles. */
static inline const hepcl_table_spec *score_particles_spec(const score_sheet *score)
{
    return score->is_of_tracks ? &particles_for_tracks_spec : &truth_particles_spec;
}

#endif
