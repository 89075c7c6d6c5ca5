/* The steps that explain a track which GBTS has lost. */
#ifndef HEPCL_GBTS_REFERENCE_EXPLAIN_H
#define HEPCL_GBTS_REFERENCE_EXPLAIN_H

#include "algorithms/gbts/reference/gbts.h"
#include "validation/inquiry.h"

/* The device's graph of linked edges. */
typedef struct linked_graph {
    const uint32_t *inner, *outer, *outer_edge, *inner_edge;
    const uint8_t *level;
    size_t edge_count, link_count;
} linked_graph;

/* The first place in a sorted list whose value is not below the one given. */
static inline size_t first_not_below(const uint32_t *sorted, size_t count, size_t value)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = (low + count) / 2;
        if (sorted[middle] < value) low = middle + 1;
        else count = middle;
    }
    return low;
}

/* explain_chains.c: tries each chain of minLevel edges through the track's hits. If a
   whole chain is in the graph, the track stays undecided, and *out is that chain. */
hepcl_status explain_by_chains(const gbts_model *model, const linked_graph *graph, track *lost,
                               hit_chain *out, hepcl_error *err);

/* explain_paths.c: follows the graph from each edge that touches the track, as the seeder does. */
void explain_by_paths(const inquiry *asked, const gbts_model *model, const linked_graph *graph,
                      track *lost, const hit_chain *linked);

#endif
