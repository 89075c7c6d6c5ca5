/* Searches a lost track's hits for the chain of edges that comes nearest to passing every cut. */
#include "algorithms/gbts/reference/explain.h"

/* This is far more than even the many hits of a looping particle need. */
enum { MOST_STEPS = 20000000 };

typedef struct chain_search {
    const gbts_model *model;
    const linked_graph *graph;
    const track *lost;
    reference_edge edges[MOST_SEED_HITS];
    verdict best;
    size_t steps;
} chain_search;

static bool is_in_graph(const linked_graph *graph, const reference_edge *edge)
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

/* The least distance in z0 to an edge from its outer node that continues another; NaN if none does.
 */
static double gate_distance(const gbts_model *model, const linked_graph *graph,
                            const reference_edge *edge)
{
    double least = NAN;
    for (size_t i = first_not_below(graph->inner, graph->edge_count, edge->outer);
         i < graph->edge_count && graph->inner[i] == edge->outer; i++) {
        reference_edge next;
        make_edge(model, edge->outer, graph->outer[i], &next, NULL);
        if (is_continuation(graph, i)) least = fmin(least, fabs(next.z0 - edge->z0));
    }
    return least;
}

/* The gate and the precut depend on the edges of other hits, so the graph tells of them. An edge
   that they drop can leave its neighbour without a link, and so out of the graph too. */
static void test_in_graph(const chain_search *search, verdict *tried)
{
    const gbts_model *model = search->model;
    objections *why = &tried->why;
    bool is_whole = true;
    for (size_t i = 0; i + 1 < tried->hits.count; i++) {
        const reference_edge *edge = &search->edges[i];
        if (is_in_graph(search->graph, edge)) continue;
        is_whole = false;
        turn_to(why, (concerned_hits){{edge->inner, edge->outer}, 2});
        const uint32_t id = model->nodes[edge->inner].layer->gbts_id;
        if (model->matchBeforeCreate != 0 && is_listed_in(model, "precutLayers", id) &&
            i + 2 < tried->hits.count)
            holds(why, GBTS_PRECUT, slopes_agree(model, edge, edge + 1, model->tauRatioPrecut),
                  slope_change(edge, edge + 1), model->tauRatioPrecut);
        if (why->raised || !is_listed_in(model, "gateLayers", id)) continue;
        const double distance = gate_distance(model, search->graph, edge);
        if (isnan(distance)) holds(why, GBTS_GATE_CLOSED, false, NAN, NAN);
        else holds(why, GBTS_GATE, false, distance, model->z0Resolution);
    }
    holds(why, GBTS_ROUNDING, is_whole || why->raised, NAN, NAN);
}

/* Appends a hit, and notes what objects to that. Returns false if the hit is on no layer, or on
   one that the chain has. */
static bool extend(chain_search *search, verdict *tried, uint32_t row)
{
    const gbts_model *model = search->model;
    const size_t before = tried->hits.count++;
    tried->hits.rows[before] = row;
    takes_part(model, row, &tried->why);
    const reference_layer *layer = model->nodes[row].layer;
    for (size_t i = 0; layer && i < before; i++)
        if (model->nodes[tried->hits.rows[i]].layer == layer) return false;
    if (!layer || !before) return layer;
    const uint32_t last = tried->hits.rows[before - 1];
    reference_edge *edge = &search->edges[before - 1];
    make_edge(model, last, row, edge, &tried->why);
    holds(&tried->why, GBTS_CONNECTIONS, are_connected(model, model->nodes[last].layer, layer), NAN,
          NAN);
    if (before > 1) are_linked(model, edge - 1, edge, &tried->why);
    return true;
}

/* More hits only add objections, so a start that is no nearer than the best is given up. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void search_on(chain_search *search, const verdict *start, size_t next)
{
    for (; next < search->lost->count && search->steps++ < MOST_STEPS; next++) {
        verdict tried = *start;
        if (!extend(search, &tried, search->lost->rows[next])) continue;
        const bool is_complete = (double)tried.hits.count > search->model->minLevel;
        if (is_complete && !tried.why.raised) test_in_graph(search, &tried);
        if (search->best.hits.count && !is_nearer(&tried.why, &search->best.why)) continue;
        if (is_complete) search->best = tried;
        else search_on(search, &tried, next + 1);
    }
}

static void object_to_layers(const gbts_model *model, track *lost)
{
    hit_chain *hits = &lost->outcome.hits;
    for (size_t i = 0; i < lost->count; i++) {
        const reference_layer *layer = model->nodes[lost->rows[i]].layer;
        bool is_new = layer;
        for (size_t k = 0; k < hits->count; k++)
            is_new &= model->nodes[hits->rows[k]].layer != layer;
        if (is_new) hits->rows[hits->count++] = lost->rows[i];
        if (!layer) takes_part(model, lost->rows[i], &lost->outcome.why);
    }
    turn_to(&lost->outcome.why, (concerned_hits){0});
    holds(&lost->outcome.why, GBTS_FEW_LAYERS, false, fmax((double)hits->count - 1, 0),
          model->minLevel);
}

hepcl_status explain_by_chains(const gbts_model *model, const linked_graph *graph, track *lost,
                               hit_chain *out, hepcl_error *err)
{
    chain_search search = {.model = model, .graph = graph, .lost = lost};
    search_on(&search, &(verdict){0}, 0);
    if (search.steps >= MOST_STEPS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                          "a track of %zu hits is past the limit of %d chains to try", lost->count,
                          MOST_STEPS);
    if (!search.best.hits.count) object_to_layers(model, lost);
    else if (search.best.why.raised) lost->outcome = search.best;
    else *out = search.best.hits;
    return HEPCL_OK;
}
