/* Statuses and messages, and the rules of all headers.

   Ownership  What comes back through `out` is the caller's to release, and is null after a failure.
              Objects keep alive what they need, so release them in any order. A release accepts
              null. No other argument is used after the call returns, unless its text says so.
   Threads    "any": at the same time as any other call. Else the objects that need one thread at a
              time are named. A release must be the last use of that reference.
   Errors     Those listed, and for every call with a status also HEPCL_E_ARGUMENT and
              HEPCL_E_MEMORY. A call without a status cannot fail, and needs valid arguments.
   Structs    Set `size`, where there is one, to the struct's sizeof: it tells later releases which
              fields you know, there and in the structs it points to.

   The library never prints, exits, starts a thread or installs a signal handler. */
#ifndef HEPCL_STATUS_H
#define HEPCL_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HEPCL_VERSION_MAJOR 0
#define HEPCL_VERSION_MINOR 1
#define HEPCL_VERSION_PATCH 0

#ifdef __cplusplus
#define HEPCL_API extern "C" __attribute__((visibility("default")))
#else
#define HEPCL_API __attribute__((visibility("default")))
#endif

#define HEPCL_PRINTF(text, first) __attribute__((format(printf, text, first)))

typedef enum hepcl_status {
    HEPCL_OK = 0,
    HEPCL_E_ARGUMENT = 1,   /* the call itself is wrong */
    HEPCL_E_SETTINGS = 2,   /* an unknown key or an impossible value */
    HEPCL_E_INPUT = 3,      /* bad data in a file or table */
    HEPCL_E_LIMIT = 4,      /* past a limit of rows, work or size */
    HEPCL_E_CONDITIONS = 5, /* no valid payload */
    HEPCL_E_DEVICE = 6,     /* no such device, OpenCL failed, or the caller is a forked child */
    HEPCL_E_MEMORY = 7,     /* out of host or device memory; the context stays usable */
    HEPCL_E_OUTPUT = 8,     /* a file could not be written */
    HEPCL_E_LOST = 9        /* a command ended abnormally; create a new context */
} hepcl_status;

/* The last argument of every call that can fail. It may be null, and holds a message only after a
   failure. A message that does not fit, such as a long build log, ends in "...". */
typedef struct hepcl_error {
    hepcl_status status;
    char message[4096];
} hepcl_error;

/* Returns the version of the library that is loaded, as a static "major.minor.patch". Threads:
   any. */
HEPCL_API const char *hepcl_version(void);

/* Fills err, unless it is null. The arguments may point into err's own message. Threads: err. */
HEPCL_API void hepcl_error_set(hepcl_error *err, hepcl_status status, const char *format, ...)
    HEPCL_PRINTF(3, 4);

/* Fills err and has the value of status. */
#define HEPCL_FAIL(err, status, ...) \
    (hepcl_error_set((err), (status), __VA_ARGS__), (hepcl_status)(status))

/* Returns from the calling function if the call fails. */
#define HEPCL_TRY(call)                                  \
    do {                                                 \
        const hepcl_status hepcl_tried = (call);         \
        if (hepcl_tried != HEPCL_OK) return hepcl_tried; \
    } while (0)

#endif
