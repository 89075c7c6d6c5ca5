/* Serialises the calls to libhdf5, and catches its errors. */
#include "io/hdf5/h5_library.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

const char *const event_dataset_names[] = {"event_offsets", "event_numbers", "event_runs",
                                           "event_lumis"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static H5E_auto2_t callers_printer;
static void *callers_data;
static char first_cause[256];

static herr_t note_cause(unsigned depth, const H5E_error2_t *entry, void *data)
{
    (void)data;
    if (depth || !entry->desc) return 0;
    /* A failed system call comes with a dump of its arguments. */
    static const char marker[] = "error message = '";
    const char *quoted = strstr(entry->desc, marker),
               *text = quoted ? quoted + strlen(marker) : entry->desc;
    snprintf(first_cause, sizeof first_cause, "%.*s", (int)strcspn(text, quoted ? "'" : "\n"),
             text);
    return 0;
}

/* Replaces the library's printer of errors. The cause must be kept at once, since the next call
   clears the stack, even one that only cleans up. */
static herr_t note_failure(hid_t stack, void *data)
{
    return *first_cause ? 0 : H5Ewalk2(stack, H5E_WALK_UPWARD, note_cause, data);
}

void h5_enter(void)
{
    pthread_mutex_lock(&lock);
    *first_cause = '\0';
    H5Eget_auto2(H5E_DEFAULT, &callers_printer, &callers_data);
    H5Eset_auto2(H5E_DEFAULT, note_failure, NULL);
}

void h5_leave(void)
{
    H5Eset_auto2(H5E_DEFAULT, callers_printer, callers_data);
    pthread_mutex_unlock(&lock);
}

hepcl_status h5_fail(hepcl_status status, const char *path, const char *verb, hepcl_error *err)
{
    return HEPCL_FAIL(err, status, "%s: cannot %s: %s", path, verb, first_cause);
}

hid_t h5_type_of(hepcl_type type)
{
    switch (type) {
    case HEPCL_F32: return H5T_NATIVE_FLOAT;
    case HEPCL_F64: return H5T_NATIVE_DOUBLE;
    case HEPCL_U8: return H5T_NATIVE_UINT8;
    case HEPCL_U16: return H5T_NATIVE_UINT16;
    case HEPCL_U32: return H5T_NATIVE_UINT32;
    case HEPCL_U64: return H5T_NATIVE_UINT64;
    case HEPCL_I32: return H5T_NATIVE_INT32;
    case HEPCL_I64: return H5T_NATIVE_INT64;
    }
    return H5I_INVALID_HID;
}

void h5_close(hid_t id)
{
    if (id > 0) H5Idec_ref(id);
}

hid_t h5_file_access(void)
{
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERS_MINOR == 10 && H5_VERS_RELEASE >= 7)
    /* Many network file systems have no locks. */
    H5Pset_file_locking(access, true, true);
#endif
    return access;
}

h5_rows h5_select_rows(hid_t dataset, uint64_t first, uint64_t count, size_t width)
{
    const hsize_t start[] = {first, 0}, extent[] = {count, width};
    const hid_t in_file = H5Dget_space(dataset);
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, extent, NULL);
    return (h5_rows){in_file, H5Screate_simple(H5Sget_simple_extent_ndims(in_file), extent, NULL)};
}

void h5_drop_rows(h5_rows rows)
{
    h5_close(rows.in_file);
    h5_close(rows.in_memory);
}
