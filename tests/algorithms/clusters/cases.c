/* The clustering on cases whose answers are known: from the definition, from the self-test, and
 * from the truth of a collision. */
#include "algorithms/clusters/checked_run.h"
#include "support/shim.h"
#include "validation/reference.h"

#include <hepcl/stream.h>

static const char *clusters_with(const char *keys)
{
    scratch_file("modules.csv", "volume_id,layer_id,module_id,cx,cy,cz,rot_xu,rot_xv,rot_yu,rot_yv,"
                                "rot_zu,rot_zv,module_maxhu,module_hv,pitch_u,pitch_v\n"
                                "8,2,5,30,0,100,0,0,1,0,0,1,4,8,0.5,2\n");
    scratch_file("cells.csv", "volume_id,layer_id,module_id,ch0,ch1,value\n"
                              "8,2,5,15,7,0\n8,2,5,15,6,0\n8,2,5,1,1,2\n8,2,5,0,0,1\n8,2,5,1,1,1\n"
                              "8,2,5,9,0,-1\n");
    return succeed(text_of("hepcl clusters cells.csv --modules modules.csv --columns "
                           "x,y,z,cells,charge %s | tail -n +2",
                           keys))
        .output;
}

Test(clusters, a_small_case_has_the_answers_of_the_definition)
{
    cr_assert_str_eq(clusters_with(""), "30,-3.375,94.5,2,4\n30,3.75,106,2,0\n");
    cr_assert_str_eq(clusters_with("--set commonCorner=false --set minClusterCharge=1"),
                     "30,-3.75,93,1,1\n30,-3.25,95,1,3\n");
    cr_assert_str_eq(clusters_with("--set minCellValue=3"), "30,-3.25,95,1,3\n");
    cr_assert_str_eq(clusters_with("--set useValues=false --set minCellValue=2"),
                     "30,-3.25,95,1,2\n");
}

TestShapes(clusters, the_known_answer_is_that_of_the_reference)
{
    const known_answer *known = reference_named("clusters")->answers;
    rig device = rig_in_shape(shape);
    known_case job;
    hepcl_table *hits = NULL;
    fingerprint got;
    OK(known_case_open(hepcl_clusters(), known, &job, &error));
    OK(known_case_run(&job, device.context, device.queue, &hits, &error));
    OK(fingerprint_of(hits, &got, &error));
    cr_assert(got.rows == known->result.rows && got.hash == known->result.hash);
    cr_assert(
        same_bytes(hits, run_checked(&device, job.settings, job.conditions,
                                     (hepcl_table *)hepcl_payload_table(job.event), "known")));
}

Test(clusters, the_example_goes_from_cells_to_vertices_with_one_wait)
{
    const char *path = outside_data("tracks/cells/event000000000-cells.csv.gz");
    const rig device = rig_open((hepcl_context_options){0});
    hepcl_chain *chain = NULL;
    hepcl_reader *reader = NULL;
    hepcl_table *cells = NULL, *vertices = NULL;
    OK(hepcl_chain_read(SOURCE_FOLDER "/examples/cells_to_vertices/chain.json", NULL, NULL, &chain,
                        &error));
    OK(hepcl_chain_compile(chain, device.context, &error));
    OK(hepcl_reader_open(path, hepcl_chain_input(chain, 0), NULL, &reader, &error));
    OK(hepcl_reader_next(reader, &cells, &(hepcl_event_id){0}, &error));
    /* The first job waits for more, since it makes its buffers. */
    for (int round = 0; round < 2; round++) {
        hepcl_chain_job *job = NULL;
        shim.waits = shim.waits_for_ended = 0;
        OK(hepcl_chain_submit(device.queue, chain, cells, NULL, &job, &error));
        OK(hepcl_chain_job_result(job, NULL, &vertices, &error));
        hepcl_chain_job_release(job);
    }
    const int waits = shim.waits - shim.waits_for_ended;
    cr_assert(waits <= 1 && !rig_counts(&device).reruns, "%d waits", waits);
    cr_assert_geq(hepcl_table_rows(vertices), 45);
    /* That is where the top pair was made. */
    cr_assert_float_eq(*(const float *)hepcl_table_find(vertices, "z")->data, 23.2045, 0.01);
}
