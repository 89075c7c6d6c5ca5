/* Tests that public files, and files that other tools have saved, give the right result or a
   message that names the cause. */
#include "support/fixture.h"

#include <glob.h>

static glob_t files_like(const char *pattern)
{
    glob_t found;
    cr_assert(!glob(pattern, GLOB_BRACE, NULL, &found), "%s", pattern);
    return found;
}

/* Writes plain.csv with the columns that a seeder takes. It uses awk, so as not to rely on our
   reader. Returns false if the file has no such columns, or has the marks of a merge conflict. */
static bool extract_points(const char *path)
{
    return !shell(
                "zcat %s | awk -F, -v OFS=, 'NR == 1 {for (i = NF; i; i--) at[$i] = i; "
                "p = at[\"x\"] ? \"\" : at[\"sp_x\"] ? \"sp_\" : \"t\"; if (!at[p \"x\"]) exit 1; "
                "r = at[\"var_r\"] + at[\"sp_covr\"]; z = at[\"var_z\"] + at[\"sp_covz\"]; "
                "print \"x,y,z,var_r,var_z\"; next} /^<<<</ {exit 1} "
                "{print $at[p \"x\"], $at[p \"y\"], $at[p \"z\"], r ? $r : 0, z ? $z : 0}' "
                ">plain.csv",
                path)
                .status;
}

Test(inputs, every_public_file_is_seeded_or_refused_with_its_line)
{
    const glob_t files = files_like(outside_data("tracking/{*,*/*}/*.gz"));
    size_t seeded = 0;
#define SEED "hepcl triplet --preset traccc --columns bottom,middle,top,quality "
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        if (!extract_points(path)) {
            expect_failure(text_of(SEED "%s -o out.csv", path), 3,
                           text_of("%s:%s", path,
                                   strstr(path, "conflict") ? "2: column 2 (x) is missing: '<<<<"
                                                            : "1: no header line"));
            continue;
        }
        const char *seeds = succeed(text_of(SEED "%s", path)).output;
        cr_assert(!strcmp(seeds, succeed(SEED "plain.csv").output) && strchr(seeds, '\n')[1], "%s",
                  path);
        seeded++;
    }
    cr_assert(seeded >= 15 && files.gl_pathc >= seeded + 15, "%zu of %zu", seeded, files.gl_pathc);
}

/* Copies a folder of tests/data, and replaces the file `name` by each form that save_as.py makes of
   it. Asserts that the command then gives the same output, or refuses a form that it cannot read.
 */
static void expect_any_form(const char *folder, const char *name, const char *arguments)
{
    succeed(text_of(
        "rm -rf case forms; cp -r %s case; /usr/bin/python3 %s/tests/cli/save_as.py case/%s forms",
        own_data(folder), SOURCE_FOLDER, name));
    const char *clean = succeed(text_of("cd case; hepcl %s", arguments)).output;
    cr_assert_gt(strlen(clean), 1000);
    const glob_t forms = files_like(scratch_path("forms/*"));
    for (size_t i = 0; i < forms.gl_pathc; i++) {
        const char *form = forms.gl_pathv[i], *refusal = strstr(form, "/refused ");
        const command_result run =
            shell("cp '%s/%s' case; cd case; hepcl %s", form, name, arguments);
        cr_assert(refusal ? run.status == 3 && strstr(run.messages, name) &&
                                strstr(run.messages, refusal + strlen("/refused "))
                          : run.status == 0 && !strcmp(run.output, clean),
                  "%s as %s: %d, %s", name, strrchr(form, '/') + 1, run.status, run.messages);
    }
}

Test(inputs, triplet_reads_its_files_as_other_tools_save_them)
{
    expect_any_form("triplet", "pixel.csv", "triplet pixel.csv --config pixel-confirm.json");
    expect_any_form("triplet", "pixel-confirm.json",
                    "triplet pixel.csv --config pixel-confirm.json");
}

Test(inputs, gbts_reads_its_files_as_other_tools_save_them)
{
    const char *const endings[] = {"-hits.csv", "-layers.csv", "-connections.txt", "-widths.txt",
                                   ".json"};
    for (size_t i = 0; i < HEPCL_LENGTH(endings); i++)
        expect_any_form("gbts", text_of("forward%s", endings[i]),
                        "gbts forward-hits.csv --layers forward-layers.csv --connections "
                        "forward-connections.txt --lut forward-widths.txt --config forward.json");
}

Test(inputs, mahi_reads_its_files_as_other_tools_save_them)
{
    const char *const names[] = {"digis.csv", "channels.csv", "conditions.json"};
    for (size_t i = 0; i < HEPCL_LENGTH(names); i++)
        expect_any_form("mahi/run3", names[i], "mahi digis.csv --conditions .");
}
