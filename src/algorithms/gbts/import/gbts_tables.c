/* Reads GBTS's layer file, and the tables of layers, connections and cluster widths in the text
   forms of Acts and Athena. */
#include "io/conditions/importer.h"
#include "io/numbers.h"
#include "io/text_fields.h"

#include <hepcl/gbts.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define FAIL_AT(source, format, ...)                                               \
    HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s:%" PRIu64 ": " format, (source)->path, \
               (source)->number, __VA_ARGS__)

typedef struct table_file {
    const hepcl_record_spec *record;
    warning_sink warnings;
    line_source source;
    field_list fields; /* of the present line */
    size_t fields_taken;
    bool has_pairs; /* the connections have the short form */
    row_store store;
} table_file;

/* Moves on to a line with a field left, if there is one. */
static hepcl_status find_field(table_file *file, bool *found, hepcl_error *err)
{
    while (!(*found = file->fields_taken < file->fields.count)) {
        text_span line;
        HEPCL_TRY(lines_next(&file->source, 0, &line, err));
        if (!line.begin) break;
        if (line_is_blank(line) || line_comment(line).begin) continue;
        HEPCL_TRY(fields_split(&file->fields, line, ' ', err));
        file->fields_taken = 0;
    }
    return HEPCL_OK;
}

static hepcl_status take_number(table_file *file, const char *what, bool is_count, double *out,
                                hepcl_error *err)
{
    bool found = false;
    HEPCL_TRY(find_field(file, &found, err));
    if (!found) return FAIL_AT(&file->source, "the file is cut off, and ends before %s", what);
    const text_span text = file->fields.at[file->fields_taken++];
    if (parse_double(text.begin, text.end, out) &&
        (!is_count || (*out >= 0 && *out <= UINT32_MAX && *out == floor(*out))))
        return HEPCL_OK;
    return FAIL_AT(&file->source, "column %zu: '%s' stands for %s, and is not a %s",
                   file->fields_taken, excerpt_of(text).text, what,
                   is_count ? "whole number from 0 on" : "number");
}

static hepcl_status append_row(table_file *file, hepcl_error *err)
{
    row_store *store = &file->store;
    HEPCL_TRY(interval_check_size(&file->source, store->rows + 1, store->column_count, err));
    return rows_append(store, file->source.number, err);
}

static void add_columns(table_file *file)
{
    for (size_t i = 0; i < file->record->column_count; i++)
        rows_add_column(&file->store, file->record->columns[i].name, file->record->columns[i].type,
                        1);
}

/* Takes a line of five numbers, if there is one left, and appends a row for it. The number at the
   index `whole` must be a whole one. */
static hepcl_status take_line(table_file *file, const char *const names[5], size_t whole,
                              double values[5], bool *found, hepcl_error *err)
{
    HEPCL_TRY(find_field(file, found, err));
    if (!*found) return HEPCL_OK;
    if (file->fields.count != 5)
        return FAIL_AT(&file->source,
                       "a line takes 5 numbers with blanks between them, and has %zu",
                       file->fields.count);
    for (size_t i = 0; i < 5; i++)
        HEPCL_TRY(take_number(file, names[i], i == whole, &values[i], err));
    return append_row(file, err);
}

/* Athena gives each layer as a box in r and z. One that reaches z = 0 is a barrel. The id is 1000
   times the volume, plus the layer. */
static hepcl_status read_layer_boxes(table_file *file, hepcl_error *err)
{
    enum { LEAST_R, MOST_R, LEAST_Z, MOST_Z, ID };
    static const char *const names[] = {"minR", "maxR", "minZ", "maxZ", "the layer's id"};
    add_columns(file);
    for (bool found = false;;) {
        double box[5] = {0};
        HEPCL_TRY(take_line(file, names, ID, box, &found, err));
        if (!found) return HEPCL_OK;
        const uint32_t id = (uint32_t)box[ID], is_endcap = box[LEAST_Z] * box[MOST_Z] > 0;
        const double *across = box + (is_endcap ? LEAST_Z : LEAST_R),
                     *along = box + (is_endcap ? LEAST_R : LEAST_Z);
        const uint32_t wholes[] = {id / 1000, id % 1000, id};
        const double reals[] = {(across[0] + across[1]) / 2, along[0], along[1]};
        for (size_t i = 0; i < 3; i++) {
            *(uint32_t *)rows_last(&file->store, i) = wholes[i];
            *(float *)rows_last(&file->store, 3 + i) = (float)reals[i];
        }
        *(uint32_t *)rows_last(&file->store, 6) = is_endcap;
    }
}

/* Athena's file has no header, so it is told from CSV by its five numbers at the start. */
static hepcl_status read_layers(table_file *file, hepcl_error *err)
{
    text_span line;
    HEPCL_TRY(lines_next(&file->source, 0, &line, err));
    if (!line.begin) return HEPCL_OK;
    const field_list *fields = &file->fields;
    HEPCL_TRY(fields_split(&file->fields, line, ' ', err));
    lines_put_back(&file->source, line);
    file->fields_taken = fields->count;
    bool has_boxes = fields->count == 5;
    double any = 0;
    for (size_t i = 0; i < fields->count; i++)
        has_boxes &= parse_double(fields->at[i].begin, fields->at[i].end, &any);
    if (has_boxes) return read_layer_boxes(file, err);
    return csv_read_record_with_choice(&file->source, file->record, LAYER_TYPES, file->warnings,
                                       &file->store, err);
}

static hepcl_status append_connection(table_file *file, double outer, double inner,
                                      double bin_width, hepcl_error *err)
{
    HEPCL_TRY(append_row(file, err));
    const row_store *store = &file->store;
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
    if (file->fields.count != 2)
        return FAIL_AT(&file->source,
                       "a line takes an outer and an inner layer, and has %zu numbers",
                       file->fields.count);
    HEPCL_TRY(take_number(file, "its inner layer", true, &inner, err));
    return append_connection(file, outer, inner, 0.2, err);
}

static hepcl_status read_connection(table_file *file, double bin_width, hepcl_error *err)
{
    enum { INDEX, STAGE, SRC, DST, HEIGHT, WIDTH, ENTRIES, HEAD };
    static const char *const names[] = {
        "a connection's index", "its stage",          "its outer layer", "its inner layer",
        "its matrix's height",  "its matrix's width", "its entries"};
    double head[HEAD], unused = 0;
    for (size_t i = 0; i < HEAD; i++)
        HEPCL_TRY(take_number(file, names[i], i >= SRC && i <= WIDTH, &head[i], err));
    HEPCL_TRY(append_connection(file, head[SRC], head[DST], bin_width, err));
    for (uint64_t left = (uint64_t)head[HEIGHT] * (uint64_t)head[WIDTH]; left; left--)
        HEPCL_TRY(take_number(file, "a value of a connection's matrix", false, &unused, err));
    return HEPCL_OK;
}

static hepcl_status read_connections(table_file *file, hepcl_error *err)
{
    double count = 0, bin_width = 0;
    add_columns(file);
    HEPCL_TRY(take_number(file, "the number of connections", true, &count, err));
    bool more = false;
    HEPCL_TRY(find_field(file, &more, err));
    /* In the short form, the count has its line to itself, and the next line has two numbers. */
    file->has_pairs = more && !file->fields_taken && file->fields.count == 2;
    if (!file->has_pairs) HEPCL_TRY(take_number(file, "etaBinWidth", false, &bin_width, err));
    for (uint32_t i = 0; i < (uint32_t)count; i++)
        HEPCL_TRY(file->has_pairs ? read_pair(file, err) : read_connection(file, bin_width, err));
    HEPCL_TRY(find_field(file, &more, err));
    return more ? FAIL_AT(
                      &file->source,
                      "the file goes on after the %.0f connections that its first number announces",
                      count)
                : HEPCL_OK;
}

static hepcl_status read_widths(table_file *file, hepcl_error *err)
{
    static const char *const names[] = {"the width", "minTau", "maxTau", "minTauNearEdge",
                                        "maxTauNearEdge"};
    add_columns(file);
    for (bool found = false;;) {
        double values[5] = {0};
        HEPCL_TRY(take_line(file, names, SIZE_MAX, values, &found, err));
        if (!found) return HEPCL_OK;
        for (size_t i = 0; i < 4; i++) *(float *)rows_last(&file->store, i) = (float)values[i + 1];
    }
}

typedef hepcl_status table_reader(table_file *file, hepcl_error *err);

static table_reader *reader_of(const char *record)
{
    if (!strcmp(record, "layers")) return read_layers;
    if (!strcmp(record, "connections")) return read_connections;
    return strcmp(record, "clusterWidths") != 0 ? NULL : read_widths;
}

static bool takes_table(const char *record, const char *path, bool is_named_as_csv)
{
    (void)path, (void)is_named_as_csv;
    return reader_of(record);
}

static hepcl_status read_table(interval_files *files, const char *path, size_t record,
                               hepcl_error *err)
{
    table_file file = {.record = &files->algorithm->records[record], .warnings = files->warnings};
    hepcl_status status = lines_open(&file.source, path, err);
    if (status == HEPCL_OK) status = reader_of(file.record->name)(&file, err);
    if (status == HEPCL_OK && !file.store.rows)
        status =
            HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s: the file has no %s", path, file.record->name);
    if (status == HEPCL_OK) {
        /* The last number of connections in the long form is not used. */
        if (file.has_pairs || reader_of(file.record->name) != read_connections)
            lines_warn_if_cut_off(&file.source, files->warnings);
        status = interval_put_rows(files, record, &file.store, path, err);
    }
    lines_close(&file.source);
    free(file.fields.at);
    rows_free(&file.store);
    return status;
}

/* Only the layers can be CSV. */
static bool needs_json(const char *record, const hepcl_table *table)
{
    (void)table;
    return reader_of(record) && reader_of(record) != read_layers;
}

const conditions_importer gbts_importer = {.algorithm = hepcl_gbts,
                                           .takes_table = takes_table,
                                           .read_table = read_table,
                                           .needs_json = needs_json};
