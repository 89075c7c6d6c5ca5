/* Makes small random detectors and events for the tests of GBTS, and runs jobs on them. */
#include "support/detector.h"

#include "simulation/helix.h"

#include <math.h>

/* Connects the inner layer to each of the layers from `first` to before `end`. */
static void connect_onward(reference_detector *detector, size_t inner, size_t first, size_t end,
                           float width)
{
    for (size_t outer = first; outer < end; outer++)
        detector->connections[detector->connection_count++] = (reference_connection){
            detector->layers[outer].gbts_id, detector->layers[inner].gbts_id, width};
}

static size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The outermost barrel is long, encloses the discs and comes last in the list. So connections run
   from barrel to barrel, barrel to disc, disc to disc and disc to barrel. */
reference_detector random_detector(random_source *random, size_t barrels, double spacing,
                                   size_t discs, uint32_t first_id, size_t reach)
{
    reference_detector detector = {.layer_count = barrels + 2 * discs};
    const size_t last = detector.layer_count - 1;
    const float width = (float)random_uniform(random, 0.1, 0.5);
    for (uint32_t i = 0; i < barrels; i++) {
        const float radius = (float)(32 + spacing * (i + random_uniform(random, 0, 0.2))),
                    length = i + 1 < barrels ? 300 : 1200;
        const uint32_t id = first_id + (i < 3 ? 1000 * i : 2000 + i);
        detector.layers[i + 1 < barrels ? i : last] =
            (reference_layer){1, i, id, 0, radius, -length, length};
    }
    for (uint32_t i = 0; i < 2 * discs; i++) {
        const uint32_t back = i >= discs, rank = i - back * (uint32_t)discs;
        const float z = (float)(340 + 110 * (rank + random_uniform(random, 0, 0.3)));
        detector.layers[barrels - 1 + i] =
            (reference_layer){2 + back,      rank, (back ? 70000 : 90000) + 1000 * rank, 1,
                              back ? -z : z, 30,   detector.layers[last].ref_coord - 10};
    }
    for (size_t inner = 0; inner < last; inner++) {
        const size_t end = inner < barrels - 1           ? barrels - 1
                           : inner < barrels - 1 + discs ? barrels - 1 + discs
                                                         : last;
        connect_onward(&detector, inner, inner + 1, lesser(inner + 1 + reach, end), width);
        if (discs || inner + reach >= last) connect_onward(&detector, inner, last, last + 1, width);
        for (size_t side = 0; inner < barrels - 1 && discs && side < 2; side++)
            connect_onward(&detector, inner, barrels - 1 + side * discs, barrels + side * discs,
                           width);
    }
    /* One connection is listed twice, as it may be in a user's table. */
    detector.connections[detector.connection_count++] = detector.connections[0];
    for (size_t line = 0; line < REFERENCE_WIDTHS; line++) {
        const float least = 0.3F * (float)line;
        memcpy(detector.widths[line],
               (float[]){least - 0.6F, line % 5 ? least + 1 : -1, least - 1, least + 3},
               sizeof *detector.widths);
    }
    return detector;
}

static void add_table(hepcl_conditions *conditions, const char *record, const hepcl_column *columns,
                      size_t count, size_t rows)
{
    hepcl_table *view = NULL;
    hepcl_payload *payload = NULL;
    OK(hepcl_table_view(columns, count, rows, &view, &error));
    OK(hepcl_payload_create(view, &payload, &error));
    OK(hepcl_conditions_add(conditions, record, 0, HEPCL_UNTIL_NEXT, payload, &error));
}

/* clang-format off */
#define MEMBER(array, name, type) {#name, HEPCL_##type, &(array)->name, sizeof *(array), 1}
#define WIDTH(name, index) {name, HEPCL_F32, &detector->widths[0][index], sizeof *detector->widths, 1}
/* clang-format on */

hepcl_conditions *conditions_of(const reference_detector *detector)
{
    const reference_layer *layer = detector->layers;
    const reference_connection *pair = detector->connections;
    const hepcl_column layers[] = {MEMBER(layer, volume_id, U32), MEMBER(layer, layer_id, U32),
                                   MEMBER(layer, gbts_id, U32),   MEMBER(layer, type, U32),
                                   MEMBER(layer, ref_coord, F32), MEMBER(layer, min_bound, F32),
                                   MEMBER(layer, max_bound, F32)};
    const hepcl_column connections[] = {MEMBER(pair, src, U32), MEMBER(pair, dst, U32),
                                        MEMBER(pair, etaBinWidth, F32)};
    const hepcl_column widths[] = {WIDTH("minTau", 0), WIDTH("maxTau", 1),
                                   WIDTH("minTauNearEdge", 2), WIDTH("maxTauNearEdge", 3)};
    hepcl_conditions *conditions = NULL;
    OK(hepcl_conditions_create(&conditions, &error));
    add_table(conditions, "layers", layers, HEPCL_LENGTH(layers), detector->layer_count);
    add_table(conditions, "connections", connections, HEPCL_LENGTH(connections),
              detector->connection_count);
    add_table(conditions, "clusterWidths", widths, HEPCL_LENGTH(widths), REFERENCE_WIDTHS);
    return conditions;
}

/* Writes the track's hits from `next` on, and returns the place after the last. Each layer that the
   track crosses has a hit with the probability `share`, and a few hits come twice. */
static reference_point *add_track(random_source *random, const reference_detector *detector,
                                  const helix *track, double share, reference_point *next)
{
    for (const reference_layer *layer = detector->layers;
         layer < detector->layers + detector->layer_count; layer++) {
        const double place = layer->ref_coord + random_uniform(random, -1, 1);
        const double path =
            layer->type ? helix_path_to_z(track, place) : helix_path_to_radius(track, place);
        if (!(path > 0 && path < 2000) || random_uniform(random, 0, 1) > share) continue;
        const helix at = helix_moved(track, path);
        const double along = layer->type ? hypot(at.x, at.y) : at.z;
        if (along < layer->min_bound - 5 || along > layer->max_bound + 5) continue;
        *next++ = (reference_point){(float)(at.x + random_normal(random, 0.05)),
                                    (float)(at.y + random_normal(random, 0.05)),
                                    (float)(at.z + random_normal(random, 0.15)),
                                    (float)(layer->type ? random_uniform(random, 0, 0.4)
                                                        : 0.06 + fabs(track->cot_theta) / 6),
                                    (float)random_uniform(random, -10, 10),
                                    layer->volume_id,
                                    layer->layer_id};
        if (random_uniform(random, 0, 1) < 0.04) next[0] = next[-1], next++;
    }
    return next;
}

size_t random_points(random_source *random, const reference_detector *detector, size_t tracks,
                     double most_eta, reference_point *out)
{
    reference_point *next = out;
    for (size_t i = 0; i < 2 * tracks; i++) {
        const helix track = {.z = random_normal(random, 50),
                             .phi = M_PI + random_uniform(random, -0.2, 0.2),
                             .cot_theta = sinh(random_uniform(random, -most_eta, most_eta)),
                             .pt = 1 / random_uniform(random, 0.1, 1.3),
                             .charge_field = i % 4 < 2 ? 6e-4 : -6e-4};
        next = add_track(random, detector, &track, i % 2 ? 0.2 : 0.98, next);
    }
    /* One hit lies on a layer that the detector lacks. Then all hits are shuffled. */
    *next++ = (reference_point){.x = 50, .volume_id = 9};
    for (reference_point *point = out + 1; point < next; point++) {
        reference_point *other = out + (size_t)random_uniform(random, 0, (double)(point - out + 1));
        const reference_point moved = *point;
        *point = *other;
        *other = moved;
    }
    return (size_t)(next - out);
}

hepcl_table *view_of_points(const reference_point *points, size_t count)
{
    const hepcl_column columns[] = {MEMBER(points, x, F32),
                                    MEMBER(points, y, F32),
                                    MEMBER(points, z, F32),
                                    MEMBER(points, volume_id, U32),
                                    MEMBER(points, layer_id, U32),
                                    MEMBER(points, cluster_width, F32),
                                    MEMBER(points, local_position_y, F32)};
    hepcl_table *view = NULL;
    OK(hepcl_table_view(columns, HEPCL_LENGTH(columns), count, &view, &error));
    return view;
}

hepcl_status try_gbts(const rig *test_rig, hepcl_conditions *conditions, hepcl_table *hits,
                      uint64_t max_work, gbts_result *out)
{
    const hepcl_output outputs[] = {{.name = "seeds"}, {.name = "edges"}, {.name = "links"}};
    const hepcl_job_options options = {.size = sizeof options,
                                       .outputs = outputs,
                                       .output_count = 3,
                                       .conditions = conditions,
                                       .max_work = max_work};
    hepcl_job *job = NULL;
    HEPCL_TRY(hepcl_job_submit(test_rig->queue, test_rig->processor, hits, &options, &job, &error));
    const hepcl_status status = hepcl_job_result(job, "seeds", &out->seeds, &error);
    if (status == HEPCL_OK) {
        OK(hepcl_job_result(job, "edges", &out->edges, &error));
        OK(hepcl_job_result(job, "links", &out->links, &error));
        out->edge_count = counter_named(job, "edges");
        out->link_count = counter_named(job, "links");
        out->candidates = counter_named(job, "candidates");
    }
    hepcl_job_release(job);
    return status;
}

gbts_result run_gbts(const rig *test_rig, hepcl_conditions *conditions, hepcl_table *hits)
{
    gbts_result result = {0};
    OK(try_gbts(test_rig, conditions, hits, 0, &result));
    return result;
}

bool same_result(gbts_result a, gbts_result b)
{
    return same_bytes(a.seeds, b.seeds) && same_bytes(a.edges, b.edges) &&
           same_bytes(a.links, b.links) && a.edge_count == b.edge_count &&
           a.candidates == b.candidates;
}
