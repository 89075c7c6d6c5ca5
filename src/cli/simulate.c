#include "cli/simulate.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: hepcl simulate tracker|hcal [OPTION]... -o DIR\n"
    "Simulates collisions, and writes what a detector reads out and the truth.\n\n"
    "  tracker      a TrackML-like pixel detector: eventNNNNNNNNN-hits.csv, -truth.csv and\n"
    "               -particles.csv for each event\n"
    "  hcal         a calorimeter like CMS's: digis.csv, truth.csv, and the conditions in\n"
    "               channels.csv and conditions.json\n\n"
    "  -o DIR       the folder, which is made if need be\n"
    "  --events N   number of events (1)\n"
    "  --pileup N   soft collisions beside the hard one (tracker: 200, hcal: 60)\n"
    "  --seed N     the same seed gives the same events (1)\n";

static const struct detector {
    const char *name;
    uint64_t pileup;
    hepcl_status (*simulate)(const simulation *wanted, hepcl_error *err);
} detectors[] = {{"tracker", 200, simulate_tracker}, {"hcal", 60, simulate_hcal}};

static hepcl_status parse(int argc, char **argv, simulation *out, bool *wants_help,
                          hepcl_error *err)
{
    enum { EVENTS = 256, PILEUP, SEED };
    static const struct option options[] = {
        {"events", 1, NULL, EVENTS}, {"pileup", 1, NULL, PILEUP}, {"seed", 1, NULL, SEED},
        {"output", 1, NULL, 'o'},    {"help", 0, NULL, 'h'},      {0}};
    for (int code = 0; code != -1;) {
        const char *name = NULL;
        HEPCL_TRY(next_option(argc, argv, options, &code, &name, err));
        if (code == EVENTS) HEPCL_TRY(parse_count(name, optarg, 0, 999999999, &out->events, err));
        if (code == PILEUP) HEPCL_TRY(parse_count(name, optarg, 0, 100000, &out->pileup, err));
        if (code == SEED) HEPCL_TRY(parse_count(name, optarg, 0, UINT64_MAX, &out->seed, err));
        if (code == 'o') out->folder = optarg;
        *wants_help |= code == 'h';
    }
    return HEPCL_OK;
}

hepcl_status simulation_open(const simulation *wanted, const char *name, hepcl_writer **out,
                             hepcl_error *err)
{
    char *path = NULL;
    if (asprintf(&path, "%s/%s", wanted->folder, name) < 0) return FAIL_MEMORY();
    const hepcl_status status = hepcl_writer_open(path, NULL, out, err);
    free(path);
    return status;
}

hepcl_status simulation_write(const simulation *wanted, const char *name, const hepcl_table *table,
                              hepcl_error *err)
{
    hepcl_writer *writer = NULL;
    HEPCL_TRY(simulation_open(wanted, name, &writer, err));
    hepcl_status status = hepcl_writer_write(writer, table, NULL, err);
    if (status == HEPCL_OK) status = hepcl_writer_finish(writer, err);
    hepcl_writer_release(writer);
    return status;
}

hepcl_status simulation_step(const simulation *wanted, uint64_t event, hepcl_error *err)
{
    show_progress("event %" PRIu64 " of %" PRIu64, event + 1, wanted->events);
    return check_interrupt(err);
}

hepcl_status command_simulate(int argc, char **argv, hepcl_error *err)
{
    simulation wanted = {.events = 1, .pileup = UINT64_MAX, .seed = 1};
    bool wants_help = false;
    HEPCL_TRY(parse(argc, argv, &wanted, &wants_help, err));
    if (wants_help) {
        fputs(help, stdout);
        return HEPCL_OK;
    }
    const struct detector *detector = NULL;
    for (size_t i = 0; optind + 1 == argc && i < HEPCL_LENGTH(detectors); i++)
        if (!strcmp(argv[optind], detectors[i].name)) detector = &detectors[i];
    if (!detector) return FAIL_USAGE("name one detector to simulate: tracker or hcal");
    if (!wanted.folder || !*wanted.folder) return FAIL_USAGE("name a folder with -o DIR");
    if (wanted.pileup == UINT64_MAX) wanted.pileup = detector->pileup;
    HEPCL_TRY(make_folder(wanted.folder, err));
    catch_interrupts();
    return detector->simulate(&wanted, err);
}
