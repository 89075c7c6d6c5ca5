#include "cli/simulate.h"
#include "simulation/tracker.h"

#include <inttypes.h>
#include <stdio.h>

static hepcl_status write_file(const simulation *wanted, uint64_t number,
                               const tracker_event *event, tracker_file file, hepcl_error *err)
{
    static const char *const endings[] = {
        [TRACKER_HITS] = "hits", [TRACKER_TRUTH] = "truth", [TRACKER_PARTICLES] = "particles"};
    char name[64];
    snprintf(name, sizeof name, "event%09" PRIu64 "-%s.csv", number, endings[file]);
    hepcl_table *table = NULL;
    HEPCL_TRY(tracker_view(event, file, &table, err));
    const hepcl_status status = simulation_write(wanted, name, table, err);
    hepcl_table_release(table);
    return status;
}

hepcl_status simulate_tracker(const simulation *wanted, hepcl_error *err)
{
    size_t hits = 0, particles = 0;
    for (uint64_t number = 0; number < wanted->events; number++) {
        HEPCL_TRY(simulation_step(wanted, number, err));
        tracker_event event;
        hepcl_status status =
            tracker_simulate(wanted->seed, number, (uint32_t)wanted->pileup, &event, err);
        for (int file = TRACKER_HITS; status == HEPCL_OK && file <= TRACKER_PARTICLES; file++)
            status = write_file(wanted, number, &event, (tracker_file)file, err);
        hits += event.hit_count;
        particles += event.particle_count;
        tracker_event_free(&event);
        HEPCL_TRY(status);
    }
    say("%" PRIu64 " event%s with %zu particles and %zu hits in %s", wanted->events,
        plural(wanted->events), particles, hits, wanted->folder);
    return HEPCL_OK;
}
