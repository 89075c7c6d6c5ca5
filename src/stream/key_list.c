/* Turns assignments and files of keys into a list of names and numbers. */
#include "stream/key_list.h"

#include "base/array.h"
#include "base/checks.h"
#include "io/json/json.h"

#include <hepcl/catalog.h>

/* `values` is null for a key that is to have its default. */
static hepcl_status append(key_list *list, const char *name, const double *values, size_t count,
                           hepcl_error *err)
{
    HEPCL_TRY(ARRAY_RESERVE(list->entries, list->capacity, list->count + 1, err));
    double *copy = values ? calloc(count + 1, sizeof *copy) : NULL;
    if (copy) memcpy(copy, values, count * sizeof *copy);
    const hepcl_preset_value *added = &list->entries[list->count];
    list->entries[list->count++] = (hepcl_preset_value){strdup(name), copy, count};
    return added->key && !values == !copy ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

/* The declared key that the name ends in, with or without a step's name before it; else null. */
static const char *key_in(const hepcl_settings *settings, const char *name)
{
    const hepcl_key *key = NULL;
    const char *dot = strchr(name, '.');
    if (hepcl_settings_find(settings, name, &key, NULL) != HEPCL_OK && dot)
        hepcl_settings_find(settings, dot + 1, &key, NULL);
    return key ? key->name : NULL;
}

static hepcl_status append_parsed(key_list *list, const char *name, hepcl_settings *settings,
                                  const char *key, json_t *value, hepcl_error *err)
{
    HEPCL_TRY(settings_set_json(settings, key, value, err));
    size_t count = 0;
    const double *values = hepcl_settings_get_list(settings, key, &count);
    return append(list, name, values, count, err);
}

/* The first algorithm that has the key parses its value. */
static hepcl_status append_value(key_list *list, const hepcl_algorithm *whole, const char *name,
                                 json_t *value, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = json_is_null(value) ? NULL : whole;
    for (size_t next = 0; algorithm; algorithm = hepcl_catalog_at(next++)) {
        hepcl_settings *settings = NULL;
        HEPCL_TRY(hepcl_settings_create(algorithm, &settings, err));
        const char *key = key_in(settings, name);
        const hepcl_status status =
            key ? append_parsed(list, name, settings, key, value, err) : HEPCL_OK;
        hepcl_settings_release(settings);
        if (key) return status;
    }
    return append(list, name, NULL, 0, err);
}

/* An object stands for its members, each behind the object's name, which may be empty. */
/* NOLINTNEXTLINE(misc-no-recursion): Jansson limits the depth. */
static hepcl_status append_json(key_list *list, const hepcl_algorithm *whole, const char *name,
                                json_t *value, hepcl_error *err)
{
    if (!json_is_object(value)) return append_value(list, whole, name, value, err);
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        char member[KEY_LIMIT];
        snprintf(member, sizeof member, "%s%s%s", name, *name ? "." : "", json_object_iter_key(at));
        HEPCL_TRY(append_json(list, whole, member, json_object_iter_value(at), err));
    }
    return HEPCL_OK;
}

hepcl_status key_list_assign(key_list *list, const hepcl_algorithm *whole, const char *assignment,
                             hepcl_error *err)
{
    char name[KEY_LIMIT];
    json_t *value = NULL;
    HEPCL_TRY(parse_assignment(assignment, name, &value, err));
    const hepcl_status status = append_json(list, whole, name, value, err);
    json_decref(value);
    return status;
}

hepcl_status key_list_read(key_list *list, const hepcl_algorithm *whole, const char *path,
                           hepcl_error *err)
{
    json_t *root = NULL;
    HEPCL_TRY(json_read_object(path, HEPCL_E_SETTINGS, &root, err));
    const hepcl_status status = append_json(list, whole, "", root, err);
    json_decref(root);
    return failed_in(status, err, "%s", path);
}

void key_list_clear(key_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free((void *)list->entries[i].key);
        free((void *)list->entries[i].values);
    }
    free(list->entries);
    *list = (key_list){0};
}
