/* A short list of blocks, from the oldest to the newest. Nobody waits for its lock, which in a
   forked child may stay taken for good: without it, a block is simply allocated or freed. */
#include "stream/spare_memory.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* malloc itself reuses blocks below LEAST_BYTES. */
enum { MOST_BLOCKS = 64, LEAST_BYTES = 1 << 17, MOST_BYTES_IN_ALL = 1 << 29 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static memory_block blocks[MOST_BLOCKS];
static size_t count, bytes_in_all;

static memory_block remove_block(size_t place)
{
    const memory_block block = blocks[place];
    memmove(blocks + place, blocks + place + 1, (--count - place) * sizeof *blocks);
    blocks[count] = (memory_block){0};
    bytes_in_all -= block.bytes;
    return block;
}

memory_block spare_memory_take(size_t least, size_t most)
{
    if (pthread_mutex_trylock(&lock)) return (memory_block){0};
    size_t best = count;
    for (size_t i = 0; i < count; i++) {
        if (blocks[i].bytes < least || blocks[i].bytes > most) continue;
        best = i;
        most = blocks[i].bytes;
    }
    const memory_block block = best < count ? remove_block(best) : (memory_block){0};
    pthread_mutex_unlock(&lock);
    return block;
}

void spare_memory_give(memory_block block)
{
    if (block.bytes < LEAST_BYTES || block.bytes > MOST_BYTES_IN_ALL ||
        pthread_mutex_trylock(&lock)) {
        free(block.address);
        return;
    }
    while (count == MOST_BLOCKS || bytes_in_all + block.bytes > MOST_BYTES_IN_ALL)
        free(remove_block(0).address);
    blocks[count++] = block;
    bytes_in_all += block.bytes;
    pthread_mutex_unlock(&lock);
}
