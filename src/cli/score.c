#include "cli/companions.h"
#include "cli/score_report.h"
#include "cli/truth_files.h"
#include "model/event_identity.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "usage: hepcl score SEEDS HITS... [OPTION]...\n"
    "Rates the seeds of either seeder against the truth of the hits that they were found in. A "
    "seed\n"
    "matches a particle that made at least 3/4 of its hits.\n\n" TRUTH_HELP COUNTING_HELP
    "  --id-column NAME     the seeds name hits by this column, not by their row (as HDF5 "
    "records)\n"
    "  --field TESLA        to bin seeds without qop by pT (as HDF5 records, else 2)\n"
    "  --json               print JSON, not a table\n";

#define ALL_TAKEN UINT64_MAX

typedef struct seeded_event {
    event_identity identity;
    hepcl_table *seeds;  /* null once they are scored */
    uint64_t next_alike; /* the place of the next event of this identity, or ALL_TAKEN */
} seeded_event;

typedef struct scoring {
    truth_options truth;
    const char *path;
    char *recorded_id_column;
    bool wants_json, wants_help;
    seeded_event *events;
    size_t event_count, capacity;
    event_map places;     /* in `events`, from 1, of the first that is not scored yet */
    hepcl_event_id first; /* tells what the seeds know of their events */
    uint64_t events_of_hits;
    seed_score score;
} scoring;

static hepcl_status parse(int argc, char **argv, scoring *own, hepcl_error *err)
{
    enum { MIN_LAYERS = FIRST_OWN_OPTION, ID_COLUMN, FIELD, JSON };
    static const struct option options[] = {TRUTH_OPTIONS,
                                            EVENT_COLUMN_OPTION,
                                            {"min-layers", 1, NULL, MIN_LAYERS},
                                            {"id-column", 1, NULL, ID_COLUMN},
                                            {"field", 1, NULL, FIELD},
                                            {"json", 0, NULL, JSON},
                                            {"help", 0, NULL, 'h'},
                                            {0}};
    for (int code = 0; code != -1;) {
        const char *name = NULL;
        HEPCL_TRY(next_option(argc, argv, options, &code, &name, err));
        HEPCL_TRY(take_truth_option(code, name, &own->truth, err));
        if (code == MIN_LAYERS)
            HEPCL_TRY(parse_count(name, optarg, 1, 1000, &own->truth.choice.least_layers, err));
        if (code == FIELD) HEPCL_TRY(parse_real(name, optarg, -100, 100, &own->score.field, err));
        if (code == ID_COLUMN) own->truth.id_column = optarg;
        own->wants_json |= code == JSON;
        own->wants_help |= code == 'h';
    }
    if (own->wants_help) return HEPCL_OK;
    if (argc - optind < 2) return FAIL_USAGE("name the seeds, and then the files of hits");
    own->path = argv[optind];
    own->truth.files = argv + optind + 1;
    own->truth.file_count = (size_t)(argc - optind - 1);
    own->score.choice = own->truth.choice;
    return HEPCL_OK;
}

/* An event's number, with its run and block only if the seeds have those. If they have no numbers,
 * events go by their places. */
static event_identity identity_of(const scoring *own, const hepcl_event_id *id, uint64_t place)
{
    if (own->first.number >= UNNUMBERED) return (event_identity){.number = place};
    return (event_identity){id->number, own->first.has_run ? id->run : 0,
                            own->first.has_lumi ? id->lumi : 0, 0};
}

/* The caller releases the seeds if this fails. */
static hepcl_status keep_seeds(scoring *own, hepcl_table *seeds, const hepcl_event_id *id,
                               hepcl_error *err)
{
    if (own->event_count == own->capacity) {
        seeded_event *all = realloc(own->events, (2 * own->capacity + 16) * sizeof *all);
        if (!all) return FAIL_MEMORY();
        own->events = all;
        own->capacity = 2 * own->capacity + 16;
    }
    if (!own->event_count) own->first = *id;
    own->events[own->event_count] =
        (seeded_event){identity_of(own, id, own->event_count), seeds, ALL_TAKEN};
    own->event_count++;
    return HEPCL_OK;
}

/* Files may repeat each other's numbers. Events of one number are then paired in their order. */
static hepcl_status index_events(scoring *own, hepcl_error *err)
{
    for (size_t i = own->event_count; i--;) {
        uint64_t *place = NULL;
        HEPCL_TRY(event_map_at(&own->places, own->events[i].identity, &place, err));
        if (*place) own->events[i].next_alike = *place;
        *place = i + 1;
    }
    return HEPCL_OK;
}

static hepcl_status take_attributes(scoring *own, const hepcl_reader *reader, hepcl_error *err)
{
    char *settings = NULL;
    HEPCL_TRY(hepcl_reader_attribute(reader, "settings", &settings, err));
    score_assume_settings(&own->score, settings);
    free(settings);
    HEPCL_TRY(hepcl_reader_attribute(reader, "id_column", &own->recorded_id_column, err));
    if (!own->truth.id_column) own->truth.id_column = own->recorded_id_column;
    return HEPCL_OK;
}

static hepcl_status read_seeds(scoring *own, hepcl_error *err)
{
    const hepcl_reader_options options = {
        .size = sizeof options, .event = UNNUMBERED, .event_column = own->truth.event_column};
    hepcl_reader *reader = NULL;
    hepcl_status status =
        open_reader_with_optional_event_column(own->path, &score_seeds_spec, options, &reader, err);
    if (status == HEPCL_OK) status = take_attributes(own, reader, err);
    while (status == HEPCL_OK) {
        hepcl_table *seeds = NULL;
        hepcl_event_id id;
        status = hepcl_reader_next(reader, &seeds, &id, err);
        if (!seeds) break;
        status = keep_seeds(own, seeds, &id, err);
        if (status != HEPCL_OK) hepcl_table_release(seeds);
    }
    if (status == HEPCL_OK) print_reader_warnings(reader);
    hepcl_reader_release(reader);
    return status;
}

static hepcl_status visit(true_event *event, hepcl_table *hits, const hepcl_event_id *id,
                          void *data, hepcl_error *err)
{
    (void)hits;
    scoring *own = data;
    const event_identity identity = identity_of(own, id, own->events_of_hits++);
    uint64_t *place = NULL;
    if (own->first.number >= UNNUMBERED && identity.number >= own->event_count)
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "%s cannot tell event %" PRIu64
                          " from an earlier one; give the seeds the column event",
                          own->path, id->number);
    HEPCL_TRY(event_map_at(&own->places, identity, &place, err));
    if (*place == ALL_TAKEN)
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "%s cannot tell event %" PRIu64
                          " from an earlier one: the hits have that number more often; give each "
                          "event its own, or write HDF5, which keeps the events without seeds",
                          own->path, id->number);
    if (!*place) return score_event(&own->score, event, NULL, err);
    seeded_event *seeded = &own->events[*place - 1];
    *place = seeded->next_alike;
    HEPCL_TRY(score_event(&own->score, event, seeded->seeds, err));
    hepcl_table_release(seeded->seeds);
    seeded->seeds = NULL;
    return HEPCL_OK;
}

static hepcl_status run(scoring *own, hepcl_error *err)
{
    HEPCL_TRY(read_seeds(own, err));
    HEPCL_TRY(index_events(own, err));
    HEPCL_TRY(visit_true_events(&own->truth, visit, own, err));
    for (size_t i = 0; i < own->event_count; i++)
        if (own->events[i].seeds)
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "%s: event %" PRIu64 " is in none of the files of hits", own->path,
                              own->events[i].identity.number);
    HEPCL_TRY(score_review(&own->score, (warning_sink){to_terminal.remark, NULL}, err));
    end_progress();
    if (own->wants_json) return print_score_json(&own->score, err);
    print_score_table(&own->score);
    return HEPCL_OK;
}

hepcl_status command_score(int argc, char **argv, hepcl_error *err)
{
    scoring own = {.truth = {.choice = {.least_pt = 1, .most_vertex_r = 1, .least_layers = 3},
                             .needs_particles = true},
                   .score.field = NAN};
    hepcl_status status = parse(argc, argv, &own, err);
    if (status == HEPCL_OK && own.wants_help) fputs(help, stdout);
    else if (status == HEPCL_OK) status = run(&own, err);
    for (size_t i = 0; i < own.event_count; i++) hepcl_table_release(own.events[i].seeds);
    free(own.events);
    free(own.recorded_id_column);
    event_map_clear(&own.places);
    return status;
}
