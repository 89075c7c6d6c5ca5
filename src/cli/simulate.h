/* What the simulated detectors share. */
#ifndef HEPCL_CLI_SIMULATE_H
#define HEPCL_CLI_SIMULATE_H

#include "cli/cli.h"

typedef struct simulation {
    const char *folder;
    uint64_t events, pileup, seed;
} simulation;

hepcl_status simulate_tracker(const simulation *wanted, hepcl_error *err);
hepcl_status simulate_hcal(const simulation *wanted, hepcl_error *err);

/* Starts a file in the folder. */
hepcl_status simulation_open(const simulation *wanted, const char *name, hepcl_writer **out,
                             hepcl_error *err);
/* Writes a whole file there. */
hepcl_status simulation_write(const simulation *wanted, const char *name, const hepcl_table *table,
                              hepcl_error *err);
/* Shows progress and heeds an interrupt. */
hepcl_status simulation_step(const simulation *wanted, uint64_t event, hepcl_error *err);

#endif
