/* Gives Python the simulated events as payloads, which own their columns. */
#include "base/checks.h"
#include "binding/binding.h"
#include "simulation/hcal.h"
#include "simulation/tracker.h"

#include <stdlib.h>

static hepcl_status keep(hepcl_table *view, hepcl_payload **out, hepcl_error *err)
{
    const hepcl_status status = hepcl_payload_create(view, out, err);
    hepcl_table_release(view);
    return status;
}

hepcl_status hepcl_binding_tracker_event(uint64_t seed, bool has_strips, uint32_t k0s,
                                         uint32_t jpsi, uint32_t event, uint32_t pileup,
                                         hepcl_payload **out, hepcl_error *err)
{
    const tracker_model model = {pileup, has_strips, k0s, jpsi};
    tracker_event made;
    hepcl_status status = tracker_simulate_model(&model, seed, event, &made, err);
    for (int file = TRACKER_HITS; status == HEPCL_OK && file <= TRACKER_PARTICLES; file++) {
        hepcl_table *view = NULL;
        status = tracker_view(&made, (tracker_file)file, &view, err);
        if (status == HEPCL_OK) status = keep(view, &out[file], err);
    }
    tracker_event_free(&made);
    return status;
}

hepcl_status hepcl_binding_hcal_create(uint64_t seed, hcal_detector **out, hepcl_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out) return FAIL_HOST_MEMORY(err);
    hcal_build(seed, *out);
    return HEPCL_OK;
}

hepcl_status hepcl_binding_hcal_conditions(const hcal_detector *detector,
                                           const hepcl_algorithm *algorithm, hepcl_conditions **out,
                                           hepcl_error *err)
{
    const hepcl_status status = hcal_conditions(detector, algorithm, out, err);
    if (status != HEPCL_OK) hepcl_conditions_release(*out);
    return status;
}

hepcl_status hepcl_binding_hcal_event(const hcal_detector *detector, uint64_t seed, uint32_t event,
                                      uint32_t pileup, hepcl_payload **out, hepcl_error *err)
{
    hcal_digi *digis = calloc(HCAL_CHANNELS, sizeof *digis);
    if (!digis) return FAIL_HOST_MEMORY(err);
    hcal_simulate(detector, seed, event, pileup, digis);
    hepcl_status status = HEPCL_OK;
    for (int file = HCAL_DIGIS; status == HEPCL_OK && file <= HCAL_TRUTH; file++) {
        hepcl_table *view = NULL;
        status = hcal_digis_view(digis, HCAL_CHANNELS, (hcal_file)file, &view, err);
        if (status == HEPCL_OK) status = keep(view, &out[file], err);
    }
    free(digis);
    return status;
}
