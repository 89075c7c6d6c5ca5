/* Turns what a job gives into the results that the caller of a stream gets. */
#include "stream/results.h"

#include "base/types.h"
#include "stream/row_names.h"
#include "stream/steps.h"

#include <stdlib.h>

hepcl_status results_allocate(size_t tables, size_t events, size_t counters, hepcl_results **out,
                              hepcl_error *err)
{
    hepcl_results *results = *out = calloc(1, sizeof *results + tables * sizeof(result_table));
    if (!results) return FAIL_HOST_MEMORY(err);
    results->table_count = tables;
    results->ids = calloc(events + 1, sizeof *results->ids);
    results->places = calloc(events + 1, sizeof *results->places);
    results->counters = calloc(counters + 1, sizeof *results->counters);
    return results->ids && results->places && results->counters ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

/* Ids that were not downloaded come from the input, so each of its rows must have one here. */
static hepcl_status check_rows_match(const hepcl_table *from_job, const batch *ended,
                                     const output_plan *plan, hepcl_error *err)
{
    const uint32_t *offsets = hepcl_table_offsets(from_job);
    for (size_t i = 0; i < ended->count; i++)
        if (offsets[i + 1] - offsets[i] != ended->events[i].inputs->count)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                              "output %s must have a row for each input row, since its algorithm "
                              "declares an id_column",
                              plan->output->spec.name);
    return HEPCL_OK;
}

static hepcl_status take_table(result_table *table, const batch *ended, const output_plan *plan,
                               hepcl_error *err)
{
    HEPCL_TRY(hepcl_chain_job_result(ended->job, plan->output->spec.name, &table->from_job, err));
    const size_t rows = hepcl_table_rows(table->from_job);
    hepcl_column columns[MOST_PLANNED_COLUMNS];
    for (size_t i = 0; i < plan->column_count; i++) {
        const planned_column *planned = &plan->columns[i];
        const hepcl_column *given = planned->making == PAYLOAD_SET
                                        ? NULL
                                        : hepcl_table_find(table->from_job, planned->name);
        if (!given && planned->making == ID_REPEATED)
            HEPCL_TRY(check_rows_match(table->from_job, ended, plan, err));
        const bool is_in_place =
            given && given->type == planned->type && given->width == planned->width;
        if (!is_in_place && !(table->buffers[i] = malloc(
                                  rows * planned->width * hepcl_type_size(planned->type) + 1)))
            return FAIL_HOST_MEMORY(err);
        columns[i] =
            (hepcl_column){planned->name, planned->type,
                           is_in_place ? given->data : table->buffers[i], 0, planned->width};
        table->columns[i] = *planned;
        table->is_pending[i] = !is_in_place || planned->making != AS_GIVEN;
    }
    HEPCL_TRY(hepcl_table_view(columns, plan->column_count, rows, &table->view, err));
    return ended->count > 1
               ? hepcl_table_set_events(table->view, hepcl_table_offsets(table->from_job),
                                        ended->count, err)
               : HEPCL_OK;
}

hepcl_status results_take_batch(hepcl_results *results, const batch *ended,
                                const output_plan *plans, hepcl_error *err)
{
    results->events = malloc(ended->count * sizeof *results->events);
    if (!results->events) return FAIL_HOST_MEMORY(err);
    results->event_count = ended->count;
    results->interval = ended->events->conditions.interval;
    for (size_t i = 0; i < ended->count; i++) {
        results->events[i] = stream_event_copy(&ended->events[i]);
        results->ids[i] = ended->events[i].id;
        results->places[i] = ended->events[i].place;
    }
    for (size_t i = 0; i < results->table_count; i++)
        HEPCL_TRY(take_table(&results->tables[i], ended, &plans[i], err));
    return HEPCL_OK;
}

static void widen_rows(const hepcl_column *given, const hepcl_column *column, size_t first,
                       size_t end)
{
    for (size_t row = first; row < end; row++) {
        char *values = (char *)column->data + row * column->stride;
        memcpy(values, (const char *)given->data + row * given->stride, given->stride);
        memset(values + given->stride, 0, column->stride - given->stride);
    }
}

static void widen_ids(int64_t *to, const uint32_t *from, size_t rows)
{
    for (size_t row = 0; row < rows; row++) to[row] = from[row];
}

/* The input's own ids serve best, since the device has a zero for an id that fits no column. */
static void repeat_ids(const hepcl_table *from_job, size_t event, const event_rows *input,
                       const hepcl_column *column)
{
    const uint32_t *offsets = hepcl_table_offsets(from_job) + event;
    const size_t rows = offsets[1] - offsets[0];
    if (!rows) return;
    const hepcl_column *labels =
        input && input->count == rows ? hepcl_table_find(input->table, "row_name") : NULL;
    const hepcl_column *given = hepcl_table_find(from_job, column->name);
    int64_t *ids = (int64_t *)column->data + offsets[0];
    if (labels && labels->stride == sizeof *ids)
        memcpy(ids, (const char *)labels->data + input->first * sizeof *ids, rows * sizeof *ids);
    else if (labels)
        for (size_t row = 0; row < rows; row++) ids[row] = (int64_t)row_label(labels, input, row);
    else if (given->type == HEPCL_U32)
        widen_ids(ids, (const uint32_t *)given->data + offsets[0], rows);
    else if (given->data != column->data)
        for (size_t row = 0; row < rows; row++)
            ids[row] = (int64_t)column_value(given, offsets[0] + row, 0);
}

/* Makes an event's values of a pending column. They go to `made`, which is the column of the view
   or, unless that lies in the job's table, another like it. */
static void make_values(const hepcl_results *results, const result_table *result, size_t column,
                        size_t event, const hepcl_column *made)
{
    const planned_column *planned = &result->columns[column];
    const uint32_t *offsets = hepcl_table_offsets(result->view) + event;
    const event_rows *input =
        planned->input == FROM_A_STEP ? NULL : &results->events[event].inputs[planned->input];
    if (planned->making == AS_GIVEN)
        widen_rows(hepcl_table_find(result->from_job, made->name), made, offsets[0], offsets[1]);
    for (size_t row = offsets[0]; planned->making == PAYLOAD_SET && row < offsets[1]; row++)
        ((uint32_t *)made->data)[row] = (uint32_t)results->payload_set;
    if (planned->making == ROWS_NAMED) rows_to_names(result->from_job, event, input, made);
    if (planned->making == ID_REPEATED) repeat_ids(result->from_job, event, input, made);
}

void results_complete_column(hepcl_results *results, size_t table, size_t column)
{
    result_table *result = &results->tables[table];
    if (!result->is_pending[column]) return;
    for (size_t event = 0; event < results->event_count; event++)
        make_values(results, result, column, event, hepcl_table_column(result->view, column));
    /* Only now, since two of Python's threads may come here at once. Unless rows have names, both
       then write the same values. */
    result->is_pending[column] = false;
}

static void release_events(hepcl_results *results)
{
    for (size_t i = 0; results->events && i < results->event_count; i++)
        stream_event_release(&results->events[i]);
    free(results->events);
    results->events = NULL;
}

typedef struct completion {
    const hepcl_results *results;
    const hepcl_results *whole; /* null if the columns stay where they are */
    const uint32_t *first_rows;
} completion;

static void complete_values(const completion *work, size_t table, size_t column, size_t event)
{
    const result_table *result = &work->results->tables[table];
    const uint32_t *offsets = hepcl_table_offsets(result->view) + event;
    if (offsets[0] == offsets[1]) return;
    const hepcl_column *shown = hepcl_table_column(result->view, column);
    hepcl_column target = *shown;
    if (work->whole)
        target.data = (char *)work->whole->tables[table].gathered[column].address +
                      work->first_rows[table] * target.stride;
    const bool is_made_there = result->is_pending[column] && result->buffers[column];
    if (result->is_pending[column])
        make_values(work->results, result, column, event, is_made_there ? &target : shown);
    if (work->whole && !is_made_there)
        memcpy((char *)target.data + offsets[0] * target.stride,
               (const char *)shown->data + offsets[0] * target.stride,
               (offsets[1] - offsets[0]) * target.stride);
}

static void complete_event(void *data, size_t event)
{
    const completion *work = data;
    for (size_t table = 0; table < work->results->table_count; table++)
        for (size_t i = 0; hepcl_table_column(work->results->tables[table].view, i); i++)
            complete_values(work, table, i, event);
}

/* Shares the events among as many threads as have enough to write to be worth waking. */
static void complete_events(completion work, workers *pool)
{
    enum { BYTES_FOR_A_THREAD = 1 << 19 };
    size_t bytes = 0;
    for (size_t table = 0; table < work.results->table_count; table++) {
        const result_table *result = &work.results->tables[table];
        const hepcl_column *column = NULL;
        for (size_t i = 0; (column = hepcl_table_column(result->view, i)); i++)
            if (work.whole || result->is_pending[i])
                bytes += hepcl_table_rows(result->view) * column->stride;
    }
    const size_t wanted = bytes / BYTES_FOR_A_THREAD, threads = pool->count;
    if (bytes)
        workers_for_each(pool, wanted < threads ? wanted : threads, work.results->event_count,
                         complete_event, &work);
}

void results_complete(hepcl_results *results, workers *pool)
{
    complete_events((completion){.results = results}, pool);
    for (size_t table = 0; table < results->table_count; table++)
        memset(results->tables[table].is_pending, 0, sizeof results->tables->is_pending);
    release_events(results);
}

void results_copy_into(hepcl_results *part, const hepcl_results *whole, const uint32_t *first_rows,
                       workers *pool)
{
    complete_events((completion){part, whole, first_rows}, pool);
}

const hepcl_table *hepcl_results_table(const hepcl_results *results, size_t index)
{
    return index < results->table_count ? results->tables[index].view : NULL;
}

const hepcl_event_id *hepcl_results_events(const hepcl_results *results, size_t *count)
{
    if (count) *count = results->event_count;
    return results->ids;
}

void hepcl_results_release(hepcl_results *results)
{
    if (!results) return;
    for (result_table *table = results->tables; table < results->tables + results->table_count;
         table++) {
        hepcl_table_release(table->view);
        hepcl_table_release(table->from_job);
        for (size_t i = 0; i < MOST_PLANNED_COLUMNS; i++) {
            free(table->buffers[i]);
            spare_memory_give(table->gathered[i]);
        }
    }
    release_events(results);
    free(results->ids);
    free(results->places);
    free(results->counters);
    free(results);
}
