/* A shard is every Nth event of the input. Its file has a column whose name says which
   shard it is, and whose values are the events' places in the whole input. */
#ifndef HEPCL_MODEL_SHARD_H
#define HEPCL_MODEL_SHARD_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SHARDS = 1000000 };

typedef struct shard {
    size_t index, count; /* the count is 0 for the whole input */
} shard;

static inline void name_shard_column(shard part, char *name, size_t size)
{
    snprintf(name, size, "shard_%zu_of_%zu", part.index, part.count);
}

/* A shard's file has a second column, of zeros. Its name has a hash of the input and the settings,
   which all the shards of one run share. */
static inline void name_job_column(uint64_t hash, char *name, size_t size)
{
    snprintf(name, size, "job_%016" PRIx64, hash);
}

static inline bool is_job_column(const char *name)
{
    return strlen(name) == 20 && !strncmp(name, "job_", 4) &&
           strspn(name + 4, "0123456789abcdef") == 16;
}

/* The shard that a column's name gives. Its count is 0 if the name is no such one. */
static inline shard shard_of_column(const char *name)
{
    char index[8], count[8], rest = 0;
    if (sscanf(name, "shard_%7[0-9]_of_%7[0-9]%c", index, count, &rest) != 2) return (shard){0};
    const shard part = {strtoul(index, NULL, 10), strtoul(count, NULL, 10)};
    return part.index < part.count ? part : (shard){0};
}

#endif
