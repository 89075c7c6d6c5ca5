/* The insides of a stream, and what the command and Python do with one beyond the public calls.

       input_events -> batch_source -> device_team of pipelines -> totals and results -> the caller
 */
#ifndef HEPCL_STREAM_STREAM_H
#define HEPCL_STREAM_STREAM_H

#include "stream/batch_source.h"
#include "stream/device_team.h"
#include "stream/totals.h"

typedef struct stream_extras {
    /* Takes the place of the options' handler and strictness. Its owner has reviewed the chain's
       conditions already. May be null. */
    run_listener *listener;
    interrupt_check *check_interrupt; /* may be null */
    shard shard;
    /* Reading, computing and writing take turns, after a warm-up, so that the device's own time
       shows in device_seconds. */
    bool is_timed;
    bool keeps_batches;                     /* for stream_repeat */
    bool has_lasting_workers;               /* otherwise each run has threads of its own */
    const event_supplier *const *suppliers; /* as in input_events; may change between runs */
} stream_extras;

enum { MOST_LISTED_VOLUMES = 256 };

struct hepcl_stream {
    hepcl_chain *chain;
    hepcl_stream_options options;
    stream_extras extras;
    run_listener *listener, listener_of_options;
    load limits;
    bool takes_turns; /* the caller should then finish with some results before it takes the next */
    hepcl_reader_options reading;                 /* of the first input */
    uint32_t listed_volumes[MOST_LISTED_VOLUMES]; /* those that the steps use */
    output_plan *plans;
    hepcl_output *job_outputs;
    size_t output_count;
    run_conditions conditions;
    device_team team;
    workers *workers, workers_of_run;

    /* Of the present run. */
    bool is_running, has_ended;
    batch_source source;
    run_totals totals;
    batch *next_batch; /* taken from the source, and waiting for room in the pipeline */
    hepcl_results *first_ready, *last_ready;
    batch_list kept;
    double device_seconds;
    hepcl_error failure; /* comes after the results that are ready */
};

hepcl_status stream_create(hepcl_chain *chain, const hepcl_stream_options *options,
                           const stream_extras *extras, hepcl_stream **out, hepcl_error *err);

hepcl_status stream_start(hepcl_stream *stream, const hepcl_stream_input *inputs, size_t count,
                          input_piece piece, hepcl_error *err);

/* Lets go of the run's inputs and batches, and ends its own threads. The totals stay. */
void stream_stop(hepcl_stream *stream);

/* event_loop.c */

/* As hepcl_stream_next, but the results are not yet complete. */
hepcl_status stream_take(hepcl_stream *stream, hepcl_results **out, hepcl_error *err);

/* After the last results: runs the batches that were kept once more, and drops what they give. */
hepcl_status stream_repeat(hepcl_stream *stream, double *seconds, hepcl_error *err);

#endif
