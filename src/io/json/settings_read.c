/* Reads settings from JSON and from KEY=VALUE. */
#include "base/checks.h"
#include "io/json/json.h"
#include "io/numbers.h"

#include <hepcl/io.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hepcl_status number_from(const hepcl_key *key, const json_t *value, double *out,
                                hepcl_error *err)
{
    const char *text = json_string_value(value);
    if (json_is_number(value)) *out = json_number_value(value);
    else if (json_is_boolean(value) && key->type == HEPCL_KEY_FLAG) *out = json_is_true(value);
    /* JSON has no number for infinity. */
    else if (!text || !parse_double(text, text + strlen(text), out))
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "%s takes %s", key->name,
                          key->type == HEPCL_KEY_FLAG ? "true or false"
                          : key->list_width > 1       ? "a list of pairs of numbers"
                          : key->list_width           ? "a list of numbers"
                                                      : "a number");
    return HEPCL_OK;
}

static hepcl_status flatten(const hepcl_key *key, const json_t *list, double *values,
                            hepcl_error *err)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        if (key->list_width > 1 && json_array_size(entry) != key->list_width)
            return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "entry %zu of %s is not a list of %zu numbers",
                              i + 1, key->name, key->list_width);
        for (size_t k = 0; k < key->list_width; k++)
            HEPCL_TRY(number_from(key, key->list_width > 1 ? json_array_get(entry, k) : entry,
                                  values++, err));
    }
    return HEPCL_OK;
}

static hepcl_status set_value(hepcl_settings *settings, const char *name, const json_t *value,
                              hepcl_error *err)
{
    const hepcl_key *key = NULL;
    HEPCL_TRY(hepcl_settings_find(settings, name, &key, err));
    if (json_is_null(value)) return hepcl_settings_reset(settings, name, err);
    if (!key->list_width || !json_is_array(value)) {
        double number = 0;
        HEPCL_TRY(number_from(key, value, &number, err));
        return hepcl_settings_set(settings, name, number, err);
    }
    const size_t count = json_array_size(value) * key->list_width;
    double *values = calloc(count + 1, sizeof *values);
    if (!values) return FAIL_HOST_MEMORY(err);
    hepcl_status status = flatten(key, value, values, err);
    if (status == HEPCL_OK) status = hepcl_settings_set_list(settings, name, values, count, err);
    free(values);
    return status;
}

/* The next key, from *index on, that is a member of the named object. */
static const hepcl_key *next_member(const hepcl_settings *settings, const char *object,
                                    size_t *index)
{
    const size_t length = strlen(object);
    const hepcl_key *key = NULL;
    while ((key = hepcl_settings_key(settings, (*index)++)))
        if (!strncmp(key->name, object, length) && key->name[length] == '.') break;
    return key;
}

hepcl_status settings_set_json(hepcl_settings *settings, const char *name, json_t *value,
                               hepcl_error *err)
{
    size_t index = 0;
    const hepcl_key *member = next_member(settings, name, &index);
    if (!member) return set_value(settings, name, value, err);
    if (json_is_null(value)) {
        for (; member; member = next_member(settings, name, &index))
            HEPCL_TRY(hepcl_settings_reset(settings, member->name, err));
        return HEPCL_OK;
    }
    if (!json_is_object(value))
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "%s takes an object, with keys such as %s", name,
                          member->name);
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        char dotted[KEY_LIMIT];
        snprintf(dotted, sizeof dotted, "%s.%s", name, json_object_iter_key(at));
        HEPCL_TRY(set_value(settings, dotted, json_object_iter_value(at), err));
    }
    return HEPCL_OK;
}

hepcl_status hepcl_settings_read_json(hepcl_settings *settings, const char *path, hepcl_error *err)
{
    REQUIRE(settings);
    REQUIRE(path);
    json_t *root = NULL;
    HEPCL_TRY(json_read_object(path, HEPCL_E_SETTINGS, &root, err));
    hepcl_status status = HEPCL_OK;
    for (void *at = json_object_iter(root); at && status == HEPCL_OK;
         at = json_object_iter_next(root, at))
        status =
            settings_set_json(settings, json_object_iter_key(at), json_object_iter_value(at), err);
    json_decref(root);
    return failed_in(status, err, "%s", path);
}

/* Parses the text as JSON, or else as a list without its brackets, or else takes it as a string. */
static json_t *value_from(const char *text)
{
    json_t *value = json_loads(text, JSON_FLAGS, NULL);
    char *bracketed = NULL;
    if (!value && strchr(text, ',') && asprintf(&bracketed, "[%s]", text) >= 0) {
        value = json_loads(bracketed, JSON_FLAGS, NULL);
        free(bracketed);
    }
    if (!value && (!strcasecmp(text, "true") || !strcasecmp(text, "false")))
        return json_boolean(!strcasecmp(text, "true"));
    return value ? value : json_string_nocheck(text);
}

hepcl_status parse_assignment(const char *assignment, char name[KEY_LIMIT], json_t **value,
                              hepcl_error *err)
{
    const char *equals = strchr(assignment, '=');
    if (!equals) return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "'%s' is not KEY=VALUE", assignment);
    snprintf(name, KEY_LIMIT, "%.*s", (int)(equals - assignment), assignment);
    *value = value_from(equals + 1);
    return *value ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

hepcl_status hepcl_settings_assign(hepcl_settings *settings, const char *assignment,
                                   hepcl_error *err)
{
    REQUIRE(settings);
    REQUIRE(assignment);
    char name[KEY_LIMIT];
    json_t *value = NULL;
    HEPCL_TRY(parse_assignment(assignment, name, &value, err));
    const hepcl_status status = settings_set_json(settings, name, value, err);
    json_decref(value);
    return status;
}
