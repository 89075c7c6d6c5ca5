/* Gives Python the code of src/model, so that a table in memory is understood as a file is. */
#include "base/checks.h"
#include "binding/binding.h"
#include "model/alias_hash.h"
#include "model/column_mapping.h"
#include "model/event_identity.h"
#include "model/known_tables.h"

#include <stdlib.h>

hepcl_status hepcl_binding_match_table(const field_set *fields, const hepcl_table_spec *spec,
                                       const char *id_column, bool wants_volumes, bool wants_layers,
                                       const char *rename, const char *units,
                                       hepcl_binding_match *out, hepcl_error *err)
{
    HEPCL_TRY(check_renamed_fields(fields, rename, spec, err));
    HEPCL_TRY(table_match_find(fields, spec, &out->table, err));
    HEPCL_TRY(table_match_scale(&out->table, spec, units, err));
    if (id_column) HEPCL_TRY(match_row_names(fields, id_column, &out->row_names, err));
    if (wants_volumes)
        HEPCL_TRY(match_selecting(fields, "volume_id", &out->volumes, &out->volume_bits, err));
    return wants_layers ? match_selecting(fields, "layer_id", &out->layers, &out->layer_bits, err)
                        : HEPCL_OK;
}

hepcl_status hepcl_binding_find_field(const field_set *fields, const char *name, size_t *field,
                                      hepcl_error *err)
{
    return field_set_find(fields, name, field, err);
}

hepcl_status hepcl_binding_check_mapping(const char *rename, const char *units, hepcl_error *err)
{
    return mapping_check(rename, units, err);
}

hepcl_status hepcl_binding_check_units_given(const char *recorded, const char *units,
                                             hepcl_error *err)
{
    return check_units_given(recorded, units, err);
}

hepcl_status hepcl_binding_rename_fields(const field_set *fields, const char *rename,
                                         const char ***out, hepcl_error *err)
{
    return rename_fields(fields, rename, out, err);
}

double hepcl_binding_scale_by_name(const char *units, const char *name)
{
    return scale_of_column(units, NULL, name);
}

void hepcl_binding_scale_values(void *values, size_t count, hepcl_type type, double scale)
{
    scale_values(values, count, type, scale);
}

bool hepcl_binding_further_input_takes_units(const hepcl_table_spec *spec)
{
    return further_input_takes_units(spec);
}

size_t hepcl_binding_width_of_list(const char *const *names, size_t count, const char *list)
{
    return width_of_list(names, count, list);
}

uint64_t hepcl_binding_event_in_file_name(const char *path, uint64_t otherwise)
{
    return event_in_file_name(path, otherwise);
}

uint64_t hepcl_binding_hash_factor(void)
{
    return ALIAS_HASH_FACTOR;
}

bool hepcl_binding_names_a_result(const char *const *names, size_t count)
{
    return names_cover_a_result(names, count);
}

hepcl_status hepcl_binding_event_columns(const char *const *names, const bool *is_in_use,
                                         size_t count, const char *event_column, event_columns *out,
                                         hepcl_error *err)
{
    return event_columns_choose(names, is_in_use, count, event_column, out, err);
}

hepcl_status hepcl_binding_fail_doubt(const char *name, hepcl_error *err)
{
    return event_columns_fail_doubt(name, err);
}

hepcl_status hepcl_binding_series_create(struct series_counter **out, hepcl_error *err)
{
    *out = calloc(1, sizeof **out);
    return *out ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

hepcl_status hepcl_binding_series_next(struct series_counter *counter, uint64_t number,
                                       uint64_t run, uint64_t lumi, uint64_t *series,
                                       hepcl_error *err)
{
    event_identity event = {number, run, lumi, 0};
    HEPCL_TRY(series_assign(counter, &event, err));
    *series = event.series;
    return HEPCL_OK;
}

void hepcl_binding_series_release(struct series_counter *counter)
{
    event_set_clear(&counter->seen);
    free(counter);
}
