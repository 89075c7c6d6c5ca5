/* A worker reads a part of a file at a time. Different files are read at once, and so are the parts
   of a file with random access. The parts of any other file follow each other, but its reader has
   threads of its own. */
#include "stream/file_events.h"

#include "base/checks.h"
#include "base/file_names.h"

#include <stdlib.h>
#include <string.h>

enum { PART_ROWS = 1 << 16, PART_EVENTS = 64, LARGE_FILE_BYTES = 1 << 25 };

struct file_part {
    task reading;
    const event_source *source;
    size_t file;
    hepcl_reader *reader; /* the first part of a file opens it */
    size_t first, wanted; /* events; if `wanted` is 0, the part takes those that come next */
    file_event events[PART_EVENTS];
    size_t count, taken, rows;
    bool is_last;
    file_part *next;
};

static hepcl_status open_reader(file_part *part, hepcl_error *err)
{
    const event_source *source = part->source;
    hepcl_reader_options options = source->reading;
    options.event = source->piece.first_file + part->file;
    /* With a small file for each worker, further threads would only be in the way. */
    struct stat about;
    if (!source->shard.count && source->workers->count &&
        source->file_count >= source->workers->count &&
        is_regular_input(source->files[part->file], &about) && about.st_size < LARGE_FILE_BYTES)
        options.threads = 1;
    return reader_open_with(source->supplier, part->file, source->files[part->file], source->spec,
                            &options, &part->reader, err);
}

/* The distance from one wanted event to the next. */
static size_t step_of(const event_source *source)
{
    return source->shard.count ? source->shard.count : 1;
}

static hepcl_status read_part(void *data, hepcl_error *err)
{
    file_part *part = data;
    if (!part->reader) {
        HEPCL_TRY(open_reader(part, err));
        /* Which of the file's events are wanted is decided once the files before it are counted. */
        if (part->source->shard.count || part->source->piece.end_event) return HEPCL_OK;
    }
    const bool by_place = part->wanted && hepcl_reader_events(part->reader) > 1;
    for (; part->wanted ? part->count < part->wanted
                        : part->count < PART_EVENTS && part->rows < PART_ROWS;
         part->count++) {
        file_event *event = &part->events[part->count];
        event->file = part->source->files[part->file];
        event->place = part->first + part->count * (by_place ? step_of(part->source) : 1);
        HEPCL_TRY(by_place
                      ? hepcl_reader_at(part->reader, event->place, &event->rows, &event->id, err)
                      : hepcl_reader_next(part->reader, &event->rows, &event->id, err));
        part->is_last = !event->rows;
        if (part->is_last) break;
        part->rows += hepcl_table_rows(event->rows);
    }
    return HEPCL_OK;
}

static hepcl_status begin_part(event_source *source, part_list *list, file_part wanted,
                               hepcl_error *err)
{
    file_part *part = malloc(sizeof *part);
    if (!part) return FAIL_HOST_MEMORY(err);
    *part = wanted;
    part->source = source;
    part->reading = (task){.run = read_part, .data = part};
    *(list->count++ ? &list->last->next : &list->first) = part;
    list->last = part;
    struct stat about;
    /* A read from a pipe may never end, so no worker gets one, and a supplier needs the caller's
       thread. A part that continues a file is urgent, since the file's later parts cannot begin
       before it ends. */
    if (!source->supplier && is_regular_input(source->files[part->file], &about))
        task_queue(source->workers, &part->reading, part->reader && !part->wanted);
    return HEPCL_OK;
}

static file_part *pop(part_list *list)
{
    file_part *first = list->first;
    list->first = first->next;
    list->count--;
    return first;
}

static void drop_part(event_source *source, file_part *part)
{
    if (!part) return;
    task_cancel(source->workers, &part->reading);
    for (size_t i = part->taken; i < part->count; i++) hepcl_table_release(part->events[i].rows);
    if (part->reader != source->reader) hepcl_reader_release(part->reader);
    free(part);
}

/* Queues more parts of the present file, once its present part has been read. */
static hepcl_status begin_further_parts(event_source *source, hepcl_error *err)
{
    const file_part *present = source->present;
    file_part next = {.file = present->file, .reader = source->reader};
    const size_t step = step_of(source), end = source->piece.end_event;
    size_t events = hepcl_reader_events(source->reader);
    if (end && end < events) events = end;
    next.first = present->first + present->count;
    source->file_events = events == SIZE_MAX ? next.first : events;
    if (events == SIZE_MAX)
        return present->is_last ? HEPCL_OK : begin_part(source, &source->parts, next, err);
    if (!present->wanted)
        source->events_asked = source->piece.first_event + present->count +
                               (source->shard.index + step - source->earlier_events % step) % step;
    const size_t fitting = 1 + PART_ROWS * present->count / (present->rows + 1),
                 most = fitting < PART_EVENTS ? fitting : PART_EVENTS;
    while (source->events_asked < events && source->parts.count <= 2 * source->workers->count) {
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
    if (source->reader && !source->has_ended)
        pass_on_reader_warnings(source->reader, source->doubts);
    for (; source->files_begun < source->file_count &&
           source->later_files.count <= source->workers->count;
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

/* Leaves the present part null after the last. A part's error is reported only when the events that
   it read before the error have been given. */
static hepcl_status reach_next_part(event_source *source, hepcl_error *err)
{
    if (source->present) HEPCL_TRY(task_finish(source->workers, &source->present->reading, err));
    drop_part(source, source->present);
    source->present = source->parts.count ? pop(&source->parts) : NULL;
    HEPCL_TRY(events_check_interrupt(source, err));
    if (!source->present) HEPCL_TRY(reach_next_file(source, err));
    if (!source->present) return HEPCL_OK;
    const hepcl_status status = task_finish(source->workers, &source->present->reading, NULL);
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
        if (out->place % step_of(source) == source->shard.index) return HEPCL_OK;
        hepcl_table_release(out->rows);
    }
}

uint64_t events_expected(const event_source *source)
{
    const uint64_t present = source->reader ? reader_expected_events(source->reader) : 0;
    const size_t files = source->files_reached - (source->files_reached && !present);
    return files ? (source->earlier_events + present) * source->file_count / files : 0;
}

void events_close(event_source *source)
{
    drop_part(source, source->present);
    while (source->parts.count) drop_part(source, pop(&source->parts));
    while (source->later_files.count) drop_part(source, pop(&source->later_files));
    hepcl_reader_release(source->reader);
}
