#include "runtime/device/waiting.h"

#include "base/checks.h"
#include "runtime/device/clock.h"

enum { SHORTEST_NAP_NS = 20000, LONGEST_NAP_NS = 1000000 };

static void mark_lost(hepcl_context *context, cl_int code)
{
    int unharmed = 0;
    atomic_compare_exchange_strong(&context->lost, &unharmed, code);
}

/* Naps grow with the wait, which keeps both the delay and the polling to a small part of it. */
static void sleep_until_ended(const opencl_api *cl, cl_event event)
{
    const uint64_t start = nanoseconds_now();
    while (opencl_event_state(cl, event) > CL_COMPLETE) {
        const uint64_t share = (nanoseconds_now() - start) / 8;
        const long nap = share < LONGEST_NAP_NS ? (long)share : LONGEST_NAP_NS;
        nanosleep(&(struct timespec){.tv_nsec = nap > SHORTEST_NAP_NS ? nap : SHORTEST_NAP_NS},
                  NULL);
    }
}

hepcl_status await_event(hepcl_context *context, cl_event event, const char *what, hepcl_error *err)
{
    const opencl_api *cl = context->cl;
    if (context->waiting == HEPCL_WAIT_ASLEEP) sleep_until_ended(cl, event);
    /* Even then, because polling alone is not a point of synchronisation. */
    const cl_int waited = cl->WaitForEvents(1, &event);
    const cl_int state = opencl_event_state(cl, event), code = state < 0 ? state : waited;
    if (code == CL_SUCCESS) return HEPCL_OK;
    mark_lost(context, code);
    return context_describe_loss(context, code, what, err);
}

void await_queue(hepcl_context *context, cl_command_queue queue)
{
    const cl_int code = context->cl->Finish(queue);
    if (code != CL_SUCCESS) mark_lost(context, code);
}
