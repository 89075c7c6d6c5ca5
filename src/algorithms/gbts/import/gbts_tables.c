/* GBTS's layer file, and the tables of layers, connections and cluster widths in the text forms
   of Acts and Athena. */
#include "io/columns.h"
#include "io/conditions/interval.h"
#include "io/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define FAIL_AT(source, format, ...)                                               \
    HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s:%" PRIu64 ": " format, (source)->path, \
               (source)->number, __VA_ARGS__)

typedef struct table_file {
    const hepcl_record_spec *record;
    csv_file csv; /* the text tables use only its source and fields */
    size_t fields_taken;
    bool has_pairs; /* the connections have the short form */
    column_reader columns;
} table_file;

static hepcl_status read_layer_csv(table_file *own, hepcl_error *err)
{
    /* The last column, the type, is a word. */
    const hepcl_table_spec numbers = {"", own->record->columns, own->record->column_count - 1};
    csv_file *csv = &own->csv;
    size_t field = NO_FIELD;
    HEPCL_TRY(header_read(&csv->source, &numbers, &csv->header, err));
    HEPCL_TRY(columns_find(&own->columns, csv, &numbers, err));
    HEPCL_TRY(header_find(&csv->header, &csv->source, "type", &field, err));
    if (field == NO_FIELD && csv->header.text)
        return header_lacks(&csv->header, &csv->source, "type", "", err);
    const size_t column = rows_add_column(&own->columns.store, "type", HEPCL_U32, 1);
    for (bool found = false;;) {
        HEPCL_TRY(csv_next(csv, &found, err));
        if (!found) return HEPCL_OK;
        HEPCL_TRY(interval_check_size(&csv->source, own->columns.store.rows + 1,
                                      own->record->column_count, err));
        HEPCL_TRY(columns_read(&own->columns, csv, err));
        const text_span type = csv->fields.at[field];
        if (!field_is(type, "barrel") && !field_is(type, "endcap"))
            return FAIL_AT(&csv->source, "column %zu (type): '%s' is neither barrel nor endcap",
                           field + 1, excerpt_of(type).text);
        *(uint32_t *)rows_last(&own->columns.store, column) = field_is(type, "endcap");
    }
}

/* Moves on to a line with a field left, if there is one. */
static hepcl_status find_field(table_file *own, bool *found, hepcl_error *err)
{
    while (!(*found = own->fields_taken < own->csv.fields.count)) {
        text_span line;
        HEPCL_TRY(lines_next(&own->csv.source, 0, &line, err));
        if (!line.begin) break;
        if (line_is_blank(line) || line_comment(line).begin) continue;
        HEPCL_TRY(fields_split(&own->csv.fields, line, ' ', err));
        own->fields_taken = 0;
    }
    return HEPCL_OK;
}

static hepcl_status take_number(table_file *own, const char *what, bool is_count, double *out,
                                hepcl_error *err)
{
    bool found = false;
    HEPCL_TRY(find_field(own, &found, err));
    if (!found) return FAIL_AT(&own->csv.source, "the file is cut off, and ends before %s", what);
    const text_span text = own->csv.fields.at[own->fields_taken++];
    if (parse_double(text.begin, text.end, out) &&
        (!is_count || (*out >= 0 && *out <= UINT32_MAX && *out == floor(*out))))
        return HEPCL_OK;
    return FAIL_AT(&own->csv.source, "column %zu: '%s' stands for %s, and is not a %s",
                   own->fields_taken, excerpt_of(text).text, what,
                   is_count ? "whole number from 0 on" : "number");
}

static hepcl_status append_row(table_file *file, hepcl_error *err)
{
    row_store *store = &file->columns.store;
    HEPCL_TRY(interval_check_size(&file->csv.source, store->rows + 1, store->column_count, err));
    return rows_append(store, file->csv.source.number, err);
}

static void add_columns(table_file *own)
{
    for (size_t i = 0; i < own->record->column_count; i++)
        rows_add_column(&own->columns.store, own->record->columns[i].name,
                        own->record->columns[i].type, 1);
}

/* Takes a line of five numbers, if there is one left, and appends a row for it. */
static hepcl_status take_line(table_file *own, const char *const names[5], size_t whole,
                              double values[5], bool *found, hepcl_error *err)
{
    HEPCL_TRY(find_field(own, found, err));
    if (!*found) return HEPCL_OK;
    if (own->csv.fields.count != 5)
        return FAIL_AT(&own->csv.source,
                       "a line takes 5 numbers with blanks between them, and has %zu",
                       own->csv.fields.count);
    for (size_t i = 0; i < 5; i++)
        HEPCL_TRY(take_number(own, names[i], i == whole, &values[i], err));
    return append_row(own, err);
}

/* A box that reaches z = 0 is a barrel. Its id gives volume and layer, as thousands and the rest.
 */
static hepcl_status read_layer_boxes(table_file *own, hepcl_error *err)
{
    enum { LEAST_R, MOST_R, LEAST_Z, MOST_Z, ID };
    static const char *const names[] = {"minR", "maxR", "minZ", "maxZ", "the layer's id"};
    add_columns(own);
    for (bool found = false;;) {
        double box[5] = {0};
        HEPCL_TRY(take_line(own, names, ID, box, &found, err));
        if (!found) return HEPCL_OK;
        const uint32_t id = (uint32_t)box[ID], is_endcap = box[LEAST_Z] * box[MOST_Z] > 0;
        const double *across = box + (is_endcap ? LEAST_Z : LEAST_R),
                     *along = box + (is_endcap ? LEAST_R : LEAST_Z);
        const uint32_t wholes[] = {id / 1000, id % 1000, id};
        const double reals[] = {(across[0] + across[1]) / 2, along[0], along[1]};
        for (size_t i = 0; i < 3; i++) {
            *(uint32_t *)rows_last(&own->columns.store, i) = wholes[i];
            *(float *)rows_last(&own->columns.store, 3 + i) = (float)reals[i];
        }
        *(uint32_t *)rows_last(&own->columns.store, 6) = is_endcap;
    }
}

/* Athena's file has no header, so it is told from CSV by its five numbers at the start. */
static hepcl_status read_layers(table_file *own, hepcl_error *err)
{
    text_span line;
    HEPCL_TRY(lines_next(&own->csv.source, 0, &line, err));
    if (!line.begin) return HEPCL_OK;
    field_list *fields = &own->columns.entries;
    HEPCL_TRY(fields_split(fields, line, ' ', err));
    lines_put_back(&own->csv.source, line);
    bool has_boxes = fields->count == 5;
    double any = 0;
    for (size_t i = 0; i < fields->count; i++)
        has_boxes &= parse_double(fields->at[i].begin, fields->at[i].end, &any);
    return has_boxes ? read_layer_boxes(own, err) : read_layer_csv(own, err);
}

static hepcl_status append_connection(table_file *file, double outer, double inner,
                                      double bin_width, hepcl_error *err)
{
    HEPCL_TRY(append_row(file, err));
    const row_store *store = &file->columns.store;
    *(uint32_t *)rows_last(store, 0) = (uint32_t)outer;
    *(uint32_t *)rows_last(store, 1) = (uint32_t)inner;
    *(float *)rows_last(store, 2) = (float)bin_width;
    return HEPCL_OK;
}

/* The short form of Acts' trainer has no bin width, so it gets the default of train-gbts. */
static hepcl_status read_pair(table_file *file, hepcl_error *err)
{
    double outer = 0, inner = 0;
    HEPCL_TRY(take_number(file, "a connection's outer layer", true, &outer, err));
    if (file->csv.fields.count != 2)
        return FAIL_AT(&file->csv.source,
                       "a line takes an outer and an inner layer, and has %zu numbers",
                       file->csv.fields.count);
    HEPCL_TRY(take_number(file, "its inner layer", true, &inner, err));
    return append_connection(file, outer, inner, 0.2, err);
}

static hepcl_status read_connection(table_file *own, double bin_width, hepcl_error *err)
{
    enum { INDEX, STAGE, SRC, DST, HEIGHT, WIDTH, ENTRIES, HEAD };
    static const char *const names[] = {
        "a connection's index", "its stage",          "its outer layer", "its inner layer",
        "its matrix's height",  "its matrix's width", "its entries"};
    double head[HEAD], unused = 0;
    for (size_t i = 0; i < HEAD; i++)
        HEPCL_TRY(take_number(own, names[i], i >= SRC && i <= WIDTH, &head[i], err));
    HEPCL_TRY(append_connection(own, head[SRC], head[DST], bin_width, err));
    for (uint64_t left = (uint64_t)head[HEIGHT] * (uint64_t)head[WIDTH]; left; left--)
        HEPCL_TRY(take_number(own, "a value of a connection's matrix", false, &unused, err));
    return HEPCL_OK;
}

static hepcl_status read_connections(table_file *own, hepcl_error *err)
{
    double count = 0, bin_width = 0;
    add_columns(own);
    HEPCL_TRY(take_number(own, "the number of connections", true, &count, err));
    bool more = false;
    HEPCL_TRY(find_field(own, &more, err));
    /* The count has its line to itself, and two numbers follow. */
    own->has_pairs = more && !own->fields_taken && own->csv.fields.count == 2;
    if (!own->has_pairs) HEPCL_TRY(take_number(own, "etaBinWidth", false, &bin_width, err));
    for (uint32_t i = 0; i < (uint32_t)count; i++)
        HEPCL_TRY(own->has_pairs ? read_pair(own, err) : read_connection(own, bin_width, err));
    HEPCL_TRY(find_field(own, &more, err));
    return more ? FAIL_AT(
                      &own->csv.source,
                      "the file goes on after the %.0f connections that its first number announces",
                      count)
                : HEPCL_OK;
}

static hepcl_status read_widths(table_file *own, hepcl_error *err)
{
    static const char *const names[] = {"the width", "minTau", "maxTau", "minTauNearEdge",
                                        "maxTauNearEdge"};
    add_columns(own);
    for (bool found = false;;) {
        double values[5] = {0};
        HEPCL_TRY(take_line(own, names, SIZE_MAX, values, &found, err));
        if (!found) return HEPCL_OK;
        for (size_t i = 0; i < 4; i++)
            *(float *)rows_last(&own->columns.store, i) = (float)values[i + 1];
    }
}

typedef hepcl_status table_reader(table_file *own, hepcl_error *err);

static table_reader *reader_of(const char *record)
{
    if (!strcmp(record, "layers")) return read_layers;
    if (!strcmp(record, "connections")) return read_connections;
    return strcmp(record, "clusterWidths") != 0 ? NULL : read_widths;
}

bool is_gbts_table(const char *record)
{
    return reader_of(record);
}

hepcl_status interval_read_gbts_table(interval_files *own, const char *path, size_t record,
                                      hepcl_error *err)
{
    table_file file = {.record = &own->algorithm->records[record]};
    const row_store *store = &file.columns.store;
    hepcl_status status = lines_open(&file.csv.source, path, err);
    if (status == HEPCL_OK) status = reader_of(file.record->name)(&file, err);
    if (status == HEPCL_OK && !store->rows)
        status =
            HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s: the file has no %s", path, file.record->name);
    if (status == HEPCL_OK) {
        /* The last number of connections in the long form is not used. */
        csv_warn(&file.csv, file.has_pairs || reader_of(file.record->name) != read_connections,
                 own->warnings);
        status = interval_put(own, record, store->columns, store->column_count, store->rows, path,
                              store->lines, err);
    }
    csv_close(&file.csv);
    columns_free(&file.columns);
    return status;
}
