/* The search for launch sizes, on a made-up device whose times are a formula, and whose workers can
   fail in every way. */
#include "support/fixture.h"

#include "device_tuning/tuning_run.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

enum { GROUP, UNIT_GROUPS, BATCH };

/* Workers inherit this. */
static struct {
    size_choice fastest, start;
    double step_cost; /* the share of the time that a factor of two in one size costs */
    bool has_faults, is_broken;
} model;

static event_times times_of(const size_choice *choice)
{
    double time = 1e-3;
    for (int size = GROUP; size <= BATCH; size++)
        time *= 1 + model.step_cost *
                        fabs(log2((double)choice->values[size] / model.fastest.values[size]));
    return (event_times){time, 2 * time};
}

static hepcl_status serve_model(const worker_setup *setup, const worker_request *request,
                                worker_reply *reply, hepcl_error *err)
{
    (void)setup;
    const uint32_t *values = request->candidate.values;
    if (request->kind == DESCRIBE) {
        *reply =
            (worker_reply){.device = {.name = "model", .is_gpu = true, .memory_bytes = 1ULL << 32},
                           .shape = HEPCL_SHAPE_GPU};
        for (size_t i = 0; launch_size_at(request->work->algorithm, i); i++)
            reply->stored.values[i] =
                launch_size_at(request->work->algorithm, i)->built_in[KIND_OTHER_GPU];
        reply->start = model.start.values[GROUP] ? model.start : reply->stored;
        return HEPCL_OK;
    }
    if (model.is_broken || (model.has_faults && values[GROUP] == 64))
        return HEPCL_FAIL(err, HEPCL_E_DEVICE, "no registers\nin line 7");
    if (model.has_faults && values[UNIT_GROUPS] == 8) raise(SIGKILL);
    while (model.has_faults && values[BATCH] == 400) pause();
    timed_pairs pairs = {0};
    for (; pairs.count < 4; pairs.count++) {
        pairs.candidate[pairs.count] = times_of(&request->candidate);
        pairs.present[pairs.count] =
            times_of(request->kind == COMPARE ? &request->present : &request->candidate);
    }
    reply->speed = judge_pairs(&pairs);
    return HEPCL_OK;
}

static tuning_run run = {.setup.serve = serve_model, .seconds = 24};
static char report[8192];

static void search(void)
{
    setenv("HEPCL_CACHE_DIR", scratch_path("cache"), 1);
    OK(tuning_open(&run, (char *[]){"vertices"}, 1, &error));
    OK(tuning_search(&run, &error));
    FILE *text = fmemopen(report, sizeof report, "w");
    tuning_print_findings(&run, text);
    fclose(text);
}

static bool stores(const char *lines)
{
    search();
    OK(tuning_store(&run, &error));
    const bool is_there = strstr(file_contents(run.file.path), lines);
    tuning_close(&run);
    return is_there;
}

#define BUILT_IN "vertices.group=256\nvertices.unit_groups=2\nvertices.batch=100\n"

Test(size_search, every_size_reaches_its_best_from_a_start_far_away)
{
    model.fastest = (size_choice){{128, 8, 50}};
    model.start = (size_choice){{64, 1, 400}};
    model.step_cost = 0.1;
    cr_assert(stores("vertices.group=128\nvertices.unit_groups=8\nvertices.batch=50\n"), "%s",
              report);
    cr_assert(strstr(report, "group=128 (for 256)") && strstr(report, "0 left"), "%s", report);
}

Test(size_search, a_small_gain_leaves_the_built_in_sizes)
{
    model.fastest = (size_choice){{128, 4, 50}};
    model.step_cost = 0.01;
    cr_assert(stores(BUILT_IN), "%s", report);
}

Test(size_search, a_start_that_is_no_better_than_the_built_in_sizes_is_not_stored)
{
    model.fastest = model.start = (size_choice){{64, 1, 400}};
    cr_assert(stores(BUILT_IN), "%s", report);
}

Test(size_search, candidates_that_fail_crash_or_hang_are_passed_over_and_reported)
{
    model.fastest = (size_choice){{64, 8, 400}};
    model.step_cost = 0.1;
    model.has_faults = true;
    cr_assert(stores("vertices.group=128\nvertices.unit_groups=4\nvertices.batch=200\n"), "%s",
              report);
    cr_assert(strstr(report, "group=64: no registers in line 7\n"), "%s", report);
    cr_assert(strstr(report, "unit_groups=8: the driver ended the process"), "%s", report);
    cr_assert(strstr(report, "batch=400: it did not end within"), "%s", report);
}

Test(size_search, nothing_is_stored_if_no_algorithm_runs)
{
    model.is_broken = true;
    search();
    FAILS(tuning_store(&run, &error), HEPCL_E_DEVICE, "nothing is stored");
    tuning_close(&run);
    cr_assert(strstr(report, "built-in sizes: no registers"), "%s", report);
    cr_assert_str_empty(succeed("ls -A cache").output);
}

/* The candidate takes these shares of the present time, each of them off by `noise` in turn. */
static verdict_on_speed verdict_on(double in_batches, double alone, double noise, size_t count)
{
    timed_pairs pairs = {.count = count};
    for (size_t i = 0; i < count; i++) {
        const double factor = i % 2 ? 1 + noise : 1 - noise;
        pairs.present[i] = (event_times){1, 1};
        pairs.candidate[i] = (event_times){in_batches * factor, alone * factor};
    }
    return judge_pairs(&pairs);
}

Test(size_search, a_gain_counts_only_beyond_the_noise)
{
    cr_assert(verdict_on(0.95, 0.95, 0.002, 4).is_faster);
    cr_assert(!verdict_on(0.95, 0.95, 0, 3).is_settled);
    cr_assert(!verdict_on(0.95, 0.95, 0.04, 4).is_settled);
    cr_assert(verdict_on(0.95, 0.95, 0.04, MOST_PAIRS).is_faster);
    cr_assert(!verdict_on(0.95, 0.95, 0.2, MOST_PAIRS).is_faster);
    cr_assert(!verdict_on(0.8, 1.1, 0, MOST_PAIRS).is_faster);
    const verdict_on_speed slower = verdict_on(1.1, 1.1, 0.01, 2);
    cr_assert(slower.is_settled && !slower.is_faster);
}

Test(size_search, a_real_candidate_must_give_the_bytes_of_the_built_in_sizes)
{
    workloads work;
    OK(workloads_open(reference_named("vertices"), &work, &error));
    const worker_setup setup = {0};
    worker_reply reply = {0};
    worker_request request = {.kind = DESCRIBE, .work = &work};
    OK(serve_on_device(&setup, &request, &reply, &error));
    request = (worker_request){
        .kind = MEASURE, .work = &work, .present = reply.start, .candidate = reply.start};
    OK(serve_on_device(&setup, &request, &reply, &error));
    request.kind = COMPARE;
    request.hash = reply.hash;
    request.candidate.values[BATCH] = 25;
    reply = (worker_reply){0};
    OK(serve_on_device(&setup, &request, &reply, &error));
    cr_assert_gt(reply.speed.candidate.alone, 0);
    request.hash++;
    FAILS(serve_on_device(&setup, &request, &reply, &error), HEPCL_E_DEVICE, "other bytes");
}
