/* What the clustering says of bad cells, bad conditions and missing files. */
#include "support/fixture.h"

static void copy_sample(void)
{
    succeed(text_of("cp %s/* .", own_data("clusters")));
}

TestSuite(clusters_failures, .init = copy_sample);

#define RUN "hepcl clusters cells.csv --modules modules.csv "

static void expect_warning(const char *command, const char *words)
{
    const char *messages = succeed(command).messages;
    cr_assert(strstr(messages, words), "%s", messages);
}

Test(clusters_failures, cells_that_are_left_out_are_counted_and_warned_of)
{
    const char *clean = succeed(RUN).output;
    succeed(
        "id=$(sed -n 2p cells.csv | cut -d, -f1); echo 9999,8,2,777 >>hits.csv; printf '%s\\n' "
        "9999,1,1,1 $id,-1,5,1 $id,5,2147483647,1 $id,5,5,nan $id,5,5, $id,5,5,1e30 >>cells.csv");
    cr_assert_str_eq(succeed(RUN "--stats stats.json").output, clean);
    const char *stats = file_contents(scratch_path("stats.json"));
    cr_assert(strstr(stats, "\"unknown_module\": 1,") && strstr(stats, "\"outside_module\": 2,") &&
                  strstr(stats, "\"bad_values\": 3,") && strstr(stats, "\"repeats\": 1,"),
              "%s", stats);
    expect_warning(RUN, "1 of 188 cells are left out, since the record modules lacks");
    expect_warning(RUN, "2 of 188 cells are left out, since they lie outside");
    expect_warning(RUN, "cells.csv:187");
    expect_failure(RUN "--strict -o out.csv", 3, "the value is missing");
}

Test(clusters_failures, thresholds_in_the_wrong_unit_get_a_warning)
{
    expect_warning(RUN "--set minCellValue=600",
                   "181 of 181 cells have a value below minCellValue");
    expect_warning(RUN "--set minClusterCharge=600", "have a charge below minClusterCharge");
    expect_failure(RUN "--set minCellValue=-1", 3, "minCellValue");
}

Test(clusters_failures, a_mask_on_no_module_gets_a_warning)
{
    succeed("printf '%s\\n' 1,1,1,0,0 8,2,1,60000,0 >>maskedCells.csv");
    expect_warning(RUN "--masked-cells maskedCells.csv", "2 of 4 masked cells have no effect");
}

Test(clusters_failures, bad_modules_are_refused_with_their_line)
{
    static const struct {
        const char *change, *words;
    } cases[] = {{"$15 = 0", "pitch_u and pitch_v must be"},
                 {"$16 = -1", "pitch_u and pitch_v must be"},
                 {"$13 = 0", "2 module_maxhu / pitch_u must give 1 to 65535"},
                 {"$14 = 2000", "2 module_hv / pitch_v must give 1 to 65535"},
                 {"$10 = \"nan\"", "cx must be a finite number"},
                 {"$1 = 65536", "volume_id and layer_id may be at most"},
                 {"$4 = 2", "the axes u and v must be unit vectors"},
                 {"$3 = id", "an earlier row has the same three ids"}};
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++) {
        succeed(text_of("awk -F, -v OFS=, 'NR == 2 {id = $3} NR == 3 {%s} 1' modules.csv >bad.csv",
                        cases[i].change));
        expect_failure("hepcl clusters cells.csv --modules bad.csv -o out.csv", 3,
                       text_of("bad.csv:3: %s", cases[i].words));
    }
    expect_failure("cut -d, -f-15 modules.csv >bad.csv; hepcl clusters cells.csv --modules bad.csv",
                   3, "pitch_v");
    expect_failure("hepcl clusters cells.csv", 2, "--modules FILE");
}

Test(clusters_failures, cells_need_values_unless_a_key_says_otherwise)
{
    succeed("cut -d, -f-3 cells.csv >bare && mv bare cells.csv");
    expect_failure(RUN "-o out.csv", 3, "value");
    succeed(RUN "--set useValues=false");
}

Test(clusters_failures, cells_without_modules_need_sound_hits_beside_them)
{
    succeed("mv hits.csv kept");
    expect_failure(RUN "-o out.csv", 3, "their hits are not beside them as hits.csv");
    expect_failure("hepcl clusters - --modules modules.csv <cells.csv", 3, "NAME-hits.csv beside");
    expect_failure("sed 2d kept >hits.csv; " RUN, 3, "is not in hits.csv");
    expect_failure("sed 2p kept >hits.csv; " RUN, 3, "is repeated");
    expect_failure("cut -d, -f1 kept >hits.csv; " RUN, 3, "the modules of cells.csv: hits.csv");
    expect_failure("sed '1s/^/event,/; 2,$s/^/7,/' kept >hits.csv; " RUN, 3, "lacks event 0");
    expect_warning("head -c -1 kept >hits.csv; " RUN, "warning: hits.csv");
}

Test(clusters_failures, the_hits_that_give_the_modules_are_never_replaced)
{
    const char *before = file_contents(scratch_path("hits.csv"));
    expect_failure(RUN "-o hits.csv", 2, "hits.csv is an input");
    expect_failure(RUN "--stats hits.csv", 2, "hits.csv is an input");
    cr_assert_str_eq(file_contents(scratch_path("hits.csv")), before);
    succeed("printf 'geometry_id,ch0,ch1,value\\n' >cells.csv; " RUN "-o hits.csv");
}
