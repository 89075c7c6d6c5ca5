/* Notes in a forked child that it is one, through a handler of pthread_atfork. */
#include "runtime/device/process.h"

#include <pthread.h>

/* This needs no lock: it is written only in a child, while that has one thread. */
static bool forked;

static void note_fork(void)
{
    forked = true;
}

static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

hepcl_status process_claim(hepcl_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    return process_check(err);
}

bool process_is_forked(void)
{
    return forked;
}

hepcl_status process_check(hepcl_error *err)
{
    if (!forked) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_DEVICE,
                      "this process was forked after OpenCL had started, which does not survive "
                      "that; fork before the first use of a device, or spawn the workers");
}
