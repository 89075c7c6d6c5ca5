/* Calibrations that change from run to run: what is uploaded and derived, and who gets which. */
#include "support/calorimeter.h"
#include "support/shim.h"

#include <pthread.h>

/* The first job uploads 3 products of the host and 11 payloads, since the two records of widths are
   equal. Kernels make one more product. */
enum { FIRST_UPLOADS = 14, FIRST_PRODUCTS = 4, ROWS = 40 };

static hepcl_conditions *conditions;
static hepcl_table *digis;
static rig fitter;

static rig open_rig(hepcl_context_options options)
{
    rig opened = rig_open(options);
    rig_configure(&opened, settings_from(hepcl_mahi(), ""));
    return opened;
}

static void set_up(void)
{
    conditions = mixed_conditions();
    random_source random = random_stream(15, 0);
    digis = random_digis(&random, conditions, ROWS, 8, 3, 3);
    fitter = open_rig((hepcl_context_options){0});
}

TestSuite(mahi_intervals, .init = set_up);

static void expect_counts(uint64_t uploads, uint64_t products)
{
    const hepcl_context_counts counts = rig_counts(&fitter);
    cr_assert(counts.uploads == FIRST_UPLOADS + uploads &&
                  counts.products == FIRST_PRODUCTS + products,
              "%d uploads, %d products", (int)counts.uploads, (int)counts.products);
}

Test(mahi_intervals, only_what_changed_is_uploaded_and_derived)
{
    add_scaled(conditions, "pedestals", "pedestal", 1, 1.1F);
    add_scaled(conditions, "pulseShapes", "values", 2, 0.9F);
    add_scaled(conditions, "gains", "gain", 3, 1);
    cr_assert_eq(rig_counts(&fitter).uploads, 0);
    hepcl_table *first = fit_digis(&fitter, conditions, 0, digis);
    expect_counts(0, 0);
    cr_assert(!same_bytes(first, fit_digis(&fitter, conditions, 1, digis)));
    expect_counts(1, 1);
    hepcl_table *reshaped = fit_digis(&fitter, conditions, 2, digis);
    expect_counts(3, 3);
    cr_assert(same_bytes(reshaped, fit_digis(&fitter, conditions, 3, digis)));
    cr_assert(same_bytes(first, fit_digis(&fitter, conditions, 0, digis)));
    expect_counts(3, 3);
}

enum { THREADS = 8, EVENTS = 1000, INTERVALS = 50, GAIN_SETS = 10 };

static hepcl_table *wanted[INTERVALS];

static void *run_events(void *stream)
{
    random_source random = random_stream(16, *(const size_t *)stream);
    hepcl_queue *queue = rig_new_queue(&fitter);
    for (size_t event = 0; event < EVENTS / THREADS; event++) {
        const uint32_t run = (uint32_t)random_uniform(&random, 0, INTERVALS);
        hepcl_table *hits = hits_of(submit_digis(&fitter, queue, conditions, run, digis));
        if (!same_bytes(hits, wanted[run])) cr_assert_fail("run %u got another calibration", run);
        hepcl_table_release(hits);
    }
    hepcl_queue_release(queue);
    return NULL;
}

static void run_threads(void)
{
    const rig alone = open_rig((hepcl_context_options){0});
    for (uint32_t run = 0; run < INTERVALS; run++) {
        if (run)
            add_scaled(conditions, "effectivePedestals", "effPedestal", run,
                       1 + 1e-3F * (float)run);
        if (run) add_scaled(conditions, "gains", "gain", run, 1 + (float)(run % GAIN_SETS));
        wanted[run] = fit_digis(&alone, conditions, run, digis);
        cr_assert(!run || !same_bytes(wanted[run], wanted[run - 1]));
    }
    pthread_t threads[THREADS];
    size_t streams[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        streams[i] = i;
        pthread_create(&threads[i], NULL, run_events, &streams[i]);
    }
    for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

Test(mahi_intervals, eight_threads_upload_each_distinct_payload_once)
{
    run_threads();
    expect_counts(INTERVALS - 1 + GAIN_SETS - 1, INTERVALS - 1);
    cr_assert_eq(rig_counts(&fitter).evictions, 0);
}

Test(mahi_intervals, a_small_budget_evicts_and_changes_no_result)
{
    const uint64_t budget = 200000;
    fitter = open_rig((hepcl_context_options){.conditions_limit = budget});
    run_threads();
    const hepcl_context_counts counts = rig_counts(&fitter);
    cr_assert(counts.evictions > INTERVALS && counts.conditions_bytes <= budget);
}

Test(mahi_intervals, jobs_wait_for_a_held_upload)
{
    add_scaled(conditions, "qieData", "slope", 1, 1.01F);
    const rig other = open_rig((hepcl_context_options){0});
    hepcl_table *before = fit_digis(&other, conditions, 0, digis);
    const uint64_t bytes = rig_counts(&other).upload_bytes;
    hepcl_table *after = fit_digis(&other, conditions, 1, digis);
    fit_digis(&fitter, conditions, 0, digis);

    shim.held_write_bytes = rig_counts(&other).upload_bytes - bytes;
    hepcl_job *first = submit_digis(&fitter, NULL, conditions, 1, digis);
    hepcl_job *second = submit_digis(&fitter, rig_new_queue(&fitter), conditions, 1, digis);
    cr_assert(shim.gate);
    cr_assert(same_bytes(
        before, hits_of(submit_digis(&fitter, rig_new_queue(&fitter), conditions, 0, digis))));
    cr_assert(same_bytes(after, fit_digis(&other, conditions, 1, digis)));
    bool done = true;
    OK(hepcl_job_poll(second, &done, &error));
    cr_assert(!done);
    shim_open_gate();
    cr_assert(same_bytes(after, hits_of(second)) && same_bytes(after, hits_of(first)));
    expect_counts(1, 1);
    cr_assert(rig_counts(&other).uploads == FIRST_UPLOADS + 1 &&
              rig_counts(&fitter).fill_waits == 1);
}

Test(mahi_intervals, a_failed_upload_fails_the_jobs_that_use_its_product)
{
    add_scaled(conditions, "qieData", "slope", 1, 1.01F);
    const rig other = open_rig((hepcl_context_options){0});
    fit_digis(&other, conditions, 0, digis);
    const uint64_t bytes = rig_counts(&other).upload_bytes;
    fit_digis(&other, conditions, 1, digis);

    shim.held_write_bytes = rig_counts(&other).upload_bytes - bytes;
    shim.held_write_fails = true;
    hepcl_job *first = submit_digis(&fitter, NULL, conditions, 1, digis);
    hepcl_job *second = submit_digis(&fitter, rig_new_queue(&fitter), conditions, 1, digis);
    shim_open_gate();
    FAILS(hepcl_job_wait(second, &error), HEPCL_E_LOST, "upload of a payload");
    FAILS(hepcl_job_wait(first, &error), HEPCL_E_LOST, "CL_OUT_OF_RESOURCES");
}

Test(mahi_intervals, a_result_names_its_payloads)
{
    add_scaled(conditions, "gains", "gain", 1, 2);
    const hepcl_table *hits = fit_digis(&fitter, conditions, 1, digis);
    size_t count = 0;
    hepcl_payload *used = NULL, *valid = NULL;
    for (const char *record = NULL; (record = hepcl_table_record(hits, count, &used)); count++) {
        OK(hepcl_conditions_find(conditions, record, hepcl_conditions_key(1, 1), &valid, &error));
        cr_assert_eq(used, valid, "%s", record);
    }
    cr_assert_eq(count, 13);
}

Test(mahi_intervals, pulse_offsets_are_a_record_unless_the_caller_sets_them)
{
    const double offsets[] = {-3, -2, -1, 0, 1, 2, 3, 4};
    hepcl_table *view = NULL;
    OK(hepcl_table_view(&(hepcl_column){"pulseOffsets", HEPCL_F64, offsets, 0, 8}, 1, 1, &view,
                        &error));
    add_record(conditions, "pulseOffsets", 0, view);
    OK(hepcl_table_view(&(hepcl_column){"pulseOffsets", HEPCL_F64, offsets + 3, 0, 1}, 1, 1, &view,
                        &error));
    add_record(conditions, "pulseOffsets", 1, view);
    hepcl_table *alone = fit_digis(&fitter, conditions, 1, digis);
    cr_assert_eq(hepcl_table_find(alone, "amp")->width, 1);
    cr_assert_eq(hepcl_table_find(fit_digis(&fitter, conditions, 0, digis), "amp")->width, 8);
    expect_counts(0, 0);
    rig_configure(&fitter, settings_from(hepcl_mahi(), "pulseOffsets=0"));
    cr_assert(same_bytes(alone, fit_digis(&fitter, conditions, 0, digis)));
}
