/* What the self-test knows of the vertex finder. tests/algorithms/vertices/property.c holds the
   answer to the serial reference. */
#include "validation/reference.h"

#include "algorithms/vertices/reference/collisions.h"

#include <hepcl/vertices.h>

static hepcl_status simulate_tracks(known_case *out, hepcl_error *err)
{
    perigee tracks[1500];
    random_source random = random_stream(1, 0);
    const collision_model model = {.sigmas = {0.0125, 0.0125, 40}, .mean_tracks = 15};
    simulate_collisions(&model, &random, tracks, HEPCL_LENGTH(tracks));
    hepcl_table *view = NULL;
    HEPCL_TRY(view_of_perigees(tracks, HEPCL_LENGTH(tracks), &view, err));
    const hepcl_status status = hepcl_payload_create(view, &out->event, err);
    hepcl_table_release(view);
    return status;
}

static const known_answer answers[] = {
    {NULL, simulate_tracks, {1500, 0x8b88dd60c2d21170}, {65, 0xb941629bbf8673db}}};

const algorithm_reference vertices_reference = {hepcl_vertices, answers, HEPCL_LENGTH(answers),
                                                NULL};
