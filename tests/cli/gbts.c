/* Tests `hepcl gbts` as a user runs it: the columns of its seeds, and the files of its tables. */
#include "support/fixture.h"

#include <math.h>

#define TABLES " --layers layers.csv --connections connections.txt"

static void set_up(void)
{
    succeed(text_of("for f in hits.csv layers.csv connections.txt widths.txt; do cp %s-$f $f; done",
                    own_data("gbts/forward")));
}

TestSuite(gbts_command, .init = set_up);

Test(gbts_command, a_circle_gives_its_hits_and_track_parameters)
{
    /* A circle of 3335.64 mm, which is 2 GeV in 2 T, that bends as a positive particle does. */
    const char *rows = "hit_id,geometry_id,tx,ty,tz\n";
    const double radii[] = {116, 32, 172, 72};
    const uint64_t layers[] = {6, 2, 8, 4};
    for (size_t i = 0; i < 4; i++) {
        const double phi = 1 - asin(radii[i] / 2 / 3335.64);
        rows = text_of("%s%zu,%lu,%.4f,%.4f,%g\n", rows, 10 + i,
                       UINT64_C(8) << 56 | layers[i] << 36 | 1234, radii[i] * cos(phi),
                       radii[i] * sin(phi), radii[i]);
    }
    scratch_file("a.csv", rows);
    cr_assert_str_eq(succeed("hepcl gbts a.csv --preset trackml | head -1").output,
                     "event,quality,hits,phi,theta,qop\n");
    cr_assert_str_eq(
        succeed("hepcl gbts a.csv a.csv --batch 2 --preset trackml --columns hits,event").output,
        "hits,event\n1 3 0 2,0\n1 3 0 2,1\n");
    cr_assert_str_eq(
        succeed("hepcl gbts a.csv --preset trackml --columns hits --id-column hit_id").output,
        "hits\n11 13 10 12\n");
    for (int field = -2; field <= 2; field += 4) {
        char *rest = (char *)succeed(text_of("hepcl gbts a.csv --preset trackml --set bFieldInZ=%d "
                                             "--columns phi,theta,qop | tail -1",
                                             field))
                         .output;
        const double phi = strtod(rest, &rest), theta = strtod(rest + 1, &rest),
                     qop = strtod(rest + 1, NULL);
        cr_assert_float_eq(phi, 1 - 32 / 3335.64, 1e-4);
        cr_assert_float_eq(theta, M_PI / 4, 1e-3);
        cr_assert_float_eq(qop, field / 4.0 * sqrt(0.5), 2e-3);
    }
    cr_assert_str_eq(
        succeed("head -1 a.csv | hepcl gbts - --preset trackml --columns hits,qop").output,
        "hits,qop\n");
    expect_failure("hepcl gbts a.csv -o out.csv", 2, "--preset trackml");
    expect_failure("cut -d, -f3- a.csv | hepcl gbts - --preset trackml -o out.csv", 3,
                   "no column volume_id");
}

Test(gbts_command, tables_and_beam_spot_are_conditions)
{
    succeed("mkdir first moved && cp layers.csv connections.txt first && gzip -c widths.txt "
            ">first/clusterWidths.txt.gz");
    scratch_file("moved/conditions.json", "{\"beamPosY\": 0.25}");
    succeed("{ sed '1s/^/run,/;2,$s/^/9,/' hits.csv; sed '1d;s/^/2,/' hits.csv; } >runs.csv");
#define WIDTHS " --set useMl=true --lut widths.txt"
    const char *apart = succeed("hepcl gbts hits.csv --set beamPosY=0.25" TABLES WIDTHS
                                " | sed '1s/$/,run/;2,$s/$/,9/'; hepcl gbts hits.csv" TABLES WIDTHS
                                " | sed '1d;s/$/,2/'")
                            .output;
    cr_assert_str_eq(succeed("hepcl gbts runs.csv --set useMl=true --conditions first --conditions "
                             "moved@7 --batch 2")
                         .output,
                     apart);
    cr_assert(strstr(succeed("hepcl gbts hits.csv --conditions first").messages,
                     "has no effect without useMl"));
}

Test(gbts_command, large_radius_mode_changes_defaults_but_not_set_keys)
{
    const char *config =
        succeed("hepcl gbts --set lrtMode=true --set cutDPhiMax=0.5 --print-config").output;
    cr_assert(strstr(config, "\"minLevel\": 2,") && strstr(config, "\"cutDPhiMax\": 0.5,"));
    cr_assert(strstr(succeed("hepcl gbts --print-config").output, "\"minLevel\": 3,"));
}

Test(gbts_command, bad_tables_are_refused_with_their_place)
{
    static const char *const faults[][2] = {
        {"sed -i '$d' connections.txt", "the file is cut off"},
        {"echo 7 >>connections.txt", "goes on after the 39 connections"},
        {"sed -i '2s/81000/80000/' connections.txt",
         "connections.txt:2: the connection from layer 80000 out to 80000 closes a cycle"},
        {"sed -i '1s/39/40/' connections.txt; echo 0 0 80000 83000 0 0 0 >>connections.txt",
         "closes a cycle"},
        {"sed -i '2s/81000/x/' connections.txt",
         "connections.txt:2: column 3: 'x' stands for its outer layer"},
        {"sed -i '1s/0.25/0/' connections.txt", "etaBinWidth must be above 0"},
        {"sed -i '1s/0.25/1e-9/' connections.txt", "gives more than 32768 bins"},
        {"sed -i '3s/barrel/tube/' layers.csv", "layers.csv:3: column 4 (type): 'tube' is neither"},
        {"sed -i '3s/81000/80000/' layers.csv", "layers.csv:3: gbts_id 80000 is repeated"},
        {"sed -i '3s/^1,2/1,1/' layers.csv",
         "layers.csv:3: volume_id 1 with layer_id 1 is repeated"},
        {"sed -i '3s/-240,240/240,-240/' layers.csv", "layers.csv:3: min_bound is above"},
        {"sed -i '6s/32,125/0,125/' layers.csv", "layers.csv:6: an endcap"},
        {"sed -i 's/,/;/g;s/;1000;/;1.000;/' layers.csv",
         "layers.csv:10: a point in a number could mark"},
        {"sed -i '2,$d' layers.csv", "the file has no layers"},
        {"sed -i '2s/ [^ ]*$//' widths.txt", "widths.txt:2: a line takes 5 numbers"},
    };
    for (size_t i = 0; i < HEPCL_LENGTH(faults); i++) {
        set_up();
        expect_failure(text_of("%s; hepcl gbts hits.csv -o out.csv" TABLES WIDTHS, faults[i][0]), 3,
                       faults[i][1]);
    }
    set_up();
    cr_assert(strstr(succeed("sed -i 5d layers.csv; hepcl gbts hits.csv" TABLES).messages,
                     "skipped, for naming a layer such as 83000"));
    expect_failure("hepcl gbts hits.csv -o layers.csv" TABLES, 2, "would be overwritten");
}
