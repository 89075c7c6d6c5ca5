/* Copies a table into the layout and the types that kernels read. */
#ifndef HEPCL_RUNTIME_TABLE_COPY_H
#define HEPCL_RUNTIME_TABLE_COPY_H

#include <hepcl/table.h>

/* Packs the named columns of a host table, which must have them in the same widths, into a new
   block with zeroed padding. Types are converted; an integer that does not fit is an error. */
hepcl_status table_copy(hepcl_context *context, const hepcl_table *source,
                        const hepcl_column *columns, size_t column_count, hepcl_table **out,
                        hepcl_error *err);

#endif
