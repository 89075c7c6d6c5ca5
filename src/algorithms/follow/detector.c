/* Derives the kernels' view of the detector from the records: the layers in the order in which
   tracks meet them, the way from a hit's ids to its layer and axes, and the field's cells. */
#include "algorithms/follow/follower.h"

#include "base/checks.h"
#include "model/payloads.h"

#include <stdlib.h>

typedef struct detector_parts {
    detector_sizes sizes;
    float (*layers)[LAYER_FLOATS];
    name_slot *names;
    module_axes *modules;
    size_t module_count;
    float (*field)[FIELD_CELL_FLOATS];
} detector_parts;

/* Layers at one place are ordered by all their bytes, so that the order of the rows has no effect.
 */
static int by_kind_and_place(const void *first, const void *second)
{
    const track_layer *a = first, *b = second;
    if (a->is_disc != b->is_disc) return a->is_disc ? 1 : -1;
    if (a->place != b->place) return a->place > b->place ? 1 : -1;
    if (a->volume != b->volume) return a->volume > b->volume ? 1 : -1;
    if (a->layer != b->layer) return a->layer > b->layer ? 1 : -1;
    return memcmp(first, second, sizeof *a); /* NOLINT(bugprone-suspicious-memory-comparison) */
}

static int by_layer_and_id(const void *first, const void *second)
{
    const module_axes *a = first, *b = second;
    if (a->layer != b->layer) return a->layer > b->layer ? 1 : -1;
    return (a->id > b->id) - (a->id < b->id);
}

/* Returns the slot that has the name, or the empty one where it belongs. */
static name_slot *slot_of_name(const detector_parts *detector, uint32_t name)
{
    for (uint32_t at = NAME_HASH(name);; at++) {
        name_slot *slot = &detector->names[at & detector->sizes.name_mask];
        if (slot->layer == UINT32_MAX || slot->name == name) return slot;
    }
}

static void put_layer(detector_parts *detector, const track_layer *layer, uint32_t index)
{
    const float length = layer->most - layer->least;
    const float values[LAYER_FLOATS] = {[LAYER_PLACE] = layer->place,
                                        [LAYER_LEAST] = layer->least,
                                        [LAYER_MOST] = layer->most,
                                        [LAYER_HALF_DEPTH] = layer->half_depth,
                                        [LAYER_IS_DISC] = (float)layer->is_disc,
                                        [LAYER_IS_PASSIVE] = (float)layer->is_passive,
                                        [LAYER_BAND_SCALE] = BANDS / length,
                                        [LAYER_BAND_WIDTH] = length / BANDS,
                                        [LAYER_VARIANCE_U] = layer->sigma_u * layer->sigma_u,
                                        [LAYER_VARIANCE_V] = layer->sigma_v * layer->sigma_v,
                                        [LAYER_SLANT_MATERIAL] = layer->x_slant,
                                        [LAYER_FLAT_MATERIAL] = layer->x_flat,
                                        [LAYER_MATERIAL_DEPTH] = layer->x_depth,
                                        [LAYER_BLUR] = layer->blur};
    memcpy(detector->layers[index], values, sizeof values);
    const uint32_t name = layer->volume << 16 | layer->layer;
    if (!layer->is_passive) *slot_of_name(detector, name) = (name_slot){name, index, 0, 0};
}

static hepcl_status make_layers(detector_parts *detector, const hepcl_payload *record,
                                hepcl_error *err)
{
    const size_t count = payload_rows(record);
    detector_sizes *sizes = &detector->sizes;
    sizes->layers = (uint32_t)count + 2;
    detector->layers = calloc(sizes->layers, sizeof *detector->layers);
    while (sizes->name_mask < 2 * count) sizes->name_mask = 2 * sizes->name_mask + 1;
    detector->names = calloc(sizes->name_mask + 1, sizeof *detector->names);
    track_layer *sorted =
        detector->layers && detector->names ? calloc(count + 1, sizeof *sorted) : NULL;
    if (!sorted) return FAIL_HOST_MEMORY(err);
    for (uint32_t i = 0; i <= sizes->name_mask; i++) detector->names[i].layer = UINT32_MAX;
    for (size_t row = 0; row < count; row++) sorted[row] = track_layer_at(record, row);
    qsort(sorted, count, sizeof *sorted, by_kind_and_place);
    for (uint32_t i = 0; i < count; i++) {
        put_layer(detector, &sorted[i], i + sorted[i].is_disc);
        sizes->barrels += !sorted[i].is_disc;
    }
    detector->layers[sizes->barrels][LAYER_PLACE] = NAN;
    detector->layers[sizes->layers - 1][LAYER_PLACE] = NAN;
    free(sorted);
    return HEPCL_OK;
}

static hepcl_status make_modules(detector_parts *detector, const hepcl_payload *record,
                                 hepcl_error *err)
{
    const size_t count = payload_rows(record);
    detector->sizes.has_modules = count > 0;
    detector->modules = calloc(count + 1, sizeof *detector->modules);
    if (!detector->modules) return FAIL_HOST_MEMORY(err);
    if (!count) return HEPCL_OK;
    const uint32_t *volumes = VALUES_OF(uint32_t, record, "volume_id"),
                   *layers = VALUES_OF(uint32_t, record, "layer_id"),
                   *ids = VALUES_OF(uint32_t, record, "module_id");
    const float *u[] = {VALUES_OF(float, record, "rot_xu"), VALUES_OF(float, record, "rot_yu"),
                        VALUES_OF(float, record, "rot_zu")},
                *v[] = {VALUES_OF(float, record, "rot_xv"), VALUES_OF(float, record, "rot_yv"),
                        VALUES_OF(float, record, "rot_zv")};
    for (size_t row = 0; row < count; row++) {
        if (volumes[row] > UINT16_MAX || layers[row] > UINT16_MAX) continue;
        name_slot *slot = slot_of_name(detector, volumes[row] << 16 | layers[row]);
        if (slot->layer == UINT32_MAX) continue;
        slot->modules++;
        detector->modules[detector->module_count++] =
            (module_axes){ids[row],
                          slot->layer,
                          {u[0][row], u[1][row], u[2][row]},
                          {v[0][row], v[1][row], v[2][row]}};
    }
    qsort(detector->modules, detector->module_count, sizeof *detector->modules, by_layer_and_id);
    name_slot *const end = detector->names + detector->sizes.name_mask + 1;
    for (name_slot *slot = detector->names; slot < end; slot++)
        for (const name_slot *other = detector->names; slot->modules && other < end; other++)
            if (other->layer < slot->layer) slot->first_module += other->modules;
    return HEPCL_OK;
}

static hepcl_status make_field(detector_parts *detector, const hepcl_payload *map, hepcl_error *err)
{
    const field_grid grid = map ? field_grid_of(map) : (field_grid){{2, 2}, {0, 0}, {1, 1}};
    detector_sizes *sizes = &detector->sizes;
    sizes->has_map = map != NULL;
    sizes->r_cells = (uint32_t)grid.points[0] - 1, sizes->z_cells = (uint32_t)grid.points[1] - 1;
    sizes->r_start = (float)grid.start[0], sizes->z_start = (float)grid.start[1];
    sizes->r_scale = (float)(1 / grid.step[0]), sizes->z_scale = (float)(1 / grid.step[1]);
    detector->field = calloc((size_t)sizes->r_cells * sizes->z_cells, sizeof *detector->field);
    if (!detector->field) return FAIL_HOST_MEMORY(err);
    for (size_t row = 0; row < payload_rows(map); row++) {
        const size_t place = field_grid_place(&grid, map, row);
        for (size_t corner = 0; corner < 4; corner++) {
            /* A cell before the first wraps round, and so is left out like one after the last. */
            const size_t r = place % grid.points[0] - corner % 2,
                         z = place / grid.points[0] - corner / 2;
            if (r >= sizes->r_cells || z >= sizes->z_cells) continue;
            float *bends = detector->field[z * sizes->r_cells + r] + 2 * corner;
            bends[0] = (float)(-BEND_OF_A_TESLA * VALUES_OF(float, map, "br")[row]);
            bends[1] = (float)(-BEND_OF_A_TESLA * VALUES_OF(float, map, "bz")[row]);
        }
    }
    return HEPCL_OK;
}

static hepcl_status build(detector_parts *detector, hepcl_payload *const *tables,
                          hepcl_payload **out, hepcl_error *err)
{
    HEPCL_TRY(make_layers(detector, tables[TRACK_LAYERS], err));
    HEPCL_TRY(make_modules(detector, tables[MODULES], err));
    HEPCL_TRY(make_field(detector, tables[FIELD_MAP], err));
    const detector_sizes *sizes = &detector->sizes;
    const hepcl_column columns[] = {
        [DETECTOR_SIZES] = {"sizes", HEPCL_U8, sizes, 0, sizeof *sizes},
        [DETECTOR_LAYERS] = {"layers", HEPCL_U8, detector->layers, 0,
                             sizes->layers * sizeof *detector->layers},
        [DETECTOR_NAMES] = {"names", HEPCL_U8, detector->names, 0,
                            (sizes->name_mask + (size_t)1) * sizeof(name_slot)},
        [DETECTOR_MODULES] = {"modules", HEPCL_U8, detector->modules, 0,
                              (detector->module_count + 1) * sizeof(module_axes)},
        [DETECTOR_FIELD] = {"field", HEPCL_U8, detector->field, 0,
                            sizeof *detector->field * sizes->r_cells * sizes->z_cells}};
    return payload_of_columns(columns, HEPCL_LENGTH(columns), 1, NULL, out, err);
}

hepcl_status follow_make_detector(hepcl_pass *pass, const hepcl_recipe *recipe, hepcl_payload **out,
                                  hepcl_error *err)
{
    (void)pass;
    detector_parts detector = {0};
    const hepcl_status status = build(&detector, recipe->inputs, out, err);
    free(detector.layers);
    free(detector.names);
    free(detector.modules);
    free(detector.field);
    return status;
}
