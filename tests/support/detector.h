/* Small random detectors and events for GBTS, and jobs that give all its outputs. */
#ifndef HEPCL_TESTS_DETECTOR_H
#define HEPCL_TESTS_DETECTOR_H

#include "reference/gbts.h"
#include "simulation/random.h"
#include "support/fixture.h"

/* Makes `barrels` barrel layers about `spacing` mm apart, whose ids start at first_id and rise by
   1000 for the first three, and `discs` discs on each side. Each layer connects to the next `reach`
   layers outside it. */
reference_detector random_detector(random_source *random, size_t barrels, double spacing,
                                   size_t discs, uint32_t first_id, size_t reach);
hepcl_conditions *conditions_of(const reference_detector *detector);

/* Tracks in a wedge across phi = pi, with noise and copies of hits, in random order. Returns the
   number of points. */
size_t random_points(random_source *random, const reference_detector *detector, size_t tracks,
                     double most_eta, reference_point *out);
hepcl_table *view_of_points(const reference_point *points, size_t count);

typedef struct gbts_result {
    hepcl_table *seeds, *edges, *links;
    uint64_t edge_count, link_count, candidates;
} gbts_result;

/* Runs a job that gives all three outputs, and returns its status. A max_work of 0 means the
   default. run_gbts is the same for a job that must succeed. */
hepcl_status try_gbts(const rig *test_rig, hepcl_conditions *conditions, hepcl_table *hits,
                      uint64_t max_work, gbts_result *out);
gbts_result run_gbts(const rig *test_rig, hepcl_conditions *conditions, hepcl_table *hits);
bool same_result(gbts_result a, gbts_result b);

#endif
