/* The host's waits. If one fails, the state of the context is undefined, and it is marked lost. */
#ifndef HEPCL_RUNTIME_WAITING_H
#define HEPCL_RUNTIME_WAITING_H

#include "runtime/device/driver_context.h"

/* Fills err for a context that `what` has lost by ending with this code. Returns HEPCL_E_LOST. */
hepcl_status describe_loss(const driver_context *driver, cl_int code, const char *what,
                           hepcl_error *err);

/* For a command of a flushed queue. It is judged by its event, since clFinish hides failures. */
hepcl_status await_event(driver_context *driver, cl_event event, const char *what,
                         hepcl_error *err);

/* For all commands, after an error has left no event to wait for. */
void await_queue(driver_context *driver, cl_command_queue queue);

#endif
