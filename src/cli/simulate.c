/* hepcl simulate: its options, and the summary of what it wrote. */
#include "base/folders.h"
#include "cli/feedback.h"
#include "simulation/files.h"
#include "simulation/hcal.h"
#include "simulation/tracker.h"

#include <string.h>

static const char introduction[] =
    "usage: hepcl simulate tracker|hcal [OPTION]... -o DIR\n"
    "Simulates collisions, and writes what a detector reads out and the truth.\n\n"
    "  tracker      a tracker like TrackML's: eventNNNNNNNNN-hits.csv, -truth.csv and\n"
    "               -particles.csv for each event\n"
    "  hcal         a calorimeter like CMS's: digis.csv, truth.csv, and the conditions in\n"
    "               channels.csv and conditions.json\n";

static hepcl_status simulate_tracker(const simulation *wanted, hepcl_error *err)
{
    size_t particles = 0, hits = 0;
    HEPCL_TRY(write_tracker_events(wanted, &particles, &hits, err));
    say("%" PRIu64 " event%s with %zu particles and %zu hits in %s", wanted->events,
        plural(wanted->events), particles, hits, wanted->folder);
    return HEPCL_OK;
}

static hepcl_status simulate_hcal(const simulation *wanted, hepcl_error *err)
{
    HEPCL_TRY(write_hcal_events(wanted, err));
    say("%" PRIu64 " event%s of %d digis, and their conditions, in %s", wanted->events,
        plural(wanted->events), HCAL_CHANNELS, wanted->folder);
    return HEPCL_OK;
}

static const struct detector {
    const char *name;
    uint64_t pileup;
    hepcl_status (*simulate)(const simulation *wanted, hepcl_error *err);
} detectors[] = {{"tracker", 200, simulate_tracker}, {"hcal", 60, simulate_hcal}};

hepcl_status command_simulate(int argc, char **argv, hepcl_error *err)
{
    simulation wanted = {.folder = "", .events = 1, .seed = 1, .caller = terminal_feedback()};
    bool has_pileup = false;
    command_line line = {.introduction = introduction};
    ADD_OPTIONS(&line, folder_option(&wanted.folder),
                {"events", "N", "number of events (1)", TO_COUNT(&wanted.events, 0, 999999999)},
                {"pileup", "N", "soft collisions beside the hard one (tracker: 200, hcal: 60)",
                 TO_COUNT(&wanted.pileup, 0, 100000), .given = &has_pileup},
                {"seed", "N", "the same seed gives the same events (1)",
                 TO_COUNT(&wanted.seed, 0, UINT64_MAX)},
                {"strips", NULL, "add strips outside the pixels, up to r = 1020 mm",
                 TO_FLAG(&wanted.has_strips), .heading = "Only for the tracker:"},
                {"cells", NULL,
                 "make the modules flat, and write detectors.csv and each event's -cells.csv",
                 TO_FLAG(&wanted.has_cells)},
                {"k0s", "N", "decays of K0S into two pions, in each event (0)",
                 TO_COUNT(&wanted.k0s, 0, MOST_DECAYS)},
                {"jpsi", "N", "decays of J/psi into two muons, in each event (0)",
                 TO_COUNT(&wanted.jpsi, 0, MOST_DECAYS)});
    HEPCL_TRY(parse_options(&line, argc, argv, err));
    if (line.wants_help) return print_help(&line);
    const struct detector *detector = NULL;
    for (size_t i = 0; line.operand_count == 1 && i < HEPCL_LENGTH(detectors); i++)
        if (!strcmp(*line.operands, detectors[i].name)) detector = &detectors[i];
    if (!detector) return FAIL_USAGE("name one detector to simulate: tracker or hcal");
    if (detector->simulate != simulate_tracker &&
        (wanted.has_strips || wanted.has_cells || wanted.k0s || wanted.jpsi))
        return FAIL_USAGE("--strips, --cells, --k0s and --jpsi are only for the tracker");
    if (!*wanted.folder) return FAIL_USAGE("name a folder with -o DIR");

    if (!has_pileup) wanted.pileup = detector->pileup;
    HEPCL_TRY(make_folder(wanted.folder, err));
    catch_interrupts();
    return detector->simulate(&wanted, err);
}
