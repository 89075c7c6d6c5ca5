#include "algorithms/gbts/reference/explain.h"

/* The paths from one edge, the head. */
typedef struct path_search {
    const inquiry *asked;
    const gbts_model *m;
    const linked_graph *graph;
    track *lost;
    hit_chain path; /* filled from the outside in */
    hit_chain own_best;
    double own_score, other_score; /* the best of those that pass the filter */
} path_search;

static void consider(path_search *own)
{
    verdict tried = {.hits = own->path};
    double score = 0;
    const bool passes =
        passes_filter(own->m, tried.hits.rows, tried.hits.count, &score, &tried.why);
    const size_t owner = matched_track(own->asked, &tried.hits);
    if (owner == NONE || &own->asked->event->tracks[owner] != own->lost) {
        if (passes) own->other_score = fmax(own->other_score, score);
    } else if (!passes) {
        offer_verdict(own->lost, &tried);
    } else if (score > own->own_score) {
        own->own_score = score;
        own->own_best = tried.hits;
    }
}

/* An edge of level n is continued by those of level n - 1, and its inner node is a path's nth hit.
 */
static void follow(path_search *own, size_t edge) /* NOLINT(misc-no-recursion) */
{
    const linked_graph *graph = own->graph;
    const uint8_t level = graph->level[edge];
    own->path.rows[level - 1] = graph->inner[edge];
    if (level == 1) consider(own);
    for (size_t i = first_not_below(graph->outer_edge, graph->link_count, edge);
         i < graph->link_count && graph->outer_edge[i] == edge; i++)
        if (graph->level[graph->inner_edge[i]] == level - 1) follow(own, graph->inner_edge[i]);
}

void explain_by_paths(const inquiry *asked, const gbts_model *m, const linked_graph *graph,
                      track *lost, const hit_chain *linked)
{
    const size_t index = (size_t)(lost - asked->event->tracks);
    const uint32_t *last = &linked->rows[linked->count - 2];
    size_t level_of_linked = 0;
    for (size_t head = 0; head < graph->edge_count; head++) {
        const uint32_t inner = graph->inner[head], outer = graph->outer[head];
        const uint8_t level = graph->level[head];
        if (level < m->minLevel || asked->track_of[inner] != index ||
            asked->track_of[outer] != index)
            continue;
        if (inner == last[0] && outer == last[1]) level_of_linked = level;
        path_search own = {asked,
                           m,
                           graph,
                           lost,
                           .path.count = level + 1U,
                           .own_score = -INFINITY,
                           .other_score = -INFINITY};
        own.path.rows[level] = outer;
        follow(&own, head);
        if (!own.own_best.count) continue;
        verdict beaten = {.hits = own.own_best};
        if (holds(&beaten.why, GBTS_BETTER_PATH, own.own_score > own.other_score, own.own_score,
                  own.other_score))
            holds(&beaten.why, GBTS_ROUNDING, false, NAN, NAN);
        offer_verdict(lost, &beaten);
    }
    if (!is_undecided(lost)) return;
    lost->outcome.hits = *linked;
    holds(&lost->outcome.why, GBTS_LONGER_CHAIN, false, (double)linked->count,
          (double)level_of_linked + 1);
}
