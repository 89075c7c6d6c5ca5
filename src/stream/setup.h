/* The settings and conditions of a run over many events. The command and Python both review them
   with the code of this folder, and so give the same warnings and record the same facts. */
#ifndef HEPCL_REVIEW_SETUP_H
#define HEPCL_REVIEW_SETUP_H

#include <hepcl/io.h>

typedef struct run_setup {
    const hepcl_settings *given;  /* before any conditions */
    const hepcl_settings *preset; /* as they were before the user's own keys */
    hepcl_conditions *conditions; /* may be null */
    const uint64_t *starts;       /* of their intervals, rising */
    const char *const *labels;    /* for each start, what follows "the conditions" in a message */
    size_t start_count;
} run_setup;

/* A doubt about the input or the conditions is an error in a strict run. A remark never is. */
typedef struct review_listener {
    hepcl_warning_handler *doubt, *remark;
} review_listener;

#endif
