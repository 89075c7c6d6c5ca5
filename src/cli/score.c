#include "cli/score_report.h"
#include "cli/truth_files.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "usage: hepcl score SEEDS HITS... [OPTION]...\n"
    "Rates the seeds of either seeder against the truth of the hits that they were found in. A "
    "seed\n"
    "matches a particle that made at least 3/4 of its hits.\n\n" TRUTH_HELP COUNTING_HELP
    "  --id-column NAME     the seeds name hits by this column, not by their row\n"
    "  --field TESLA        to bin the seeds by pT (2)\n"
    "  --json               print JSON, not a table\n";

/* The number of the seeds of a file that gives none. */
#define UNNUMBERED UINT64_MAX

typedef struct seeded_event {
    hepcl_event_id id;
    hepcl_table *seeds;
    bool is_scored;
} seeded_event;

typedef struct scoring {
    truth_options truth;
    const char *path;
    bool wants_json, wants_help, lacks_layers;
    seeded_event *events; /* and those of the hits that have no seeds */
    size_t event_count;
    seed_score score;
} scoring;

static hepcl_status parse(int argc, char **argv, scoring *own, hepcl_error *err)
{
    enum { MIN_LAYERS = FIRST_OWN_OPTION, ID_COLUMN, FIELD, JSON };
    static const struct option options[] = {TRUTH_OPTIONS,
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
            HEPCL_TRY(parse_count(name, optarg, 1, 1000, &own->score.least_layers, err));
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

static hepcl_status append(scoring *own, seeded_event event, hepcl_error *err)
{
    seeded_event *all = realloc(own->events, (own->event_count + 1) * sizeof *all);
    if (!all) {
        hepcl_table_release(event.seeds);
        return FAIL_MEMORY();
    }
    own->events = all;
    all[own->event_count++] = event;
    return HEPCL_OK;
}

static hepcl_status read_seeds(scoring *own, hepcl_error *err)
{
    const hepcl_reader_options options = {.size = sizeof options, .event = UNNUMBERED};
    hepcl_reader *reader = NULL;
    hepcl_status status = hepcl_reader_open(own->path, &score_seeds_spec, &options, &reader, err);
    while (status == HEPCL_OK) {
        seeded_event event = {0};
        status = hepcl_reader_next(reader, &event.seeds, &event.id, err);
        if (!event.seeds) break;
        status = append(own, event, err);
    }
    if (status == HEPCL_OK) print_reader_warnings(reader);
    hepcl_reader_release(reader);
    return status;
}

static bool is_same_event(const hepcl_event_id *seeds, const hepcl_event_id *hits)
{
    return seeds->number == UNNUMBERED ||
           (seeds->number == hits->number && (!seeds->has_run || seeds->run == hits->run) &&
            (!seeds->has_lumi || seeds->lumi == hits->lumi));
}

static hepcl_status visit(const true_event *event, hepcl_table *hits, const hepcl_event_id *id,
                          void *data, hepcl_error *err)
{
    (void)hits;
    scoring *own = data;
    size_t index = 0;
    while (index < own->event_count && !is_same_event(&own->events[index].id, id)) index++;
    if (index == own->event_count) HEPCL_TRY(append(own, (seeded_event){.id = *id}, err));
    seeded_event *seeded = &own->events[index];
    if (seeded->is_scored)
        return HEPCL_FAIL(
            err, HEPCL_E_INPUT,
            "%s cannot tell event %" PRIu64
            " from an earlier one; give the seeds the column event, and each event its own number",
            own->path, id->number);
    seeded->is_scored = true;
    own->lacks_layers |= !event->has_layers;
    return score_event(&own->score, event, seeded->seeds, err);
}

static hepcl_status run(scoring *own, hepcl_error *err)
{
    HEPCL_TRY(read_seeds(own, err));
    HEPCL_TRY(visit_true_events(&own->truth, visit, own, err));
    for (size_t i = 0; i < own->event_count; i++)
        if (!own->events[i].is_scored)
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "%s: event %" PRIu64 " is in none of the files of hits", own->path,
                              own->events[i].id.number);
    if (own->lacks_layers)
        say("hepcl: warning: the hits have no layers, so --min-layers counts a particle's hits");
    if (own->score.seeds_without_truth)
        say("hepcl: warning: %" PRIu64
            " seeds have hits that the truth lacks, which count as noise",
            own->score.seeds_without_truth);
    end_progress();
    if (own->wants_json) return print_score_json(&own->score, err);
    print_score_table(&own->score);
    return HEPCL_OK;
}

hepcl_status command_score(int argc, char **argv, hepcl_error *err)
{
    scoring own = {.truth = {.choice = {1, 1}, .needs_particles = true},
                   .score = {.least_layers = 3, .field = 2}};
    hepcl_status status = parse(argc, argv, &own, err);
    if (status == HEPCL_OK && own.wants_help) fputs(help, stdout);
    else if (status == HEPCL_OK) status = run(&own, err);
    for (size_t i = 0; i < own.event_count; i++) hepcl_table_release(own.events[i].seeds);
    free(own.events);
    return status;
}
