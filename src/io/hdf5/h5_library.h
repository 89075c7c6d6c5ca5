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

/* Every call to the library goes between these two, because it may be built without locks, and
   would print its errors. */
void h5_enter(void);
void h5_leave(void);

/* Fails with "path: cannot verb: " and the first cause on the library's error stack since h5_enter.
 */
hepcl_status h5_fail(hepcl_status status, const char *path, const char *verb, hepcl_error *err);

hid_t h5_type_of(hepcl_type type);

/* Closes any kind of identifier, if it is one. */
void h5_close(hid_t id);

/* The list of properties with which files are opened and created. The caller closes it. */
hid_t h5_file_access(void);

/* A selection of rows in a dataset of one or two dimensions, and a space in memory for them. */
typedef struct h5_rows {
    hid_t in_file, in_memory;
} h5_rows;

h5_rows h5_select_rows(hid_t dataset, uint64_t first, uint64_t count, size_t width);
void h5_drop_rows(h5_rows rows);

#endif
