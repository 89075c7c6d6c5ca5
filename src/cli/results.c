#include "cli/results.h"

#include "cli/result_rows.h"
#include "stream/provenance.h"
#include "stream/repeats.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_ROW_WARNINGS = 10 };

hepcl_status results_open(result_sink *sink, const calendar *conditions, hepcl_processor *processor,
                          const event_source *events, const hepcl_event_id *first, uint32_t threads,
                          hepcl_error *err)
{
    sink->options = conditions->options;
    sink->conditions = conditions;
    HEPCL_TRY(file_columns_choose(conditions, processor, first, &sink->columns, err));
    const char *names[MAX_FILE_COLUMNS + 2] = {0};
    for (size_t i = 0; i < sink->columns.count; i++) names[i] = sink->columns.at[i].name;
    add_series_for_stream(events, sink->options->output, names);
    const hepcl_writer_options options = {.size = sizeof options,
                                          .columns = names,
                                          .algorithm = conditions->algorithm->name,
                                          .threads = threads};
    return hepcl_writer_open(sink->options->output, &options, &sink->writer, err);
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
           !identity_equal(totals->sets[index].identity, first->conditions))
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

static hepcl_status survey_job(result_sink *sink, const batch_event *first,
                               const uint64_t *counters, hepcl_error *err)
{
    const batch_event *end = first + hepcl_table_events(first->result);
    run_yield yield = {0, hepcl_table_rows(first->result), counters};
    for (const batch_event *event = first; event < end; event++)
        yield.input_rows += hepcl_table_rows(event->rows);
    if (!review_is_due(sink->conditions->algorithm, yield)) return HEPCL_OK;
    for (const batch_event *event = first; event < end; event++)
        HEPCL_TRY(
            review_survey(&sink->survey, &sink->conditions->setup, event->key, event->rows, err));
    return HEPCL_OK;
}

static hepcl_status take_job(result_sink *sink, batch_event *first, hepcl_error *err)
{
    HEPCL_TRY(take_log(sink, first, err));
    uint64_t counters[MAX_COUNTERS + 1] = {0};
    for (size_t i = 0; hepcl_job_counter(first->job, i, &counters[i]); i++)
        sink->totals.counters[i] += counters[i];
    HEPCL_TRY(hepcl_job_result(first->job, NULL, &first->result, err));
    HEPCL_TRY(survey_job(sink, first, counters, err));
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

hepcl_status results_review(const result_sink *sink, hepcl_error *err)
{
    const run_command *command = sink->options->command;
    const run_totals *totals = &sink->totals;
    if (totals->bad_rows)
        say("hepcl: warning: %" PRIu64 " %s%s %s in all", totals->bad_rows, command->bad_row,
            plural(totals->bad_rows), command->fate);
    review_outcome(&sink->survey, &sink->conditions->setup,
                   (run_yield){totals->input_rows, totals->output_rows, totals->counters},
                   &to_terminal);
    return check_doubts(err);
}

static hepcl_status record_provenance(const result_sink *sink, hepcl_error *err)
{
    provenance made_with;
    hepcl_status status =
        provenance_describe(&sink->conditions->setup, sink->conditions->is_used, &made_with, err);
    if (status == HEPCL_OK)
        status = hepcl_writer_attribute(sink->writer, "settings", made_with.settings, err);
    if (status == HEPCL_OK)
        status = hepcl_writer_attribute(sink->writer, "conditions", made_with.conditions, err);
    free(made_with.settings);
    free(made_with.conditions);
    HEPCL_TRY(status);
    const run_options *options = sink->options;
    return hepcl_writer_attribute(sink->writer, "id_column",
                                  options->command->id_column ? NULL : options->id_column, err);
}

hepcl_status results_finish(result_sink *sink, hepcl_error *err)
{
    HEPCL_TRY(results_flush(sink, err));
    HEPCL_TRY(write_no_event(sink->writer, &sink->columns, err));
    HEPCL_TRY(record_provenance(sink, err));
    return hepcl_writer_finish(sink->writer, err);
}
