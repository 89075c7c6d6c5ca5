/* The answers that the self-test expects are right, and it notices a device that gives others. */
#include "algorithms/follow/records.h"
#include "simulation/tracker.h"
#include "support/calorimeter.h"
#include "support/seeds.h"
#include "support/tracks.h"
#include "validation/reference.h"

#include <math.h>

static known_case job;
static rig device;

static const hepcl_table *result_of(const char *name, size_t index, hepcl_shape shape)
{
    const algorithm_reference *reference = reference_named(name);
    const known_answer *known = &reference->answers[index];
    hepcl_table *result = NULL;
    fingerprint got;
    device = rig_in_shape(shape);
    OK(known_case_open(reference->algorithm(), known, &job, &error));
    OK(known_case_run(&job, device.context, device.queue, &result, &error));
    OK(fingerprint_of(result, &got, &error));
    cr_assert(got.rows == known->result.rows && got.hash == known->result.hash);
    return result;
}

#define INPUT(type, name) \
    ((const type *)hepcl_table_find(hepcl_payload_table(job.event), name)->data)

TestShapes(known_answers, triplet_seeds_equal_those_of_the_reference)
{
    for (size_t index = 0; index < reference_named("triplet")->answer_count; index++) {
        const size_t seeds = hepcl_table_rows(result_of("triplet", index, shape));
        static point_list points;
        points.count = hepcl_table_rows(hepcl_payload_table(job.event));
        for (size_t i = 0; i < points.count; i++)
            points.at[i] =
                (space_point){INPUT(float, "x")[i], INPUT(float, "y")[i], INPUT(float, "z")[i]};
        rig_configure(&device, job.settings);
        cr_assert_eq(expect_as_reference(&device, job.settings, &points, POSITION_COLUMNS, "known"),
                     seeds);
    }
}

TestShapes(known_answers, graph_seeds_follow_particles)
{
    const hepcl_table *seeds = result_of("gbts", 0, shape);
    tracker_event event;
    OK(tracker_simulate(1, 0, 10, &event, &error));
    cr_assert_eq(event.hits[99].x, INPUT(float, "x")[99]);
    const hepcl_column *lists = hepcl_table_find(seeds, "hits");
    size_t pure = 0;
    for (size_t row = 0; row < hepcl_table_rows(seeds); row++) {
        const uint32_t *hits = (const uint32_t *)lists->data + row * lists->width;
        const uint64_t particle = event.hits[*hits].particle_id;
        bool is_pure = particle;
        for (size_t i = 0; i < lists->width && hits[i] != UINT32_MAX; i++)
            is_pure &= event.hits[hits[i]].particle_id == particle;
        pure += is_pure;
    }
    cr_assert_gt((double)pure, 0.95 * (double)hepcl_table_rows(seeds));
}

TestShapes(known_answers, energies_agree_with_those_of_the_reference)
{
    const hepcl_table *hits = result_of("mahi", 0, shape);
    const float *energies = hepcl_table_find(hits, "energy")->data;
    const size_t rows = hepcl_table_rows(hits);
    reference_hit *wanted = calloc(rows, sizeof *wanted);
    reference_mahi_run(reference_mahi_make(job.settings, job.conditions, 0),
                       hepcl_payload_table(job.event), 0, wanted);
    size_t fitted = 0, apart = 0;
    for (size_t row = 0; row < rows; row++) {
        fitted += wanted[row].fit != 0;
        apart += !(fabsf(energies[row] - wanted[row].energy) <= 1e-3 + 1e-3 * wanted[row].energy);
    }
    cr_assert(fitted > rows / 4 && !apart, "%zu of %zu", apart, fitted);
    free(wanted);
}

TestShapes(known_answers, tracks_agree_with_those_of_the_reference)
{
    const hepcl_table *tracks = result_of("follow", 0, shape);
    hepcl_conditions *preset = NULL;
    OK(hepcl_conditions_create(&preset, &error));
    for (size_t record = 0; record < FOLLOW_TABLES; record++) {
        if (record == MODULES) continue;
        hepcl_payload *table = NULL;
        OK(follow_trackml_table(record, &table, &error));
        OK(hepcl_conditions_add(preset, follow_records[record].name, 0, HEPCL_UNTIL_NEXT, table,
                                &error));
    }
    /* The reference gets the preset's map as a record, whose axis lies at the keys. */
    OK(hepcl_settings_set(job.settings, "fieldCentreX", trackml_field_centre[0], &error));
    OK(hepcl_settings_set(job.settings, "fieldCentreY", trackml_field_centre[1], &error));
    const hepcl_table *given = hepcl_payload_table(job.second_input);
    const size_t count = hepcl_table_rows(given);
    hit_rows *seeds = calloc(count, sizeof *seeds);
    const char *const names[] = {"bottom", "middle", "top"};
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0; i < HEPCL_LENGTH(names); i++)
            seeds[row].rows[seeds[row].count++] =
                ((const uint32_t *)hepcl_table_find(given, names[i])->data)[row];
    reference_track *wanted = calloc(count, sizeof *wanted);
    track_tally tally = {0};
    compare_tracks(tracks, wanted,
                   reference_follow(job.settings, preset, hepcl_payload_table(job.event), seeds,
                                    count, wanted),
                   &tally, "known");
    cr_assert(tally.same > 100 && !tally.different && tally.most_hits >= 10, "%zu, %zu", tally.same,
              tally.different);
    free(seeds);
    free(wanted);
}

Test(selftest, reports_the_device_and_each_check)
{
    const char *report = succeed("hepcl selftest").output;
    cr_assert(strstr(report, hepcl_version()) && strstr(report, "\ndriver ") &&
                  strstr(report, "17 of 17 checks passed") && !strstr(report, "FAILED"),
              "%s", report);
    expect_failure("hepcl selftest --device abacus", 4, "abacus");
}

Test(selftest, notices_loose_arithmetic)
{
    const command_result run =
        shell("OCL_ICD_VENDORS=libpocl.so.2 POCL_EXTRA_BUILD_FLAGS=-cl-fast-relaxed-math hepcl "
              "selftest --device cpu");
    cr_assert(run.status == 4 && strstr(run.messages, "does not give the bytes"), "%s",
              run.messages);
    cr_assert(strstr(run.output, "a + b                  ok") &&
                  strstr(run.output, "a / b                  FAILED") &&
                  strstr(run.output, "run3                   FAILED"),
              "%s", run.output);
}
