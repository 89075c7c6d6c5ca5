/* Reviews the settings and conditions of a chain's steps, interval by interval, before any event.
 */
#include "base/column_specs.h"
#include "base/intervals.h"
#include "stream/step_review.h"

#include <inttypes.h>
#include <stdlib.h>

static bool has_same_value(const hepcl_settings *first, const hepcl_settings *second,
                           const char *key)
{
    size_t first_count = 0, second_count = 0;
    const double *first_values = hepcl_settings_get_list(first, key, &first_count),
                 *second_values = hepcl_settings_get_list(second, key, &second_count);
    bool is_same = first_count == second_count;
    for (size_t i = 0; is_same && i < first_count; i++)
        is_same = first_values[i] == second_values[i];
    return is_same;
}

typedef struct short_text {
    char text[1024];
} short_text;

static short_text value_of(const hepcl_settings *settings, const hepcl_key *key)
{
    enum { MOST_SHOWN = 128 };
    short_text value = {""};
    size_t count = 0;
    const double *values = hepcl_settings_get_list(settings, key->name, &count);
    for (size_t i = 0; i < count; i++) {
        const size_t used = strlen(value.text);
        if (key->type == HEPCL_KEY_FLAG)
            snprintf(value.text, MOST_SHOWN, "%s", values[i] != 0 ? "true" : "false");
        else snprintf(value.text + used, MOST_SHOWN - used, "%s%g", i ? "," : "", values[i]);
    }
    return value;
}

/* The place of the record that may give the key, or the number of records if there is none. */
static size_t record_of(const hepcl_algorithm *algorithm, const hepcl_key *key)
{
    size_t place = key->record ? 0 : algorithm->record_count;
    while (place < algorithm->record_count &&
           strcmp(algorithm->records[place].name, key->record) != 0)
        place++;
    return place;
}

/* What follows "the conditions" in a message: where a payload came from, or else when it starts. */
static short_text label_of(const hepcl_payload *payload, uint64_t start)
{
    short_text label;
    const char *origin = payload ? hepcl_payload_origin(payload) : NULL;
    if (origin) snprintf(label.text, sizeof label.text, "of %s", origin);
    else
        snprintf(label.text, sizeof label.text, "from run %" PRIu64 ", block %" PRIu32, start >> 32,
                 (uint32_t)start);
    return label;
}

/* Warns of each key that was asked for and is not in force. Returns true if there was one. */
static bool doubt_overridden_keys(step_review *review, uint64_t start)
{
    const hepcl_algorithm *algorithm = &review->declaration;
    const hepcl_settings *given = review->step->settings, *preset = review->shown.preset,
                         *in_force = review->shown.settings;
    bool has_any = false;
    for (size_t i = 0; i < algorithm->key_count; i++) {
        const hepcl_key *key = &algorithm->keys[i];
        const size_t record = record_of(algorithm, key);
        /* A preset's beam spot or field is a placeholder, which a measurement is meant to replace.
         */
        const bool is_measured = record < algorithm->record_count &&
                                 algorithm->records[record].role == HEPCL_RECORD_MEASURED_KEYS;
        const bool is_users = !has_same_value(given, preset, key->name);
        const bool is_presets = hepcl_settings_is_set(preset, key->name) && !is_measured;
        if (!(is_users || is_presets) || has_same_value(given, in_force, key->name)) continue;
        step_review_tell(
            review, WARNING_DOUBT, "the conditions %s replace %s = %s by %s%s",
            label_of(review->shown.payloads[record], start).text, key->name,
            value_of(given, key).text, value_of(in_force, key).text,
            is_users ? "" : ", since they override the preset; set the key itself to keep it");
        has_any = true;
    }
    return has_any;
}

/* The payload to blame for settings that fail in an interval: one of keys that starts with it. */
static const hepcl_payload *keys_starting_at(const step_review *review, uint64_t start)
{
    for (size_t i = 0; review->shown.settings && i < review->declaration.record_count; i++) {
        const hepcl_record_spec *record = &review->declaration.records[i];
        uint64_t since = 0;
        if (record_has_keys(record) &&
            hepcl_conditions_next_start(review->step->conditions, record->name, start, &since) &&
            since == start)
            return review->shown.payloads[i];
    }
    return NULL;
}

static hepcl_status check_settings(step_review *review, uint64_t start, hepcl_error *err)
{
    HEPCL_TRY(step_review_load(review, start, err));
    hepcl_settings *settings = (hepcl_settings *)review->shown.settings;
    const hepcl_status status = hepcl_settings_check(settings, err);
    const char *text = NULL;
    for (size_t i = 0; (text = hepcl_settings_remark(settings, HEPCL_REMARK_WARNING, i)); i++)
        step_review_tell(review, WARNING_REMARK, "%s", text);
    return status;
}

static hepcl_status review_intervals(step_review *review, hepcl_error *err)
{
    hepcl_conditions *conditions = review->step->conditions;
    const hepcl_algorithm *algorithm = algorithm_of(review->step);
    uint64_t start = 0;
    const bool has_records = first_start_of(conditions, algorithm, &start);
    /* Only the first interval with overridden keys is shown, since all later ones tend to be alike.
     */
    bool has_shown_overrides = !has_records;
    do {
        const hepcl_status status = check_settings(review, start, err);
        if (status != HEPCL_OK && has_records)
            failed_in(status, err, "with the conditions %s",
                      label_of(keys_starting_at(review, start), start).text);
        HEPCL_TRY(status);
        if (has_records) HEPCL_TRY(hepcl_conditions_check(conditions, start, algorithm, err));
        if (!has_shown_overrides) has_shown_overrides = doubt_overridden_keys(review, start);
        if (review->declaration.review_conditions && (has_records || !requires_records(algorithm)))
            review->declaration.review_conditions(&review->shown);
    } while (start_after(conditions, algorithm, &start));
    return HEPCL_OK;
}

static hepcl_status named_for_step(const hepcl_chain *chain, size_t step, hepcl_status status,
                                   hepcl_error *err)
{
    return status == HEPCL_OK || !err
               ? status
               : HEPCL_FAIL(err, status, "%s%s", MESSAGE_PREFIX(chain, step), err->message);
}

hepcl_status chain_review_conditions(const hepcl_chain *chain, run_listener *listener,
                                     hepcl_error *err)
{
    /* Steps often share their keys and tables, so what one has said is not said again. */
    warning_list told = {0};
    hepcl_status status = HEPCL_OK;
    for (size_t i = 0; status == HEPCL_OK && hepcl_chain_step(chain, i); i++) {
        step_review review;
        status = step_review_open(chain, i, listener, &review, err);
        review.told = told;
        if (status == HEPCL_OK) status = review_intervals(&review, err);
        told = review.told;
        review.told = (warning_list){0};
        step_review_close(&review);
        status = named_for_step(chain, i, status, err);
    }
    free(told.hashes);
    return status == HEPCL_OK ? listener_check(listener, err) : status;
}

typedef struct volume_union {
    uint32_t *volumes;
    size_t room, count;
    bool is_known;
} volume_union;

static void add_volume(volume_union *all, uint32_t volume)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->volumes[i] == volume) return;
    if (all->count < all->room) all->volumes[all->count++] = volume;
    else all->is_known = false;
}

static hepcl_status add_volumes_of_step(step_review *review, volume_union *all, hepcl_error *err)
{
    hepcl_conditions *conditions = review->step->conditions;
    const hepcl_algorithm *algorithm = algorithm_of(review->step);
    uint64_t start = 0;
    if (!first_start_of(conditions, algorithm, &start) && requires_records(algorithm))
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s needs conditions", algorithm->name);
    const bool takes_first_input = source_of(review->chain, review->step, 0) == 0;
    for (size_t i = 0; i < algorithm->input_count; i++)
        if (source_of(review->chain, review->step, i) == 0 &&
            (i || !review->declaration.list_volumes))
            all->is_known = false;
    if (!review->declaration.list_volumes) return HEPCL_OK;
    do {
        uint32_t volumes[256];
        size_t count = 0;
        HEPCL_TRY(step_review_load(review, start, err));
        HEPCL_TRY(review->declaration.list_volumes(&review->shown, volumes, HEPCL_LENGTH(volumes),
                                                   &count, err));
        if (takes_first_input && !count) all->is_known = false;
        for (size_t i = 0; takes_first_input && i < count; i++) add_volume(all, volumes[i]);
    } while (start_after(conditions, algorithm, &start));
    return HEPCL_OK;
}

hepcl_status chain_list_volumes(const hepcl_chain *chain, uint32_t *volumes, size_t room,
                                size_t *count, hepcl_error *err)
{
    /* A further input may name any row of the first. */
    volume_union all = {volumes, room, 0, !hepcl_chain_input(chain, 1)};
    for (size_t i = 0; hepcl_chain_step(chain, i); i++) {
        step_review review;
        hepcl_status status = step_review_open(chain, i, NULL, &review, err);
        if (status == HEPCL_OK) status = add_volumes_of_step(&review, &all, err);
        step_review_close(&review);
        HEPCL_TRY(named_for_step(chain, i, status, err));
    }
    *count = all.is_known ? all.count : 0;
    return HEPCL_OK;
}
