/* Reads ahead in files until the event that the leader asks for turns up. */
#include "stream/event_matching.h"

#include "base/checks.h"
#include "base/file_names.h"

#include <stdlib.h>

/* A search for an event that the files lack would load all the rest. So once this much waits, the
   files are read through a second time, only to list their events. */
enum { MOST_WAITING_EVENTS = 1 << 10, MOST_WAITING_ROWS = 1 << 16 };

/* Goes through the events of the files in their order. */
typedef struct file_cursor {
    hepcl_reader *reader;
    size_t file;
    bool has_numbers, has_ended;
    warning_sink doubts;
} file_cursor;

struct event_matcher {
    matched_files files;
    file_cursor cursor;
    event_queue queue;
    size_t waiting_rows;
    bool can_read_twice, has_listed;
    event_set listed;
};

static hepcl_status open_file(const matched_files *files, file_cursor *cursor, hepcl_error *err)
{
    const char *path = files->paths[cursor->file];
    hepcl_reader_options options = files->reading;
    options.size = sizeof options;
    /* Behind files with numbers, one without is numbered by its place, as the leader's would be. */
    options.event = cursor->has_numbers ? cursor->file : UNNUMBERED;
    const hepcl_status status = reader_open_with(files->supplier, cursor->file, path, files->spec,
                                                 &options, &cursor->reader, err);
    struct stat about;
    if (status != HEPCL_E_INPUT || !options.event_column || !is_regular_input(path, &about))
        return status;
    options.event_column = NULL;
    return reader_open_with(files->supplier, cursor->file, path, files->spec, &options,
                            &cursor->reader, err);
}

/* Leaves the rows null after the last event. The last reader stays open for its columns. */
static hepcl_status read_event(const matched_files *files, file_cursor *cursor, hepcl_table **rows,
                               hepcl_event_id *id, hepcl_error *err)
{
    *rows = NULL;
    while (!cursor->has_ended) {
        HEPCL_TRY(hepcl_reader_next(cursor->reader, rows, id, err));
        if (*rows) {
            cursor->has_numbers |= id->number < UNNUMBERED;
            return HEPCL_OK;
        }
        pass_on_reader_warnings(cursor->reader, cursor->doubts);
        cursor->has_ended = cursor->file + 1 == files->count;
        if (cursor->has_ended) break;
        hepcl_reader_release(cursor->reader);
        cursor->reader = NULL;
        cursor->file++;
        HEPCL_TRY(open_file(files, cursor, err));
    }
    return HEPCL_OK;
}

hepcl_status event_matcher_open(const matched_files *files, event_matcher **out, hepcl_error *err)
{
    event_matcher *matcher = *out = malloc(sizeof *matcher);
    if (!matcher) return FAIL_HOST_MEMORY(err);
    *matcher = (event_matcher){
        .files = *files,
        .cursor.doubts = files->doubts,
        .queue = {files->count == 1 || !files->spec ? *files->paths : files->spec->name,
                  .leader_name = files->leader_name},
        .can_read_twice = true};
    struct stat about;
    for (size_t i = 0; i < files->count; i++)
        matcher->can_read_twice &= is_regular_input(files->paths[i], &about);
    return open_file(files, &matcher->cursor, err);
}

hepcl_reader *event_matcher_reader(const event_matcher *matcher)
{
    return matcher->cursor.reader;
}

/* Does nothing after the last event. */
static hepcl_status queue_next_event(event_matcher *matcher, hepcl_error *err)
{
    hepcl_table *rows = NULL;
    hepcl_event_id id;
    HEPCL_TRY(read_event(&matcher->files, &matcher->cursor, &rows, &id, err));
    if (!rows) return HEPCL_OK;
    const bool is_skipped = matcher->files.skips_empty_events && !hepcl_table_rows(rows);
    matcher->waiting_rows += hepcl_table_rows(rows);
    const hepcl_status status =
        event_queue_add(&matcher->queue, &id, is_skipped ? NULL : rows, err);
    if (is_skipped || status != HEPCL_OK) hepcl_table_release(rows);
    return status;
}

static hepcl_status list_events(event_matcher *matcher, hepcl_error *err)
{
    file_cursor cursor = {0};
    hepcl_status status = open_file(&matcher->files, &cursor, err);
    for (uint64_t place = 0; status == HEPCL_OK; place++) {
        hepcl_table *rows = NULL;
        hepcl_event_id id;
        bool is_new = false;
        status = read_event(&matcher->files, &cursor, &rows, &id, err);
        if (!rows) break;
        if (!matcher->files.skips_empty_events || hepcl_table_rows(rows))
            status = event_set_add(&matcher->listed,
                                   event_queue_identity(&matcher->queue, &id, place), &is_new, err);
        hepcl_table_release(rows);
    }
    hepcl_reader_release(cursor.reader);
    matcher->has_listed = true;
    return status;
}

hepcl_status event_matcher_find(event_matcher *matcher, const hepcl_event_id *leading,
                                uint64_t place, hepcl_table **out, hepcl_error *err)
{
    event_queue *queue = &matcher->queue;
    *out = NULL;
    for (;;) {
        void *rows = NULL;
        HEPCL_TRY(event_queue_take(queue, leading, place, &rows, err));
        *out = rows;
        if (rows) matcher->waiting_rows -= hepcl_table_rows(rows);
        if (rows || matcher->cursor.has_ended) return HEPCL_OK;
        if (matcher->can_read_twice && !matcher->has_listed &&
            (queue->waiting > MOST_WAITING_EVENTS || matcher->waiting_rows > MOST_WAITING_ROWS))
            HEPCL_TRY(list_events(matcher, err));
        if (matcher->has_listed &&
            !event_set_has(&matcher->listed, event_queue_identity(queue, leading, place)))
            return HEPCL_OK;
        HEPCL_TRY(queue_next_event(matcher, err));
    }
}

hepcl_status event_matcher_take(event_matcher *matcher, const hepcl_event_id *leading,
                                uint64_t place, hepcl_table **out, hepcl_error *err)
{
    HEPCL_TRY(event_matcher_find(matcher, leading, place, out, err));
    if (*out) return HEPCL_OK;
    HEPCL_TRY(event_queue_check_lacking(&matcher->queue, leading, place, err));
    return hepcl_reader_columns(matcher->cursor.reader, out, err);
}

hepcl_event_id event_matcher_found(const event_matcher *matcher)
{
    return matcher->queue.last_taken;
}

/* Leaves the queue empty only if the files have ended. */
static hepcl_status fill_queue(event_matcher *matcher, hepcl_error *err)
{
    while (!matcher->queue.waiting && !matcher->cursor.has_ended)
        HEPCL_TRY(queue_next_event(matcher, err));
    return HEPCL_OK;
}

hepcl_status event_matcher_next(event_matcher *matcher, hepcl_table **out, hepcl_event_id *id,
                                uint64_t *place, hepcl_error *err)
{
    *out = NULL;
    HEPCL_TRY(fill_queue(matcher, err));
    *out = event_queue_pop(&matcher->queue, id, place);
    return HEPCL_OK;
}

hepcl_status event_matcher_finish(event_matcher *matcher, hepcl_error *err)
{
    HEPCL_TRY(fill_queue(matcher, err));
    return event_queue_check_empty(&matcher->queue, err);
}

uint64_t event_matcher_events(const event_matcher *matcher)
{
    return matcher->queue.added;
}

void event_matcher_close(event_matcher *matcher)
{
    if (!matcher) return;
    file_cursor *cursor = &matcher->cursor;
    if (cursor->reader && !cursor->has_ended)
        pass_on_reader_warnings(cursor->reader, cursor->doubts);
    hepcl_reader_release(cursor->reader);
    hepcl_event_id id;
    uint64_t place = 0;
    while (matcher->queue.waiting)
        hepcl_table_release(event_queue_pop(&matcher->queue, &id, &place));
    event_queue_free(&matcher->queue);
    event_set_clear(&matcher->listed);
    free(matcher);
}
