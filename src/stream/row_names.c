/* Turns the device's rows into the names that users know them by, and back. */
#include "stream/row_names.h"

#include "base/column_specs.h"
#include "stream/steps.h"

#include <inttypes.h>
#include <stdlib.h>

/* Whether the role is about this output. */
static bool is_role_of(const hepcl_column_role *role, const hepcl_algorithm *algorithm,
                       const hepcl_chain_output *output)
{
    return !strcmp(role->output, algorithm->outputs[output->index].name);
}

/* NOLINTNEXTLINE(misc-no-recursion): each call goes back by a step. */
size_t input_named_by_output(const hepcl_chain *chain, const hepcl_chain_output *output,
                             const char *column)
{
    const hepcl_step *step = hepcl_chain_step(chain, output->step);
    const hepcl_algorithm algorithm = full_declaration(algorithm_of(step));
    size_t input = 0;
    const char *through = NULL;
    for (size_t i = 0; i < algorithm.role_count; i++) {
        const hepcl_column_role *role = &algorithm.roles[i];
        if (!is_role_of(role, &algorithm, output) || strcmp(role->column, column) != 0) continue;
        if (role->rows_of)
            input = table_named(algorithm.inputs, algorithm.input_count, role->rows_of);
        if (role->through) through = role->through;
    }
    const hepcl_table_spec *taken =
        hepcl_processor_input(hepcl_chain_processor(chain, output->step), input);
    if (!through || declared_column(taken, through)->presence == HEPCL_UNUSED)
        return source_of(chain, step, input);
    /* In an input of the chain, that column has names already. */
    const hepcl_chain_output *producer = producer_of(chain, step, input);
    return producer ? input_named_by_output(chain, producer, through) : FROM_A_STEP;
}

bool takes_selected_rows(const hepcl_chain *chain, const hepcl_step *step)
{
    const hepcl_chain_output *source = producer_of(chain, step, 0);
    if (!source) return false;
    const hepcl_algorithm maker =
        full_declaration(algorithm_of(hepcl_chain_step(chain, source->step)));
    for (size_t i = 0; i < maker.role_count; i++) {
        const hepcl_column_role *role = &maker.roles[i];
        if (role->through && is_role_of(role, &maker, source) &&
            !strcmp(role->column, role->through))
            return true;
    }
    return false;
}

size_t input_named_by(const hepcl_chain *chain, size_t input, const hepcl_column_spec *column)
{
    if (!column->names_input_row || column->type != HEPCL_U32) return FROM_A_STEP;
    const hepcl_step *step = NULL;
    for (size_t place = 0; (step = hepcl_chain_step(chain, place)); place++)
        for (size_t i = 1; i < step->wire_count; i++)
            if (source_of(chain, step, i) == input &&
                declared_column(&algorithm_of(step)->inputs[i], column->name))
                return source_of(chain, step, 0);
    return FROM_A_STEP;
}

const hepcl_column *count_column_of(const hepcl_table *table, const char *list)
{
    const hepcl_column *column = NULL;
    for (size_t i = 0; (column = hepcl_table_column(table, i)); i++)
        if (column->type == HEPCL_U8 && is_count_of(column->name, list)) break;
    return column;
}

/* The values that count in a row. `counts` is null for a column that is no list. */
static size_t values_in_row(const hepcl_column *counts, size_t row, size_t width)
{
    const size_t count = counts ? ((const uint8_t *)counts->data)[row] : width;
    return count < width ? count : width;
}

/* Whether each row's name is its place, as when all rows were selected and no id column is used. */
static bool are_named_by_place(const hepcl_column *labels, const event_rows *rows)
{
    for (size_t row = rows->count; labels && row--;)
        if (row_label(labels, rows, row) != row) return false;
    return true;
}

/* Fills the unused values of each list with zeros. */
static void pad_with_zeros(uint32_t *values, const hepcl_column *counts, size_t width, size_t first,
                           size_t end)
{
    for (size_t row = first; row < end; row++) {
        const size_t count = values_in_row(counts, row, width);
        memset(values + row * width + count, 0, (width - count) * sizeof *values);
    }
}

void rows_to_names(const hepcl_table *result, size_t event, const event_rows *named,
                   const hepcl_column *names)
{
    const hepcl_column *given = hepcl_table_find(result, names->name);
    const uint32_t *offsets = hepcl_table_offsets(result) + event, *rows = given->data;
    const hepcl_column *counts = count_column_of(result, names->name),
                       *labels = named ? hepcl_table_find(named->table, "row_name") : NULL;
    const size_t width = names->width;
    /* Without an id column a reader's names rise, so the last one tells whether any row was left
       out. If none was, this saves look-ups that would miss the cache. */
    const size_t last = named ? named->count - 1 : 0;
    if (names->data == rows &&
        (!labels || !named->count || (named->file && row_label(labels, named, last) == last))) {
        if (counts) pad_with_zeros((uint32_t *)names->data, counts, width, offsets[0], offsets[1]);
        return;
    }
    for (size_t row = offsets[0]; row < offsets[1]; row++) {
        const size_t count = values_in_row(counts, row, given->width);
        for (size_t i = 0, at = row * width; i < width; i++, at++) {
            uint64_t name = i < count ? rows[row * given->width + i] : 0;
            /* A value that is no row, such as a mark for "none", is passed on as it is. */
            if (i < count && labels && name < named->count) name = row_label(labels, named, name);
            if (names->type == HEPCL_U32) ((uint32_t *)names->data)[at] = (uint32_t)name;
            else ((uint64_t *)names->data)[at] = name;
        }
    }
}

typedef struct named_row {
    uint64_t name;
    uint32_t row;
} named_row;

static int by_name(const void *first, const void *second)
{
    const uint64_t a = ((const named_row *)first)->name, b = ((const named_row *)second)->name;
    return (a > b) - (a < b);
}

/* `index` has the rows sorted by name, or is null if they are named by their places. */
static hepcl_status find_row(const named_row *index, size_t count, uint32_t *value,
                             hepcl_error *err)
{
    const named_row *found =
        index ? bsearch(&(named_row){.name = *value}, index, count, sizeof *index, by_name) : NULL;
    if (index ? !found : *value >= count)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "no row in use has the name %" PRIu32, *value);
    if (!found) return HEPCL_OK;
    if ((found > index && found[-1].name == *value) ||
        (found + 1 < index + count && found[1].name == *value))
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "several rows have the name %" PRIu32, *value);
    *value = found->row;
    return HEPCL_OK;
}

static hepcl_status find_rows(hepcl_table *input, size_t event, const hepcl_column *column,
                              const named_row *index, size_t count, hepcl_error *err)
{
    const uint32_t *offsets = hepcl_table_offsets(input) + event;
    const hepcl_column *counts = count_column_of(input, column->name);
    for (size_t row = offsets[0]; row < offsets[1]; row++) {
        uint32_t *values = (uint32_t *)column->data + row * column->width;
        const size_t used = values_in_row(counts, row, column->width);
        if (counts && ((const uint8_t *)counts->data)[row] > used)
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s counts more than the %zu values of a row",
                              counts->name, used);
        for (size_t i = 0; i < used; i++) HEPCL_TRY(find_row(index, count, &values[i], err));
        /* A step that makes such a list fills it up in this way. */
        for (size_t i = used; i < column->width; i++) values[i] = UINT32_MAX;
    }
    return HEPCL_OK;
}

hepcl_status names_to_rows(hepcl_table *input, size_t event, const char *column,
                           const event_rows *named, hepcl_error *err)
{
    const hepcl_column *values = hepcl_table_find(input, column),
                       *labels = hepcl_table_find(named->table, "row_name");
    if (!values) return HEPCL_OK;
    named_row *index = NULL;
    if (!are_named_by_place(labels, named)) {
        if (!(index = calloc(named->count, sizeof *index))) return FAIL_HOST_MEMORY(err);
        for (uint32_t row = 0; row < named->count; row++)
            index[row] = (named_row){row_label(labels, named, row), row};
        qsort(index, named->count, sizeof *index, by_name);
    }
    const hepcl_status status = find_rows(input, event, values, index, named->count, err);
    free(index);
    return failed_in(status, err, "column %s", column);
}
