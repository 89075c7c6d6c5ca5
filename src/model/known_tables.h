/* Tells from its columns' names whether a table is one that an algorithm of the catalog takes or
   gives. In a list of names, a null one is passed over. */
#ifndef HEPCL_MODEL_KNOWN_TABLES_H
#define HEPCL_MODEL_KNOWN_TABLES_H

#include <hepcl/processor.h>

typedef struct known_table {
    const hepcl_table_spec *spec;
    const hepcl_algorithm *algorithm;
    bool is_input;
} known_table;

/* Each algorithm's inputs and then its outputs, in the catalog's order. Past the last, the spec is
   null. */
known_table known_table_at(size_t index);

/* The column that a value of this name belongs to, in any spelling or dialect; else null. */
const hepcl_column_spec *column_of_value(const hepcl_table_spec *table, const char *name);

/* Whether the names cover every column that the table requires, and at least one. */
bool names_cover(const hepcl_table_spec *table, const char *const *names, size_t count);

/* Whether the names cover an algorithm's output. Files of those have run and lumi behind their
   other columns, and all other files have them in front. */
bool names_cover_a_result(const char *const *names, size_t count);

/* The width for a list whose source does not tell how long it can be: that of the output which the
   names cover. If there is none, it is that of the widest output with most of the names, as for
   another program's tracks, but at least the most hits that a seed can have. */
size_t width_of_list(const char *const *names, size_t count, const char *list);

/* Whether hepcl adds the column to a file only to tell its events or its shards apart. */
bool is_bookkeeping_column(const char *name);

#endif
