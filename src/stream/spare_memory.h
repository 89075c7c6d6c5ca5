/* Keeps the memory of gathered results that were dropped, for those of the next run. New memory
   costs a fault and the zeroing of each page, which takes longer than the copy into it. The whole
   process shares one store, so that its limit holds however many streams there are. */
#ifndef HEPCL_STREAM_SPARE_MEMORY_H
#define HEPCL_STREAM_SPARE_MEMORY_H

#include <stddef.h>

/* Memory from malloc. */
typedef struct memory_block {
    void *address;
    size_t bytes;
} memory_block;

/* Takes the smallest block that has from `least` to `most` bytes. Its address is null if there is
   none. Any thread may call these functions. */
memory_block spare_memory_take(size_t least, size_t most);

/* Keeps or frees the block. The oldest blocks make room for it. */
void spare_memory_give(memory_block block);

#endif
