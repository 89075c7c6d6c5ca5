/* Plans how each field becomes a value, and follows that plan through slices of the file. */
#include "io/csv/fast_rows.h"

#include "base/array.h"
#include "base/checks.h"
#include "base/workers.h"
#include "io/csv/short_numbers.h"

#include <math.h>
#include <stdlib.h>

enum { SLICE_BYTES = 1 << 18, MOST_FIELDS = 256 };
_Static_assert((int)SLICE_BYTES <= (int)LINE_LIMIT, "no fast row is past the limit");

typedef enum field_kind { SKIPPED, FLOAT, DOUBLE, WHOLE } field_kind;

/* Says how a field becomes one value of a column. */
typedef struct move {
    size_t field, column, offset, bytes;
    unsigned shift;
    uint64_t mask;
} move;

/* No two slices share a cache line, since a thread writes to it for each row. */
typedef struct slice {
    _Alignas(128) text_span text; /* the part that is not parsed yet */
    row_store store;              /* its lines count from their run's first */
    fast_run *runs;
    size_t run_count, run_capacity;
    uint64_t lines;
} slice;

struct fast_rows {
    csv_input *input;
    const hepcl_reader *reader;
    workers pool;
    char delimiter;
    size_t field_count;
    field_kind kinds[MOST_FIELDS];
    uint64_t most[MOST_FIELDS];
    move moves[MOST_FIELDS];
    size_t move_count;
    bool has_reals;
    size_t slice_count, front_slice, front_run;
    /* The work on all slices behind a row that is not fast is wasted. So after such a row, the next
       block has only one slice. */
    size_t wanted_slices;
    slice slices[]; /* one for each of the reader's threads */
};

/* Returns false if the field is needed as another kind too. */
static bool use_field(fast_rows *fast, size_t field, field_kind kind, uint64_t most)
{
    if (fast->kinds[field] != SKIPPED && fast->kinds[field] != kind) return false;
    if (fast->kinds[field] == SKIPPED || most < fast->most[field]) fast->most[field] = most;
    fast->kinds[field] = kind;
    fast->has_reals |= kind != WHOLE;
    return true;
}

static bool plan_column(fast_rows *fast, size_t index)
{
    const table_match *match = &fast->reader->match;
    const matched_column *column = &match->columns[index];
    const alias *other = column->made_from;
    const hepcl_type type = column->type;
    const size_t bytes = hepcl_type_size(type);
    if (column->is_list || (other && (column->value_count > 1 || other->kind == ALIAS_PRODUCT)))
        return false;
    for (size_t i = 0; i < column->value_count; i++) {
        const size_t field = match->values[column->first_value + i].field;
        const field_kind kind = type == HEPCL_F32 ? FLOAT : type == HEPCL_F64 ? DOUBLE : WHOLE;
        if (fast->move_count == MOST_FIELDS ||
            !use_field(fast, field, kind, other ? UINT64_MAX : largest_of(type)))
            return false;
        fast->moves[fast->move_count++] = (move){field,
                                                 index,
                                                 i * bytes,
                                                 bytes,
                                                 other ? other->shift : 0,
                                                 other ? other->mask : UINT64_MAX};
    }
    return true;
}

/* Returns false if no row of the file can be fast. */
static bool plan(fast_rows *fast)
{
    const hepcl_reader *reader = fast->reader;
    if (!fast->input->has_row || fast->delimiter == ' ' ||
        fast->input->csv.source.newline != '\n' || fast->field_count > MOST_FIELDS)
        return false;
    for (size_t i = 0; i < reader->match.column_count; i++)
        if (!plan_column(fast, i)) return false;
    for (placing_role role = 0; role < PLACING_ROLES; role++)
        if (reader_has(reader, role) &&
            !use_field(fast, reader->placing[role].field, WHOLE, largest_in_role(reader, role)))
            return false;
    return fast->move_count;
}

hepcl_status fast_rows_create(csv_input *input, hepcl_error *err)
{
    const hepcl_reader *reader = input->reader;
    input->fast = NULL;
    fast_rows *fast =
        aligned_alloc(_Alignof(fast_rows), sizeof *fast + reader->threads * sizeof(slice));
    if (!fast) return FAIL_HOST_MEMORY(err);
    *fast = (fast_rows){.input = input,
                        .reader = reader,
                        .delimiter = input->csv.header.delimiter,
                        .field_count = reader->fields.count,
                        .wanted_slices = 1};
    if (!plan(fast)) {
        free(fast);
        return HEPCL_OK;
    }
    memset(fast->slices, 0, reader->threads * sizeof(slice));
    for (size_t k = 0; k < reader->threads; k++)
        for (size_t i = 0; i < input->store.column_count; i++) {
            const hepcl_column *column = &input->store.columns[i];
            rows_add_column(&fast->slices[k].store, column->name, column->type, column->width);
        }
    input->fast = fast;
    return HEPCL_OK;
}

void fast_rows_free(fast_rows *fast)
{
    if (!fast) return;
    workers_stop(&fast->pool);
    for (size_t k = 0; k < fast->reader->threads; k++) {
        rows_free(&fast->slices[k].store);
        free(fast->slices[k].runs);
    }
    free(fast);
}

/* Returns the field's end, or null if its row cannot be fast. Of a real, *value gets the bits. */
static inline const char *scan_field(const fast_rows *fast, size_t field, const char *at,
                                     const char *end, uint64_t *value)
{
    const char delimiter = fast->delimiter;
    if (fast->kinds[field] == WHOLE) {
        at = scan_short_unsigned(at, end, value);
        return *value <= fast->most[field] ? at : NULL;
    }
    if (fast->kinds[field] == FLOAT) {
        float real = 0;
        uint32_t bits = 0;
        at = scan_short_float(at, end, &real);
        memcpy(&bits, &real, sizeof bits);
        *value = bits;
        return at;
    }
    if (fast->kinds[field] == DOUBLE) {
        double real = 0;
        at = scan_double(at, end, &real);
        memcpy(value, &real, sizeof real);
        return fabs(real) < LEAST_INEXACT_WHOLE ? at : NULL;
    }
    while (*at != delimiter && *at != '\n' && *at != '"') at++;
    return at;
}

/* Returns the start of the next line, or null if this one is no fast row. The text must end with a
   line break. */
static const char *scan_line(const fast_rows *fast, const char *at, const char *end,
                             uint64_t *values)
{
    if (*at == '#' || *at == '/' || *at == ' ' || *at == '\t') return NULL;
    for (size_t field = 0;; field++, at++) {
        at = scan_field(fast, field, at, end, &values[field]);
        if (!at || field + 1 == fast->field_count) break;
        if (*at != fast->delimiter) return NULL;
    }
    if (at && *at == '\r') at++;
    return at && *at == '\n' ? at + 1 : NULL;
}

static uint64_t placing(const hepcl_reader *reader, const uint64_t *values, placing_role role,
                        uint64_t otherwise)
{
    return reader_has(reader, role) ? values[reader->placing[role].field] : otherwise;
}

/* The slice's last run if it is of this event, or else a new one. Null if there is no memory. */
static fast_run *run_for(slice *part, event_key key)
{
    if (part->run_count && same_event(&part->runs[part->run_count - 1].key, &key))
        return &part->runs[part->run_count - 1];
    if (ARRAY_RESERVE(part->runs, part->run_capacity, part->run_count + 1, NULL) != HEPCL_OK)
        return NULL;
    part->runs[part->run_count] =
        (fast_run){.key = key, .first_line = part->lines, .first_row = part->store.rows};
    return &part->runs[part->run_count++];
}

static void store_row(const fast_rows *fast, row_store *store, const uint64_t *values)
{
    const table_match *match = &fast->reader->match;
    if (match->marks_rows) *(uint8_t *)rows_last(store, match->column_count - 1) = 0;
    for (const move *step = fast->moves; step < fast->moves + fast->move_count; step++)
        put_whole((char *)rows_last(store, step->column) + step->offset, step->bytes,
                  values[step->field] >> step->shift & step->mask);
    *(uint64_t *)rows_last(store, match->column_count) =
        placing(fast->reader, values, PLACING_ID, 0);
}

/* Stops at the first row that is not fast. It also stops when memory runs out, which the slow way
   then meets too, and reports. */
static void parse_slice(void *data, size_t index)
{
    fast_rows *fast = data;
    const hepcl_reader *reader = fast->reader;
    slice *part = &fast->slices[index];
    part->store.rows = part->run_count = part->lines = 0;
    uint64_t values[MOST_FIELDS] = {0};
    for (const char *next = NULL; part->text.begin < part->text.end;
         part->text.begin = (char *)next) {
        next = scan_line(fast, part->text.begin, part->text.end, values);
        if (!next || rows_reserve(&part->store, 1, NULL) != HEPCL_OK) return;
        fast_run *run =
            run_for(part, (event_key){{placing(reader, values, PLACING_EVENT, reader->file_event),
                                       placing(reader, values, PLACING_RUN, 0),
                                       placing(reader, values, PLACING_LUMI, 0),
                                       placing(reader, values, PLACING_SERIES, 0)},
                                      placing(reader, values, PLACING_SHARD, 0)});
        if (!run) return;
        if (reader_selects(reader, placing(reader, values, PLACING_VOLUME, 0),
                           placing(reader, values, PLACING_LAYER, 0))) {
            part->store.lines[part->store.rows++] = run->lines;
            store_row(fast, &part->store, values);
            run->rows++;
        }
        run->lines++;
        part->lines++;
    }
}

static void cut_slices(fast_rows *fast, text_span text)
{
    for (fast->slice_count = 0; fast->slice_count < fast->wanted_slices; fast->slice_count++) {
        const size_t left = (size_t)(text.end - text.begin);
        char *last = memrchr(text.begin, '\n', left < SLICE_BYTES ? left : SLICE_BYTES);
        if (!last) return;
        fast->slices[fast->slice_count].text = (text_span){text.begin, last + 1};
        text.begin = last + 1;
    }
}

hepcl_status fast_rows_parse(fast_rows *fast, hepcl_error *err)
{
    /* Until the decimal mark is settled, the slow way must see every real. */
    if (!fast || (fast->has_reals && !fast->input->csv.has_sure_point)) return HEPCL_OK;
    line_source *source = &fast->input->csv.source;
    HEPCL_TRY(
        lines_read_ahead(source, fast->reader->threads * (SLICE_BYTES - SLICE_BYTES / 16), err));
    cut_slices(fast, source->unread);
    workers_for_each(&fast->pool, fast->slice_count, fast->slice_count, parse_slice, fast);
    fast->front_slice = fast->front_run = 0;
    fast->wanted_slices = fast->reader->threads;
    for (size_t k = 0; k < fast->slice_count; k++) {
        slice *part = &fast->slices[k];
        for (size_t i = 0; i < part->run_count; i++)
            part->runs[i].first_line += source->lines_taken + 1;
        source->lines_taken += part->lines;
        source->unread.begin = part->text.begin;
        if (part->text.begin == part->text.end) continue;
        fast->slice_count = k + (part->lines != 0);
        fast->wanted_slices = 1;
    }
    return HEPCL_OK;
}

const fast_run *fast_rows_front(const fast_rows *fast)
{
    return fast && fast->front_slice < fast->slice_count
               ? &fast->slices[fast->front_slice].runs[fast->front_run]
               : NULL;
}

hepcl_status fast_rows_take(fast_rows *fast, uint64_t place, hepcl_error *err)
{
    const fast_run *run = fast_rows_front(fast);
    const slice *part = &fast->slices[fast->front_slice];
    if (++fast->front_run == part->run_count) {
        fast->front_slice++;
        fast->front_run = 0;
    }
    if (!run->rows) return HEPCL_OK;
    row_store *store = &fast->input->store;
    HEPCL_TRY(rows_reserve(store, run->rows, err));
    const bool names_by_place = !reader_has(fast->reader, PLACING_ID);
    const size_t name_column = fast->reader->match.column_count;
    for (size_t i = 0; i < name_column + !names_by_place; i++) {
        const size_t stride = store->columns[i].stride;
        memcpy((char *)store->columns[i].data + store->rows * stride,
               (const char *)part->store.columns[i].data + run->first_row * stride,
               run->rows * stride);
    }
    const uint64_t *within = part->store.lines + run->first_row, first_line = run->first_line;
    uint64_t *lines = store->lines + store->rows,
             *names = (uint64_t *)store->columns[name_column].data + store->rows;
    for (size_t i = 0, count = run->rows; i < count; i++) {
        lines[i] = first_line + within[i];
        if (names_by_place) names[i] = place + within[i];
    }
    store->rows += run->rows;
    return HEPCL_OK;
}
