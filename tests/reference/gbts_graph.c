/* Builds an event's graph by trying every pair of hits, and then every pair of edges. */
#include "reference/gbts.h"

#include <stdlib.h>

static int cell_of(const reference_gbts *seeder, double z, bool limited)
{
    const interval beam = beam_range(&seeder->model);
    const double place = 16 / (beam.high - beam.low + 1e-6) * (z - beam.low);
    return (int)(limited ? fmin(fmax(place, 0), 15) : fmin(fmax(place, -9), 99));
}

static bool passes_gate_and_precut(const reference_gbts *seeder, const reference_edge *edge,
                                   uint32_t id)
{
    const double tolerance = seeder->model.z0Resolution + seeder->model.slack * 1e-3;
    bool open = !is_listed_in(&seeder->model, "gateLayers", id);
    bool matched =
        !seeder->model.matchBeforeCreate || !is_listed_in(&seeder->model, "precutLayers", id);
    size_t onward = 0;
    for (const reference_edge *next = seeder->edges; next < seeder->edges + seeder->edge_count;
         next++) {
        if (next->inner != edge->outer) continue;
        onward++;
        matched |= slopes_agree(&seeder->model, edge, next, seeder->model.tauRatioPrecut);
        const int cell = seeder->is_continuation[next - seeder->edges]
                             ? cell_of(seeder, next->z0 + seeder->model.slack * 1e-3, true)
                             : -99;
        open |= cell == cell_of(seeder, edge->z0, true) ||
                cell == cell_of(seeder, edge->z0 - tolerance, false) ||
                cell == cell_of(seeder, edge->z0 + tolerance, false);
    }
    return open && (matched || onward <= 2);
}

static void try_edge(reference_gbts *seeder, uint32_t inner, uint32_t outer)
{
    reference_edge edge;
    if (!make_edge(&seeder->model, inner, outer, &edge, NULL) ||
        !passes_gate_and_precut(seeder, &edge, seeder->model.nodes[inner].layer->gbts_id))
        return;
    if (seeder->edge_count == REFERENCE_EDGES) abort();
    const uint32_t index = (uint32_t)seeder->edge_count++;
    seeder->edges[index] = edge;
    seeder->levels[index] = 1;
    seeder->is_continuation[index] = false;
    for (uint32_t next = 0; next < index; next++) {
        if (seeder->edges[next].inner != outer ||
            !are_linked(&seeder->model, &edge, &seeder->edges[next], NULL))
            continue;
        if (seeder->link_count == REFERENCE_LINKS) abort();
        seeder->links[seeder->link_count++] = (reference_link){next, index};
        seeder->is_continuation[index] = true;
    }
}

static const hepcl_table *table_of(hepcl_conditions *detector, const char *record)
{
    hepcl_payload *payload = NULL;
    if (hepcl_conditions_find(detector, record, 0, &payload, NULL) != HEPCL_OK) abort();
    const hepcl_table *table = hepcl_payload_table(payload);
    hepcl_payload_release(payload);
    return table;
}

void reference_make_graph(reference_gbts *seeder, const hepcl_settings *settings,
                          hepcl_conditions *detector, const reference_point *points, size_t count)
{
    gbts_model *model = &seeder->model;
    gbts_model_free(model);
    *model = (gbts_model){settings, table_of(detector, "layers"), table_of(detector, "connections"),
                          table_of(detector, "clusterWidths"), model->slack};
    if (gbts_model_fill(model, points, NULL, count, NULL) != HEPCL_OK) abort();
    seeder->edge_count = seeder->link_count = 0;
    for (size_t i = model->layer_count; i--;)
        for (const reference_layer *inner = &model->layers[i], *outer = inner + 1;
             outer < model->layers + model->layer_count; outer++) {
            if (!are_connected(model, inner, outer)) continue;
            for (uint32_t a = 0; a < count; a++)
                for (uint32_t b = 0;
                     model->nodes[a].takes_part && model->nodes[a].layer == inner && b < count; b++)
                    if (model->nodes[b].takes_part && model->nodes[b].layer == outer)
                        try_edge(seeder, a, b);
        }
    /* Links were made from the outside in, so in reverse an inner edge's level is final when read.
     */
    for (size_t i = seeder->link_count; i--;) {
        int *level = &seeder->levels[seeder->links[i].outer_edge];
        *level = (int)fmax(*level, fmin(seeder->levels[seeder->links[i].inner_edge] + 1, 16));
    }
}
