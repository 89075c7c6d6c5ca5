/* Waits for the device, in the driver or asleep, and records the loss of a context. */
#include "runtime/device/waiting.h"

#include "base/checks.h"
#include "base/clock.h"

enum { SHORTEST_NAP_NS = 20000, LONGEST_NAP_NS = 1000000 };

hepcl_status describe_loss(const driver_context *driver, cl_int code, const char *what,
                           hepcl_error *err)
{
    opencl_describe(code, what, err);
    /* No driver tells the watchdog from other causes, so it is named whatever the code. */
    if (err && driver->device.about.is_gpu)
        hepcl_error_set(
            err, HEPCL_E_LOST,
            "%s; if this GPU drives a display, its watchdog may have ended a kernel that "
            "ran for over a second or two: use a batch of 1 and one queue, a GPU without "
            "a display, or the CPU",
            err->message);
    return failed_in(HEPCL_E_LOST, err, "the context is lost on %s", driver->device.about.name);
}

static void mark_lost(driver_context *driver, cl_int code)
{
    int unharmed = 0;
    atomic_compare_exchange_strong(&driver->lost, &unharmed, code);
}

/* Each nap is an eighth of the time waited so far, which keeps both the delay and the cost of
   polling to a small part of the wait. */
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

hepcl_status await_event(driver_context *driver, cl_event event, const char *what, hepcl_error *err)
{
    const opencl_api *cl = driver->cl;
    if (driver->waiting == HEPCL_WAIT_ASLEEP) sleep_until_ended(cl, event);
    /* This call is needed after sleeping too, because polling is not a point of synchronisation. */
    const cl_int waited = cl->WaitForEvents(1, &event);
    const cl_int state = opencl_event_state(cl, event), code = state < 0 ? state : waited;
    if (code == CL_SUCCESS) return HEPCL_OK;
    mark_lost(driver, code);
    return describe_loss(driver, code, what, err);
}

void await_queue(driver_context *driver, cl_command_queue queue)
{
    const cl_int code = driver->cl->Finish(queue);
    if (code != CL_SUCCESS) mark_lost(driver, code);
}
