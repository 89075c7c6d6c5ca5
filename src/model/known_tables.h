/* Tells from its columns' names whether a table is one that an algorithm takes or gives. */
#ifndef HEPCL_MODEL_KNOWN_TABLES_H
#define HEPCL_MODEL_KNOWN_TABLES_H

#include <hepcl/processor.h>

/* The algorithms' first inputs and first outputs; null past the last. */
const hepcl_table_spec *known_table_at(size_t index, bool *is_input);

/* The column that a value of this name belongs to, in any spelling or dialect; else null. */
const hepcl_column_spec *column_of_value(const hepcl_table_spec *table, const char *name);

/* Whether the names cover every column that the table requires. */
bool names_cover(const hepcl_table_spec *table, const char *const *names, size_t count);

/* Whether they cover an algorithm's result. Its files have run and lumi last, and others first. */
bool names_cover_a_result(const char *const *names, size_t count);

/* Whether hepcl adds the column to a file only to tell its events or its shards apart. */
bool is_bookkeeping_column(const char *name);

#endif
