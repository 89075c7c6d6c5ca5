/* Sorts the record of modules, and looks hits up in it. */
#include "training/module_axes.h"

#include "base/checks.h"
#include "model/payloads.h"

#include <stdlib.h>

static int by_ids(const void *a, const void *b)
{
    return memcmp(((const module_axes *)a)->ids, ((const module_axes *)b)->ids,
                  sizeof((module_axes *)NULL)->ids);
}

hepcl_status module_list_make(const hepcl_payload *record, module_list *out, hepcl_error *err)
{
    const size_t count = payload_rows(record);
    *out = (module_list){calloc(count + 1, sizeof *out->sorted), count};
    if (!out->sorted) return FAIL_HOST_MEMORY(err);
#define ID(name) VALUES_OF(uint32_t, record, name)[row]
#define PART(name) VALUES_OF(float, record, name)[row]
    for (size_t row = 0; row < count; row++)
        out->sorted[row] = (module_axes){{ID("volume_id"), ID("layer_id"), ID("module_id")},
                                         {PART("rot_xu"), PART("rot_yu"), PART("rot_zu")},
                                         {PART("rot_xv"), PART("rot_yv"), PART("rot_zv")}};
#undef ID
#undef PART
    qsort(out->sorted, count, sizeof *out->sorted, by_ids);
    return HEPCL_OK;
}

const module_axes *module_of(const module_list *modules, const sampled_hit *hit)
{
    const module_axes wanted = {.ids = {hit->layer >> 16, hit->layer & UINT16_MAX, hit->module}};
    return bsearch(&wanted, modules->sorted, modules->count, sizeof wanted, by_ids);
}

serial_hit serial_hit_of(const serial_detector *detector, const module_list *modules,
                         const sampled_hit *hit)
{
    const size_t layer = serial_layer_named(detector, hit->layer >> 16, hit->layer & UINT16_MAX);
    serial_hit made = serial_hit_at(detector, layer, (vector){hit->x, hit->y, hit->z});
    const module_axes *module = module_of(modules, hit);
    if (module) made.u = module->u, made.v = module->v;
    made.var_u = hit->var_u, made.var_v = hit->var_v;
    return made;
}
