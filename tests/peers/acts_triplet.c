/* Compares the triplet seeder with Acts itself, for random values of every key. $HEPCL_ACTS_DRIVER
   names the program that runs Acts, which is built from bench/peers/acts_triplet.cpp. */
#include "support/seeds.h"

#include <jansson.h>

static point_list points;

/* Writes config.json and points.csv for the driver. Acts has no keys for the beam position, so the
   points are shifted instead. Strip mode is an option of the driver, and so no key either. */
static void write_for_acts(const hepcl_settings *settings)
{
    char *text = NULL;
    OK(hepcl_settings_to_json(settings, &text, &error));
    json_t *config = json_loads(text, 0, NULL);
    const char *const ours[] = {"beamPosX", "beamPosY", "useStripInfo"};
    for (size_t i = 0; i < HEPCL_LENGTH(ours); i++) json_object_del(config, ours[i]);
    cr_assert_eq(json_dump_file(config, scratch_path("config.json"), 0), 0);

    static point_list moved;
    moved = points;
    const float x = (float)hepcl_settings_get(settings, "beamPosX"),
                y = (float)hepcl_settings_get(settings, "beamPosY");
    for (space_point *point = moved.at; point < moved.at + moved.count; point++) {
        point->x -= x;
        point->y -= y;
        point->top_centre[0] -= x;
        point->top_centre[1] -= y;
    }
    hepcl_writer *writer = NULL;
    OK(hepcl_writer_open(scratch_path("points.csv"), NULL, &writer, &error));
    OK(hepcl_writer_write(writer, points_view(&moved, STRIP_COLUMNS), NULL, &error));
    OK(hepcl_writer_finish(writer, &error));
    hepcl_writer_release(writer);
}

/* Moves points onto the edges of z bins, which Acts treats specially. An edge gets at most two:
   three would tie in cot(theta), and Acts leaves their order, and so its window over the tops, to
   an unstable sort. */
static void move_onto_edges(void)
{
    enum { STEP = 50, EDGES = 64 };
    int taken[EDGES] = {0};
    for (size_t i = 0; i < points.count; i++) {
        const int edge = (int)(points.at[i].z / STEP);
        if (abs(edge) < EDGES / 2 && taken[edge + EDGES / 2]++ < 2)
            points.at[i].z = (float)(STEP * edge);
    }
}

/* Acts refuses a helix that turns back before rMax, and an impactMax above the inner radius of its
   phi bins. */
static hepcl_settings *settings_that_acts_takes(random_source *random, bool strips)
{
    for (;;) {
        hepcl_settings *settings = random_settings(random, strips);
#define GET(key) (float)hepcl_settings_get(settings, key)
        const float r_max = GET("rMax"), dr_max = GET("deltaRMax");
        const float helix_radius = GET("minPt") / (GET("bFieldInZ") * 0.000299792458F);
        if (helix_radius >= r_max / 2 &&
            GET("impactMax") <= (r_max > dr_max ? r_max - dr_max : r_max))
            return settings;
        hepcl_settings_release(settings);
    }
}

TestShapes(peers, triplet_seeds_agree_with_acts_for_random_settings)
{
    const char *driver = getenv("HEPCL_ACTS_DRIVER");
    cr_assert(driver, "HEPCL_ACTS_DRIVER is not set");
    rig test_rig = rig_in_shape(shape);
    agreement total = {0};
    for (uint64_t trial = 0; trial < 1000; trial++) {
        random_source random = random_stream(100 + shape, trial);
        const bool strips = trial % 5 == 0;
        hepcl_settings *settings = settings_that_acts_takes(&random, strips);
        random_event(&random, (size_t)random_uniform(&random, 10, 100), &points);
        move_onto_edges();
        write_for_acts(settings);
        const command_result run =
            shell("ulimit -v 4000000; '%s' points.csv config.json acts.csv %s", driver,
                  strips ? "--strips" : "");
        cr_assert_eq(run.status, 0, "trial %zu: %s", (size_t)trial, run.messages);
        rig_configure(&test_rig, settings);
        hepcl_table *ours = rig_run(&test_rig, points_view(&points, STRIP_COLUMNS));
        const agreement trial_agreement =
            compare_with_acts(seeds_of_table(ours), seeds_of_file(scratch_path("acts.csv")));
        hepcl_table_release(ours);
        cr_expect_eq(trial_agreement.untied, 0, "trial %zu: %zu differences are not ties",
                     (size_t)trial, trial_agreement.untied);
        total.common += trial_agreement.common;
        total.missing += trial_agreement.missing;
        total.extra += trial_agreement.extra;
        total.imprecise += trial_agreement.imprecise;
    }
    fprintf(stderr,
            "%zu seeds in common with Acts, %zu missing, %zu extra, %zu outside a tolerance\n",
            total.common, total.missing, total.extra, total.imprecise);
    cr_assert_gt(total.common, 100000);
    cr_assert_leq((double)(total.missing + total.extra), 0.003 * (double)total.common);
    cr_assert_leq((double)total.imprecise, 0.001 * (double)total.common);
}
