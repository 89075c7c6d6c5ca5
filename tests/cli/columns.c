/* Tests that the command reads and writes each column with all its values, or says why it cannot.
 */
#include "support/fixture.h"

/* Asserts that the CSV text survives `convert` unchanged, both directly and by way of HDF5. */
static void expect_kept(const char *text)
{
    scratch_file("in.csv", text);
    succeed("hepcl convert in.csv -o in.h5");
    cr_assert_str_eq(succeed("hepcl convert in.csv -o -").output, text);
    cr_assert_str_eq(succeed("hepcl convert in.h5 -o -").output, text);
}

static void write_hdf5(const char *statements)
{
    succeed(text_of("/usr/bin/python3 -c 'import h5py, numpy as np\n"
                    "with h5py.File(\"in.h5\", \"w\") as file: %s'",
                    statements));
}

Test(columns, a_name_from_another_table_does_not_narrow_the_values)
{
    expect_kept("event,x,y,z,time,status,quality\n0,1,2,3,1700000000.25,-21,0.1234567890123\n"
                "0,1,2,3,1700000031.5,300,2\n");
}

Test(columns, ids_keep_their_digits_on_both_sides_of_the_sign_bit)
{
    expect_kept("event,a_id,b_id,barcode\n0,1,-9223372036854775808,9007199254740993\n"
                "0,18446744073709551615,9223372036854775807,1\n");
    succeed("(echo event,hit_id; seq 500 | sed s/^/0,/; echo 1,9223372036854775809) >late.csv && "
            "hepcl convert late.csv -o late.h5 && hepcl convert late.h5 -o - | cmp - late.csv");
    scratch_file("both.csv", "hit_id\n-1\n18446744073709551615\n");
    expect_failure("hepcl convert both.csv -o out.csv", 3, "hit_id");
}

Test(columns, names_match_without_regard_to_case_and_underscores)
{
    succeed("hepcl simulate tracker --pileup 2 -o sim && "
            "hepcl convert sim/*-hits.csv --columns x,y,z -o bare.csv");
#define WITH(names) succeed("sed '1s/$/," names "/;2,$s/$/,1,1/' bare.csv | hepcl triplet -").output
    const char *exact = WITH("var_r,var_z");
    cr_assert_str_neq(exact, WITH("a,b"));
    cr_assert_str_eq(exact, WITH("Var_R,VarZ"));
}

Test(columns, the_error_of_a_spreadsheet_is_a_missing_value)
{
    static const char *const errors[] = {"#N/A", "#DIV/0!", "#VALUE!"};
    for (size_t i = 0; i < HEPCL_LENGTH(errors); i++) {
        scratch_file("in.csv",
                     text_of("x,y,z\n%s,1,1\n32,0.3,16\n72,1.55,36\n116,4.03,58\n", errors[i]));
#define SEED "hepcl triplet in.csv --preset generic --columns bottom,middle,top"
        cr_assert_str_eq(succeed(SEED).output, "bottom,middle,top\n1,2,3\n");
        expect_failure(SEED " --strict -o out.csv", 3, "in.csv:2");
    }
}

Test(columns, booleans_in_hdf5_are_read_as_0_and_1)
{
    write_hdf5("file.update(id=[1125123073] * 2, capid=[0, 0], soi=[3, 3], "
               "adc=[[20, 20, 20, 120, 90, 50, 30, 25]] * 2, malformed=np.array([True, False]))");
    cr_assert_str_eq(succeed(text_of("hepcl mahi in.h5 --conditions %s --columns status",
                                     own_data("dialects/cms/base")))
                         .output,
                     "status\n6\n0\n");
}

Test(columns, hdf5_that_cannot_be_read_names_the_cause)
{
    write_hdf5("file.update({\"events/x\": [1.0]})");
    expect_failure("hepcl triplet in.h5 -o out.csv", 3, "events is a group");
    write_hdf5("file.update(hits=np.zeros(2, \"f4,f4,f4\"))");
    expect_failure("hepcl triplet in.h5 -o out.csv", 3, "hits is a compound");
    write_hdf5("file.update(x=[1.0], y=[1.0], z=[1.0], var_r=h5py.SoftLink(\"/lost\"))");
    expect_failure("hepcl triplet in.h5 -o out.csv", 3, "var_r cannot be opened");
}

Test(columns, a_parquet_or_root_input_is_refused_by_its_format)
{
    succeed("printf 'PAR1\\25\\4\\0\\0' >hits.parquet && printf 'root\\0\\0\\363\\0' >hits.root");
    expect_failure("hepcl triplet hits.parquet -o out.csv", 3, "Parquet file");
    expect_failure("hepcl triplet hits.root -o out.csv", 3, "hepcl[root]");
    expect_failure("hepcl triplet hits.root:hits -o out.csv", 3, "a ROOT file");
}

Test(columns, control_characters_of_names_do_not_reach_the_terminal)
{
    scratch_file("a.csv", "id,energy,a\033[31mb\n1,2,3\n");
    const command_result run =
        shell("hepcl compare a.csv a.csv; hepcl convert '\033]0;title\a\xC2\x9B.csv' -o out.csv");
    cr_assert(strstr(run.output, "a?[31mb") && strstr(run.messages, "?]0;title???.csv"));
    cr_assert(!strchr(run.output, '\033') && !strchr(run.messages, '\033'));
}
