/* Runs the clustering on cells in memory, and holds all that it gives to the serial reference. */
#ifndef HEPCL_TESTS_CLUSTERS_CHECKED_RUN_H
#define HEPCL_TESTS_CLUSTERS_CHECKED_RUN_H

#include "algorithms/clusters/records.h"
#include "support/fixture.h"

typedef struct test_cell {
    uint32_t ids[3];
    int32_t ch0, ch1;
    float value;
    uint32_t hit_id;
} test_cell;

/* `offsets` has events + 1 entries. */
hepcl_table *view_of_cells(const test_cell *cells, const uint32_t *offsets, size_t events);

/* A module whose axes are turned by an angle that its id gives. */
module_row test_module(uint32_t volume, uint32_t layer, uint32_t id, int channels_u,
                       int channels_v);

hepcl_conditions *conditions_with(const module_row *modules, size_t module_count,
                                  const masked_cell *masks, size_t mask_count);

/* Configures the rig, and returns the hits with all their columns. `label` goes into the message
   of a failure. */
hepcl_table *run_checked(rig *device, hepcl_settings *settings, hepcl_conditions *conditions,
                         hepcl_table *cells, const char *label);

#endif
