/* The device knows a row by its place among those of its event that were selected. Users know it by
   its name: its place among all rows of the event, or its value in their id column. */
#ifndef HEPCL_STREAM_ROW_NAMES_H
#define HEPCL_STREAM_ROW_NAMES_H

#include "stream/input_events.h"

/* For an output's column, the input of the chain whose rows its values are; else FROM_A_STEP. */
size_t input_named_by_output(const hepcl_chain *chain, const hepcl_chain_output *output,
                             const char *column);

/* Whether a step's first input is what an earlier step has selected from its own. */
bool takes_selected_rows(const hepcl_chain *chain, const hepcl_step *step);

/* The same for a column of one of the chain's inputs. */
size_t input_named_by(const hepcl_chain *chain, size_t input, const hepcl_column_spec *column);

/* The column with the number of values that count in each row of a list; null if it is no list. */
const hepcl_column *count_column_of(const hepcl_table *table, const char *list);

/* Writes the names of the rows that one event of a result has in a column of HEPCL_U32. `names` is
   a column of HEPCL_U32 or HEPCL_U64 at least as wide, and may be that column itself. `named` has
   the rows that are meant, or is null if they have no other names. */
void rows_to_names(const hepcl_table *result, size_t event, const event_rows *named,
                   const hepcl_column *names);

/* The reverse, in place, for one event of a packed input. A name that no row has is an error, so
   that no kernel is sent past the end of a table. */
hepcl_status names_to_rows(hepcl_table *input, size_t event, const char *column,
                           const event_rows *named, hepcl_error *err);

#endif
