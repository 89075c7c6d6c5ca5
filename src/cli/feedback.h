/* Shows the warnings and the progress of a tool on the terminal. */
#ifndef HEPCL_CLI_FEEDBACK_H
#define HEPCL_CLI_FEEDBACK_H

#include "base/feedback.h"
#include "cli/cli.h"

#include <inttypes.h>

static inline hepcl_status show_step(const char *noun, uint64_t number, uint64_t total,
                                     hepcl_error *err)
{
    if (total) show_progress("%s %" PRIu64 " of %" PRIu64, noun, number, total);
    else show_progress("%s %" PRIu64, noun, number);
    return check_interrupt(err);
}

/* It also ends the task after an interrupt, once catch_interrupts has been called. */
static inline feedback terminal_feedback(void)
{
    return (feedback){{print_warning, NULL}, show_step};
}

#endif
