/* What the self-test knows of the clustering. tests/algorithms/clusters/cases.c holds the answer to
   the serial reference. */
#include "validation/reference.h"

#include "simulation/tracker_cells.h"

#include <hepcl/clusters.h>

static hepcl_status simulate_cells(uint32_t number, uint32_t pileup, known_case *out,
                                   hepcl_error *err)
{
    enum { SEED = 1 };
    tracker_event event;
    hepcl_payload *modules = NULL;
    hepcl_status status = tracker_simulate(SEED, number, pileup, &event, err);
    if (status == HEPCL_OK) status = tracker_fire_cells(false, &event, &out->event, err);
    if (status == HEPCL_OK) status = tracker_modules(false, &modules, err);
    if (status == HEPCL_OK) status = hepcl_conditions_create(&out->conditions, err);
    if (status == HEPCL_OK)
        status =
            hepcl_conditions_add(out->conditions, "modules", 0, HEPCL_UNTIL_NEXT, modules, err);
    hepcl_payload_release(modules);
    tracker_event_free(&event);
    return status;
}

static hepcl_status simulate_known(known_case *out, hepcl_error *err)
{
    return simulate_cells(0, 10, out, err);
}

static hepcl_status simulate_full(uint32_t event, known_case *out, hepcl_error *err)
{
    return simulate_cells(event, FULL_PILEUP, out, err);
}

static const known_answer answers[] = {
    {NULL, simulate_known, {15726, 0x6f569c51075c5cfe}, {3417, 0x3a2d82e8217e883e}}};

const algorithm_reference clusters_reference = {hepcl_clusters, answers, HEPCL_LENGTH(answers),
                                                NULL, simulate_full};
