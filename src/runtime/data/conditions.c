/* Keeps the intervals of validity of all records in one sorted array, and finds the payload for a
   key. */
#include "runtime/data/conditions.h"

#include "base/array.h"
#include "base/checks.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct interval {
    char *record;
    uint64_t since, last;
    hepcl_payload *payload;
} interval;

struct hepcl_conditions {
    atomic_size_t references;
    pthread_mutex_t lock;
    interval *intervals; /* sorted by record, then since */
    size_t count, capacity;
};

#define KEY_FORMAT "run %" PRIu64 ", block %" PRIu64
#define KEY_PARTS(key) (key) >> 32, (key)&UINT32_MAX

uint64_t hepcl_conditions_key(uint32_t run, uint32_t block)
{
    return (uint64_t)run << 32 | block;
}

hepcl_status hepcl_conditions_create(hepcl_conditions **out, hepcl_error *err)
{
    REQUIRE(out);
    *out = calloc(1, sizeof **out);
    if (!*out) return FAIL_HOST_MEMORY(err);
    (*out)->references = 1;
    pthread_mutex_init(&(*out)->lock, NULL);
    return HEPCL_OK;
}

hepcl_conditions *hepcl_conditions_retain(hepcl_conditions *conditions)
{
    if (conditions) conditions->references++;
    return conditions;
}

void hepcl_conditions_release(hepcl_conditions *conditions)
{
    if (!conditions || --conditions->references) return;
    for (size_t i = 0; i < conditions->count; i++) {
        free(conditions->intervals[i].record);
        hepcl_payload_release(conditions->intervals[i].payload);
    }
    pthread_mutex_destroy(&conditions->lock);
    free(conditions->intervals);
    free(conditions);
}

/* Returns the record's last interval that starts at or before key, or null. *next gets the index at
   which an interval that starts after key belongs. */
static const interval *started_by(const hepcl_conditions *conditions, const char *record,
                                  uint64_t key, size_t *next)
{
    size_t low = 0, high = conditions->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const int order = strcmp(conditions->intervals[middle].record, record);
        if (order < 0 || (!order && conditions->intervals[middle].since <= key)) low = middle + 1;
        else high = middle;
    }
    *next = low;
    const interval *before = low ? &conditions->intervals[low - 1] : NULL;
    return before && !strcmp(before->record, record) ? before : NULL;
}

bool hepcl_conditions_next_start(hepcl_conditions *conditions, const char *record, uint64_t key,
                                 uint64_t *start)
{
    pthread_mutex_lock(&conditions->lock);
    size_t place = 0;
    const interval *current = started_by(conditions, record, key, &place);
    if (current && current->since == key) place--;
    const bool is_found =
        place < conditions->count && !strcmp(conditions->intervals[place].record, record);
    if (is_found) *start = conditions->intervals[place].since;
    pthread_mutex_unlock(&conditions->lock);
    return is_found;
}

static hepcl_status insert(hepcl_conditions *conditions, const char *record, interval added,
                           hepcl_error *err)
{
    size_t place = 0;
    const interval *before = started_by(conditions, record, added.since, &place);
    if (before && before->since == added.since)
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                          "record %s has two intervals that start at " KEY_FORMAT, record,
                          KEY_PARTS(added.since));
    HEPCL_TRY(
        ARRAY_RESERVE(conditions->intervals, conditions->capacity, conditions->count + 1, err));
    interval *all = conditions->intervals;
    added.record = strdup(record);
    if (!added.record) return FAIL_HOST_MEMORY(err);
    hepcl_payload_retain(added.payload);
    memmove(&all[place + 1], &all[place], (conditions->count++ - place) * sizeof *all);
    all[place] = added;
    return HEPCL_OK;
}

hepcl_status hepcl_conditions_add(hepcl_conditions *conditions, const char *record, uint64_t since,
                                  uint64_t last, hepcl_payload *payload, hepcl_error *err)
{
    REQUIRE(conditions);
    REQUIRE(record);
    REQUIRE(payload);
    if (last < since)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "an interval of record %s ends before it starts",
                          record);
    pthread_mutex_lock(&conditions->lock);
    const hepcl_status status =
        insert(conditions, record, (interval){NULL, since, last, payload}, err);
    pthread_mutex_unlock(&conditions->lock);
    return status;
}

static hepcl_status fail_lookup(const char *record, uint64_t key, hepcl_error *err)
{
    return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "record %s has no payload for " KEY_FORMAT, record,
                      KEY_PARTS(key));
}

hepcl_status conditions_find_optional(hepcl_conditions *conditions, const char *record,
                                      uint64_t key, hepcl_payload **out, hepcl_error *err)
{
    pthread_mutex_lock(&conditions->lock);
    size_t next = 0;
    const interval *found = started_by(conditions, record, key, &next);
    *out = found && key <= found->last ? hepcl_payload_retain(found->payload) : NULL;
    const bool exists = found || started_by(conditions, record, UINT64_MAX, &next);
    pthread_mutex_unlock(&conditions->lock);
    return *out || !exists ? HEPCL_OK : fail_lookup(record, key, err);
}

hepcl_status hepcl_conditions_find(hepcl_conditions *conditions, const char *record, uint64_t key,
                                   hepcl_payload **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(conditions);
    REQUIRE(record);
    HEPCL_TRY(conditions_find_optional(conditions, record, key, out, err));
    return *out ? HEPCL_OK : fail_lookup(record, key, err);
}
