/* The fast way through CSV. A fast row has bare numbers that fit their columns, with one delimiter
   between them, and so nothing to diagnose. A block of such rows is cut into slices, which are
   parsed on several threads. */
#ifndef HEPCL_IO_FAST_ROWS_H
#define HEPCL_IO_FAST_ROWS_H

#include "io/csv/csv_input.h"

typedef struct fast_rows fast_rows;

/* Adjacent lines of one event. */
typedef struct fast_run {
    event_key key;
    uint64_t first_line, lines;
    size_t first_row, rows; /* the selected ones, in their slice */
} fast_run;

/* Sets input->fast, to null if no row of the file can be fast. The functions below accept null. */
hepcl_status fast_rows_create(csv_input *input, hepcl_error *err);
void fast_rows_free(fast_rows *fast);

/* Takes lines from the file, up to the first that is no fast row. All runs must have been taken. */
hepcl_status fast_rows_parse(fast_rows *fast, hepcl_error *err);

/* The next run, or null. */
const fast_run *fast_rows_front(const fast_rows *fast);

/* Appends the next run to the event, of which `place` rows have been read, selected or not. */
hepcl_status fast_rows_take(fast_rows *fast, uint64_t place, hepcl_error *err);

#endif
