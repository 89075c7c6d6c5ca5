#include "support/sweep.h"

#include "runtime/device/context.h"
#include "support/allocations.h"
#include "support/shim.h"

typedef struct fault {
    const char *name;
    cl_int code; /* of a call; 0 for an allocation */
    bool persists;
    hepcl_status usual;
} fault;

static const fault faults[] = {
    {"call", CL_OUT_OF_RESOURCES, false, HEPCL_E_DEVICE},
    {"allocation", 0, false, HEPCL_E_MEMORY},
    {"call without memory", CL_MEM_OBJECT_ALLOCATION_FAILURE, false, HEPCL_E_MEMORY},
    {"allocations from", 0, true, HEPCL_E_MEMORY}};

static void arm(const fault *kind, int nth)
{
    shim.calls = 0;
    shim.failing_code = kind->code;
    shim.failing_call = kind->code ? nth : 0;
    allocations_watch(kind->code ? 0 : nth, kind->persists);
}

/* Returns whether the fault was met. Allocations are still tracked. */
static bool disarm(const fault *kind, int nth)
{
    const int allocations = allocations_unwatch();
    shim.failing_call = 0;
    allocations_watch(0, false);
    return (kind->code ? shim.calls : allocations) >= nth;
}

/* Makes what is still missing. */
static hepcl_status set_up(life *own, const scenario *plan, hepcl_error *err)
{
    const hepcl_context_options options = {
        .size = sizeof options, .shape = plan->shape, .trace_limit = 100};
    if (!own->of.context)
        HEPCL_TRY(context_create_with(shim_table(), &options, &own->of.context, err));
    if (!own->of.queue) HEPCL_TRY(hepcl_queue_create(own->of.context, &own->of.queue, err));
    if (!own->second) HEPCL_TRY(hepcl_queue_create(own->of.context, &own->second, err));
    if (own->of.processor) return HEPCL_OK;
    /* A copy, since creating a processor leaves remarks in the settings. */
    hepcl_settings *settings = NULL;
    HEPCL_TRY(hepcl_conditions_settings(plan->job.options.conditions, 0, plan->job.settings,
                                        &settings, err));
    const hepcl_status status =
        hepcl_processor_create(own->of.context, settings, &own->of.processor, err);
    hepcl_settings_release(settings);
    return status;
}

static hepcl_status work(life *own, const scenario *plan, hepcl_error *err)
{
    HEPCL_TRY(set_up(own, plan, err));
    return plan->work(own, &plan->job, plan->expected, err);
}

/* Closes the life. Returns whether the fault was met. */
static bool survives(life *own, const scenario *plan, const fault *kind, int nth,
                     hepcl_status (*step)(life *, const scenario *, hepcl_error *), int outcomes[])
{
    arm(kind, nth);
    hepcl_status status = step(own, plan, &error);
    const bool met = disarm(kind, nth);
    const bool is_named = (kind->usual == HEPCL_E_MEMORY && strstr(error.message, "memory")) ||
                          (kind->code && strstr(error.message, text_of("(%d)", kind->code)));
    cr_assert(status == HEPCL_OK ||
                  (met && is_named && (status == kind->usual || status == HEPCL_E_LOST)),
              "%s %d: status %d, %s", kind->name, nth, status, error.message);
    outcomes[status]++;
    if (status != HEPCL_OK) status = work(own, plan, &error);
    cr_assert(status == HEPCL_OK || (kind->code && status == HEPCL_E_LOST), "after %s %d: %s",
              kind->name, nth, error.message);
    hepcl_queue_release(own->second);
    rig_close(&own->of);
    return met;
}

static void expect_no_leak(const fault *kind, int nth)
{
    cr_assert(!strict.live_objects && !allocations_alive(), "%s %d leaves %d objects and %d blocks",
              kind->name, nth, strict.live_objects, allocations_alive());
}

void sweep_set_up(const scenario *plan)
{
    /* The other two take the same paths here, and a context is slow to make. */
    for (const fault *kind = faults; kind < faults + 2; kind++) {
        int outcomes[HEPCL_E_LOST + 1] = {0};
        for (int nth = 1, met = true; met; nth++) {
            met = survives(&(life){0}, plan, kind, nth, set_up, outcomes);
            expect_no_leak(kind, nth);
        }
        cr_assert_gt(outcomes[kind->usual], 10, "%s", kind->name);
    }
}

/* With a new processor, which has learnt no capacity. The context may be null. */
static life reborn(hepcl_context *context, const scenario *plan)
{
    life own = {{context ? context_retain(context) : NULL}};
    OK(set_up(&own, plan, &error));
    cache_evict_unpinned(own.of.context);
    pool_drop_idle(own.of.context);
    return own;
}

void sweep_work(const scenario *plan)
{
    /* The last two kinds are met in the runtime, which is the same in both shapes. */
    const size_t kinds = plan->shape == HEPCL_SHAPE_GPU ? 2 : HEPCL_LENGTH(faults);
    for (const fault *kind = faults; kind < faults + kinds; kind++) {
        int outcomes[HEPCL_E_LOST + 1] = {0};
        hepcl_context *context = NULL;
        for (int nth = 1, met = true; met; nth++) {
            life own = reborn(context, plan);
            if (!context) context = context_retain(own.of.context);
            met = survives(&own, plan, kind, nth, work, outcomes);
            if (met && !context->lost) continue;
            hepcl_context_release(context);
            context = NULL;
            expect_no_leak(kind, nth);
        }
        /* A job that is refused device memory once frees some and runs again. */
        const bool is_retried = kind->code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
        cr_assert_gt(outcomes[is_retried ? HEPCL_OK : kind->usual], 1, "%s", kind->name);
        cr_assert_eq(!outcomes[HEPCL_E_LOST], !kind->code, "%s", kind->name);
        cr_log_info("%s: %d right, %d errors, %d lost", kind->name, outcomes[HEPCL_OK],
                    outcomes[kind->usual], outcomes[HEPCL_E_LOST]);
    }
}
