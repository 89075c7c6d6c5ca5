/* Takes an array of structs to the device whole. A GPU splits it into columns in a few
   microseconds, while on the host that takes twice as long as a plain copy. */
#ifndef HEPCL_RUNTIME_TABLE_STRUCTS_H
#define HEPCL_RUNTIME_TABLE_STRUCTS_H

#include <hepcl/table.h>

/* As table_copy, for a table that only jobs will see. If the columns are the members of one array
   of structs, the copy may have them in that form; see split_bytes in table.h. */
hepcl_status table_copy_for_jobs(hepcl_context *context, const hepcl_table *source,
                                 const hepcl_column *columns, size_t column_count,
                                 hepcl_table **out, hepcl_error *err);

#endif
