/* Writes the files of each of the tracker's events. */
#include "simulation/files.h"
#include "simulation/tracker_cells.h"

#include <inttypes.h>
#include <stdio.h>

static hepcl_status write_table(const simulation *wanted, uint64_t number, const char *ending,
                                const hepcl_table *table, hepcl_error *err)
{
    char name[64];
    snprintf(name, sizeof name, "event%09" PRIu64 "-%s.csv", number, ending);
    return simulation_write(wanted, name, table, err);
}

static hepcl_status write_file(const simulation *wanted, uint64_t number,
                               const tracker_event *event, tracker_file file, hepcl_error *err)
{
    static const char *const endings[] = {
        [TRACKER_HITS] = "hits", [TRACKER_TRUTH] = "truth", [TRACKER_PARTICLES] = "particles"};
    hepcl_table *table = NULL;
    HEPCL_TRY(tracker_view(event, file, &table, err));
    const hepcl_status status = write_table(wanted, number, endings[file], table, err);
    hepcl_table_release(table);
    return status;
}

static hepcl_status write_cells(const simulation *wanted, uint64_t number, tracker_event *event,
                                hepcl_error *err)
{
    hepcl_payload *cells = NULL;
    HEPCL_TRY(tracker_fire_cells(wanted->has_strips, event, &cells, err));
    const hepcl_status status =
        write_table(wanted, number, "cells", hepcl_payload_table(cells), err);
    hepcl_payload_release(cells);
    return status;
}

static hepcl_status write_modules(const simulation *wanted, hepcl_error *err)
{
    hepcl_payload *modules = NULL;
    HEPCL_TRY(tracker_modules(wanted->has_strips, &modules, err));
    const hepcl_status status =
        simulation_write(wanted, "detectors.csv", hepcl_payload_table(modules), err);
    hepcl_payload_release(modules);
    return status;
}

hepcl_status write_tracker_events(const simulation *wanted, size_t *particles, size_t *hits,
                                  hepcl_error *err)
{
    const tracker_model model = {(uint32_t)wanted->pileup, wanted->has_strips,
                                 (uint32_t)wanted->k0s, (uint32_t)wanted->jpsi};
    *particles = *hits = 0;
    if (wanted->has_cells) HEPCL_TRY(write_modules(wanted, err));
    for (uint64_t number = 0; number < wanted->events; number++) {
        HEPCL_TRY(report_progress(wanted->caller, "event", number + 1, wanted->events, err));
        tracker_event event;
        hepcl_status status = tracker_simulate_model(&model, wanted->seed, number, &event, err);
        if (status == HEPCL_OK && wanted->has_cells)
            status = write_cells(wanted, number, &event, err);
        for (int file = TRACKER_HITS; status == HEPCL_OK && file <= TRACKER_PARTICLES; file++)
            status = write_file(wanted, number, &event, (tracker_file)file, err);
        *hits += event.hit_count;
        *particles += event.particle_count;
        tracker_event_free(&event);
        HEPCL_TRY(status);
    }
    return HEPCL_OK;
}
