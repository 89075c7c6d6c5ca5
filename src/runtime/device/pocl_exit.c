/* Registers the handlers that wait for PoCL's launches when the process exits. */
#include "runtime/device/pocl_exit.h"

#include "runtime/device/launch_order.h"
#include "runtime/device/pocl_cache.h"
#include "runtime/device/process.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* This is glibc's hook for the destructors of C++'s thread_local objects, for which C has no
   syntax. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern void *__dso_handle;
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void await_launches(void *unused)
{
    (void)unused;
    if (!process_is_forked()) launch_orders_await();
}

static void await_and_seal(void)
{
    await_launches(NULL);
    if (!process_is_forked()) pocl_cache_seal();
}

static void register_exit_handler(void)
{
    atexit(await_and_seal);
}

void pocl_guard_exit(void)
{
    static _Thread_local bool is_guarded;
    if (is_guarded) return;
    is_guarded = true;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_exit_handler);
    /* LLVM registers more destructors while it compiles, and these would run before our exit
       handler. Only the thread-local destructors of the exiting thread run before them all, so the
       main thread gets one that waits too. */
    if (syscall(SYS_gettid) == getpid())
        __cxa_thread_atexit_impl(await_launches, NULL, (void *)&__dso_handle);
}
