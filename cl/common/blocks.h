/* The layouts of a table and of a job's report, which both the runtime and the kernels read. This
   file is compiled as C and as OpenCL C. The members are private: algorithms use the functions of
   table.cl and report.cl. */
#ifndef HEPCL_COMMON_BLOCKS_H
#define HEPCL_COMMON_BLOCKS_H

#ifndef __OPENCL_VERSION__
#include <hepcl/algorithm.h>
#endif

/* Kernels cannot include the public headers, so these limits are repeated from there. The C
   compiler objects if the two differ. */
#define HEPCL_MAX_COLUMNS 60
#define HEPCL_MAX_TABLES 4
#define HEPCL_MAX_SPEC_COLUMNS 32
#define HEPCL_MAX_COUNTERS 16
#define HEPCL_MAX_CAPACITIES 7

#define HEPCL_ALIGNMENT 128

/* A table's block is this header, events + 1 row offsets, and the columns. Each part starts at a
   multiple of HEPCL_ALIGNMENT. */
typedef struct hepcl_table_header {
    uint32_t rows, events;
    uint32_t valid; /* 0 while the job that makes the table has to run again */
    uint32_t unused;
    uint32_t start[HEPCL_MAX_COLUMNS]; /* in units of HEPCL_ALIGNMENT */
} hepcl_table_header;

/* A hepcl_map has a word for each declared column, which is 0 if the column is absent. For an input
   the word is otherwise the column's place in the table, counted from 1, and for an output it is
   the bytes of one row. An output's number of events and its index follow those words. */
enum { HEPCL_MAP_EVENTS = HEPCL_MAX_SPEC_COLUMNS, HEPCL_MAP_OUTPUT, HEPCL_MAP_WORDS };

#define HEPCL_SPARE_WORDS 8
#define HEPCL_FIRST_LOG_CAPACITY 240 /* entries, chosen so that the whole report takes 4 KiB */

typedef struct hepcl_report_entry {
    uint32_t code, event, row, value;
} hepcl_report_entry;

/* What kernels tell the host about one attempt. The entries of the log follow it. */
typedef struct hepcl_report {
    uint32_t counters[HEPCL_MAX_COUNTERS][2]; /* low and high words */
    uint32_t needs[HEPCL_MAX_CAPACITIES];     /* what a capacity must rise to; 0 if it was enough */
    uint32_t invalid;                         /* set if the outputs must not be used */
    uint32_t log_count;                       /* all entries, even those that found no room */
    uint32_t extra_log_capacity;              /* the log's room beyond HEPCL_FIRST_LOG_CAPACITY */
    uint32_t published[HEPCL_MAX_TABLES];     /* an output's rows plus 1; 0 until it is published */
    uint32_t bad_ends[HEPCL_MAX_TABLES]; /* set if the caller's buffer has impossible event ends */
    uint32_t unused[6];
    uint32_t spare[HEPCL_SPARE_WORDS];
} hepcl_report;

#endif
