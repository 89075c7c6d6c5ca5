/* The event loop: moves batches from the source through the pipeline until some results are ready.
 */
#include "base/clock.h"
#include "stream/stream.h"

static hepcl_status check_interrupt_of(const hepcl_stream *stream, hepcl_error *err)
{
    return events_check_interrupt(&stream->source.events.files, err);
}

/* Takes a batch whose job has succeeded over, and makes its results ready. */
static hepcl_status conclude(hepcl_stream *stream, batch *ended, hepcl_error *err)
{
    hepcl_results *results = NULL;
    hepcl_status status = results_allocate(stream->output_count, ended->count,
                                           stream->totals.counter_count, &results, err);
    if (status == HEPCL_OK) status = results_take_batch(results, ended, stream->plans, err);
    if (status == HEPCL_OK) status = totals_add(&stream->totals, ended, results, err);
    /* Pinned memory is slow to make, so the next batch should get this one's at once. */
    batch_release_job(ended);
    if (stream->extras.keeps_batches) batch_list_append(&stream->kept, ended);
    else batch_release(ended);
    if (status != HEPCL_OK) {
        hepcl_results_release(results);
        return status;
    }
    *(stream->first_ready ? &stream->last_ready->next : &stream->first_ready) = results;
    stream->last_ready = results;
    return HEPCL_OK;
}

/* Starts batches while the pipeline has room. An error of the reading waits until the jobs before
   it have ended, so that the first error in the input is the one shown. */
static hepcl_status fill_pipeline(hepcl_stream *stream, hepcl_error *err)
{
    for (;;) {
        const hepcl_status status =
            stream->next_batch ? HEPCL_OK
                               : batch_source_next(&stream->source, &stream->next_batch, err);
        HEPCL_TRY(listener_check(stream->listener, err));
        if (!stream->next_batch) return stream->line.running.count ? HEPCL_OK : status;
        if (!pipeline_has_room(&stream->line, stream->next_batch)) return HEPCL_OK;
        pipeline_start(&stream->line, stream->next_batch);
        stream->next_batch = NULL;
    }
}

/* Lets the device work while the caller and the workers do. */
static hepcl_status advance_overlapping(hepcl_stream *stream, hepcl_error *err)
{
    HEPCL_TRY(fill_pipeline(stream, err));
    if (!stream->line.running.count) return HEPCL_OK;
    batch *ended = NULL;
    HEPCL_TRY(pipeline_finish(&stream->line, &ended, err));
    HEPCL_TRY(conclude(stream, ended, err));
    /* The queue that has become free should not idle while the caller has the results. */
    if (stream->next_batch && pipeline_has_room(&stream->line, stream->next_batch)) {
        pipeline_start(&stream->line, stream->next_batch);
        stream->next_batch = NULL;
    }
    return HEPCL_OK;
}

/* Runs all batches of a list. With `concludes` they give results, and else they return to the list.
 */
static hepcl_status run_batches(hepcl_stream *stream, batch_list *batches, bool concludes,
                                hepcl_error *err)
{
    batch_list waiting = *batches;
    *batches = (batch_list){0};
    hepcl_status status = HEPCL_OK;
    while (status == HEPCL_OK && (waiting.first || stream->line.running.count)) {
        while (waiting.first && pipeline_has_room(&stream->line, waiting.first))
            pipeline_start(&stream->line, batch_list_pop(&waiting));
        batch *ended = NULL;
        status = pipeline_finish(&stream->line, &ended, err);
        if (status != HEPCL_OK) break;
        if (concludes) {
            status = conclude(stream, ended, err);
        } else {
            batch_release_job(ended);
            batch_list_append(batches, ended);
        }
        if (status == HEPCL_OK) status = check_interrupt_of(stream, err);
    }
    batch_list_clear(&waiting);
    return status;
}

static hepcl_status read_turn(hepcl_stream *stream, batch_list *turn, hepcl_error *err)
{
    while (turn->count < stream->limits.queues && turn->rows < stream->limits.rows_in_flight) {
        batch *next = NULL;
        const hepcl_status status = batch_source_next(&stream->source, &next, err);
        if (next) batch_list_append(turn, next);
        HEPCL_TRY(listener_check(stream->listener, err));
        if (!next) return turn->count ? HEPCL_OK : status;
        /* Packing counts as reading. If it fails, the pipeline will say so. */
        task_finish(next->workers, &next->packing, NULL);
    }
    return HEPCL_OK;
}

/* Reads enough to fill the queues, and runs all of that while nothing else is done. */
static hepcl_status advance_in_turns(hepcl_stream *stream, hepcl_error *err)
{
    batch_list turn = {0};
    hepcl_status status = read_turn(stream, &turn, err);
    /* Drivers finish compiling at the first launch, which the figures must not include. */
    if (status == HEPCL_OK && stream->extras.is_timed && !stream->totals.events)
        status = run_batches(stream, &turn, false, err);
    const double start = seconds_now();
    if (status == HEPCL_OK) status = run_batches(stream, &turn, true, err);
    stream->device_seconds += seconds_now() - start;
    batch_list_clear(&turn);
    return status;
}

static hepcl_status advance(hepcl_stream *stream, hepcl_error *err)
{
    HEPCL_TRY(stream->takes_turns ? advance_in_turns(stream, err)
                                  : advance_overlapping(stream, err));
    HEPCL_TRY(check_interrupt_of(stream, err));
    if (stream->first_ready) return HEPCL_OK;
    stream->has_ended = true;
    HEPCL_TRY(totals_review(&stream->totals, err));
    return listener_check(stream->listener, err);
}

hepcl_status stream_take(hepcl_stream *stream, hepcl_results **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(stream);
    if (!stream->is_running) return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "start the stream first");
    hepcl_error *failure = &stream->failure;
    if (!stream->first_ready && !stream->has_ended && failure->status == HEPCL_OK)
        failure->status = advance(stream, failure);
    *out = stream->first_ready;
    if (*out) {
        stream->first_ready = (*out)->next;
        return HEPCL_OK;
    }
    if (failure->status != HEPCL_OK && err) *err = *failure;
    return failure->status;
}

hepcl_status hepcl_stream_next(hepcl_stream *stream, hepcl_results **out, hepcl_error *err)
{
    HEPCL_TRY(stream_take(stream, out, err));
    if (*out) results_complete(*out);
    return HEPCL_OK;
}

hepcl_status stream_repeat(hepcl_stream *stream, double *seconds, hepcl_error *err)
{
    const double start = seconds_now();
    const hepcl_status status = run_batches(stream, &stream->kept, false, err);
    *seconds = seconds_now() - start;
    return status;
}
