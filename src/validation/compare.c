/* Pairs the events of two files, matches their rows by key, and counts the differences. */
#include "validation/compare.h"

#include "base/checks.h"
#include "base/types.h"
#include "model/column_names.h"
#include "stream/event_matching.h"

#include <math.h>
#include <stdlib.h>

/* It holds every float, and every whole number of 64 bits, exactly. */
typedef long double number;

/* One file's rows of an event. Sorting looks at each key many times, so they are copied out. */
typedef struct event_side {
    number *keys;
    size_t *key_starts; /* of each row in `keys`, and then their end */
    uint32_t *order;    /* the rows, sorted by their keys */
    size_t rows, next;
    const hepcl_column *columns[MOST_COMPARED], *errors[MOST_COMPARED];
} event_side;

/* As for qsort. Only the values count, so three columns of hits can equal a list of three. */
static int order_keys(const event_side *a, size_t row_a, const event_side *b, size_t row_b)
{
    size_t i = a->key_starts[row_a], k = b->key_starts[row_b];
    const size_t end_a = a->key_starts[row_a + 1], end_b = b->key_starts[row_b + 1];
    for (; i < end_a && k < end_b; i++, k++)
        if (a->keys[i] != b->keys[k]) return a->keys[i] < b->keys[k] ? -1 : 1;
    return (i < end_a) - (k < end_b);
}

/* Rows that repeat a key keep their order, so the nth is compared with the other file's nth. */
static int order_rows(const void *a, const void *b, void *side)
{
    const uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    const int order = order_keys(side, first, side, second);
    return order ? order : (first > second) - (first < second);
}

static row_place place_of(uint64_t event, const event_side *side, size_t row)
{
    row_place place = {.event = event};
    if (side->key_starts[row] == side->key_starts[row + 1])
        snprintf(place.key, sizeof place.key, "%zu", row);
    for (size_t i = side->key_starts[row]; i < side->key_starts[row + 1]; i++) {
        const size_t used = strlen(place.key);
        snprintf(place.key + used, sizeof place.key - used, "%s%.0Lf", used ? " " : "",
                 side->keys[i]);
    }
    return place;
}

static double distance(const compared_value *value, number a, number b)
{
    if (a == b || (isnan(a) && isnan(b))) return 0;
    if (!isfinite(a - b)) return INFINITY;
    const double straight = (double)fabsl(a - b);
    return is_same_name(value->name, "phi") ? fabs(remainder(straight, 2 * M_PI)) : straight;
}

/* Whether the value is a float as programs print it: exactly, or with 7 to 9 digits. */
static bool is_text_of_float(double value)
{
    bool is_text = value == (float)value;
    for (int digits = 7; digits <= 9 && !is_text; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g", digits, (float)value);
        is_text = strtod(text, NULL) == value;
    }
    return is_text;
}

static bool are_texts_of_one_float(number a, number b)
{
    return a != b && (float)a == (float)b && is_text_of_float((double)a) &&
           is_text_of_float((double)b);
}

/* The larger of the errors that the two rows state for a value, or 0 if neither has a finite one.
 */
static double larger_error(const comparison *found, size_t value, const event_side sides[2],
                           const size_t rows[2])
{
    double larger = 0;
    for (size_t side = 0; side < 2; side++) {
        if (!sides[side].errors[value]) continue;
        const double stated = (double)column_value(sides[side].errors[value], rows[side], 0);
        const double sigma =
            found->values[value].in[side].error_is_variance ? sqrt(stated) : stated;
        if (isfinite(sigma)) larger = fmax(larger, sigma);
    }
    return larger;
}

static void compare_rows(comparison *found, uint64_t event, const event_side sides[2],
                         const size_t rows[2])
{
    bool is_outlier = false;
    for (size_t i = 0; i < found->value_count; i++) {
        compared_value *value = &found->values[i];
        const hepcl_column *first = sides[0].columns[i], *second = sides[1].columns[i];
        number a = column_value(first, rows[0], value->in[0].index),
               b = column_value(second, rows[1], value->in[1].index);
        /* A float that was written as text and read as a double is still that float. */
        if (first->type == HEPCL_F32 || second->type == HEPCL_F32 ||
            (!value->is_whole && are_texts_of_one_float(a, b)))
            a = (float)a, b = (float)b;
        const double apart = distance(value, a, b);
        if (apart == 0) continue;
        const bool is_beyond =
            isinf(apart) || apart > value->allowed.absolute +
                                        value->allowed.relative * fmaxl(fabsl(a), fabsl(b)) +
                                        value->allowed.sigmas * larger_error(found, i, sides, rows);
        value->differing++;
        value->beyond += is_beyond;
        is_outlier |= is_beyond;
        if (apart <= value->largest) continue;
        value->largest = apart;
        value->values_at_largest[0] = (double)a;
        value->values_at_largest[1] = (double)b;
        value->place_of_largest = place_of(event, sides, *rows);
    }
    found->common++;
    found->outliers += is_outlier;
    found->moved += rows[0] != rows[1];
}

/* Walks through both sorted sides at once, as a merge does. */
static void merge(comparison *found, uint64_t event, event_side sides[2])
{
    for (;;) {
        const bool left[] = {sides[0].next < sides[0].rows, sides[1].next < sides[1].rows};
        if (!left[0] && !left[1]) return;
        const size_t rows[] = {sides[0].order[sides[0].next], sides[1].order[sides[1].next]};
        const int order = left[0] && left[1] ? order_keys(&sides[0], rows[0], &sides[1], rows[1])
                                             : left[1] - left[0];
        const size_t side = order > 0;
        if (!order) compare_rows(found, event, sides, rows);
        else if (found->lone_count[side] < MOST_EXAMPLES)
            found->lone_rows[side][found->lone_count[side]++] =
                place_of(event, &sides[side], rows[side]);
        sides[0].next += order <= 0;
        sides[1].next += order >= 0;
    }
}

static bool copy_keys(const row_key *key, event_side *side)
{
    side->key_starts = calloc(side->rows + 1, sizeof *side->key_starts);
    if (!side->key_starts) return false;
    for (size_t row = 0; row < side->rows; row++)
        side->key_starts[row + 1] = side->key_starts[row] + key_length(key, row);
    side->keys = calloc(side->key_starts[side->rows] + 1, sizeof *side->keys);
    for (size_t row = 0; side->keys && row < side->rows; row++)
        for (size_t i = side->key_starts[row]; i < side->key_starts[row + 1]; i++)
            side->keys[i] = key_value(key, row, i - side->key_starts[row]);
    return side->keys;
}

/* Returns false if memory ran out, as copy_keys does. */
static bool sort_side(comparison *found, size_t side, const hepcl_table *table, event_side *out)
{
    out->rows = table ? hepcl_table_rows(table) : 0;
    out->order = calloc(out->rows + 1, sizeof *out->order);
    if (!out->order || !table) return out->order;
    found->rows[side] += out->rows;
    const row_key key = row_key_of(found->kinds[side], table);
    if (!copy_keys(&key, out)) return false;
    for (size_t i = 0; i < found->value_count; i++) {
        out->columns[i] = hepcl_table_find(table, found->values[i].in[side].column);
        out->errors[i] = hepcl_table_find(table, found->values[i].in[side].error_column);
    }
    for (uint32_t row = 0; row < out->rows; row++) out->order[row] = row;
    qsort_r(out->order, out->rows, sizeof *out->order, order_rows, out);
    return true;
}

/* The number that a report gives an event: that of either file, or else its place. */
static uint64_t number_of(const hepcl_event_id *id, uint64_t place)
{
    return id->number < UNNUMBERED ? id->number : place;
}

/* A reader sees to this, but the events of a table in memory can have any columns and counts. */
static hepcl_status check_side(const comparison *found, size_t side, const hepcl_table *table,
                               hepcl_error *err)
{
    const row_key key = row_key_of(found->kinds[side], table);
    bool is_as_planned = key.is_complete;
    for (size_t i = 0; i < found->value_count; i++) {
        const hepcl_column *column = hepcl_table_find(table, found->values[i].in[side].column);
        is_as_planned &= column && found->values[i].in[side].index < column->width;
    }
    if (!is_as_planned)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "an event lacks columns that the first has");
    for (const struct key_part *part = key.parts; part < key.parts + key.part_count; part++)
        for (size_t row = 0; part->count && row < hepcl_table_rows(table); row++) {
            const number count = column_value(part->count, row, 0);
            if (!(count >= 0 && count <= part->values->width))
                return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s is past the width of %s",
                                  part->count->name, part->values->name);
        }
    return HEPCL_OK;
}

hepcl_status compare_event(comparison *found, const hepcl_event_id *id, uint64_t place,
                           const hepcl_table *const tables[2], hepcl_error *err)
{
    for (size_t side = 0; side < 2; side++)
        if (tables[side]) HEPCL_TRY(check_side(found, side, tables[side], err));
    event_side sides[2] = {0};
    const bool sorted =
        sort_side(found, 0, tables[0], &sides[0]) && sort_side(found, 1, tables[1], &sides[1]);
    if (sorted) merge(found, number_of(id, place), sides);
    for (size_t side = 0; side < 2; side++) {
        free(sides[side].keys);
        free(sides[side].key_starts);
        free(sides[side].order);
    }
    return sorted ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

double compare_overlap(const comparison *found)
{
    const uint64_t either = found->rows[0] + found->rows[1] - found->common;
    return either ? (double)found->common / (double)either : 1;
}

bool are_identical(const comparison *found)
{
    bool same = found->common == found->rows[0] && found->common == found->rows[1];
    for (size_t i = 0; i < found->value_count; i++) same &= !found->values[i].differing;
    return same;
}

/* The first file leads. The events that only the second has are left over at the end. */
static hepcl_status compare_events(event_matcher *const files[2], feedback caller,
                                   comparison *found, hepcl_error *err)
{
    for (size_t side = 0; side < 2;) {
        hepcl_table *tables[2] = {0};
        hepcl_event_id id;
        uint64_t place = 0;
        HEPCL_TRY(event_matcher_next(files[side], &tables[side], &id, &place, err));
        if (!tables[side]) {
            found->events[side] = event_matcher_events(files[side]);
            side++;
            continue;
        }
        hepcl_status status = report_progress(caller, "event", place + 1, 0, err);
        if (status == HEPCL_OK && side == 0)
            status = event_matcher_find(files[1], &id, place, &tables[1], err);
        if (side == 0 && tables[1] && id.number >= UNNUMBERED) id = event_matcher_found(files[1]);
        if (status == HEPCL_OK)
            status = compare_event(found, &id, place, (const hepcl_table *const *)tables, err);
        hepcl_table_release(tables[0]);
        hepcl_table_release(tables[1]);
        HEPCL_TRY(status);
    }
    return HEPCL_OK;
}

static hepcl_status open_files(const comparison_request *request, event_matcher *files[2],
                               comparison *plan, hepcl_error *err)
{
    hepcl_table *columns[2] = {0};
    hepcl_status status = HEPCL_OK;
    for (size_t side = 0; status == HEPCL_OK && side < 2; side++) {
        const matched_files file = {.paths = &request->files[side],
                                    .count = 1,
                                    .reading = {.event_column = request->event_column,
                                                .rename = side ? request->rename : NULL,
                                                .units = side ? request->units : NULL},
                                    .doubts = request->caller.warnings,
                                    .skips_empty_events = true};
        status = event_matcher_open(&file, &files[side], err);
        if (status == HEPCL_OK)
            status = hepcl_reader_columns(event_matcher_reader(files[side]), &columns[side], err);
    }
    if (status == HEPCL_OK)
        status = plan_comparison(request, (const hepcl_table *const *)columns, plan, err);
    hepcl_table_release(columns[0]);
    hepcl_table_release(columns[1]);
    return status;
}

hepcl_status compare_finish(const comparison_request *request, comparison *found, hepcl_error *err)
{
    found->lacks_overlap = compare_overlap(found) < request->least_overlap;
    found->has_outliers = (double)found->outliers > request->most_outliers * (double)found->common;
    if (found->common || found->lacks_overlap) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT, "no row is in both files, so nothing was compared");
}

hepcl_status compare_files(const comparison_request *request, comparison *out, hepcl_error *err)
{
    event_matcher *files[2] = {0};
    hepcl_status status = open_files(request, files, out, err);
    if (status == HEPCL_OK) status = compare_events(files, request->caller, out, err);
    event_matcher_close(files[0]);
    event_matcher_close(files[1]);
    return status == HEPCL_OK ? compare_finish(request, out, err) : status;
}
