/* The rows of a CSV file, and the numbers in them. */
#ifndef HEPCL_IO_CSV_H
#define HEPCL_IO_CSV_H

#include "base/warnings.h"
#include "io/csv/header.h"

typedef struct csv_file {
    line_source source;
    csv_header header;
    field_list fields; /* of the present row */
    /* The first line with each of these marks; 0 if there is none. A comma is doubtful in 1,234,
       where it could mark decimals or thousands. */
    uint64_t decimal_point, decimal_comma, doubtful_comma;
    /* Between semicolons, the point in 1.234 is doubtful too. It counts as decimal if another point
       surely is, or if no real number lacks a point. */
    bool has_sure_point, has_whole_real;
    uint64_t row_like_comment; /* the first comment that has the fields of a row */
} csv_file;

/* Opens the file and reads its header; see header_read. Call csv_close after a failure too. */
hepcl_status csv_open(csv_file *csv, const char *path, const hepcl_table_spec *spec,
                      const char *rename, hepcl_error *err);
void csv_close(csv_file *csv);

/* Moves to the next row, if there is one. */
hepcl_status csv_next(csv_file *csv, bool *found, hepcl_error *err);

/* An empty field, which is how pandas writes NaN, gives NaN. So does a spreadsheet's error. */
hepcl_status csv_real(csv_file *csv, size_t field, float *out, hepcl_error *err);
hepcl_status csv_double(csv_file *csv, size_t field, double *out, hepcl_error *err);
hepcl_status csv_unsigned(csv_file *csv, size_t field, uint64_t most, uint64_t *out,
                          hepcl_error *err);
hepcl_status csv_signed(csv_file *csv, size_t field, uint64_t most, int64_t *out, hepcl_error *err);

/* Reads a number from -2^63 to 2^64 - 1, with a negative number in two's complement. */
hepcl_status csv_whole(csv_file *csv, size_t field, uint64_t *bits, bool *is_negative,
                       hepcl_error *err);

/* The error for a whole number whose column can be neither signed nor unsigned. */
hepcl_status csv_fail_sign(const csv_file *csv, size_t field, hepcl_error *err);

/* The error for a field that should be a list. */
hepcl_status csv_fail_list(const csv_file *csv, size_t field, size_t most, hepcl_type type,
                           hepcl_error *err);

/* Reports what was doubtful, after the last row. */
void csv_warn(const csv_file *csv, bool used_last_field, warning_sink warnings);

#endif
