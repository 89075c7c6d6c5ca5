/* Copies a table into the layout and the types that kernels read. */
#ifndef HEPCL_RUNTIME_TABLE_COPY_H
#define HEPCL_RUNTIME_TABLE_COPY_H

#include <hepcl/processor.h>

/* Lists the spec's columns in use that the table has, in the spec's types. Returns their number. */
size_t table_columns_in_use(const hepcl_table *table, const hepcl_table_spec *spec,
                            hepcl_column columns[HEPCL_MAX_COLUMNS]);

/* Packs the named columns of a host table, which must have them in the same widths, into a new
   block with zeroed padding. Types are converted; an integer that does not fit is an error. */
hepcl_status table_copy(hepcl_context *context, const hepcl_table *source,
                        const hepcl_column *columns, size_t column_count, hepcl_table **out,
                        hepcl_error *err);

#endif
