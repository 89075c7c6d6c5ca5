#include "reference/gbts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GET(key) hepcl_settings_get(own->settings, key)

/* The covariance of the parabola cancels by six digits in its first steps. */
#define QUALITY_ROUNDING 5e-3

typedef struct kalman {
    double state[3], covariance[3][3];
} kalman;

/* Moves on by `step`, takes in a measurement, and returns its chi2. A line has no third term. */
static double advance(kalman *own, double step, double measured, double sigma)
{
    const double transport[3][3] = {{1, step, step * step / 2}, {0, 1, step}, {0, 0, 1}};
    kalman moved = {0};
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++) {
            moved.state[i] += transport[i][k] * own->state[k];
            for (int j = 0; j < 3; j++)
                for (int m = 0; m < 3; m++)
                    moved.covariance[i][j] +=
                        transport[i][k] * own->covariance[k][m] * transport[j][m];
        }
    const double residual = measured - moved.state[0],
                 variance = moved.covariance[0][0] + sigma * sigma;
    for (int i = 0; i < 3; i++) {
        own->state[i] = moved.state[i] + moved.covariance[0][i] * residual / variance;
        for (int j = 0; j < 3; j++)
            own->covariance[i][j] =
                moved.covariance[i][j] - moved.covariance[0][i] * moved.covariance[0][j] / variance;
    }
    return residual * residual / variance;
}

typedef struct chain {
    uint32_t edges[16];
    size_t length;
    double score;
} chain;

static bool passes_filter(const plain_gbts *own, chain *path)
{
    const plain_node *a = &own->nodes[own->edges[*path->edges].inner],
                     *b = &own->nodes[own->edges[*path->edges].outer];
    const double angle = atan2(a->y - b->y, a->x - b->x), c = cos(angle), s = sin(angle),
                 loose = 1 + 3e-3 * own->slack;
    kalman across = {{b->y * c - b->x * s}, {{0.25}, {0, 0.001}, {0, 0, 0.001}}};
    kalman along = {{b->z, (a->z - b->z) / (a->r - b->r)}, {{1.5}, {0, 0.001}}};
    path->score = 0;
    for (size_t i = 0; i < path->length; i++, b = a) {
        a = &own->nodes[own->edges[path->edges[i]].inner];
        const double t = along.state[1],
                     thickness = (1 + t * t) / (own->detector->layers[b->layer].type ? t * t : 1);
        const double scattering = GET("radLen") * thickness *
                                  pow(GET("sigmaMS") * across.state[2] / GET("maxCurvature"), 2);
        across.covariance[1][1] += scattering;
        along.covariance[1][1] += scattering;
        const double chi2_x = advance(&across, (a->x - b->x) * c + (a->y - b->y) * s,
                                      a->y * c - a->x * s, GET("sigmaX"));
        const double chi2_y =
            advance(&along, a->r - b->r, a->z,
                    GET("sigmaY") * (own->detector->layers[a->layer].type ? t : 1));
        path->score += GET("addHit") - GET("weightX") * chi2_x - GET("weightY") * chi2_y;
        if (!(chi2_x <= loose * GET("maxDChi2X") && chi2_y <= loose * GET("maxDChi2Y") &&
              fabs(across.state[2]) <= loose * GET("maxCurvature") &&
              fabs(along.state[0] - a->r * along.state[1]) <= GET("maxZ0") + 0.01 * own->slack))
            return false;
    }
    return true;
}

static plain_seed seed_of(const plain_gbts *own, const chain *path)
{
    plain_seed seed = {.quality = -path->score / (double)(path->length + 1),
                       .hits = path->length + 1};
    for (size_t i = 0; i < path->length; i++)
        seed.rows[i] = own->edges[path->edges[path->length - 1 - i]].inner;
    seed.rows[path->length] = own->edges[*path->edges].outer;
    return seed;
}

static int compare_rows(const plain_seed *a, const plain_seed *b)
{
    for (size_t i = 0; i < a->hits && i < b->hits; i++)
        if (a->rows[i] != b->rows[i]) return a->rows[i] < b->rows[i] ? -1 : 1;
    return (a->hits > b->hits) - (a->hits < b->hits);
}

typedef struct search {
    int round, masked_in[PLAIN_EDGES];
    chain best;
    double runner_up; /* the best score below the best */
} search;

static void consider(const plain_gbts *own, search *state, chain path)
{
    if (!passes_filter(own, &path)) return;
    const plain_seed seed = seed_of(own, &path),
                     best = state->best.length ? seed_of(own, &state->best) : seed;
    if (path.score != state->best.score)
        state->runner_up = fmax(state->runner_up, fmin(path.score, state->best.score));
    if (path.score > state->best.score ||
        (path.score == state->best.score && compare_rows(&seed, &best) < 0))
        state->best = path;
}

static void follow(const plain_gbts *own, search *state, chain path) /* NOLINT(misc-no-recursion) */
{
    const uint32_t last = path.edges[path.length - 1];
    bool ends = true;
    for (const plain_link *link = own->links; link < own->links + own->link_count; link++) {
        if (link->outer_edge != last || state->masked_in[link->inner_edge] > state->round ||
            own->edges[link->inner_edge].level != own->edges[last].level - 1)
            continue;
        ends = false;
        chain longer = path;
        longer.edges[longer.length++] = link->inner_edge;
        follow(own, state, longer);
    }
    if (ends) consider(own, state, path);
}

static void take_head(plain_gbts *own, search *state, uint32_t head)
{
    state->best = (chain){.score = state->runner_up = -INFINITY};
    follow(own, state, (chain){{head}, 1, 0});
    own->has_near_tie |= state->best.score - state->runner_up < QUALITY_ROUNDING;
    if ((double)state->best.length < GET("minLevel")) return;
    own->seeds[own->seed_count++] = seed_of(own, &state->best);
    if (fabs(log(own->edges[head].slope)) <= GET("edgeMaskMinEta") + 1e-4 * own->slack) return;
    for (size_t i = 0; i < state->best.length; i++)
        if (!state->masked_in[state->best.edges[i]])
            state->masked_in[state->best.edges[i]] = state->round;
}

static int compare_seeds(const void *left, const void *right)
{
    const plain_seed *a = left, *b = right;
    return a->quality != b->quality ? (a->quality < b->quality ? -1 : 1) : compare_rows(a, b);
}

static void remove_clones(plain_gbts *own)
{
    qsort(own->seeds, own->seed_count, sizeof *own->seeds, compare_seeds);
    bool is_owned[PLAIN_HITS] = {false};
    double owners_quality[PLAIN_HITS] = {0};
    size_t kept = 0;
    for (const plain_seed *seed = own->seeds; seed < own->seeds + own->seed_count; seed++) {
        double lost = 0;
        for (const uint32_t *row = seed->rows; row < seed->rows + seed->hits; row++) {
            lost += is_owned[*row];
            if (!is_owned[*row]) owners_quality[*row] = seed->quality;
            is_owned[*row] = true;
            own->has_near_tie |= seed->quality > owners_quality[*row] &&
                                 seed->quality < owners_quality[*row] + QUALITY_ROUNDING;
        }
        if (lost <= GET("hitShareThreshold") * (double)seed->hits) own->seeds[kept++] = *seed;
    }
    own->seed_count = kept;
}

void plain_find_seeds(plain_gbts *own)
{
    static search state;
    memset(&state, 0, sizeof state);
    own->seed_count = 0;
    own->has_near_tie = false;
    for (state.round = 16; state.round >= GET("minLevel"); state.round--)
        for (uint32_t head = 0; head < own->edge_count; head++)
            if (own->edges[head].level == state.round && state.masked_in[head] <= state.round)
                take_head(own, &state, head);
    remove_clones(own);
}
