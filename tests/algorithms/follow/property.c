/* The follower against its serial reference, on random trackers, fields, events and keys. */
#include "algorithms/follow/random_tracker.h"
#include "base/types.h"
#include "support/fixture.h"
#include "support/tracks.h"

enum { OUTPUTS = 2 };

typedef struct follow_result {
    hepcl_table *tables[OUTPUTS]; /* tracks and rest */
    uint64_t crowded_windows;
} follow_result;

static follow_result run_events(const rig *device, const random_tracker *tracker, size_t first,
                                size_t count)
{
    const hepcl_output outputs[OUTPUTS] = {{"tracks"}, {"rest"}};
    const hepcl_input seeds = {"seeds", view_of_seeds(tracker, first, count)};
    const hepcl_job_options options = {sizeof options, &seeds,  1,
                                       outputs,        OUTPUTS, tracker->conditions};
    hepcl_job *job = NULL;
    follow_result result;
    OK(hepcl_job_submit(device->queue, device->processor, view_of_hits(tracker, first, count),
                        &options, &job, &error));
    for (size_t i = 0; i < OUTPUTS; i++)
        OK(hepcl_job_result(job, outputs[i].name, &result.tables[i], &error));
    result.crowded_windows = counter_named(job, "crowded_windows");
    hepcl_job_release(job);
    return result;
}

static bool is_event_of(const hepcl_table *batch, size_t event, const hepcl_table *alone)
{
    const uint32_t *offsets = hepcl_table_offsets(batch) + event;
    bool same = offsets[1] - offsets[0] == hepcl_table_rows(alone);
    const hepcl_column *column = NULL;
    for (size_t i = 0; same && (column = hepcl_table_column(batch, i)); i++)
        same = !memcmp((const char *)column->data + offsets[0] * column->stride,
                       hepcl_table_find(alone, column->name)->data,
                       hepcl_table_rows(alone) * column->stride);
    return same;
}

static void expect_order(const hepcl_table *tracks, bool is_by_seed, const char *label)
{
    const float *scores = hepcl_table_find(tracks, "score")->data;
    const uint32_t *seeds = hepcl_table_find(tracks, "seed")->data;
    bool is_ordered = true;
    for (size_t row = 1; row < hepcl_table_rows(tracks); row++)
        is_ordered &= is_by_seed || scores[row] == scores[row - 1] ? seeds[row] > seeds[row - 1]
                                                                   : scores[row] < scores[row - 1];
    cr_assert(is_ordered, "%s", label);
}

/* The rest has, in order, each finite hit that no track has. */
static void expect_rest(follow_result got, const random_hit *hits, size_t count, const char *label)
{
    static bool is_on_track[RANDOM_HITS];
    memset(is_on_track, 0, sizeof is_on_track);
    const uint32_t *lists = hepcl_table_find(got.tables[0], "hits")->data,
                   *rows = hepcl_table_find(got.tables[1], "input_row")->data;
    const float *zs = hepcl_table_find(got.tables[1], "z")->data;
    for (size_t i = 0; i < hepcl_table_rows(got.tables[0]) * REFERENCE_TRACK_HITS; i++)
        if (lists[i] != UINT32_MAX) is_on_track[lists[i]] = true;
    size_t left = 0;
    bool is_right = true;
    for (size_t row = 0; row < count; row++) {
        if (is_on_track[row] || !isfinite(hits[row].at[0] + hits[row].at[1] + hits[row].at[2]))
            continue;
        is_right &= left < hepcl_table_rows(got.tables[1]) && rows[left] == row &&
                    zs[left] == hits[row].at[2];
        left++;
    }
    cr_assert(is_right && left == hepcl_table_rows(got.tables[1]), "%s", label);
}

static void check_event(const random_tracker *tracker, size_t event, follow_result got,
                        track_tally *tally, const char *label)
{
    static reference_track wanted[RANDOM_SEEDS];
    const uint32_t *hits = tracker->hit_offsets + event, *seeds = tracker->seed_offsets + event;
    const size_t count =
        reference_follow(tracker->settings, tracker->conditions, view_of_hits(tracker, event, 1),
                         tracker->seeds + seeds[0], seeds[1] - seeds[0], wanted);
    compare_tracks(got.tables[0], wanted, count, tally, label);
    expect_order(got.tables[0], hepcl_settings_get(tracker->settings, "fitOnly") != 0, label);
    expect_rest(got, tracker->hits + hits[0], hits[1] - hits[0], label);
}

static uint64_t crowded_windows;

/* The CPU shape takes the events one by one, and both shapes take them as a batch. */
static track_tally check_trackers(size_t count, tracker_plan plan)
{
    static random_tracker tracker;
    rig shapes[] = {rig_in_shape(HEPCL_SHAPE_CPU), rig_in_shape(HEPCL_SHAPE_GPU)};
    track_tally tally = {0};
    for (size_t number = 0; number < count; number++) {
        random_source random = random_stream(plan.barrels, number);
        make_random_tracker(&plan, &random, &tracker);
        follow_result batches[HEPCL_LENGTH(shapes)];
        for (size_t shape = 0; shape < HEPCL_LENGTH(shapes); shape++) {
            rig_configure(&shapes[shape], tracker.settings);
            batches[shape] = run_events(&shapes[shape], &tracker, 0, RANDOM_EVENTS);
        }
        crowded_windows += batches->crowded_windows;
        for (size_t event = 0; event < RANDOM_EVENTS; event++) {
            const char *label = text_of("tracker %zu, event %zu", number, event);
            const follow_result alone = run_events(shapes, &tracker, event, 1);
            for (size_t i = 0; i < OUTPUTS; i++)
                cr_assert(is_event_of(batches[0].tables[i], event, alone.tables[i]) &&
                              is_event_of(batches[1].tables[i], event, alone.tables[i]),
                          "%s", label);
            check_event(&tracker, event, alone, &tally, label);
        }
    }
    cr_log_info("%zu tracks are the same, and %zu on one side only", tally.same, tally.different);
    cr_assert(tally.same > 20 * count && 200 * tally.different < tally.same,
              "%zu tracks are the same, and %zu on one side only", tally.same, tally.different);
    return tally;
}

Test(follow_property, barrels_and_discs_give_the_tracks_of_the_reference)
{
    const track_tally tally = check_trackers(40, (tracker_plan){7, 5, 60, 6, 40, 2.6, ""});
    cr_assert(tally.holes && crowded_windows);
}

Test(follow_property, four_barrels_give_the_tracks_of_the_reference)
{
    check_trackers(20, (tracker_plan){4, 0, 90, 4, 35, 1.2, ""});
}

Test(follow_property, tracks_through_many_layers_stop_at_32_hits_like_those_of_the_reference)
{
    const track_tally tally = check_trackers(20, (tracker_plan){44, 0, 30, 32, 10, 1, ""});
    cr_assert_eq(tally.most_hits, REFERENCE_TRACK_HITS);
}

Test(follow_property, displaced_tracks_are_those_of_the_reference)
{
    check_trackers(30, (tracker_plan){8, 4, 60, 6, 35, 2.2, "displaced=true"});
}

Test(follow_property, given_hits_are_fitted_as_by_the_reference)
{
    check_trackers(15, (tracker_plan){9, 4, 40, 20, 35, 2.4, "fitOnly=true"});
    check_trackers(15, (tracker_plan){10, 3, 40, 20, 30, 2, "fitOnly=true displaced=true"});
}
