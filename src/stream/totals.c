/* Sums up a run batch by batch, and gives the warnings about its rows and its results. */
#include "stream/totals.h"

#include "base/array.h"
#include "base/identities.h"
#include "base/words.h"
#include "stream/row_names.h"

#include <inttypes.h>

enum { MOST_ROW_WARNINGS = 10 };

static hepcl_status name_counters(run_totals *totals, hepcl_error *err)
{
    size_t capacity = 0;
    for (size_t step = 0; step < totals->step_count; step++) {
        const hepcl_algorithm *algorithm = &totals->reviews[step].declaration;
        HEPCL_TRY(ARRAY_RESERVE(totals->counter_names, capacity,
                                totals->counter_count + algorithm->counter_count, err));
        for (size_t i = 0; i < algorithm->counter_count; i++, totals->counter_count++)
            if (asprintf(&totals->counter_names[totals->counter_count], "%s%s",
                         NAME_PREFIX(totals->chain, step), algorithm->counters[i]) < 0)
                return FAIL_HOST_MEMORY(err);
    }
    return HEPCL_OK;
}

hepcl_status totals_open(const hepcl_chain *chain, run_listener *listener, run_totals *out,
                         hepcl_error *err)
{
    const size_t steps = count_steps(chain);
    *out = (run_totals){.chain = chain,
                        .listener = listener,
                        .reviews = calloc(steps + 1, sizeof *out->reviews),
                        .steps = calloc(steps + 1, sizeof *out->steps)};
    if (!out->reviews || !out->steps) return FAIL_HOST_MEMORY(err);
    while (out->step_count < steps) {
        const size_t step = out->step_count++;
        HEPCL_TRY(step_review_open(chain, step, listener, &out->reviews[step], err));
        out->is_silent[step] = takes_selected_rows(chain, out->reviews[step].step);
    }
    HEPCL_TRY(name_counters(out, err));
    out->counters = calloc(out->counter_count + 1, sizeof *out->counters);
    return out->counters ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

void totals_close(run_totals *totals)
{
    for (size_t i = 0; i < totals->step_count; i++) step_review_close(&totals->reviews[i]);
    for (size_t i = 0; i < totals->counter_count; i++) free(totals->counter_names[i]);
    stream_event_release(&totals->largest);
    free(totals->reviews);
    free((void *)totals->counter_names);
    free(totals->counters);
    free(totals->steps);
    free(totals->sets);
}

void totals_restart(run_totals *totals)
{
    totals->events = totals->output_rows = totals->set_count = 0;
    memset(totals->counters, 0, totals->counter_count * sizeof *totals->counters);
    memset(totals->steps, 0, totals->step_count * sizeof *totals->steps);
    for (size_t i = 0; i < totals->step_count; i++) totals->reviews[i].told.count = 0;
    stream_event_release(&totals->largest);
}

static const char *row_noun(const step_review *review)
{
    return review->declaration.row_noun ? review->declaration.row_noun : "row";
}

static const char *bad_row_fate(const step_review *review)
{
    return review->declaration.bad_row_fate ? review->declaration.bad_row_fate : "left out";
}

/* Says where the user finds a row of the step's first input: in a file by its line. */
static void locate_row(const step_review *review, const stream_event *event, size_t row,
                       hepcl_error *out)
{
    const size_t input = source_of(review->chain, review->step, 0);
    const event_rows *rows =
        input != FROM_A_STEP && row < event->inputs[input].count ? &event->inputs[input] : NULL;
    const uint64_t line =
        rows ? row_label(hepcl_table_find(rows->table, "row_line"), rows, row) : row;
    if (rows && rows->file) hepcl_error_set(out, HEPCL_OK, "%s:%" PRIu64, rows->file, line);
    else
        hepcl_error_set(out, HEPCL_OK, "event %" PRIu64 ", row %" PRIu64 "%s%s", event->id.number,
                        line, input ? " of " : "", input ? review->step->wires->source : "");
}

static int by_event_and_row(const void *first, const void *second)
{
    const hepcl_log_entry *a = first, *b = second;
    if (a->event != b->event) return a->event < b->event ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* Whether an earlier step with the same first input has found the same fault in the row. */
static bool was_logged_before(const run_totals *totals, size_t step, const batch *ended,
                              const hepcl_log_entry *entry)
{
    const char *source = totals->reviews[step].step->wires->source;
    for (size_t earlier = 0; earlier < step; earlier++) {
        const hepcl_job *job = hepcl_chain_job_step(ended->job, earlier);
        if (!job || strcmp(totals->reviews[earlier].step->wires->source, source) != 0) continue;
        size_t count = 0;
        const hepcl_log_entry *log = hepcl_job_log(job, &count);
        const hepcl_log_entry *found =
            count ? bsearch(entry, log, count, sizeof *log, by_event_and_row) : NULL;
        if (found && !strcmp(found->text, entry->text)) return true;
    }
    return false;
}

static hepcl_status take_log(run_totals *totals, size_t step, const batch *ended, hepcl_error *err)
{
    const step_review *review = &totals->reviews[step];
    size_t count = 0;
    const hepcl_log_entry *log = hepcl_job_log(hepcl_chain_job_step(ended->job, step), &count);
    for (size_t i = 0; i < count && !totals->is_silent[step]; i++) {
        if (was_logged_before(totals, step, ended, &log[i])) continue;
        if (++totals->steps[step].bad_rows > MOST_ROW_WARNINGS) continue;
        hepcl_error place;
        /* A kernel's slip in the event of an entry must not lead past the batch. */
        locate_row(review, &ended->events[log[i].event < ended->count ? log[i].event : 0],
                   log[i].row, &place);
        if (totals->listener->is_strict)
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: %s%s", place.message,
                              MESSAGE_PREFIX(totals->chain, step), log[i].text);
        listener_tell(totals->listener, WARNING_BAD_ROW, "%s: %s%s %s: %s", place.message,
                      MESSAGE_PREFIX(totals->chain, step), row_noun(review), bad_row_fate(review),
                      log[i].text);
    }
    return HEPCL_OK;
}

/* The rows of a step's output; false if the job did not make it. */
static bool count_output_rows(const batch *ended, size_t step, size_t output, size_t *rows)
{
    const hepcl_algorithm *algorithm = algorithm_of(hepcl_chain_step(ended->chain, step));
    return hepcl_job_rows(hepcl_chain_job_step(ended->job, step), algorithm->outputs[output].name,
                          rows, NULL) == HEPCL_OK;
}

static size_t count_input_rows(const batch *ended, const hepcl_step *step)
{
    const size_t input = source_of(ended->chain, step, 0);
    if (input != FROM_A_STEP) return hepcl_table_rows(ended->inputs[input]);
    const hepcl_chain_output *source = producer_of(ended->chain, step, 0);
    size_t rows = 0;
    if (source) count_output_rows(ended, source->step, source->index, &rows);
    return rows;
}

static hepcl_status note_payload_set(run_totals *totals, const batch *ended, size_t *index,
                                     hepcl_error *err)
{
    const conditions_place *place = &ended->events->conditions;
    /* Runs mostly come in order, so the latest set is the likeliest. */
    *index = totals->set_count;
    while (*index && !identity_equal(totals->sets[*index - 1].place.identity, place->identity))
        --*index;
    if (!*index) {
        HEPCL_TRY(ARRAY_RESERVE(totals->sets, totals->set_capacity, totals->set_count + 1, err));
        totals->sets[totals->set_count] = (payload_set){.place = *place};
        *index = ++totals->set_count;
    }
    totals->sets[--*index].events += ended->count;
    return HEPCL_OK;
}

hepcl_status totals_add(run_totals *totals, const batch *ended, hepcl_results *results,
                        hepcl_error *err)
{
    for (size_t step = 0, first_counter = 0; step < totals->step_count; step++) {
        const hepcl_job *job = hepcl_chain_job_step(ended->job, step);
        uint64_t *counters = results->counters + first_counter;
        first_counter += totals->reviews[step].declaration.counter_count;
        if (!job) continue;
        HEPCL_TRY(take_log(totals, step, ended, err));
        for (size_t i = 0; hepcl_job_counter(job, i, &counters[i]);) i++;
        step_tally *tally = &totals->steps[step];
        size_t rows = 0;
        tally->gives_first_output = count_output_rows(ended, step, 0, &rows);
        tally->output_rows += rows;
        tally->input_rows += count_input_rows(ended, totals->reviews[step].step);
    }
    for (size_t i = 0; i < totals->counter_count; i++) totals->counters[i] += results->counters[i];
    totals->events += ended->count;
    totals->output_rows += hepcl_table_rows(hepcl_results_table(results, 0));
    for (const stream_event *event = ended->events; event < ended->events + ended->count; event++) {
        if (totals->largest.inputs[0].table &&
            event->inputs[0].count <= totals->largest.inputs[0].count)
            continue;
        stream_event_release(&totals->largest);
        totals->largest = stream_event_copy(event);
    }
    return note_payload_set(totals, ended, &results->payload_set, err);
}

static hepcl_status review_step(run_totals *totals, size_t step, const uint64_t *counters,
                                hepcl_error *err)
{
    step_review *review = &totals->reviews[step];
    const step_tally *tally = &totals->steps[step];
    if (tally->bad_rows)
        listener_tell(totals->listener, WARNING_BAD_ROW, "%s%" PRIu64 " %s%s %s in all",
                      MESSAGE_PREFIX(totals->chain, step), tally->bad_rows, row_noun(review),
                      plural(tally->bad_rows), bad_row_fate(review));
    if (totals->is_silent[step] || !tally->gives_first_output ||
        !review->declaration.review_results)
        return HEPCL_OK;
    HEPCL_TRY(step_review_load(review, totals->largest.conditions.key, err));
    const size_t input = source_of(totals->chain, review->step, 0);
    hepcl_table *event = NULL;
    if (input != FROM_A_STEP)
        HEPCL_TRY(view_of_rows(&totals->largest.inputs[input], totals->largest.inputs[input].count,
                               &event, err));
    review->shown.input_rows = tally->input_rows;
    review->shown.output_rows = tally->output_rows;
    review->shown.counters = counters;
    review->shown.event = event;
    review->declaration.review_results(&review->shown);
    hepcl_table_release(event);
    return HEPCL_OK;
}

hepcl_status totals_review(run_totals *totals, hepcl_error *err)
{
    const uint64_t *counters = totals->counters;
    for (size_t step = 0; step < totals->step_count; step++) {
        HEPCL_TRY(review_step(totals, step, counters, err));
        counters += totals->reviews[step].declaration.counter_count;
    }
    return HEPCL_OK;
}
