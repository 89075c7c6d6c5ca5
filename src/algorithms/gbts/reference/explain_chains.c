#include "algorithms/gbts/reference/explain.h"

/* Far more than a looping particle takes. */
enum { MOST_STEPS = 20000000 };

typedef struct chain_search {
    const gbts_model *m;
    const linked_graph *graph;
    const track *lost;
    plain_edge edges[MOST_SEED_HITS];
    verdict best;
    size_t steps;
} chain_search;

static bool is_in_graph(const linked_graph *graph, const plain_edge *edge)
{
    for (size_t i = first_not_below(graph->inner, graph->edge_count, edge->inner);
         i < graph->edge_count && graph->inner[i] == edge->inner; i++)
        if (graph->outer[i] == edge->outer) return true;
    return false;
}

static bool is_continuation(const linked_graph *graph, size_t edge)
{
    for (size_t i = 0; i < graph->link_count; i++)
        if (graph->inner_edge[i] == edge) return true;
    return false;
}

/* NaN if no edge from its outer node continues another. */
static double gate_distance(const gbts_model *m, const linked_graph *graph, const plain_edge *edge)
{
    double least = NAN;
    for (size_t i = first_not_below(graph->inner, graph->edge_count, edge->outer);
         i < graph->edge_count && graph->inner[i] == edge->outer; i++) {
        plain_edge next;
        make_edge(m, edge->outer, graph->outer[i], &next, NULL);
        if (is_continuation(graph, i)) least = fmin(least, fabs(next.z0 - edge->z0));
    }
    return least;
}

/* The gate and the precut depend on the edges of other hits, so the graph tells of them. An edge
   that they drop can leave its neighbour without a link, and so out of the graph too. */
static void test_in_graph(const chain_search *own, verdict *tried)
{
    const gbts_model *m = own->m;
    objections *why = &tried->why;
    bool is_whole = true;
    for (size_t i = 0; i + 1 < tried->hits.count; i++) {
        const plain_edge *edge = &own->edges[i];
        if (is_in_graph(own->graph, edge)) continue;
        is_whole = false;
        turn_to(why, (concerned_hits){{edge->inner, edge->outer}, 2});
        const uint32_t id = m->nodes[edge->inner].layer->gbts_id;
        if (m->matchBeforeCreate != 0 && is_listed_in(m, "precutLayers", id) &&
            i + 2 < tried->hits.count)
            holds(why, GBTS_PRECUT, slopes_agree(m, edge, edge + 1, m->tauRatioPrecut),
                  slope_change(edge, edge + 1), m->tauRatioPrecut);
        if (why->raised || !is_listed_in(m, "gateLayers", id)) continue;
        const double distance = gate_distance(m, own->graph, edge);
        if (isnan(distance)) holds(why, GBTS_GATE_CLOSED, false, NAN, NAN);
        else holds(why, GBTS_GATE, false, distance, m->z0Resolution);
    }
    holds(why, GBTS_ROUNDING, is_whole || why->raised, NAN, NAN);
}

/* Returns false if the hit cannot follow at all. */
static bool extend(chain_search *own, verdict *tried, uint32_t row)
{
    const gbts_model *m = own->m;
    const size_t before = tried->hits.count++;
    tried->hits.rows[before] = row;
    takes_part(m, row, &tried->why);
    const plain_layer *layer = m->nodes[row].layer;
    for (size_t i = 0; layer && i < before; i++)
        if (m->nodes[tried->hits.rows[i]].layer == layer) return false;
    if (!layer || !before) return layer;
    const uint32_t last = tried->hits.rows[before - 1];
    plain_edge *edge = &own->edges[before - 1];
    make_edge(m, last, row, edge, &tried->why);
    holds(&tried->why, GBTS_CONNECTIONS, are_connected(m, m->nodes[last].layer, layer), NAN, NAN);
    if (before > 1) are_linked(m, edge - 1, edge, &tried->why);
    return true;
}

/* More hits only add objections, so a start that is no nearer than the best is given up. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void search(chain_search *own, const verdict *start, size_t next)
{
    for (; next < own->lost->count && own->steps++ < MOST_STEPS; next++) {
        verdict tried = *start;
        if (!extend(own, &tried, own->lost->rows[next])) continue;
        const bool is_complete = (double)tried.hits.count > own->m->minLevel;
        if (is_complete && !tried.why.raised) test_in_graph(own, &tried);
        if (own->best.hits.count && !is_nearer(&tried.why, &own->best.why)) continue;
        if (is_complete) own->best = tried;
        else search(own, &tried, next + 1);
    }
}

static void object_to_layers(const gbts_model *m, track *lost)
{
    hit_chain *hits = &lost->outcome.hits;
    for (size_t i = 0; i < lost->count; i++) {
        const plain_layer *layer = m->nodes[lost->rows[i]].layer;
        bool is_new = layer;
        for (size_t k = 0; k < hits->count; k++) is_new &= m->nodes[hits->rows[k]].layer != layer;
        if (is_new) hits->rows[hits->count++] = lost->rows[i];
        if (!layer) takes_part(m, lost->rows[i], &lost->outcome.why);
    }
    turn_to(&lost->outcome.why, (concerned_hits){0});
    holds(&lost->outcome.why, GBTS_FEW_LAYERS, false, fmax((double)hits->count - 1, 0),
          m->minLevel);
}

hepcl_status explain_by_chains(const gbts_model *m, const linked_graph *graph, track *lost,
                               hit_chain *out, hepcl_error *err)
{
    chain_search own = {.m = m, .graph = graph, .lost = lost};
    search(&own, &(verdict){0}, 0);
    if (own.steps >= MOST_STEPS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                          "a track of %zu hits is past the limit of %d chains to try", lost->count,
                          MOST_STEPS);
    if (!own.best.hits.count) object_to_layers(m, lost);
    else if (own.best.why.raised) lost->outcome = own.best;
    else *out = own.best.hits;
    return HEPCL_OK;
}
