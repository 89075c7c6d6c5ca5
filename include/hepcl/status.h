/* Statuses and messages. The library never prints, exits or installs a signal handler. */
#ifndef HEPCL_STATUS_H
#define HEPCL_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
    HEPCL_E_LIMIT = 4,      /* the input is past a limit of rows, work or size */
    HEPCL_E_CONDITIONS = 5, /* no valid payload */
    HEPCL_E_DEVICE = 6,     /* no such device, or OpenCL failed */
    HEPCL_E_MEMORY = 7,     /* out of host or device memory; the context stays usable */
    HEPCL_E_OUTPUT = 8      /* a file could not be written */
} hepcl_status;

/* The last argument of every call that can fail. It may be null, and is written only on failure.
   A message that does not fit, such as a long build log, ends in "...". */
typedef struct hepcl_error {
    hepcl_status status;
    char message[4096];
} hepcl_error;

/* The library's version, as "major.minor.patch". */
HEPCL_API const char *hepcl_version(void);

/* Fills err, unless it is null. The arguments may point into err's own message. */
HEPCL_API void hepcl_error_set(hepcl_error *err, hepcl_status status, const char *format, ...)
    HEPCL_PRINTF(3, 4);

/* Fills err and has the value of status. */
#define HEPCL_FAIL(err, status, ...) \
    (hepcl_error_set((err), (status), __VA_ARGS__), (hepcl_status)(status))

/* Returns from the calling function if the call fails. */
#define HEPCL_TRY(call)                      \
    do {                                     \
        const hepcl_status tried = (call);   \
        if (tried != HEPCL_OK) return tried; \
    } while (0)

#endif
