/* Explains the tracks of files of hits: all that a score would count, one particle, or some hits.
 */
#ifndef HEPCL_VALIDATION_EXPLANATION_H
#define HEPCL_VALIDATION_EXPLANATION_H

#include "validation/explain.h"
#include "validation/particle_choice.h"
#include "validation/truth_files.h"

/* The particle is null for hits that the caller has named. */
typedef hepcl_status verdict_handler(void *data, const hepcl_table *hits, uint64_t event,
                                     const true_particle *particle, const verdict *outcome,
                                     hepcl_error *err);

typedef struct explanation {
    const explainer *seeder;
    /* The caller sets its context and settings, and the options' conditions and max_work if any. */
    explained_event job;

    /* Which tracks to explain. With neither hits nor a particle, they are those of the choice. */
    uint64_t hits[MOST_TRACK_HITS]; /* by the names that they have in seeds */
    size_t hit_count;
    uint64_t particle, event;
    bool has_particle, has_event;
    particle_choice choice;

    verdict_handler *on_verdict;
    void *verdict_data;
    /* May refuse an event, such as one that the conditions do not cover. May be null. */
    hepcl_status (*check_event)(void *data, const hit_event *event, hepcl_error *err);
    void *check_data;

    /* The rest starts as zeros. */
    uint64_t events;
    particle_tally tally;
    bool lacks_particles, has_found_particle;
} explanation;

/* The files' spec is ignored. An input without the event or the particle asked for is an error. */
hepcl_status explain_files(explanation *task, const hit_files *files, hepcl_error *err);

#endif
