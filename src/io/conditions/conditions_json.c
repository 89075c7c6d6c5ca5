/* Reads conditions.json, which has keys, and small records as lists of objects; and a file of
   starting keys. */
#include "base/checks.h"
#include "io/conditions/conditions_names.h"
#include "io/conditions/interval.h"
#include "io/json/json.h"
#include "io/numbers.h"

#include <hepcl/io.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FAIL_ENTRY(format, ...) \
    HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s[%zu]: " format, record->name, row, __VA_ARGS__)

/* Returns false if the value does not fit the type. JSON's numbers arrive as doubles. */
static bool put_number(double value, hepcl_type type, void *values, size_t index)
{
    if (type == HEPCL_F32) ((float *)values)[index] = (float)value;
    if (type == HEPCL_F64) ((double *)values)[index] = value;
    if (is_real(type)) return true;
    const double most = (double)largest_of(type);
    if (value != floor(value) || fabs(value) >= LEAST_INEXACT_WHOLE || value > most ||
        value < (is_signed_whole(type) ? -most - 1 : 0))
        return false;
    const size_t bytes = hepcl_type_size(type);
    put_whole((char *)values + index * bytes, bytes, (uint64_t)(int64_t)value);
    return true;
}

static hepcl_status take_cell(const hepcl_record_spec *record, size_t row,
                              const hepcl_column_spec *spec, const json_t *cell, size_t width,
                              void *to, hepcl_error *err)
{
    if (!cell) return FAIL_ENTRY("%s is missing", spec->name);
    const bool is_wide = spec->numbered || spec->width > 1;
    const size_t count = is_wide ? json_array_size(cell) : 1;
    if (!count) return FAIL_ENTRY("%s takes a list of numbers", spec->name);
    if (spec->width && count != spec->width)
        return FAIL_ENTRY("%s has %zu values, not %zu", spec->name, count, spec->width);
    memset(to, 0, width * hepcl_type_size(spec->type));
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = is_wide ? json_array_get(cell, i) : cell;
        const double value = json_number_value(entry);
        if (!json_is_number(entry))
            return FAIL_ENTRY("value %zu of %s is not a number", i + 1, spec->name);
        if (!put_number(value, spec->type, to, i))
            return FAIL_ENTRY("%s is %.10g, not a whole number of %zu bits%s", spec->name, value,
                              8 * hepcl_type_size(spec->type),
                              is_64_bit_whole(spec->type) ? " that JSON holds exactly" : "");
    }
    return HEPCL_OK;
}

/* The column's width: that of its longest list, unless it is declared. Shorter lists are filled up
   with zeros. It is 0 for an optional column that no row has. */
static size_t width_of(const hepcl_column_spec *spec, const json_t *rows)
{
    size_t width = spec->presence == HEPCL_REQUIRED;
    for (size_t row = 0; row < json_array_size(rows); row++) {
        const json_t *cell = json_object_get(json_array_get(rows, row), spec->name);
        const size_t count = json_is_array(cell) ? json_array_size(cell) : cell != NULL;
        if (count > width) width = count;
    }
    return width && spec->width ? spec->width : width;
}

static hepcl_status check_members(const hepcl_record_spec *record, size_t row, json_t *entry,
                                  hepcl_error *err)
{
    if (!json_is_object(entry)) return FAIL_ENTRY("not %s", "an object");
    for (void *at = json_object_iter(entry); at; at = json_object_iter_next(entry, at)) {
        bool known = false;
        for (size_t i = 0; i < record->column_count; i++)
            known |= !strcmp(record->columns[i].name, json_object_iter_key(at));
        if (!known) return FAIL_ENTRY("unknown member '%s'", json_object_iter_key(at));
    }
    return HEPCL_OK;
}

static hepcl_status take_rows(const hepcl_record_spec *record, const json_t *rows, row_store *store,
                              hepcl_error *err)
{
    const hepcl_column_spec *specs[HEPCL_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < record->column_count && i < HEPCL_MAX_COLUMNS; i++) {
        const hepcl_column_spec *spec = &record->columns[i];
        const size_t width = width_of(spec, rows);
        if (width) specs[rows_add_column(store, spec->name, spec->type, width)] = spec;
    }
    /* Short lists are filled up to the longest, so a small file can ask for much. */
    for (size_t i = 0; i < store->column_count; i++)
        if (store->columns[i].width * json_array_size(rows) > MOST_RECORD_VALUES)
            return HEPCL_FAIL(err, HEPCL_E_LIMIT, "%s is past the limit of %d values", record->name,
                              MOST_RECORD_VALUES);
    for (size_t row = 0; row < json_array_size(rows); row++) {
        json_t *entry = json_array_get(rows, row);
        HEPCL_TRY(check_members(record, row, entry, err));
        HEPCL_TRY(rows_append(store, 0, err));
        for (size_t i = 0; i < HEPCL_MAX_COLUMNS && specs[i]; i++)
            HEPCL_TRY(take_cell(record, row, specs[i], json_object_get(entry, specs[i]->name),
                                store->columns[i].width, rows_last(store, i), err));
    }
    return HEPCL_OK;
}

/* An object alone is a record of one row. */
static hepcl_status take_record(interval_files *files, size_t record, json_t *value,
                                const char *path, hepcl_error *err)
{
    json_t *rows = json_is_array(value) ? json_incref(value) : json_pack("[O]", value);
    if (!rows) return FAIL_HOST_MEMORY(err);
    row_store store = {0};
    hepcl_status status = failed_in(
        take_rows(&files->algorithm->records[record], rows, &store, err), err, "%s", path);
    if (status == HEPCL_OK)
        status = interval_put(files, record, store.columns, store.column_count, store.rows, path,
                              NULL, err);
    rows_free(&store);
    json_decref(rows);
    return status;
}

static bool names_key(const interval_files *files, json_t *root, const hepcl_key *key)
{
    for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at)) {
        const hepcl_key *named = NULL;
        hepcl_settings_find(files->keys, json_object_iter_key(at), &named, NULL);
        if (named == key) return true;
    }
    const char *dot = strchr(key->name, '.');
    if (!dot) return false;
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)(dot - key->name), key->name);
    const json_t *object = json_object_get(root, name);
    return json_is_null(object) || json_object_get(object, dot + 1);
}

/* A file that names one key of a record keeps the others as earlier intervals had them. */
static hepcl_status take_keys(interval_files *files, size_t record, json_t *root, const char *path,
                              hepcl_error *err)
{
    const hepcl_algorithm *algorithm = files->algorithm;
    hepcl_column *columns = calloc(algorithm->key_count + 1, sizeof *columns);
    if (!columns) return FAIL_HOST_MEMORY(err);
    size_t count = 0;
    bool changed = false;
    hepcl_status status = HEPCL_OK;
    for (size_t i = 0; i < algorithm->key_count; i++) {
        const hepcl_key *key = &algorithm->keys[i];
        if (!key->record || strcmp(key->record, algorithm->records[record].name) != 0) continue;
        if (names_key(files, root, key)) changed = files->named[i] = true;
        if (!files->named[i]) continue;
        hepcl_column *column = &columns[count++];
        *column = (hepcl_column){.name = key->name, .type = HEPCL_F64};
        column->data = hepcl_settings_get_list(files->keys, key->name, &column->width);
        if (!column->width)
            status = HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s: %s is empty", path, key->name);
    }
    if (status == HEPCL_OK && changed)
        status = interval_put(files, record, columns, count, 1, path, NULL, err);
    free(columns);
    return status;
}

/* Whether the member is a record, or a key of one, that only a sharer of the folder has. */
static bool is_for_a_sharer(const interval_files *files, const char *name)
{
    const hepcl_key *key = NULL;
    if (hepcl_settings_find(files->keys, name, &key, NULL) == HEPCL_OK) return false;
    const hepcl_algorithm *other = NULL;
    for (size_t i = 0; (other = folder_sharer_at(files->algorithm, i)); i++) {
        for (key = other->keys; key < other->keys + other->key_count; key++)
            if (key->record && !strcmp(key->name, name)) return true;
        if (interval_record(&(interval_files){.algorithm = other}, name) != NO_RECORD) return true;
    }
    return false;
}

static hepcl_status take_object(interval_files *files, json_t *root, const char *path,
                                hepcl_error *err)
{
    const hepcl_algorithm *algorithm = files->algorithm;
    for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at)) {
        const char *name = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        const size_t record = interval_record(files, name);
        if (record == NO_RECORD && is_for_a_sharer(files, name)) continue;
        HEPCL_TRY(record != NO_RECORD ? take_record(files, record, value, path, err)
                                      : failed_in(settings_set_json(files->keys, name, value, err),
                                                  err, "%s", path));
    }
    for (size_t i = 0; i < algorithm->key_count; i++)
        if (!algorithm->keys[i].record && names_key(files, root, &algorithm->keys[i]))
            return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                              "%s: %s is a setting that cannot change from run to run", path,
                              algorithm->keys[i].name);
    for (size_t record = 0; record < algorithm->record_count; record++)
        HEPCL_TRY(take_keys(files, record, root, path, err));
    return HEPCL_OK;
}

hepcl_status interval_read_json(interval_files *files, const char *path, hepcl_error *err)
{
    json_t *root = NULL;
    HEPCL_TRY(json_read_object(path, HEPCL_E_CONDITIONS, &root, err));
    const hepcl_status status = take_object(files, root, path, err);
    json_decref(root);
    return status;
}

/* Keys at their defaults are left out, since a file may have more keys than a table has columns. */
static bool is_worth_a_column(const hepcl_settings *settings, const hepcl_key *key)
{
    size_t count = 0;
    const double *values = hepcl_settings_get_list(settings, key->name, &count);
    const bool has_fixed_default = !key->list_width && !key->fallback && !key->mode;
    return count && hepcl_settings_is_set(settings, key->name) &&
           !(has_fixed_default && *values == key->initial);
}

static hepcl_status take_settings(interval_files *files, size_t record,
                                  const hepcl_settings *settings, const char *path,
                                  hepcl_error *err)
{
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    size_t count = 0;
    const hepcl_key *key = NULL;
    for (size_t i = 0; (key = hepcl_settings_key(settings, i)); i++) {
        if (!is_worth_a_column(settings, key)) continue;
        if (count == HEPCL_MAX_COLUMNS)
            return HEPCL_FAIL(err, HEPCL_E_LIMIT, "%s: conditions may change at most %d keys", path,
                              HEPCL_MAX_COLUMNS);
        hepcl_column *column = &columns[count++];
        *column = (hepcl_column){.name = key->name, .type = HEPCL_F64};
        column->data = hepcl_settings_get_list(settings, key->name, &column->width);
    }
    return interval_put(files, record, columns, count, count != 0, path, NULL, err);
}

hepcl_status interval_read_settings(interval_files *files, const char *path, size_t record,
                                    hepcl_error *err)
{
    hepcl_settings *settings = NULL;
    HEPCL_TRY(hepcl_settings_create(files->algorithm, &settings, err));
    hepcl_status status = hepcl_settings_read_json(settings, path, err);
    if (status == HEPCL_OK) status = take_settings(files, record, settings, path, err);
    hepcl_settings_release(settings);
    return status;
}
