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
    if (ended->member) ended->member->events += ended->count;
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

static hepcl_status finish_oldest(hepcl_stream *stream, batch **out, hepcl_error *err)
{
    const uint64_t events = stream->totals.events + team_oldest_events(&stream->team);
    HEPCL_TRY(batch_source_tell_doubts(&stream->source, events, err));
    return team_finish(&stream->team, out, err);
}

/* For when all batches have ended: the remaining doubts come before the outcome of the reading. */
static hepcl_status end_reading(hepcl_stream *stream, hepcl_status outcome, hepcl_error *err)
{
    HEPCL_TRY(batch_source_tell_doubts(&stream->source, UINT64_MAX, err));
    return outcome;
}

/* Starts batches while the pipeline has room. An error of the reading waits until the jobs before
   it have ended, so that the first error in the input is the one shown. */
static hepcl_status fill_pipeline(hepcl_stream *stream, hepcl_error *err)
{
    for (;;) {
        const hepcl_status status =
            stream->next_batch ? HEPCL_OK
                               : batch_source_next(&stream->source, &stream->next_batch, err);
        if (!stream->next_batch)
            return team_is_busy(&stream->team) ? HEPCL_OK : end_reading(stream, status, err);
        if (!team_has_room(&stream->team, stream->next_batch)) return HEPCL_OK;
        team_start(&stream->team, stream->next_batch);
        stream->next_batch = NULL;
    }
}

/* Lets the device work while the caller and the workers do. */
static hepcl_status advance_overlapping(hepcl_stream *stream, hepcl_error *err)
{
    batch *ended = NULL;
    while (!ended) {
        HEPCL_TRY(fill_pipeline(stream, err));
        if (!team_is_busy(&stream->team)) return HEPCL_OK;
        HEPCL_TRY(finish_oldest(stream, &ended, err));
    }
    HEPCL_TRY(conclude(stream, ended, err));
    /* The queue that has become free should not idle while the caller has the results. */
    if (stream->next_batch && team_has_room(&stream->team, stream->next_batch)) {
        team_start(&stream->team, stream->next_batch);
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
    while (status == HEPCL_OK && (waiting.first || team_is_busy(&stream->team))) {
        while (waiting.first && team_has_room(&stream->team, waiting.first))
            team_start(&stream->team, batch_list_pop(&waiting));
        batch *ended = NULL;
        status = finish_oldest(stream, &ended, err);
        if (status != HEPCL_OK) break;
        if (!ended) continue;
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
    while (turn->count < stream->team.queues && turn->rows < stream->team.rows_in_flight) {
        batch *next = NULL;
        const hepcl_status status = batch_source_next(&stream->source, &next, err);
        if (!next) return turn->count ? HEPCL_OK : end_reading(stream, status, err);
        batch_list_append(turn, next);
        team_reserve(&stream->team, next);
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
    if (*out) results_complete(*out, stream->workers);
    return HEPCL_OK;
}

hepcl_status stream_repeat(hepcl_stream *stream, double *seconds, hepcl_error *err)
{
    const double start = seconds_now();
    const hepcl_status status = run_batches(stream, &stream->kept, false, err);
    *seconds = seconds_now() - start;
    return status;
}
