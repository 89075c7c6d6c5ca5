/* Checks on the arguments of public functions, and helpers for their error messages. */
#ifndef HEPCL_BASE_CHECKS_H
#define HEPCL_BASE_CHECKS_H

#include <hepcl/status.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Returns from the calling function if an argument is null. */
#define REQUIRE(argument)                                                                    \
    do {                                                                                     \
        if (!(argument))                                                                     \
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s: %s is null", __func__, #argument); \
    } while (0)

/* Does the same for a pointer to a result, and sets the result to null. */
#define REQUIRE_OUT(out) \
    do {                 \
        REQUIRE(out);    \
        *(out) = NULL;   \
    } while (0)

#define FAIL_HOST_MEMORY(err) HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of host memory in %s", __func__)

/* Copies the fields that two versions of a struct share. Each starts with its size, and `to` keeps
   its size. */
static inline void copy_sized(void *to, const void *from)
{
    const size_t to_size = *(const size_t *)to, from_size = *(const size_t *)from;
    const size_t shared = to_size < from_size ? to_size : from_size;
    if (shared > sizeof(size_t))
        memcpy((size_t *)to + 1, (const size_t *)from + 1, shared - sizeof(size_t));
}

/* Whether a struct from a later release's header sets a field that `known` lacks. */
static inline bool sets_unknown_fields(const void *known, const void *given)
{
    for (size_t i = *(const size_t *)known; i < *(const size_t *)given; i++)
        if (((const char *)given)[i]) return true;
    return false;
}

/* Copies the caller's options, unless they are null, over the defaults in `given`. Returns from the
   calling function if their size is unset, or if they set a field that this release lacks. */
#define TAKE_OPTIONS(given, options)                                                           \
    do {                                                                                       \
        if (!(options)) break;                                                                 \
        if (!(options)->size)                                                                  \
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "set the options' size to their sizeof"); \
        if (sets_unknown_fields(&(given), options))                                            \
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the options need a later hepcl than %s", \
                              hepcl_version());                                                \
        copy_sized(&(given), options);                                                         \
    } while (0)

/* Puts a place, such as a kernel, before the message of a failure. Returns the status. */
HEPCL_PRINTF(3, 4)
static inline hepcl_status failed_in(hepcl_status status, hepcl_error *err, const char *format, ...)
{
    if (status == HEPCL_OK || !err) return status;
    char place[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    return HEPCL_FAIL(err, status, "%s: %s", place, err->message);
}

#endif
