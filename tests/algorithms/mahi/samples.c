/* The output "samples" against the serial reference, in both shapes. */
#include "support/calorimeter.h"

#include <math.h>

enum { ROWS = 700 };

static const char *const all_columns[] = {"id",    "windowStart", "windowLength", "firstOffset",
                                          "gain",  "charge",      "variance",     "fitted",
                                          "pulse", NULL};

/* Asks for the rec hits too, unless `hits` is null. */
static hepcl_table *samples_of(const rig *fitter, hepcl_conditions *conditions, hepcl_table *digis,
                               hepcl_table **hits)
{
    const hepcl_output outputs[] = {{.name = "samples", .columns = all_columns},
                                    {.name = "rechits"}};
    const hepcl_job_options options = {.size = sizeof options,
                                       .outputs = outputs,
                                       .output_count = hits ? 2 : 1,
                                       .conditions = conditions};
    hepcl_job *job = NULL;
    hepcl_table *samples = NULL;
    OK(hepcl_job_submit(fitter->queue, fitter->processor, digis, &options, &job, &error));
    OK(hepcl_job_result(job, "samples", &samples, &error));
    if (hits) OK(hepcl_job_result(job, "rechits", hits, &error));
    hepcl_job_release(job);
    return samples;
}

static const float *values_in_row(hepcl_table *table, const char *column, size_t row)
{
    return &CELL(table, float, column, row *hepcl_table_find(table, column)->width);
}

static void expect_near(hepcl_table *samples, const char *column, size_t row, const float *wanted,
                        double absolute, double relative)
{
    const float *got = values_in_row(samples, column, row);
    for (size_t i = 0; i < hepcl_table_find(samples, column)->width; i++)
        if (!(fabsf(got[i] - wanted[i]) <= absolute + relative * fabsf(wanted[i])))
            cr_assert_fail("%s%zu of row %zu is %g, not %g", column, i, row, got[i], wanted[i]);
}

static void expect_measurements(hepcl_table *samples, size_t row, const reference_samples *wanted)
{
    if (CELL(samples, uint8_t, "windowStart", row) != wanted->window_start ||
        CELL(samples, uint8_t, "windowLength", row) != wanted->window_length ||
        CELL(samples, int32_t, "firstOffset", row) != wanted->first_offset)
        cr_assert_fail("the window or the offsets of row %zu differ", row);
    expect_near(samples, "gain", row, &wanted->gain, 0, 1e-6);
    expect_near(samples, "charge", row, wanted->charges, 1e-3, 1e-5);
    expect_near(samples, "variance", row, wanted->variances, 0, 1e-5);
}

/* A sample holds a share of each pulse and the baseline, so it may be off by twice what
   docs/mahi.md allows an amplitude. */
static void expect_fit(hepcl_table *samples, size_t row, const reference_samples *wanted,
                       const reference_hit *hit)
{
    double largest = hit->pedestal;
    for (size_t j = 0; j < MAX_PULSES; j++) largest = fmax(largest, hit->amplitudes[j]);
    const double allowed = hit->fit ? (1e-3 + 1e-3 * largest) / wanted->gain : 0;
    float pulses[MAX_PULSES * MAX_SAMPLES];
    memcpy(pulses, wanted->pulses, sizeof pulses);
    expect_near(samples, "pulse", row, pulses, allowed, 0);
    expect_near(samples, "fitted", row, wanted->fitted, 2 * allowed, 0);
}

static void expect_samples_as_reference(const char *keys, size_t length, int least_soi,
                                        int most_soi)
{
    static reference_hit wanted_hits[ROWS];
    static reference_samples wanted[ROWS];
    skip_optimizer();
    hepcl_conditions *conditions = mixed_conditions();
    hepcl_settings *settings = settings_from(hepcl_mahi(), keys);
    random_source random = random_stream(17, length);
    hepcl_table *digis = random_digis(&random, conditions, ROWS, length, least_soi, most_soi);
    rig cpu = rig_in_shape(HEPCL_SHAPE_CPU), gpu = rig_in_shape(HEPCL_SHAPE_GPU);
    rig_configure(&cpu, settings);
    rig_configure(&gpu, settings);
    hepcl_table *samples = samples_of(&cpu, conditions, digis, NULL);
    cr_assert(same_bytes(samples, samples_of(&gpu, conditions, digis, NULL)));

    reference_mahi *reference = reference_mahi_make(settings, conditions, 0);
    reference_mahi_run(reference, digis, 0, wanted_hits);
    reference_mahi_samples(reference, digis, wanted);
    hepcl_table *hits = fit_digis(&cpu, conditions, 0, digis);
    size_t fitted = 0, differing = 0;
    for (size_t row = 0; row < ROWS; row++) {
        expect_measurements(samples, row, &wanted[row]);
        /* Rounding decides the fit of a few digis; mahi_property tells which. */
        const reference_hit hit = hit_at(hits, row);
        if (hit_difference(&hit, &wanted_hits[row], 1)) differing++;
        else expect_fit(samples, row, &wanted[row], &wanted_hits[row]);
        fitted += hit.fit != 0;
    }
    cr_assert(fitted > ROWS / 2 && differing < ROWS / 50, "%zu fitted, %zu differ", fitted,
              differing);
}

Test(mahi_samples, follow_offsets_that_shift)
{
    expect_samples_as_reference("", 8, 1, 3);
}

Test(mahi_samples, follow_a_window_within_ten_samples_and_both_stages_of_the_fit)
{
    expect_samples_as_reference("chiSqSwitch=5", 10, 2, 5);
}

Test(mahi_samples, include_the_baseline_in_a_window_of_eight_or_ten)
{
    for (size_t length = 8; length <= 10; length += 2)
        expect_samples_as_reference(
            "pulseOffsets=-1,0,1 dynamicPed=true use8ts=false chiSqSwitch=15", length, 1,
            (int)length - 2);
}

TestShapes(mahi_samples, leave_the_rec_hits_unchanged_and_are_zero_for_a_bad_digi)
{
    rig fitter = rig_in_shape(shape);
    rig_configure(&fitter, settings_from(hepcl_mahi(), ""));
    hepcl_conditions *conditions = mixed_conditions();
    /* The largest job makes the GPU shape sort its digis first. */
    const size_t sizes[] = {0, 1, 129, 9000};
    for (size_t i = 0; i < HEPCL_LENGTH(sizes); i++) {
        random_source random = random_stream(18, 0);
        hepcl_table *digis = random_digis(&random, conditions, sizes[i], 8, 3, 3);
        if (sizes[i]) CELL(digis, uint8_t, "capid", 0) = 4;
        hepcl_table *hits = NULL, *hits_alone = NULL;
        hepcl_table *samples = samples_of(&fitter, conditions, digis, &hits);
        const hepcl_job_options options = {.size = sizeof options, .conditions = conditions};
        OK(hepcl_run(fitter.queue, fitter.processor, digis, &options, &hits_alone, &error));
        cr_assert(same_bytes(hits, hits_alone));
        cr_assert_eq(hepcl_table_rows(samples), sizes[i]);
        for (size_t row = 0; row < sizes[i]; row++) {
            /* The pulse in time is the fourth, and peaks in the fourth sample. */
            const bool has_pulse = values_in_row(samples, "pulse", row)[3 * MAX_SAMPLES + 3] > 0;
            if (CELL(samples, uint32_t, "id", row) != CELL(digis, uint32_t, "id", row) ||
                has_pulse != (CELL(hits, float, "energy", row) > 0))
                cr_assert_fail("row %zu of %zu", row, sizes[i]);
        }
        if (!sizes[i]) continue;
        expect_measurements(samples, 0, &(reference_samples){0});
        expect_fit(samples, 0, &(reference_samples){0}, &(reference_hit){0});
    }
}
