/* The spans that a context records, and the bound on their number. */
#include "support/repeater.h"
#include "support/shim.h"

typedef struct span_list {
    hepcl_span at[100];
    size_t count;
} span_list;

static span_list take_all(const repeater_rig *test_rig)
{
    span_list spans = {0};
    for (hepcl_span span = {.size = sizeof span}; hepcl_trace_take(test_rig->of.context, &span);) {
        cr_assert_lt(spans.count, HEPCL_LENGTH(spans.at));
        spans.at[spans.count++] = span;
    }
    return spans;
}

static const hepcl_span *find(const span_list *spans, const char *name, uint64_t attempt)
{
    for (size_t i = 0; i < spans->count; i++)
        if (!strcmp(spans->at[i].name, name) && spans->at[i].attempt == attempt)
            return &spans->at[i];
    cr_assert_fail("there is no span %s of attempt %d", name, (int)attempt);
    abort();
}

Test(trace, is_off_by_default)
{
    const repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "");
    expect_values(repeater_submit(&test_rig, NULL, equal_values(5, 2), 0), 10, 2);
    cr_assert(take_all(&test_rig).count == 0 && rig_counts(&test_rig.of).spans_dropped == 0);
}

Test(trace, each_command_has_its_times_bytes_queue_and_attempt)
{
    repeater_rig test_rig =
        repeater_open((hepcl_context_options){.trace_limit = 100}, "capacity=9");
    hepcl_queue *second = rig_new_queue(&test_rig.of);
    shim.bytes_read = 0;
    expect_values(repeater_submit(&test_rig, second, equal_values(5, 2), 0), 10, 2);
    const span_list spans = take_all(&test_rig);
    const hepcl_span *job = find(&spans, "repeater", 2);
    cr_assert(job->kind == HEPCL_SPAN_JOB && job->status == HEPCL_OK && job->job == 1);
    cr_assert_eq(find(&spans, "conditions", 1)->bytes, SHIFT_BYTES);
    cr_assert_leq(find(&spans, "compile", 0)->host_end, job->host_start);
    cr_assert_leq(find(&spans, "submit", 1)->host_end, find(&spans, "wait", 1)->host_start);
    cr_assert_leq(find(&spans, "count", 2)->device_end, find(&spans, "repeat", 2)->device_start);
    uint64_t downloaded = 0;
    for (const hepcl_span *span = spans.at; span < spans.at + spans.count; span++) {
        if (span->kind != HEPCL_SPAN_COMMAND) continue;
        cr_assert(span->queue == 2 && span->job == 1);
        cr_assert(job->host_start <= span->host_start && span->host_start <= span->host_end);
        cr_assert(span->host_start <= span->device_start &&
                      span->device_start <= span->device_end && span->device_end <= job->host_end,
                  "%s", span->name);
        if (!strcmp(span->name, "download")) downloaded += span->bytes;
    }
    cr_assert_eq(downloaded, shim.bytes_read);
    hepcl_queue_release(second);
    repeater_close(&test_rig);
    cr_assert_eq(strict.live_objects, 0);
}

Test(trace, failed_jobs_have_spans_too)
{
    const repeater_rig test_rig =
        repeater_open((hepcl_context_options){.trace_limit = 100, .memory_limit = 1 << 20}, "");
    hepcl_table *result = NULL;
    FAILS(hepcl_run(test_rig.of.queue, test_rig.of.processor, equal_values(5, 2), NULL, &result,
                    &error),
          HEPCL_E_CONDITIONS, "shift");
    FAILS(hepcl_job_wait(repeater_submit(&test_rig, NULL, equal_values(1000, 1000), 0), &error),
          HEPCL_E_MEMORY, "");
    const span_list spans = take_all(&test_rig);
    cr_assert_eq(find(&spans, "repeater", 0)->status, HEPCL_E_CONDITIONS);
    cr_assert_eq(spans.at[spans.count - 1].status, HEPCL_E_MEMORY);
    cr_assert(find(&spans, "repeat", 1)->device_end);
}

Test(trace, is_bounded_and_taking_makes_room)
{
    const repeater_rig test_rig = repeater_open((hepcl_context_options){.trace_limit = 20}, "");
    for (uint64_t round = 0; round < 10; round++) {
        const uint64_t dropped = rig_counts(&test_rig.of).spans_dropped;
        for (int i = 0; i < 3; i++)
            expect_values(repeater_submit(&test_rig, NULL, equal_values(5, 2), 0), 10, 2);
        const span_list spans = take_all(&test_rig);
        cr_assert(spans.count == 20 && spans.at[5].job == 3 * round + 1);
        cr_assert_gt(rig_counts(&test_rig.of).spans_dropped, dropped);
    }
}
