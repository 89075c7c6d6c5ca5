/* Declares the records of conditions that the follower takes, and refuses bad rows in them. */
#include "algorithms/follow/records.h"

#include "base/checks.h"
#include "model/declare.h"
#include "model/modules.h"
#include "model/payloads.h"

#include <inttypes.h>
#include <stdlib.h>

/* clang-format off */
const hepcl_record_spec follow_records[] = {
    [TRACK_LAYERS] = RECORD("trackLayers", OPTIONAL,
        COLUMN("volume_id", U32, REQUIRED, "", "of its hits"),
        COLUMN("layer_id", U32, REQUIRED, "", "of its hits"),
        COLUMN("type", U32, REQUIRED, "", "0 for a barrel, 1 for an endcap"),
        COLUMN("ref_coord", F32, REQUIRED, "mm", "the radius of a barrel, or z of an endcap"),
        COLUMN("min_bound", F32, REQUIRED, "mm", "least z of a barrel, or r of an endcap"),
        COLUMN("max_bound", F32, REQUIRED, "mm", "largest z of a barrel, or r of an endcap"),
        COLUMN("half_depth", F32, REQUIRED, "mm", "farthest that a hit lies from ref_coord"),
        COLUMN("sigma_u", F32, REQUIRED, "mm", "error along a hit's axis u"),
        COLUMN("sigma_v", F32, REQUIRED, "mm", "error along its axis v"),
        COLUMN("x_slant", F32, REQUIRED, "X0", "material that grows with the track's slant"),
        COLUMN("x_flat", F32, REQUIRED, "X0", "material that does not"),
        COLUMN("x_depth", F32, REQUIRED, "mm", "how far beyond ref_coord the material lies"),
        COLUMN("blur", F32, REQUIRED, "", "scales the scattering between overlapping modules"),
        COLUMN("passive", U32, REQUIRED, "", "1 if it has no hits, like the beam pipe"),
        COLUMN("seeding", U32, REQUIRED, "", "1 if the seeders get its hits")),
    [MODULES] = MODULES_RECORD(OPTIONAL, OPTIONAL),
    [FIELD_MAP] = RECORD("fieldMap", OPTIONAL,
        COLUMN("r", F32, REQUIRED, "mm", "distance from the field's axis"),
        COLUMN("z", F32, REQUIRED, "mm", "position along it"),
        COLUMN("br", F32, REQUIRED, "T", "radial field"),
        COLUMN("bz", F32, REQUIRED, "T", "field along z")),
    RECORD_OF_KEYS("beamSpot", MEASURED),
    [FIELD_KEYS] = RECORD_OF_KEYS("field", SUGGESTED),
    RECORD_OF_KEYS("trainedKeys", SUGGESTED),
    RECORD_OF_KEYS(DERIVED_KEYS, SUGGESTED),
};
/* clang-format on */

track_layer track_layer_at(const hepcl_payload *layers, size_t row)
{
    const hepcl_record_spec *record = &follow_records[TRACK_LAYERS];
    track_layer layer;
    for (size_t i = 0; i < sizeof layer / sizeof(uint32_t); i++)
        memcpy((char *)&layer + i * sizeof(uint32_t),
               VALUES_OF(uint32_t, layers, record->columns[i].name) + row, sizeof(uint32_t));
    return layer;
}

#define FAIL_ROW(record, payload, ...) \
    FAIL_PAYLOAD_ROW(payload, follow_records[record].name, row, __VA_ARGS__)

static const char *fault_of_layer(const track_layer *layer)
{
    if (layer->volume > UINT16_MAX || layer->layer > UINT16_MAX)
        return "volume_id and layer_id may be at most 65535";
    if (layer->is_disc > 1 || layer->is_passive > 1 || layer->is_seeding > 1)
        return "type, passive and seeding must be 0 or 1";
    if (layer->most - layer->least < 1e-3F) return "max_bound must be above min_bound";
    if (!layer->is_disc && layer->place <= 0)
        return "ref_coord is a barrel's radius, and must be above 0";
    if (layer->is_disc && layer->least < 0) return "an endcap's bounds are radii, from 0 on";
    if (layer->half_depth < 0 || layer->x_slant < 0 || layer->x_flat < 0 || layer->blur < 0)
        return "half_depth, x_slant, x_flat and blur may not be negative";
    if (!layer->is_passive && (layer->sigma_u <= 0 || layer->sigma_v <= 0))
        return "sigma_u and sigma_v must be above 0, unless the layer is passive";
    return layer->is_passive && layer->is_seeding ? "a passive layer has no hits to seed" : NULL;
}

static hepcl_status check_layer(const hepcl_payload *layers, size_t row, hepcl_error *err)
{
    if (row == MOST_TRACK_LAYERS)
        return FAIL_ROW(TRACK_LAYERS, layers, "a detector has at most %d layers",
                        MOST_TRACK_LAYERS);
    const track_layer layer = track_layer_at(layers, row);
    const char *fault = fault_of_layer(&layer);
    if (fault) return FAIL_ROW(TRACK_LAYERS, layers, "%s", fault);
    const uint32_t *volumes = VALUES_OF(uint32_t, layers, "volume_id"),
                   *ids = VALUES_OF(uint32_t, layers, "layer_id"),
                   *passive = VALUES_OF(uint32_t, layers, "passive");
    /* No hit is looked up on a passive layer, so those may share their ids. */
    for (size_t other = 0; other < row && !layer.is_passive; other++)
        if (volumes[other] == layer.volume && ids[other] == layer.layer && !passive[other])
            return FAIL_ROW(TRACK_LAYERS, layers,
                            "volume_id %" PRIu32 " with layer_id %" PRIu32 " is repeated",
                            layer.volume, layer.layer);
    return HEPCL_OK;
}

static const char *const grid_axes[] = {"r", "z"};

field_grid field_grid_of(const hepcl_payload *map)
{
    field_grid grid;
    const size_t rows = payload_rows(map);
    for (size_t axis = 0; axis < 2; axis++) {
        const float *values = VALUES_OF(float, map, grid_axes[axis]);
        float least = INFINITY, most = -INFINITY;
        for (size_t row = 0; row < rows; row++)
            least = fminf(least, values[row]), most = fmaxf(most, values[row]);
        /* The other axis has as many points as there are rows at this one's start. */
        size_t at_start = 0;
        for (size_t row = 0; row < rows; row++) at_start += values[row] == least;
        grid.points[1 - axis] = at_start;
        grid.start[axis] = least;
        grid.step[axis] = (double)most - least;
    }
    for (size_t axis = 0; axis < 2; axis++) grid.step[axis] /= (double)grid.points[axis] - 1;
    return grid;
}

/* Returns SIZE_MAX for a row that lies between the grid's points. */
size_t field_grid_place(const field_grid *grid, const hepcl_payload *map, size_t row)
{
    size_t place = 0;
    for (size_t axis = 2; axis--;) {
        const double steps =
            (VALUES_OF(float, map, grid_axes[axis])[row] - grid->start[axis]) / grid->step[axis];
        if (!(fabs(steps - round(steps)) < 0.01)) return SIZE_MAX;
        place = place * grid->points[axis] + (size_t)round(steps);
    }
    return place;
}

static hepcl_status check_field_map(const hepcl_payload *map, hepcl_error *err)
{
    const field_grid grid = field_grid_of(map);
    const size_t rows = payload_rows(map);
    size_t row = 0;
    if (grid.points[0] < 2 || grid.points[1] < 2 || grid.points[0] * grid.points[1] != rows)
        return FAIL_ROW(FIELD_MAP, map,
                        "the %zu rows must fill a grid of at least 2 values of r by 2 of z, but "
                        "%zu have the least z and %zu the least r",
                        rows, grid.points[0], grid.points[1]);
    if (grid.start[0] < 0) return FAIL_ROW(FIELD_MAP, map, "r may not be negative");
    bool *is_filled = calloc(rows, sizeof *is_filled);
    if (!is_filled) return FAIL_HOST_MEMORY(err);
    for (size_t place = 0; row < rows; row++) {
        if ((place = field_grid_place(&grid, map, row)) == SIZE_MAX || is_filled[place]) break;
        is_filled[place] = true;
    }
    free(is_filled);
    if (row == rows) return HEPCL_OK;
    return FAIL_ROW(FIELD_MAP, map,
                    "this point is repeated, or off the regular grid with steps of %g mm in r and "
                    "%g mm in z",
                    grid.step[0], grid.step[1]);
}

hepcl_status follow_check_records(hepcl_payload *const *payloads, hepcl_error *err)
{
    for (size_t record = 0; record < FOLLOW_TABLES; record++)
        HEPCL_TRY(payload_check_finite(&follow_records[record], payloads[record], err));
    for (size_t row = 0; row < payload_rows(payloads[TRACK_LAYERS]); row++)
        HEPCL_TRY(check_layer(payloads[TRACK_LAYERS], row, err));
    if (payload_rows(payloads[MODULES]))
        HEPCL_TRY(check_modules(&follow_records[MODULES], payloads[MODULES], err));
    return payload_rows(payloads[FIELD_MAP]) ? check_field_map(payloads[FIELD_MAP], err) : HEPCL_OK;
}
