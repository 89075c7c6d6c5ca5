/* Compares a device's arithmetic with IEEE 754's, as the host does it. */
#ifndef HEPCL_VALIDATION_ARITHMETIC_H
#define HEPCL_VALIDATION_ARITHMETIC_H

#include <hepcl/queue.h>

enum { OPERATIONS = 9, OPERAND_SETS = 1 << 16 };

typedef struct operation_check {
    const char *name;
    uint32_t wrong;                   /* results, of OPERAND_SETS */
    float operands[3], got, expected; /* of the first wrong result */
} operation_check;

hepcl_status check_arithmetic(hepcl_context *context, hepcl_queue *queue,
                              operation_check out[OPERATIONS], hepcl_error *err);

#endif
