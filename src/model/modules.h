/* The record "modules", which several algorithms take from one file: its columns, and the checks
   that they all make. libhepcl links no objects of this folder, so all of it is inline. */
#ifndef HEPCL_MODEL_MODULES_H
#define HEPCL_MODEL_MODULES_H

#include "base/checks.h"
#include "model/declare.h"
#include "model/payloads.h"

#include <stdlib.h>

/* The ids, the axes, and then the grid of cells, which only some algorithms require. */
/* clang-format off */
#define MODULE_AXIS(name, meaning) COLUMN(name, F32, REQUIRED, "", meaning)
#define MODULES_RECORD(role, grid_presence) RECORD("modules", role, \
    COLUMN("volume_id", U32, REQUIRED, "", "of its hits"), \
    COLUMN("layer_id", U32, REQUIRED, "", "of its hits"), \
    COLUMN("module_id", U32, REQUIRED, "", "of its hits"), \
    MODULE_AXIS("rot_xu", "x of the unit axis u"), \
    MODULE_AXIS("rot_yu", "y of u"), \
    MODULE_AXIS("rot_zu", "z of u"), \
    MODULE_AXIS("rot_xv", "x of the unit axis v"), \
    MODULE_AXIS("rot_yv", "y of v"), \
    MODULE_AXIS("rot_zv", "z of v"), \
    COLUMN("cx", F32, grid_presence, "mm", "x of the centre"), \
    COLUMN("cy", F32, grid_presence, "mm", "y of the centre"), \
    COLUMN("cz", F32, grid_presence, "mm", "z of the centre"), \
    COLUMN("module_maxhu", F32, grid_presence, "mm", "half the largest width along u"), \
    COLUMN("module_hv", F32, grid_presence, "mm", "half the length along v"), \
    COLUMN("pitch_u", F32, grid_presence, "mm", "size of a cell along u"), \
    COLUMN("pitch_v", F32, grid_presence, "mm", "size of a cell along v"))
/* clang-format on */

typedef struct module_name {
    uint32_t ids[3];
    size_t row;
} module_name;

static inline int by_module_and_row(const void *first, const void *second)
{
    const module_name *a = first, *b = second;
    const int order = memcmp(a->ids, b->ids, sizeof a->ids);
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

static inline hepcl_status check_modules_differ(const hepcl_record_spec *record,
                                                const hepcl_payload *modules, hepcl_error *err)
{
    const size_t count = payload_rows(modules);
    module_name *names = calloc(count + 1, sizeof *names);
    if (!names) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < HEPCL_LENGTH(names->ids); i++) {
        const uint32_t *ids = VALUES_OF(uint32_t, modules, record->columns[i].name);
        for (size_t row = 0; row < count; row++) names[row].ids[i] = ids[row], names[row].row = row;
    }
    qsort(names, count, sizeof *names, by_module_and_row);
    size_t row = 0;
    for (size_t i = 1; i < count && !row; i++)
        if (!memcmp(names[i - 1].ids, names[i].ids, sizeof names->ids)) row = names[i].row;
    free(names);
    return row ? FAIL_PAYLOAD_ROW(modules, record->name, row,
                                  "an earlier row has the same three ids")
               : HEPCL_OK;
}

/* Refuses axes that are not orthonormal, and a module that comes twice. It must have rows. */
static inline hepcl_status check_modules(const hepcl_record_spec *record,
                                         const hepcl_payload *modules, hepcl_error *err)
{
    enum { FIRST_AXIS_COLUMN = 3 };
    const float *axes[6];
    for (size_t i = 0; i < HEPCL_LENGTH(axes); i++)
        axes[i] = VALUES_OF(float, modules, record->columns[FIRST_AXIS_COLUMN + i].name);
    for (size_t row = 0; row < payload_rows(modules); row++) {
        float uu = 0, vv = 0, uv = 0;
        for (size_t i = 0; i < 3; i++) {
            const float u = axes[i][row], v = axes[3 + i][row];
            uu += u * u, vv += v * v, uv += u * v;
        }
        if (!(fabsf(uu - 1) < 0.02F && fabsf(vv - 1) < 0.02F && fabsf(uv) < 0.02F))
            return FAIL_PAYLOAD_ROW(modules, record->name, row,
                                    "the axes u and v must be unit vectors at 90 degrees");
    }
    return check_modules_differ(record, modules, err);
}

#endif
