/* Lets a caller read the files of formats that the library lacks, as Python does for Parquet and
   ROOT. A stream then takes them as it takes any file. The functions are called only on the thread
   that calls the stream. */
#ifndef HEPCL_IO_SUPPLIER_H
#define HEPCL_IO_SUPPLIER_H

#include <hepcl/io.h>

/* Whole events, which stay valid until the next call for the same ticket. */
typedef struct supplied_block {
    /* It has packed columns of the spec in their declared types, and row_name and row_line. It is
       null after the last block. A file gives at least one, if only for its columns. */
    const hepcl_table *table;
    const hepcl_event_id *ids;
    size_t count;
    uint64_t expected_events; /* in the whole file, by estimate; 0 if unknown */
} supplied_block;

typedef struct event_supplier {
    /* Begins to read the file at a place of the input's list, and gives a ticket for `next`. The
       ticket 0 leaves the file to the library. */
    hepcl_status (*open)(size_t file, const hepcl_reader_options *options, size_t *ticket,
                         hepcl_error *err);
    hepcl_status (*next)(size_t ticket, supplied_block *out, hepcl_error *err);
} event_supplier;

/* As hepcl_reader_open, but asks the supplier first, unless that is null. */
hepcl_status reader_open_with(const event_supplier *supplier, size_t file, const char *path,
                              const hepcl_table_spec *spec, const hepcl_reader_options *options,
                              hepcl_reader **out, hepcl_error *err);

/* As hepcl_reader_events, but with a supplier's estimate, and 0 if it is unknown. */
uint64_t reader_expected_events(const hepcl_reader *reader);

#endif
