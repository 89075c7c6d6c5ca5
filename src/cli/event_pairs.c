#include "cli/event_pairs.h"

#include <stdlib.h>

struct waiting_event {
    hepcl_event_id id;
    uint64_t place;
    hepcl_table *rows;         /* null once it has met its twin */
    waiting_event *next;       /* in the order of the file */
    waiting_event *next_alike; /* in the ring of the waiting events of its number */
};

hepcl_status paired_file_open(paired_file *file, const char *path, const char *event_column,
                              hepcl_error *err)
{
    const hepcl_reader_options options = {
        .size = sizeof options, .event = UNNUMBERED, .event_column = event_column};
    return open_reader_with_optional_event_column(path, NULL, options, &file->reader, err);
}

static void drop_first(paired_file *file)
{
    waiting_event *event = file->first;
    file->first = event->next;
    hepcl_table_release(event->rows);
    free(event);
}

void paired_file_close(paired_file *file)
{
    while (file->first) drop_first(file);
    event_map_clear(&file->waiting);
    hepcl_reader_release(file->reader);
}

static uint64_t number_of(const waiting_event *a, const waiting_event *b)
{
    return a->id.number < UNNUMBERED   ? a->id.number
           : b->id.number < UNNUMBERED ? b->id.number
                                       : a->place;
}

typedef struct pairing {
    paired_file *files;
    pair_visitor *visit;
    void *data;
    /* What both files tell of their events */
    bool by_number, by_run, by_lumi;
} pairing;

/* Appends the file's next event to its list, or notes that the file has ended. */
static hepcl_status read_event(paired_file *file, hepcl_error *err)
{
    waiting_event *event = calloc(1, sizeof *event);
    if (!event) return FAIL_MEMORY();
    event->place = file->events_read++;
    const hepcl_status status = hepcl_reader_next(file->reader, &event->rows, &event->id, err);
    file->has_ended = !event->rows;
    if (file->has_ended) {
        free(event);
        if (status == HEPCL_OK) print_reader_warnings(file->reader);
        return status;
    }
    *(file->first ? &file->last->next : &file->first) = event;
    file->last = event;
    return HEPCL_OK;
}

static waiting_event *event_in(uint64_t word)
{
    return (waiting_event *)(uintptr_t)word; /* NOLINT(performance-no-int-to-ptr) */
}

/* Files may repeat a number. Its events then wait in a ring, of which the map has the latest. */
static void join_ring(uint64_t *latest, waiting_event *event)
{
    waiting_event *before = *latest ? event_in(*latest) : event;
    event->next_alike = *latest ? before->next_alike : event;
    before->next_alike = event;
    *latest = (uintptr_t)event;
}

static waiting_event *take_earliest(uint64_t *latest)
{
    waiting_event *last = event_in(*latest), *earliest = last->next_alike;
    last->next_alike = earliest->next_alike;
    if (earliest == last) *latest = 0;
    return earliest;
}

static hepcl_status visit_alone(const pairing *pairs, size_t side, waiting_event *event,
                                hepcl_error *err)
{
    const hepcl_table *tables[2] = {0};
    tables[side] = event->rows;
    HEPCL_TRY(pairs->visit(pairs->data, number_of(event, event), tables, err));
    hepcl_table_release(event->rows);
    event->rows = NULL;
    return HEPCL_OK;
}

/* Visits the file's last event with its twin, or leaves it waiting for that. */
static hepcl_status pair_last(const pairing *pairs, size_t side, hepcl_error *err)
{
    paired_file *file = &pairs->files[side], *other = &pairs->files[!side];
    waiting_event *event = file->last;
    /* CSV lacks an event without rows, which would take the twin of a later one of its number. */
    if (!hepcl_table_rows(event->rows)) return visit_alone(pairs, side, event, err);
    const event_identity identity = {.number = pairs->by_number ? event->id.number : event->place,
                                     .run = pairs->by_run ? event->id.run : 0,
                                     .lumi = pairs->by_lumi ? event->id.lumi : 0};
    uint64_t *word = NULL;
    if (!event_map_get(&other->waiting, identity)) {
        if (other->has_ended) return HEPCL_OK;
        HEPCL_TRY(event_map_at(&file->waiting, identity, &word, err));
        join_ring(word, event);
        return HEPCL_OK;
    }
    HEPCL_TRY(event_map_at(&other->waiting, identity, &word, err));
    waiting_event *twin = take_earliest(word);
    const hepcl_table *tables[2];
    tables[side] = event->rows;
    tables[!side] = twin->rows;
    HEPCL_TRY(pairs->visit(pairs->data, number_of(event, twin), tables, err));
    hepcl_table_release(event->rows);
    hepcl_table_release(twin->rows);
    event->rows = twin->rows = NULL;
    return HEPCL_OK;
}

/* Drops the leading events that are paired, and visits those that no longer can be. */
static hepcl_status drop_settled(const pairing *pairs, size_t side, hepcl_error *err)
{
    paired_file *file = &pairs->files[side];
    for (; file->first && (!file->first->rows || pairs->files[!side].has_ended); drop_first(file))
        if (file->first->rows) HEPCL_TRY(visit_alone(pairs, side, file->first, err));
    if (!file->first) event_map_clear(&file->waiting);
    return HEPCL_OK;
}

hepcl_status visit_event_pairs(paired_file files[2], pair_visitor *visit, void *data,
                               hepcl_error *err)
{
    pairing pairs = {.files = files, .visit = visit, .data = data};
    for (bool is_first = true; !files[0].has_ended || !files[1].has_ended; is_first = false) {
        for (size_t side = 0; side < 2; side++)
            if (!files[side].has_ended) HEPCL_TRY(read_event(&files[side], err));
        if (is_first && files[0].first && files[1].first) {
            const hepcl_event_id *a = &files[0].first->id, *b = &files[1].first->id;
            pairs.by_number = a->number < UNNUMBERED && b->number < UNNUMBERED;
            pairs.by_run = pairs.by_number && a->has_run && b->has_run;
            pairs.by_lumi = pairs.by_number && a->has_lumi && b->has_lumi;
        }
        for (size_t side = 0; side < 2; side++)
            if (!files[side].has_ended) HEPCL_TRY(pair_last(&pairs, side, err));
        for (size_t side = 0; side < 2; side++) HEPCL_TRY(drop_settled(&pairs, side, err));
    }
    return HEPCL_OK;
}
