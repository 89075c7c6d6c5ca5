/* Looks up the payloads of an algorithm's records at a key, checks them, and applies the keys that
   they give to the settings. */
#include "runtime/data/records.h"

#include "base/checks.h"
#include "base/column_specs.h"
#include "runtime/data/conditions.h"
#include "runtime/data/payload.h"
#include "runtime/data/settings.h"
#include "runtime/data/table.h"
#include "runtime/device/float_mode.h"
#include "runtime/device/identity.h"

#include <stdlib.h>

static hepcl_status look_up(record_set *records, hepcl_conditions *conditions, uint64_t key,
                            hepcl_error *err)
{
    const hepcl_algorithm *algorithm = records->algorithm;
    for (size_t i = 0; i < algorithm->record_count; i++) {
        const hepcl_record_spec *spec = &algorithm->records[i];
        if (conditions)
            HEPCL_TRY(
                conditions_find_optional(conditions, spec->name, key, &records->payloads[i], err));
        if (!records->payloads[i] && spec->role == HEPCL_RECORD_REQUIRED)
            return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s needs conditions, with the record %s",
                              algorithm->name, spec->name);
    }
    records->identity =
        identity_with_payloads((hepcl_identity){0}, records->payloads, algorithm->record_count);
    return HEPCL_OK;
}

hepcl_status records_find(const hepcl_algorithm *algorithm, hepcl_conditions *conditions,
                          uint64_t key, record_set **out, hepcl_error *err)
{
    record_set *records =
        calloc(1, sizeof *records + algorithm->record_count * sizeof(hepcl_payload *));
    if (!records) return FAIL_HOST_MEMORY(err);
    records->references = 1;
    records->algorithm = algorithm;
    const hepcl_status status = look_up(records, conditions, key, err);
    if (status == HEPCL_OK) *out = records;
    else records_release(records);
    return status; /* NOLINT(clang-analyzer-unix.Malloc): it cannot count references */
}

void records_release(record_set *records)
{
    if (!records || --records->references) return;
    for (size_t i = 0; i < records->algorithm->record_count; i++)
        hepcl_payload_release(records->payloads[i]);
    free(records);
}

static hepcl_status check_columns(const hepcl_record_spec *spec, const hepcl_payload *payload,
                                  hepcl_error *err)
{
    for (size_t i = 0; i < spec->column_count; i++) {
        const hepcl_column_spec *wanted = &spec->columns[i];
        const hepcl_column *given = hepcl_table_find(hepcl_payload_table(payload), wanted->name);
        if (!given && wanted->presence == HEPCL_REQUIRED)
            return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "record %s has no column %s", spec->name,
                              wanted->name);
        if (given && given->type != wanted->type)
            return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "record %s: column %s is %s, not %s",
                              spec->name, wanted->name, type_name(given->type),
                              type_name(wanted->type));
        if (given && declared_width(wanted) && given->width != declared_width(wanted))
            return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                              "record %s: column %s has %zu values in a row, not %zu", spec->name,
                              wanted->name, given->width, declared_width(wanted));
    }
    return HEPCL_OK;
}

hepcl_status records_check(const record_set *records, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = records->algorithm;
    for (size_t i = 0; i < algorithm->record_count; i++)
        if (records->payloads[i])
            HEPCL_TRY(check_columns(&algorithm->records[i], records->payloads[i], err));
    if (!algorithm->check_records) return HEPCL_OK;
    const fenv_t callers_mode = enter_default_float_mode();
    const hepcl_status status = algorithm->check_records(records->payloads, err);
    fesetenv(&callers_mode);
    return status;
}

static bool gives_keys(const record_set *records, size_t index)
{
    return records->payloads[index] && record_has_keys(&records->algorithm->records[index]);
}

bool records_give_keys(const record_set *records, hepcl_identity *out)
{
    bool any = false;
    *out = (hepcl_identity){0};
    for (size_t i = 0; i < records->algorithm->record_count; i++) {
        if (!gives_keys(records, i)) continue;
        any = true;
        *out =
            identity_with_payloads(identity_extended(*out, &i, sizeof i), &records->payloads[i], 1);
    }
    return any;
}

static bool may_give(const hepcl_record_spec *record, const hepcl_algorithm *algorithm,
                     const hepcl_key *key)
{
    bool is_named = false;
    for (size_t i = 0; i < algorithm->key_count; i++) {
        const char *named = algorithm->keys[i].record;
        if (!named || strcmp(named, record->name) != 0) continue;
        if (key == &algorithm->keys[i]) return true;
        is_named = true;
    }
    return !is_named;
}

static hepcl_status apply_keys(const hepcl_record_spec *spec, const hepcl_table *table,
                               hepcl_settings *settings, hepcl_error *err)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const hepcl_column *column = &table->columns[i];
        const hepcl_key *key = NULL;
        HEPCL_TRY(hepcl_settings_find(settings, column->name, &key, err));
        if (!may_give(spec, hepcl_settings_algorithm(settings), key))
            return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s is not one of its keys", key->name);
        if (column->type != HEPCL_F64 || table->rows != 1)
            return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s must be one row of HEPCL_F64",
                              key->name);
        if (spec->role == HEPCL_RECORD_MEASURED_KEYS || !settings_key_is_chosen(settings, key))
            HEPCL_TRY(settings_suggest(settings, key, column->data, column->width, err));
    }
    return HEPCL_OK;
}

hepcl_status records_apply(const record_set *records, const hepcl_settings *settings,
                           hepcl_settings **out, hepcl_error *err)
{
    hepcl_status status = hepcl_settings_copy(settings, out, err);
    for (size_t i = 0; status == HEPCL_OK && i < records->algorithm->record_count; i++) {
        if (!gives_keys(records, i)) continue;
        const hepcl_record_spec *spec = &records->algorithm->records[i];
        if (spec->role == HEPCL_RECORD_STARTING_KEYS && hepcl_settings_last_preset(settings))
            continue;
        status = apply_keys(spec, hepcl_payload_table(records->payloads[i]), *out, err);
        failed_in(status, err, "record %s", spec->name);
    }
    if (status == HEPCL_OK) return status;
    hepcl_settings_release(*out);
    *out = NULL;
    return status;
}

hepcl_status hepcl_conditions_settings(hepcl_conditions *conditions, uint64_t key,
                                       const hepcl_settings *settings, hepcl_settings **out,
                                       hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(conditions);
    REQUIRE(settings);
    record_set *records = NULL;
    HEPCL_TRY(records_find(hepcl_settings_algorithm(settings), conditions, key, &records, err));
    const hepcl_status status = records_apply(records, settings, out, err);
    records_release(records);
    return status;
}

hepcl_status hepcl_conditions_check(hepcl_conditions *conditions, uint64_t key,
                                    const hepcl_algorithm *algorithm, hepcl_error *err)
{
    REQUIRE(conditions);
    REQUIRE(algorithm);
    record_set *records = NULL;
    HEPCL_TRY(records_find(algorithm, conditions, key, &records, err));
    const hepcl_status status = records_check(records, err);
    records_release(records);
    return status;
}

hepcl_status hepcl_conditions_identity(hepcl_conditions *conditions, uint64_t key,
                                       const hepcl_algorithm *algorithm, hepcl_identity *identity,
                                       hepcl_error *err)
{
    REQUIRE(algorithm);
    REQUIRE(identity);
    record_set *records = NULL;
    HEPCL_TRY(records_find(algorithm, conditions, key, &records, err));
    *identity = records->identity;
    records_release(records);
    return HEPCL_OK;
}

void records_attach(record_set *records, hepcl_table *output)
{
    records->references++;
    output->records = records;
    output->release_records = records_release;
}

const char *hepcl_table_record(const hepcl_table *table, size_t index, hepcl_payload **payload)
{
    const record_set *records = table->records;
    for (size_t i = 0; records && i < records->algorithm->record_count; i++)
        if (records->payloads[i] && index-- == 0) {
            if (payload) *payload = records->payloads[i];
            return records->algorithm->records[i].name;
        }
    return NULL;
}
