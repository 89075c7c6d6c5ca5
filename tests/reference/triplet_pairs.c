/* Doublets, and the pairs of them that become candidates. */
#include "reference/triplet_model.h"

static bool within(float value, float low, float high)
{
    return value >= low && value <= high;
}

static bool passes_interaction_point(const model *m, const point *middle, const doublet *d,
                                     bool top)
{
    if (m->useExtraCuts && !top && d->other->r < 45 && fabsf(d->c) > 1.5F) return false;
    const float impact = top ? m->impactMax : -m->impactMax, g = 1 / middle->r;
    if (fabsf(middle->r * d->y) <= impact * d->x) return true;
    const float v0 = (d->y > 0 ? -impact : impact) * (g * g);
    const float a = (d->v - v0) / (d->u + g), b = v0 + a * g;
    return !(b * b * m->diameter2 > 1 + a * a);
}

static bool make_doublet(const model *m, const point *middle, point *other, bool top, doublet *d)
{
    const point *inner = top ? middle : other, *outer = top ? other : middle;
    const float dr = outer->r - inner->r, dz = outer->z - inner->z;
    if (!within(dr, top ? m->deltaRMinTop : m->deltaRMinBottom,
                top ? m->deltaRMaxTop : m->deltaRMaxBottom) ||
        !within(dz, m->deltaZMin, m->deltaZMax) ||
        !within(middle->z * dr - middle->r * dz, m->collisionRegionMin * dr,
                m->collisionRegionMax * dr) ||
        !within(dz, -m->cotThetaMax * dr, m->cotThetaMax * dr) ||
        !reference_are_neighbours(m, middle, other, top))
        return false;
    const float cx = middle->x * (1 / middle->r), cy = middle->y * (1 / middle->r);
    const float dx = other->x - middle->x, dy = other->y - middle->y, q = 1 / (dx * dx + dy * dy);
    *d = (doublet){
        .other = other, .x = dx * cx + dy * cy, .y = dy * cx - dx * cy, .inverse_chord = sqrtf(q)};
    d->u = d->x * q;
    d->v = d->y * q;
    d->c = dz * d->inverse_chord;
    d->error = q * ((middle->given.var_z + other->given.var_z) +
                    d->c * d->c * (middle->given.var_r + other->given.var_r));
    return !m->interactionPointCut || passes_interaction_point(m, middle, d, top);
}

static int by_slope(const void *left, const void *right)
{
    const doublet *a = left, *b = right;
    if (a->c != b->c) return a->c < b->c ? -1 : 1;
    return a->other->row < b->other->row ? -1 : 1;
}

size_t reference_doublets(const model *m, const point *middle, bool top, doublet *out)
{
    size_t count = 0;
    for (size_t i = 0; i < m->count; i++)
        count += make_doublet(m, middle, &m->points[i], top, &out[count]);
    qsort(out, count, sizeof *out, by_slope);
    return count;
}

typedef enum pair_class { FAR, KINKED, SKIPPED, GOOD } pair_class;

/* What strip mode replaces. */
typedef struct pair_geometry {
    float u_b, v_b, u_t, v_t, r, kink, c_product;
} pair_geometry;

static pair_class classify(const model *m, const point *middle, pair_geometry g, candidate *pair)
{
    const doublet *b = pair->bottom, *t = pair->top;
    const float s = 1 + b->c * b->c, kink2 = g.kink * g.kink;
    const float error = t->error + b->error +
                        2 * (g.c_product * middle->given.var_r + middle->given.var_z) *
                            b->inverse_chord * t->inverse_chord;
    if (kink2 > error + m->kink_at_min_pt * s) return FAR;
    if (g.u_t == g.u_b) return SKIPPED;
    const float slope = (g.v_t - g.v_b) / (g.u_t - g.u_b), offset = g.v_b - slope * g.u_b;
    const float norm = 1 + slope * slope;
    if (norm < offset * offset * m->diameter2) return SKIPPED;
    if (kink2 > error + offset * offset / norm * (s * m->kink_per_curvature)) return KINKED;
    pair->curvature = offset / sqrtf(norm);
    pair->impact = fabsf((slope - offset * g.r) * g.r);
    return pair->impact <= m->impactMax ? GOOD : SKIPPED;
}

static pair_class classify_pixels(const model *m, const point *middle, candidate *pair)
{
    const doublet *b = pair->bottom, *t = pair->top;
    return classify(m, middle,
                    (pair_geometry){b->u, b->v, t->u, t->v, middle->r, b->c - t->c, b->c * t->c},
                    pair);
}

/* a . (b x c) */
static float triple_product(const float *a, const float *b, const float *c)
{
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

static bool fits_strips(const model *m, const space_point *p, const float *direction,
                        float *position)
{
    const float scale = triple_product(p->bottom_half, p->top_half, direction);
    const float inner = triple_product(p->separation, p->top_half, direction);
    const float outer = triple_product(p->separation, p->bottom_half, direction);
    for (int k = 0; k < 3; k++) position[k] = p->top_centre[k] + p->top_half[k] * (outer / scale);
    return fmaxf(fabsf(inner), fabsf(outer)) <= fabsf(scale) * m->toleranceParam;
}

static pair_class classify_strips(const model *m, const point *middle, candidate *pair)
{
    const doublet *b = pair->bottom, *t = pair->top;
    if (t->u == b->u) return SKIPPED;
    const float slope = (t->v - b->v) / (t->u - b->u), offset = b->v - slope * b->u;
    const float sigma = 1 / sqrtf(1 + b->c * b->c);
    const float fx = middle->x / middle->r * sigma, fy = middle->y / middle->r * sigma;
    const point *points[] = {middle, b->other, t->other};
    const float along[] = {1, 1 - 2 * offset * b->y, 1 - 2 * offset * t->y};
    const float across[] = {slope, slope + 2 * offset * b->x, slope + 2 * offset * t->x};
    float at[3][3], u[3], v[3], c[3];
    for (int i = 0; i < 3; i++) {
        const float direction[] = {fx * along[i] - fy * across[i], fx * across[i] + fy * along[i],
                                   b->c * sigma * sqrtf(1 + slope * slope)};
        if (!fits_strips(m, &points[i]->given, direction, at[i])) return SKIPPED;
    }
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
    return classify(m, middle, (pair_geometry){u[1], v[1], u[2], v[2], r, c[1] - c[2], mean * mean},
                    pair);
}

candidate_list reference_candidates(const model *m, const point *middle, const doublet *bottoms,
                                    size_t bottom_count, const doublet *tops, size_t top_count)
{
    candidate_list found = {malloc((bottom_count * top_count + 1) * sizeof(candidate)), 0};
    size_t window_start = 0;
    for (size_t i = 0; i < bottom_count; i++) {
        const size_t start = window_start;
        for (size_t j = start; j < top_count; j++) {
            candidate pair = {.bottom = &bottoms[i], .top = &tops[j]};
            const pair_class kind =
                (m->useStripInfo ? classify_strips : classify_pixels)(m, middle, &pair);
            if (kind == GOOD) found.at[found.count++] = pair;
            if (m->useStripInfo || kind == GOOD || kind == SKIPPED) continue;
            if (tops[j].c > bottoms[i].c) break;
            window_start = kind == FAR ? j + 1 : j;
        }
    }
    return found;
}
