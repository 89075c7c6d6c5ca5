/* The columns of an output's file, and how an event's rows of a result become them. */
#include "stream/file_layout.h"

#include "base/checks.h"
#include "base/column_specs.h"
#include "model/table_match.h"

#include <stdlib.h>

static hepcl_status append(file_layout *layout, const char *name, file_column column,
                           hepcl_error *err)
{
    for (size_t i = 0; i < layout->count; i++)
        if (!strcmp(layout->columns[i].name, name))
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the list of columns names %s twice", name);
    if (layout->count == HEPCL_MAX_COLUMNS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT, "a file has at most %d columns", HEPCL_MAX_COLUMNS);
    snprintf(column.name, sizeof column.name, "%s", name);
    layout->columns[layout->count++] = column;
    return HEPCL_OK;
}

/* A list is one column of a file, with its count. Any other wide column is one for each value. */
static hepcl_status append_named(file_layout *layout, const hepcl_table_spec *spec,
                                 const char *name, hepcl_error *err)
{
    size_t index = 0;
    const hepcl_column_spec *column = column_meant_by(spec, name, &index);
    if (!column && is_event_id_column(name))
        return append(layout, name, (file_column){.source = FROM_EVENT_ID}, err);
    if (!column)
        return append(layout, name, (file_column){.result_column = PAYLOAD_SET_COLUMN}, err);
    if (is_count_of_list(spec, column))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "a file has no column %s; its list brings the count along", name);
    const hepcl_column_spec *counts = count_of_list(spec, column);
    if (!has_numbered_values(spec, column))
        return append(layout, name,
                      (file_column){.result_column = column->name,
                                    .count_column = counts ? counts->name : NULL},
                      err);
    for (size_t i = 0; i < column->width; i++)
        if (index == SIZE_MAX || index == i)
            HEPCL_TRY(append(layout, numbered_name(column->name, i).text,
                             (file_column){.result_column = column->name, .index = i}, err));
    return HEPCL_OK;
}

hepcl_status file_layout_create(const output_plan *plan, const hepcl_event_id *first,
                                file_layout *out, hepcl_error *err)
{
    const hepcl_table_spec *spec = &plan->output->spec;
    out->count = 0;
    for (const char *const *name = plan->asked; name && *name; name++)
        HEPCL_TRY(append_named(out, spec, *name, err));
    if (plan->asked) return HEPCL_OK;
    HEPCL_TRY(append_named(out, spec, "event", err));
    for (const hepcl_column_spec *column = spec->columns;
         column < spec->columns + spec->column_count; column++)
        if (column->presence == HEPCL_REQUIRED && !is_count_of_list(spec, column))
            HEPCL_TRY(append_named(out, spec, column->name, err));
    if (first->has_run) HEPCL_TRY(append_named(out, spec, "run", err));
    return first->has_lumi ? append_named(out, spec, "lumi", err) : HEPCL_OK;
}

/* A merged file must equal that of a single run. hepcl convert writes the event's columns first
   unless they are all last, and each shard would number its sets of payloads in its own way. */
hepcl_status file_layout_check_mergeable(const file_layout *layout, hepcl_error *err)
{
    bool can_merge = !strcmp(layout->columns[0].name, "event");
    for (size_t i = 1; i < layout->count; i++) {
        const file_column *column = &layout->columns[i], *before = column - 1;
        can_merge &= strcmp(column->name, PAYLOAD_SET_COLUMN) != 0 &&
                     (column->source != FROM_EVENT_ID ||
                      (before->source == FROM_EVENT_ID && strcmp(before->name, "lumi") != 0));
    }
    if (can_merge) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                      "with --shard, --columns must begin with event, then any of run and lumi in "
                      "this order, and cannot have conditions");
}

hepcl_status file_layout_mark_shard(file_layout *layout, shard which, uint64_t job_hash,
                                    hepcl_error *err)
{
    char name[sizeof layout->columns->name];
    name_shard_column(which, name, sizeof name);
    HEPCL_TRY(append(layout, name, (file_column){.source = FROM_PLACE}, err));
    name_job_column(job_hash, name, sizeof name);
    return append(layout, name, (file_column){.source = FROM_NOTHING}, err);
}

/* The same column from a row on, and from one of its values on. */
static hepcl_column part_of(const hepcl_column *whole, const char *name, size_t row, size_t index,
                            size_t width)
{
    const char *data =
        (const char *)whole->data + row * whole->stride + index * hepcl_type_size(whole->type);
    return (hepcl_column){name, whole->type, data, whole->stride, width};
}

/* `marks` has the event's place in its first `rows` words, and as many zeros behind them. */
static size_t list_columns(const file_layout *layout, const hepcl_table *result, size_t first,
                           size_t rows, const uint64_t *marks, hepcl_column *columns)
{
    size_t count = 0;
    for (const file_column *column = layout->columns; column < layout->columns + layout->count;
         column++) {
        if (column->source == FROM_PLACE)
            columns[count++] = (hepcl_column){column->name, HEPCL_U64, marks, 0, 1};
        if (column->source == FROM_NOTHING)
            columns[count++] = (hepcl_column){column->name, HEPCL_U8, marks + rows, 0, 1};
        if (column->source != FROM_RESULT) continue;
        const hepcl_column *values = hepcl_table_find(result, column->result_column);
        columns[count++] = part_of(values, column->name, first, column->index,
                                   column->count_column ? values->width : 1);
        if (column->count_column)
            columns[count++] = part_of(hepcl_table_find(result, column->count_column),
                                       column->count_column, first, 0, 1);
    }
    return count;
}

static hepcl_status write_event(const file_layout *layout, const hepcl_results *results,
                                size_t table, size_t event, hepcl_writer *writer, hepcl_error *err)
{
    const hepcl_table *result = hepcl_results_table(results, table);
    const uint32_t *offsets = hepcl_table_offsets(result) + event;
    const size_t rows = offsets[1] - offsets[0];
    const bool is_shard =
        layout->count && layout->columns[layout->count - 1].source == FROM_NOTHING;
    uint64_t *marks = is_shard ? calloc(2 * rows + 1, sizeof *marks) : NULL;
    if (is_shard && !marks) return FAIL_HOST_MEMORY(err);
    for (size_t row = 0; is_shard && row < rows; row++) marks[row] = results->places[event];
    hepcl_column columns[2 * HEPCL_MAX_COLUMNS];
    hepcl_table *view = NULL;
    hepcl_status status = hepcl_table_view(
        columns, list_columns(layout, result, offsets[0], rows, marks, columns), rows, &view, err);
    if (status == HEPCL_OK)
        status = hepcl_writer_write(writer, view,
                                    results->event_count ? &results->ids[event] : NULL, err);
    hepcl_table_release(view);
    free(marks);
    return status;
}

hepcl_status file_layout_write(const file_layout *layout, const hepcl_results *results,
                               size_t table, hepcl_writer *writer, hepcl_error *err)
{
    for (size_t event = 0; !event || event < results->event_count; event++)
        HEPCL_TRY(write_event(layout, results, table, event, writer, err));
    return HEPCL_OK;
}
