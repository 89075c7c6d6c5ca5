/* Calls to libhdf5, and the names of our format; see docs/files.md. */
#ifndef HEPCL_IO_H5_LIBRARY_H
#define HEPCL_IO_H5_LIBRARY_H

#include <hepcl/table.h>

#include <hdf5.h>

enum { FORMAT_VERSION = 1 };
#define FORMAT_ATTRIBUTE "hepcl_format"

/* The datasets with a value for each event; the offsets have one more. */
enum { EVENT_OFFSETS, EVENT_NUMBERS, EVENT_RUNS, EVENT_LUMIS, EVENT_DATASETS };
extern const char *const event_dataset_names[EVENT_DATASETS];

/* All calls go between these, because the library may be built without locks and prints its errors.
 */
void h5_enter(void);
void h5_leave(void);

/* "path: cannot verb: ", with the first cause on the library's error stack since h5_enter. */
hepcl_status h5_fail(hepcl_status status, const char *path, const char *verb, hepcl_error *err);

hid_t h5_type_of(hepcl_type type);

/* Closes any kind of identifier, if it is one. */
void h5_close(hid_t id);

/* For opening and creating files. */
hid_t h5_file_access(void);

/* Of a dataset of one or two dimensions: a selection of rows, and a space in memory for them. */
typedef struct h5_rows {
    hid_t in_file, in_memory;
} h5_rows;

h5_rows h5_select_rows(hid_t dataset, uint64_t first, uint64_t count, size_t width);
void h5_drop_rows(h5_rows rows);

#endif
