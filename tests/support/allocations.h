/* The linker sends the allocations of our own code here, where they can be counted and failed.
   Those of the drivers and other libraries pass by. */
#ifndef HEPCL_TESTS_ALLOCATIONS_H
#define HEPCL_TESTS_ALLOCATIONS_H

#include <stdbool.h>
#include <stddef.h>

/* From now on this thread's are tracked, and the nth fails, or all from it on. 0 fails none. */
void allocations_watch(int nth, bool persists);
/* Returns how many there were. Those that were tracked stay so until they are freed. */
int allocations_unwatch(void);
int allocations_alive(void);

void *uncounted_calloc(size_t count, size_t size) __asm__("__real_calloc");

#endif
