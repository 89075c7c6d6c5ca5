/* Makes the doublets of a middle, and finds the pairs of them that become candidates. */
#include "algorithms/triplet/reference/triplet.h"

#include "base/array.h"
#include "base/checks.h"

#include <stdlib.h>

static bool points_at_beam(const triplet_model *model, const point *middle, const doublet *d,
                           bool top)
{
    const float impact = top ? model->impactMax : -model->impactMax, g = 1 / middle->r;
    if (fabsf(middle->r * d->y) <= impact * d->x) return true;
    const float v0 = (d->y > 0 ? -impact : impact) * (g * g);
    const float a = (d->v - v0) / (d->u + g), b = v0 + a * g;
    return !(b * b * model->diameter2 > 1 + a * a);
}

static bool passes_in_r_z(const triplet_model *model, const point *middle, float dr, float dz,
                          bool top, objections *why)
{
    const float origin = middle->z * dr - middle->r * dz;
    bool passes = top ? holds_within(why, TRIPLET_DELTA_R_MIN_TOP, dr, model->deltaRMinTop,
                                     model->deltaRMaxTop)
                      : holds_within(why, TRIPLET_DELTA_R_MIN_BOTTOM, dr, model->deltaRMinBottom,
                                     model->deltaRMaxBottom);
    passes &= holds_within(why, TRIPLET_DELTA_Z_MIN, dz, model->deltaZMin, model->deltaZMax);
    passes &= holds(why, TRIPLET_COLLISION_MIN, origin >= model->collisionRegionMin * dr,
                    origin / dr, model->collisionRegionMin);
    passes &= holds(why, TRIPLET_COLLISION_MAX, origin <= model->collisionRegionMax * dr,
                    origin / dr, model->collisionRegionMax);
    return holds(why, TRIPLET_COT_THETA, fabsf(dz) <= model->cotThetaMax * dr, fabsf(dz) / dr,
                 model->cotThetaMax) &&
           passes;
}

bool make_doublet(const triplet_model *model, const point *middle, point *other, bool top,
                  doublet *d, objections *why)
{
    const point *inner = top ? middle : other, *outer = top ? other : middle;
    turn_to(why, (concerned_hits){{inner->row, outer->row}, 2});
    const float dz = outer->z - inner->z;
    bool passes = passes_in_r_z(model, middle, outer->r - inner->r, dz, top, why);
    const float cx = middle->x * (1 / middle->r), cy = middle->y * (1 / middle->r);
    const float dx = other->x - middle->x, dy = other->y - middle->y, q = 1 / (dx * dx + dy * dy);
    *d = (doublet){
        .other = other, .x = dx * cx + dy * cy, .y = dy * cx - dx * cy, .inverse_chord = sqrtf(q)};
    d->u = d->x * q;
    d->v = d->y * q;
    d->c = dz * d->inverse_chord;
    d->error = q * ((middle->given.var_z + other->given.var_z) +
                    d->c * d->c * (middle->given.var_r + other->given.var_r));
    if (!passes && !why) return false;
    passes &= is_doublet_in_time(model, inner, outer, why);
    passes &= points_at_a_vertex(model, middle, d, why);
    if (model->interactionPointCut == 0) return passes;
    const bool is_steep = model->useExtraCuts != 0 && model->inputVertices == 0 && !top &&
                          other->r < 45 && fabsf(d->c) > 1.5F;
    passes &= holds(why, TRIPLET_EXTRA_DOUBLET, !is_steep, NAN, NAN);
    return holds(why, TRIPLET_INTERACTION_POINT, points_at_beam(model, middle, d, top), NAN, NAN) &&
           passes;
}

static int by_slope(const void *left, const void *right)
{
    const doublet *a = left, *b = right;
    if (a->c != b->c) return a->c < b->c ? -1 : 1;
    return a->other->row < b->other->row ? -1 : 1;
}

static size_t list_doublets(const triplet_model *model, const point *middle, bool top, doublet *out)
{
    size_t count = 0;
    for (point *other = model->points; other < model->points + model->count; other++)
        count += other->kept && are_neighbours(model, middle, other, top, NULL) &&
                 make_doublet(model, middle, other, top, &out[count], NULL);
    qsort(out, count, sizeof *out, by_slope);
    return count;
}

hepcl_status find_doublets(const triplet_model *model, middle_search *search, hepcl_error *err)
{
    search->bottoms = malloc(model->count * sizeof *search->bottoms);
    search->tops = malloc(model->count * sizeof *search->tops);
    if (!search->bottoms || !search->tops) return FAIL_HOST_MEMORY(err);
    search->bottom_count = list_doublets(model, search->middle, false, search->bottoms);
    search->top_count = list_doublets(model, search->middle, true, search->tops);
    return HEPCL_OK;
}

/* The inputs of a pair's cuts. For pixels they come from the doublets, and for strips from points
   that are moved along their strips. _b is of the bottom and _t of the top. */
typedef struct pair_geometry {
    float u_b, v_b, u_t, v_t, r, kink, c_product;
} pair_geometry;

/* The allowance grows with the square of sigmaScattering. */
static bool passes_scattering(const triplet_model *model, float kink2, float error, float allowance,
                              objections *why)
{
    return holds(why, TRIPLET_SCATTERING, !(kink2 > error + allowance),
                 model->sigmaScattering * sqrtf((kink2 - error) / allowance),
                 model->sigmaScattering);
}

static pair_class classify(const triplet_model *model, const point *middle, pair_geometry g,
                           candidate *pair)
{
    const doublet *b = pair->bottom, *t = pair->top;
    const float s = 1 + b->c * b->c, kink2 = g.kink * g.kink;
    const float error = t->error + b->error +
                        2 * (g.c_product * middle->given.var_r + middle->given.var_z) *
                            b->inverse_chord * t->inverse_chord;
    const bool is_far =
        !passes_scattering(model, kink2, error, model->kink_at_min_pt * s, pair->why);
    if (!holds(pair->why, TRIPLET_NO_CIRCLE, g.u_t != g.u_b, NAN, NAN))
        return is_far ? FAR : SKIPPED;
    const float slope = (g.v_t - g.v_b) / (g.u_t - g.u_b), offset = g.v_b - slope * g.u_b;
    const float norm = 1 + slope * slope, least_norm = offset * offset * model->diameter2;
    const bool is_soft = !holds(pair->why, TRIPLET_MIN_PT, !(norm < least_norm),
                                model->minPt * sqrtf(norm / least_norm), model->minPt);
    const bool is_kinked = !passes_scattering(
        model, kink2, error, offset * offset / norm * (s * model->kink_per_curvature), pair->why);
    pair->curvature = offset / sqrtf(norm);
    pair->impact = fabsf((slope - offset * g.r) * g.r);
    const bool is_near = holds(pair->why, TRIPLET_IMPACT, pair->impact <= model->impactMax,
                               pair->impact, model->impactMax);
    const bool is_in_time = is_triplet_in_time(model, middle, pair);
    if (is_far) return FAR;
    if (!is_in_time) return SKIPPED;
    if (is_kinked && !is_soft) return KINKED;
    return is_near && !is_soft ? GOOD : SKIPPED;
}

static pair_class classify_pixels(const triplet_model *model, const point *middle, candidate *pair)
{
    const doublet *b = pair->bottom, *t = pair->top;
    return classify(model, middle,
                    (pair_geometry){b->u, b->v, t->u, t->v, middle->r, b->c - t->c, b->c * t->c},
                    pair);
}

/* a . (b x c) */
static float triple_product(const float *a, const float *b, const float *c)
{
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

static bool fits_strips(const triplet_model *model, const space_point *p, const float *direction,
                        float *position, objections *why)
{
    const float scale = triple_product(p->bottom_half, p->top_half, direction);
    const float inner = triple_product(p->separation, p->top_half, direction);
    const float outer = triple_product(p->separation, p->bottom_half, direction);
    for (int k = 0; k < 3; k++) position[k] = p->top_centre[k] + p->top_half[k] * (outer / scale);
    const float furthest = fmaxf(fabsf(inner), fabsf(outer));
    return holds(why, TRIPLET_STRIPS, furthest <= fabsf(scale) * model->toleranceParam,
                 furthest / fabsf(scale), model->toleranceParam);
}

static pair_class classify_strips(const triplet_model *model, const point *middle, candidate *pair)
{
    const doublet *b = pair->bottom, *t = pair->top;
    if (!holds(pair->why, TRIPLET_NO_CIRCLE, t->u != b->u, NAN, NAN)) return SKIPPED;
    const float slope = (t->v - b->v) / (t->u - b->u), offset = b->v - slope * b->u;
    const float sigma = 1 / sqrtf(1 + b->c * b->c);
    const float fx = middle->x / middle->r * sigma, fy = middle->y / middle->r * sigma;
    const point *points[] = {middle, b->other, t->other};
    const float along[] = {1, 1 - 2 * offset * b->y, 1 - 2 * offset * t->y};
    const float across[] = {slope, slope + 2 * offset * b->x, slope + 2 * offset * t->x};
    float at[3][3], u[3], v[3], c[3];
    bool fits = true;
    for (int i = 0; i < 3; i++) {
        const float direction[] = {fx * along[i] - fy * across[i], fx * across[i] + fy * along[i],
                                   b->c * sigma * sqrtf(1 + slope * slope)};
        fits &= fits_strips(model, &points[i]->given, direction, at[i], pair->why);
    }
    if (!fits) return SKIPPED;
    const float r = sqrtf(at[0][0] * at[0][0] + at[0][1] * at[0][1]);
    const float cx = at[0][0] * (1 / r), cy = at[0][1] * (1 / r);
    for (int i = 1; i < 3; i++) {
        const float dx = at[i][0] - at[0][0], dy = at[i][1] - at[0][1], dz = at[i][2] - at[0][2];
        const float q = 1 / (dx * dx + dy * dy);
        u[i] = (dx * cx + dy * cy) * q;
        v[i] = (dy * cx - dx * cy) * q;
        c[i] = (i == 1 ? -dz : dz) * sqrtf(q);
    }
    const float mean = 0.5F * (c[1] + c[2]);
    return classify(model, middle,
                    (pair_geometry){u[1], v[1], u[2], v[2], r, c[1] - c[2], mean * mean}, pair);
}

pair_class classify_pair(const triplet_model *model, const point *middle, candidate *pair)
{
    turn_to(pair->why,
            (concerned_hits){{pair->bottom->other->row, middle->row, pair->top->other->row}, 3});
    return (model->useStripInfo != 0 ? classify_strips : classify_pixels)(model, middle, pair);
}

static hepcl_status add_candidate(candidate_list *list, candidate added, hepcl_error *err)
{
    HEPCL_TRY(ARRAY_RESERVE(list->at, list->capacity, list->count + 1, err));
    list->at[list->count++] = added;
    return HEPCL_OK;
}

hepcl_status find_candidates(const triplet_model *model, middle_search *search, hepcl_error *err)
{
    const doublet *bottoms = search->bottoms, *tops = search->tops;
    bool has_watched = false;
    for (size_t i = 0, window_start = 0; i < search->bottom_count; i++)
        for (size_t j = window_start; j < search->top_count; j++) {
            const bool is_watched =
                bottoms[i].other == search->watched_bottom && tops[j].other == search->watched_top;
            has_watched |= is_watched;
            candidate pair = {
                .bottom = &bottoms[i], .top = &tops[j], .why = is_watched ? search->why : NULL};
            const pair_class kind = classify_pair(model, search->middle, &pair);
            if (kind == GOOD) HEPCL_TRY(add_candidate(&search->candidates, pair, err));
            if (model->useStripInfo != 0 || kind == GOOD || kind == SKIPPED) continue;
            if (tops[j].c > bottoms[i].c) break;
            window_start = kind == FAR ? j + 1 : j;
        }
    holds(search->why, TRIPLET_WINDOW, has_watched, NAN, NAN);
    return HEPCL_OK;
}
