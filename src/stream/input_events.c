/* Gives the events of a run one by one, each with its rows in every input of the chain. */
#include "stream/input_events.h"

#include "base/types.h"
#include "model/column_mapping.h"
#include "stream/steps.h"

#include <inttypes.h>

stream_event stream_event_copy(const stream_event *event)
{
    for (size_t i = 0; i < HEPCL_MAX_CHAIN_INPUTS && event->inputs[i].table; i++)
        hepcl_table_retain(event->inputs[i].table);
    return *event;
}

void stream_event_release(stream_event *event)
{
    for (size_t i = 0; i < HEPCL_MAX_CHAIN_INPUTS; i++) hepcl_table_release(event->inputs[i].table);
    *event = (stream_event){0};
}

static const char *input_name(const input_events *events, size_t index)
{
    return hepcl_chain_input(events->conditions->chain, index)->name;
}

static hepcl_status check_labels(const hepcl_table *table, hepcl_error *err)
{
    const char *const names[] = {"row_name", "row_line"};
    for (size_t i = 0; i < HEPCL_LENGTH(names); i++) {
        const hepcl_column *column = hepcl_table_find(table, names[i]);
        if (column && (!is_64_bit_whole(column->type) || column->width != 1))
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "column %s must have one whole number of 64 bits in a row", names[i]);
    }
    return HEPCL_OK;
}

static hepcl_status open_further_input(input_events *events, size_t index, hepcl_error *err)
{
    const hepcl_stream_input *input = &events->inputs[index];
    further_input *further = &events->further[index];
    further->queue = (event_queue){.follower_name = input_name(events, index),
                                   .leader_name = input_name(events, 0)};
    if (input->table) return HEPCL_OK;
    const hepcl_reader_options *leading = &events->files.reading;
    const hepcl_table_spec *spec = hepcl_chain_input(events->conditions->chain, index);
    const matched_files files = {
        .paths = input->files,
        .count = input->file_count,
        .spec = spec,
        .reading = {.max_rows = leading->max_rows,
                    .threads = leading->threads,
                    .event_column = leading->event_column,
                    .rename = leading->rename,
                    .units = further_input_takes_units(spec) ? leading->units : NULL},
        .leader_name = input_name(events, 0),
        .doubts = events->files.doubts,
        .supplier = events->suppliers ? events->suppliers[index] : NULL};
    return event_matcher_open(&files, &further->matcher, err);
}

hepcl_status input_events_open(input_events *events, hepcl_error *err)
{
    /* A shard skips events unread only if no further input has to be kept in step. */
    if (events->input_count == 1) events->files.shard = events->shard;
    events->files.files = events->inputs->files;
    events->files.supplier = events->suppliers ? events->suppliers[0] : NULL;
    events->files.file_count = events->inputs->file_count;
    events->files.spec = hepcl_chain_input(events->conditions->chain, 0);
    events->files.doubts = (warning_sink){listener_take_doubt, events->listener};
    for (size_t i = 0; i < events->input_count; i++) {
        if (events->inputs[i].table) HEPCL_TRY(check_labels(events->inputs[i].table, err));
        if (i) HEPCL_TRY(open_further_input(events, i, err));
    }
    return HEPCL_OK;
}

void input_events_close(input_events *events)
{
    events_close(&events->files);
    for (size_t i = 1; i < events->input_count; i++) {
        event_matcher_close(events->further[i].matcher);
        event_queue_free(&events->further[i].queue);
    }
}

static event_rows rows_at(hepcl_table *table, const uint32_t *offset)
{
    return (event_rows){hepcl_table_retain(table), offset[0], offset[1] - offset[0], NULL};
}

static hepcl_status read_leading(input_events *events, stream_event *event, hepcl_error *err)
{
    const hepcl_stream_input *input = events->inputs;
    if (input->table) {
        const uint64_t place = event->place = events->leading_events;
        if (place == hepcl_table_events(input->table)) return HEPCL_OK;
        event->id = input->events ? input->events[place] : (hepcl_event_id){.number = place};
        event->inputs[0] = rows_at(input->table, hepcl_table_offsets(input->table) + place);
        return HEPCL_OK;
    }
    file_event read;
    HEPCL_TRY(events_next(&events->files, &read, err));
    if (read.rows)
        *event = (stream_event){.id = read.id,
                                .place = read.place,
                                .inputs = {{read.rows, 0, hepcl_table_rows(read.rows), read.file}}};
    return HEPCL_OK;
}

/* The queue learns from its first take which ids the leader has, so it is filled only after that.
 */
static hepcl_status queue_table(const hepcl_stream_input *input, event_queue *queue,
                                const stream_event *first, hepcl_error *err)
{
    void *none = NULL;
    HEPCL_TRY(event_queue_take(queue, &first->id, first->place, &none, err));
    const uint32_t *offsets = hepcl_table_offsets(input->table);
    for (size_t i = 0; i < hepcl_table_events(input->table); i++)
        HEPCL_TRY(event_queue_add(queue, &input->events[i], (void *)&offsets[i], err));
    return HEPCL_OK;
}

static hepcl_status match_table(input_events *events, size_t index, stream_event *event,
                                hepcl_error *err)
{
    static const uint32_t no_rows[2] = {0};
    const hepcl_stream_input *input = &events->inputs[index];
    event_queue *queue = &events->further[index].queue;
    void *offset = NULL;
    if (!hepcl_table_rows(input->table)) {
        /* A table without any row fits every leader. */
    } else if (input->events) {
        if (!events->leading_events) HEPCL_TRY(queue_table(input, queue, event, err));
        HEPCL_TRY(event_queue_take(queue, &event->id, event->place, &offset, err));
        if (!offset) HEPCL_TRY(event_queue_check_lacking(queue, &event->id, event->place, err));
    } else if (event->place < hepcl_table_events(input->table)) {
        offset = (void *)(hepcl_table_offsets(input->table) + event->place);
    } else {
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "input %s has no event numbers, and fewer events than %s",
                          queue->follower_name, queue->leader_name);
    }
    event->inputs[index] = rows_at(input->table, offset ? offset : no_rows);
    return HEPCL_OK;
}

static hepcl_status match_further(input_events *events, size_t index, stream_event *event,
                                  hepcl_error *err)
{
    const hepcl_stream_input *input = &events->inputs[index];
    if (input->table) return match_table(events, index, event, err);
    event_rows *rows = &event->inputs[index];
    HEPCL_TRY(event_matcher_take(events->further[index].matcher, &event->id, event->place,
                                 &rows->table, err));
    rows->count = hepcl_table_rows(rows->table);
    rows->file = input->file_count == 1 ? input->files[0] : input_name(events, index);
    return HEPCL_OK;
}

/* No event of a further input may be left over, since its rows would be lost in silence. */
static hepcl_status check_all_matched(input_events *events, hepcl_error *err)
{
    for (size_t i = 1; i < events->input_count; i++) {
        const hepcl_stream_input *input = &events->inputs[i];
        if (!input->table) HEPCL_TRY(event_matcher_finish(events->further[i].matcher, err));
        else if (!hepcl_table_rows(input->table)) continue;
        else if (input->events && events->leading_events)
            HEPCL_TRY(event_queue_check_empty(&events->further[i].queue, err));
        else if (hepcl_table_offsets(input->table)[events->leading_events] <
                 hepcl_table_rows(input->table))
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "input %s has more events than %s",
                              input_name(events, i), input_name(events, 0));
    }
    return HEPCL_OK;
}

/* A reader checks its own events. The job would too, but knows an event only by its place in it. */
static hepcl_status check_sizes(const input_events *events, const stream_event *event,
                                hepcl_error *err)
{
    const uint64_t limit =
        events->files.reading.max_rows ? events->files.reading.max_rows : HEPCL_DEFAULT_MAX_ROWS;
    for (size_t i = 0; i < events->input_count; i++)
        if (event->inputs[i].count > limit)
            return HEPCL_FAIL(
                err, HEPCL_E_LIMIT,
                "event %" PRIu64 " has %zu rows of %s, past the max_rows limit of %" PRIu64,
                event->id.number, event->inputs[i].count, input_name(events, i), limit);
    return HEPCL_OK;
}

static hepcl_status read_event(input_events *events, stream_event *event, hepcl_error *err)
{
    for (;;) {
        HEPCL_TRY(read_leading(events, event, err));
        events->has_ended = !event->inputs[0].table;
        if (events->has_ended) return check_all_matched(events, err);
        for (size_t i = 1; i < events->input_count; i++)
            HEPCL_TRY(match_further(events, i, event, err));
        events->leading_events++;
        if (!events->shard.count || event->place % events->shard.count == events->shard.index)
            break;
        stream_event_release(event);
    }
    HEPCL_TRY(check_sizes(events, event, err));
    return run_conditions_place(events->conditions, event->inputs[0].file, &event->id,
                                events->listener, &event->conditions, err);
}

hepcl_status input_events_next(input_events *events, stream_event *out, hepcl_error *err)
{
    *out = (stream_event){0};
    const hepcl_status status = events->has_ended ? HEPCL_OK : read_event(events, out, err);
    if (status != HEPCL_OK) stream_event_release(out);
    return status;
}
