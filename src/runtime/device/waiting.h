/* How the host waits for the device. After a wait has failed, OpenCL leaves the state of the
   context undefined, so the context is marked as lost. */
#ifndef HEPCL_RUNTIME_WAITING_H
#define HEPCL_RUNTIME_WAITING_H

#include "runtime/device/driver_context.h"

/* Fills err for a context that `what` has lost by ending with this code. Returns HEPCL_E_LOST. */
hepcl_status describe_loss(const driver_context *driver, cl_int code, const char *what,
                           hepcl_error *err);

/* Waits for a command of a queue that has been flushed, and fails if the command did. That takes
   its event, since clFinish hides failures. `what` names the command in the message. */
hepcl_status await_event(driver_context *driver, cl_event event, const char *what,
                         hepcl_error *err);

/* Waits for all commands of a queue. It serves after an error that has left no event to wait
   for. */
void await_queue(driver_context *driver, cl_command_queue queue);

#endif
