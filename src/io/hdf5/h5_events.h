/* The events of an HDF5 file. Without the library, no_hdf5.c refuses them. */
#ifndef HEPCL_IO_H5_EVENTS_H
#define HEPCL_IO_H5_EVENTS_H

#include "io/reader.h"

typedef struct h5_input h5_input;

hepcl_status h5_events_open(hepcl_reader *reader, const char *path, const hepcl_table_spec *spec,
                            const char *id_column, hepcl_error *err);
void h5_events_close(h5_input *own);
size_t h5_events_count(const h5_input *own);
hepcl_status h5_events_attribute(const h5_input *own, const char *name, char **out,
                                 hepcl_error *err);

/* Any thread may call it. */
hepcl_status h5_events_read(hepcl_reader *reader, size_t index, hepcl_table **out,
                            hepcl_event_id *event, hepcl_error *err);

#endif
