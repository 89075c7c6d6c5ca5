/* Advises the kernel about large blocks that are about to be filled. */
#ifndef HEPCL_BASE_HUGE_PAGES_H
#define HEPCL_BASE_HUGE_PAGES_H

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* For a block from malloc. A huge page costs one fault where small ones cost 512. */
static inline void ask_for_huge_pages(char *memory, size_t bytes)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), lead = (uintptr_t)memory % page;
    /* Advice for only a part would split the mapping, which realloc could then no longer move. */
    if (bytes >= 1 << 22) madvise(memory - lead, bytes + lead, MADV_HUGEPAGE);
}

#endif
