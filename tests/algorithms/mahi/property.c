/* Random settings, calibrations and digis: both shapes give the same bytes, and the reference's
   values wherever rounding does not decide them. */
#include "support/calorimeter.h"

#include <math.h>

enum { ROWS = 1500, ROUNDS = 6 };

/* The keys that the kernels are compiled for, and the digis that suit them. */
typedef struct layout {
    const char *keys;
    size_t samples;
    int least_soi, most_soi;
    double earliest; /* meanTime */
} layout;

static const char *random_keys(random_source *random, const layout *compiled)
{
#define UNIFORM(low, high) random_uniform(random, low, high)
#define ADD(format, value) keys = text_of("%s " format, keys, value)
    const char *keys = compiled->keys;
    ADD("meanTime=%.3f", compiled->earliest + UNIFORM(0, 6));
    ADD("timeSigmaSiPM=%.3f", UNIFORM(0.5, 6));
    ADD("timeSigmaHPD=%.3f", UNIFORM(0.5, 6));
    ADD("applyTimeSlew=%d", UNIFORM(0, 1) < 0.8);
    ADD("timeSlew.tzero=%.3f", UNIFORM(5, 24));
    ADD("timeSlew.slope=%.3f", UNIFORM(-3, -1));
    ADD("timeSlew.tmax=%.3f", UNIFORM(4, 16));
    ADD("dropEmptyPulses=%d", UNIFORM(0, 1) < 0.5);
    ADD("calculateArrivalTime=%d", UNIFORM(0, 1) < 0.9);
    ADD("sipmQTSShift=%.0f", floor(UNIFORM(-5, 3)));
    ADD("sipmQNTStoSum=%.0f", floor(UNIFORM(0, 8)));
    ADD("firstSampleShift=%.0f", floor(UNIFORM(-5, 3)));
    ADD("samplesToAdd=%.0f", floor(UNIFORM(0, 12)));
    ADD("ts4Thresh=%.3f", UNIFORM(-0.2, 0.5));
    ADD("nMaxItersMin=%d", UNIFORM(0, 1) < 0.3 ? (int)UNIFORM(2, 6) : 500);
    ADD("deltaChiSqThresh=%.5f", pow(10, UNIFORM(-3.3, -1)));
    return keys;
}

static void add_random_calibration(random_source *random, hepcl_conditions *conditions,
                                   uint32_t run)
{
    add_scaled(conditions, "gains", "gain", run, (float)UNIFORM(0.5, 2));
    add_scaled(conditions, "pedestals", "pedestal", run, (float)UNIFORM(0.9, 1.1));
    add_scaled(conditions, "effectivePedestalWidths", "width", run, (float)UNIFORM(0.5, 2));
    add_scaled(conditions, "SiPMCharacteristics", "nonlin2", run, (float)UNIFORM(0, 3));
    hepcl_table *sipms = copy_record(conditions, "sipmParameters");
    hepcl_table *params = copy_record(conditions, "recoParams");
    for (size_t row = 0; row < hepcl_table_rows(sipms); row++) {
        CELL(sipms, float, "noiseCorrelation", row) =
            UNIFORM(0, 1) < 0.3 ? 0 : (float)UNIFORM(-0.45, 0.45);
        CELL(params, uint32_t, "pulseShape", row) = UNIFORM(0, 1) < 0.5 ? 105 : 207;
    }
    add_record(conditions, "sipmParameters", run, sipms);
    add_record(conditions, "recoParams", run, params);
}

/* Marks the rows that move by half a tolerance when the reference is disturbed. */
static void mark_fragile(hepcl_settings *settings, hepcl_conditions *conditions, uint64_t key,
                         const hepcl_table *digis, const reference_hit *wanted, bool *fragile)
{
    static reference_hit disturbed[ROWS];
    const double step = hepcl_settings_get(settings, "deltaChiSqThresh");
    const double changes[][2] = {{0.7, 0}, {1.4, 0}, {1, 2e-7}, {1, -2e-7}, {1, 1e-6}, {1, -1e-6}};
    for (size_t row = 0; row < ROWS; row++) fragile[row] = wanted[row].passes > 40;
    for (size_t i = 0; i < HEPCL_LENGTH(changes); i++) {
        OK(hepcl_settings_set(settings, "deltaChiSqThresh", step * changes[i][0], &error));
        reference_mahi *reference = reference_mahi_make(settings, conditions, key);
        reference_mahi_run(reference, digis, (float)changes[i][1], disturbed);
        reference_mahi_free(reference);
        for (size_t row = 0; row < ROWS; row++)
            fragile[row] |= hit_difference(&disturbed[row], &wanted[row], 0.5) != NULL;
    }
}

static void check_layout(layout compiled, uint64_t seed)
{
    static reference_hit wanted[ROWS];
    static bool fragile[ROWS];
    skip_optimizer();
    rig cpu = rig_in_shape(HEPCL_SHAPE_CPU), gpu = rig_in_shape(HEPCL_SHAPE_GPU);
    hepcl_conditions *conditions = mixed_conditions();
    size_t compared = 0;
    for (uint32_t run = 1; run <= ROUNDS; run++) {
        random_source random = random_stream(seed, run);
        const char *keys = random_keys(&random, &compiled);
        hepcl_settings *settings = settings_from(hepcl_mahi(), keys);
        add_random_calibration(&random, conditions, run);
        hepcl_table *digis = random_digis(&random, conditions, ROWS, compiled.samples,
                                          compiled.least_soi, compiled.most_soi);
        rig_configure(&cpu, settings);
        rig_configure(&gpu, settings);
        hepcl_table *hits = fit_digis(&cpu, conditions, run, digis);
        cr_assert(same_bytes(hits, fit_digis(&gpu, conditions, run, digis)),
                  "the shapes differ with %s", keys);

        const uint64_t key = hepcl_conditions_key(run, 1);
        reference_mahi_run(reference_mahi_make(settings, conditions, key), digis, 0, wanted);
        mark_fragile(settings, conditions, key, digis, wanted, fragile);
        for (size_t row = 0; row < ROWS; row++) {
            const reference_hit got = hit_at(hits, row), *expected = &wanted[row];
            const char *wrong = fragile[row] ? NULL : hit_difference(&got, expected, 1);
            if (wrong)
                cr_expect_fail("%s of row %zu: energy %g, time %g, chi2 %g in %d passes, and "
                               "wanted %g, %g, %g in %d, with %s",
                               wrong, row, got.energy, got.time, got.chi2, got.passes,
                               expected->energy, expected->time, expected->chi2, expected->passes,
                               keys);
            compared += expected->fit && !fragile[row];
        }
    }
    cr_assert_gt(compared, ROWS * ROUNDS / 2);
}

Test(mahi_property, eight_offsets_that_shift)
{
    check_layout((layout){"use8ts=true", 8, 1, 3, -3}, 1);
}

Test(mahi_property, ten_samples_cut_to_eight_with_one_pulse_first)
{
    check_layout((layout){"chiSqSwitch=5", 10, 2, 5, -3}, 2);
}

Test(mahi_property, ten_samples_with_a_pedestal)
{
    check_layout(
        (layout){"pulseOffsets=-1,0,1 dynamicPed=true use8ts=false chiSqSwitch=15", 10, 1, 8, -3},
        3);
}

Test(mahi_property, seven_offsets_and_a_pedestal_in_ten_samples)
{
    check_layout(
        (layout){"pulseOffsets=-4,-3,-2,-1,0,1,2 dynamicPed=true use8ts=false", 10, 2, 7, -3}, 4);
}

Test(mahi_property, one_offset)
{
    check_layout((layout){"pulseOffsets=0", 8, 1, 6, -3}, 5);
}

Test(mahi_property, pulses_that_start_two_samples_early)
{
    check_layout((layout){"pulseOffsets=0,1,2,3", 8, 1, 4, -26}, 6);
}

Test(mahi_property, correlated_times_in_a_window_that_follows_soi)
{
    check_layout((layout){"timeAlgo=2 thEnergeticPulses=0.5 pulseOffsets=-1,0,1 chiSqSwitch=5", 10,
                          1, 8, -3},
                 7);
}

Test(mahi_property, correlated_times_in_ten_samples)
{
    check_layout(
        (layout){"timeAlgo=2 thEnergeticPulses=2 pulseOffsets=0,1 use8ts=false", 10, 1, 8, -3}, 8);
}
