/* What the readers of both formats share. */
#ifndef HEPCL_IO_READER_H
#define HEPCL_IO_READER_H

#include "io/any_columns.h"
#include "io/columns.h"
#include "model/event_columns.h"
#include "model/event_identity.h"

#include <hepcl/io.h>

#include <stdatomic.h>

enum { MAX_WARNINGS = 5, GEOMETRY_VOLUME_SHIFT = 56 };

/* The fields that place a row and are no columns of its table. Each may be NO_FIELD. */
enum {
    FIELD_EVENT,
    FIELD_RUN,
    FIELD_LUMI,
    FIELD_SERIES, /* or else the column of ROLE_DOUBTFUL */
    FIELD_VOLUME,
    FIELD_GEOMETRY,
    FIELD_ID,
    FIELD_SHARD,
    PLACING_FIELDS
};

typedef struct event_key {
    event_identity identity;
    uint64_t shard_place; /* tells apart a shard's events from files that repeat numbers */
} event_key;

struct hepcl_reader {
    csv_file csv; /* of an HDF5 file, only the path and a header that names its values */
    any_columns all;
    column_reader event; /* its store has the columns of every table, and in CSV the rows so far */
    size_t name_column, fields[PLACING_FIELDS];
    uint32_t *volumes;
    size_t volume_count, threads;
    uint64_t max_rows, file_event;

    const char *event_column; /* the user's choice; valid only while the file is being opened */
    bool doubts_events;       /* FIELD_SERIES has the column of ROLE_DOUBTFUL */
    event_set seen;
    event_identity latest; /* of those seen */
    atomic_uint_least64_t file_rows, selected_rows;
    hepcl_error warnings[MAX_WARNINGS];
    size_t warning_count;
    bool warned_of_selection;

    struct plain_rows *plain;
    bool has_row, ended; /* the row belongs to the next event */
    struct h5_input *h5; /* null for CSV */
    size_t next_event;
};

/* reader.c */

/* Once the header is there. */
hepcl_status reader_find_columns(hepcl_reader *reader, const hepcl_table_spec *spec,
                                 const char *id_column, hepcl_error *err);
/* Whether a field could give the event: it holds a whole number up to `most`. */
typedef bool field_test(hepcl_reader *reader, size_t field, uint64_t most);
/* Finds the fields that give the event. `names` is from header_names, and spec may be null. The
   names of the event's number, run and block become null. */
hepcl_status reader_find_event_fields(hepcl_reader *reader, const char **names,
                                      const hepcl_table_spec *spec, const char *id_column,
                                      field_test *is_whole, hepcl_error *err);
/* Refuses an event that was there before. */
hepcl_status reader_note_event(hepcl_reader *reader, event_key key, uint64_t line,
                               hepcl_error *err);
hepcl_status reader_fail_max_rows(const hepcl_reader *reader, uint64_t line, uint64_t event,
                                  hepcl_error *err);
/* A zeroed table with the columns of the store, and row_line. */
hepcl_status reader_make_table(const hepcl_reader *reader, size_t rows, hepcl_table **out,
                               hepcl_error *err);
warning_sink reader_warnings(hepcl_reader *reader);

static inline uint64_t largest_in_role(const hepcl_reader *reader, size_t role)
{
    if (role == FIELD_ID) return largest_of(reader->event.store.columns[reader->name_column].type);
    return role == FIELD_RUN || role == FIELD_LUMI ? UINT32_MAX : UINT64_MAX;
}

static inline bool reader_selects(const hepcl_reader *reader, uint64_t volume)
{
    bool selected = !reader->volume_count;
    for (size_t i = 0; i < reader->volume_count; i++) selected |= reader->volumes[i] == volume;
    return selected;
}

static inline bool same_event(const event_key *a, const event_key *b)
{
    return is_same_event(&a->identity, &b->identity) && a->shard_place == b->shard_place;
}

/* csv_events.c */

hepcl_status csv_events_open(hepcl_reader *reader, const char *path, const hepcl_table_spec *spec,
                             const char *id_column, hepcl_error *err);
hepcl_status csv_events_next(hepcl_reader *reader, hepcl_table **out, hepcl_event_id *event,
                             hepcl_error *err);

#endif
