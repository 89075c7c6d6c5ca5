/* The state of a reader of CSV. */
#ifndef HEPCL_IO_CSV_INPUT_H
#define HEPCL_IO_CSV_INPUT_H

#include "io/csv/csv_columns.h"
#include "io/reader.h"

typedef struct csv_input {
    hepcl_reader *reader;
    csv_file csv;
    row_store store; /* the event's rows so far: the matched columns, and then row_name */
    column_reader columns;
    struct fast_rows *fast;
    bool has_row; /* a row has been parsed that is not in the store yet */
    bool has_ended;
} csv_input;

/* csv_types.c. A column gets an algorithm's type only if the file is that algorithm's table. */
hepcl_status csv_list_columns(hepcl_reader *reader, hepcl_error *err);

#endif
