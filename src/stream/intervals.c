/* Reviews the settings that each interval of the conditions leaves in force. */
#include "base/checks.h"
#include "stream/review.h"

#include <hepcl/hepcl.h>

hepcl_status setup_settings_at(const run_setup *setup, uint64_t key, hepcl_settings **out,
                               hepcl_error *err)
{
    if (setup->conditions)
        return hepcl_conditions_settings(setup->conditions, key, setup->given, out, err);
    hepcl_status status = hepcl_settings_create(hepcl_settings_algorithm(setup->given), out, err);
    const hepcl_key *each = NULL;
    for (size_t i = 0; status == HEPCL_OK && (each = hepcl_settings_key(setup->given, i)); i++) {
        size_t count = 0;
        const double *values = hepcl_settings_get_list(setup->given, each->name, &count);
        if (hepcl_settings_is_set(setup->given, each->name))
            status = hepcl_settings_set_list(*out, each->name, values, count, err);
    }
    return status;
}

size_t setup_interval_of(const run_setup *setup, uint64_t key)
{
    size_t low = 0, high = setup->start_count;
    while (low + 1 < high) {
        const size_t middle = (low + high) / 2;
        if (setup->starts[middle] <= key) low = middle;
        else high = middle;
    }
    return low;
}

static bool has_same_value(const hepcl_settings *a, const hepcl_settings *b, const char *key)
{
    size_t a_count = 0, b_count = 0;
    const double *first = hepcl_settings_get_list(a, key, &a_count),
                 *second = hepcl_settings_get_list(b, key, &b_count);
    bool is_same = a_count == b_count;
    for (size_t i = 0; is_same && i < a_count; i++) is_same = first[i] == second[i];
    return is_same;
}

bool setup_has_own_value(const run_setup *setup, const char *key)
{
    return !has_same_value(setup->given, setup->preset, key);
}

typedef struct value_text {
    char text[128];
} value_text;

static value_text value_of(const hepcl_settings *settings, const hepcl_key *key)
{
    value_text value = {""};
    size_t count = 0;
    const double *values = hepcl_settings_get_list(settings, key->name, &count);
    for (size_t i = 0; i < count; i++) {
        const size_t used = strlen(value.text);
        if (key->type == HEPCL_KEY_FLAG)
            snprintf(value.text, sizeof value.text, "%s", values[i] != 0 ? "true" : "false");
        else snprintf(value.text + used, sizeof value.text - used, "%s%g", i ? "," : "", values[i]);
    }
    return value;
}

/* A preset's beam spot or field is a placeholder, which a measurement is meant to replace. */
static bool is_measured(const hepcl_algorithm *algorithm, const hepcl_key *key)
{
    for (size_t i = 0; key->record && i < algorithm->record_count; i++)
        if (!strcmp(algorithm->records[i].name, key->record))
            return algorithm->records[i].role == HEPCL_RECORD_MEASURED_KEYS;
    return false;
}

/* Tells of each key that was asked for and is not in force. Returns true if there was one. */
static bool tell_of_overridden_keys(const run_setup *setup, const hepcl_settings *in_force,
                                    const char *label, const review_listener *listener)
{
    const hepcl_key *key = NULL;
    bool any = false;
    for (size_t i = 0; (key = hepcl_settings_key(setup->given, i)); i++) {
        const bool is_users = setup_has_own_value(setup, key->name);
        const bool is_presets = hepcl_settings_is_set(setup->preset, key->name) &&
                                !is_measured(hepcl_settings_algorithm(in_force), key);
        if (!(is_users || is_presets) || has_same_value(setup->given, in_force, key->name))
            continue;
        DOUBT(listener, "the conditions %s replace %s = %s by %s%s", label, key->name,
              value_of(setup->given, key).text, value_of(in_force, key).text,
              is_users ? "" : ", since they override the preset; set the key itself to keep it");
        any = true;
    }
    return any;
}

static bool has_warning(const hepcl_settings *settings, const char *text)
{
    const char *remark = NULL;
    for (size_t i = 0;
         settings && (remark = hepcl_settings_remark(settings, HEPCL_REMARK_WARNING, i)); i++)
        if (!strcmp(remark, text)) return true;
    return false;
}

/* Tells only what was not already so in the interval before, which may be null. */
static hepcl_status check_settings(hepcl_settings *settings, const hepcl_settings *before,
                                   const review_listener *listener, hepcl_error *err)
{
    const hepcl_status status = hepcl_settings_check(settings, err);
    const char *text = NULL;
    for (size_t i = 0; (text = hepcl_settings_remark(settings, HEPCL_REMARK_WARNING, i)); i++)
        if (!has_warning(before, text)) REMARK(listener, "%s", text);
    return status;
}

hepcl_status review_intervals(const run_setup *setup, const review_listener *listener,
                              hepcl_error *err)
{
    hepcl_settings *before = NULL;
    hepcl_status status = HEPCL_OK;
    bool has_told = false;
    for (size_t i = 0; status == HEPCL_OK && (!i || i < setup->start_count); i++) {
        hepcl_settings *in_force = NULL;
        status = setup_settings_at(setup, setup_start(setup, i), &in_force, err);
        if (status == HEPCL_OK) status = check_settings(in_force, before, listener, err);
        if (setup->start_count) failed_in(status, err, "with the conditions %s", setup->labels[i]);
        if (status == HEPCL_OK && setup->start_count && !has_told)
            has_told = tell_of_overridden_keys(setup, in_force, setup->labels[i], listener);
        hepcl_settings_release(before);
        before = in_force;
    }
    hepcl_settings_release(before);
    if (status == HEPCL_OK && hepcl_settings_algorithm(setup->given) == hepcl_gbts())
        review_gbts_tables(setup, listener);
    return status;
}
