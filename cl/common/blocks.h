/* The blocks that the runtime and cl/common both read. Compiled as C and as OpenCL C. Their members
   are private: algorithms use the functions of table.cl and report.cl. */
#ifndef HEPCL_COMMON_BLOCKS_H
#define HEPCL_COMMON_BLOCKS_H

#ifndef __OPENCL_VERSION__
#include <hepcl/algorithm.h>
#endif

/* The public headers have these too, and the C compiler objects if they differ. */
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

/* A hepcl_map has a word for each declared column, which is 0 if the column is absent. Else it is
   the column's place in an input, from 1, and the bytes of a row in an output. Then come these. */
enum { HEPCL_MAP_EVENTS = HEPCL_MAX_SPEC_COLUMNS, HEPCL_MAP_OUTPUT, HEPCL_MAP_WORDS };

#define HEPCL_SPARE_WORDS 8
#define HEPCL_FIRST_LOG_CAPACITY 240 /* so that the block takes 4 KiB */

typedef struct hepcl_report_entry {
    uint32_t code, event, row, value;
} hepcl_report_entry;

/* What kernels tell the host about one attempt. The entries of the log follow it. */
typedef struct hepcl_report {
    uint32_t counters[HEPCL_MAX_COUNTERS][2]; /* low and high words */
    uint32_t needs[HEPCL_MAX_CAPACITIES];     /* the capacities that were too small; else 0 */
    uint32_t invalid;                         /* the outputs must not be used */
    uint32_t log_count;                       /* exact, even past the capacity */
    uint32_t extra_log_capacity;              /* beyond HEPCL_FIRST_LOG_CAPACITY */
    uint32_t published[HEPCL_MAX_TABLES];     /* 1 more than an output's rows */
    uint32_t bad_ends[HEPCL_MAX_TABLES];      /* of an input in the caller's buffers */
    uint32_t unused[6];
    uint32_t spare[HEPCL_SPARE_WORDS];
} hepcl_report;

#endif
