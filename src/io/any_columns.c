#include "io/any_columns.h"

#include "io/numbers.h"
#include "io/stand_ins.h"
#include "util/shard.h"

#include <hepcl/hepcl.h>

#include <ctype.h>

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcasecmp(name, *names) != 0) names++;
    return *names;
}

hepcl_status any_columns_add(any_columns *own, const char *path, hepcl_column_spec column,
                             hepcl_error *err)
{
    static const char *const placing[] = {"event", "event_id",        "run",
                                          "lumi",  "luminosityBlock", NULL};
    if (is_among(column.name, placing)) return HEPCL_OK;
    if (!strcmp(column.name, "row_name") || !strcmp(column.name, "row_line"))
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: the name %s is reserved; rename that column",
                          path, column.name);
    const size_t count = own->spec.column_count;
    for (size_t i = 0; i < count; i++)
        if (!strcmp(own->columns[i].name, column.name)) return HEPCL_OK;
    if (count == HEPCL_MAX_SPEC_COLUMNS || strlen(column.name) >= sizeof own->names->text - 4)
        return HEPCL_FAIL(
            err, HEPCL_E_LIMIT,
            "%s: column %s is past the limit of %d columns, or its name past that of %zu bytes",
            path, column.name, HEPCL_MAX_SPEC_COLUMNS, sizeof own->names->text - 5);
    memcpy(own->names[count].text, column.name, strlen(column.name) + 1);
    own->columns[count] = column;
    own->columns[count].name = own->names[count].text;
    own->spec = (hepcl_table_spec){"columns", own->columns, count + 1};
    return HEPCL_OK;
}

void any_columns_leave_out(any_columns *own, const char *name)
{
    const size_t used = strlen(own->left_out);
    snprintf(own->left_out + used, sizeof own->left_out - used, "%s'%s'", used ? ", " : "", name);
}

static bool is_value_of(const hepcl_column_spec *column, const char *name)
{
    const size_t length = strlen(column->name);
    if (strncasecmp(name, column->name, length) != 0) return false;
    return column->numbered ? name[length] && !name[length + strspn(name + length, "0123456789")]
                            : !name[length];
}

/* The declaration of an algorithm's input or first output that has a value of this name, or null.
 */
static const hepcl_column_spec *declared(const char *name, bool *is_input)
{
    const hepcl_algorithm *const algorithms[] = {hepcl_triplet(), hepcl_gbts(), hepcl_mahi()};
    for (size_t k = 0; k < 2 * HEPCL_LENGTH(algorithms); k++) {
        *is_input = k % 2 == 0;
        const hepcl_table_spec *table =
            *is_input ? algorithms[k / 2]->inputs : algorithms[k / 2]->outputs;
        for (size_t i = 0; i < table->column_count; i++)
            if (is_value_of(&table->columns[i], name)) return &table->columns[i];
    }
    return NULL;
}

/* An algorithm's column gets the type that it would be read as, so results stay the same. */
static hepcl_column_spec column_named(const char *name)
{
    static const char *const wide[] = {"particle_id", "geometry_id", "geometry_id_1",
                                       "geometry_id_2", NULL};
    if (!strcasecmp(name, ACTS_HIT_LIST)) name = "hits";
    hepcl_column_spec column = {.name = name, .type = HEPCL_F64, .width = 1};
    const size_t length = strlen(name);
    if (is_among(name, wide) || shard_of_column(name).count) column.type = HEPCL_U64;
    else if (!strcasecmp(name, "id") || (length > 3 && !strcasecmp(name + length - 3, "_id")))
        column.type = HEPCL_I64;
    bool is_input = false;
    const char *plain = header_plain_name(name);
    const hepcl_column_spec *known = strcasecmp(name, "id") ? declared(plain, &is_input) : NULL;
    if (!known) return column;
    /* Rows may be named by an input's ids. */
    column.type = known->names_input_row ? HEPCL_U64 : known->type;
    if (plain != name || (known->numbered && !is_input)) return column;
    return (hepcl_column_spec){.name = known->name,
                               .type = column.type,
                               .width = known->width,
                               .numbered = known->numbered};
}

static bool is_text(const csv_file *csv, size_t field)
{
    if (field >= csv->fields.count) return false;
    const text_span text = csv->fields.at[field];
    double value = 0;
    if (parse_double(text.begin, text.end, &value)) return false;
    for (const char *at = text.begin; at < text.end; at++)
        if (!isdigit((unsigned char)*at) && !strchr("+-,.eE", *at)) return true;
    return false;
}

hepcl_status any_columns_of_csv(any_columns *own, const csv_file *csv, bool has_row,
                                hepcl_error *err)
{
    const char *path = csv->source.path;
    bool has_digis = false;
    own->spec.name = "columns";
    for (size_t field = 0; field < csv->header.names.count; field++) {
        const text_span span = csv->header.names.at[field];
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)(span.end - span.begin), span.begin);
        const bool has_value = has_row && field < csv->fields.count &&
                               csv->fields.at[field].begin != csv->fields.at[field].end;
        const hepcl_column_spec column = column_named(name);
        if (!*name || (has_value && column.type == HEPCL_F64 && is_text(csv, field))) {
            if (has_value) any_columns_leave_out(own, excerpt_of(span).text);
            continue;
        }
        HEPCL_TRY(any_columns_add(own, path, column, err));
        has_digis |= column.numbered;
        if (column.width <= 1) continue;
        snprintf(name, sizeof name, "%s_count", column.name);
        HEPCL_TRY(
            any_columns_add(own, path, (hepcl_column_spec){.name = name, .type = HEPCL_U8}, err));
    }
    const hepcl_column_spec mark = {
        .name = "malformed", .type = HEPCL_U8, .presence = HEPCL_OPTIONAL};
    return has_digis ? any_columns_add(own, path, mark, err) : HEPCL_OK;
}
