/* Files to and from tables, settings and conditions (libhepcl-io); docs/files.md has the formats.
   Values are read and written in the units that the algorithm declares. */
#ifndef HEPCL_IO_H
#define HEPCL_IO_H

#include <hepcl/processor.h>

/* Sets the keys that a JSON file names; null restores a default. After an error, some of them may
   have been set. Threads: settings. Errors: HEPCL_E_SETTINGS, HEPCL_E_LIMIT. */
HEPCL_API hepcl_status hepcl_settings_read_json(hepcl_settings *settings, const char *path,
                                                hepcl_error *err);

/* Sets one key from "KEY=VALUE". The value is JSON, a number such as .5 or inf, or a flat list
   without its brackets. Threads: settings. Errors: HEPCL_E_SETTINGS. */
HEPCL_API hepcl_status hepcl_settings_assign(hepcl_settings *settings, const char *assignment,
                                             hepcl_error *err);

/* Every key, as text that hepcl_settings_read_json reads. Release it with free. Threads: any. */
HEPCL_API hepcl_status hepcl_settings_to_json(const hepcl_settings *settings, char **out,
                                              hepcl_error *err);

/* A folder of conditions, with any subfolders from-run-RUN[-lumi-LUMI], or one file. */
typedef struct hepcl_conditions_source {
    const char *path;
    uint64_t since;     /* the hepcl_conditions_key from which it is valid */
    const char *record; /* if not null, the path is no folder but a file with this record */
} hepcl_conditions_source;

typedef void hepcl_warning_handler(const char *text, void *data);

/* Reads and checks the records that an algorithm uses. The sources may come in any order; all but
   the earliest need only the files that changed. handler, unless null, is called with `data` for
   each doubt about a file. Threads: any. Errors: HEPCL_E_CONDITIONS, and for a file or key that
   cannot be read HEPCL_E_INPUT, HEPCL_E_SETTINGS, HEPCL_E_LIMIT. */
HEPCL_API hepcl_status hepcl_conditions_read(const hepcl_algorithm *algorithm,
                                             const hepcl_conditions_source *sources, size_t count,
                                             hepcl_warning_handler *handler, void *data,
                                             hepcl_conditions **out, hepcl_error *err);

typedef struct hepcl_reader hepcl_reader;

/* Stands for one layer in a list of volumes. The volume is below 2^15, and the layer below 2^16. */
#define HEPCL_LAYER(volume, layer) \
    (UINT32_C(1) << 31 | (uint32_t)(volume) << 16 | (uint32_t)(layer))

/* Zero means the default in every field. */
typedef struct hepcl_reader_options {
    size_t size;
    const uint32_t *volumes; /* keep only the rows of these volumes or layers; default: all */
    size_t volume_count;
    const char *id_column; /* of whole numbers, to name the rows by */
    uint64_t event;        /* its number, if neither a column nor the file's name gives one */
    uint64_t max_rows;     /* of an event, selected or not; HEPCL_DEFAULT_MAX_ROWS */
    uint32_t threads; /* the most that parse CSV, with the caller's; 1. They rest between calls. */
    /* The column that numbers the events, or "none"; default: one with a usual name for that. */
    const char *event_column;
    /* Pairs of the file's name for a column and the one to read it under, as "posX=x,posY=y". */
    const char *rename;
    /* That of the file's lengths: "um", "mm", "cm" or "m". Each column is converted as its declared
       unit requires. */
    const char *units;
} hepcl_reader_options;

/* Opens a file of CSV, plain or gzipped, or of HDF5, for the columns of any declared table. "-" is
   standard input. spec must outlive the reader; null stands for all the file's columns of numbers.
   A list of width 0 gets the file's width. options may be null. Threads: any. Errors:
   HEPCL_E_INPUT, HEPCL_E_LIMIT. */
HEPCL_API hepcl_status hepcl_reader_open(const char *path, const hepcl_table_spec *spec,
                                         const hepcl_reader_options *options, hepcl_reader **out,
                                         hepcl_error *err);

typedef struct hepcl_event_id {
    uint64_t number;
    uint32_t run, lumi; /* 0 if the file has no such column */
    bool has_run, has_lumi;
} hepcl_event_id;

/* Gives the next event, or null after the last. It has the columns of the spec that the file has,
   and two more of HEPCL_U64: "row_name", the value of id_column or else the row's place among all
   those of its event in the file, and "row_line", its line, or in HDF5 its row, counted from 1. If
   the spec has a column "malformed", a row with a whole number that is missing or out of range is
   marked there and is no error, and "row_name" is HEPCL_I64. Threads: reader. Errors: HEPCL_E_INPUT
   with file, line and column, HEPCL_E_LIMIT. */
HEPCL_API hepcl_status hepcl_reader_next(hepcl_reader *reader, hepcl_table **out,
                                         hepcl_event_id *event, hepcl_error *err);

/* A table without rows that has the columns of the events. Threads: any. */
HEPCL_API hepcl_status hepcl_reader_columns(const hepcl_reader *reader, hepcl_table **out,
                                            hepcl_error *err);

/* The number of the file's events, or SIZE_MAX for CSV with a column that numbers them, where only
   reading tells. Threads: any. */
HEPCL_API size_t hepcl_reader_events(const hepcl_reader *reader);

/* The event at a place of an HDF5 file, as hepcl_reader_next would give it.
   Threads: any. Errors: HEPCL_E_INPUT, HEPCL_E_LIMIT. */
HEPCL_API hepcl_status hepcl_reader_at(hepcl_reader *reader, size_t index, hepcl_table **out,
                                       hepcl_event_id *event, hepcl_error *err);

/* The text of an HDF5 file's attribute, or null if there is none. Release it with free.
   Threads: any. Errors: HEPCL_E_INPUT. */
HEPCL_API hepcl_status hepcl_reader_attribute(const hepcl_reader *reader, const char *name,
                                              char **out, hepcl_error *err);

/* Doubts about the file, known after its last event and owned by the reader; null past the last.
   Threads: reader. */
HEPCL_API const char *hepcl_reader_warning(hepcl_reader *reader, size_t index);

/* Threads: reader. */
HEPCL_API void hepcl_reader_release(hepcl_reader *reader);

typedef struct hepcl_writer hepcl_writer;

/* Zero means the default in every field. */
typedef struct hepcl_writer_options {
    size_t size;
    /* The file's columns in order, ending with null; default: the first table's. "event", "run" and
       "lumi" come from the hepcl_event_id where the tables lack them. */
    const char *const *columns;
    const char *algorithm, *settings; /* texts for an HDF5 file's attributes of these names */
    /* The most threads that format and write; 1. With more, a block may be written between calls,
       and its error then comes from a later call. */
    uint32_t threads;
} hepcl_writer_options;

/* Starts a file: HDF5 if the name ends in .h5 or .hdf5, and else CSV, gzipped if it ends in .gz.
   The ending of another format, such as .parquet, is refused, and so is a write-protected file.
   "-" is standard output. A regular file appears under its name only at hepcl_writer_finish.
   options may be null, and are copied. Threads: any. Errors: HEPCL_E_OUTPUT. */
HEPCL_API hepcl_status hepcl_writer_open(const char *path, const hepcl_writer_options *options,
                                         hepcl_writer **out, hepcl_error *err);

/* Appends rows. The first table, which may have none, fixes the types and widths of the columns. In
   CSV, one of width n becomes name0 to name<n-1>, unless it is a list. Numbers read back exactly.
   event may be null, but then for all tables that have rows; else the table is that one event. CSV
   gets a last column event_series if two events would have the same event, run and lumi. A stream
   that is under way cannot, so name that column in the options if events may repeat. Threads:
   writer. Errors: HEPCL_E_OUTPUT. */
HEPCL_API hepcl_status hepcl_writer_write(hepcl_writer *writer, const hepcl_table *table,
                                          const hepcl_event_id *event, hepcl_error *err);

/* Sets a text attribute of an HDF5 file, or with null removes it. CSV has none. Threads: writer. */
HEPCL_API hepcl_status hepcl_writer_attribute(hepcl_writer *writer, const char *name,
                                              const char *text, hepcl_error *err);

/* Completes the file; release the writer all the same. Threads: writer. Errors: HEPCL_E_OUTPUT. */
HEPCL_API hepcl_status hepcl_writer_finish(hepcl_writer *writer, hepcl_error *err);

/* Removes an unfinished file. Threads: writer. */
HEPCL_API void hepcl_writer_release(hepcl_writer *writer);

/* Takes all the spans of <hepcl/trace.h> from a context, and writes them as a Chrome trace. "-" is
   standard output. Threads: any. Errors: HEPCL_E_OUTPUT. */
HEPCL_API hepcl_status hepcl_trace_write(hepcl_context *context, const char *path,
                                         hepcl_error *err);

#endif
