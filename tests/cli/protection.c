/* Tests that no output destroys a file that the user still needs, and that none is written in
   another format than its name says. */
#include "support/fixture.h"

static void copy_cases(void)
{
    succeed(text_of("cp %s/pixel.csv %s/pixel.json . && cp -r %s cal && chmod -R u+w .",
                    own_data("triplet"), own_data("triplet"), own_data("mahi/run3")));
}

Test(protection, a_redirected_descriptor_is_written_through)
{
    copy_cases();
    succeed("hepcl triplet pixel.csv -o seeds.csv");
    succeed("(echo start; hepcl triplet pixel.csv -o s.csv --stats /dev/stderr; echo end) >log "
            "2>&1 && test -s s.csv");
    cr_assert_str_eq(succeed("sed -n '1p;$p' log").output, "start\nend\n");
    static const char *const names[] = {"/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"};
    for (size_t i = 0; i < HEPCL_LENGTH(names); i++)
        succeed(text_of("echo earlier >all && hepcl triplet pixel.csv -o %s >>all && "
                        "(echo earlier; cat seeds.csv) | cmp - all",
                        names[i]));
    succeed("hepcl triplet pixel.csv --stats /dev/stdout >both && "
            "head -c $(wc -c <seeds.csv) both | cmp - seeds.csv");
}

Test(protection, inputs_of_any_kind_and_other_outputs_are_kept)
{
    copy_cases();
    const char *listing = "ls -R; cat pixel.* cal/* | cksum";
    succeed("ln -s cal/channels.csv link.csv");
    const char *before = succeed(listing).output;
    static const char *const commands[] = {
        "mahi cal/digis.csv --conditions cal -o cal/channels.csv",
        "mahi cal/digis.csv --conditions cal -o link.csv",
        "mahi cal/digis.csv --conditions cal --trace cal/conditions.json",
        "triplet pixel.csv --config pixel.json --stats pixel.json",
        "triplet pixel.csv --trace ./pixel.csv"};
    for (size_t i = 0; i < HEPCL_LENGTH(commands); i++)
        expect_failure(text_of("hepcl %s", commands[i]), 2, "would be overwritten");
    expect_failure("hepcl triplet pixel.csv -o out.csv --stats ./out.csv", 2, "both name");
    expect_failure("hepcl triplet pixel.csv --trace a.json --stats a.json", 2, "both name");
    cr_assert_str_eq(succeed(listing).output, before);
}

Test(protection, a_write_protected_file_is_kept)
{
    scratch_file("a.csv", "x\n1\n");
    succeed("echo precious >kept.csv && chmod 444 kept.csv");
    expect_failure("hepcl convert a.csv -o kept.csv", 5, "write-protected");
    cr_assert_str_eq(succeed("cat kept.csv").output, "precious\n");
}

Test(protection, a_link_to_a_future_file_is_followed)
{
    scratch_file("a.csv", "x\n1\n");
    succeed("mkdir large && ln -s large/new.csv link.csv && hepcl convert a.csv -o link.csv");
    cr_assert_str_eq(succeed("test -L link.csv && cat large/new.csv").output, "event,x\n0,1\n");
}

Test(protection, the_ending_of_another_format_is_refused)
{
    scratch_file("a.csv", "x\n1\n");
    static const char *const names[] = {"b.parquet", "b.ROOT", "b.root:seeds", "b.h5.gz",
                                        "b.csv.xz"};
    for (size_t i = 0; i < HEPCL_LENGTH(names); i++)
        expect_failure(text_of("hepcl convert a.csv -o %s", names[i]), 5, "its formats are CSV");
    cr_assert(shell("ls b.*").status != 0);
    cr_assert_str_eq(succeed("hepcl convert a.csv -o b.out && cat b.out").output, "event,x\n0,1\n");
}
