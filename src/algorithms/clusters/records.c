/* Declares the records of conditions that the clustering takes, reads their rows, and refuses bad
   ones. */
#include "algorithms/clusters/records.h"

#include "base/checks.h"
#include "clusters/types.h"
#include "model/declare.h"
#include "model/modules.h"

#include <stdlib.h>

/* clang-format off */
const hepcl_record_spec clusters_records[] = {
    [MODULES] = MODULES_RECORD(REQUIRED, REQUIRED),
    [MASKED_CELLS] = RECORD("maskedCells", OPTIONAL,
        COLUMN("volume_id", U32, REQUIRED, "", "of its module"),
        COLUMN("layer_id", U32, REQUIRED, "", "of its module"),
        COLUMN("module_id", U32, REQUIRED, "", "of its module"),
        COLUMN("ch0", U32, REQUIRED, "", "channel along u"),
        COLUMN("ch1", U32, REQUIRED, "", "channel along v")),
    RECORD_OF_KEYS("thresholds", SUGGESTED),
};
/* clang-format on */

double channels_along(float half_length, float pitch)
{
    return round(2.0 * half_length / pitch);
}

/* Gives the rows of a payload, which may be null, as structs of 4 bytes for each column. */
static void *rows_as_structs(hepcl_payload *const *payloads, size_t index)
{
    const hepcl_record_spec *record = &clusters_records[index];
    const size_t rows = payload_rows(payloads[index]), width = record->column_count;
    const size_t struct_bytes = width * sizeof(uint32_t);
    char *structs = calloc(rows + 1, struct_bytes);
    for (size_t i = 0; structs && rows && i < width; i++) {
        const uint32_t *values = VALUES_OF(uint32_t, payloads[index], record->columns[i].name);
        for (size_t row = 0; row < rows; row++)
            memcpy(structs + (row * width + i) * sizeof *values, &values[row], sizeof *values);
    }
    return structs;
}

static int compare_words(const uint32_t *first, const uint32_t *second, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (first[i] != second[i]) return first[i] < second[i] ? -1 : 1;
    return 0;
}

/* Both kinds of row begin with the ids. */
static int by_ids(const void *first, const void *second)
{
    return compare_words(first, second, 3);
}

static int by_ids_and_channels(const void *first, const void *second)
{
    return compare_words(first, second, sizeof(masked_cell) / sizeof(uint32_t));
}

hepcl_status detector_rows_read(hepcl_payload *const *payloads, detector_rows *out,
                                hepcl_error *err)
{
    *out = (detector_rows){.modules = rows_as_structs(payloads, MODULES),
                           .masks = rows_as_structs(payloads, MASKED_CELLS),
                           .module_count = payload_rows(payloads[MODULES]),
                           .mask_count = payload_rows(payloads[MASKED_CELLS])};
    if (!out->modules || !out->masks) return FAIL_HOST_MEMORY(err);
    qsort(out->modules, out->module_count, sizeof *out->modules, by_ids);
    qsort(out->masks, out->mask_count, sizeof *out->masks, by_ids_and_channels);
    return HEPCL_OK;
}

void detector_rows_free(const detector_rows *rows)
{
    free(rows->modules);
    free(rows->masks);
}

const module_row *module_of_mask(const detector_rows *rows, const masked_cell *mask)
{
    const module_row *module =
        bsearch(mask, rows->modules, rows->module_count, sizeof *module, by_ids);
    return module && mask->ch0 < channels_along(module->half_u, module->pitch_u) &&
                   mask->ch1 < channels_along(module->half_v, module->pitch_v)
               ? module
               : NULL;
}

static bool is_channel_count(double channels)
{
    return channels >= 1 && channels <= MOST_CHANNELS;
}

static const char *fault_of_module(const module_row *module)
{
    if (module->ids[0] > UINT16_MAX || module->ids[1] > UINT16_MAX)
        return "volume_id and layer_id may be at most 65535";
    if (module->pitch_u < LEAST || module->pitch_v < LEAST)
        return "pitch_u and pitch_v must be at least 1e-6 mm";
    if (module->half_u > LARGE || module->half_v > LARGE)
        return "module_maxhu and module_hv may be at most 1e9 mm";
    if (!is_channel_count(channels_along(module->half_u, module->pitch_u)))
        return "2 module_maxhu / pitch_u must give 1 to 65535 channels";
    if (!is_channel_count(channels_along(module->half_v, module->pitch_v)))
        return "2 module_hv / pitch_v must give 1 to 65535 channels";
    return NULL;
}

hepcl_status clusters_check_records(hepcl_payload *const *payloads, hepcl_error *err)
{
    const hepcl_record_spec *record = &clusters_records[MODULES];
    const size_t count = payload_rows(payloads[MODULES]);
    if (!count || count > MOST_MODULES)
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                          "the record modules must have 1 to %d rows, and has %zu", MOST_MODULES,
                          count);
    HEPCL_TRY(payload_check_finite(record, payloads[MODULES], err));
    HEPCL_TRY(check_modules(record, payloads[MODULES], err));
    module_row *modules = rows_as_structs(payloads, MODULES);
    if (!modules) return FAIL_HOST_MEMORY(err);
    const char *fault = NULL;
    size_t row = 0;
    while (row < count && !(fault = fault_of_module(&modules[row]))) row++;
    free(modules);
    return fault ? FAIL_PAYLOAD_ROW(payloads[MODULES], record->name, row, "%s", fault) : HEPCL_OK;
}
