/* Repeats a scenario with a fault in each OpenCL call and each allocation in turn. */
#include "support/sweep.h"

#include "runtime/device/context.h"
#include "support/allocations.h"
#include "support/shim.h"

typedef struct fault {
    const char *name;
    cl_int code;        /* what the failing OpenCL call returns; 0 if an allocation fails instead */
    bool persists;      /* all later allocations fail too */
    hepcl_status usual; /* the status that the fault gives, unless the context is lost */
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

/* Stops injecting the fault, and returns true if the run got as far as it. Allocations are still
   tracked afterwards, so that leaks show. */
static bool disarm(const fault *kind, int nth)
{
    const int allocations = allocations_unwatch();
    shim.failing_call = 0;
    allocations_watch(0, false);
    return (kind->code ? shim.calls : allocations) >= nth;
}

/* Creates those of the context, the queues and the processor that do not exist yet. */
static hepcl_status set_up(life *objects, const scenario *plan, hepcl_error *err)
{
    const hepcl_context_options options = {
        .size = sizeof options, .shape = plan->shape, .trace_limit = 100};
    if (!objects->of.context)
        HEPCL_TRY(context_create_with(shim_table(), &options, &objects->of.context, err));
    if (!objects->of.queue)
        HEPCL_TRY(hepcl_queue_create(objects->of.context, &objects->of.queue, err));
    if (!objects->second) HEPCL_TRY(hepcl_queue_create(objects->of.context, &objects->second, err));
    if (objects->of.processor) return HEPCL_OK;
    /* The settings are copied, since creating a processor leaves remarks in them. */
    hepcl_settings *settings = NULL;
    HEPCL_TRY(hepcl_conditions_settings(plan->job.options.conditions, 0, plan->job.settings,
                                        &settings, err));
    const hepcl_status status =
        hepcl_processor_create(objects->of.context, settings, &objects->of.processor, err);
    hepcl_settings_release(settings);
    return status;
}

static hepcl_status work(life *objects, const scenario *plan, hepcl_error *err)
{
    HEPCL_TRY(set_up(objects, plan, err));
    return plan->work(objects, &plan->job, plan->expected, err);
}

/* Runs a step with the nth fault, checks its status, and after a failure checks that the work then
   succeeds. Releases the objects. Returns true if the step got as far as the fault. */
static bool survives(life *objects, const scenario *plan, const fault *kind, int nth,
                     hepcl_status (*step)(life *, const scenario *, hepcl_error *), int outcomes[])
{
    arm(kind, nth);
    hepcl_status status = step(objects, plan, &error);
    const bool met = disarm(kind, nth);
    const bool is_named = (kind->usual == HEPCL_E_MEMORY && strstr(error.message, "memory")) ||
                          (kind->code && strstr(error.message, text_of("(%d)", kind->code)));
    cr_assert(status == HEPCL_OK ||
                  (met && is_named && (status == kind->usual || status == HEPCL_E_LOST)),
              "%s %d: status %d, %s", kind->name, nth, status, error.message);
    outcomes[status]++;
    if (status != HEPCL_OK) status = work(objects, plan, &error);
    cr_assert(status == HEPCL_OK || (kind->code && status == HEPCL_E_LOST), "after %s %d: %s",
              kind->name, nth, error.message);
    hepcl_queue_release(objects->second);
    rig_close(&objects->of);
    return met;
}

static void expect_no_leak(const fault *kind, int nth)
{
    cr_assert(!strict.live_objects && !allocations_alive(), "%s %d leaves %d objects and %d blocks",
              kind->name, nth, strict.live_objects, allocations_alive());
}

void sweep_set_up(const scenario *plan)
{
    /* Only the first two kinds of fault are tried: the others take the same paths in the set-up,
       and a context is slow to make. */
    for (const fault *kind = faults; kind < faults + 2; kind++) {
        int outcomes[HEPCL_E_LOST + 1] = {0};
        for (int nth = 1, met = true; met; nth++) {
            met = survives(&(life){0}, plan, kind, nth, set_up, outcomes);
            expect_no_leak(kind, nth);
        }
        cr_assert_gt(outcomes[kind->usual], 10, "%s", kind->name);
    }
}

/* Makes new queues and a new processor, which has learnt no capacity, and empties the context's
   caches, so that each run makes the same calls. If `context` is null, a new one is made. */
static life fresh_objects(hepcl_context *context, const scenario *plan)
{
    life objects = {{context ? context_retain(context) : NULL}};
    OK(set_up(&objects, plan, &error));
    cache_evict_unpinned(&objects.of.context->cache);
    pool_drop_idle(&objects.of.context->pool);
    return objects;
}

void sweep_work(const scenario *plan)
{
    /* The last two kinds of fault are handled by the runtime, which is the same in both shapes, so
       one shape is enough for them. */
    const size_t kinds = plan->shape == HEPCL_SHAPE_GPU ? 2 : HEPCL_LENGTH(faults);
    for (const fault *kind = faults; kind < faults + kinds; kind++) {
        int outcomes[HEPCL_E_LOST + 1] = {0};
        hepcl_context *context = NULL;
        for (int nth = 1, met = true; met; nth++) {
            life objects = fresh_objects(context, plan);
            if (!context) context = context_retain(objects.of.context);
            met = survives(&objects, plan, kind, nth, work, outcomes);
            if (met && !context->driver.lost) continue;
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
