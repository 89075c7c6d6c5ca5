/* Finds a CSV file's header, its delimiter, and the fields that hold the columns wanted. */
#ifndef HEPCL_IO_HEADER_H
#define HEPCL_IO_HEADER_H

#include "io/csv/fields.h"

#include <hepcl/processor.h>

#define NO_FIELD SIZE_MAX

typedef struct csv_header {
    char *text; /* null if the file has nothing but blank lines and comments */
    field_list names;
    char delimiter;
    size_t dialect;
    uint64_t line;
    char advice[512]; /* ends the error for a column that is lacking */
} csv_header;

/* Leaves the source at the first row. Call header_free after a failure too. */
hepcl_status header_read(line_source *source, const hepcl_table_spec *spec, csv_header *out,
                         hepcl_error *err);
void header_free(csv_header *header);

/* For a header that did not come from header_read. */
void header_choose_dialect(csv_header *header, const hepcl_table_spec *spec);

/* A string for each field, in one block that the caller frees; null without memory. */
const char **header_names(const csv_header *header);

/* Puts the header's place before the message. */
hepcl_status fail_in_header(const csv_header *header, const line_source *source, hepcl_error *err);

/* The field with this name, or with the name that the file's dialect has for it; else NO_FIELD.
   Another spelling counts only if none differs in case alone. Two such fields are an error. */
hepcl_status header_find(const csv_header *header, const line_source *source, const char *name,
                         size_t *field, hepcl_error *err);

/* The error for a column that the header lacks. */
hepcl_status header_lacks(const csv_header *header, const line_source *source, const char *name,
                          const char *purpose, hepcl_error *err);

#endif
