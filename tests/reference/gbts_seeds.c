/* Fits every path through the graph, keeps the best from each edge, and removes the clones. */
#include "reference/gbts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The covariance of the parabola cancels by six digits in its first steps. */
#define QUALITY_ROUNDING 5e-3

typedef struct chain {
    uint32_t edges[16];
    size_t length;
    double score;
} chain;

static reference_seed seed_of(const reference_gbts *seeder, const chain *path)
{
    reference_seed seed = {.quality = -path->score / (double)(path->length + 1),
                           .hits = path->length + 1};
    for (size_t i = 0; i < path->length; i++)
        seed.rows[i] = seeder->edges[path->edges[path->length - 1 - i]].inner;
    seed.rows[path->length] = seeder->edges[*path->edges].outer;
    return seed;
}

static int compare_rows(const reference_seed *a, const reference_seed *b)
{
    for (size_t i = 0; i < a->hits && i < b->hits; i++)
        if (a->rows[i] != b->rows[i]) return a->rows[i] < b->rows[i] ? -1 : 1;
    return (a->hits > b->hits) - (a->hits < b->hits);
}

typedef struct search {
    int round, masked_in[REFERENCE_EDGES];
    chain best;
    double runner_up; /* the best score below the best */
} search;

static void consider(const reference_gbts *seeder, search *state, chain path)
{
    const reference_seed unscored = seed_of(seeder, &path);
    if (!passes_filter(&seeder->model, unscored.rows, unscored.hits, &path.score, NULL)) return;
    const reference_seed seed = seed_of(seeder, &path),
                         best = state->best.length ? seed_of(seeder, &state->best) : seed;
    if (path.score != state->best.score)
        state->runner_up = fmax(state->runner_up, fmin(path.score, state->best.score));
    if (path.score > state->best.score ||
        (path.score == state->best.score && compare_rows(&seed, &best) < 0))
        state->best = path;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than a chain is long */
static void follow(const reference_gbts *seeder, search *state, chain path)
{
    const uint32_t last = path.edges[path.length - 1];
    bool ends = true;
    for (const reference_link *link = seeder->links; link < seeder->links + seeder->link_count;
         link++) {
        if (link->outer_edge != last || state->masked_in[link->inner_edge] > state->round ||
            seeder->levels[link->inner_edge] != seeder->levels[last] - 1)
            continue;
        ends = false;
        chain longer = path;
        longer.edges[longer.length++] = link->inner_edge;
        follow(seeder, state, longer);
    }
    if (ends) consider(seeder, state, path);
}

static void take_head(reference_gbts *seeder, search *state, uint32_t head)
{
    state->best = (chain){.score = state->runner_up = -INFINITY};
    follow(seeder, state, (chain){{head}, 1, 0});
    seeder->has_near_tie |= state->best.score - state->runner_up < QUALITY_ROUNDING;
    if ((double)state->best.length < seeder->model.minLevel) return;
    seeder->seeds[seeder->seed_count++] = seed_of(seeder, &state->best);
    if (fabs(log(seeder->edges[head].slope)) <=
        seeder->model.edgeMaskMinEta + 1e-4 * seeder->model.slack)
        return;
    for (size_t i = 0; i < state->best.length; i++)
        if (!state->masked_in[state->best.edges[i]])
            state->masked_in[state->best.edges[i]] = state->round;
}

static int compare_seeds(const void *left, const void *right)
{
    const reference_seed *a = left, *b = right;
    return a->quality != b->quality ? (a->quality < b->quality ? -1 : 1) : compare_rows(a, b);
}

static void remove_clones(reference_gbts *seeder)
{
    qsort(seeder->seeds, seeder->seed_count, sizeof *seeder->seeds, compare_seeds);
    bool is_owned[REFERENCE_HITS] = {false};
    double owners_quality[REFERENCE_HITS] = {0};
    size_t kept = 0;
    for (const reference_seed *seed = seeder->seeds; seed < seeder->seeds + seeder->seed_count;
         seed++) {
        double lost = 0;
        for (const uint32_t *row = seed->rows; row < seed->rows + seed->hits; row++) {
            lost += is_owned[*row];
            if (!is_owned[*row]) owners_quality[*row] = seed->quality;
            is_owned[*row] = true;
            seeder->has_near_tie |= seed->quality > owners_quality[*row] &&
                                    seed->quality < owners_quality[*row] + QUALITY_ROUNDING;
        }
        if (lost <= seeder->model.hitShareThreshold * (double)seed->hits)
            seeder->seeds[kept++] = *seed;
    }
    seeder->seed_count = kept;
}

void reference_find_seeds(reference_gbts *seeder)
{
    static search state;
    memset(&state, 0, sizeof state);
    seeder->seed_count = 0;
    seeder->has_near_tie = false;
    for (state.round = 16; state.round >= seeder->model.minLevel; state.round--)
        for (uint32_t head = 0; head < seeder->edge_count; head++)
            if (seeder->levels[head] == state.round && state.masked_in[head] <= state.round)
                take_head(seeder, &state, head);
    remove_clones(seeder);
}
