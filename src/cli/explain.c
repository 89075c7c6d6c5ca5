/* Gathers the tracks of each event, from truth or from --hits, and has them explained. */
#include "cli/calendar.h"
#include "cli/cli.h"
#include "cli/explain_options.h"
#include "cli/explain_report.h"
#include "stream/file_events.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct explanation {
    const explainer *seeder;
    explain_options options;
    hepcl_settings *settings;
    calendar conditions;
    hepcl_processor *processor;
    explained_event event;
    explain_report report;
    uint64_t events;
    particle_tally tally;
    bool lacks_particles;
} explanation;

static bool is_wanted(explanation *own, const hepcl_event_id *id)
{
    const bool wanted = !own->options.has_event || id->number == own->options.event;
    own->events += wanted;
    return wanted;
}

static hepcl_status explain_tracks(explanation *own, hepcl_table *hits, const hepcl_event_id *id,
                                   track *tracks, size_t count, hepcl_error *err)
{
    explained_event event = own->event;
    event.hits = hits;
    event.tracks = tracks;
    event.track_count = count;
    hepcl_identity identity;
    HEPCL_TRY(
        calendar_place(&own->conditions, "the input", id, &event.options.key, &identity, err));
    return count ? own->seeder->explain(&event, err) : HEPCL_OK;
}

static hepcl_status explain_named_hits(explanation *own, const file_event *event, hepcl_error *err)
{
    const explain_options *options = &own->options;
    if (own->events > 1)
        return FAIL_USAGE("the input has several events%s",
                          options->has_event ? " of that number"
                                             : "; say which the hits are of, with --event");
    const uint64_t *names = hepcl_table_data(event->rows, "row_name");
    uint32_t rows[MOST_TRACK_HITS];
    for (size_t i = 0; i < options->hit_count; i++) {
        size_t found = 0;
        for (uint32_t row = 0; row < hepcl_table_rows(event->rows); row++)
            if (names[row] == options->hits[i]) found++, rows[i] = row;
        if (found != 1)
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "%s: event %" PRIu64 " has %s %" PRIu64 " in the volumes in use",
                              event->file, event->id.number, found ? "more than one hit" : "no hit",
                              options->hits[i]);
    }
    track named = {.rows = rows, .count = options->hit_count};
    HEPCL_TRY(explain_tracks(own, event->rows, &event->id, &named, 1, err));
    return report_track(&own->report, event->rows, event->id.number, NULL, &named.outcome, err);
}

/* The whole input is read, since a second event would make the names ambiguous. */
static hepcl_status explain_hits(explanation *own, hepcl_error *err)
{
    const run_options *options = &own->options.seeder;
    workers none = {0};
    event_source source = {.files = (const char *const *)options->files,
                           .file_count = options->file_count,
                           .spec = hepcl_processor_input(own->processor, 0),
                           .workers = &none,
                           .doubts = {to_terminal.doubt, NULL},
                           .check_interrupt = check_interrupt,
                           .reading = {.size = sizeof source.reading,
                                       .volumes = options->volumes.at,
                                       .volume_count = options->volumes.count,
                                       .id_column = options->id_column,
                                       .event_column = options->event_column}};
    workers_start(&none, 0);
    file_event chosen = {0}, next;
    hepcl_status status = HEPCL_OK;
    while (own->events < 2 && (status = events_next(&source, &next, err)) == HEPCL_OK &&
           next.rows) {
        if (is_wanted(own, &next.id) && !chosen.rows) chosen = next;
        else hepcl_table_release(next.rows);
    }
    if (status == HEPCL_OK && chosen.rows) status = explain_named_hits(own, &chosen, err);
    hepcl_table_release(chosen.rows);
    events_close(&source);
    workers_stop(&none);
    return status;
}

static bool is_chosen(const explain_options *options, const true_particle *particle)
{
    return options->has_particle ? particle->id == options->particle : particle->is_chosen;
}

/* Until an event's vertices show otherwise, the beam is where the seeder has it. */
static hepcl_status choose_for_event(explanation *own, true_event *event, const hepcl_event_id *id,
                                     hepcl_error *err)
{
    particle_choice choice = own->options.truth.choice;
    const run_setup *setup = &own->conditions.setup;
    if (!choice.is_beam_given) {
        const size_t interval = setup_interval_of(setup, hepcl_conditions_key(id->run, id->lumi));
        hepcl_settings *in_force = NULL;
        const hepcl_status status =
            setup_settings_at(setup, setup_start(setup, interval), &in_force, err);
        if (status == HEPCL_OK) {
            choice.beam_x = hepcl_settings_get(in_force, "beamPosX");
            choice.beam_y = hepcl_settings_get(in_force, "beamPosY");
        }
        hepcl_settings_release(in_force);
        HEPCL_TRY(status);
    }
    return choose_particles(event, choice, &own->tally, err);
}

typedef struct chosen_tracks {
    size_t *track_of; /* by particle: its track's place plus one, or 0 */
    track *tracks;
    uint32_t *rows;
} chosen_tracks;

static hepcl_status explain_particles(explanation *own, const true_event *event, hepcl_table *hits,
                                      const hepcl_event_id *id, chosen_tracks *chosen,
                                      hepcl_error *err)
{
    size_t count = 0;
    for (size_t i = 0; i < event->particle_count; i++)
        if (is_chosen(&own->options, &event->particles[i])) chosen->track_of[i] = ++count;
    chosen->tracks = calloc(count + 1, sizeof *chosen->tracks);
    chosen->rows = calloc(count * MOST_TRACK_HITS + 1, sizeof *chosen->rows);
    if (!chosen->tracks || !chosen->rows) return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++) chosen->tracks[i].rows = chosen->rows + i * MOST_TRACK_HITS;
    for (const true_hit *hit = event->hits; hit < event->hits + event->hit_count; hit++) {
        if (hit->particle >= NO_TRUTH || !chosen->track_of[hit->particle]) continue;
        track *its = &chosen->tracks[chosen->track_of[hit->particle] - 1];
        if (its->count == MOST_TRACK_HITS)
            return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                              "particle %" PRIu64 " is past the limit of %d hits",
                              event->particles[hit->particle].id, MOST_TRACK_HITS);
        its->rows[its->count++] = (uint32_t)hit->row;
    }
    HEPCL_TRY(explain_tracks(own, hits, id, chosen->tracks, count, err));
    for (size_t i = 0; i < event->particle_count; i++)
        if (chosen->track_of[i])
            HEPCL_TRY(report_track(&own->report, hits, id->number, &event->particles[i],
                                   &chosen->tracks[chosen->track_of[i] - 1].outcome, err));
    return HEPCL_OK;
}

static hepcl_status visit(true_event *event, hepcl_table *hits, const hepcl_event_id *id,
                          void *data, hepcl_error *err)
{
    explanation *own = data;
    if (!is_wanted(own, id)) return HEPCL_OK;
    HEPCL_TRY(choose_for_event(own, event, id, err));
    own->lacks_particles |= !event->has_particle_file;
    chosen_tracks chosen = {.track_of = calloc(event->particle_count + 1, sizeof *chosen.track_of)};
    const hepcl_status status =
        chosen.track_of ? explain_particles(own, event, hits, id, &chosen, err) : FAIL_MEMORY();
    free(chosen.track_of);
    free(chosen.tracks);
    free(chosen.rows);
    return status;
}

/* The hits are read once, with the seeder's columns and those that lead to their truth. */
static hepcl_status explain_truth(explanation *own, hepcl_error *err)
{
    const hepcl_table_spec *input = hepcl_processor_input(own->processor, 0);
    hepcl_column_spec columns[HEPCL_MAX_SPEC_COLUMNS];
    memcpy(columns, input->columns, input->column_count * sizeof *columns);
    hepcl_table_spec both = {input->name, columns, input->column_count};
    for (size_t i = 0; i < truth_hits_spec.column_count; i++) {
        size_t k = 0;
        while (k < both.column_count &&
               strcmp(columns[k].name, truth_hits_spec.columns[i].name) != 0)
            k++;
        if (k == both.column_count) columns[both.column_count++] = truth_hits_spec.columns[i];
    }
    truth_options truth = own->options.truth;
    truth.volumes = own->options.seeder.volumes;
    truth.hits_spec = &both;
    HEPCL_TRY(visit_true_events(&truth, visit, own, err));
    if (own->events && own->options.has_particle && !own->report.tracks)
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "particle %" PRIu64 " has no hit in the volumes in use",
                          own->options.particle);
    if (own->events && own->report.ranks)
        warn_of_lost_particles(&own->tally, truth.choice, (warning_sink){to_terminal.remark, NULL});
    if (own->lacks_particles && own->report.ranks)
        say("hepcl: warning: without a file of particles, those of any pT and vertex count");
    return HEPCL_OK;
}

static hepcl_status run(const run_command *command, int argc, char **argv, explanation *own,
                        hepcl_error *err)
{
    explain_options *options = &own->options;
    HEPCL_TRY(hepcl_settings_create(command->algorithm, &own->settings, err));
    HEPCL_TRY(parse_explain_options(command, argc, argv, own->settings, options, err));
    if (options->seeder.wants_help) return fputs(explain_help, stdout), HEPCL_OK;
    HEPCL_TRY(calendar_open(&options->seeder, &own->settings, &own->conditions, err));
    if (command->prepare)
        HEPCL_TRY(command->prepare(&options->seeder, &own->conditions, own->settings, err));
    if (!own->conditions.conditions)
        HEPCL_TRY(hepcl_conditions_create(&own->conditions.conditions, err));
    explained_event *event = &own->event;
    *event = (explained_event){.settings = own->settings,
                               .options = {.size = sizeof event->options,
                                           .conditions = own->conditions.conditions,
                                           .max_work = options->seeder.max_work}};
    HEPCL_TRY(open_context(&(hepcl_context_options){.size = sizeof(hepcl_context_options),
                                                    .device = options->seeder.device,
                                                    .threads = (uint32_t)options->seeder.threads},
                           &event->context, err));
    HEPCL_TRY(hepcl_queue_create(event->context, &event->queue, err));
    HEPCL_TRY(hepcl_processor_create(event->context, own->settings, &own->processor, err));
    own->report = (explain_report){.cuts = own->seeder->cuts,
                                   .settings = own->settings,
                                   .wants_json = options->wants_json,
                                   .ranks = !options->hit_count && !options->has_particle};
    HEPCL_TRY(options->hit_count ? explain_hits(own, err) : explain_truth(own, err));
    if (own->events) return report_finish(&own->report, err);
    return options->has_event
               ? HEPCL_FAIL(err, HEPCL_E_INPUT, "the input has no event %" PRIu64, options->event)
               : HEPCL_FAIL(err, HEPCL_E_INPUT, "the input has no event");
}

hepcl_status command_explain(int argc, char **argv, hepcl_error *err)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (!strcmp(name, "--help") || !strcmp(name, "-h"))
        return fputs(explain_help, stdout), HEPCL_OK;
    const bool is_gbts = !strcmp(name, "gbts");
    if (!is_gbts && strcmp(name, "triplet") != 0)
        return FAIL_USAGE("name the seeder first: triplet or gbts");
    const run_command command = is_gbts ? gbts_command() : triplet_command();
    explanation own = {.seeder = is_gbts ? &gbts_explainer : &triplet_explainer};
    const hepcl_status status = run(&command, argc - 1, argv + 1, &own, err);
    report_free(&own.report);
    hepcl_processor_release(own.processor);
    hepcl_queue_release(own.event.queue);
    hepcl_context_release(own.event.context);
    calendar_close(&own.conditions);
    hepcl_settings_release(own.settings);
    free_run_options(&own.options.seeder);
    return status;
}
