/* The payloads that the files of one interval of conditions give. */
#ifndef HEPCL_IO_INTERVAL_H
#define HEPCL_IO_INTERVAL_H

#include "base/warnings.h"
#include "io/csv/lines.h"
#include "io/rows.h"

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
size_t interval_record(const interval_files *own, const char *name);

/* A record that another file has given is an error. lines may be null. */
hepcl_status interval_put(interval_files *own, size_t record, const hepcl_column *columns,
                          size_t column_count, size_t rows, const char *path, const uint64_t *lines,
                          hepcl_error *err);

enum { MOST_RECORD_ROWS = 1 << 24, MOST_RECORD_VALUES = 1 << 26 };

/* Refuses a file that has grown past those limits. */
hepcl_status interval_check_size(const line_source *source, size_t rows, size_t values_a_row,
                                 hepcl_error *err);

/* conditions_json.c */
hepcl_status interval_read_json(interval_files *own, const char *path, hepcl_error *err);

/* conditions_csv.c. With NO_RECORD, the file gives every record whose columns it has. */
hepcl_status interval_read_csv(interval_files *own, const char *path, size_t record,
                               hepcl_error *err);

/* Tells for each record whether a CSV file has its columns; false for all if it cannot be read. */
void csv_find_records(const char *path, const hepcl_algorithm *algorithm, bool *has_record);

/* cms_tables.c */
bool is_cms_table(const char *record, const char *path);
hepcl_status interval_read_cms_table(interval_files *own, const char *path, size_t record,
                                     hepcl_error *err);

/* gbts_tables.c */
bool is_gbts_table(const char *record);
hepcl_status interval_read_gbts_table(interval_files *own, const char *path, size_t record,
                                      hepcl_error *err);

#endif
