/* A worker reads a part of a file at a time. Different files are read at once, and so are the parts
   of an HDF5 file. Those of a CSV file follow each other, but its reader has threads of its own.
   Which of a file's events a shard has depends on the files before, so its first part only opens
   it. */
#include "cli/events.h"

#include "base/file_names.h"

#include <stdlib.h>
#include <string.h>

enum { PART_ROWS = 1 << 16, PART_EVENTS = 64, LARGE_FILE_BYTES = 1 << 25 };

struct file_part {
    task reading;
    const event_source *source;
    size_t file;
    hepcl_reader *reader; /* the first part opens it */
    size_t first, wanted; /* events; wanted is 0 for those that come next */
    file_event events[PART_EVENTS];
    size_t count, taken, rows;
    bool is_last;
    file_part *next;
};

static hepcl_status open_reader(file_part *own, hepcl_error *err)
{
    const event_source *source = own->source;
    hepcl_reader_options options = source->reading;
    options.event = own->file;
    struct stat about;
    if (!source->wanted.count && source->crew->count && source->file_count >= source->crew->count &&
        is_regular_input(source->files[own->file], &about) && about.st_size < LARGE_FILE_BYTES)
        options.threads = 1;
    return hepcl_reader_open(source->files[own->file], source->spec, &options, &own->reader, err);
}

/* From one event that is read by its place to the next. */
static size_t step_of(const event_source *source)
{
    return source->wanted.count ? source->wanted.count : 1;
}

static hepcl_status read_part(void *data, hepcl_error *err)
{
    file_part *own = data;
    if (!own->reader) {
        HEPCL_TRY(open_reader(own, err));
        if (own->source->wanted.count) return HEPCL_OK;
    }
    const bool by_place = own->wanted && hepcl_reader_events(own->reader) > 1;
    for (;
         own->wanted ? own->count < own->wanted : own->count < PART_EVENTS && own->rows < PART_ROWS;
         own->count++) {
        file_event *event = &own->events[own->count];
        event->file = own->source->files[own->file];
        event->place = own->first + own->count * (by_place ? step_of(own->source) : 1);
        HEPCL_TRY(by_place
                      ? hepcl_reader_at(own->reader, event->place, &event->rows, &event->id, err)
                      : hepcl_reader_next(own->reader, &event->rows, &event->id, err));
        own->is_last = !event->rows;
        if (own->is_last) break;
        own->rows += hepcl_table_rows(event->rows);
    }
    return HEPCL_OK;
}

static hepcl_status begin_part(event_source *source, part_list *list, file_part wanted,
                               hepcl_error *err)
{
    file_part *own = malloc(sizeof *own);
    if (!own) return FAIL_MEMORY();
    *own = wanted;
    own->source = source;
    own->reading = (task){.run = read_part, .data = own};
    *(list->count++ ? &list->last->next : &list->first) = own;
    list->last = own;
    struct stat about;
    /* A read from a pipe may never end, so no worker gets one. The next part of a CSV file holds up
       all behind it. */
    if (is_regular_input(source->files[own->file], &about))
        task_queue(source->crew, &own->reading, own->reader && !own->wanted);
    return HEPCL_OK;
}

static file_part *pop(part_list *list)
{
    file_part *first = list->first;
    list->first = first->next;
    list->count--;
    return first;
}

static void drop_part(event_source *source, file_part *own)
{
    if (!own) return;
    task_cancel(source->crew, &own->reading);
    for (size_t i = own->taken; i < own->count; i++) hepcl_table_release(own->events[i].rows);
    if (own->reader != source->reader) hepcl_reader_release(own->reader);
    free(own);
}

/* Once the present part is read. */
static hepcl_status begin_further_parts(event_source *source, hepcl_error *err)
{
    const file_part *present = source->present;
    file_part next = {.file = present->file, .reader = source->reader};
    const size_t events = hepcl_reader_events(source->reader), step = step_of(source);
    next.first = present->first + present->count;
    source->file_events = events == SIZE_MAX ? next.first : events;
    if (events == SIZE_MAX)
        return present->is_last ? HEPCL_OK : begin_part(source, &source->parts, next, err);
    if (!present->wanted)
        source->events_asked =
            present->count + (source->wanted.index + step - source->earlier_events % step) % step;
    const size_t fitting = 1 + PART_ROWS * present->count / (present->rows + 1),
                 most = fitting < PART_EVENTS ? fitting : PART_EVENTS;
    while (source->events_asked < events && source->parts.count <= 2 * source->crew->count) {
        next.first = source->events_asked;
        const size_t left = (events - next.first + step - 1) / step;
        next.wanted = left < most ? left : most;
        source->events_asked += next.wanted * step;
        HEPCL_TRY(begin_part(source, &source->parts, next, err));
    }
    return HEPCL_OK;
}

static hepcl_status reach_next_file(event_source *source, hepcl_error *err)
{
    if (source->reader && !source->has_ended) print_reader_warnings(source->reader);
    for (; source->files_begun < source->file_count &&
           source->later_files.count <= source->crew->count;
         source->files_begun++)
        HEPCL_TRY(begin_part(source, &source->later_files, (file_part){.file = source->files_begun},
                             err));
    source->has_ended = !source->later_files.count;
    if (source->has_ended) return HEPCL_OK;
    hepcl_reader_release(source->reader);
    source->reader = NULL;
    source->present = pop(&source->later_files);
    source->files_reached++;
    source->earlier_events += source->file_events;
    return HEPCL_OK;
}

/* Leaves the present part null after the last. A part's error comes after its events. */
static hepcl_status reach_next_part(event_source *source, hepcl_error *err)
{
    if (source->present) HEPCL_TRY(task_finish(source->crew, &source->present->reading, err));
    drop_part(source, source->present);
    source->present = source->parts.count ? pop(&source->parts) : NULL;
    HEPCL_TRY(check_interrupt(err));
    if (!source->present) HEPCL_TRY(reach_next_file(source, err));
    if (!source->present) return HEPCL_OK;
    const hepcl_status status = task_finish(source->crew, &source->present->reading, NULL);
    source->reader = source->present->reader;
    return status == HEPCL_OK ? begin_further_parts(source, err) : HEPCL_OK;
}

hepcl_status events_next(event_source *source, file_event *out, hepcl_error *err)
{
    for (;;) {
        *out = (file_event){0};
        while (!source->present || source->present->taken == source->present->count) {
            HEPCL_TRY(reach_next_part(source, err));
            if (!source->present) return HEPCL_OK;
        }
        *out = source->present->events[source->present->taken++];
        out->place += source->earlier_events;
        if (out->place % step_of(source) == source->wanted.index) return HEPCL_OK;
        hepcl_table_release(out->rows);
    }
}

void events_close(event_source *source)
{
    drop_part(source, source->present);
    while (source->parts.count) drop_part(source, pop(&source->parts));
    while (source->later_files.count) drop_part(source, pop(&source->later_files));
    hepcl_reader_release(source->reader);
}
