/* Walks through the intervals in which the conditions of an algorithm stay the same. The conditions
   may be null, and then have no interval. */
#ifndef HEPCL_BASE_INTERVALS_H
#define HEPCL_BASE_INTERVALS_H

#include <hepcl/algorithm.h>

/* Finds the first key at which each record that the conditions have is valid, since no job can run
   before it. Returns false, with 0, if they have none of the algorithm's records. */
static inline bool first_start_of(hepcl_conditions *conditions, const hepcl_algorithm *algorithm,
                                  uint64_t *start)
{
    bool is_found = false;
    *start = 0;
    for (size_t i = 0; conditions && i < algorithm->record_count; i++) {
        uint64_t first = 0;
        is_found |= hepcl_conditions_next_start(conditions, algorithm->records[i].name, 0, &first);
        if (first > *start) *start = first;
    }
    return is_found;
}

/* Moves *start on to the next key at which a record changes. Returns false if none does. */
static inline bool start_after(hepcl_conditions *conditions, const hepcl_algorithm *algorithm,
                               uint64_t *start)
{
    const uint64_t from = *start + 1;
    bool is_found = false;
    for (size_t i = 0; conditions && from && i < algorithm->record_count; i++) {
        uint64_t next = 0;
        if (!hepcl_conditions_next_start(conditions, algorithm->records[i].name, from, &next))
            continue;
        if (!is_found || next < *start) *start = next;
        is_found = true;
    }
    return is_found;
}

/* A copy of the settings, with the keys that the conditions give at this key. */
static inline hepcl_status settings_in_force(hepcl_conditions *conditions, uint64_t key,
                                             const hepcl_settings *given, hepcl_settings **out,
                                             hepcl_error *err)
{
    return conditions ? hepcl_conditions_settings(conditions, key, given, out, err)
                      : hepcl_settings_copy(given, out, err);
}

#endif
