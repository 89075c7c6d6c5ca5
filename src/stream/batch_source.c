/* Joins the events of a run into batches, and has workers pack a few of them ahead. */
#include "stream/batch_source.h"

#include "base/identities.h"

#include <stdlib.h>
#include <string.h>

/* Without the memory to hold a doubt, it comes early. */
static void hold_doubt(const char *text, void *data)
{
    batch_source *source = data;
    const size_t size = strlen(text) + 1;
    held_doubt *doubt = source->is_reading_ahead ? calloc(1, sizeof *doubt + size) : NULL;
    if (!doubt) {
        listener_take_doubt(text, source->listener);
        return;
    }
    doubt->events_before = source->batched_events;
    memcpy(doubt->text, text, size);
    *(source->first_doubt ? &source->last_doubt->next : &source->first_doubt) = doubt;
    source->last_doubt = doubt;
}

static void drop_first_doubt(batch_source *source)
{
    held_doubt *doubt = source->first_doubt;
    source->first_doubt = doubt->next;
    free(doubt);
}

hepcl_status batch_source_open(batch_source *source, hepcl_error *err)
{
    source->holder = (run_listener){.handler = hold_doubt, .data = source};
    source->events.listener = &source->holder;
    return input_events_open(&source->events, err);
}

hepcl_status batch_source_tell_doubts(batch_source *source, uint64_t events, hepcl_error *err)
{
    while (source->first_doubt && source->first_doubt->events_before < events) {
        listener_take_doubt(source->first_doubt->text, source->listener);
        drop_first_doubt(source);
    }
    return listener_check(source->listener, err);
}

static bool has_waiting_event(const batch_source *source)
{
    return source->waiting.inputs[0].table;
}

static hepcl_status read_unless_waiting(batch_source *source, hepcl_error *err)
{
    return has_waiting_event(source) ? HEPCL_OK
                                     : input_events_next(&source->events, &source->waiting, err);
}

hepcl_status batch_source_peek(batch_source *source, hepcl_event_id *first, hepcl_error *err)
{
    HEPCL_TRY(read_unless_waiting(source, err));
    *first = source->waiting.id;
    return HEPCL_OK;
}

static bool have_same_widths(const hepcl_table_spec *spec, const hepcl_table *first,
                             const hepcl_table *second)
{
    for (size_t i = 0; first != second && i < spec->column_count; i++) {
        const hepcl_column *a = hepcl_table_find(first, spec->columns[i].name),
                           *b = hepcl_table_find(second, spec->columns[i].name);
        if (a && b && a->width != b->width) return false;
    }
    return true;
}

/* A job has one set of payloads, and one width for each column. */
static bool may_share_job(const batch *target, const stream_event *event)
{
    const stream_event *first = target->events;
    const hepcl_table_spec *spec = NULL;
    for (size_t i = 0; (spec = hepcl_chain_input(target->chain, i)); i++)
        if (!have_same_widths(spec, first->inputs[i].table, event->inputs[i].table)) return false;
    return first->conditions.interval == event->conditions.interval &&
           identity_equal(first->conditions.identity, event->conditions.identity);
}

static hepcl_status fill_batch(batch_source *source, batch *target, hepcl_error *err)
{
    const load *limits = source->limits;
    while (target->count < limits->batch_events && target->rows < limits->batch_rows) {
        HEPCL_TRY(read_unless_waiting(source, err));
        if (!has_waiting_event(source)) break;
        if (target->count && (target->rows + rows_of_event(&source->waiting) > limits->batch_rows ||
                              !may_share_job(target, &source->waiting)))
            break;
        HEPCL_TRY(batch_append(target, &source->waiting, err));
        source->batched_events++;
    }
    return HEPCL_OK;
}

static bool is_exhausted(const batch_source *source)
{
    return source->failure.status != HEPCL_OK ||
           (source->events.has_ended && !has_waiting_event(source));
}

/* The events before one that cannot be read still make a batch. */
static void read_ahead(batch_source *source)
{
    hepcl_error *err = &source->failure;
    workers *pool = source->events.files.workers;
    batch *next = NULL;
    source->is_reading_ahead = true;
    err->status = batch_create(source->events.conditions->chain, pool, &next, err);
    if (next) err->status = fill_batch(source, next, err);
    if (!next || !next->count) {
        batch_release(next);
        return;
    }
    if (next->count > source->most_events) source->most_events = next->count;
    batch_list_append(&source->ahead, next);
    /* The thread that drives the device would only wait for the first batch, so it packs that. */
    if (source->ahead.count > 1 && !source->leaves_packing) task_queue(pool, &next->packing, true);
}

hepcl_status batch_source_next(batch_source *source, batch **out, hepcl_error *err)
{
    /* Copying a batch takes one core about as long as a GPU needs for four. */
    enum { MOST_AHEAD = 6, MOST_ROWS_AHEAD = 1 << 22 };
    const size_t threads = source->leaves_packing ? 0 : source->events.files.workers->count,
                 wanted = threads < MOST_AHEAD ? threads / 2 + 1 : MOST_AHEAD;
    while (source->ahead.count < wanted && source->ahead.rows < MOST_ROWS_AHEAD &&
           !is_exhausted(source))
        read_ahead(source);
    *out = batch_list_pop(&source->ahead);
    if (*out || source->failure.status == HEPCL_OK) return HEPCL_OK;
    if (err) *err = source->failure;
    return source->failure.status;
}

void batch_source_close(batch_source *source)
{
    while (source->first_doubt) drop_first_doubt(source);
    batch_list_clear(&source->ahead);
    stream_event_release(&source->waiting);
    input_events_close(&source->events);
}
