/* The blocks that host and kernels both read. Compiled as C and as OpenCL C. */
#ifndef HEPCL_COMMON_BLOCKS_H
#define HEPCL_COMMON_BLOCKS_H

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

#define TABLE_ALIGNMENT 128
#define TABLE_MAX_COLUMNS 60

/* A table's block is this header, events + 1 row offsets, and the columns. Each part starts at a
   multiple of TABLE_ALIGNMENT. */
typedef struct table_header {
    uint32_t rows, events;
    uint32_t valid; /* 0 while the job that makes the table has to run again */
    uint32_t unused;
    uint32_t start[TABLE_MAX_COLUMNS]; /* in units of TABLE_ALIGNMENT */
} table_header;

#define REPORT_COUNTERS 16
#define REPORT_NEEDS 7
#define REPORT_FIRST_LOG_CAPACITY 244 /* so that the block takes 4 KiB */

typedef struct report_entry {
    uint32_t code, event, row, value;
} report_entry;

/* What kernels tell the host about one attempt. The entries of the log follow it. */
typedef struct hepcl_report {
    uint32_t counters[REPORT_COUNTERS][2]; /* low and high words */
    uint32_t needs[REPORT_NEEDS];          /* the capacities that were too small; else 0 */
    uint32_t invalid;                      /* the outputs must not be used */
    uint32_t log_count;                    /* exact, even past the capacity */
    uint32_t extra_log_capacity;           /* beyond REPORT_FIRST_LOG_CAPACITY */
    uint32_t unused[6];
} hepcl_report;

#endif
