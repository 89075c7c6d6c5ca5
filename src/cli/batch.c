#include "cli/batch.h"

#include <stdlib.h>
#include <string.h>

static hepcl_status open_next_file(batch_source *source, hepcl_error *err)
{
    const run_options *options = source->options;
    const hepcl_reader_options wanted = {.size = sizeof wanted,
                                         .volumes = options->volumes.at,
                                         .volume_count = options->volumes.count,
                                         .id_column = options->id_column,
                                         .event = source->files_opened,
                                         .max_rows = options->max_rows};
    return hepcl_reader_open(options->files[source->files_opened++], source->spec, &wanted,
                             &source->reader, err);
}

/* Leaves the event's rows null after the last file. */
static hepcl_status read_event(batch_source *source, batch_event *event, hepcl_error *err)
{
    while (source->reader || source->files_opened < source->options->file_count) {
        HEPCL_TRY(check_interrupt(err));
        if (!source->reader) HEPCL_TRY(open_next_file(source, err));
        event->file = source->options->files[source->files_opened - 1];
        HEPCL_TRY(hepcl_reader_next(source->reader, &event->rows, &event->id, err));
        if (event->rows)
            return calendar_place(source->conditions, event->file, &event->id, &event->key,
                                  &event->conditions, err);
        print_reader_warnings(source->reader);
        hepcl_reader_release(source->reader);
        source->reader = NULL;
    }
    return HEPCL_OK;
}

static bool may_share_job(const hepcl_table_spec *spec, const batch_event *a, const batch_event *b)
{
    for (size_t i = 0; i < spec->column_count; i++) {
        const hepcl_column *first = hepcl_table_find(a->rows, spec->columns[i].name);
        const hepcl_column *second = hepcl_table_find(b->rows, spec->columns[i].name);
        if (first && second && first->width != second->width) return false;
    }
    return same_identity(a->conditions, b->conditions);
}

static hepcl_status read_events(batch_source *source, batch *own, hepcl_error *err)
{
    for (size_t capacity = 0; own->count < source->options->batch; own->count++) {
        if (own->count == capacity) {
            capacity = 2 * capacity + 1;
            batch_event *grown = realloc(own->events, capacity * sizeof *grown);
            if (!grown) return FAIL_MEMORY();
            own->events = grown;
        }
        batch_event *next = &source->waiting;
        if (!next->rows) HEPCL_TRY(read_event(source, next, err));
        if (!next->rows || (own->count && !may_share_job(source->spec, own->events, next))) break;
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
    for (size_t i = 0; i < source->spec->column_count; i++) {
        const hepcl_column *found = NULL;
        for (size_t e = 0; !found && e < own->count; e++)
            found = hepcl_table_find(own->events[e].rows, source->spec->columns[i].name);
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

hepcl_status batch_read(batch_source *source, batch **out, hepcl_error *err)
{
    *out = NULL;
    batch *own = calloc(1, sizeof *own);
    if (!own) return FAIL_MEMORY();
    hepcl_status status = read_events(source, own, err);
    if (status == HEPCL_OK && own->count) {
        uint32_t *offsets = calloc(own->count + 1, sizeof *offsets);
        status = offsets ? join_events(source, own, offsets, err) : FAIL_MEMORY();
        free(offsets);
    }
    if (status == HEPCL_OK && own->count) *out = own;
    else batch_release(own);
    return status;
}

void batch_source_close(batch_source *source)
{
    hepcl_reader_release(source->reader);
    hepcl_table_release(source->waiting.rows);
}

void batch_release_jobs(batch *own)
{
    for (size_t e = 0; e < own->count; e++) {
        hepcl_job_release(own->events[e].job);
        own->events[e].job = NULL;
    }
}

void batch_release(batch *first)
{
    while (first) {
        batch *own = first;
        first = own->next;
        batch_release_jobs(own);
        for (size_t e = 0; e < own->count; e++) hepcl_table_release(own->events[e].rows);
        hepcl_table_release(own->input);
        free(own->events);
        free(own);
    }
}
