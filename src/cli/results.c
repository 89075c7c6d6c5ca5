#include "cli/results.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_ROW_WARNINGS = 10 };

hepcl_status results_open(result_sink *sink, const calendar *conditions, hepcl_processor *processor,
                          hepcl_error *err)
{
    sink->options = conditions->options;
    HEPCL_TRY(file_columns_choose(conditions, processor, &sink->columns, err));
    return hepcl_writer_open(sink->options->output, &sink->writer, err);
}

void results_close(result_sink *sink)
{
    hepcl_writer_release(sink->writer);
    free(sink->totals.sets);
}

static hepcl_status take_log(result_sink *sink, const batch_event *first, hepcl_error *err)
{
    const run_command *command = sink->options->command;
    size_t count = 0;
    const hepcl_log_entry *log = hepcl_job_log(first->job, &count);
    for (size_t i = 0; i < count; i++) {
        const batch_event *event = &first[log[i].event];
        const uint64_t line =
            ((const uint64_t *)hepcl_table_find(event->rows, "row_line")->data)[log[i].row];
        if (sink->options->strict)
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s:%" PRIu64 ": %s", event->file, line,
                              log[i].text);
        if (sink->totals.bad_rows++ < MOST_ROW_WARNINGS)
            say("hepcl: warning: %s:%" PRIu64 ": %s %s: %s", event->file, line, command->bad_row,
                command->fate, log[i].text);
    }
    return HEPCL_OK;
}

static hepcl_status write_view(result_sink *sink, const hepcl_column *columns, size_t count,
                               size_t rows, hepcl_error *err)
{
    hepcl_table *view = NULL;
    HEPCL_TRY(hepcl_table_view(columns, count, rows, &view, err));
    const hepcl_status status = hepcl_writer_write(sink->writer, view, err);
    hepcl_table_release(view);
    return status;
}

/* An event's rows in a job's result. */
typedef struct event_result {
    const batch_event *event;
    const hepcl_table *table;
    size_t first, rows, payload_set;
} event_result;

/* The file's version of one column. What the job did not give as it is goes to `spare`. */
static hepcl_column column_to_write(const file_column *wanted, const event_result *result,
                                    uint64_t *spare)
{
    const hepcl_column *names = hepcl_table_find(result->event->rows, "row_name");
    const hepcl_column *given = hepcl_table_find(result->table, wanted->result_column);
    hepcl_column column = {.name = wanted->name, .type = HEPCL_U64, .data = spare};
    if (wanted->source == FROM_INPUT_ID)
        return (hepcl_column){wanted->name, names->type, names->data, 0, 1};
    if (wanted->source == FROM_INPUT_ROW) {
        const uint32_t *rows = (const uint32_t *)given->data + result->first * given->width;
        column.width = given->width;
        /* A list is filled up with UINT32_MAX. */
        for (size_t i = 0; i < result->rows * given->width; i++)
            spare[i] = rows[i] == UINT32_MAX ? 0 : ((const uint64_t *)names->data)[rows[i]];
    } else if (wanted->source == FROM_DEVICE && wanted->index < given->width) {
        const size_t start =
            result->first * given->stride + wanted->index * hepcl_type_size(given->type);
        column = (hepcl_column){wanted->name, given->type, (const char *)given->data + start,
                                given->stride, 1};
    } else {
        const hepcl_event_id *id = &result->event->id;
        const uint64_t values[] = {[FROM_EVENT] = id->number,
                                   [FROM_RUN] = id->run,
                                   [FROM_LUMI] = id->lumi,
                                   [FROM_CONDITIONS] = result->payload_set,
                                   [FROM_DEVICE] = 0};
        for (size_t row = 0; row < result->rows; row++) spare[row] = values[wanted->source];
    }
    return column;
}

static hepcl_status write_event(result_sink *sink, const event_result *result, hepcl_error *err)
{
    const size_t rows = result->rows;
    size_t values = 0, count = 0;
    for (size_t i = 0; i < sink->columns.count; i++) values += sink->columns.at[i].width;
    uint64_t *spare = malloc((rows * values + 1) * sizeof *spare), *next = spare;
    if (!spare) return FAIL_MEMORY();
    hepcl_column columns[2 * MAX_FILE_COLUMNS];
    for (const file_column *own = sink->columns.at; own < sink->columns.at + sink->columns.count;
         own++) {
        columns[count++] = column_to_write(own, result, next);
        next += rows * own->width;
        if (!own->count_column) continue;
        const uint8_t *counts = hepcl_table_find(result->table, own->count_column)->data;
        columns[count++] =
            (hepcl_column){own->count_column, HEPCL_U8, counts + result->first, 0, 1};
    }
    const hepcl_status status = write_view(sink, columns, count, rows, err);
    free(spare);
    sink->totals.events++;
    sink->totals.input_rows += hepcl_table_rows(result->event->rows);
    sink->totals.output_rows += rows;
    return status;
}

static hepcl_status note_payloads(run_totals *totals, event_result *result, hepcl_error *err)
{
    size_t index = 0;
    while (index < totals->set_count &&
           !same_identity(totals->sets[index].identity, result->event->conditions))
        index++;
    if (index == totals->set_count) {
        payload_set *sets = realloc(totals->sets, (index + 1) * sizeof *sets);
        if (!sets) return FAIL_MEMORY();
        totals->sets = sets;
        sets[totals->set_count++] = (payload_set){.identity = result->event->conditions};
        for (size_t i = 0; i < MAX_RECORDS; i++)
            sets[index].records[i] = hepcl_table_record(result->table, i, &sets[index].payloads[i]);
    }
    totals->sets[index].events += hepcl_table_events(result->table);
    result->payload_set = index;
    return HEPCL_OK;
}

static hepcl_status take_job(result_sink *sink, const batch_event *first, hepcl_error *err)
{
    HEPCL_TRY(take_log(sink, first, err));
    uint64_t value = 0;
    for (size_t i = 0; hepcl_job_counter(first->job, i, &value); i++)
        sink->totals.counters[i] += value;
    hepcl_table *table = NULL;
    HEPCL_TRY(hepcl_job_result(first->job, NULL, &table, err));
    event_result result = {.event = first, .table = table};
    hepcl_status status = note_payloads(&sink->totals, &result, err);
    const uint32_t *offsets = hepcl_table_offsets(table);
    for (size_t e = 0; status == HEPCL_OK && e < hepcl_table_events(table); e++, result.event++) {
        result.first = offsets[e];
        result.rows = offsets[e + 1] - offsets[e];
        status = write_event(sink, &result, err);
    }
    hepcl_table_release(table);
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
    hepcl_column columns[MAX_FILE_COLUMNS];
    for (size_t i = 0; i < sink->columns.count; i++)
        columns[i] = (hepcl_column){.name = sink->columns.at[i].name, .type = HEPCL_U64};
    HEPCL_TRY(write_view(sink, columns, sink->columns.count, 0, err));
    const run_command *command = sink->options->command;
    const uint64_t bad = sink->totals.bad_rows;
    if (bad)
        say("hepcl: warning: %" PRIu64 " %s%s %s in all", bad, command->bad_row, plural(bad),
            command->fate);
    return hepcl_writer_finish(sink->writer, err);
}
