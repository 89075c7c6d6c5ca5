#include "validation/compare.h"

#include "base/checks.h"
#include "base/column_specs.h"
#include "base/types.h"
#include "model/event_columns.h"
#include "model/known_tables.h"
#include "model/shard.h"

#include <math.h>
#include <stdlib.h>

typedef long double number;

/* What names a row: three hits, a list of hits, or a channel. */
typedef struct row_key {
    const hepcl_column *parts[3], *count;
    size_t part_count;
} row_key;

static row_key key_of(const hepcl_table *table)
{
#define FIND(name) hepcl_table_find(table, name)
    if (FIND("bottom") && FIND("middle") && FIND("top"))
        return (row_key){{FIND("bottom"), FIND("middle"), FIND("top")}, NULL, 3};
    if (FIND("hits") && FIND("hits_count")) return (row_key){{FIND("hits")}, FIND("hits_count"), 1};
    return (row_key){{FIND("id")}, NULL, FIND("id") != NULL};
#undef FIND
}

static size_t key_length(const row_key *key, size_t row)
{
    return key->count ? (size_t)column_value(key->count, row, 0) : key->part_count;
}

static number key_value(const row_key *key, size_t row, size_t index)
{
    return key->count ? column_value(*key->parts, row, index)
                      : column_value(key->parts[index], row, 0);
}

static int order_keys(const row_key *a, size_t row_a, const row_key *b, size_t row_b)
{
    const size_t length_a = key_length(a, row_a), length_b = key_length(b, row_b);
    for (size_t i = 0; i < length_a && i < length_b; i++) {
        const number first = key_value(a, row_a, i), second = key_value(b, row_b, i);
        if (first != second) return first < second ? -1 : 1;
    }
    return (length_a > length_b) - (length_a < length_b);
}

/* Rows of one key stay in order, so the nth meets the other side's nth. */
static int order_rows(const void *a, const void *b, void *key)
{
    const uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    const int order = order_keys(key, first, key, second);
    return order ? order : (first > second) - (first < second);
}

static row_place place_of(uint64_t event, const row_key *key, size_t row)
{
    row_place place = {.event = event};
    for (size_t i = 0; i < key_length(key, row); i++) {
        const size_t used = strlen(place.key);
        snprintf(place.key + used, sizeof place.key - used, "%s%.0Lf", i ? " " : "",
                 key_value(key, row, i));
    }
    return place;
}

static bool holds_values(const row_key *key, const hepcl_column *column)
{
    for (size_t i = 0; i < key->part_count; i++)
        if (column == key->parts[i]) return false;
    return column != key->count && strcmp(column->name, "row_name") != 0 &&
           strcmp(column->name, "row_line") != 0 && strcmp(column->name, SERIES_COLUMN) != 0 &&
           !is_job_column(column->name);
}

/* CSV does not say that a column such as fit holds whole numbers. */
static bool is_whole_in_results(const char *name)
{
    const hepcl_table_spec *table = NULL;
    bool is_input = false;
    for (size_t i = 0; (table = known_table_at(i, &is_input)); i++) {
        const hepcl_column_spec *column = is_input ? NULL : column_of_value(table, name);
        if (column) return !is_real(column->type);
    }
    return false;
}

/* Fills in[0] of each, under the name that it has in CSV. */
static hepcl_status list_values(const hepcl_table *table, const char *file, compared_value *out,
                                size_t *count, hepcl_error *err)
{
    const row_key key = key_of(table);
    const hepcl_column *column = NULL;
    for (size_t i = 0; (column = hepcl_table_column(table, i)); i++)
        for (size_t index = 0; holds_values(&key, column) && index < column->width; index++) {
            if (*count == MOST_COMPARED)
                return HEPCL_FAIL(err, HEPCL_E_LIMIT, "%s: past the limit of %d values in a row",
                                  file, MOST_COMPARED);
            compared_value *value = &out[(*count)++];
            *value = (compared_value){.in[0].index = index, .is_whole = !is_real(column->type)};
            snprintf(value->name, sizeof value->name, "%s",
                     column->width > 1 ? numbered_name(column->name, index).text : column->name);
            value->is_whole |= is_whole_in_results(value->name);
            snprintf(value->in->column, sizeof value->in->column, "%s", column->name);
        }
    return HEPCL_OK;
}

static void note_unshared(comparison *own, size_t side, const char *name)
{
    const size_t used = strlen(own->unshared[side]);
    snprintf(own->unshared[side] + used, sizeof *own->unshared - used, "%s%s", used ? ", " : "",
             name);
}

static void keep_shared(comparison *own, compared_value *others, size_t other_count)
{
    size_t kept = 0;
    for (const compared_value *value = own->values; value < own->values + own->value_count;
         value++) {
        compared_value *twin = others;
        while (twin < others + other_count && !is_same_name(twin->name, value->name)) twin++;
        if (twin == others + other_count) {
            note_unshared(own, 0, value->name);
            continue;
        }
        own->values[kept] = *value;
        own->values[kept].in[1] = twin->in[0];
        own->values[kept++].is_whole |= twin->is_whole;
        *twin->name = '\0';
    }
    own->value_count = kept;
    for (size_t i = 0; i < other_count; i++)
        if (*others[i].name) note_unshared(own, 1, others[i].name);
}

hepcl_status compare_start(comparison *own, const hepcl_table *const tables[2],
                           const char *const names[2], hepcl_error *err)
{
    bool has_seeds[2];
    for (size_t side = 0; side < 2; side++) {
        const row_key key = key_of(tables[side]);
        if (!key.part_count)
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "%s: rows are matched by the columns bottom, middle and top, or by "
                              "hits, or by id, and it has none of these",
                              names[side]);
        has_seeds[side] = key.count || key.part_count > 1;
    }
    if (has_seeds[0] != has_seeds[1])
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s has seeds, and %s has rec hits",
                          names[has_seeds[1]], names[has_seeds[0]]);
    own->key = *has_seeds ? "hits" : "id";
    compared_value *others = calloc(MOST_COMPARED, sizeof *others);
    if (!others) return FAIL_HOST_MEMORY(err);
    size_t other_count = 0;
    hepcl_status status = list_values(tables[0], names[0], own->values, &own->value_count, err);
    if (status == HEPCL_OK) status = list_values(tables[1], names[1], others, &other_count, err);
    if (status == HEPCL_OK) keep_shared(own, others, other_count);
    free(others);
    HEPCL_TRY(status);
    /* Seeds are worth comparing by their hits alone, if one file has nothing else. */
    if (own->value_count || (*has_seeds && !(*own->unshared[0] && *own->unshared[1])))
        return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "no column of values is in both files, so nothing can be compared: %s has "
                      "%s, and %s has %s",
                      names[0], *own->unshared[0] ? own->unshared[0] : "none", names[1],
                      *own->unshared[1] ? own->unshared[1] : "none");
}

typedef struct event_side {
    row_key key;
    size_t rows, next;
    uint32_t *order;
    const hepcl_column *columns[MOST_COMPARED];
} event_side;

static double distance(const compared_value *value, number a, number b)
{
    if (a == b || (isnan(a) && isnan(b))) return 0;
    if (!isfinite(a - b)) return INFINITY;
    const double straight = (double)fabsl(a - b);
    return is_same_name(value->name, "phi") ? fmin(straight, fabs(straight - 2 * M_PI)) : straight;
}

/* Programs print a float with 7 to 9 digits, or with all. */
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

static void compare_rows(comparison *own, uint64_t event, const event_side sides[2],
                         const size_t rows[2])
{
    bool is_outlier = false;
    for (size_t i = 0; i < own->value_count; i++) {
        compared_value *value = &own->values[i];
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
            isinf(apart) ||
            apart > value->allowed.absolute + value->allowed.relative * fmaxl(fabsl(a), fabsl(b));
        value->differing++;
        value->beyond += is_beyond;
        is_outlier |= is_beyond;
        if (apart <= value->largest) continue;
        value->largest = apart;
        value->values_at_largest[0] = (double)a;
        value->values_at_largest[1] = (double)b;
        value->place_of_largest = place_of(event, &sides->key, *rows);
    }
    own->common++;
    own->outliers += is_outlier;
    own->moved += rows[0] != rows[1];
}

static void merge(comparison *own, uint64_t event, event_side sides[2])
{
    for (;;) {
        const bool left[] = {sides[0].next < sides[0].rows, sides[1].next < sides[1].rows};
        if (!left[0] && !left[1]) return;
        const size_t rows[] = {sides[0].order[sides[0].next], sides[1].order[sides[1].next]};
        const int order = left[0] && left[1]
                              ? order_keys(&sides[0].key, rows[0], &sides[1].key, rows[1])
                              : left[1] - left[0];
        const size_t side = order > 0;
        if (!order) compare_rows(own, event, sides, rows);
        else if (own->lone_count[side] < MOST_EXAMPLES)
            own->lone_rows[side][own->lone_count[side]++] =
                place_of(event, &sides[side].key, rows[side]);
        sides[0].next += order <= 0;
        sides[1].next += order >= 0;
    }
}

static bool sort_side(comparison *own, size_t side, const hepcl_table *table, event_side *out)
{
    out->rows = table ? hepcl_table_rows(table) : 0;
    out->order = calloc(out->rows + 1, sizeof *out->order);
    if (!out->order || !table) return out->order;
    own->events[side]++;
    own->rows[side] += out->rows;
    out->key = key_of(table);
    for (size_t i = 0; i < own->value_count; i++)
        out->columns[i] = hepcl_table_find(table, own->values[i].in[side].column);
    for (uint32_t row = 0; row < out->rows; row++) out->order[row] = row;
    qsort_r(out->order, out->rows, sizeof *out->order, order_rows, &out->key);
    return true;
}

hepcl_status compare_event(comparison *own, uint64_t event, const hepcl_table *const tables[2],
                           hepcl_error *err)
{
    event_side sides[2] = {0};
    const bool sorted =
        sort_side(own, 0, tables[0], &sides[0]) && sort_side(own, 1, tables[1], &sides[1]);
    if (sorted) merge(own, event, sides);
    free(sides[0].order);
    free(sides[1].order);
    return sorted ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

double compare_overlap(const comparison *own)
{
    const uint64_t either = own->rows[0] + own->rows[1] - own->common;
    return either ? (double)own->common / (double)either : 1;
}
