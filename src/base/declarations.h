/* Reads the declaration of an algorithm that may have been compiled against earlier headers. */
#ifndef HEPCL_BASE_DECLARATIONS_H
#define HEPCL_BASE_DECLARATIONS_H

#include "base/checks.h"

#include <hepcl/algorithm.h>

/* Returns a copy with zero in the fields that the algorithm's headers lacked. Read every field from
   key_aliases on through this. The copy is no handle: pass the original to the library. */
static inline hepcl_algorithm full_declaration(const hepcl_algorithm *algorithm)
{
    hepcl_algorithm full = {.size = sizeof full};
    copy_sized(&full, algorithm);
    return full;
}

/* Returns the index of the table with this name, or `count` if there is none. */
static inline size_t table_named(const hepcl_table_spec *tables, size_t count, const char *name)
{
    size_t place = 0;
    while (place < count && strcmp(tables[place].name, name) != 0) place++;
    return place;
}

/* Returns the column with this name, or null if the table declares none. */
static inline const hepcl_column_spec *declared_column(const hepcl_table_spec *table,
                                                       const char *name)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (!strcmp(table->columns[i].name, name)) return &table->columns[i];
    return NULL;
}

/* Returns the key with this name, or null if there is none. An alias does not count. */
static inline const hepcl_key *declared_key(const hepcl_algorithm *algorithm, const char *name)
{
    for (size_t i = 0; i < algorithm->key_count; i++)
        if (!strcmp(algorithm->keys[i].name, name)) return &algorithm->keys[i];
    return NULL;
}

static inline bool is_optional_input(const hepcl_algorithm *algorithm, size_t index)
{
    return index + full_declaration(algorithm).optional_input_count >= algorithm->input_count;
}

/* The flag that turns an input on, or null if it has none. */
static inline const char *key_of_input(const hepcl_algorithm *algorithm, size_t index)
{
    const char *const *keys = full_declaration(algorithm).input_keys;
    return keys ? keys[index] : NULL;
}

/* Whether these settings let a job lack the input. */
static inline bool may_lack_input(const hepcl_settings *settings, size_t index)
{
    const hepcl_algorithm *algorithm = hepcl_settings_algorithm(settings);
    const char *key = key_of_input(algorithm, index);
    return key ? hepcl_settings_get(settings, key) == 0 : is_optional_input(algorithm, index);
}

/* The flag that these settings would have to set for the input to be used, or null. */
static inline const char *unset_key_of_input(const hepcl_settings *settings, size_t index)
{
    return may_lack_input(settings, index) ? key_of_input(hepcl_settings_algorithm(settings), index)
                                           : NULL;
}

/* Whether no job of the algorithm can run without conditions. */
static inline bool requires_records(const hepcl_algorithm *algorithm)
{
    for (size_t i = 0; i < algorithm->record_count; i++)
        if (algorithm->records[i].role == HEPCL_RECORD_REQUIRED) return true;
    return false;
}

/* The shortcut that gives the only required record, and so can stand for a folder; else null. */
static inline const hepcl_shortcut *shortcut_for_conditions(const hepcl_algorithm *algorithm)
{
    const hepcl_algorithm full = full_declaration(algorithm);
    const hepcl_shortcut *found = NULL;
    size_t required = 0;
    for (size_t i = 0; i < full.record_count; i++) {
        if (full.records[i].role != HEPCL_RECORD_REQUIRED) continue;
        required++;
        for (size_t k = 0; k < full.shortcut_count; k++)
            if (full.shortcuts[k].record && !strcmp(full.shortcuts[k].record, full.records[i].name))
                found = &full.shortcuts[k];
    }
    return required == 1 ? found : NULL;
}

#endif
