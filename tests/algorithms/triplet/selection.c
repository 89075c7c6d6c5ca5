/* The keys that choose the triplet seeder's layers and inputs, and that stand in for columns of
 * variances. */
#include "support/events.h"

static const char *seeder_in(hepcl_shape shape)
{
    succeed("hepcl simulate tracker --strips --pileup 3 -o . && mv *-hits.csv hits.csv");
    return text_of("HEPCL_SHAPE=%s hepcl triplet --preset generic --set rMax=600",
                   shape == HEPCL_SHAPE_GPU ? "gpu" : "cpu");
}

TestShapes(selection, seeding_layers_give_the_seeds_of_those_hits_alone)
{
    const char *seeder = seeder_in(shape);
    const char *chosen =
        succeed(text_of("%s hits.csv --set 'seedingLayers=[[8,8],[8,2],[8,6],[8,4]]'", seeder))
            .output;
    cr_assert_gt(strlen(chosen), 1000);
    cr_assert_str_eq(chosen, succeed(text_of("%s hits.csv --volumes 8", seeder)).output);
    cr_assert_str_neq(chosen, succeed(text_of("%s hits.csv", seeder)).output);
    expect_failure(text_of("cut -d, -f1-4 hits.csv | %s - --set 'seedingLayers=[[8,2]]'", seeder),
                   3, "volume_id");
}

Test(selection, a_job_has_vertices_if_and_only_if_the_key_is_set)
{
    static point_list points;
    rig seeder = rig_in_shape(HEPCL_SHAPE_CPU);
    hepcl_table *view = points_view(&points, VARIANCE_COLUMNS), *seeds = NULL;
    const hepcl_input vertices = {"vertices", view};
    const hepcl_job_options options = {
        .size = sizeof options, .inputs = &vertices, .input_count = 1};
    rig_configure(&seeder, settings_from(hepcl_triplet(), ""));
    FAILS(hepcl_run(seeder.queue, seeder.processor, view, &options, &seeds, &error),
          HEPCL_E_ARGUMENT, "only if inputVertices is set");
    rig_configure(&seeder, settings_from(hepcl_triplet(), "inputVertices=true"));
    FAILS(hepcl_run(seeder.queue, seeder.processor, view, NULL, &seeds, &error), HEPCL_E_ARGUMENT,
          "needs the input vertices");

    hepcl_algorithm algorithm = *hepcl_triplet();
    algorithm.input_keys = (const char *const[]){NULL, "minPt"};
    FAILS(hepcl_settings_create(&algorithm, &(hepcl_settings *){NULL}, &error), HEPCL_E_ARGUMENT,
          "a flag");
}

TestShapes(selection, default_variances_serve_only_input_without_the_columns)
{
    const char *seeder = seeder_in(shape);
    succeed("sed '1s/$/,var_r,var_z/; 1!s/$/,0.25,0.5/' hits.csv >with.csv");
    const char *given = succeed(text_of("%s with.csv", seeder)).output;
    cr_assert_str_neq(given, succeed(text_of("%s hits.csv", seeder)).output);
    cr_assert_str_eq(
        given, succeed(text_of("%s hits.csv --set defaultVarR=0.25 --set defaultVarZ=0.5", seeder))
                   .output);
    cr_assert_str_eq(given, succeed(text_of("%s with.csv --set defaultVarZ=9", seeder)).output);
}
