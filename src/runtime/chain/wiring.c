/* Compiles a chain's steps, and checks that every input gets the columns that it needs. Settings
   decide which columns a step uses, and conditions may change the settings, so only the processors
   of all intervals together can tell. */
#include "base/column_specs.h"
#include "base/intervals.h"
#include "base/types.h"
#include "runtime/chain/chain.h"

/* The columns that a step takes, over all intervals. */
typedef hepcl_column_spec input_columns[HEPCL_MAX_TABLES][HEPCL_MAX_SPEC_COLUMNS];

/* An input must have only what every interval needs, since the events may never reach the others.
 */
static void merge_input(hepcl_column_spec *merged, const hepcl_table_spec *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (merged[i].presence != table->columns[i].presence) merged[i].presence = HEPCL_OPTIONAL;
        if (merged[i].width != table->columns[i].width) merged[i].width = 0;
    }
}

/* An output gets room for what any interval gives, so that all its events fit one file. */
static void merge_output(hepcl_column_spec *merged, const hepcl_table_spec *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const hepcl_column_spec *column = &table->columns[i];
        const size_t width = column->width ? column->width : 1;
        if (width > merged[i].width) merged[i].width = width;
        if (column->presence < merged[i].presence) merged[i].presence = column->presence;
    }
}

static void note_columns(chain_step *step, const hepcl_processor *processor, bool is_first,
                         input_columns taken)
{
    for (size_t i = 0; i < step->algorithm->input_count; i++) {
        const hepcl_table_spec *table = hepcl_processor_input(processor, i);
        if (is_first) memcpy(taken[i], table->columns, table->column_count * sizeof **taken);
        merge_input(taken[i], table);
    }
    for (size_t i = 0; i < step->algorithm->output_count; i++) {
        const hepcl_table_spec *table = hepcl_processor_output(processor, i);
        step_output *output = &step->outputs[i];
        output->shown.spec.column_count = table->column_count;
        if (is_first)
            memcpy(output->columns, table->columns, table->column_count * sizeof *output->columns);
        merge_output(output->columns, table);
    }
}

static hepcl_status compile_step(chain_step *step, hepcl_context *context, input_columns taken,
                                 hepcl_error *err)
{
    hepcl_conditions *conditions = step->shown.conditions;
    uint64_t start = 0;
    bool has_interval = first_start_of(conditions, step->algorithm, &start);
    /* The given settings may be valid only together with keys from the conditions. */
    hepcl_settings *settings = NULL;
    HEPCL_TRY(settings_in_force(conditions, start, step->shown.settings, &settings, err));
    const hepcl_status status = hepcl_processor_create(context, settings, &step->processor, err);
    hepcl_settings_release(settings);
    HEPCL_TRY(status);
    note_columns(step, step->processor, true, taken);
    for (; has_interval; has_interval = start_after(conditions, step->algorithm, &start)) {
        hepcl_processor *variant = NULL;
        HEPCL_TRY(hepcl_processor_at(step->processor, conditions, start, &variant, err));
        note_columns(step, variant, false, taken);
        hepcl_processor_release(variant);
    }
    return HEPCL_OK;
}

/* Nothing converts a table on the device, so types and widths must be the very same. */
static hepcl_status take_from_step(step_input *input, const hepcl_column_spec *wanted,
                                   hepcl_error *err)
{
    const step_output *producer = input->producer;
    const hepcl_column_spec *given = declared_column(&producer->shown.spec, wanted->name);
    if (!given || given->presence == HEPCL_UNUSED)
        return wanted->presence == HEPCL_REQUIRED
                   ? FAIL_WIRING("it needs the column %s, which %s lacks", wanted->name,
                                 producer->full_name)
                   : HEPCL_OK;
    if (given->type != wanted->type)
        return FAIL_WIRING("it needs the column %s as %s, and %s has it as %s", wanted->name,
                           type_name(wanted->type), producer->full_name, type_name(given->type));
    if (declared_width(wanted) && declared_width(wanted) != given->width)
        return FAIL_WIRING("it needs the column %s with %zu values in a row, and %s has %zu",
                           wanted->name, declared_width(wanted), producer->full_name, given->width);
    input->taken_columns |= (column_set)1 << (given - producer->columns);
    return HEPCL_OK;
}

/* An input of the chain is read once, so the steps that take it must agree on each column. */
static hepcl_status take_from_input(chain_input *input, const hepcl_column_spec *wanted,
                                    hepcl_error *err)
{
    const hepcl_column_spec *known = declared_column(&input->spec, wanted->name);
    if (!known && input->spec.column_count == HEPCL_MAX_SPEC_COLUMNS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                          "with the column %s, the steps take more than %d columns of %s",
                          wanted->name, HEPCL_MAX_SPEC_COLUMNS, input->spec.name);
    if (!known) {
        input->columns[input->spec.column_count++] = *wanted;
        return HEPCL_OK;
    }
    hepcl_column_spec *column = &input->columns[known - input->columns];
    const size_t width = declared_width(wanted), known_width = declared_width(column);
    if (column->type != wanted->type)
        return FAIL_WIRING("it needs the column %s of %s as %s, and an earlier step as %s",
                           wanted->name, input->spec.name, type_name(wanted->type),
                           type_name(column->type));
    if (width && known_width && width != known_width)
        return FAIL_WIRING(
            "it needs the column %s of %s with %zu values in a row, and an earlier step with %zu",
            wanted->name, input->spec.name, width, known_width);
    if (!known_width) column->width = width;
    if (wanted->presence < column->presence) column->presence = wanted->presence;
    return HEPCL_OK;
}

static hepcl_status wire_step(hepcl_chain *chain, chain_step *step, input_columns taken,
                              hepcl_error *err)
{
    for (size_t i = 0; i < step->algorithm->input_count; i++) {
        const hepcl_table_spec *declared = &step->algorithm->inputs[i];
        step_input *input = &step->inputs[i];
        if (!step->wires[i].source) continue;
        for (const hepcl_column_spec *wanted = taken[i]; wanted < taken[i] + declared->column_count;
             wanted++) {
            if (wanted->presence == HEPCL_UNUSED) continue;
            const hepcl_status status =
                input->producer ? take_from_step(input, wanted, err)
                                : take_from_input(&chain->inputs[input->chain_input], wanted, err);
            HEPCL_TRY(
                failed_in(status, err, "step %s: input %s", step->shown.name, declared->name));
        }
    }
    return HEPCL_OK;
}

/* Leaves the chain as it was before it was compiled. */
static void undo_compilation(hepcl_chain *chain)
{
    for (size_t i = 0; i < chain->step_count; i++) {
        hepcl_processor_release(chain->steps[i]->processor);
        chain->steps[i]->processor = NULL;
    }
    for (size_t i = 0; i < chain->input_count; i++) chain->inputs[i].spec.column_count = 0;
    for (size_t i = 0; i < chain->output_count; i++) chain->outputs[i]->shown.spec.column_count = 0;
}

hepcl_status hepcl_chain_compile(hepcl_chain *chain, hepcl_context *context, hepcl_error *err)
{
    REQUIRE(chain);
    REQUIRE(context);
    if (chain->context) return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the chain is compiled already");
    if (!chain->step_count) return FAIL_WIRING("the chain has no step");
    hepcl_status status = HEPCL_OK;
    for (size_t i = 0; status == HEPCL_OK && i < chain->step_count; i++) {
        input_columns taken = {0};
        status = compile_step(chain->steps[i], context, taken, err);
        status = status == HEPCL_OK ? wire_step(chain, chain->steps[i], taken, err)
                                    : failed_in_step(chain, i, status, err);
    }
    if (status == HEPCL_OK) chain->context = context;
    else undo_compilation(chain);
    return status;
}
