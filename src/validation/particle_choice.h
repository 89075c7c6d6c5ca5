/* Which particles count for a score, an explanation or a training. */
#ifndef HEPCL_VALIDATION_PARTICLE_CHOICE_H
#define HEPCL_VALIDATION_PARTICLE_CHOICE_H

#include "base/warnings.h"
#include "validation/truth.h"

typedef struct particle_choice {
    double least_pt, most_vertex_r;
    uint64_t least_layers;
    /* Unless is_beam_given, this place is an assumption that an event's vertices may overrule. */
    double beam_x, beam_y;
    bool is_beam_given;
    bool trusts_primary_marks; /* where the particles have them, they replace most_vertex_r */
} particle_choice;

/* `beam` is x and y, or null if its place is not given. */
static inline particle_choice choice_of(double least_pt, double most_vertex_r, const double *beam)
{
    return (particle_choice){least_pt, most_vertex_r, .beam_x = beam ? beam[0] : 0,
                             .beam_y = beam ? beam[1] : 0, .is_beam_given = beam != NULL};
}

/* The particles that are left after each cut in turn. */
typedef struct particle_tally {
    uint64_t with_hits, listed, hard, with_layers, chosen;
} particle_tally;

/* Refuses a negative cut, and NaN. */
hepcl_status check_particle_choice(particle_choice choice, hepcl_error *err);

/* Moves the assumed beam to where the event's vertices show it, unless it is given. */
hepcl_status locate_beam(const true_event *event, particle_choice *choice, hepcl_error *err);

/* Sets is_primary and is_chosen of each particle, and adds to the tally. Without a file of
   particles, only the layers count. */
hepcl_status choose_particles(true_event *event, particle_choice choice, particle_tally *tally,
                              hepcl_error *err);

/* If a cut has left no particle, or next to none, warns with its name. */
void warn_of_lost_particles(const particle_tally *tally, particle_choice choice,
                            warning_sink warnings);

#endif
