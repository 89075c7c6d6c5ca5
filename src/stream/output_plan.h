/* Says which columns of an output a stream gives, and how each is made from what the device gives.
 */
#ifndef HEPCL_STREAM_OUTPUT_PLAN_H
#define HEPCL_STREAM_OUTPUT_PLAN_H

#include <hepcl/algorithm.h>
#include <hepcl/stream.h>

/* The column that numbers the sets of payloads, in the order of their first use. */
#define PAYLOAD_SET_COLUMN "conditions"

typedef enum column_making {
    AS_GIVEN,    /* filled up with zeros, in an interval that gives it narrower */
    ROWS_NAMED,  /* the values are rows of an input, and become their names */
    ID_REPEATED, /* the id of the input row in the same place, even one that fits no column */
    PAYLOAD_SET
} column_making;

typedef struct planned_column {
    const char *name;
    hepcl_type type;
    size_t width;
    column_making making;
    size_t input; /* that of the chain whose rows are meant, or FROM_A_STEP */
} planned_column;

enum { MOST_PLANNED_COLUMNS = HEPCL_MAX_SPEC_COLUMNS + 1 };

typedef struct output_plan {
    const hepcl_chain_output *output;
    const char *const *asked; /* the caller's columns, or null for the required ones */
    planned_column columns[MOST_PLANNED_COLUMNS]; /* in the algorithm's order */
    size_t column_count;
    const char *from_device[HEPCL_MAX_SPEC_COLUMNS + 1]; /* ends with null */
} output_plan;

/* With has_id_column, the first input's rows are named by numbers of 64 bits. */
hepcl_status output_plan_create(const hepcl_chain *chain, const hepcl_output *wanted,
                                bool has_id_column, output_plan *out, hepcl_error *err);

/* Whether its rows name those of a step's output. How the input was read then says nothing about
   the table that they lead to, so a result does not record it. */
bool output_plan_names_made_rows(const output_plan *plan);

/* Fills from_device for a run. A file's reader keeps the ids, which then need no download. A table
   in memory may have changed by the time that its results are completed. */
void output_plan_list_downloads(output_plan *plan, bool reads_files);

/* The column that a name such as amp or amp2 stands for, or null. *index gets the value's place in
   it, or SIZE_MAX for the whole column. */
const hepcl_column_spec *column_meant_by(const hepcl_table_spec *output, const char *name,
                                         size_t *index);

/* Whether a file gets the column from its events' ids: event, run or lumi. */
bool is_event_id_column(const char *name);

#endif
