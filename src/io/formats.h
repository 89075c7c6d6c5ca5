/* A format of files of events is a struct of functions. The reader and the writer do all that does
   not depend on the format, and call these for the rest. docs/files.md describes the formats. */
#ifndef HEPCL_IO_FORMATS_H
#define HEPCL_IO_FORMATS_H

#include <hepcl/io.h>

/* hepcl_reader_open calls the first four in their order. Each keeps its data in reader->state. */
typedef struct format_reading {
    /* Lists the file's fields in reader->fields. */
    hepcl_status (*open)(hepcl_reader *reader, const char *path, hepcl_error *err);
    /* Finds the fields that give the event, with the help of reader_find_event_fields. */
    hepcl_status (*find_event_fields)(hepcl_reader *reader, hepcl_error *err);
    /* Declares the file's columns in reader->all. Only called if the reader has no spec. */
    hepcl_status (*list_columns)(hepcl_reader *reader, hepcl_error *err);
    /* Prepares for reading, once the columns are matched. */
    hepcl_status (*start)(hepcl_reader *reader, hepcl_error *err);
    /* SIZE_MAX if only reading tells. */
    size_t (*count_events)(const hepcl_reader *reader);
    /* A format has one of these two. Several threads may call read_at at once. */
    hepcl_status (*read_next)(hepcl_reader *reader, hepcl_table **out, hepcl_event_id *event,
                              hepcl_error *err);
    hepcl_status (*read_at)(hepcl_reader *reader, size_t index, hepcl_table **out,
                            hepcl_event_id *event, hepcl_error *err);
    /* Null in a format without attributes. */
    hepcl_status (*read_attribute)(const hepcl_reader *reader, const char *name, char **out,
                                   hepcl_error *err);
    /* Called if there is a state, after a failure too. */
    void (*close)(void *state);
} format_reading;

/* Each keeps its data in writer->state. */
typedef struct format_writing {
    size_t block_rows;
    bool stores_types; /* so a column's type is fixed once a block is written */
    /* Called when writer->file is open, before the columns are known. May be null. */
    hepcl_status (*open)(hepcl_writer *writer, hepcl_error *err);
    /* Called when the first table has fixed the columns. */
    hepcl_status (*start)(hepcl_writer *writer, hepcl_error *err);
    /* For a format that lists its events: notes that the next rows are this event. */
    hepcl_status (*write_event)(hepcl_writer *writer, const hepcl_event_id *event, size_t rows,
                                hepcl_error *err);
    /* For any other: writes the blocks so far anew, with a last column of zeros that will tell
       events apart. The file must have a temporary name. */
    hepcl_status (*add_column)(hepcl_writer *writer, const char *name, hepcl_error *err);
    /* The last block completes the file. Any other may be written on a worker's thread. */
    hepcl_status (*write_block)(hepcl_writer *writer, bool is_last, hepcl_error *err);
    /* Called if there is a state, after a failure too. */
    void (*close)(void *state);
} format_writing;

typedef struct file_format {
    const char *name, *endings; /* for messages */
    /* The file lists its events apart from its rows, so it has those without rows too. In any other
       format, an event is known only by the numbers in its rows. */
    bool lists_events;
    /* Null in the last format of the table, which takes every file that the others leave. */
    bool (*recognises_input)(const char *path);
    bool (*recognises_output)(const char *path);
    const format_reading *reading;
    const format_writing *writing;
} file_format;

/* An input is recognised by its contents or its name, and an output by its name. */
const file_format *format_of_input(const char *path);
const file_format *format_of_output(const char *path);

/* Refuses a name for a table that promises a format which hepcl does not write. */
hepcl_status check_table_file_name(const char *path, hepcl_error *err);

/* The error for a file that should be text, and starts with these bytes, of which one is zero. */
hepcl_status fail_binary_file(const char *path, const char *start, hepcl_error *err);

#endif
