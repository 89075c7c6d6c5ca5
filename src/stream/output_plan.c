/* Says which columns of an output a stream gives, and how each is made from what the device gives.
 */
#include "stream/output_plan.h"

#include "base/column_specs.h"
#include "base/types.h"
#include "model/table_match.h"
#include "stream/row_names.h"
#include "stream/steps.h"

bool is_event_id_column(const char *name)
{
    return !strcmp(name, "event") || !strcmp(name, "run") || !strcmp(name, "lumi");
}

const hepcl_column_spec *column_meant_by(const hepcl_table_spec *output, const char *name,
                                         size_t *index)
{
    for (const hepcl_column_spec *column = output->columns;
         column < output->columns + output->column_count; column++) {
        if (column->presence == HEPCL_UNUSED) continue;
        *index = SIZE_MAX;
        if (!strcmp(column->name, name)) return column;
        for (*index = 0; has_numbered_values(output, column) && *index < column->width; ++*index)
            if (!strcmp(numbered_name(column->name, *index).text, name)) return column;
    }
    return NULL;
}

static hepcl_status fail_unknown_column(const hepcl_table_spec *output, const char *name,
                                        hepcl_error *err)
{
    hepcl_error_set(err, HEPCL_E_ARGUMENT,
                    "there is no column '%s' in %s, only event, run, lumi, %s", name, output->name,
                    PAYLOAD_SET_COLUMN);
    for (const hepcl_column_spec *column = output->columns;
         err && column < output->columns + output->column_count; column++) {
        if (column->presence == HEPCL_UNUSED) continue;
        hepcl_error_set(err, HEPCL_E_ARGUMENT, "%s, %s", err->message, column->name);
        if (column->numbered)
            hepcl_error_set(err, HEPCL_E_ARGUMENT, "%s (%s0 to %s%zu)", err->message, column->name,
                            column->name, column->width - 1);
    }
    return HEPCL_E_ARGUMENT;
}

static planned_column plan_column(const hepcl_chain *chain, const hepcl_chain_output *output,
                                  const hepcl_column_spec *column, bool has_id_column)
{
    planned_column planned = {column->name, column->type, column->width, AS_GIVEN, FROM_A_STEP};
    const hepcl_step *step = hepcl_chain_step(chain, output->step);
    const char *id_column = full_declaration(algorithm_of(step)).id_column;
    if (column->names_input_row && column->type == HEPCL_U32) {
        planned.making = ROWS_NAMED;
        planned.input = input_named_by_output(chain, output, column->name);
        if (planned.input == 0 && has_id_column) planned.type = HEPCL_U64;
    } else if (!output->index && id_column && !strcmp(column->name, id_column) &&
               !is_real(column->type) && column->width == 1) {
        planned.making = ID_REPEATED;
        /* Only the first input is read with an id column. */
        planned.input = source_of(chain, step, 0) ? FROM_A_STEP : 0;
        if (column->type != HEPCL_U64) planned.type = HEPCL_I64;
    }
    return planned;
}

hepcl_status output_plan_create(const hepcl_chain *chain, const hepcl_output *wanted,
                                bool has_id_column, output_plan *out, hepcl_error *err)
{
    *out = (output_plan){.asked = wanted->columns};
    if (wanted->destination != HEPCL_TO_HOST || wanted->into)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "a stream's outputs go to the host; leave destination and into unset");
    HEPCL_TRY(hepcl_chain_find_output(chain, wanted->name, &out->output, err));
    const hepcl_table_spec *spec = &out->output->spec;
    bool is_wanted[HEPCL_MAX_SPEC_COLUMNS] = {0}, wants_payload_set = false;
    for (size_t i = 0; !out->asked && i < spec->column_count; i++)
        is_wanted[i] = spec->columns[i].presence == HEPCL_REQUIRED;
    for (const char *const *name = out->asked; name && *name; name++) {
        size_t index = 0;
        const hepcl_column_spec *column = column_meant_by(spec, *name, &index),
                                *counts = column ? count_of_list(spec, column) : NULL;
        if (column) is_wanted[column - spec->columns] = true;
        else if (!strcmp(*name, PAYLOAD_SET_COLUMN)) wants_payload_set = true;
        else if (!is_event_id_column(*name)) return fail_unknown_column(spec, *name, err);
        if (counts) is_wanted[counts - spec->columns] = true;
    }
    for (size_t i = 0; i < spec->column_count; i++) {
        if (!is_wanted[i]) continue;
        out->columns[out->column_count++] =
            plan_column(chain, out->output, &spec->columns[i], has_id_column);
    }
    if (wants_payload_set)
        out->columns[out->column_count++] =
            (planned_column){PAYLOAD_SET_COLUMN, HEPCL_U32, 1, PAYLOAD_SET, FROM_A_STEP};
    return HEPCL_OK;
}

bool output_plan_names_made_rows(const output_plan *plan)
{
    for (size_t i = 0; i < plan->column_count; i++)
        if (plan->columns[i].making == ROWS_NAMED && plan->columns[i].input == FROM_A_STEP)
            return true;
    return false;
}

void output_plan_list_downloads(output_plan *plan, bool reads_files)
{
    size_t count = 0;
    for (size_t i = plan->column_count; i--;) {
        const planned_column *column = &plan->columns[i];
        /* A job must give some column, so the ids stay if they are the only one. */
        const bool is_known =
            column->making == ID_REPEATED && !column->input && reads_files && count;
        if (column->making != PAYLOAD_SET && !is_known) plan->from_device[count++] = column->name;
    }
    plan->from_device[count] = NULL;
}
