/* Describes the columns that one launch copies between a table's block and the caller's buffers.
   This file is compiled as C and as OpenCL C. */
#ifndef HEPCL_RUNTIME_MOVES_H
#define HEPCL_RUNTIME_MOVES_H

#ifndef __OPENCL_VERSION__
#include "common/blocks.h"
#endif

enum { MOVES_IN_LAUNCH = 4 };

typedef struct column_move {
    uint64_t offset, stride; /* bytes, in the caller's buffer */
    uint32_t place;          /* of the column in the block */
    uint32_t row_bytes;
} column_move;

typedef struct column_moves {
    column_move at[MOVES_IN_LAUNCH];
} column_moves;

/* The array of structs that lies in a table's block, with a member for each column. */
typedef struct struct_members {
    uint64_t offsets[HEPCL_MAX_SPEC_COLUMNS]; /* bytes in the block, for the first struct */
    uint32_t row_bytes[HEPCL_MAX_SPEC_COLUMNS];
    uint64_t stride;
} struct_members;

#endif
