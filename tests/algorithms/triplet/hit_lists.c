/* The optional list `hits`, which gives a triplet seed the form of any other seed. */
#include "support/fixture.h"

TestShapes(hit_lists, hold_bottom_middle_and_top)
{
    const char *folder = own_data("triplet");
    const char *seeder = text_of("HEPCL_SHAPE=%s hepcl triplet %s/pixel.csv %s/pixel.csv --config "
                                 "%s/pixel.json",
                                 shape == HEPCL_SHAPE_GPU ? "gpu" : "cpu", folder, folder, folder);
    const char *lists = succeed(text_of("%s --columns hits", seeder)).output;
    cr_assert_gt(strlen(lists), 1000);
    cr_assert_str_eq(lists, succeed(text_of("%s --columns bottom,middle,top | tr , ' ' | "
                                            "sed '1s/.*/hits/'",
                                            seeder))
                                .output);
}

Test(hit_lists, are_left_out_by_default)
{
    const char *seeds =
        succeed(text_of("hepcl triplet %s | head -1", own_data("triplet/pixel.csv"))).output;
    cr_assert_str_eq(seeds, "event,bottom,middle,top,quality,vertex_z,phi,theta,qop\n");
}

Test(hit_lists, do_not_limit_the_length_of_other_seeds_in_a_file)
{
    scratch_file("seeds.csv", "event,hits\n0,1 2 3\n0,4 5 6 7 8\n");
    succeed("hepcl convert seeds.csv -o copy.csv && cmp seeds.csv copy.csv");
}
