#include "io/csv/plain_rows.h"

#include "base/checks.h"
#include "base/workers.h"
#include "io/csv/short_numbers.h"

#include <math.h>
#include <stdlib.h>

enum { SLICE_BYTES = 1 << 18, MOST_FIELDS = 256 };
_Static_assert((int)SLICE_BYTES <= (int)LINE_LIMIT, "no plain line is past the limit");

typedef enum field_kind { SKIPPED, FLOAT, DOUBLE, WHOLE } field_kind;

/* From a field to one value of a column. */
typedef struct move {
    size_t field, column, offset, bytes;
    unsigned shift;
    uint64_t mask;
} move;

/* On cache lines of its own, since a thread writes to it for each row. */
typedef struct slice {
    _Alignas(128) text_span text; /* what is left of it */
    row_store store;              /* its lines count from their run's first */
    plain_run *runs;
    size_t run_count, run_capacity;
    uint64_t lines;
} slice;

struct plain_rows {
    slice slices[MOST_FILE_THREADS];
    workers pool;
    hepcl_reader *reader;
    field_kind kinds[MOST_FIELDS];
    uint64_t most[MOST_FIELDS];
    move moves[MOST_FIELDS];
    size_t move_count;
    bool has_reals;
    size_t slice_count, front_slice, front_run;
    /* Slices behind a row that is not plain are wasted, so their number starts low after one. */
    size_t wanted_slices;
};

/* Returns false if the field is needed as another kind too. */
static bool use_field(plain_rows *own, size_t field, field_kind kind, uint64_t most)
{
    if (own->kinds[field] != SKIPPED && own->kinds[field] != kind) return false;
    if (own->kinds[field] == SKIPPED || most < own->most[field]) own->most[field] = most;
    own->kinds[field] = kind;
    own->has_reals |= kind != WHOLE;
    return true;
}

static bool plan_column(plain_rows *own, size_t index)
{
    const column_reader *columns = &own->reader->event;
    const column_source *source = &columns->sources[index];
    const alias *other = source->made_from;
    const hepcl_type type = columns->store.columns[index].type;
    const size_t bytes = hepcl_type_size(type);
    if (source->count_column ||
        (other && (source->field_count > 1 || other->kind == ALIAS_PRODUCT)))
        return false;
    for (size_t i = 0; i < source->field_count; i++) {
        const size_t field = columns->fields[source->first_field + i];
        const field_kind kind = type == HEPCL_F32 ? FLOAT : type == HEPCL_F64 ? DOUBLE : WHOLE;
        if (own->move_count == MOST_FIELDS ||
            !use_field(own, field, kind, other ? UINT64_MAX : largest_of(type)))
            return false;
        own->moves[own->move_count++] = (move){field,
                                               index,
                                               i * bytes,
                                               bytes,
                                               other ? other->shift : 0,
                                               other ? other->mask : UINT64_MAX};
    }
    return true;
}

static bool plan(plain_rows *own)
{
    const hepcl_reader *reader = own->reader;
    const csv_file *csv = &reader->csv;
    if (!reader->has_row || csv->header.delimiter == ' ' || csv->source.newline != '\n' ||
        csv->header.names.count > MOST_FIELDS)
        return false;
    for (size_t i = 0; i < reader->name_column; i++)
        if (!plan_column(own, i)) return false;
    for (size_t role = 0; role < PLACING_FIELDS; role++)
        if (reader->fields[role] != NO_FIELD &&
            !use_field(own, reader->fields[role], WHOLE, largest_in_role(reader, role)))
            return false;
    return own->move_count;
}

hepcl_status plain_rows_make(hepcl_reader *reader, plain_rows **out, hepcl_error *err)
{
    plain_rows *own = aligned_alloc(_Alignof(plain_rows), sizeof *own);
    if (!own) return FAIL_HOST_MEMORY(err);
    *own = (plain_rows){.reader = reader, .wanted_slices = 1};
    if (!plan(own)) {
        free(own);
        return HEPCL_OK;
    }
    const row_store *store = &reader->event.store;
    for (size_t k = 0; k < reader->threads; k++)
        for (const hepcl_column *each = store->columns; each < store->columns + store->column_count;
             each++)
            rows_add_column(&own->slices[k].store, each->name, each->type, each->width);
    *out = own;
    return HEPCL_OK;
}

void plain_rows_free(plain_rows *own)
{
    if (own) workers_stop(&own->pool);
    for (size_t k = 0; own && k < own->reader->threads; k++) {
        rows_free(&own->slices[k].store);
        free(own->slices[k].runs);
    }
    free(own);
}

/* Returns the field's end, or null if it is not plain. A real gives its bits. */
static inline const char *scan_field(const plain_rows *own, size_t field, const char *at,
                                     const char *end, uint64_t *value)
{
    const char delimiter = own->reader->csv.header.delimiter;
    if (own->kinds[field] == WHOLE) {
        at = scan_short_unsigned(at, end, value);
        return *value <= own->most[field] ? at : NULL;
    }
    if (own->kinds[field] == FLOAT) {
        float real = 0;
        uint32_t bits = 0;
        at = scan_short_float(at, end, &real);
        memcpy(&bits, &real, sizeof bits);
        *value = bits;
        return at;
    }
    if (own->kinds[field] == DOUBLE) {
        double real = 0;
        at = scan_double(at, end, &real);
        memcpy(value, &real, sizeof real);
        return fabs(real) < LEAST_INEXACT_WHOLE ? at : NULL;
    }
    while (*at != delimiter && *at != '\n' && *at != '"') at++;
    return at;
}

/* Returns the start of the next line, or null if this one is not plain. The text ends a line. */
static const char *scan_line(const plain_rows *own, const char *at, const char *end,
                             uint64_t *values)
{
    const csv_header *header = &own->reader->csv.header;
    if (*at == '#' || *at == '/' || *at == ' ' || *at == '\t') return NULL;
    for (size_t field = 0;; field++, at++) {
        at = scan_field(own, field, at, end, &values[field]);
        if (!at || field + 1 == header->names.count) break;
        if (*at != header->delimiter) return NULL;
    }
    if (at && *at == '\r') at++;
    return at && *at == '\n' ? at + 1 : NULL;
}

static uint64_t placing(const hepcl_reader *reader, const uint64_t *values, size_t role,
                        uint64_t otherwise)
{
    return reader->fields[role] == NO_FIELD ? otherwise : values[reader->fields[role]];
}

/* Null without memory. */
static plain_run *run_for(slice *part, event_key key)
{
    if (part->run_count && same_event(&part->runs[part->run_count - 1].key, &key))
        return &part->runs[part->run_count - 1];
    if (part->run_count == part->run_capacity) {
        plain_run *grown = realloc(part->runs, (2 * part->run_capacity + 4) * sizeof *grown);
        if (!grown) return NULL;
        part->runs = grown;
        part->run_capacity = 2 * part->run_capacity + 4;
    }
    part->runs[part->run_count] =
        (plain_run){.key = key, .first_line = part->lines, .first_row = part->store.rows};
    return &part->runs[part->run_count++];
}

static void store_row(const plain_rows *own, row_store *store, const uint64_t *values)
{
    const column_reader *columns = &own->reader->event;
    if (columns->marks_rows) *(uint8_t *)rows_last(store, columns->mark_column) = 0;
    for (const move *each = own->moves; each < own->moves + own->move_count; each++)
        put_whole((char *)rows_last(store, each->column) + each->offset, each->bytes,
                  values[each->field] >> each->shift & each->mask);
    *(uint64_t *)rows_last(store, own->reader->name_column) =
        placing(own->reader, values, FIELD_ID, 0);
}

/* Without memory it stops too, and the slow way then meets the same lack. */
static void parse_slice(void *data, size_t index)
{
    plain_rows *own = data;
    const hepcl_reader *reader = own->reader;
    slice *part = &own->slices[index];
    part->store.rows = part->run_count = part->lines = 0;
    uint64_t values[MOST_FIELDS] = {0};
    for (const char *next = NULL; part->text.begin < part->text.end;
         part->text.begin = (char *)next) {
        next = scan_line(own, part->text.begin, part->text.end, values);
        if (!next || rows_reserve(&part->store, 1, NULL) != HEPCL_OK) return;
        plain_run *run =
            run_for(part, (event_key){{placing(reader, values, FIELD_EVENT, reader->file_event),
                                       placing(reader, values, FIELD_RUN, 0),
                                       placing(reader, values, FIELD_LUMI, 0),
                                       placing(reader, values, FIELD_SERIES, 0)},
                                      placing(reader, values, FIELD_SHARD, 0)});
        if (!run) return;
        const uint64_t by_geometry =
            placing(reader, values, FIELD_GEOMETRY, 0) >> GEOMETRY_VOLUME_SHIFT;
        if (reader_selects(reader, placing(reader, values, FIELD_VOLUME, by_geometry))) {
            part->store.lines[part->store.rows++] = run->lines;
            store_row(own, &part->store, values);
            run->rows++;
        }
        run->lines++;
        part->lines++;
    }
}

static void cut_slices(plain_rows *own, text_span text)
{
    for (own->slice_count = 0; own->slice_count < own->wanted_slices; own->slice_count++) {
        const size_t left = (size_t)(text.end - text.begin);
        char *last = memrchr(text.begin, '\n', left < SLICE_BYTES ? left : SLICE_BYTES);
        if (!last) return;
        own->slices[own->slice_count].text = (text_span){text.begin, last + 1};
        text.begin = last + 1;
    }
}

hepcl_status plain_rows_parse(plain_rows *own, hepcl_error *err)
{
    /* Until the decimal mark is settled, every real is evidence. */
    if (!own || (own->has_reals && !own->reader->csv.has_sure_point)) return HEPCL_OK;
    line_source *source = &own->reader->csv.source;
    HEPCL_TRY(
        lines_read_ahead(source, own->reader->threads * (SLICE_BYTES - SLICE_BYTES / 16), err));
    cut_slices(own, source->unread);
    workers_for_each(&own->pool, own->slice_count, own->slice_count, parse_slice, own);
    own->front_slice = own->front_run = 0;
    own->wanted_slices = own->reader->threads;
    for (size_t k = 0; k < own->slice_count; k++) {
        slice *part = &own->slices[k];
        for (size_t i = 0; i < part->run_count; i++)
            part->runs[i].first_line += source->lines_taken + 1;
        source->lines_taken += part->lines;
        source->unread.begin = part->text.begin;
        if (part->text.begin == part->text.end) continue;
        own->slice_count = k + (part->lines != 0);
        own->wanted_slices = 1;
    }
    return HEPCL_OK;
}

const plain_run *plain_rows_front(const plain_rows *own)
{
    return own && own->front_slice < own->slice_count
               ? &own->slices[own->front_slice].runs[own->front_run]
               : NULL;
}

hepcl_status plain_rows_take(plain_rows *own, uint64_t place, hepcl_error *err)
{
    const plain_run *run = plain_rows_front(own);
    const slice *part = &own->slices[own->front_slice];
    if (++own->front_run == part->run_count) {
        own->front_slice++;
        own->front_run = 0;
    }
    if (!run->rows) return HEPCL_OK;
    row_store *store = &own->reader->event.store;
    HEPCL_TRY(rows_reserve(store, run->rows, err));
    const bool names_by_place = own->reader->fields[FIELD_ID] == NO_FIELD;
    for (size_t i = 0; i < own->reader->name_column + !names_by_place; i++) {
        const size_t stride = store->columns[i].stride;
        memcpy((char *)store->columns[i].data + store->rows * stride,
               (const char *)part->store.columns[i].data + run->first_row * stride,
               run->rows * stride);
    }
    const uint64_t *within = part->store.lines + run->first_row, first_line = run->first_line;
    uint64_t *lines = store->lines + store->rows,
             *names = (uint64_t *)store->columns[own->reader->name_column].data + store->rows;
    for (size_t i = 0, count = run->rows; i < count; i++) {
        lines[i] = first_line + within[i];
        if (names_by_place) names[i] = place + within[i];
    }
    store->rows += run->rows;
    return HEPCL_OK;
}
