/* Gathers the tracks of each event, from the truth or from named hits, and has them explained. */
#include "validation/explanation.h"

#include "base/checks.h"
#include "base/declarations.h"

#include <inttypes.h>
#include <stdlib.h>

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
    asked.tracks = tracks;
    asked.track_count = count;
    return count ? task->seeder->explain(&asked, err) : HEPCL_OK;
}

static hepcl_status set_conditions_key(explanation *task, const hit_event *event, hepcl_error *err)
{
    task->job.options.key = hepcl_conditions_key(event->id.run, event->id.lumi);
    return task->check_event ? task->check_event(task->check_data, event, err) : HEPCL_OK;
}

static hepcl_status explain_named_hits(explanation *task, const hit_event *event, hepcl_error *err)
{
    const uint64_t *names = hepcl_table_data(event->hits, "row_name");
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
    return task->on_verdict(task->verdict_data, event->hits, event->id.number, NULL, &named.outcome,
                            err);
}

typedef struct event_search {
    explanation *task;
    hit_event found;
} event_search;

static hepcl_status keep_only_event(const hit_event *event, void *data, hepcl_error *err)
{
    event_search *search = data;
    if (!is_wanted(search->task, &event->id)) return HEPCL_OK;
    if (search->found.hits)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the input has several events%s",
                          search->task->has_event ? " of that number"
                                                  : "; say which the hits are of, with --event");
    search->found = *event;
    hepcl_table_retain(event->hits);
    return HEPCL_OK;
}

/* The whole input is read first, since a second event would make the names ambiguous. */
static hepcl_status explain_hits(explanation *task, const hit_files *files, hepcl_error *err)
{
    event_search search = {.task = task};
    hepcl_status status = visit_hit_events(files, keep_only_event, &search, err);
    if (status == HEPCL_OK && search.found.hits)
        status = explain_named_hits(task, &search.found, err);
    hepcl_table_release(search.found.hits);
    return status;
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

static hepcl_status explain_particles(const explanation *task, const hit_event *event,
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
            HEPCL_TRY(task->on_verdict(task->verdict_data, event->hits, event->id.number,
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

static hepcl_status explain_event(const hit_event *event, true_event *truth, void *data,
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

/* The hits are read once, with the seeder's columns and those that lead to their truth. */
static hepcl_status explain_truth(explanation *task, hit_files files, hepcl_error *err)
{
    hepcl_column_spec columns[2 * HEPCL_MAX_SPEC_COLUMNS];
    hepcl_table_spec both = {files.spec->name, columns, 0};
    for (size_t i = 0; i < files.spec->column_count; i++)
        if (files.spec->columns[i].presence != HEPCL_UNUSED)
            columns[both.column_count++] = files.spec->columns[i];
    for (size_t i = 0; i < truth_hits_spec.column_count; i++)
        if (!declared_column(&both, truth_hits_spec.columns[i].name))
            columns[both.column_count++] = truth_hits_spec.columns[i];
    files.spec = &both;
    HEPCL_TRY(visit_true_events(&files, explain_event, task, err));
    if (!task->events) return HEPCL_OK;
    if (task->has_particle)
        return task->has_found_particle
                   ? HEPCL_OK
                   : HEPCL_FAIL(err, HEPCL_E_INPUT,
                                "particle %" PRIu64 " has no hit in the volumes in use",
                                task->particle);
    warn_of_lost_particles(&task->tally, task->choice, files.caller.warnings);
    if (task->lacks_particles)
        WARN(files.caller.warnings,
             "without a file of particles, those of any pT and vertex count");
    return HEPCL_OK;
}

static hepcl_status explain_input(explanation *task, hit_files files, hepcl_processor **processor,
                                  hepcl_error *err)
{
    HEPCL_TRY(hepcl_queue_create(task->job.context, &task->job.queue, err));
    /* Which columns the seeder reads depends on its settings, so a processor has to tell. */
    HEPCL_TRY(hepcl_processor_create(task->job.context, (hepcl_settings *)task->job.settings,
                                     processor, err));
    files.spec = hepcl_processor_input(*processor, 0);
    HEPCL_TRY(task->hit_count ? explain_hits(task, &files, err) : explain_truth(task, files, err));
    if (task->events) return HEPCL_OK;
    return task->has_event
               ? HEPCL_FAIL(err, HEPCL_E_INPUT, "the input has no event %" PRIu64, task->event)
               : HEPCL_FAIL(err, HEPCL_E_INPUT, "the input has no event");
}

hepcl_status explain_files(explanation *task, const hit_files *files, hepcl_error *err)
{
    hepcl_conditions *none = NULL;
    hepcl_processor *processor = NULL;
    task->job.options.size = sizeof task->job.options;
    if (!task->job.options.conditions) {
        HEPCL_TRY(hepcl_conditions_create(&none, err));
        task->job.options.conditions = none;
    }
    const hepcl_status status = explain_input(task, *files, &processor, err);
    hepcl_processor_release(processor);
    hepcl_queue_release(task->job.queue);
    hepcl_conditions_release(none);
    return status;
}
