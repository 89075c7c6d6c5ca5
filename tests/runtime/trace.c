#include "support/repeater.h"
#include "support/shim.h"

typedef struct span_list {
    hepcl_span at[100];
    size_t count;
} span_list;

static span_list take_all(const repeater_rig *own)
{
    span_list all = {0};
    for (hepcl_span span = {.size = sizeof span}; hepcl_trace_take(own->of.context, &span);) {
        cr_assert_lt(all.count, HEPCL_LENGTH(all.at));
        all.at[all.count++] = span;
    }
    return all;
}

static const hepcl_span *find(const span_list *all, const char *name, uint64_t attempt)
{
    for (size_t i = 0; i < all->count; i++)
        if (!strcmp(all->at[i].name, name) && all->at[i].attempt == attempt) return &all->at[i];
    cr_assert_fail("there is no span %s of attempt %d", name, (int)attempt);
    abort();
}

Test(trace, r22_is_off_by_default)
{
    const repeater_rig own = repeater_open((hepcl_context_options){0}, "");
    expect_values(repeater_submit(&own, NULL, equal_values(5, 2), 0), 10, 2);
    cr_assert(take_all(&own).count == 0 && rig_counts(&own.of).spans_dropped == 0);
}

Test(trace, r22_each_command_has_its_times_bytes_queue_and_attempt)
{
    repeater_rig own = repeater_open((hepcl_context_options){.trace_limit = 100}, "capacity=9");
    hepcl_queue *second = rig_new_queue(&own.of);
    shim.bytes_read = 0;
    expect_values(repeater_submit(&own, second, equal_values(5, 2), 0), 10, 2);
    const span_list all = take_all(&own);
    const hepcl_span *job = find(&all, "repeater", 2);
    cr_assert(job->kind == HEPCL_SPAN_JOB && job->status == HEPCL_OK && job->job == 1);
    cr_assert_eq(find(&all, "conditions", 1)->bytes, SHIFT_BYTES);
    cr_assert_leq(find(&all, "compile", 0)->host_end, job->host_start);
    cr_assert_leq(find(&all, "submit", 1)->host_end, find(&all, "wait", 1)->host_start);
    cr_assert_leq(find(&all, "count", 2)->device_end, find(&all, "repeat", 2)->device_start);
    uint64_t downloaded = 0;
    for (const hepcl_span *span = all.at; span < all.at + all.count; span++) {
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
    repeater_close(&own);
    cr_assert_eq(strict.live_objects, 0);
}

Test(trace, r22_failed_jobs_are_there)
{
    const repeater_rig own =
        repeater_open((hepcl_context_options){.trace_limit = 100, .memory_limit = 1 << 20}, "");
    hepcl_table *result = NULL;
    FAILS(hepcl_run(own.of.queue, own.of.processor, equal_values(5, 2), NULL, &result, &error),
          HEPCL_E_CONDITIONS, "shift");
    FAILS(hepcl_job_wait(repeater_submit(&own, NULL, equal_values(1000, 1000), 0), &error),
          HEPCL_E_MEMORY, "");
    const span_list all = take_all(&own);
    cr_assert_eq(find(&all, "repeater", 0)->status, HEPCL_E_CONDITIONS);
    cr_assert_eq(all.at[all.count - 1].status, HEPCL_E_MEMORY);
    cr_assert(find(&all, "repeat", 1)->device_end);
}

Test(trace, r22_is_bounded_and_taking_makes_room)
{
    const repeater_rig own = repeater_open((hepcl_context_options){.trace_limit = 20}, "");
    for (uint64_t round = 0; round < 10; round++) {
        const uint64_t dropped = rig_counts(&own.of).spans_dropped;
        for (int i = 0; i < 3; i++)
            expect_values(repeater_submit(&own, NULL, equal_values(5, 2), 0), 10, 2);
        const span_list all = take_all(&own);
        cr_assert(all.count == 20 && all.at[5].job == 3 * round + 1);
        cr_assert_gt(rig_counts(&own.of).spans_dropped, dropped);
    }
}
