/* Finds a CSV file's header and its delimiter. */
#ifndef HEPCL_IO_HEADER_H
#define HEPCL_IO_HEADER_H

#include "io/text_fields.h"
#include "model/field_set.h"

#include <hepcl/processor.h>

typedef struct csv_header {
    /* It is blank if the file has nothing but blank lines and comments. */
    field_set fields;
    size_t named_count; /* of the fields, without the empty names at the end */
    char delimiter;
} csv_header;

/* Leaves the source at the first row. Without a spec, the usual names of columns mark the header.
   The search takes account of `rename`, but the header keeps the file's names. Call header_free
   after a failure too. */
hepcl_status header_read(line_source *source, const hepcl_table_spec *spec, const char *rename,
                         csv_header *out, hepcl_error *err);
void header_free(csv_header *header);

#endif
