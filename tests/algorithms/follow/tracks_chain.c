/* The call that makes the chain "tracks" in C, and the optional input that joins its passes. */
#include "simulation/tracker.h"
#include "support/allocations.h"
#include "support/fixture.h"
#include "support/shim.h"

static hepcl_table *simulated_hits(void)
{
    static tracker_event event;
    hepcl_table *hits = NULL;
    OK(tracker_simulate_model(&(tracker_model){.pileup = 2, .has_strips = true}, 1, 0, &event,
                              &error));
    OK(tracker_view(&event, TRACKER_HITS, &hits, &error));
    return hits;
}

static hepcl_table *tracks_from(const rig *test_rig, hepcl_chain *chain, hepcl_table *hits,
                                int *waits_in_submit)
{
    hepcl_chain_job *job = NULL;
    hepcl_table *tracks = NULL;
    shim.waits = 0;
    OK(hepcl_chain_submit(test_rig->queue, chain, hits, NULL, &job, &error));
    *waits_in_submit = shim.waits;
    OK(hepcl_chain_job_result(job, NULL, &tracks, &error));
    hepcl_chain_job_release(job);
    return tracks;
}

Test(tracks_chain, gives_the_tracks_of_the_command)
{
    const hepcl_preset_value keys[] = {HEPCL_PRESET_VALUE("bFieldInZ", 2),
                                       HEPCL_PRESET_VALUE("seeds1.minPt", 1.5)};
    const hepcl_tracks_options options = {
        .size = sizeof options, .preset = "trackml", .keys = keys, .key_count = HEPCL_LENGTH(keys)};
    const rig test_rig = rig_open((hepcl_context_options){.check_memory = true});
    hepcl_chain *chain = NULL;
    OK(hepcl_tracks_chain(&options, &chain, &error));
    OK(hepcl_chain_compile(chain, test_rig.context, &error));
    cr_assert_null(hepcl_chain_input(chain, 1), "the first follower's earlier tracks are absent");
    hepcl_table *hits = simulated_hits();
    int waits = 0;
    tracks_from(&test_rig, chain, hits, &waits);
    const uint64_t reruns = rig_counts(&test_rig).reruns;
    const hepcl_table *tracks = tracks_from(&test_rig, chain, hits, &waits);
    cr_assert(!waits && rig_counts(&test_rig).reruns == reruns, "a warm chain is enqueued whole");
    cr_assert_gt(hepcl_table_rows(tracks), 100);

    const char *printed =
        succeed(
            "hepcl simulate tracker --strips --pileup 2 -o . && hepcl tracks *-hits.csv --preset "
            "trackml --set bFieldInZ=2 --set seeds1.minPt=1.5 --columns qop,pass | tail -n +2")
            .output;
    const float *qop = hepcl_table_find(tracks, "qop")->data;
    const uint32_t *pass = hepcl_table_find(tracks, "pass")->data;
    char *at = (char *)printed;
    for (size_t row = 0; row < hepcl_table_rows(tracks); row++) {
        cr_assert_eq(strtof(at, &at), qop[row]);
        cr_assert_eq(strtoul(at + 1, &at, 10), pass[row]);
    }
    cr_assert_str_eq(at, "\n");
}

Test(tracks_chain, wrong_options_are_refused)
{
    hepcl_chain *chain = NULL;
    FAILS(hepcl_tracks_chain(NULL, &chain, &error), HEPCL_E_CONDITIONS, "the record trackLayers");
    hepcl_tracks_options options = {.size = sizeof options, .preset = "trackml", .passes = 3};
    FAILS(hepcl_tracks_chain(&options, &chain, &error), HEPCL_E_ARGUMENT, "passes");
    cr_assert_null(chain);
    hepcl_processor *processor = NULL;
    FAILS(hepcl_processor_create(rig_open((hepcl_context_options){0}).context,
                                 settings_from(hepcl_tracks(), ""), &processor, &error),
          HEPCL_E_ARGUMENT, "hepcl_tracks_chain");
}

Test(tracks_chain, a_lack_of_memory_at_any_point_leaks_nothing)
{
    scratch_file("conditions.json", "{\"beamPosX\": 0.5}");
    succeed("mkdir later && echo '{\"beamPosX\": 1}' >later/conditions.json");
    const hepcl_conditions_source folders[] = {{scratch_path("."), 0}, {scratch_path("later"), 5}};
    const hepcl_preset_value uniform_field = HEPCL_PRESET_VALUE("bFieldInZ", 2);
    hepcl_tracks_options options = {.size = sizeof options,
                                    .preset = "trackml",
                                    .passes = HEPCL_PASSES_FAST,
                                    .keys = &uniform_field,
                                    .key_count = 1};
    OK(hepcl_conditions_read(hepcl_tracks(), folders, 2, NULL, NULL, &options.conditions, &error));
    for (int nth = 1;; nth++) {
        hepcl_chain *chain = NULL;
        allocations_watch(nth, false);
        const hepcl_status status = hepcl_tracks_chain(&options, &chain, &error);
        hepcl_chain_release(chain);
        const int made = allocations_unwatch();
        cr_assert_eq(status, made < nth ? HEPCL_OK : HEPCL_E_MEMORY, "%d: %s", nth, error.message);
        cr_assert_eq(allocations_alive(), 0, "%d", nth);
        if (made < nth) break;
    }
}

Test(tracks_chain, declarations_of_optional_inputs_and_traced_rows_are_checked)
{
    hepcl_settings *settings = NULL;
    hepcl_algorithm algorithm = *hepcl_follow();
    algorithm.optional_input_count = algorithm.input_count;
    FAILS(hepcl_settings_create(&algorithm, &settings, &error), HEPCL_E_ARGUMENT,
          "its first input may not be optional");
    algorithm = *hepcl_follow();
    algorithm.roles = &(hepcl_column_role){"tracks", "hits", .through = "absent"};
    algorithm.role_count = 1;
    FAILS(hepcl_settings_create(&algorithm, &settings, &error), HEPCL_E_ARGUMENT,
          "through absent, which its input lacks");
}
