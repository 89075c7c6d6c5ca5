#include "cli/results.h"

#include "cli/result_rows.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_ROW_WARNINGS = 10 };

hepcl_status results_open(result_sink *sink, const calendar *conditions, hepcl_processor *processor,
                          const hepcl_settings *settings, uint32_t threads, hepcl_error *err)
{
    sink->options = conditions->options;
    HEPCL_TRY(file_columns_choose(conditions, processor, &sink->columns, err));
    const char *names[MAX_FILE_COLUMNS + 1] = {0};
    for (size_t i = 0; i < sink->columns.count; i++) names[i] = sink->columns.at[i].name;
    char *text = NULL;
    HEPCL_TRY(hepcl_settings_to_json(settings, &text, err));
    const hepcl_writer_options options = {.size = sizeof options,
                                          .columns = names,
                                          .algorithm = conditions->algorithm->name,
                                          .settings = text,
                                          .threads = threads};
    const hepcl_status status =
        hepcl_writer_open(sink->options->output, &options, &sink->writer, err);
    free(text);
    return status;
}

void results_close(result_sink *sink)
{
    if (sink->written) task_cancel(sink->crew, &sink->writing);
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

static hepcl_status write_batch(void *data, hepcl_error *err)
{
    const result_sink *sink = data;
    const batch *own = sink->written;
    for (size_t e = 0, start = 0; e < own->count; e++) {
        if (own->events[e].result) start = e;
        const batch_event *first = &own->events[start];
        const uint32_t *offsets = hepcl_table_offsets(first->result) + (e - start);
        const event_result result = {&own->events[e], first->result, offsets[0],
                                     offsets[1] - offsets[0], first->payload_set};
        HEPCL_TRY(write_event(sink->writer, &sink->columns, &result, err));
    }
    return HEPCL_OK;
}

static hepcl_status note_payloads(run_totals *totals, batch_event *first, hepcl_error *err)
{
    size_t index = 0;
    while (index < totals->set_count &&
           !same_identity(totals->sets[index].identity, first->conditions))
        index++;
    if (index == totals->set_count) {
        payload_set *sets = realloc(totals->sets, (index + 1) * sizeof *sets);
        if (!sets) return FAIL_MEMORY();
        totals->sets = sets;
        sets[totals->set_count++] = (payload_set){.identity = first->conditions};
        for (size_t i = 0; i < MAX_RECORDS; i++)
            sets[index].records[i] = hepcl_table_record(first->result, i, &sets[index].payloads[i]);
    }
    totals->sets[index].events += hepcl_table_events(first->result);
    first->payload_set = index;
    return HEPCL_OK;
}

static hepcl_status take_job(result_sink *sink, batch_event *first, hepcl_error *err)
{
    HEPCL_TRY(take_log(sink, first, err));
    uint64_t value = 0;
    for (size_t i = 0; hepcl_job_counter(first->job, i, &value); i++)
        sink->totals.counters[i] += value;
    HEPCL_TRY(hepcl_job_result(first->job, NULL, &first->result, err));
    sink->totals.output_rows += hepcl_table_rows(first->result);
    return note_payloads(&sink->totals, first, err);
}

hepcl_status results_flush(result_sink *sink, hepcl_error *err)
{
    if (!sink->written) return HEPCL_OK;
    const hepcl_status status = task_finish(sink->crew, &sink->writing, err);
    batch_release_results(sink->written);
    sink->written = NULL;
    return status;
}

hepcl_status results_take(result_sink *sink, batch *own, hepcl_error *err)
{
    HEPCL_TRY(results_flush(sink, err));
    for (size_t e = 0; e < own->count; e++)
        if (own->events[e].job) HEPCL_TRY(take_job(sink, &own->events[e], err));
    batch_release_jobs(own);
    sink->totals.events += own->count;
    sink->totals.input_rows += own->rows;
    sink->written = own;
    sink->writing = (task){.run = write_batch, .data = sink};
    task_queue(sink->crew, &sink->writing, true);
    return HEPCL_OK;
}

hepcl_status results_finish(result_sink *sink, hepcl_error *err)
{
    HEPCL_TRY(results_flush(sink, err));
    HEPCL_TRY(write_no_event(sink->writer, &sink->columns, err));
    const run_command *command = sink->options->command;
    const uint64_t bad = sink->totals.bad_rows;
    if (bad)
        say("hepcl: warning: %" PRIu64 " %s%s %s in all", bad, command->bad_row, plural(bad),
            command->fate);
    return hepcl_writer_finish(sink->writer, err);
}
