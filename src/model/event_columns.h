/* Finds the columns that say which event a row belongs to, however a table spells them. */
#ifndef HEPCL_MODEL_EVENT_COLUMNS_H
#define HEPCL_MODEL_EVENT_COLUMNS_H

#include <hepcl/status.h>

/* The column that tells apart events of equal numbers, as from different files. */
#define SERIES_COLUMN "event_series"

typedef enum event_role {
    ROLE_EVENT,
    ROLE_RUN,
    ROLE_LUMI,
    ROLE_SERIES,
    /* In a table without an event column, one that might be it. It is harmless while it has one
       value, and else the user must decide. */
    ROLE_DOUBTFUL,
    EVENT_ROLES
} event_role;

typedef struct event_columns {
    size_t place[EVENT_ROLES]; /* among the names; SIZE_MAX if no column has the role */
    /* The name only suggests the role, so the column has it only if it holds whole numbers. */
    bool is_guess[EVENT_ROLES];
} event_columns;

/* A null name is passed over. A column that is read for its own sake has its flag in `is_in_use`,
   which may be null, and gives the event only if it has our name for that. event_column is the
   user's choice: null, a name, or "none". Two names that are equally likely are an error. */
hepcl_status event_columns_choose(const char *const *names, const bool *is_in_use, size_t count,
                                  const char *event_column, event_columns *out, hepcl_error *err);

/* The error for a column of ROLE_DOUBTFUL that has a second value. */
hepcl_status event_columns_fail_doubt(const char *name, hepcl_error *err);

/* The number in a file's name such as event000021001-hits.csv. */
uint64_t event_in_file_name(const char *path, uint64_t otherwise);

#endif
