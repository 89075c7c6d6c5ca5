/* The linker sends the allocations of our own code here, where they can be counted and failed.
   The allocations of the drivers and other libraries are not affected. */
#ifndef HEPCL_TESTS_ALLOCATIONS_H
#define HEPCL_TESTS_ALLOCATIONS_H

#include <stdbool.h>
#include <stddef.h>

/* Starts to count and track the calling thread's allocations. The nth fails, counted from 1, and if
   `persists` so do all later ones. With nth = 0, none fails. */
void allocations_watch(int nth, bool persists);
/* Stops counting, and returns the number of allocations since allocations_watch. Blocks that were
   tracked remain tracked until they are freed. */
int allocations_unwatch(void);
/* Returns the number of tracked blocks that have not been freed. */
int allocations_alive(void);

/* The C library's calloc, for the tests' bookkeeping, which must be neither counted nor failed. */
void *uncounted_calloc(size_t count, size_t size) __asm__("__real_calloc");

#endif
