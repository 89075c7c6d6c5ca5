/* Finds out what kind of result two files have, and which of their values to compare. */
#include "validation/compare.h"

#include "base/checks.h"
#include "base/column_specs.h"
#include "base/types.h"
#include "model/column_names.h"
#include "model/event_columns.h"
#include "model/known_tables.h"
#include "model/shard.h"

#include <math.h>
#include <stdlib.h>

/* Adds to a text, with the separator before all but its first word. */
static void append_word(char *text, size_t room, const char *separator, const char *word)
{
    const size_t used = strlen(text);
    snprintf(text + used, room - used, "%s%s", used ? separator : "", word);
}

static void append_key_names(char *text, size_t room, const row_key *key)
{
    for (size_t i = 0; i < key->part_count; i++)
        append_word(text, room, ", ", key->parts[i].declared->name);
}

/* 0 if the table lacks the kind's key. A longer key fits better, since it tells more rows apart.
   Among keys of one length, that of the output with more of the table's columns does. */
static size_t fit_of(result_kind kind, const hepcl_table *table)
{
    const row_key key = row_key_of(kind, table);
    if (!key.is_complete) return 0;
    size_t fit = key.part_count * 2 * HEPCL_MAX_COLUMNS;
    for (size_t i = 0; hepcl_table_column(table, i); i++)
        fit += column_of_value(kind.output, hepcl_table_column(table, i)->name) != NULL;
    return fit;
}

/* Zeros if no kind fits the table. With a name, only outputs of that name count. */
static result_kind best_kind(const hepcl_table *table, const char *name, size_t *fit)
{
    result_kind best = {0}, kind;
    *fit = 0;
    for (size_t i = 0; (kind = result_kind_at(i)).output; i++)
        if ((!name || !strcmp(name, kind.output->name)) && fit_of(kind, table) > *fit)
            best = kind, *fit = fit_of(kind, table);
    return best;
}

static hepcl_status fail_without_key(const hepcl_table *table, const char *file, hepcl_error *err)
{
    char all[sizeof err->message] = "";
    result_kind kind;
    for (size_t i = 0; (kind = result_kind_at(i)).output; i++) {
        const row_key key = row_key_of(kind, table);
        char names[256] = "", entry[2 * sizeof names];
        append_key_names(names, sizeof names, &key);
        snprintf(entry, sizeof entry, "%s (%s)", names, kind.output->name);
        if (key.part_count && !strstr(all, entry)) append_word(all, sizeof all, ", or by ", entry);
    }
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%s: rows are matched by the columns %s, and it has none of these", file,
                      all);
}

/* Outputs of one name can be compared, whichever algorithms they are of. */
static hepcl_status choose_kinds(const char *const files[2], const hepcl_table *const tables[2],
                                 result_kind out[2], hepcl_error *err)
{
    size_t fits[2], best_fit = 0;
    for (size_t side = 0; side < 2; side++) {
        out[side] = best_kind(tables[side], NULL, &fits[side]);
        if (!out[side].output) return fail_without_key(tables[side], files[side], err);
    }
    result_kind kind;
    for (size_t i = 0; (kind = result_kind_at(i)).output; i++) {
        const result_kind first = best_kind(tables[0], kind.output->name, &fits[0]),
                          second = best_kind(tables[1], kind.output->name, &fits[1]);
        if (first.output && second.output && fits[0] + fits[1] > best_fit)
            out[0] = first, out[1] = second, best_fit = fits[0] + fits[1];
    }
    if (best_fit) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s has %s, and %s has %s", files[0], out[0].output->name,
                      files[1], out[1].output->name);
}

/* A report uses the shortest key that any output of this name has, so that seeds have "hits"
   whichever seeder made them. */
static void name_key(const hepcl_table *table, comparison *plan)
{
    row_key shortest = row_key_of(plan->kinds[0], table);
    result_kind kind;
    for (size_t i = 0; (kind = result_kind_at(i)).output; i++) {
        const row_key key = row_key_of(kind, table);
        if (key.part_count && key.part_count < shortest.part_count &&
            !strcmp(kind.output->name, plan->kinds[0].output->name))
            shortest = key;
    }
    append_key_names(plan->key, sizeof plan->key, &shortest);
    if (!shortest.part_count) snprintf(plan->key, sizeof plan->key, "row");
}

/* A table may have its key in two forms, as seeds do with three columns and a list of hits. */
static bool is_in_a_key(const char *output, const hepcl_table *table, const hepcl_column *column)
{
    result_kind kind;
    for (size_t i = 0; (kind = result_kind_at(i)).output; i++) {
        const row_key key = row_key_of(kind, table);
        if (key.is_complete && !strcmp(kind.output->name, output) && is_part_of_key(&key, column))
            return true;
    }
    return false;
}

static bool holds_values(result_kind kind, const hepcl_table *table, const hepcl_column *column)
{
    return !is_in_a_key(kind.output->name, table, column) &&
           strcmp(column->name, "row_name") != 0 && strcmp(column->name, "row_line") != 0 &&
           strcmp(column->name, SERIES_COLUMN) != 0 && !is_job_column(column->name);
}

static void find_error_column(const hepcl_table *table, compared_value *value)
{
    char *name = value->in->error_column;
    for (int is_variance = 0; is_variance < 2; is_variance++) {
        snprintf(name, sizeof value->in->error_column, "%s_%.95s", is_variance ? "var" : "sigma",
                 value->name);
        value->in->error_is_variance = is_variance;
        if (hepcl_table_find(table, name)) return;
    }
    *name = '\0';
}

/* Lists the values of a row under the names that they have in CSV, with their places in in[0]. */
static hepcl_status list_values(result_kind kind, const hepcl_table *table, const char *file,
                                compared_value *out, size_t *count, hepcl_error *err)
{
    const hepcl_column *column = NULL;
    for (size_t i = 0; (column = hepcl_table_column(table, i)); i++)
        for (size_t index = 0; holds_values(kind, table, column) && index < column->width;
             index++) {
            if (*count == MOST_COMPARED)
                return HEPCL_FAIL(err, HEPCL_E_LIMIT, "%s: past the limit of %d values in a row",
                                  file, MOST_COMPARED);
            compared_value *value = &out[(*count)++];
            *value = (compared_value){.in[0].index = index, .is_whole = !is_real(column->type)};
            snprintf(value->name, sizeof value->name, "%s",
                     column->width > 1 ? numbered_name(column->name, index).text : column->name);
            /* CSV does not say which columns hold whole numbers, but the declaration does. */
            const hepcl_column_spec *declared = column_of_value(kind.output, value->name);
            value->is_whole |= declared && !is_real(declared->type);
            snprintf(value->in->column, sizeof value->in->column, "%s", column->name);
            find_error_column(table, value);
        }
    return HEPCL_OK;
}

static void note_unshared(comparison *plan, size_t side, const char *name)
{
    append_word(plan->unshared[side], sizeof *plan->unshared, ", ", name);
}

/* Keeps those of the first file's values that are among the second's, which are `others`. */
static void keep_shared(comparison *plan, compared_value *others, size_t other_count)
{
    size_t kept = 0;
    for (const compared_value *value = plan->values; value < plan->values + plan->value_count;
         value++) {
        compared_value *namesake = others;
        while (namesake < others + other_count && !is_same_name(namesake->name, value->name))
            namesake++;
        if (namesake == others + other_count) {
            note_unshared(plan, 0, value->name);
            continue;
        }
        plan->values[kept] = *value;
        plan->values[kept].in[1] = namesake->in[0];
        plan->values[kept++].is_whole |= namesake->is_whole;
        *namesake->name = '\0';
    }
    plan->value_count = kept;
    for (size_t i = 0; i < other_count; i++)
        if (*others[i].name) note_unshared(plan, 1, others[i].name);
}

static hepcl_status list_shared_values(const char *const files[2],
                                       const hepcl_table *const tables[2], comparison *plan,
                                       hepcl_error *err)
{
    compared_value *others = calloc(MOST_COMPARED, sizeof *others);
    if (!others) return FAIL_HOST_MEMORY(err);
    size_t other_count = 0;
    hepcl_status status =
        list_values(plan->kinds[0], tables[0], files[0], plan->values, &plan->value_count, err);
    if (status == HEPCL_OK)
        status = list_values(plan->kinds[1], tables[1], files[1], others, &other_count, err);
    if (status == HEPCL_OK) keep_shared(plan, others, other_count);
    free(others);
    return status;
}

static bool is_named(const compared_value *value, const char *name)
{
    char stem[sizeof value->name];
    memcpy(stem, value->name, sizeof stem);
    for (size_t end = strlen(stem); end && strchr("0123456789", stem[end - 1]);) stem[--end] = '\0';
    return is_same_name(value->name, name) || is_same_name(stem, name);
}

static hepcl_status check_name(const comparison *plan, const char *option, const char *name,
                               hepcl_error *err)
{
    char shared[sizeof err->message] = "";
    for (size_t i = 0; i < plan->value_count; i++) {
        if (is_named(&plan->values[i], name)) return HEPCL_OK;
        append_word(shared, sizeof shared, ", ", plan->values[i].name);
    }
    return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s: the files share no values named '%s'%s%s", option,
                      name, *shared ? "; they share " : "", shared);
}

hepcl_status parse_tolerance(const char *text, tolerance *out, hepcl_error *err)
{
    *out = (tolerance){0};
    for (const char *part = text;; part++) {
        char *end = NULL;
        const double value = strtod(part, &end);
        if (end == part || !(value >= 0)) break;
        const size_t unit_length = strcspn(end, "+");
        if (!unit_length) out->absolute += value;
        else if (unit_length == 1 && *end == '%') out->relative += value / 100;
        else if (unit_length == 5 && !strncmp(end, "sigma", 5) && isfinite(value))
            out->sigmas += value;
        else break;
        part = end + unit_length;
        if (!*part) return HEPCL_OK;
    }
    return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                      "a tolerance is a value such as 0.01, 0.1%%, 2sigma or 0.01+0.1%%, not '%s'",
                      text);
}

hepcl_status add_tolerance(comparison_request *request, const char *column, const char *text,
                           hepcl_error *err)
{
    if (request->tolerance_count == MOST_COMPARED)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "there may be %d tolerances", MOST_COMPARED);
    column_tolerance *added = &request->tolerances[request->tolerance_count++];
    added->column = column;
    return parse_tolerance(text, &added->allowed, err);
}

static hepcl_status apply_tolerance(const column_tolerance *given, comparison *plan,
                                    hepcl_error *err)
{
    bool has_error = false;
    for (compared_value *value = plan->values; value < plan->values + plan->value_count; value++) {
        if (given->column ? !is_named(value, given->column) : value->is_whole) continue;
        value->allowed = given->allowed;
        has_error |= *value->in[0].error_column || *value->in[1].error_column;
    }
    if (has_error || given->allowed.sigmas == 0) return HEPCL_OK;
    const char *name = given->column ? given->column : "NAME";
    return HEPCL_FAIL(
        err, HEPCL_E_ARGUMENT,
        "a tolerance in sigma needs a column var_%s or sigma_%s, and neither file has one", name,
        name);
}

/* A tolerance for a column overrides one for all, in whatever order they were given. */
static hepcl_status apply_tolerances(const comparison_request *request, comparison *plan,
                                     hepcl_error *err)
{
    for (int named = 0; named < 2; named++)
        for (size_t k = 0; k < request->tolerance_count; k++) {
            const column_tolerance *given = &request->tolerances[k];
            if (named != (given->column != NULL)) continue;
            if (named)
                HEPCL_TRY(check_name(plan, request->speaks_of_options ? "--tolerance" : "tolerance",
                                     given->column, err));
            HEPCL_TRY(apply_tolerance(given, plan, err));
        }
    return HEPCL_OK;
}

static hepcl_status keep_chosen(const comparison_request *request, comparison *plan,
                                hepcl_error *err)
{
    const char *names = request->columns;
    bool is_chosen[MOST_COMPARED] = {0};
    do {
        char name[2 * sizeof plan->values->name];
        const size_t length = strcspn(names, ",");
        snprintf(name, sizeof name, "%.*s", (int)length, names);
        HEPCL_TRY(
            check_name(plan, request->speaks_of_options ? "--columns" : "columns", name, err));
        for (size_t i = 0; i < plan->value_count; i++)
            is_chosen[i] |= is_named(&plan->values[i], name);
        names += length;
    } while (*names++);
    size_t kept = 0;
    for (size_t i = 0; i < plan->value_count; i++)
        if (is_chosen[i]) plan->values[kept++] = plan->values[i];
    plan->value_count = kept;
    return HEPCL_OK;
}

hepcl_status plan_comparison(const comparison_request *request, const hepcl_table *const tables[2],
                             comparison *out, hepcl_error *err)
{
    const char *const *files = request->files;
    HEPCL_TRY(choose_kinds(files, tables, out->kinds, err));
    const row_key key = row_key_of(out->kinds[0], tables[0]);
    name_key(tables[0], out);
    HEPCL_TRY(list_shared_values(files, tables, out, err));
    /* A key that joins things, as a seed joins hits, is worth comparing alone if one file has
       nothing else. A mere label, such as a channel's id, is not. */
    const bool is_key_a_result = key.names_rows || key.part_count > 1;
    if (!out->value_count && (!is_key_a_result || (*out->unshared[0] && *out->unshared[1])))
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "no column of values is in both files, so nothing can be compared: %s "
                          "has %s, and %s has %s",
                          files[0], *out->unshared[0] ? out->unshared[0] : "none", files[1],
                          *out->unshared[1] ? out->unshared[1] : "none");
    HEPCL_TRY(apply_tolerances(request, out, err));
    return request->columns ? keep_chosen(request, out, err) : HEPCL_OK;
}
