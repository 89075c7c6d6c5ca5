/* The fast way through CSV. A plain row has bare numbers that fit their columns, with one delimiter
   between them, and so nothing to diagnose. Slices of a block of them are parsed on several
   threads. */
#ifndef HEPCL_IO_PLAIN_ROWS_H
#define HEPCL_IO_PLAIN_ROWS_H

#include "io/reader.h"

typedef struct plain_rows plain_rows;

/* Adjacent lines of one event. */
typedef struct plain_run {
    event_key key;
    uint64_t first_line, lines;
    size_t first_row, rows; /* the selected ones, in their slice */
} plain_run;

/* *out is null if no row of the file can be plain. The functions below accept that. */
hepcl_status plain_rows_make(hepcl_reader *reader, plain_rows **out, hepcl_error *err);
void plain_rows_free(plain_rows *own);

/* Takes lines from the file, up to the first that is not plain. Only once all runs are taken. */
hepcl_status plain_rows_parse(plain_rows *own, hepcl_error *err);

/* The next run, or null. */
const plain_run *plain_rows_front(const plain_rows *own);

/* Appends it to the reader's event, which had `place` rows before. */
hepcl_status plain_rows_take(plain_rows *own, uint64_t place, hepcl_error *err);

#endif
