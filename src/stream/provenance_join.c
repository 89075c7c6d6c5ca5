/* Joins what two results record of their settings and conditions, as if one run had made both. */
#include "base/checks.h"
#include "stream/provenance.h"
#include "stream/provenance_json.h"

#include <stdlib.h>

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

/* Whether two settings differ only in keys that the intervals give, and no two intervals give other
   values from the same start. */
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

bool is_same_attribute(const char *first, const char *second)
{
    return !strcmp(first ? first : "", second ? second : "");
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
        status = replace_text(&whole->conditions,
                              failed ? NULL : json_dumps(list, PROVENANCE_STYLE), err);
    if (*fits && is_earlier && status == HEPCL_OK)
        status = replace_text(&whole->settings, strdup(part->settings), err);
    json_decref(list);
    json_decref(more);
    return status;
}
