/* The host's waits. If one fails, the state of the context is undefined, and it is marked lost. */
#ifndef HEPCL_RUNTIME_WAITING_H
#define HEPCL_RUNTIME_WAITING_H

#include "runtime/device/context.h"

/* For a command of a flushed queue. It is judged by its event, since clFinish hides failures. */
hepcl_status await_event(hepcl_context *context, cl_event event, const char *what,
                         hepcl_error *err);

/* For all commands, after an error has left no event to wait for. */
void await_queue(hepcl_context *context, cl_command_queue queue);

#endif
