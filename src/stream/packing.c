/* Copies a batch's events into one pinned table for each input, which is what the device takes. */
#include "base/checks.h"
#include "stream/batch.h"
#include "stream/row_names.h"
#include "stream/steps.h"

#include <stdlib.h>

hepcl_status view_of_rows(const event_rows *rows, size_t row_count, hepcl_table **out,
                          hepcl_error *err)
{
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    const hepcl_column *column = NULL;
    size_t count = 0;
    for (; (column = hepcl_table_column(rows->table, count)); count++) {
        columns[count] = *column;
        if (rows->first)
            columns[count].data = (const char *)column->data + rows->first * column->stride;
    }
    return hepcl_table_view(columns, count, row_count, out, err);
}

/* Whether the events follow each other in one table, as those of a table in memory mostly do. */
static bool are_adjacent(const batch *target, size_t input, const uint32_t *offsets)
{
    const event_rows *first = &target->events[0].inputs[input];
    for (size_t i = 1; i < target->count; i++) {
        const event_rows *rows = &target->events[i].inputs[input];
        if (rows->table != first->table || rows->first != first->first + offsets[i]) return false;
    }
    return true;
}

/* Copies rows of any types and strides. With a context, the copy is pinned. */
static hepcl_status copy_rows(hepcl_context *context, const event_rows *rows,
                              const uint32_t *offsets, size_t events, const hepcl_table_spec *spec,
                              hepcl_table **out, hepcl_error *err)
{
    hepcl_table *view = NULL;
    HEPCL_TRY(view_of_rows(rows, offsets[events], &view, err));
    hepcl_status status =
        events > 1 ? hepcl_table_set_events(view, offsets, events, err) : HEPCL_OK;
    if (status == HEPCL_OK) status = hepcl_table_copy(context, view, spec, out, err);
    hepcl_table_release(view);
    return status;
}

/* An optional column that only some of the events have stays zero in the others. */
static hepcl_status create_joined(const batch *target, size_t input, size_t rows, hepcl_table **out,
                                  hepcl_error *err)
{
    const hepcl_table_spec *spec = hepcl_chain_input(target->chain, input);
    hepcl_column columns[HEPCL_MAX_SPEC_COLUMNS];
    size_t count = 0;
    for (const hepcl_column_spec *declared = spec->columns;
         declared < spec->columns + spec->column_count; declared++) {
        const hepcl_column *found = NULL;
        for (size_t i = 0; !found && i < target->count; i++)
            found = hepcl_table_find(target->events[i].inputs[input].table, declared->name);
        if (found)
            columns[count++] = (hepcl_column){
                .name = declared->name, .type = declared->type, .width = found->width};
    }
    return hepcl_table_create(hepcl_chain_context(target->chain), columns, count, rows,
                              target->count, out, err);
}

/* The event's table must be packed and have the declared types, as a reader's does. */
static void place_event(hepcl_table *joined, size_t first_row, const hepcl_table *event)
{
    const hepcl_column *column = NULL;
    for (size_t i = 0; hepcl_table_rows(event) && (column = hepcl_table_column(joined, i)); i++) {
        const hepcl_column *source = hepcl_table_find(event, column->name);
        if (source)
            memcpy((char *)hepcl_table_data(joined, column->name) + first_row * column->stride,
                   source->data, hepcl_table_rows(event) * column->stride);
    }
}

static hepcl_status join_events(batch *target, size_t input, const uint32_t *offsets,
                                hepcl_error *err)
{
    HEPCL_TRY(create_joined(target, input, offsets[target->count], &target->inputs[input], err));
    for (size_t i = 0; i < target->count; i++) {
        const event_rows *rows = &target->events[i].inputs[input];
        hepcl_table *converted = NULL;
        if (!rows->file)
            HEPCL_TRY(copy_rows(NULL, rows, (const uint32_t[]){0, (uint32_t)rows->count}, 1,
                                hepcl_chain_input(target->chain, input), &converted, err));
        place_event(target->inputs[input], offsets[i], converted ? converted : rows->table);
        hepcl_table_release(converted);
    }
    return hepcl_table_set_events(target->inputs[input], offsets, target->count, err);
}

/* Whether a table of one event has rows that lie apart, and values that need no change. Its job
   then takes it as it is, since a GPU splits an array of structs faster than the host. */
static bool is_for_job_to_pack(const batch *target, size_t input)
{
    const hepcl_table *table = target->events->inputs[input].table;
    if (target->count > 1 || hepcl_table_events(table) > 1 ||
        hepcl_table_rows(table) != target->events->inputs[input].count)
        return false;
    const hepcl_table_spec *spec = hepcl_chain_input(target->chain, input);
    for (const hepcl_column_spec *declared = spec->columns;
         declared < spec->columns + spec->column_count; declared++) {
        const hepcl_column *given = hepcl_table_find(table, declared->name);
        if (given && (!given->data || given->type != declared->type || declared->names_input_row ||
                      given->stride <= given->width * hepcl_type_size(given->type)))
            return false;
    }
    return true;
}

static hepcl_status pack_input(batch *target, size_t input, uint32_t *offsets, hepcl_error *err)
{
    if (is_for_job_to_pack(target, input)) {
        target->inputs[input] = hepcl_table_retain(target->events->inputs[input].table);
        return HEPCL_OK;
    }
    size_t rows = 0;
    for (size_t i = 0; i < target->count; i++) {
        rows += target->events[i].inputs[input].count;
        if (rows > UINT32_MAX) return HEPCL_FAIL(err, HEPCL_E_LIMIT, "a batch has over 2^32 rows");
        offsets[i + 1] = (uint32_t)rows;
    }
    if (!are_adjacent(target, input, offsets)) return join_events(target, input, offsets, err);
    return copy_rows(hepcl_chain_context(target->chain), &target->events[0].inputs[input], offsets,
                     target->count, hepcl_chain_input(target->chain, input), &target->inputs[input],
                     err);
}

/* Where a step takes rows of its first input in another input of the chain, they come as names. */
static hepcl_status resolve_row_names(batch *target, size_t input, hepcl_error *err)
{
    const hepcl_table_spec *spec = hepcl_chain_input(target->chain, input);
    for (const hepcl_column_spec *column = spec->columns;
         column < spec->columns + spec->column_count; column++) {
        const size_t named = input_named_by(target->chain, input, column);
        for (size_t i = 0; named != FROM_A_STEP && i < target->count; i++)
            HEPCL_TRY(failed_in(names_to_rows(target->inputs[input], i, column->name,
                                              &target->events[i].inputs[named], err),
                                err, "input %s", spec->name));
    }
    return HEPCL_OK;
}

hepcl_status batch_pack(void *data, hepcl_error *err)
{
    batch *target = data;
    uint32_t *offsets = calloc(target->count + 1, sizeof *offsets);
    hepcl_status status = offsets ? HEPCL_OK : FAIL_HOST_MEMORY(err);
    for (size_t i = 0; status == HEPCL_OK && hepcl_chain_input(target->chain, i); i++) {
        status = pack_input(target, i, offsets, err);
        if (status == HEPCL_OK) status = resolve_row_names(target, i, err);
    }
    free(offsets);
    return status;
}
