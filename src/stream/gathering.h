/* Joins all results of a run into one, as they come, so that their pinned memory serves the next.
 */
#ifndef HEPCL_STREAM_GATHERING_H
#define HEPCL_STREAM_GATHERING_H

#include "stream/stream.h"

typedef struct gathering gathering;

/* The stream must have been started, and must not stop before the gathering is released. */
hepcl_status gathering_create(hepcl_stream *stream, gathering **out, hepcl_error *err);

/* Takes the stream's next results, so that the caller can be interrupted in between. After the
   last, it gives the whole, complete. A run of one batch is not copied. */
hepcl_status gathering_step(gathering *joined, hepcl_results **out, hepcl_error *err);

void gathering_release(gathering *joined);

/* Results of no event, whose tables have the stream's columns. */
hepcl_status results_without_events(const hepcl_stream *stream, hepcl_results **out,
                                    hepcl_error *err);

#endif
