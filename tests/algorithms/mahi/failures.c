/* Digis and calibrations that have stopped or corrupted fits of this kind. */
#include "support/calorimeter.h"

#include <math.h>

static hepcl_conditions *conditions;
static random_source random_numbers;

static void set_up(void)
{
    conditions = mixed_conditions();
    random_numbers = random_stream(12, 0);
}

TestSuite(mahi_failures, .init = set_up);

static rig rig_with(hepcl_shape shape, const char *keys)
{
    rig fitter = rig_in_shape(shape);
    rig_configure(&fitter, settings_from(hepcl_mahi(), keys));
    return fitter;
}

static hepcl_table *good_digis(size_t rows)
{
    random_source random = random_numbers;
    return random_digis(&random, conditions, rows, 8, 3, 3);
}

static uint32_t id_of(bool sipm)
{
    hepcl_table *types = copy_record(conditions, "qieTypes");
    size_t row = 0;
    while ((CELL(types, uint32_t, "qieType", row) != 0) != sipm) row++;
    return CELL(types, uint32_t, "id", row);
}

static bool same_hit(hepcl_table *a, hepcl_table *b, size_t row)
{
    const hepcl_column *column = NULL;
    for (size_t i = 0; (column = hepcl_table_column(a, i)); i++) {
        const size_t start = row * column->stride;
        if (memcmp((const char *)column->data + start,
                   (char *)hepcl_table_data(b, column->name) + start, column->stride) != 0)
            return false;
    }
    return true;
}

/* Of three digis, the middle one must get this status, and the others their usual rec hits. */
static void expect_middle(const rig *fitter, hepcl_table *digis, uint32_t run,
                          hepcl_mahi_status status)
{
    hepcl_job *job = submit_digis(fitter, NULL, conditions, run, digis);
    OK(hepcl_job_wait(job, &error));
    size_t count = 0;
    const hepcl_log_entry *log = hepcl_job_log(job, &count);
    const uint32_t id = CELL(digis, uint32_t, "id", 1);
    cr_assert_eq(count, status != HEPCL_MAHI_MASKED);
    cr_assert(!count || (log->code == status && log->row == 1 && log->value == id));
    cr_assert_eq(counter_named(job, count ? "corrupt" : "masked"), 1);
    hepcl_table *hits = hits_of(job), *clean = fit_digis(fitter, conditions, 0, good_digis(3));
    cr_assert_eq(CELL(hits, uint8_t, "status", 1), status);
    cr_assert_eq(CELL(hits, uint32_t, "id", 1), id);
    const reference_hit hit = hit_at(hits, 1);
    cr_assert(hit.fit == 0 && hit.energy == 0 && hit.time == -9999 && hit.chi2 == -9999);
    cr_assert(same_hit(hits, clean, 0) && same_hit(hits, clean, 2));
    cr_assert(hit_at(clean, 0).fit || hit_at(clean, 2).fit);
}

TestShapes(mahi_failures, a_corrupt_digi_harms_no_other)
{
    const rig fitter = rig_with(shape, "");
    const struct {
        const char *column;
        uint8_t value;
        hepcl_mahi_status status;
    } faults[] = {{"soi", 0, HEPCL_MAHI_BAD_SOI},
                  {"soi", 7, HEPCL_MAHI_BAD_SOI},
                  {"soi", 4, HEPCL_MAHI_BAD_SOI},
                  {"soi", 255, HEPCL_MAHI_BAD_SOI},
                  {"capid", 4, HEPCL_MAHI_BAD_CAPID}};
    for (size_t i = 0; i < HEPCL_LENGTH(faults); i++) {
        hepcl_table *digis = good_digis(3);
        CELL(digis, uint8_t, faults[i].column, 1) = faults[i].value;
        expect_middle(&fitter, digis, 0, faults[i].status);
    }
    hepcl_table *digis = good_digis(3);
    const uint32_t unknown[] = {0, 1, UINT32_MAX};
    for (size_t i = 0; i < HEPCL_LENGTH(unknown); i++) {
        CELL(digis, uint32_t, "id", 1) = unknown[i];
        expect_middle(&fitter, digis, 0, HEPCL_MAHI_UNKNOWN_ID);
    }
    CELL(digis, uint32_t, "id", 1) = id_of(false);
    CELL(digis, uint8_t, "adc", 15) = 128;
    expect_middle(&fitter, digis, 0, HEPCL_MAHI_BAD_CODE);
}

TestShapes(mahi_failures, a_channel_marked_bad_is_masked)
{
    hepcl_table *digis = good_digis(3), *quality = NULL;
    const uint32_t *ids = hepcl_table_data(digis, "id"), bad[] = {0, 1};
    const hepcl_column columns[] = {{"id", HEPCL_U32, ids, 0, 1}, {"bad", HEPCL_U32, bad, 0, 1}};
    for (uint32_t run = 0; run < 2; run++) {
        OK(hepcl_table_view(columns, 2, 2 * (size_t)run, &quality, &error));
        add_record(conditions, "channelQuality", run, quality);
    }
    const rig fitter = rig_with(shape, "");
    expect_middle(&fitter, digis, 1, HEPCL_MAHI_MASKED);
}

TestShapes(mahi_failures, a_digi_is_fitted_only_if_the_sum_of_all_its_samples_is_positive)
{
    hepcl_table *digis = good_digis(2);
    const uint8_t codes[2][8] = {{0, 0, 0, 70, 40, 30, 30, 30}, {0, 0, 0, 30, 0, 0, 0, 0}};
    memcpy(hepcl_table_data(digis, "adc"), codes, sizeof codes);
    CELL(digis, uint32_t, "id", 0) = CELL(digis, uint32_t, "id", 1) = id_of(true);
    reference_hit wanted[2];
    reference_mahi_run(reference_mahi_make(settings_from(hepcl_mahi(), ""), conditions, 0), digis,
                       0, wanted);
    cr_assert(wanted[0].fit == 2 && wanted[1].fit == 0);
    const rig fitter = rig_with(shape, "");
    hepcl_table *hits = fit_digis(&fitter, conditions, 0, digis);
    for (size_t row = 0; row < 2; row++) {
        const reference_hit got = hit_at(hits, row);
        cr_assert_null(hit_difference(&got, &wanted[row], 1));
    }
}

static size_t expect_finite(hepcl_table *hits)
{
    size_t fitted = 0;
    for (size_t row = 0; row < hepcl_table_rows(hits); row++) {
        const reference_hit hit = hit_at(hits, row);
        float sum = hit.energy + hit.time + hit.chi2 + hit.energy_m0;
        for (size_t j = 0; j < MAX_PULSES; j++)
            sum += hit.amplitudes[j] >= 0 ? hit.amplitudes[j] : NAN;
        if (!isfinite(sum) || hit.passes >= 500) cr_assert_fail("row %zu", row);
        fitted += hit.fit != 0;
    }
    return fitted;
}

TestShapes(mahi_failures, the_solver_ends_with_finite_values)
{
    enum { ROWS = 600 };
    hepcl_table *digis = good_digis(ROWS), *shapes = copy_record(conditions, "pulseShapes");
    for (size_t row = 0; row < ROWS / 2; row++) {
        CELL(digis, uint32_t, "id", row) = id_of(row % 2);
        for (size_t m = 0; m < 8; m++)
            CELL(digis, uint8_t, "adc", 8 * row + m) =
                (uint8_t)(row < 2 ? 255 : random_uniform(&random_numbers, 0, 256)) >> (1 - row % 2);
    }
    add_scaled(conditions, "pedestalWidths", "width", 1, 0);
    add_scaled(conditions, "effectivePedestalWidths", "width", 1, 0);
    add_scaled(conditions, "sipmParameters", "fcByPE", 2, 1e-3F);
    /* With a flat shape, early pulses have equal templates but for the cut of their tails. */
    const size_t values = hepcl_table_rows(shapes) * hepcl_table_find(shapes, "values")->width;
    for (size_t i = 0; i < values; i++) CELL(shapes, float, "values", i) = 1.0F / 250;
    add_record(conditions, "pulseShapes", 3, shapes);
    add_scaled(conditions, "pulseShapes", "values", 4, 0);
    const rig fitter = rig_with(shape, "dropEmptyPulses=false");
    for (uint32_t run = 0; run <= 4; run++)
        cr_assert_gt(expect_finite(fit_digis(&fitter, conditions, run, digis)), ROWS / 3, "run %u",
                     run);
}

/* Every pulse is delayed so that a flat shape covers all its samples alike. */
TestShapes(mahi_failures, a_pulse_that_equals_the_baseline_gives_finite_values)
{
    hepcl_table *shapes = copy_record(conditions, "pulseShapes");
    const size_t values = hepcl_table_rows(shapes) * hepcl_table_find(shapes, "values")->width;
    for (size_t i = 0; i < values; i++) CELL(shapes, float, "values", i) = 1.0F / 250;
    add_record(conditions, "pulseShapes", 1, shapes);
    const rig fitter =
        rig_with(shape, "pulseOffsets=0 dynamicPed=true meanTime=-80 applyTimeSlew=false");
    cr_assert_gt(expect_finite(fit_digis(&fitter, conditions, 1, good_digis(300))), 150);
}

TestShapes(mahi_failures, an_absurd_calibration_gives_a_status_and_no_nan)
{
    add_scaled(conditions, "qieData", "slope", 1, 1e-30F);
    const rig fitter = rig_with(shape, "");
    hepcl_table *hits = fit_digis(&fitter, conditions, 1, good_digis(50));
    expect_finite(hits);
    cr_assert(memchr(hepcl_table_data(hits, "status"), HEPCL_MAHI_OVERFLOW, 50));
}

TestShapes(mahi_failures, a_result_does_not_depend_on_the_size_of_the_job)
{
    const rig fitter = rig_with(shape, "chiSqSwitch=5");
    hepcl_table *all = fit_digis(&fitter, conditions, 0, good_digis(9000));
    const size_t sizes[] = {0, 1, 15, 17, 127, 128, 129, 511, 512, 513};
    for (size_t i = 0; i < HEPCL_LENGTH(sizes); i++) {
        hepcl_table *hits = fit_digis(&fitter, conditions, 0, good_digis(sizes[i]));
        cr_assert_eq(hepcl_table_rows(hits), sizes[i]);
        for (size_t row = 0; row < sizes[i]; row++)
            if (!same_hit(hits, all, row)) cr_assert_fail("row %zu of %zu", row, sizes[i]);
    }
}

Test(mahi_failures, bad_conditions_and_keys_are_refused)
{
    add_scaled(conditions, "qieData", "slope", 1, -1);
    FAILS(hepcl_conditions_check(conditions, hepcl_conditions_key(1, 0), hepcl_mahi(), &error),
          HEPCL_E_CONDITIONS, "record qieData[0]: slope00 is -");
    const rig fitter = rig_with(HEPCL_SHAPE_CPU, "");
    hepcl_table *hits = NULL;
    FAILS(hepcl_run(fitter.queue, fitter.processor, good_digis(1), NULL, &hits, &error),
          HEPCL_E_CONDITIONS, "needs conditions");
    const hepcl_job_options options = {
        .size = sizeof options, .conditions = conditions, .key = hepcl_conditions_key(1, 0)};
    FAILS(hepcl_run(fitter.queue, fitter.processor, good_digis(1), &options, &hits, &error),
          HEPCL_E_CONDITIONS, "slope00");
    const char *const keys[][2] = {{"pulseOffsets=1,2", "must include 0"},
                                   {"pulseOffsets=[]", "must include 0"},
                                   {"pulseOffsets=-2,0", "steps of 1"},
                                   {"dynamicPed=true", "more than the 8"}};
    for (size_t i = 0; i < HEPCL_LENGTH(keys); i++)
        FAILS(hepcl_settings_check(settings_from(hepcl_mahi(), keys[i][0]), &error),
              HEPCL_E_SETTINGS, keys[i][1]);
}

Test(mahi_keys, every_key_has_an_effect, .init = set_up)
{
    /* nMaxItersNNLS is left out: it ends only a cycle of the solver that the growing threshold has
     * not ended. */
    const char *const changes =
        " pulseOffsets=[0] use8ts=true sipmQTSShift=1 sipmQNTStoSum=1 firstSampleShift=1 "
        "samplesToAdd=3"
        " meanTime=1 timeSigmaSiPM=4 timeSigmaHPD=3 applyTimeSlew=false timeSlew.tzero=9"
        " timeSlew.slope=-1 timeSlew.tmax=2 dynamicPed=false dropEmptyPulses=true nMaxItersMin=2"
        " deltaChiSqThresh=9 nnlsThresh=0.01 ts4Thresh=1 chiSqSwitch=5 calculateArrivalTime=false"
        " timeAlgo=1 thEnergeticPulses=100";
    const char *base = "pulseOffsets=-1,0,1 use8ts=false dynamicPed=true dropEmptyPulses=false "
                       "chiSqSwitch=15 timeAlgo=2";
    hepcl_table *digis = random_digis(&random_numbers, conditions, 500, 10, 4, 4);
    rig fitter = rig_with(HEPCL_SHAPE_CPU, base);
    const hepcl_table *before = fit_digis(&fitter, conditions, 0, digis);
    for (const hepcl_key *key = hepcl_mahi()->keys;
         key < hepcl_mahi()->keys + hepcl_mahi()->key_count; key++) {
        if (!strcmp(key->name, "nMaxItersNNLS")) continue;
        const char *change = strstr(changes, text_of(" %s=", key->name));
        cr_assert(change, "%s", key->name);
        rig_configure(&fitter, settings_from(hepcl_mahi(),
                                             text_of("%s%.*s", base,
                                                     1 + (int)strcspn(change + 1, " "), change)));
        const hepcl_table *after = fit_digis(&fitter, conditions, 0, digis);
        bool differs = false;
        for (const char *const *name = (const char *[]){"energy", "time", "energyM0", NULL}; *name;
             name++)
            differs |= memcmp(hepcl_table_find(before, *name)->data,
                              hepcl_table_find(after, *name)->data, 500 * sizeof(float)) != 0;
        cr_expect(differs, "%s", key->name);
    }
}
