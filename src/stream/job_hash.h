/* A hash of all that decides a run's results, by which the shards of one run know each other. */
#ifndef HEPCL_STREAM_JOB_HASH_H
#define HEPCL_STREAM_JOB_HASH_H

#include "stream/stream.h"

/* The stream must have been started. */
hepcl_status job_hash(const hepcl_stream *stream, const hepcl_chain_output *output, uint64_t *out,
                      hepcl_error *err);

#endif
