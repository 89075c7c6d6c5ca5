#include "cli/event_pairs.h"

#include <stdlib.h>

/* The reader counts from here in a file without numbers. */
#define UNNUMBERED (UINT64_MAX - UINT32_MAX)

struct waiting_event {
    hepcl_event_id id;
    uint64_t place;
    hepcl_table *rows;
    waiting_event *next;
};

hepcl_status paired_file_open(paired_file *own, const char *path, hepcl_error *err)
{
    const hepcl_reader_options options = {.size = sizeof options, .event = UNNUMBERED};
    return hepcl_reader_open(path, NULL, &options, &own->reader, err);
}

static void drop(waiting_event **link)
{
    waiting_event *event = *link;
    *link = event->next;
    hepcl_table_release(event->rows);
    free(event);
}

void paired_file_close(paired_file *own)
{
    while (own->waiting) drop(&own->waiting);
    hepcl_reader_release(own->reader);
}

static bool is_same_event(const waiting_event *a, const waiting_event *b)
{
    if (a->id.number >= UNNUMBERED || b->id.number >= UNNUMBERED) return a->place == b->place;
    return a->id.number == b->id.number &&
           (!a->id.has_run || !b->id.has_run || a->id.run == b->id.run) &&
           (!a->id.has_lumi || !b->id.has_lumi || a->id.lumi == b->id.lumi);
}

static uint64_t number_of(const waiting_event *a, const waiting_event *b)
{
    return a->id.number < UNNUMBERED   ? a->id.number
           : b->id.number < UNNUMBERED ? b->id.number
                                       : a->place;
}

static hepcl_status read_event(paired_file files[2], size_t side, pair_visitor *visit, void *data,
                               hepcl_error *err)
{
    paired_file *own = &files[side];
    waiting_event **link = &own->waiting;
    while (*link) link = &(*link)->next;
    waiting_event *event = *link = calloc(1, sizeof *event);
    if (!event) return FAIL_MEMORY();
    event->place = own->events_read++;
    HEPCL_TRY(hepcl_reader_next(own->reader, &event->rows, &event->id, err));
    own->has_ended = !event->rows;
    if (own->has_ended) {
        print_reader_warnings(own->reader);
        drop(link);
        return HEPCL_OK;
    }
    waiting_event **twin = &files[!side].waiting;
    while (*twin && !is_same_event(event, *twin)) twin = &(*twin)->next;
    if (!*twin) return HEPCL_OK;
    const hepcl_table *tables[2];
    tables[side] = event->rows;
    tables[!side] = (*twin)->rows;
    HEPCL_TRY(visit(data, number_of(event, *twin), tables, err));
    drop(link);
    drop(twin);
    return HEPCL_OK;
}

hepcl_status visit_event_pairs(paired_file files[2], pair_visitor *visit, void *data,
                               hepcl_error *err)
{
    for (size_t side = 0;
         !files[0].has_ended || !files[1].has_ended || files[0].waiting || files[1].waiting;
         side = !side) {
        if (!files[side].has_ended) HEPCL_TRY(read_event(files, side, visit, data, err));
        for (waiting_event **lone = &files[side].waiting; files[!side].has_ended && *lone;
             drop(lone)) {
            const hepcl_table *tables[2] = {0};
            tables[side] = (*lone)->rows;
            HEPCL_TRY(visit(data, number_of(*lone, *lone), tables, err));
        }
    }
    return HEPCL_OK;
}
