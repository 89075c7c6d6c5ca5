/* Writes the three files of each of the tracker's events. */
#include "simulation/files.h"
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

hepcl_status write_tracker_events(const simulation *wanted, size_t *particles, size_t *hits,
                                  hepcl_error *err)
{
    const tracker_model model = {(uint32_t)wanted->pileup, wanted->has_strips,
                                 (uint32_t)wanted->k0s, (uint32_t)wanted->jpsi};
    *particles = *hits = 0;
    for (uint64_t number = 0; number < wanted->events; number++) {
        HEPCL_TRY(report_progress(wanted->caller, "event", number + 1, wanted->events, err));
        tracker_event event;
        hepcl_status status = tracker_simulate_model(&model, wanted->seed, number, &event, err);
        for (int file = TRACKER_HITS; status == HEPCL_OK && file <= TRACKER_PARTICLES; file++)
            status = write_file(wanted, number, &event, (tracker_file)file, err);
        *hits += event.hit_count;
        *particles += event.particle_count;
        tracker_event_free(&event);
        HEPCL_TRY(status);
    }
    return HEPCL_OK;
}
