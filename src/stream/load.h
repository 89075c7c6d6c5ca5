/* How much work a stream keeps in flight. It changes speed and memory, never results. */
#ifndef HEPCL_STREAM_LOAD_H
#define HEPCL_STREAM_LOAD_H

#include <hepcl/stream.h>

enum { MOST_BATCH_EVENTS = 256 }; /* unless the caller chooses the batch */

typedef struct load {
    uint64_t batch_events, batch_rows; /* a batch ends before it would pass either */
    uint64_t queues, rows_in_flight;   /* likewise the jobs in flight, but one always runs */
    uint32_t threads;                  /* that a reader or a writer may use */
    uint32_t workers;                  /* that work beside the thread which drives the device */
} load;

load choose_load(const hepcl_chain *chain, const hepcl_stream_options *options);

#endif
