/* Explains a track whose edges are in the graph, by the filter's cuts or by a better path. */
#include "algorithms/gbts/reference/explain.h"

/* The paths from one edge, the head. */
typedef struct path_search {
    const inquiry *asked;
    const gbts_model *model;
    const linked_graph *graph;
    track *lost;
    hit_chain path; /* filled from the outside in */
    hit_chain best_match;
    double match_score, other_score; /* the best that pass the filter: of this track, of others */
} path_search;

static void consider(path_search *search)
{
    verdict tried = {.hits = search->path};
    double score = 0;
    const bool passes =
        passes_filter(search->model, tried.hits.rows, tried.hits.count, &score, &tried.why);
    const size_t owner = matched_track(search->asked, &tried.hits);
    if (owner == NONE || &search->asked->event->tracks[owner] != search->lost) {
        if (passes) search->other_score = fmax(search->other_score, score);
    } else if (!passes) {
        offer_verdict(search->lost, &tried);
    } else if (score > search->match_score) {
        search->match_score = score;
        search->best_match = tried.hits;
    }
}

/* An edge of level n continues in those of level n - 1. Its inner node is a path's nth hit. */
static void follow(path_search *search, size_t edge) /* NOLINT(misc-no-recursion) */
{
    const linked_graph *graph = search->graph;
    const uint8_t level = graph->level[edge];
    search->path.rows[level - 1] = graph->inner[edge];
    if (level == 1) consider(search);
    for (size_t i = first_not_below(graph->outer_edge, graph->link_count, edge);
         i < graph->link_count && graph->outer_edge[i] == edge; i++)
        if (graph->level[graph->inner_edge[i]] == level - 1) follow(search, graph->inner_edge[i]);
}

void explain_by_paths(const inquiry *asked, const gbts_model *model, const linked_graph *graph,
                      track *lost, const hit_chain *linked)
{
    const size_t index = (size_t)(lost - asked->event->tracks);
    const uint32_t *last = &linked->rows[linked->count - 2];
    size_t level_of_linked = 0;
    for (size_t head = 0; head < graph->edge_count; head++) {
        const uint32_t inner = graph->inner[head], outer = graph->outer[head];
        const uint8_t level = graph->level[head];
        if (level < model->minLevel || asked->track_of[inner] != index ||
            asked->track_of[outer] != index)
            continue;
        if (inner == last[0] && outer == last[1]) level_of_linked = level;
        path_search search = {asked,
                              model,
                              graph,
                              lost,
                              .path.count = level + 1U,
                              .match_score = -INFINITY,
                              .other_score = -INFINITY};
        search.path.rows[level] = outer;
        follow(&search, head);
        if (!search.best_match.count) continue;
        verdict beaten = {.hits = search.best_match};
        if (holds(&beaten.why, GBTS_BETTER_PATH, search.match_score > search.other_score,
                  search.match_score, search.other_score))
            holds(&beaten.why, GBTS_ROUNDING, false, NAN, NAN);
        offer_verdict(lost, &beaten);
    }
    if (!is_undecided(lost)) return;
    lost->outcome.hits = *linked;
    holds(&lost->outcome.why, GBTS_LONGER_CHAIN, false, (double)linked->count,
          (double)level_of_linked + 1);
}
