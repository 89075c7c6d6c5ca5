/* Passes a run's warnings on to the user, and turns doubts into an error if the run is strict. */
#include "stream/listener.h"

#include <stdarg.h>
#include <stdio.h>

void listener_tell(run_listener *listener, warning_kind kind, const char *format, ...)
{
    char text[sizeof listener->first_doubt.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (kind == WARNING_DOUBT && listener->is_strict) {
        if (listener->first_doubt.status == HEPCL_OK)
            hepcl_error_set(&listener->first_doubt, HEPCL_E_INPUT,
                            "%s (without %s, this is a warning)", text,
                            listener->speaks_of_options ? "--strict" : "strict");
        return;
    }
    /* An error's message is free of control characters, which names from a file might have. */
    hepcl_error printable;
    hepcl_error_set(&printable, HEPCL_OK, "%s", text);
    listener->kind = kind;
    if (listener->handler) listener->handler(printable.message, listener->data);
}

void listener_take_doubt(const char *text, void *listener)
{
    listener_tell(listener, WARNING_DOUBT, "%s", text);
}

hepcl_status listener_check(const run_listener *listener, hepcl_error *err)
{
    if (listener->first_doubt.status != HEPCL_OK && err) *err = listener->first_doubt;
    return listener->first_doubt.status;
}
