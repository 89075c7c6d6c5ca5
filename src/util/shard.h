/* A shard is every Nth event of the input. Its file has one more column, whose name says which
   shard it is, and whose values are the events' places in the whole input. */
#ifndef HEPCL_UTIL_SHARD_H
#define HEPCL_UTIL_SHARD_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SHARDS = 1000000 };

typedef struct shard {
    size_t index, count; /* the count is 0 for the whole input */
} shard;

static inline void name_shard_column(shard own, char *name, size_t size)
{
    snprintf(name, size, "shard_%zu_of_%zu", own.index, own.count);
}

/* The count is 0 for any other name. */
static inline shard shard_of_column(const char *name)
{
    char index[8], count[8], rest = 0;
    if (sscanf(name, "shard_%7[0-9]_of_%7[0-9]%c", index, count, &rest) != 2) return (shard){0};
    const shard own = {strtoul(index, NULL, 10), strtoul(count, NULL, 10)};
    return own.index < own.count ? own : (shard){0};
}

#endif
