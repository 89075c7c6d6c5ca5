/* Writes down the settings and conditions that made a result. A lone algorithm's settings are its
   keys. A chain's have a member for each step, and its keys and records are named after the steps.
 */
#include "stream/provenance.h"

#include "base/column_specs.h"
#include "base/identities.h"
#include "base/intervals.h"
#include "stream/provenance_json.h"
#include "stream/steps.h"

#include <inttypes.h>
#include <stdlib.h>

const char *provenance_algorithm(const hepcl_chain *chain)
{
    return hepcl_chain_step(chain, 1) ? "chain" : algorithm_of(hepcl_chain_step(chain, 0))->name;
}

static hepcl_status step_settings_text(const hepcl_step *step, uint64_t key, char **out,
                                       hepcl_error *err)
{
    hepcl_settings *in_force = NULL;
    hepcl_status status = settings_in_force(step->conditions, key, step->settings, &in_force, err);
    if (status == HEPCL_OK) status = hepcl_settings_to_json(in_force, out, err);
    hepcl_settings_release(in_force);
    return status;
}

static hepcl_status describe_step(const hepcl_step *step, uint64_t key, json_t *steps,
                                  hepcl_error *err)
{
    char *text = NULL;
    HEPCL_TRY(step_settings_text(step, key, &text, err));
    json_t *entry = json_pack("{ss s{} so}", "algorithm", algorithm_of(step)->name, "inputs",
                              "settings", parse_settings(text));
    free(text);
    int failed = 0;
    for (size_t i = 0; i < step->wire_count; i++)
        if (step->wires[i].source)
            failed |= json_object_set_new(json_object_get(entry, "inputs"), step->wires[i].input,
                                          json_string(step->wires[i].source));
    return json_object_set_new(steps, step->name, entry) || failed ? FAIL_HOST_MEMORY(err)
                                                                   : HEPCL_OK;
}

static hepcl_status settings_text_at(const hepcl_chain *chain, uint64_t key, char **out,
                                     hepcl_error *err)
{
    if (!hepcl_chain_step(chain, 1))
        return step_settings_text(hepcl_chain_step(chain, 0), key, out, err);
    json_t *steps = json_object();
    hepcl_status status = HEPCL_OK;
    for (size_t i = 0; status == HEPCL_OK && hepcl_chain_step(chain, i); i++)
        status = describe_step(hepcl_chain_step(chain, i), key, steps, err);
    /* These are the only record of a chain's keys, so they must read back exactly. */
    if (status == HEPCL_OK && !(*out = json_dumps(steps, JSON_INDENT(2))))
        status = FAIL_HOST_MEMORY(err);
    json_decref(steps);
    return status;
}

/* Adds a payload's hash to an interval, and the keys that it gives. Returns non-zero without
 * memory.
 */
static int describe_record(const hepcl_chain *chain, size_t step, const hepcl_record_spec *record,
                           const hepcl_payload *payload, json_t *settings, json_t *interval)
{
    const hepcl_table *table = hepcl_payload_table(payload);
    const hepcl_identity hash = hepcl_payload_identity(payload);
    /* An optional record has no rows until a file gives it. */
    if (!hepcl_table_rows(table)) return 0;
    char name[1024];
    snprintf(name, sizeof name, "%s%s", NAME_PREFIX(chain, step), record->name);
    int failed =
        json_object_set_new(json_object_get(interval, "payloads"), name,
                            json_sprintf("%016" PRIx64 "%016" PRIx64, hash.high, hash.low));
    const hepcl_column *key = NULL;
    for (size_t i = 0; record_has_keys(record) && (key = hepcl_table_column(table, i)); i++) {
        snprintf(name, sizeof name, "%s%s", prefix_of(chain, step, "", ".settings.").text,
                 key->name);
        const char *member = name;
        json_t *holder = holder_of(settings, &member);
        failed |= json_object_set(json_object_get(interval, "keys"), name,
                                  json_object_get(holder, member));
    }
    return failed;
}

static hepcl_status append_interval(const hepcl_chain *chain, uint64_t start, json_t *list,
                                    hepcl_error *err)
{
    char *text = NULL;
    HEPCL_TRY(settings_text_at(chain, start, &text, err));
    json_t *settings = parse_settings(text);
    free(text);
    json_t *interval = json_pack("{sI sI s{} s{}}", "run", (json_int_t)(start >> 32), "lumi",
                                 (json_int_t)(start & UINT32_MAX), "keys", "payloads");
    int failed = 0;
    const hepcl_step *step = NULL;
    for (size_t place = 0; (step = hepcl_chain_step(chain, place)); place++)
        for (size_t i = 0; step->conditions && i < algorithm_of(step)->record_count; i++) {
            const hepcl_record_spec *record = &algorithm_of(step)->records[i];
            hepcl_payload *payload = NULL;
            if (hepcl_conditions_find(step->conditions, record->name, start, &payload, NULL) ==
                HEPCL_OK)
                failed |= describe_record(chain, place, record, payload, settings, interval);
            hepcl_payload_release(payload);
        }
    json_decref(settings);
    return json_array_append_new(list, interval) || failed ? FAIL_HOST_MEMORY(err) : HEPCL_OK;
}

/* Conditions that are repeated unchanged under a later start count as one interval, so that the
   record does not depend on how they were given. */
static hepcl_status list_intervals(const run_conditions *conditions, const bool *is_used,
                                   json_t *list, uint64_t *earliest, hepcl_error *err)
{
    for (size_t first = 0, end = 0; first < conditions->count; first = end) {
        hepcl_identity identity, later;
        bool has_event = false;
        HEPCL_TRY(run_conditions_identity(conditions, conditions->starts[first], &identity, err));
        for (end = first; end < conditions->count; end++) {
            HEPCL_TRY(run_conditions_identity(conditions, conditions->starts[end], &later, err));
            if (!identity_equal(identity, later)) break;
            has_event |= !is_used || is_used[end];
        }
        if (!has_event) continue;
        if (!json_array_size(list)) *earliest = conditions->starts[first];
        HEPCL_TRY(append_interval(conditions->chain, conditions->starts[first], list, err));
    }
    return HEPCL_OK;
}

hepcl_status provenance_describe(const run_conditions *conditions, const bool *is_used,
                                 provenance *out, hepcl_error *err)
{
    *out = (provenance){0};
    uint64_t earliest = conditions->starts[0];
    if (conditions->has_records) {
        json_t *list = json_array();
        const hepcl_status status = list_intervals(conditions, is_used, list, &earliest, err);
        out->conditions = list ? json_dumps(list, PROVENANCE_STYLE) : NULL;
        json_decref(list);
        HEPCL_TRY(status);
        if (!out->conditions) return FAIL_HOST_MEMORY(err);
    }
    return settings_text_at(conditions->chain, earliest, &out->settings, err);
}
