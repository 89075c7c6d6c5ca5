/* Finds faults in GBTS's tables that are no errors, but would cost seeds without a word. */
#include "base/identities.h"
#include "stream/review.h"

#include <hepcl/gbts.h>

#include <inttypes.h>
#include <math.h>

hepcl_status gbts_table_at(hepcl_conditions *conditions, uint64_t key,
                           const hepcl_settings *settings, const char *record, hepcl_payload **out,
                           hepcl_error *err)
{
    if (conditions) hepcl_conditions_find(conditions, record, key, out, NULL);
    if (*out && hepcl_table_rows(hepcl_payload_table(*out))) return HEPCL_OK;
    hepcl_payload_release(*out);
    *out = NULL;
    if (hepcl_settings_get(settings, "useTrackmlTables") != 0)
        return hepcl_gbts_trackml_payload(record, out, err);
    return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                      "name the detector's %s with --%s or --conditions, or take --preset trackml",
                      record, record);
}

#define VALUES(type, payload, name) \
    ((const type *)hepcl_table_find(hepcl_payload_table(payload), name)->data)
#define ROWS(payload) hepcl_table_rows(hepcl_payload_table(payload))

/* SIZE_MAX if there is none. */
static size_t layer_with_id(const hepcl_payload *layers, uint32_t id)
{
    const uint32_t *ids = VALUES(uint32_t, layers, "gbts_id");
    for (size_t row = 0; row < ROWS(layers); row++)
        if (ids[row] == id) return row;
    return SIZE_MAX;
}

static bool is_in_use(const hepcl_settings *settings, uint32_t id)
{
    size_t count = 0;
    const double *strips = hepcl_settings_get_list(settings, "stripVolumes", &count);
    const uint32_t volume = id / 1000;
    bool is_strip = false;
    for (size_t i = 0; i < count; i++) is_strip |= strips[i] == volume;
    return is_strip == (hepcl_settings_get(settings, "lrtMode") != 0);
}

static void review_connections(const hepcl_settings *settings, const hepcl_payload *layers,
                               const hepcl_payload *connections, const review_listener *listener)
{
    size_t usable = 0, skipped = 0, inwards = 0, outwards = 0;
    uint32_t example = 0;
    const uint32_t *types = VALUES(uint32_t, layers, "type");
    const float *places = VALUES(float, layers, "ref_coord");
    for (size_t row = 0; row < ROWS(connections); row++) {
        const uint32_t src = VALUES(uint32_t, connections, "src")[row],
                       dst = VALUES(uint32_t, connections, "dst")[row];
        if (!is_in_use(settings, src) || !is_in_use(settings, dst)) continue;
        const size_t outer = layer_with_id(layers, src), inner = layer_with_id(layers, dst);
        if (outer == SIZE_MAX || inner == SIZE_MAX) {
            if (!skipped++) example = outer == SIZE_MAX ? src : dst;
            continue;
        }
        usable++;
        /* A barrel and an endcap may follow each other either way round. */
        if (types[outer] != types[inner]) continue;
        inwards += fabsf(places[outer]) > fabsf(places[inner]);
        outwards += fabsf(places[outer]) < fabsf(places[inner]);
    }
    const char *origin = hepcl_payload_origin(connections);
    if (skipped)
        DOUBT(listener,
              "%s: %zu connection%s skipped, for naming a layer such as %" PRIu32 " that %s lacks",
              origin, skipped, skipped == 1 ? "" : "s", example, hepcl_payload_origin(layers));
    else if (!usable)
        DOUBT(listener, "%s: with this lrtMode and these stripVolumes, no connection is in use",
              origin);
    if (outwards > inwards)
        DOUBT(listener,
              "%s: src lies inside dst in %s connection, and must be the outer layer; swap the two",
              origin, inwards ? "more than every second" : "every");
}

void review_gbts_tables(const run_setup *setup, const review_listener *listener)
{
    hepcl_payload *reviewed[2] = {0};
    for (size_t i = 0; !i || i < setup->start_count; i++) {
        const uint64_t key = setup_start(setup, i);
        hepcl_payload *layers = NULL, *connections = NULL;
        /* A table that is lacking is an error of the first job. */
        if (gbts_table_at(setup->conditions, key, setup->given, "layers", &layers, NULL) ==
                HEPCL_OK &&
            gbts_table_at(setup->conditions, key, setup->given, "connections", &connections,
                          NULL) == HEPCL_OK &&
            !(is_same_payload(layers, reviewed[0]) && is_same_payload(connections, reviewed[1])))
            review_connections(setup->given, layers, connections, listener);
        hepcl_payload_release(reviewed[0]);
        hepcl_payload_release(reviewed[1]);
        reviewed[0] = layers;
        reviewed[1] = connections;
    }
    hepcl_payload_release(reviewed[0]);
    hepcl_payload_release(reviewed[1]);

    hepcl_payload *widths = NULL;
    if (setup->conditions)
        hepcl_conditions_find(setup->conditions, "clusterWidths", UINT64_MAX, &widths, NULL);
    if (widths && hepcl_settings_get(setup->given, "useMl") == 0)
        DOUBT(listener, "%s has no effect without useMl", hepcl_payload_origin(widths));
    hepcl_payload_release(widths);
}
