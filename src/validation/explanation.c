/* Gathers the tracks of each event, from the truth or from named hits, and has them explained. */
#include "validation/explanation.h"

#include "base/checks.h"
#include "base/declarations.h"
#include "stream/event_matching.h"
#include "stream/step_review.h"
#include "validation/reference.h"

#include <inttypes.h>
#include <stdlib.h>

seeder_list explained_seeders(void)
{
    seeder_list names = {""};
    const algorithm_reference *reference = NULL;
    for (size_t i = 0; (reference = reference_at(i)); i++) {
        const size_t used = strlen(names.text);
        if (reference->explainer)
            snprintf(names.text + used, sizeof names.text - used, "%s%s", used ? " or " : "",
                     reference->algorithm()->name);
    }
    return names;
}

hepcl_status explanation_name_hit(explanation *task, uint64_t name, const char *option,
                                  hepcl_error *err)
{
    if (task->hit_count == MOST_TRACK_HITS)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s names more than %d hits", option,
                          MOST_TRACK_HITS);
    for (size_t i = 0; i < task->hit_count; i++)
        if (task->hits[i] == name)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s names %" PRIu64 " twice", option, name);
    task->hits[task->hit_count++] = name;
    return HEPCL_OK;
}

hepcl_status explanation_open(explanation *task, const hepcl_chain *chain, run_listener *listener,
                              hepcl_error *err)
{
    const hepcl_step *step = hepcl_chain_step(chain, 0);
    const char *name = hepcl_settings_algorithm(step->settings)->name;
    const algorithm_reference *reference = reference_named(name);
    if (!reference || !reference->explainer)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s cannot be explained, only %s", name,
                          explained_seeders().text);
    HEPCL_TRY(check_particle_choice(task->choice, err));
    HEPCL_TRY(run_conditions_open(chain, &task->conditions, err));
    HEPCL_TRY(earliest_settings(step, &task->earliest, err));
    HEPCL_TRY(hepcl_conditions_create(&task->no_conditions, err));
    task->seeder = reference->explainer;
    task->listener = listener;
    task->job.settings = step->settings;
    task->job.options =
        (hepcl_job_options){.size = sizeof task->job.options,
                            .conditions = step->conditions ? step->conditions : task->no_conditions,
                            .max_work = task->max_work};
    task->report.cuts = task->seeder->cuts;
    task->report.settings = task->earliest;
    task->report.ranks = !task->hit_count && !task->has_particle;
    return HEPCL_OK;
}

hepcl_status explanation_start(explanation *task, hepcl_context *context, hepcl_error *err)
{
    task->job.context = context;
    HEPCL_TRY(hepcl_queue_create(context, &task->job.queue, err));
    /* Which columns the seeder reads depends on its settings, so a processor has to tell. */
    HEPCL_TRY(hepcl_processor_create(context, task->earliest, &task->processor, err));
    const hepcl_table_spec *input = hepcl_processor_input(task->processor, 0);
    if (hepcl_processor_input(task->processor, 1) && !may_lack_input(task->earliest, 1))
        task->further_spec = hepcl_processor_input(task->processor, 1);
    hepcl_table_spec *read = &task->hits_spec;
    *read = (hepcl_table_spec){input->name, task->columns, 0};
    for (size_t i = 0; i < input->column_count; i++)
        if (input->columns[i].presence != HEPCL_UNUSED)
            task->columns[read->column_count++] = input->columns[i];
    /* The hits are read once, so with the columns that lead to their truth if that is needed. */
    for (size_t i = 0; !task->hit_count && i < truth_hits_spec.column_count; i++)
        if (!declared_column(read, truth_hits_spec.columns[i].name))
            task->columns[read->column_count++] = truth_hits_spec.columns[i];
    return HEPCL_OK;
}

hepcl_status explanation_set_further(explanation *task, hepcl_table *rows, hepcl_error *err)
{
    /* The event of named hits is explained last, and keeps its rows until then. */
    if (task->named.hits) return HEPCL_OK;
    hepcl_payload_release(task->further);
    return hepcl_payload_create(rows, &task->further, err);
}

/* Counts the event if it is one to explain. */
static bool is_wanted(explanation *task, const hepcl_event_id *id)
{
    const bool wanted = !task->has_event || id->number == task->event;
    task->events += wanted;
    return wanted;
}

static hepcl_status explain_tracks(const explanation *task, const hit_event *event, track *tracks,
                                   size_t count, hepcl_error *err)
{
    explained_event asked = task->job;
    asked.hits = event->hits;
    hepcl_input further = {0};
    if (task->further) {
        further = (hepcl_input){task->further_spec->name,
                                (hepcl_table *)hepcl_payload_table(task->further)};
        asked.options.inputs = &further, asked.options.input_count = 1;
    }
    asked.tracks = tracks;
    asked.track_count = count;
    return count ? task->seeder->explain(&asked, err) : HEPCL_OK;
}

static hepcl_status set_conditions_key(explanation *task, const hit_event *event, hepcl_error *err)
{
    task->job.options.key = hepcl_conditions_key(event->id.run, event->id.lumi);
    conditions_place place;
    return run_conditions_place(&task->conditions, event->path, &event->id, task->listener, &place,
                                err);
}

static hepcl_status explain_named_hits(explanation *task, const hit_event *event, hepcl_error *err)
{
    const uint64_t *names = hepcl_table_find(event->hits, "row_name")->data;
    uint32_t rows[MOST_TRACK_HITS];
    for (size_t i = 0; i < task->hit_count; i++) {
        size_t found = 0;
        for (uint32_t row = 0; row < hepcl_table_rows(event->hits); row++)
            if (names[row] == task->hits[i]) found++, rows[i] = row;
        if (found != 1)
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "%s: event %" PRIu64 " has %s %" PRIu64 " in the volumes in use",
                              event->path, event->id.number, found ? "more than one hit" : "no hit",
                              task->hits[i]);
    }
    track named = {.rows = rows, .count = task->hit_count};
    HEPCL_TRY(set_conditions_key(task, event, err));
    HEPCL_TRY(explain_tracks(task, event, &named, 1, err));
    return report_track(&task->report, event->hits, event->id.number, NULL, &named.outcome, err);
}

/* The hits are explained only at the end, since a second event would make their names ambiguous. */
hepcl_status explanation_add_hits(const hit_event *event, void *data, hepcl_error *err)
{
    explanation *task = data;
    if (!is_wanted(task, &event->id)) return HEPCL_OK;
    if (task->named.hits && task->has_event)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the input has several events of that number");
    if (task->named.hits)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "the input has several events; say which the hits are of, with %s",
                          task->listener->speaks_of_options ? "--event" : "event");
    task->named = *event;
    hepcl_table_retain(event->hits);
    return HEPCL_OK;
}

static bool is_chosen(const explanation *task, const true_particle *particle)
{
    return task->has_particle ? particle->id == task->particle : particle->is_chosen;
}

typedef struct chosen_tracks {
    size_t *track_of; /* by particle: owner track's place plus one, or 0 */
    track *tracks;
    uint32_t *rows;
} chosen_tracks;

static hepcl_status explain_particles(explanation *task, const hit_event *event,
                                      const true_event *truth, chosen_tracks *chosen,
                                      hepcl_error *err)
{
    size_t count = 0;
    for (size_t i = 0; i < truth->particle_count; i++)
        if (is_chosen(task, &truth->particles[i])) chosen->track_of[i] = ++count;
    chosen->tracks = calloc(count + 1, sizeof *chosen->tracks);
    chosen->rows = calloc(count * MOST_TRACK_HITS + 1, sizeof *chosen->rows);
    if (!chosen->tracks || !chosen->rows) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < count; i++) chosen->tracks[i].rows = chosen->rows + i * MOST_TRACK_HITS;
    for (const true_hit *hit = truth->hits; hit < truth->hits + truth->hit_count; hit++) {
        if (hit->particle >= NO_TRUTH || !chosen->track_of[hit->particle]) continue;
        track *owner = &chosen->tracks[chosen->track_of[hit->particle] - 1];
        if (owner->count == MOST_TRACK_HITS)
            return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                              "particle %" PRIu64 " is past the limit of %d hits",
                              truth->particles[hit->particle].id, MOST_TRACK_HITS);
        owner->rows[owner->count++] = (uint32_t)hit->row;
    }
    HEPCL_TRY(explain_tracks(task, event, chosen->tracks, count, err));
    for (size_t i = 0; i < truth->particle_count; i++)
        if (chosen->track_of[i])
            HEPCL_TRY(report_track(&task->report, event->hits, event->id.number,
                                   &truth->particles[i],
                                   &chosen->tracks[chosen->track_of[i] - 1].outcome, err));
    return HEPCL_OK;
}

/* Until an event's vertices show otherwise, the beam is where the seeder has it. */
static hepcl_status choose_for_event(explanation *task, true_event *truth, hepcl_error *err)
{
    particle_choice choice = task->choice;
    if (!choice.is_beam_given) {
        hepcl_settings *in_force = NULL;
        HEPCL_TRY(hepcl_conditions_settings(task->job.options.conditions, task->job.options.key,
                                            task->job.settings, &in_force, err));
        choice.beam_x = hepcl_settings_get(in_force, "beamPosX");
        choice.beam_y = hepcl_settings_get(in_force, "beamPosY");
        hepcl_settings_release(in_force);
    }
    return choose_particles(truth, choice, &task->tally, err);
}

hepcl_status explanation_add_truth(const hit_event *event, true_event *truth, void *data,
                                   hepcl_error *err)
{
    explanation *task = data;
    if (!is_wanted(task, &event->id)) return HEPCL_OK;
    HEPCL_TRY(set_conditions_key(task, event, err));
    HEPCL_TRY(choose_for_event(task, truth, err));
    task->lacks_particles |= !truth->has_particle_file;
    for (size_t i = 0; i < truth->particle_count; i++)
        task->has_found_particle |= is_chosen(task, &truth->particles[i]);
    chosen_tracks chosen = {.track_of = calloc(truth->particle_count + 1, sizeof *chosen.track_of)};
    const hepcl_status status = chosen.track_of
                                    ? explain_particles(task, event, truth, &chosen, err)
                                    : FAIL_HOST_MEMORY(err);
    free(chosen.track_of);
    free(chosen.tracks);
    free(chosen.rows);
    return failed_in(status, err, "%s", event->path);
}

hepcl_status explanation_finish(explanation *task, warning_sink warnings, hepcl_error *err)
{
    if (!task->events && task->has_event)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "the input has no event %" PRIu64, task->event);
    if (!task->events) return HEPCL_FAIL(err, HEPCL_E_INPUT, "the input has no event");
    if (task->hit_count) return explain_named_hits(task, &task->named, err);
    if (task->has_particle)
        return task->has_found_particle
                   ? HEPCL_OK
                   : HEPCL_FAIL(err, HEPCL_E_INPUT,
                                "particle %" PRIu64 " has no hit in the volumes in use",
                                task->particle);
    warn_of_lost_particles(&task->tally, task->choice, warnings);
    if (task->lacks_particles)
        WARN(warnings, "without a file of particles, those of any pT and vertex count");
    return HEPCL_OK;
}

typedef struct file_visit {
    explanation *task;
    event_matcher *further; /* null if the seeder takes only hits */
    uint64_t place;
} file_visit;

static hepcl_status read_further(file_visit *visit, const hit_event *event, hepcl_error *err)
{
    if (!visit->further) return HEPCL_OK;
    hepcl_table *rows = NULL;
    HEPCL_TRY(event_matcher_take(visit->further, &event->id, visit->place++, &rows, err));
    const hepcl_status status = explanation_set_further(visit->task, rows, err);
    hepcl_table_release(rows);
    return status;
}

static hepcl_status visit_hits(const hit_event *event, void *data, hepcl_error *err)
{
    file_visit *visit = data;
    HEPCL_TRY(read_further(visit, event, err));
    return explanation_add_hits(event, visit->task, err);
}

static hepcl_status visit_truth(const hit_event *event, true_event *truth, void *data,
                                hepcl_error *err)
{
    file_visit *visit = data;
    HEPCL_TRY(read_further(visit, event, err));
    return explanation_add_truth(event, truth, visit->task, err);
}

hepcl_status explain_files(explanation *task, hit_files files, const char *const *further_paths,
                           size_t further_count, hepcl_error *err)
{
    files.spec = &task->hits_spec;
    const matched_files further = {further_paths,
                                   further_count,
                                   task->further_spec,
                                   {.event_column = files.reading.event_column,
                                    .rename = files.reading.rename,
                                    .units = files.reading.units},
                                   "hits",
                                   files.caller.warnings,
                                   .skips_empty_events = true};
    file_visit visit = {.task = task};
    hepcl_status status =
        further.spec ? event_matcher_open(&further, &visit.further, err) : HEPCL_OK;
    if (status == HEPCL_OK)
        status = task->hit_count ? visit_hit_events(&files, visit_hits, &visit, err)
                                 : visit_true_events(&files, visit_truth, &visit, err);
    if (status == HEPCL_OK && visit.further) status = event_matcher_finish(visit.further, err);
    event_matcher_close(visit.further);
    HEPCL_TRY(status);
    return explanation_finish(task, files.caller.warnings, err);
}

void explanation_close(explanation *task)
{
    report_free(&task->report);
    hepcl_table_release(task->named.hits);
    hepcl_payload_release(task->further);
    hepcl_processor_release(task->processor);
    hepcl_queue_release(task->job.queue);
    hepcl_conditions_release(task->no_conditions);
    hepcl_settings_release(task->earliest);
    run_conditions_close(&task->conditions);
}
