#include "support/repeater.h"
#include "support/shim.h"

#include "runtime/context.h"

Test(faults, r27_an_abnormal_end_loses_the_context_and_nothing_else)
{
    repeater_rig own = repeater_open((hepcl_context_options){0}, "");
    hepcl_job *ended = repeater_submit(&own, NULL, equal_values(5, 2), 1), *job = NULL;
    OK(hepcl_job_wait(ended, &error));
    hepcl_job *failing = repeater_submit(&own, NULL, equal_values(5, 2), 1);
    hepcl_job *later = repeater_submit(&own, NULL, equal_values(5, 2), 1);
    shim.commands_fail = true;
    FAILS(hepcl_job_wait(failing, &error), HEPCL_E_LOST, "the job failed: CL_OUT_OF_RESOURCES");
    shim.commands_fail = false;
    bool done = false;
    FAILS(hepcl_job_poll(later, &done, &error), HEPCL_E_LOST, "the context is lost");
    cr_assert(done);

    hepcl_queue *queue = NULL;
    hepcl_processor *processor = NULL;
    hepcl_table *table = NULL;
    const int calls = shim.calls;
    FAILS(hepcl_job_submit(own.of.queue, own.of.processor, equal_values(5, 2), &own.options, &job,
                           &error),
          HEPCL_E_LOST, "CL_OUT_OF_RESOURCES");
    FAILS(hepcl_queue_create(own.of.context, &queue, &error), HEPCL_E_LOST, "lost");
    FAILS(hepcl_processor_create(own.of.context, settings_from(repeater(), ""), &processor, &error),
          HEPCL_E_LOST, "lost");
    FAILS(hepcl_table_create(own.of.context, NULL, 0, 0, 1, &table, &error), HEPCL_E_LOST, "lost");
    FAILS(hepcl_payload_prefetch(shift_payload(9), own.of.queue, &error), HEPCL_E_LOST, "lost");
    cr_assert_eq(shim.calls, calls, "they fail without the driver");

    expect_values(ended, 10, 3);
    hepcl_job_release(failing);
    hepcl_job_release(later);
    rig_close(&own.of);
    cr_assert_eq(strict.live_objects, 0);
    own.of = rig_open((hepcl_context_options){0});
    rig_configure(&own.of, settings_from(repeater(), ""));
    expect_values(repeater_submit(&own, NULL, equal_values(5, 2), 1), 10, 3);
}

typedef struct life {
    rig of;
    hepcl_queue *second;
    hepcl_job *job;
    hepcl_table *middle, *result;
} life;

static hepcl_status open_life(life *own, hepcl_error *err)
{
    const hepcl_context_options options = {.size = sizeof options, .trace_limit = 100};
    if (!own->of.context)
        HEPCL_TRY(context_create_with(shim_table(), &options, &own->of.context, err));
    if (!own->of.queue) HEPCL_TRY(hepcl_queue_create(own->of.context, &own->of.queue, err));
    if (!own->second) HEPCL_TRY(hepcl_queue_create(own->of.context, &own->second, err));
    if (own->of.processor) return HEPCL_OK;
    return hepcl_processor_create(own->of.context, settings_from(repeater(), "capacity=10"),
                                  &own->of.processor, err);
}

/* Two chained jobs on two queues, with an upload, reruns and a late fetch of rows. */
static hepcl_status live(life *own, hepcl_job_options options, hepcl_error *err)
{
    HEPCL_TRY(open_life(own, err));
    hepcl_job_options staying = options;
    staying.outputs = &(hepcl_output){.destination = HEPCL_TO_DEVICE};
    staying.output_count = 1;
    HEPCL_TRY(hepcl_job_submit(own->of.queue, own->of.processor, equal_values(20, 5), &staying,
                               &own->job, err));
    HEPCL_TRY(hepcl_job_device_table(own->job, NULL, &own->middle, err));
    HEPCL_TRY(hepcl_run(own->second, own->of.processor, own->middle, &options, &own->result, err));
    const uint32_t *values = hepcl_table_data(own->result, "value");
    cr_assert(hepcl_table_rows(own->result) == 500 && values[0] == 5 && values[499] == 5);
    return HEPCL_OK;
}

static void drop_jobs(life *own)
{
    hepcl_job_release(own->job);
    hepcl_table_release(own->middle);
    hepcl_table_release(own->result);
    *own = (life){own->of, own->second};
}

static void close_life(life *own)
{
    hepcl_queue_release(own->second);
    rig_close(&own->of);
}

/* A context is slow to create, so after its own calls have had their turn it is only emptied. */
static hepcl_context *emptied(hepcl_context *context)
{
    cache_evict_unpinned(context);
    pool_drop_idle(context);
    return context_retain(context);
}

static hepcl_context *context_with_programs(void)
{
    const int failing_call = shim.failing_call;
    shim.failing_call = 0;
    life own = {0};
    OK(open_life(&own, &error));
    hepcl_context *context = context_retain(own.of.context);
    close_life(&own);
    shim.failing_call = failing_call;
    return context;
}

/* The job gives the right answer, or an error that names the code. The next works, or is told that
   the context is lost. Returns false if the failing call was not reached. */
static bool survives(life *own, hepcl_job_options options, int outcomes[])
{
    shim.calls = 0;
    hepcl_status status = live(own, options, &error);
    const bool fired = shim.calls >= shim.failing_call;
    cr_assert(status == HEPCL_OK ||
                  (fired && (strstr(error.message, text_of("(%d)", shim.failing_code)) ||
                             strstr(error.message, "out of device memory"))),
              "call %d: %s", shim.failing_call, error.message);
    outcomes[status]++;
    drop_jobs(own);
    if (status != HEPCL_OK) status = live(own, options, &error);
    cr_assert(status == HEPCL_OK || status == HEPCL_E_LOST, "call %d: %s", shim.failing_call,
              error.message);
    drop_jobs(own);
    close_life(own);
    return fired;
}

static void fail_each_call(cl_int code, hepcl_status usual)
{
    repeater_rig source = repeater_open((hepcl_context_options){0}, "");
    const int calls_to_open = shim.calls;
    rig_close(&source.of);
    shim.failing_code = code;
    int outcomes[HEPCL_E_LOST + 1] = {0};
    for (shim.failing_call = 1; shim.failing_call <= calls_to_open; shim.failing_call++) {
        cr_assert(survives(&(life){0}, source.options, outcomes));
        cr_assert_eq(strict.live_objects, 0, "call %d", shim.failing_call);
    }
    hepcl_context *context = context_with_programs();
    for (shim.failing_call = 1; survives(&(life){{emptied(context)}}, source.options, outcomes);
         shim.failing_call++)
        if (context->lost) {
            hepcl_context_release(context);
            cr_assert_eq(strict.live_objects, 0, "call %d", shim.failing_call);
            context = context_with_programs();
        }
    hepcl_context_release(context);
    cr_assert_eq(strict.live_objects, 0);
    cr_assert(outcomes[HEPCL_E_LOST] && outcomes[usual] > outcomes[HEPCL_E_LOST]);
}

Test(faults, r21_r27_any_call_may_fail)
{
    fail_each_call(CL_OUT_OF_RESOURCES, HEPCL_E_DEVICE);
}

Test(faults, r16_any_call_may_lack_memory)
{
    fail_each_call(CL_MEM_OBJECT_ALLOCATION_FAILURE, HEPCL_E_MEMORY);
}
