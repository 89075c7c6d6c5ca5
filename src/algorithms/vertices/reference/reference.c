/* What the self-test knows of the vertex finder. tests/algorithms/vertices/property.c holds the
   answer to the serial reference. */
#include "validation/reference.h"

#include "algorithms/vertices/reference/collisions.h"

#include <hepcl/vertices.h>

enum { KNOWN_TRACKS = 1500, FULL_TRACKS = 3000 };

static hepcl_status simulate_tracks(uint32_t event, size_t count, known_case *out, hepcl_error *err)
{
    perigee tracks[FULL_TRACKS];
    random_source random = random_stream(1, event);
    const collision_model model = {.sigmas = {0.0125, 0.0125, 40}, .mean_tracks = 15};
    simulate_collisions(&model, &random, tracks, count);
    hepcl_table *view = NULL;
    HEPCL_TRY(view_of_perigees(tracks, count, &view, err));
    const hepcl_status status = hepcl_payload_create(view, &out->event, err);
    hepcl_table_release(view);
    return status;
}

static hepcl_status simulate_known(known_case *out, hepcl_error *err)
{
    return simulate_tracks(0, KNOWN_TRACKS, out, err);
}

static hepcl_status simulate_full(uint32_t event, known_case *out, hepcl_error *err)
{
    return simulate_tracks(event, FULL_TRACKS, out, err);
}

static const known_answer answers[] = {
    {NULL, simulate_known, {1500, 0x8b88dd60c2d21170}, {65, 0xb941629bbf8673db}}};

const algorithm_reference vertices_reference = {hepcl_vertices, answers, HEPCL_LENGTH(answers),
                                                NULL, simulate_full};
