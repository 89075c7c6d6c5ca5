#include "cli/batch.h"

#include <stdlib.h>
#include <string.h>

/* Leaves the event's rows null after the last file. */
static hepcl_status read_event(batch_source *source, batch_event *event, hepcl_error *err)
{
    file_event read;
    HEPCL_TRY(events_next(&source->events, &read, err));
    *event =
        (batch_event){.file = read.file, .id = read.id, .place = read.place, .rows = read.rows};
    if (!read.rows) return HEPCL_OK;
    return calendar_place(source->conditions, event->file, &event->id, &event->key,
                          &event->conditions, err);
}

hepcl_status batch_source_peek(batch_source *source, hepcl_event_id *first, hepcl_error *err)
{
    HEPCL_TRY(read_event(source, &source->waiting, err));
    *first = source->waiting.id;
    return HEPCL_OK;
}

static bool may_share_job(const hepcl_table_spec *spec, const batch_event *a, const batch_event *b)
{
    for (size_t i = 0; i < spec->column_count; i++) {
        const hepcl_column *first = hepcl_table_find(a->rows, spec->columns[i].name);
        const hepcl_column *second = hepcl_table_find(b->rows, spec->columns[i].name);
        if (first && second && first->width != second->width) return false;
    }
    return identity_equal(a->conditions, b->conditions);
}

static hepcl_status read_events(batch_source *source, batch *own, hepcl_error *err)
{
    for (size_t capacity = 0;
         own->count < source->limits.batch_events && own->rows < source->limits.batch_rows;
         own->count++) {
        if (own->count == capacity) {
            capacity = 2 * capacity + 1;
            batch_event *grown = realloc(own->events, capacity * sizeof *grown);
            if (!grown) return FAIL_MEMORY();
            own->events = grown;
        }
        batch_event *next = &source->waiting;
        if (!next->rows) HEPCL_TRY(read_event(source, next, err));
        if (!next->rows) break;
        const size_t rows = own->rows + hepcl_table_rows(next->rows);
        if (own->count && (rows > source->limits.batch_rows ||
                           !may_share_job(source->events.spec, own->events, next)))
            break;
        own->rows = rows;
        own->events[own->count] = *next;
        *next = (batch_event){0};
    }
    return HEPCL_OK;
}

/* An optional column that only some of the events have stays zero in the others. */
static hepcl_status join_events(const batch_source *source, batch *own, uint32_t *offsets,
                                hepcl_error *err)
{
    hepcl_column columns[HEPCL_MAX_SPEC_COLUMNS];
    size_t column_count = 0, rows = 0;
    for (size_t i = 0; i < source->events.spec->column_count; i++) {
        const hepcl_column *found = NULL;
        for (size_t e = 0; !found && e < own->count; e++)
            found = hepcl_table_find(own->events[e].rows, source->events.spec->columns[i].name);
        if (found) columns[column_count++] = *found;
    }
    for (size_t e = 0; e < own->count; e++) {
        rows += hepcl_table_rows(own->events[e].rows);
        offsets[e + 1] = (uint32_t)rows;
    }
    HEPCL_TRY(hepcl_table_create(source->context, columns, column_count, rows, own->count,
                                 &own->input, err));
    for (size_t i = 0; i < column_count; i++) {
        char *to = hepcl_table_data(own->input, columns[i].name);
        for (size_t e = 0; e < own->count; e++) {
            const hepcl_column *from = hepcl_table_find(own->events[e].rows, columns[i].name);
            if (from)
                memcpy(to + offsets[e] * from->stride, from->data,
                       (offsets[e + 1] - offsets[e]) * from->stride);
        }
    }
    return hepcl_table_set_events(own->input, offsets, own->count, err);
}

static hepcl_status join(void *data, hepcl_error *err)
{
    batch *own = data;
    uint32_t *offsets = calloc(own->count + 1, sizeof *offsets);
    const hepcl_status status =
        offsets ? join_events(own->source, own, offsets, err) : FAIL_MEMORY();
    free(offsets);
    return status;
}

/* Returns whether there was one more. */
static bool read_ahead(batch_source *source)
{
    hepcl_error *err = &source->failure;
    if (err->status != HEPCL_OK) return false;
    batch *own = calloc(1, sizeof *own);
    if (own) *own = (batch){.source = source, .joining = {.run = join, .data = own}};
    err->status = own ? read_events(source, own, err) : FAIL_MEMORY();
    if (!own || !own->count) {
        batch_release(own);
        return false;
    }
    *(source->batches_ahead++ ? &source->last_ahead->next : &source->first_ahead) = own;
    source->last_ahead = own;
    source->rows_ahead += own->rows;
    if (own->count > source->most_events) source->most_events = own->count;
    task_queue(source->events.workers, &own->joining, true);
    return true;
}

hepcl_status batch_read(batch_source *source, batch **out, hepcl_error *err)
{
    /* Copying a batch takes one core about as long as a GPU needs for four. */
    enum { MOST_AHEAD = 6, MOST_ROWS_AHEAD = 1 << 22 };
    const size_t workers = source->events.workers->count,
                 wanted = workers < MOST_AHEAD ? workers / 2 + 1 : MOST_AHEAD;
    while (source->batches_ahead < wanted && source->rows_ahead < MOST_ROWS_AHEAD &&
           read_ahead(source)) {
    }
    batch *own = *out = source->first_ahead;
    if (!own) {
        if (source->failure.status != HEPCL_OK) *err = source->failure;
        return source->failure.status;
    }
    source->first_ahead = own->next;
    own->next = NULL;
    source->batches_ahead--;
    source->rows_ahead -= own->rows;
    const hepcl_status status = task_finish(source->events.workers, &own->joining, err);
    if (status == HEPCL_OK) return status;
    batch_release(own);
    *out = NULL;
    return status;
}

void batch_source_close(batch_source *source)
{
    batch_release(source->first_ahead);
    hepcl_table_release(source->waiting.rows);
    events_close(&source->events);
}

void batch_release_jobs(batch *own)
{
    for (size_t e = 0; e < own->count; e++) {
        hepcl_job_release(own->events[e].job);
        own->events[e].job = NULL;
    }
}

void batch_release_results(batch *own)
{
    for (size_t e = 0; e < own->count; e++) {
        hepcl_table_release(own->events[e].result);
        own->events[e].result = NULL;
    }
}

void batch_release(batch *first)
{
    while (first) {
        batch *own = first;
        first = own->next;
        task_cancel(own->source->events.workers, &own->joining);
        batch_release_jobs(own);
        batch_release_results(own);
        for (size_t e = 0; e < own->count; e++) hepcl_table_release(own->events[e].rows);
        hepcl_table_release(own->input);
        free(own->events);
        free(own);
    }
}
