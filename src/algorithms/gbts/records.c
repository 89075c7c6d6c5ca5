/* Declares the records of conditions that GBTS takes, and refuses bad rows in them. */
#include "algorithms/gbts/records.h"

#include "model/declare.h"

#include <inttypes.h>

/* clang-format off */
const hepcl_record_spec gbts_records[] = {
    [LAYERS] = RECORD("layers", OPTIONAL,
        COLUMN("volume_id", U32, REQUIRED, "", "of its hits"),
        COLUMN("layer_id", U32, REQUIRED, "", "of its hits"),
        COLUMN("gbts_id", U32, REQUIRED, "", "its name in the connections"),
        COLUMN("ref_coord", F32, REQUIRED, "mm", "the radius of a barrel, or z of an endcap"),
        COLUMN("min_bound", F32, REQUIRED, "mm", "least z of a barrel, or r of an endcap"),
        COLUMN("max_bound", F32, REQUIRED, "mm", "largest z of a barrel, or r of an endcap"),
        COLUMN("type", U32, REQUIRED, "", "0 for a barrel, 1 for an endcap")),
    [CONNECTIONS] = RECORD("connections", OPTIONAL,
        COLUMN("src", U32, REQUIRED, "", "the outer layer"),
        COLUMN("dst", U32, REQUIRED, "", "the inner layer"),
        COLUMN("etaBinWidth", F32, REQUIRED, "", "the same in every row")),
    [CLUSTER_WIDTHS] = RECORD("clusterWidths", OPTIONAL,
        COLUMN("minTau", F32, REQUIRED, "", "least |dz/dr|"),
        COLUMN("maxTau", F32, REQUIRED, "", "largest |dz/dr|; negative for no limit"),
        COLUMN("minTauNearEdge", F32, REQUIRED, "", "the same near the module's end"),
        COLUMN("maxTauNearEdge", F32, REQUIRED, "", "the same near the module's end")),
    RECORD_OF_KEYS("beamSpot", MEASURED),
    RECORD_OF_KEYS("field", MEASURED),
    RECORD_OF_KEYS(DERIVED_KEYS, SUGGESTED),
};
/* clang-format on */

detector_layer gbts_layer_at(const hepcl_payload *layers, size_t row)
{
    return (detector_layer){VALUES_OF(uint32_t, layers, "volume_id")[row],
                            VALUES_OF(uint32_t, layers, "layer_id")[row],
                            VALUES_OF(uint32_t, layers, "gbts_id")[row],
                            VALUES_OF(uint32_t, layers, "type")[row] != 0,
                            VALUES_OF(float, layers, "ref_coord")[row],
                            VALUES_OF(float, layers, "min_bound")[row],
                            VALUES_OF(float, layers, "max_bound")[row]};
}

#define FAIL_ROW(record, ...) \
    FAIL_PAYLOAD_ROW(payloads[record], gbts_records[record].name, row, __VA_ARGS__)

static hepcl_status check_layer(hepcl_payload *const *payloads, size_t row, hepcl_error *err)
{
    const detector_layer layer = gbts_layer_at(payloads[LAYERS], row);
    if (row == MOST_LAYERS)
        return FAIL_ROW(LAYERS, "a detector has at most %d layers", MOST_LAYERS);
    if (layer.volume > UINT16_MAX || layer.layer > UINT16_MAX)
        return FAIL_ROW(LAYERS, "volume_id and layer_id may be at most %d", UINT16_MAX);
    if (layer.least > layer.most) return FAIL_ROW(LAYERS, "min_bound is above max_bound");
    if (!layer.is_endcap && layer.place <= 0)
        return FAIL_ROW(LAYERS, "ref_coord is a barrel's radius, and must be above 0");
    if (layer.is_endcap && (layer.place == 0 || layer.least <= 0))
        return FAIL_ROW(
            LAYERS,
            "an endcap's ref_coord is its z, which may not be 0, and its bounds are radii above 0");
    const uint32_t *ids = VALUES_OF(uint32_t, payloads[LAYERS], "gbts_id");
    const uint32_t *volumes = VALUES_OF(uint32_t, payloads[LAYERS], "volume_id");
    const uint32_t *layers = VALUES_OF(uint32_t, payloads[LAYERS], "layer_id");
    for (size_t other = 0; other < row; other++) {
        if (ids[other] == layer.id)
            return FAIL_ROW(LAYERS, "gbts_id %" PRIu32 " is repeated", layer.id);
        if (volumes[other] == layer.volume && layers[other] == layer.layer)
            return FAIL_ROW(LAYERS, "volume_id %" PRIu32 " with layer_id %" PRIu32 " is repeated",
                            layer.volume, layer.layer);
    }
    return HEPCL_OK;
}

hepcl_status gbts_check_records(hepcl_payload *const *payloads, hepcl_error *err)
{
    for (size_t record = 0; record < GBTS_TABLES; record++)
        HEPCL_TRY(payload_check_finite(&gbts_records[record], payloads[record], err));
    for (size_t row = 0; row < payload_rows(payloads[LAYERS]); row++)
        HEPCL_TRY(check_layer(payloads, row, err));
    for (size_t row = 0; row < payload_rows(payloads[CONNECTIONS]); row++) {
        const float *widths = VALUES_OF(float, payloads[CONNECTIONS], "etaBinWidth");
        if (widths[row] <= 0 || widths[row] != *widths)
            return FAIL_ROW(CONNECTIONS,
                            "etaBinWidth must be above 0, and the same for all connections");
    }
    return HEPCL_OK;
}
