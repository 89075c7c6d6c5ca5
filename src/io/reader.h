/* The reader's state and steps that every format shares. */
#ifndef HEPCL_IO_READER_H
#define HEPCL_IO_READER_H

#include "base/warnings.h"
#include "io/all_columns.h"
#include "io/formats.h"
#include "io/hit_modules.h"
#include "model/event_columns.h"
#include "model/event_identity.h"
#include "model/volumes.h"

#include <stdatomic.h>

enum { MAX_WARNINGS = 5 };

/* The values that place a row, and need not be columns of its table. */
typedef enum placing_role {
    PLACING_EVENT,
    PLACING_RUN,
    PLACING_LUMI,
    PLACING_SERIES, /* or else the column of ROLE_DOUBTFUL */
    PLACING_VOLUME,
    PLACING_LAYER,
    PLACING_ID,
    PLACING_SHARD,
    PLACING_ROLES
} placing_role;

typedef struct event_key {
    event_identity identity;
    uint64_t shard_place; /* tells apart a shard's events from files that repeat numbers */
} event_key;

struct hepcl_reader {
    const file_format *format;
    void *state;                  /* the format's */
    const hepcl_table_spec *spec; /* null if the reader takes all the file's columns */
    /* The user's choices, which are valid only while the file is being opened. */
    const char *event_column, *rename, *units;
    uint32_t *volumes;
    size_t volume_count, threads;
    uint64_t max_rows, file_event;

    field_set fields;
    const char **renamed; /* the names of the fields, if the user has changed any */
    all_columns all;
    table_match match;
    hit_modules *hit_modules; /* null unless another file gives the modules */
    field_value placing[PLACING_ROLES];
    value_bits volume_bits, layer_bits; /* of PLACING_VOLUME and PLACING_LAYER */
    bool doubts_events;                 /* PLACING_SERIES has the column of ROLE_DOUBTFUL */

    size_t next_event; /* for a format that is read by place */
    event_set seen;
    event_identity latest; /* of those seen */
    atomic_uint_least64_t file_rows, selected_rows;
    hepcl_error warnings[MAX_WARNINGS];
    size_t warning_count;
    bool warned_of_selection;
};

/* Whether a field could give the event, since it holds whole numbers up to `most`. */
typedef bool field_test(const hepcl_reader *reader, size_t field, uint64_t most);

/* Fills the roles from PLACING_EVENT to PLACING_SERIES. */
hepcl_status reader_find_event_fields(hepcl_reader *reader, field_test *is_whole, hepcl_error *err);

/* Whether the field has the event's number, run or block, and so is none of the file's columns. */
bool reader_takes_for_event(const hepcl_reader *reader, size_t field);

/* Refuses an event that the file has had before. */
hepcl_status reader_note_event(hepcl_reader *reader, event_key key, uint64_t line,
                               hepcl_error *err);
hepcl_status reader_fail_max_rows(const hepcl_reader *reader, uint64_t line, uint64_t event,
                                  hepcl_error *err);

/* A zeroed table with the matched columns, and then row_name and row_line. */
hepcl_status reader_make_table(const hepcl_reader *reader, size_t rows, hepcl_table **out,
                               hepcl_error *err);
warning_sink reader_warnings(hepcl_reader *reader);

static inline bool reader_has(const hepcl_reader *reader, placing_role role)
{
    return reader->placing[role].field != NO_FIELD;
}

/* A row that is marked as malformed may have a negative id. */
static inline hepcl_type row_name_type(const hepcl_reader *reader)
{
    return reader->match.marks_rows ? HEPCL_I64 : HEPCL_U64;
}

static inline uint64_t largest_in_role(const hepcl_reader *reader, placing_role role)
{
    if (role == PLACING_ID && reader->match.marks_rows) return INT64_MAX;
    return role == PLACING_RUN || role == PLACING_LUMI ? UINT32_MAX : UINT64_MAX;
}

/* Takes a row's values of PLACING_VOLUME and PLACING_LAYER. */
static inline bool reader_selects(const hepcl_reader *reader, uint64_t volume, uint64_t layer)
{
    return !reader->volume_count ||
           is_among_volumes(volume >> reader->volume_bits.shift & reader->volume_bits.mask,
                            layer >> reader->layer_bits.shift & reader->layer_bits.mask,
                            reader->volumes, reader->volume_count);
}

static inline bool same_event(const event_key *a, const event_key *b)
{
    return is_same_event(&a->identity, &b->identity) && a->shard_place == b->shard_place;
}

#endif
