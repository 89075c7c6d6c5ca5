/* Stands in for the files h5_*.c in a build without the library. */
#include "io/hdf5/h5_events.h"
#include "io/writer.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

#define FAIL_WITHOUT_HDF5(status, path)                                                          \
    HEPCL_FAIL(                                                                                  \
        err, status,                                                                             \
        "%s: this hepcl was built without HDF5; use CSV, or install libhdf5 and build it again", \
        path)

hepcl_status h5_events_open(hepcl_reader *reader, const char *path, const hepcl_table_spec *spec,
                            const char *id_column, hepcl_error *err)
{
    return FAIL_WITHOUT_HDF5(HEPCL_E_INPUT, path);
}

hepcl_status h5_write_open(hepcl_writer *writer, hepcl_error *err)
{
    return FAIL_WITHOUT_HDF5(HEPCL_E_OUTPUT, writer->file.path);
}

void h5_events_close(h5_input *own)
{
}

void h5_write_close(struct h5_output *own)
{
}

/* No file is ever open, so the rest is never called. */

size_t h5_events_count(const h5_input *own)
{
    return 0;
}

hepcl_status h5_events_attribute(const h5_input *own, const char *name, char **out,
                                 hepcl_error *err)
{
    return HEPCL_E_INPUT;
}

hepcl_status h5_events_read(hepcl_reader *reader, size_t index, hepcl_table **out,
                            hepcl_event_id *event, hepcl_error *err)
{
    return HEPCL_E_INPUT;
}

hepcl_status h5_write_event(struct h5_output *own, const hepcl_event_id *event, size_t rows,
                            hepcl_error *err)
{
    return HEPCL_E_OUTPUT;
}

hepcl_status h5_write_block(hepcl_writer *writer, bool is_last, hepcl_error *err)
{
    return HEPCL_E_OUTPUT;
}
/* NOLINTEND(misc-unused-parameters) */
