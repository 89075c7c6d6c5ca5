/* Writes simulated events with their truth into a folder; docs/simulation.md lists the files. */
#ifndef HEPCL_SIMULATION_FILES_H
#define HEPCL_SIMULATION_FILES_H

#include "base/feedback.h"

typedef struct simulation {
    const char *folder; /* it must exist */
    uint64_t events, pileup, seed;
    bool has_strips, has_cells; /* these and the next two are for the tracker */
    uint64_t k0s, jpsi;
    feedback caller;
} simulation;

/* tracker_files.c. It counts the particles and hits of all events. */
hepcl_status write_tracker_events(const simulation *wanted, size_t *particles, size_t *hits,
                                  hepcl_error *err);

/* hcal_files.c. It writes the detector's conditions too. */
hepcl_status write_hcal_events(const simulation *wanted, hepcl_error *err);

/* files.c, for those two. */

/* Starts a file in the folder. */
hepcl_status simulation_open(const simulation *wanted, const char *name, hepcl_writer **out,
                             hepcl_error *err);
/* Writes a whole file in the folder. */
hepcl_status simulation_write(const simulation *wanted, const char *name, const hepcl_table *table,
                              hepcl_error *err);

#endif
