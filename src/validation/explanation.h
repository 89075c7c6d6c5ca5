/* Explains why a seeder loses tracks: all that a score would count, one particle, or some hits. */
#ifndef HEPCL_VALIDATION_EXPLANATION_H
#define HEPCL_VALIDATION_EXPLANATION_H

#include "stream/run_conditions.h"
#include "validation/explain_report.h"
#include "validation/particle_choice.h"
#include "validation/truth_files.h"

#include <hepcl/algorithm.h>

typedef struct explanation {
    /* Which tracks to explain. With neither hits nor a particle, they are those of the choice. */
    uint64_t hits[MOST_TRACK_HITS]; /* by the names that they have in seeds */
    size_t hit_count;
    uint64_t particle, event;
    bool has_particle, has_event;
    particle_choice choice;
    uint64_t max_work;
    explain_report report; /* the caller sets its first two members */

    /* The rest starts as zeros. */
    const explainer *seeder;
    run_listener *listener;
    run_conditions conditions;
    hepcl_settings *earliest;
    hepcl_conditions *no_conditions;
    hepcl_processor *processor;
    explained_event job;
    hepcl_column_spec columns[2 * HEPCL_MAX_SPEC_COLUMNS];
    hepcl_table_spec hits_spec; /* what to read of the hits */
    hit_event named;            /* the event of the named hits */
    /* A seeder may take one further input. The spec is null if this one does not. */
    const hepcl_table_spec *further_spec;
    hepcl_payload *further; /* its rows for the event to explain */
    uint64_t events;
    particle_tally tally;
    bool lacks_particles, has_found_particle;
} explanation;

typedef struct seeder_list {
    char text[256];
} seeder_list;

/* The algorithms that can be explained, as words for a message. */
seeder_list explained_seeders(void);

/* Appends to the task's hits. `option` names them in a message. */
hepcl_status explanation_name_hit(explanation *task, uint64_t name, const char *option,
                                  hepcl_error *err);

/* The seeder is the chain's only step. The chain and the listener must outlive the task, which may
   not be moved. Close it after a failure too. */
hepcl_status explanation_open(explanation *task, const hepcl_chain *chain, run_listener *listener,
                              hepcl_error *err);
/* Compiles the seeder, and sets hits_spec and further_spec. */
hepcl_status explanation_start(explanation *task, hepcl_context *context, hepcl_error *err);

/* With a further_spec, call this before each event is given. It copies the event's rows of that
 * input, which are as a reader gives them. */
hepcl_status explanation_set_further(explanation *task, hepcl_table *rows, hepcl_error *err);

/* Each event is then given to one of these. The first is for a task with hits, and may keep the
 * event as `named`. */
hit_visitor explanation_add_hits;
truth_visitor explanation_add_truth;

/* An input without the event or the particle asked for is an error. */
hepcl_status explanation_finish(explanation *task, warning_sink warnings, hepcl_error *err);

/* Adds the events of files, whose spec is ignored, and finishes. The paths are those of any further
 * input. */
hepcl_status explain_files(explanation *task, hit_files files, const char *const *further_paths,
                           size_t further_count, hepcl_error *err);

void explanation_close(explanation *task);

#endif
