/* Passes a run's warnings on to the user, and turns doubts into an error if the run is strict. */
#ifndef HEPCL_STREAM_LISTENER_H
#define HEPCL_STREAM_LISTENER_H

#include <hepcl/io.h>

typedef enum warning_kind {
    WARNING_REMARK,  /* never an error */
    WARNING_DOUBT,   /* about the input or the conditions; an error in a strict run */
    WARNING_BAD_ROW, /* one of a series, which a handler may want to show as one */
} warning_kind;

/* Only one thread may use it. */
typedef struct run_listener {
    hepcl_warning_handler *handler; /* may be null */
    void *data;
    bool is_strict;
    bool speaks_of_options;  /* messages say --max-work, and not max_work */
    warning_kind kind;       /* of the text that the handler has */
    hepcl_error first_doubt; /* of a strict run */
} run_listener;

void listener_tell(run_listener *listener, warning_kind kind, const char *format, ...)
    HEPCL_PRINTF(3, 4);

/* A hepcl_warning_handler for a listener, which takes each text as a doubt. */
void listener_take_doubt(const char *text, void *listener);

/* Fails if the run is strict and has had a doubt. */
hepcl_status listener_check(const run_listener *listener, hepcl_error *err);

#endif
