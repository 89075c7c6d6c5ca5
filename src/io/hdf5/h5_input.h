/* The state of a reader of HDF5. Each member of the file's top group is the field of its place. */
#ifndef HEPCL_IO_H5_INPUT_H
#define HEPCL_IO_H5_INPUT_H

#include "io/hdf5/h5_datasets.h"
#include "io/reader.h"
#include "io/rows.h"

typedef struct h5_input {
    char *path;
    h5_file file;
    const char **names; /* null for a member that has no value for each row */
    field_shape *shapes;
    char advice[512];
    const h5_dataset *offsets; /* null if the rows name their events */
    /* A column for each of the EVENT_DATASETS, with one more row for the last offset. */
    row_store events;
    bool has_runs, has_lumis;
    /* A column beside event_offsets that has a name for the event, and so should have one value in
       each event; else NO_FIELD. */
    size_t rival_of_offsets;
} h5_input;

typedef struct row_range {
    uint64_t first;
    size_t count;
} row_range;

/* h5_columns.c */

/* Reads a value of each row as HEPCL_U64 or HEPCL_I64. Its size may be up to `most`. */
hepcl_status h5_read_wholes(const h5_input *input, field_value value, row_range rows,
                            hepcl_type type, uint64_t most, uint64_t *to, hepcl_error *err);

hepcl_status h5_read_event(hepcl_reader *reader, size_t index, hepcl_table **out,
                           hepcl_event_id *event, hepcl_error *err);

#endif
