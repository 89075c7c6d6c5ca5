#include "cli/results.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROW_WARNINGS = 10 };

static hepcl_status fail_unknown_column(const hepcl_table_spec *spec, const char *name,
                                        hepcl_error *err)
{
    hepcl_error_set(err, HEPCL_E_ARGUMENT, "--columns: there is no column '%s', only event", name);
    for (size_t i = 0; i < spec->column_count; i++)
        if (spec->columns[i].presence != HEPCL_UNUSED)
            hepcl_error_set(err, HEPCL_E_ARGUMENT, "%s, %s", err->message, spec->columns[i].name);
    return HEPCL_E_ARGUMENT;
}

static hepcl_status add_named(result_sink *sink, const hepcl_table_spec *spec, const char *name,
                              hepcl_error *err)
{
    const hepcl_column_spec *column = NULL;
    for (size_t i = 0; i < spec->column_count; i++)
        if (spec->columns[i].presence != HEPCL_UNUSED && !strcmp(spec->columns[i].name, name))
            column = &spec->columns[i];
    if (!column && strcmp(name, "event") != 0) return fail_unknown_column(spec, name, err);
    for (size_t i = 0; i < sink->column_count; i++)
        if (sink->columns[i] == column) return FAIL_USAGE("--columns names %s twice", name);
    sink->columns[sink->column_count++] = column;
    return HEPCL_OK;
}

hepcl_status results_open(result_sink *sink, const run_options *options,
                          const hepcl_table_spec *spec, hepcl_error *err)
{
    *sink = (result_sink){.strict = options->strict};
    for (char *rest = options->columns; rest;)
        HEPCL_TRY(add_named(sink, spec, strsep(&rest, ","), err));
    if (!options->columns) {
        sink->column_count = 1;
        for (size_t i = 0; i < spec->column_count; i++)
            if (spec->columns[i].presence == HEPCL_REQUIRED)
                sink->columns[sink->column_count++] = &spec->columns[i];
    }
    for (size_t i = 0, count = 0; i < sink->column_count; i++)
        if (sink->columns[i]) sink->from_device[count++] = sink->columns[i]->name;
    return hepcl_writer_open(options->output, &sink->writer, err);
}

static const uint64_t *reader_column(const batch_event *event, const char *name)
{
    return hepcl_table_find(event->rows, name)->data;
}

static hepcl_status take_log(result_sink *sink, const batch_event *first, hepcl_error *err)
{
    size_t count = 0;
    const hepcl_log_entry *log = hepcl_job_log(first->job, &count);
    for (size_t i = 0; i < count; i++) {
        const batch_event *event = &first[log[i].event];
        const uint64_t line = reader_column(event, "row_line")[log[i].row];
        if (sink->strict)
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s:%" PRIu64 ": %s", event->file, line,
                              log[i].text);
        if (sink->totals.rows_left_out++ < MOST_ROW_WARNINGS)
            say("hepcl: warning: %s:%" PRIu64 ": row left out: %s", event->file, line, log[i].text);
    }
    return HEPCL_OK;
}

static hepcl_status write_view(result_sink *sink, const hepcl_column *columns, size_t rows,
                               hepcl_error *err)
{
    hepcl_table *view = NULL;
    HEPCL_TRY(hepcl_table_view(columns, sink->column_count, rows, &view, err));
    const hepcl_status status = hepcl_writer_write(sink->writer, view, err);
    hepcl_table_release(view);
    return status;
}

/* The file's version of one column. Event numbers and hits' names go to `spare`. */
static hepcl_column column_to_write(const hepcl_column_spec *spec, const batch_event *event,
                                    const hepcl_table *result, size_t first, size_t rows,
                                    uint64_t *spare)
{
    if (!spec) {
        for (size_t row = 0; row < rows; row++) spare[row] = event->number;
        return (hepcl_column){.name = "event", .type = HEPCL_U64, .data = spare};
    }
    hepcl_column column = *hepcl_table_find(result, spec->name);
    column.data = (const char *)column.data + first * column.stride;
    if (!spec->names_input_row) return column;
    const uint64_t *names = reader_column(event, "row_name");
    for (size_t row = 0; row < rows; row++)
        spare[row] = names[((const uint32_t *)column.data)[row]];
    return (hepcl_column){.name = spec->name, .type = HEPCL_U64, .data = spare};
}

static hepcl_status write_event(result_sink *sink, const batch_event *event,
                                const hepcl_table *result, size_t index, hepcl_error *err)
{
    const uint32_t *offsets = hepcl_table_offsets(result);
    const size_t rows = offsets[index + 1] - offsets[index];
    uint64_t *spare = malloc((rows * sink->column_count + 1) * sizeof *spare);
    if (!spare) return FAIL_MEMORY();
    hepcl_column columns[MAX_WRITTEN_COLUMNS];
    for (size_t i = 0; i < sink->column_count; i++)
        columns[i] = column_to_write(sink->columns[i], event, result, offsets[index], rows,
                                     spare + i * rows);
    const hepcl_status status = write_view(sink, columns, rows, err);
    free(spare);
    sink->totals.events++;
    sink->totals.input_rows += hepcl_table_rows(event->rows);
    sink->totals.output_rows += rows;
    return status;
}

static hepcl_status take_job(result_sink *sink, const batch_event *first, hepcl_error *err)
{
    HEPCL_TRY(take_log(sink, first, err));
    uint64_t value = 0;
    for (size_t i = 0; hepcl_job_counter(first->job, i, &value); i++)
        sink->totals.counters[i] += value;
    hepcl_table *result = NULL;
    hepcl_status status = hepcl_job_result(first->job, NULL, &result, err);
    for (size_t e = 0; status == HEPCL_OK && e < hepcl_table_events(result); e++)
        status = write_event(sink, &first[e], result, e, err);
    hepcl_table_release(result);
    return status;
}

hepcl_status results_take(result_sink *sink, const batch *own, hepcl_error *err)
{
    for (size_t e = 0; e < own->count; e++)
        if (own->events[e].job) HEPCL_TRY(take_job(sink, &own->events[e], err));
    return HEPCL_OK;
}

hepcl_status results_finish(result_sink *sink, hepcl_error *err)
{
    hepcl_column columns[MAX_WRITTEN_COLUMNS];
    for (size_t i = 0; i < sink->column_count; i++) {
        const hepcl_column_spec *spec = sink->columns[i];
        columns[i] = (hepcl_column){.name = spec ? spec->name : "event",
                                    .type = HEPCL_U64,
                                    .width = spec ? spec->width : 1};
    }
    HEPCL_TRY(write_view(sink, columns, 0, err));
    const uint64_t left_out = sink->totals.rows_left_out;
    if (left_out)
        say("hepcl: warning: %" PRIu64 " row%s left out in all", left_out, plural(left_out));
    return hepcl_writer_finish(sink->writer, err);
}
