/* Checks on the arguments of public functions. */
#ifndef HEPCL_RUNTIME_ERROR_H
#define HEPCL_RUNTIME_ERROR_H

#include <hepcl/status.h>

#include <string.h>

/* Returns from the calling function if an argument is null. */
#define REQUIRE(argument)                                                                    \
    do {                                                                                     \
        if (!(argument))                                                                     \
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s: %s is null", __func__, #argument); \
    } while (0)

/* The same for a result, which is also cleared. */
#define REQUIRE_OUT(out) \
    do {                 \
        REQUIRE(out);    \
        *(out) = NULL;   \
    } while (0)

#define FAIL_HOST_MEMORY(err) HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of host memory in %s", __func__)

/* Copies between two versions of a struct that starts with its size, keeping that of `to`. */
static inline void copy_sized(void *to, const void *from)
{
    const size_t to_size = *(const size_t *)to, from_size = *(const size_t *)from;
    const size_t shared = to_size < from_size ? to_size : from_size;
    if (shared > sizeof(size_t))
        memcpy((size_t *)to + 1, (const size_t *)from + 1, shared - sizeof(size_t));
}

/* Lays the caller's options, if any, over the defaults. Returns if their size was left at zero. */
#define TAKE_OPTIONS(given, options)   \
    do {                               \
        if (!(options)) break;         \
        REQUIRE((options)->size);      \
        copy_sized(&(given), options); \
    } while (0)

#endif
