#include "analysis/tracker.h"
#include "cli/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char help[] =
    "usage: hepcl simulate tracker [OPTION]... -o DIR\n"
    "Simulates collisions in a TrackML-like pixel detector, and writes each event as\n"
    "eventNNNNNNNNN-hits.csv, -truth.csv and -particles.csv.\n\n"
    "  -o DIR       the folder, which is made if need be\n"
    "  --events N   number of events (1)\n"
    "  --pileup N   soft collisions beside the hard one (200)\n"
    "  --seed N     the same seed gives the same events (1)\n";

typedef struct simulation {
    const char *folder;
    uint64_t events, pileup, seed;
    bool wants_help;
} simulation;

static hepcl_status parse(int argc, char **argv, simulation *out, hepcl_error *err)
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
        out->wants_help |= code == 'h';
    }
    if (out->wants_help) return HEPCL_OK;
    if (optind + 1 != argc || strcmp(argv[optind], "tracker") != 0)
        return FAIL_USAGE("name one detector to simulate: tracker");
    return out->folder && *out->folder ? HEPCL_OK : FAIL_USAGE("name a folder with -o DIR");
}

static hepcl_status make_folder(const char *folder, hepcl_error *err)
{
    char *path = strdup(folder);
    if (!path) return FAIL_MEMORY();
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    free(path);
    if (!mkdir(folder, 0777) || errno == EEXIST) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: cannot make the folder: %s", folder,
                      strerror(errno));
}

static hepcl_status write_file(const char *folder, uint64_t number, const tracker_event *event,
                               tracker_file file, hepcl_error *err)
{
    static const char *const endings[] = {
        [TRACKER_HITS] = "hits", [TRACKER_TRUTH] = "truth", [TRACKER_PARTICLES] = "particles"};
    char *path = NULL;
    if (asprintf(&path, "%s/event%09" PRIu64 "-%s.csv", folder, number, endings[file]) < 0)
        return FAIL_MEMORY();
    hepcl_table *table = NULL;
    hepcl_writer *writer = NULL;
    hepcl_status status = tracker_view(event, file, &table, err);
    if (status == HEPCL_OK) status = hepcl_writer_open(path, &writer, err);
    if (status == HEPCL_OK) status = hepcl_writer_write(writer, table, err);
    if (status == HEPCL_OK) status = hepcl_writer_finish(writer, err);
    hepcl_writer_release(writer);
    hepcl_table_release(table);
    free(path);
    return status;
}

hepcl_status command_simulate(int argc, char **argv, hepcl_error *err)
{
    simulation wanted = {.events = 1, .pileup = 200, .seed = 1};
    HEPCL_TRY(parse(argc, argv, &wanted, err));
    if (wanted.wants_help) {
        fputs(help, stdout);
        return HEPCL_OK;
    }
    HEPCL_TRY(make_folder(wanted.folder, err));
    catch_interrupts();
    size_t hits = 0, particles = 0;
    for (uint64_t number = 0; number < wanted.events; number++) {
        HEPCL_TRY(check_interrupt(err));
        show_progress("event %" PRIu64 " of %" PRIu64, number + 1, wanted.events);
        tracker_event event;
        hepcl_status status =
            tracker_simulate(wanted.seed, number, (uint32_t)wanted.pileup, &event, err);
        for (int file = TRACKER_HITS; status == HEPCL_OK && file <= TRACKER_PARTICLES; file++)
            status = write_file(wanted.folder, number, &event, (tracker_file)file, err);
        hits += event.hit_count;
        particles += event.particle_count;
        tracker_event_free(&event);
        HEPCL_TRY(status);
    }
    say("%" PRIu64 " event%s with %zu particles and %zu hits in %s", wanted.events,
        plural(wanted.events), particles, hits, wanted.folder);
    return HEPCL_OK;
}
