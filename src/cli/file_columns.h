/* The columns of the output file. */
#ifndef HEPCL_CLI_FILE_COLUMNS_H
#define HEPCL_CLI_FILE_COLUMNS_H

#include "cli/calendar.h"

enum { MAX_FILE_COLUMNS = 60 };

typedef enum column_source {
    FROM_EVENT, /* its number, run or block, which the writer fills in */
    FROM_CONDITIONS,
    FROM_NOTHING,   /* zeros, for a column that is there for its name */
    FROM_PLACE,     /* the event's in the whole input */
    FROM_INPUT_ID,  /* the name of the input row in the same place */
    FROM_INPUT_ROW, /* the name of the input row that the device gives */
    FROM_DEVICE
} column_source;

typedef struct file_column {
    char name[64];
    column_source source;
    hepcl_type type;
    const char *result_column;
    size_t index;             /* among its values */
    const char *count_column; /* if it is a list; else null */
    size_t width;             /* of the list, else 1 */
    bool is_default;
} file_column;

typedef struct file_columns {
    file_column at[MAX_FILE_COLUMNS];
    size_t count;
    const char *from_device[MAX_FILE_COLUMNS + 1]; /* ends with null */
} file_columns;

/* The file has every column that any interval of the conditions gives, and ends in run and lumi
   if the first event has them. */
hepcl_status file_columns_choose(const calendar *conditions, hepcl_processor *processor,
                                 const hepcl_event_id *first, file_columns *out, hepcl_error *err);

#endif
