/* Derives the kernels' view of the detector from the records: the way from a cell's ids to its
   module, each module's frame, and its masked cells. */
#include "algorithms/clusters/finder.h"

#include "base/checks.h"
#include "model/payloads.h"

#include <stdlib.h>

typedef struct detector_parts {
    detector_sizes sizes;
    module_slot *slots;
    module_frame *frames;
    uint32_t *masks;
} detector_parts;

static void put_module(detector_parts *detector, const module_row *module, uint32_t index)
{
    const uint32_t name = module->ids[0] << 16 | module->ids[1], id = module->ids[2];
    module_frame *frame = &detector->frames[index];
    *frame = (module_frame){.name = name,
                            .id = id,
                            .half_u = module->half_u,
                            .half_v = module->half_v,
                            .pitch_u = module->pitch_u,
                            .pitch_v = module->pitch_v};
    memcpy(frame->centre, module->centre, sizeof frame->centre);
    memcpy(frame->u, module->u, sizeof frame->u);
    memcpy(frame->v, module->v, sizeof frame->v);
    const uint32_t bits = detector->sizes.slot_bits;
    uint32_t at = FIRST_SLOT(name, id, bits);
    while (detector->slots[at].channels) at = (at + 1) & ((1U << bits) - 1);
    detector->slots[at] =
        (module_slot){name, id, index,
                      (uint32_t)channels_along(module->half_u, module->pitch_u) << 16 |
                          (uint32_t)channels_along(module->half_v, module->pitch_v)};
}

static void put_masks(detector_parts *detector, const detector_rows *rows)
{
    for (const masked_cell *mask = rows->masks; mask < rows->masks + rows->mask_count; mask++) {
        const module_row *module = module_of_mask(rows, mask);
        if (!module) continue;
        detector->masks[detector->sizes.masks++] = mask->ch0 << 16 | mask->ch1;
        detector->frames[module - rows->modules + 1].first_mask++;
    }
    for (size_t i = 0; i < rows->module_count; i++)
        detector->frames[i + 1].first_mask += detector->frames[i].first_mask;
}

static hepcl_status build(detector_parts *detector, const detector_rows *rows, hepcl_payload **out,
                          hepcl_error *err)
{
    detector_sizes *sizes = &detector->sizes;
    *sizes = (detector_sizes){.modules = (uint32_t)rows->module_count, .slot_bits = 1};
    while (1U << sizes->slot_bits < 2 * sizes->modules) sizes->slot_bits++;
    const size_t slots = (size_t)1 << sizes->slot_bits;
    detector->slots = calloc(slots, sizeof *detector->slots);
    detector->frames = calloc(rows->module_count + 1, sizeof *detector->frames);
    detector->masks = calloc(rows->mask_count + 1, sizeof *detector->masks);
    if (!detector->slots || !detector->frames || !detector->masks) return FAIL_HOST_MEMORY(err);
    for (uint32_t i = 0; i < sizes->modules; i++) put_module(detector, &rows->modules[i], i);
    put_masks(detector, rows);
    const hepcl_column columns[] = {
        [DETECTOR_SIZES] = {"sizes", HEPCL_U8, sizes, 0, sizeof *sizes},
        [DETECTOR_SLOTS] = {"slots", HEPCL_U8, detector->slots, 0, slots * sizeof(module_slot)},
        [DETECTOR_MODULES] = {"modules", HEPCL_U8, detector->frames, 0,
                              (rows->module_count + 1) * sizeof(module_frame)},
        [DETECTOR_MASKS] = {"masks", HEPCL_U32, detector->masks, 0, sizes->masks + (size_t)1}};
    return payload_of_columns(columns, HEPCL_LENGTH(columns), 1, NULL, out, err);
}

hepcl_status clusters_make_detector(hepcl_pass *pass, const hepcl_recipe *recipe,
                                    hepcl_payload **out, hepcl_error *err)
{
    (void)pass;
    detector_rows rows;
    detector_parts detector = {0};
    hepcl_status status = detector_rows_read(recipe->inputs, &rows, err);
    if (status == HEPCL_OK) status = build(&detector, &rows, out, err);
    detector_rows_free(&rows);
    free(detector.slots);
    free(detector.frames);
    free(detector.masks);
    return status;
}
