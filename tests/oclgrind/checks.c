/* The GPU shape under Oclgrind, which checks bounds, races, uninitialised values and the API. */
#include "support/fixture.h"

/* Oclgrind cannot run the code that restrict, forced inlining and the optimiser make of the
   kernels. */
#define UNOPTIMISED "-Drestrict= -Dalways_inline= -cl-opt-disable"

static void set_up(void)
{
    succeed(text_of("ln -s %s* .", own_data("")));
}

TestSuite(oclgrind, .init = set_up);

/* Runs the program under Oclgrind and returns Oclgrind's log. The results must be those of the
   usual device. */
static const char *findings(const char *options, const char *defines, const char *arguments)
{
    const command_result checked = succeed(text_of(
        "HEPCL_DEVICE=0 HEPCL_SHAPE=gpu HEPCL_CACHE_DIR=$(mktemp -d -p .) oclgrind --data-races "
        "--uninitialized --check-api --compute-units 1 %s --build-options '%s " UNOPTIMISED
        "' --log log "
        "sh -c 'LD_PRELOAD=" PROGRAM_FOLDER "/libhepcl-oclgrind.so:$LD_PRELOAD exec hepcl %s'",
        options, defines, arguments));
    cr_assert(strstr(checked.messages, "Oclgrind") && strlen(checked.output) > 400, "%s%s",
              checked.messages, checked.output);
    cr_assert_str_eq(checked.output, succeed(text_of("hepcl %s", arguments)).output);
    return file_contents(scratch_path("log"));
}

static void expect_clean(const char *options, const char *arguments)
{
    const char *log = findings(options, "-DPORTABLE", arguments);
    cr_assert_str_empty(log, "%.600s", log);
}

/* Writes to hits.csv the points of a file with the smallest phi, which lie close enough to make
   seeds. */
static void take_wedge(const char *name, int points)
{
    succeed(text_of(
        "{ head -n 1 triplet/%s.csv; awk -F, 'NR > 1 {print atan2($2, $1), $0}' triplet/%s.csv "
        "| sort -n | head -n %d | cut -d ' ' -f 2; } >hits.csv",
        name, name, points));
}

Test(oclgrind, triplet_with_confirmation)
{
    take_wedge("pixel", 70);
    expect_clean("", "triplet hits.csv --config triplet/pixel-confirm.json");
}

/* With so little local memory, middles overflow their lists and go on to the later launches. */
Test(oclgrind, triplet_without_variances_in_little_local_memory)
{
    take_wedge("pixel", 90);
    succeed("cut -d, -f1-3 hits.csv >positions.csv");
    expect_clean("--local-mem-size 6144 --max-wgsize 64",
                 "triplet positions.csv --config triplet/pixel.json");
}

Test(oclgrind, triplet_with_times_and_vertices)
{
    take_wedge("timed", 90);
    expect_clean("--max-wgsize 32",
                 "triplet hits.csv --config triplet/pixel.json --set useTimeDoubletCut=true "
                 "--set useTimeTripletCut=true --set inputVertices=true --set vertexZMargin=10 "
                 "--input vertices=triplet/timed-vertices.csv");
}

Test(oclgrind, triplet_on_strips)
{
    take_wedge("strip", 50);
    expect_clean("--max-wgsize 32", "triplet hits.csv --config triplet/strip.json --strips");
}

#define GBTS                                                                                     \
    "gbts hits.csv --layers gbts/forward-layers.csv --connections gbts/forward-connections.txt " \
    "--lut gbts/forward-widths.txt --set useMl=true --set matchBeforeCreate=true --set "         \
    "etaBinWidthOverride=2"

static void take_tracks(void)
{
    succeed("awk -F, 'NR == 1 || ($8 > 0 && $8 < 25)' gbts/forward-hits.csv >hits.csv");
}

Test(oclgrind, gbts_with_cluster_widths_and_matching)
{
    take_tracks();
    expect_clean("", GBTS);
}

/* Without PORTABLE, the search reads past the end of its lists. */
Test(oclgrind, notices_an_uninitialised_value)
{
    take_tracks();
    cr_assert(strstr(findings("", "", GBTS), "uninitialized value"));
}

/* Three digis are added: one whose sum is negative at first, one that is not fitted, and one of an
   unknown channel. */
Test(oclgrind, mahi_with_odd_digis_and_a_switch_of_fits)
{
    succeed("id=$(sed -n 2p mahi/run3/digis.csv | cut -d, -f2); { head -9 mahi/run3/digis.csv; "
            "echo 0,$id,0,3,0,0,0,70,40,30,30,30; echo 0,$id,0,3,0,0,0,30,0,0,0,0; "
            "echo 0,1,0,3,9,9,9,9,9,9,9,9; } >digis.csv");
    expect_clean(
        "--uniform-writes",
        "mahi digis.csv --conditions mahi/run3 --set chiSqSwitch=5 --output samples=samples.csv");
}

Test(oclgrind, mahi_with_ten_samples_and_a_pedestal)
{
    succeed("head -9 mahi/run2/digis.csv >digis.csv");
    expect_clean("--uniform-writes", "mahi digis.csv --conditions mahi/run2");
}

/* The index has a group for every few bands of a layer, so only some barrels and discs are kept. */
static void take_inner_layers(void)
{
    succeed("mkdir tables && cp follow/tables/modules.csv tables && grep -E "
            "'^(volume_id|0|8|13|9,[246]),' "
            "follow/tables/trackLayers.csv >tables/trackLayers.csv");
}

#define FOLLOW "follow follow/hits.csv --input seeds=follow/seeds.csv --conditions tables "

Test(oclgrind, follow_with_modules_and_the_hits_left_over)
{
    take_inner_layers();
    expect_clean("--max-wgsize 64", FOLLOW "--output rest=rest.csv");
}

Test(oclgrind, follow_displaced_tracks_through_a_field_map)
{
    take_inner_layers();
    expect_clean("--max-wgsize 32", FOLLOW "--preset trackml --set displaced=true");
}

/* With one event several groups share it, and with several each keeps its sums in local memory. */
Test(oclgrind, vertices_of_one_event_and_of_a_batch)
{
    succeed("head -n 61 vertices/tracks.csv >tracks.csv");
    expect_clean("--max-wgsize 64", "vertices tracks.csv --set passes=2 --output links=links.csv");
    expect_clean("--max-wgsize 32", "vertices tracks.csv tracks.csv --set passes=2 --batch 2");
}

/* The added patch is so dense that its sort takes a second round, and its runs have to be joined.
 */
Test(oclgrind, clusters_with_masks_labels_and_a_dense_patch)
{
    succeed("cp clusters/cells.csv clusters/hits.csv . && awk -F, 'NR == 2 {for (i = 0; i < 300; "
            "i++) if (i % 7) print $1 \",\" int(i / 150) \",\" i % 150 \",1\"}' clusters/cells.csv "
            ">>cells.csv");
    expect_clean("--max-wgsize 64", "clusters cells.csv --conditions clusters --set keepHitId=true "
                                    "--columns x,charge,hit_id,width_u --output labels=labels.csv");
}
