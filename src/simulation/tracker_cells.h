/* Gives the simulated tracker a flat module for each sector of a layer, and its hits the cells that
   they fire. */
#ifndef HEPCL_SIMULATION_TRACKER_CELLS_H
#define HEPCL_SIMULATION_TRACKER_CELLS_H

#include "simulation/tracker.h"

#include <hepcl/conditions.h>

/* The modules, in the columns of TrackML's detectors.csv that hepcl reads. */
hepcl_status tracker_modules(bool has_strips, hepcl_payload **out, hepcl_error *err);

/* Moves each hit along its track onto the plane of its module, and gives the event's cells with
   hit_id, the module's three ids, ch0, ch1 and value, which is the path through the cell in mm. */
hepcl_status tracker_fire_cells(bool has_strips, tracker_event *event, hepcl_payload **out,
                                hepcl_error *err);

#endif
