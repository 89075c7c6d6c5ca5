/* Wraps malloc and its relatives, so that a test can count allocations and make one fail. */
#include "support/allocations.h"

#include <errno.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>

/* With --wrap=NAME, the linker sends calls of NAME to __wrap_NAME, and those of __real_NAME to the
   C library. This begins the definition of the former, and declares the latter as real_NAME. */
#define WRAPPED(type, name, parameters)                   \
    type real_##name parameters __asm__("__real_" #name); \
    type wrap_##name parameters __asm__("__wrap_" #name); \
    type wrap_##name parameters

static _Thread_local struct {
    bool is_on, persists;
    int count, failing, alive;
    void *blocks; /* a tsearch tree of the tracked blocks that have not been freed */
} watch;

void allocations_watch(int nth, bool persists)
{
    watch.is_on = true;
    watch.persists = persists;
    watch.failing = nth;
    watch.count = 0;
}

int allocations_unwatch(void)
{
    watch.is_on = false;
    return watch.count;
}

int allocations_alive(void)
{
    return watch.alive;
}

/* Counts an allocation, and returns true if it is one that must fail. */
static bool fails(void)
{
    if (!watch.is_on) return false;
    watch.count++;
    const bool now =
        watch.count == watch.failing || (watch.persists && watch.count > watch.failing);
    if (now) errno = ENOMEM;
    return now;
}

static int compare_addresses(const void *a, const void *b)
{
    return (a > b) - (a < b);
}

static void *tracked(void *block)
{
    if (block && watch.is_on)
        watch.alive += tsearch(block, &watch.blocks, compare_addresses) != NULL;
    return block;
}

static void forget(void *block)
{
    watch.alive -= tdelete(block, &watch.blocks, compare_addresses) != NULL;
}

WRAPPED(void *, malloc, (size_t size))
{
    return fails() ? NULL : tracked(real_malloc(size));
}

WRAPPED(void *, calloc, (size_t count, size_t size))
{
    return fails() ? NULL : tracked(real_calloc(count, size));
}

WRAPPED(void *, aligned_alloc, (size_t alignment, size_t size))
{
    return fails() ? NULL : tracked(real_aligned_alloc(alignment, size));
}

WRAPPED(void *, realloc, (void *block, size_t size))
{
    if (fails()) return NULL;
    forget(block);
    return tracked(real_realloc(block, size));
}

WRAPPED(char *, strdup, (const char *text))
{
    return fails() ? NULL : tracked(real_strdup(text));
}

WRAPPED(int, asprintf, (char **text, const char *format, ...))
{
    if (fails()) return -1;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(text, format, arguments);
    va_end(arguments);
    tracked(*text);
    return length;
}

WRAPPED(FILE *, open_memstream, (char **text, size_t *length))
{
    return fails() ? NULL : real_open_memstream(text, length);
}

WRAPPED(void, free, (void *block))
{
    forget(block);
    real_free(block);
}
