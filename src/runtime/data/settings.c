/* Stores and checks the values of an algorithm's keys, applies presets, and keeps the remarks of
   the algorithm's check. */
#include "runtime/data/settings.h"

#include "base/array.h"
#include "base/checks.h"
#include "base/spelling.h"
#include "runtime/data/declaration.h"
#include "runtime/device/float_mode.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct setting {
    double *values; /* null while the key has its default */
    size_t count;
    bool chosen; /* set by the caller, and not by a preset or by the conditions */
} setting;

typedef struct remark {
    hepcl_remark kind;
    char text[256];
} remark;

struct hepcl_settings {
    const hepcl_algorithm *algorithm;
    const char *last_preset;
    remark *remarks;
    size_t remark_count, remark_capacity;
    setting of_key[];
};

const hepcl_algorithm *hepcl_settings_algorithm(const hepcl_settings *settings)
{
    return settings->algorithm;
}

static hepcl_status new_settings(const hepcl_algorithm *algorithm, hepcl_settings **out,
                                 hepcl_error *err)
{
    *out = calloc(1, sizeof **out + algorithm->key_count * sizeof(setting));
    if (!*out) return FAIL_HOST_MEMORY(err);
    (*out)->algorithm = algorithm;
    return HEPCL_OK;
}

hepcl_status hepcl_settings_create(const hepcl_algorithm *algorithm, hepcl_settings **out,
                                   hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(algorithm);
    HEPCL_TRY(declaration_check(algorithm, err));
    return new_settings(algorithm, out, err);
}

void hepcl_settings_release(hepcl_settings *settings)
{
    if (!settings) return;
    for (size_t i = 0; i < settings->algorithm->key_count; i++) free(settings->of_key[i].values);
    free(settings->remarks);
    free(settings);
}

const hepcl_key *hepcl_settings_key(const hepcl_settings *settings, size_t index)
{
    return index < settings->algorithm->key_count ? &settings->algorithm->keys[index] : NULL;
}

/* Returns the key that the name is a misspelling of, or null. A key that merely looks similar would
   be bad advice, since the experiments' settings have many cuts that no algorithm here has. */
static const char *key_meant_by(const hepcl_algorithm *algorithm, const char *name)
{
    const char *nearest = NULL;
    size_t least = most_slips_in(name) + 1;
    for (size_t i = 0; i < algorithm->key_count; i++) {
        const char *known = algorithm->keys[i].name, *member = strchr(known, '.');
        /* Two likely slips are "b" for the key "a.b", and the start of a key for the whole. */
        const char *compared = member && !strchr(name, '.') ? member + 1 : known;
        const size_t distance = spelling_distance(name, compared);
        if (!nearest && distance >= least && strlen(name) >= 5 &&
            !strncasecmp(name, compared, strlen(name)))
            nearest = known;
        if (distance < least) {
            least = distance;
            nearest = known;
        }
    }
    return nearest;
}

hepcl_status hepcl_settings_find(const hepcl_settings *settings, const char *name,
                                 const hepcl_key **key, hepcl_error *err)
{
    REQUIRE_OUT(key);
    REQUIRE(settings);
    REQUIRE(name);
    const hepcl_algorithm *algorithm = settings->algorithm;
    *key = key_named(algorithm, name);
    if (*key) return HEPCL_OK;
    const char *meant = key_meant_by(algorithm, name);
    if (meant)
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "unknown key '%s' for %s; the nearest is '%s'",
                          name, algorithm->name, meant);
    return HEPCL_FAIL(err, HEPCL_E_SETTINGS,
                      "unknown key '%s': %s has no such cut or setting; its help lists the keys",
                      name, algorithm->name);
}

static size_t index_of(const hepcl_settings *settings, const hepcl_key *key)
{
    return (size_t)(key - settings->algorithm->keys);
}

static hepcl_status check_value(const hepcl_key *key, double value, hepcl_error *err)
{
    if (isnan(value)) return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "%s is not a number", key->name);
    if (key->type == HEPCL_KEY_FLAG && value != 0 && value != 1)
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "%s must be true or false, not %.10g", key->name,
                          value);
    if (key->type == HEPCL_KEY_INTEGER && value != floor(value))
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "%s must be a whole number, not %.10g", key->name,
                          value);
    const char *unit = key->unit ? key->unit : "";
    if (key->type != HEPCL_KEY_FLAG && (value < key->minimum || value > key->maximum))
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS,
                          "%s is %.10g, outside its range of %.10g to %.10g%s%s", key->name, value,
                          key->minimum, key->maximum, *unit ? " " : "", unit);
    return HEPCL_OK;
}

hepcl_status settings_suggest(hepcl_settings *settings, const hepcl_key *key, const double *values,
                              size_t count, hepcl_error *err)
{
    if (!key->list_width && count != 1)
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "%s takes one value, not a list", key->name);
    if (key->list_width && count % key->list_width)
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "%s takes groups of %zu values, and has %zu",
                          key->name, key->list_width, count);
    for (size_t i = 0; i < count; i++) HEPCL_TRY(check_value(key, values[i], err));
    double *copy = calloc(count + 1, sizeof *copy);
    if (!copy) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < count; i++) copy[i] = values[i];
    setting *target = &settings->of_key[index_of(settings, key)];
    free(target->values);
    *target = (setting){copy, count, false};
    return HEPCL_OK;
}

hepcl_status hepcl_settings_set_list(hepcl_settings *settings, const char *key,
                                     const double *values, size_t count, hepcl_error *err)
{
    const hepcl_key *known = NULL;
    HEPCL_TRY(hepcl_settings_find(settings, key, &known, err));
    if (count) REQUIRE(values);
    HEPCL_TRY(settings_suggest(settings, known, values, count, err));
    settings->of_key[index_of(settings, known)].chosen = true;
    return HEPCL_OK;
}

bool settings_key_is_chosen(const hepcl_settings *settings, const hepcl_key *key)
{
    return settings->of_key[index_of(settings, key)].chosen;
}

hepcl_status hepcl_settings_copy(const hepcl_settings *settings, hepcl_settings **out,
                                 hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(settings);
    hepcl_settings *copy = NULL;
    HEPCL_TRY(new_settings(settings->algorithm, &copy, err));
    copy->last_preset = settings->last_preset;
    hepcl_status status = HEPCL_OK;
    for (size_t i = 0; status == HEPCL_OK && i < settings->algorithm->key_count; i++) {
        const setting *given = &settings->of_key[i];
        if (given->values)
            status = settings_suggest(copy, &settings->algorithm->keys[i], given->values,
                                      given->count, err);
        copy->of_key[i].chosen = given->chosen;
    }
    if (status == HEPCL_OK) *out = copy;
    else hepcl_settings_release(copy);
    return status;
}

const char *hepcl_settings_last_preset(const hepcl_settings *settings)
{
    return settings->last_preset;
}

hepcl_status hepcl_settings_set(hepcl_settings *settings, const char *key, double value,
                                hepcl_error *err)
{
    return hepcl_settings_set_list(settings, key, &value, 1, err);
}

hepcl_status hepcl_settings_reset(hepcl_settings *settings, const char *key, hepcl_error *err)
{
    const hepcl_key *known = NULL;
    HEPCL_TRY(hepcl_settings_find(settings, key, &known, err));
    setting *target = &settings->of_key[index_of(settings, known)];
    free(target->values);
    *target = (setting){0};
    return HEPCL_OK;
}

hepcl_status hepcl_settings_preset(hepcl_settings *settings, const char *name, hepcl_error *err)
{
    REQUIRE(settings);
    REQUIRE(name);
    const hepcl_algorithm *algorithm = settings->algorithm;
    for (size_t i = 0; i < algorithm->preset_count; i++) {
        const hepcl_preset *preset = &algorithm->presets[i];
        if (strcmp(preset->name, name) != 0) continue;
        for (size_t k = 0; k < preset->value_count; k++) {
            const hepcl_preset_value *value = &preset->values[k];
            const hepcl_key *key = NULL;
            HEPCL_TRY(hepcl_settings_find(settings, value->key, &key, err));
            HEPCL_TRY(settings_suggest(settings, key, value->values, value->count, err));
        }
        settings->last_preset = preset->name;
        return HEPCL_OK;
    }
    hepcl_error_set(err, HEPCL_E_SETTINGS, "unknown preset '%s' for %s", name, algorithm->name);
    for (size_t i = 0; err && i < algorithm->preset_count; i++)
        hepcl_error_set(err, HEPCL_E_SETTINGS, "%s%s %s", err->message, i ? "," : "; there are",
                        algorithm->presets[i].name);
    return HEPCL_E_SETTINGS;
}

static const double *single_default(const hepcl_settings *settings, const hepcl_key *key)
{
    const hepcl_key *flag = NULL;
    if (!key->mode || hepcl_settings_find(settings, key->mode, &flag, NULL)) return &key->initial;
    const double *given = settings->of_key[index_of(settings, flag)].values;
    return (given ? *given : flag->initial) != 0 ? &key->mode_initial : &key->initial;
}

const double *hepcl_settings_get_list(const hepcl_settings *settings, const char *key,
                                      size_t *count)
{
    *count = 0;
    for (const hepcl_key *known = NULL; !hepcl_settings_find(settings, key, &known, NULL);
         key = known->fallback) {
        const setting *given = &settings->of_key[index_of(settings, known)];
        if (given->values) {
            *count = given->count;
            return given->values;
        }
        if (!known->fallback) {
            *count = known->list_width ? known->initial_count : 1;
            return known->list_width ? known->initial_list : single_default(settings, known);
        }
    }
    return NULL;
}

double hepcl_settings_get(const hepcl_settings *settings, const char *key)
{
    const hepcl_key *known = NULL;
    if (hepcl_settings_find(settings, key, &known, NULL) || known->list_width) return NAN;
    size_t count = 0;
    const double *values = hepcl_settings_get_list(settings, key, &count);
    return count ? *values : NAN;
}

bool hepcl_settings_is_set(const hepcl_settings *settings, const char *key)
{
    const hepcl_key *known = NULL;
    return !hepcl_settings_find(settings, key, &known, NULL) &&
           settings->of_key[index_of(settings, known)].values;
}

hepcl_status hepcl_settings_check(hepcl_settings *settings, hepcl_error *err)
{
    REQUIRE(settings);
    settings->remark_count = 0;
    if (!settings->algorithm->check) return HEPCL_OK;
    const fenv_t callers_mode = enter_default_float_mode();
    const hepcl_status status = settings->algorithm->check(settings, err);
    fesetenv(&callers_mode);
    return status;
}

hepcl_status hepcl_settings_add_remark(hepcl_settings *settings, hepcl_error *err,
                                       hepcl_remark kind, const char *format, ...)
{
    HEPCL_TRY(ARRAY_RESERVE(settings->remarks, settings->remark_capacity,
                            settings->remark_count + 1, err));
    remark *added = &settings->remarks[settings->remark_count++];
    added->kind = kind;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(added->text, sizeof added->text, format, arguments);
    va_end(arguments);
    return HEPCL_OK;
}

const char *hepcl_settings_remark(const hepcl_settings *settings, hepcl_remark kind, size_t index)
{
    for (size_t i = 0; i < settings->remark_count; i++)
        if (settings->remarks[i].kind == kind && index-- == 0) return settings->remarks[i].text;
    return NULL;
}
