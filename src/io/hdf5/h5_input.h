/* An open HDF5 input. Each value of a row is a field of the reader's header, so that columns are
   found as in CSV. */
#ifndef HEPCL_IO_H5_INPUT_H
#define HEPCL_IO_H5_INPUT_H

#include "io/hdf5/h5_datasets.h"
#include "io/hdf5/h5_events.h"

typedef struct h5_field {
    const h5_dataset *dataset;
    size_t index; /* among the values of its row */
} h5_field;

struct h5_input {
    h5_file file;
    h5_field *fields;
    row_store
        events; /* a column for each of the EVENT_DATASETS, and one more row for the last offset */
    bool has_runs, has_lumis;
    /* A column beside event_offsets that has a name for the event, and so should have one value in
       each. Its dataset is null if there is none. */
    h5_field rival_of_offsets;
};

/* Rows of a dataset, on their way to a column. */
typedef struct row_range {
    uint64_t first;
    size_t count;
} row_range;

/* h5_columns.c */

/* As HEPCL_U64 or HEPCL_I64, from 0 or -most to `most`. */
hepcl_status h5_read_wholes(const h5_input *own, h5_field field, row_range rows, hepcl_type type,
                            uint64_t most, uint64_t *to, hepcl_error *err);

#endif
