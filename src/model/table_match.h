/* Matches the columns of a declared table to the fields of a source, by name, spelling, dialect,
   alias and type. Every format and Python's tables go through here, so they all agree. */
#ifndef HEPCL_MODEL_TABLE_MATCH_H
#define HEPCL_MODEL_TABLE_MATCH_H

#include "model/column_names.h"
#include "model/field_set.h"

#include <hepcl/processor.h>

/* A reader adds row_name and row_line to these. */
enum { MOST_MATCHED_COLUMNS = HEPCL_MAX_COLUMNS - 2 };

typedef struct matched_column {
    const char *name;
    hepcl_type type;
    size_t width;
    /* Its part of the match's `values`. A list has its field there once. A column without any is
       filled by the reader: the marks, or the count of a list that is text or an alias. */
    size_t first_value, value_count;
    const alias *made_from; /* null if the source has the column itself */
    bool is_list;           /* the next column is its count */
    bool is_count;
    bool is_label; /* see is_label_column */
    double scale;  /* from table_match_scale; 0 if the values stay as they are */
} matched_column;

/* The declared columns that the source has, in the order of the declaration. */
typedef struct table_match {
    matched_column columns[MOST_MATCHED_COLUMNS];
    size_t column_count;
    field_value *values;
    size_t value_count, value_capacity;
    /* The table has the column `malformed`, which then comes last. An impossible whole number marks
       its row there, and is no error. */
    bool marks_rows;
} table_match;

/* `out` starts as zeros. Call table_match_free after a failure too. */
hepcl_status table_match_find(const field_set *fields, const hepcl_table_spec *spec,
                              table_match *out, hepcl_error *err);
void table_match_free(table_match *match);

/* Notes which columns must be scaled, since the source's lengths are in `units`. Without a spec, a
   length in whole numbers becomes real. */
hepcl_status table_match_scale(table_match *match, const hepcl_table_spec *spec, const char *units,
                               hepcl_error *err);

bool table_match_uses(const table_match *match, size_t field);

/* Finds the value that names the rows. */
hepcl_status match_row_names(const field_set *fields, const char *id_column, field_value *out,
                             hepcl_error *err);

/* The part of a value that is a row's volume or layer. */
typedef struct value_bits {
    uint64_t mask;
    unsigned shift;
} value_bits;

/* Finds the value that gives "volume_id" or "layer_id", to select rows by. */
hepcl_status match_selecting(const field_set *fields, const char *column, field_value *out,
                             value_bits *bits, hepcl_error *err);

/* Whether the source has any of the column's values under the column's name. */
bool has_declared_column(const field_set *fields, const hepcl_column_spec *column);

/* The table's required columns, without the counts of lists, which text does not have. */
size_t count_required_columns(const hepcl_table_spec *spec);

/* How many of those the source has, in the dialect that fits best. For a table that requires none,
   its optional columns are counted. */
size_t count_columns_found(const field_set *fields, const hepcl_table_spec *spec);

/* The column that counts a list's values; null if the column is no list. */
const hepcl_column_spec *count_of_list(const hepcl_table_spec *spec,
                                       const hepcl_column_spec *column);
bool is_count_of_list(const hepcl_table_spec *spec, const hepcl_column_spec *column);

/* Whether files have the column as NAME0, NAME1 and so on. */
bool has_numbered_values(const hepcl_table_spec *spec, const hepcl_column_spec *column);

/* The column `malformed`; null if the table has none. */
const hepcl_column_spec *marks_of(const hepcl_table_spec *spec);

#endif
