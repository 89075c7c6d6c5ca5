/* The macros with which the algorithms declare their keys, columns, tables and records. */
#ifndef HEPCL_MODEL_DECLARE_H
#define HEPCL_MODEL_DECLARE_H

#include <hepcl/algorithm.h>

/* Bounds for keys that have no natural ones. They keep products and inverses of settings finite. */
#define LARGE 1e9
#define LEAST 1e-6
/* Acts writes "no limit" as the largest size_t, which a count must therefore allow. */
#define ANY_COUNT 2e19

/* clang-format off */

/* Keys. The last argument is the meaning. Further fields of hepcl_key may follow it, as in
   REAL_KEY("bFieldInZ", 2, -LARGE, LARGE, "T", "field along z", .record = "field"). */
#define KEY_OF_TYPE(key_type, key, value, low, high, key_unit, ...) \
    {.name = (key), .type = HEPCL_KEY_##key_type, .initial = (value), .minimum = (low), \
     .maximum = (high), .unit = (key_unit), .meaning = __VA_ARGS__}
#define REAL_KEY(...) KEY_OF_TYPE(REAL, __VA_ARGS__)
#define SIZE_KEY(key, value, unit, ...) REAL_KEY(key, value, 0, LARGE, unit, __VA_ARGS__)
#define SIGNED_KEY(key, value, unit, ...) REAL_KEY(key, value, -LARGE, LARGE, unit, __VA_ARGS__)
#define INTEGER_KEY(key, value, low, high, ...) KEY_OF_TYPE(INTEGER, key, value, low, high, "", __VA_ARGS__)
#define FLAG_KEY(key, value, ...) KEY_OF_TYPE(FLAG, key, value, 0, 1, "", __VA_ARGS__)
/* The width is 1 for a list of numbers, and 2 for one of pairs. It is empty by default. */
#define LIST_KEY(type, key, width, low, high, unit, ...) \
    KEY_OF_TYPE(type, key, 0, low, high, unit, __VA_ARGS__, .list_width = (width))
/* Follows the meaning of a LIST_KEY that is not empty by default. */
#define DEFAULT_LIST(...) \
    .initial_list = (const double[]){__VA_ARGS__}, \
    .initial_count = sizeof((double[]){__VA_ARGS__}) / sizeof(double)

/* For an algorithm's `check`, with its `settings` and `err` in scope. The kind is WARNING or
   DERIVED. It returns from that function if the remark cannot be kept. */
#define REMARK_ON_KEYS(kind, ...) \
    HEPCL_TRY(hepcl_settings_add_remark(settings, err, HEPCL_REMARK_##kind, __VA_ARGS__))

/* Columns. Types and presences are named without HEPCL_. */
#define COLUMN(name, type, presence, unit, meaning) \
    {name, HEPCL_##type, 1, HEPCL_##presence, false, false, unit, meaning}
/* Files show its values as name0, name1, and so on. A width of 0 leaves their number open. */
#define NUMBERED_COLUMN(name, type, width, presence, unit, meaning) \
    {name, HEPCL_##type, width, HEPCL_##presence, false, true, unit, meaning}
/* Its values are rows of the first input, counted within the event. */
#define ROW_COLUMN(name, width, presence, meaning) \
    {name, HEPCL_U32, width, HEPCL_##presence, true, false, "", meaning}

#define TABLE(name, columns) {name, columns, HEPCL_LENGTH(columns)}
/* Its columns follow the role. */
#define RECORD(name, role, ...) \
    {name, HEPCL_RECORD_##role, (const hepcl_column_spec[]){__VA_ARGS__}, \
     sizeof((const hepcl_column_spec[]){__VA_ARGS__}) / sizeof(hepcl_column_spec)}
/* A record that gives values to the keys that name it. The role is STARTING, SUGGESTED or MEASURED. */
#define RECORD_OF_KEYS(name, role) {name, HEPCL_RECORD_##role##_KEYS, NULL, 0}
/* The record through which a chain gives each interval the keys that it has derived for it. */
#define DERIVED_KEYS "derivedKeys"
/* A role: the column is one of those by which a row of the output is recognised. */
#define IDENTIFIES_ROW(output, column) {output, column, true, NULL, NULL}

/* clang-format on */

#endif
