#include "reference/gbts.h"

#include <stdlib.h>

static int cell_of(const plain_gbts *own, double z, bool limited)
{
    const interval beam = beam_range(&own->model);
    const double place = 16 / (beam.high - beam.low + 1e-6) * (z - beam.low);
    return (int)(limited ? fmin(fmax(place, 0), 15) : fmin(fmax(place, -9), 99));
}

static bool passes_gate_and_precut(const plain_gbts *own, const plain_edge *edge, uint32_t id)
{
    const double tolerance = own->model.z0Resolution + own->model.slack * 1e-3;
    bool open = !is_listed_in(&own->model, "gateLayers", id);
    bool matched = !own->model.matchBeforeCreate || !is_listed_in(&own->model, "precutLayers", id);
    size_t onward = 0;
    for (const plain_edge *next = own->edges; next < own->edges + own->edge_count; next++) {
        if (next->inner != edge->outer) continue;
        onward++;
        matched |= slopes_agree(&own->model, edge, next, own->model.tauRatioPrecut);
        const int cell = own->is_continuation[next - own->edges]
                             ? cell_of(own, next->z0 + own->model.slack * 1e-3, true)
                             : -99;
        open |= cell == cell_of(own, edge->z0, true) ||
                cell == cell_of(own, edge->z0 - tolerance, false) ||
                cell == cell_of(own, edge->z0 + tolerance, false);
    }
    return open && (matched || onward <= 2);
}

static void try_edge(plain_gbts *own, uint32_t inner, uint32_t outer)
{
    plain_edge edge;
    if (!make_edge(&own->model, inner, outer, &edge, NULL) ||
        !passes_gate_and_precut(own, &edge, own->model.nodes[inner].layer->gbts_id))
        return;
    if (own->edge_count == PLAIN_EDGES) abort();
    const uint32_t index = (uint32_t)own->edge_count++;
    own->edges[index] = edge;
    own->levels[index] = 1;
    own->is_continuation[index] = false;
    for (uint32_t next = 0; next < index; next++) {
        if (own->edges[next].inner != outer ||
            !are_linked(&own->model, &edge, &own->edges[next], NULL))
            continue;
        if (own->link_count == PLAIN_LINKS) abort();
        own->links[own->link_count++] = (plain_link){next, index};
        own->is_continuation[index] = true;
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

void plain_make_graph(plain_gbts *own, const hepcl_settings *settings, hepcl_conditions *detector,
                      const plain_point *points, size_t count)
{
    gbts_model *m = &own->model;
    gbts_model_free(m);
    *m = (gbts_model){settings, table_of(detector, "layers"), table_of(detector, "connections"),
                      table_of(detector, "clusterWidths"), m->slack};
    if (gbts_model_fill(m, points, NULL, count, NULL) != HEPCL_OK) abort();
    own->edge_count = own->link_count = 0;
    for (size_t i = m->layer_count; i--;)
        for (const plain_layer *inner = &m->layers[i], *outer = inner + 1;
             outer < m->layers + m->layer_count; outer++) {
            if (!are_connected(m, inner, outer)) continue;
            for (uint32_t a = 0; a < count; a++)
                for (uint32_t b = 0;
                     m->nodes[a].takes_part && m->nodes[a].layer == inner && b < count; b++)
                    if (m->nodes[b].takes_part && m->nodes[b].layer == outer) try_edge(own, a, b);
        }
    /* Links were made from the outside in. */
    for (size_t i = own->link_count; i--;) {
        int *level = &own->levels[own->links[i].outer_edge];
        *level = (int)fmax(*level, fmin(own->levels[own->links[i].inner_edge] + 1, 16));
    }
}
