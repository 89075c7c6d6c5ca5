/* The files of --shard, read in the order of the input that they were made from. */
#ifndef HEPCL_STREAM_SHARDS_H
#define HEPCL_STREAM_SHARDS_H

#include "stream/file_events.h"

typedef struct shard_file shard_file;

typedef struct shard_set {
    const event_source *whole;
    shard_file *files; /* a heap, by the place of each one's next event */
    size_t count;
} shard_set;

/* The column that marks a table of a reader as a shard's, or null. */
const char *shard_column_of(const hepcl_table *table);

/* The source's files must be all the shards of one run. It must outlive the set.
   Call shards_close after a failure too. */
hepcl_status shards_open(const event_source *whole, shard_set *out, hepcl_error *err);

/* As events_next, with the reader that the event comes from. The caller releases the rows
   after a failure too. */
hepcl_status shards_next(shard_set *set, file_event *out, hepcl_reader **reader, hepcl_error *err);

void shards_close(shard_set *set);

#endif
