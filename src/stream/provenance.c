#include "stream/provenance.h"

#include "base/checks.h"
#include "base/column_specs.h"
#include "base/identities.h"
#include "stream/review.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

/* With more digits, 0.4 would be 0.40000000000000002. */
#define STYLE JSON_REAL_PRECISION(15)

/* Reals hold Acts' largest size_t, which Jansson's integers do not. */
static json_t *parse_settings(const char *text)
{
    return text ? json_loads(text, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
}

/* The object that has a key such as timeSlew.tmax. *name becomes the key's name there. */
static json_t *holder_of(json_t *settings, const char **name)
{
    const char *dot = strchr(*name, '.');
    if (!dot) return settings;
    char object[256];
    snprintf(object, sizeof object, "%.*s", (int)(dot - *name), *name);
    *name = dot + 1;
    return json_object_get(settings, object);
}

/* Returns non-zero if memory ran out. */
static int describe_record(json_t *interval, const hepcl_record_spec *record,
                           const hepcl_payload *payload, json_t *settings)
{
    const hepcl_table *table = hepcl_payload_table(payload);
    const hepcl_identity hash = hepcl_payload_identity(payload);
    /* An optional record has no rows until a file gives it. */
    if (!hepcl_table_rows(table)) return 0;
    int failed =
        json_object_set_new(json_object_get(interval, "payloads"), record->name,
                            json_sprintf("%016" PRIx64 "%016" PRIx64, hash.high, hash.low));
    const hepcl_column *key = NULL;
    for (size_t i = 0; record_has_keys(record) && (key = hepcl_table_column(table, i)); i++) {
        const char *member = key->name;
        json_t *holder = holder_of(settings, &member);
        failed |= json_object_set(json_object_get(interval, "keys"), key->name,
                                  json_object_get(holder, member));
    }
    return failed;
}

static hepcl_status settings_text_at(const run_setup *setup, uint64_t key, char **out,
                                     hepcl_error *err)
{
    hepcl_settings *in_force = NULL;
    hepcl_status status = setup_settings_at(setup, key, &in_force, err);
    if (status == HEPCL_OK) status = hepcl_settings_to_json(in_force, out, err);
    hepcl_settings_release(in_force);
    return status;
}

/* Whoever gives the conditions may repeat unchanged ones under a later start, or leave that out. */
static hepcl_status find_true_start(const run_setup *setup, size_t *index, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = hepcl_settings_algorithm(setup->given);
    hepcl_identity wanted, earlier;
    HEPCL_TRY(hepcl_conditions_identity(setup->conditions, setup->starts[*index], algorithm,
                                        &wanted, err));
    for (; *index; --*index) {
        HEPCL_TRY(hepcl_conditions_identity(setup->conditions, setup->starts[*index - 1], algorithm,
                                            &earlier, err));
        if (!identity_equal(earlier, wanted)) break;
    }
    return HEPCL_OK;
}

static hepcl_status append_interval(const run_setup *setup, uint64_t start, json_t *list,
                                    hepcl_error *err)
{
    char *text = NULL;
    HEPCL_TRY(settings_text_at(setup, start, &text, err));
    json_t *settings = parse_settings(text);
    free(text);
    json_t *interval = json_pack("{sI sI s{} s{}}", "run", (json_int_t)(start >> 32), "lumi",
                                 (json_int_t)(start & UINT32_MAX), "keys", "payloads");
    const hepcl_algorithm *algorithm = hepcl_settings_algorithm(setup->given);
    int failed = 0;
    for (const hepcl_record_spec *record = algorithm->records;
         record < algorithm->records + algorithm->record_count; record++) {
        hepcl_payload *payload = NULL;
        if (hepcl_conditions_find(setup->conditions, record->name, start, &payload, NULL) ==
            HEPCL_OK)
            failed |= describe_record(interval, record, payload, settings);
        hepcl_payload_release(payload);
    }
    json_decref(settings);
    return json_array_append_new(list, interval) || failed ? FAIL_HOST_MEMORY(err) : HEPCL_OK;
}

static hepcl_status list_intervals(const run_setup *setup, const bool *is_used, json_t *list,
                                   uint64_t *earliest, hepcl_error *err)
{
    for (size_t end = setup->start_count; end--;) {
        if (is_used && !is_used[end]) continue;
        HEPCL_TRY(find_true_start(setup, &end, err));
        HEPCL_TRY(append_interval(setup, *earliest = setup->starts[end], list, err));
    }
    return HEPCL_OK;
}

static uint64_t start_of(const json_t *interval)
{
    return hepcl_conditions_key((uint32_t)json_integer_value(json_object_get(interval, "run")),
                                (uint32_t)json_integer_value(json_object_get(interval, "lumi")));
}

/* Keeps the list in the order of the starts, and without repeats. Returns non-zero without memory.
 */
static int insert_interval(json_t *list, json_t *interval)
{
    size_t place = json_array_size(list);
    while (place && start_of(json_array_get(list, place - 1)) > start_of(interval)) place--;
    for (size_t i = place; i && start_of(json_array_get(list, i - 1)) == start_of(interval); i--)
        if (json_equal(json_array_get(list, i - 1), interval)) return 0;
    return json_array_insert(list, place, interval);
}

hepcl_status provenance_describe(const run_setup *setup, const bool *is_used, provenance *out,
                                 hepcl_error *err)
{
    *out = (provenance){0};
    if (!setup->start_count) return settings_text_at(setup, 0, &out->settings, err);
    json_t *latest_first = json_array(), *list = json_array();
    uint64_t earliest = *setup->starts;
    const hepcl_status status = list_intervals(setup, is_used, latest_first, &earliest, err);
    int failed = 0;
    for (size_t i = json_array_size(latest_first); i--;)
        failed |= json_array_append(list, json_array_get(latest_first, i));
    out->conditions = failed || !list ? NULL : json_dumps(list, STYLE);
    json_decref(latest_first);
    json_decref(list);
    HEPCL_TRY(status);
    return out->conditions ? settings_text_at(setup, earliest, &out->settings, err)
                           : FAIL_HOST_MEMORY(err);
}

/* Whether the settings are the same but for the keys of the intervals, and those have one value at
 * a time. */
static bool are_compatible(const char *first_text, const char *second_text, const json_t *intervals)
{
    json_t *settings[] = {parse_settings(first_text), parse_settings(second_text)};
    bool are_alike = true;
    for (size_t i = 0; i < json_array_size(intervals); i++) {
        json_t *interval = json_array_get(intervals, i), *keys = json_object_get(interval, "keys");
        const json_t *next = json_array_get(intervals, i + 1);
        if (next && start_of(next) == start_of(interval))
            are_alike &= json_equal(keys, json_object_get(next, "keys"));
        for (void *at = json_object_iter(keys); at; at = json_object_iter_next(keys, at))
            for (size_t side = 0; side < 2; side++) {
                const char *member = json_object_iter_key(at);
                json_t *holder = holder_of(settings[side], &member);
                json_object_del(holder, member);
            }
    }
    are_alike &= json_equal(settings[0], settings[1]);
    json_decref(settings[0]);
    json_decref(settings[1]);
    return are_alike;
}

static hepcl_status replace_text(char **text, char *by, hepcl_error *err)
{
    if (!by) return FAIL_HOST_MEMORY(err);
    free(*text);
    *text = by;
    return HEPCL_OK;
}

hepcl_status provenance_join(provenance *whole, const provenance *part, bool *fits,
                             hepcl_error *err)
{
    *fits = is_same_attribute(whole->settings, part->settings);
    if (is_same_attribute(whole->conditions, part->conditions)) return HEPCL_OK;
    json_t *list = json_loads(whole->conditions ? whole->conditions : "[]", 0, NULL),
           *more = json_loads(part->conditions ? part->conditions : "[]", 0, NULL);
    const bool is_earlier = json_array_size(more) &&
                            (!json_array_size(list) ||
                             start_of(json_array_get(more, 0)) < start_of(json_array_get(list, 0)));
    int failed = 0;
    for (size_t i = 0; json_is_array(list) && i < json_array_size(more); i++)
        failed |= insert_interval(list, json_array_get(more, i));
    /* Another program's attribute of this name may be anything. */
    *fits = json_is_array(list) && json_is_array(more) &&
            are_compatible(whole->settings, part->settings, list);
    hepcl_status status = HEPCL_OK;
    if (*fits)
        status = replace_text(&whole->conditions, failed ? NULL : json_dumps(list, STYLE), err);
    if (*fits && is_earlier && status == HEPCL_OK)
        status = replace_text(&whole->settings, strdup(part->settings), err);
    json_decref(list);
    json_decref(more);
    return status;
}
