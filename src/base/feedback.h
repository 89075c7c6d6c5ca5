/* How a long task of the tools speaks to its caller, since only the command may print. */
#ifndef HEPCL_BASE_FEEDBACK_H
#define HEPCL_BASE_FEEDBACK_H

#include "base/warnings.h"

/* Zeros make the task silent. */
typedef struct feedback {
    warning_sink warnings;
    /* Is told that the task is at, say, "file" 2 of 5. The total is 0 if it is not known. An error
       ends the task. */
    hepcl_status (*on_progress)(const char *noun, uint64_t number, uint64_t total,
                                hepcl_error *err);
} feedback;

static inline hepcl_status report_progress(feedback caller, const char *noun, uint64_t number,
                                           uint64_t total, hepcl_error *err)
{
    return caller.on_progress ? caller.on_progress(noun, number, total, err) : HEPCL_OK;
}

#endif
