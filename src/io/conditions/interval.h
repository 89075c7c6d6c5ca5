/* The payloads that the files of one interval of conditions give. */
#ifndef HEPCL_IO_INTERVAL_H
#define HEPCL_IO_INTERVAL_H

#include "base/warnings.h"
#include "io/rows.h"
#include "io/text_lines.h"

#define NO_RECORD SIZE_MAX

typedef struct interval_files {
    const hepcl_algorithm *algorithm;
    warning_sink warnings;
    hepcl_payload **payloads; /* for each record; null until a file gives it */
    /* The keys of this and all earlier intervals, and which of them a file has named. */
    hepcl_settings *keys;
    bool *named;
} interval_files;

/* The record of rows with this name, in any case; else NO_RECORD. */
size_t interval_record(const interval_files *files, const char *name);

/* Makes the payload of a record. One that another file has given is an error. lines may be null. */
hepcl_status interval_put(interval_files *files, size_t record, const hepcl_column *columns,
                          size_t column_count, size_t rows, const char *path, const uint64_t *lines,
                          hepcl_error *err);
hepcl_status interval_put_rows(interval_files *files, size_t record, const row_store *store,
                               const char *path, hepcl_error *err);

enum { MOST_RECORD_ROWS = 1 << 24, MOST_RECORD_VALUES = 1 << 26 };

/* Refuses a file that has grown past those limits. */
hepcl_status interval_check_size(const line_source *source, size_t rows, size_t values_a_row,
                                 hepcl_error *err);

/* conditions_json.c */
hepcl_status interval_read_json(interval_files *files, const char *path, hepcl_error *err);

/* Makes a record of the keys that a file of settings sets. */
hepcl_status interval_read_settings(interval_files *files, const char *path, size_t record,
                                    hepcl_error *err);

/* The rest is in csv/csv_records.c. */

/* With NO_RECORD, the file is the importer's joint table. */
hepcl_status interval_read_csv(interval_files *files, const char *path, size_t record,
                               hepcl_error *err);

/* Tells for each record whether a CSV file has its columns; false for all if it cannot be read. */
void csv_find_records(const char *path, const hepcl_algorithm *algorithm, bool *has_record);

/* A column that may be written as one of two words, which stand for 0 and 1. */
typedef struct column_choice {
    const char *column, *words[2];
} column_choice;

#define LAYER_TYPES (&(const column_choice){"type", {"barrel", "endcap"}})

/* Reads the rest of an open file into an empty store, and closes the file. Columns that the record
   lacks are ignored. choice may be null. */
hepcl_status csv_read_record_with_choice(line_source *source, const hepcl_record_spec *record,
                                         const column_choice *choice, warning_sink warnings,
                                         row_store *store, hepcl_error *err);

/* interval.c: reads a whole file in that way, and makes its payload. The file must have rows. */
hepcl_status interval_read_wider_csv(interval_files *files, const char *path, size_t index,
                                     const column_choice *choice, hepcl_error *err);

#endif
