#include "runtime/device/pocl_exit.h"

#include "runtime/device/launch_order.h"
#include "runtime/device/pocl_cache.h"
#include "runtime/device/process.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc's hook for the destructors of thread_local objects, which C has no words for.
   NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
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
    /* LLVM registers more destructors while it compiles, and these would run before that handler.
       Only the destructors of the exiting thread come before them all. */
    if (syscall(SYS_gettid) == getpid())
        __cxa_thread_atexit_impl(await_launches, NULL, (void *)&__dso_handle);
}
