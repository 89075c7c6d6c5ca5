/* The cuts on the points' times, and the windows around known vertices. */
#include "algorithms/triplet/reference/triplet.h"

/* Acts counts time as the path of light. */
static const float mm_per_ns = 299.792458F;

static float time_of(const point *p)
{
    return p->given.t * mm_per_ns;
}

static float variance_of(const point *p)
{
    return p->given.var_t * (mm_per_ns * mm_per_ns);
}

static float distance_between(const point *a, const point *b)
{
    const float dx = a->x - b->x, dy = a->y - b->y, dz = a->z - b->z;
    return sqrtf(dx * dx + (dy * dy + dz * dz));
}

bool is_doublet_in_time(const triplet_model *model, const point *inner, const point *outer,
                        objections *why)
{
    if (model->useTimeDoubletCut == 0) return true;
    const float delay = time_of(outer) - time_of(inner) - distance_between(inner, outer);
    const float variance = variance_of(inner) + variance_of(outer);
    const float most = model->doubletTimeCutNSigma;
    return holds(why, TRIPLET_DOUBLET_TIME, !(delay * delay > most * most * variance),
                 fabsf(delay) / sqrtf(variance), most);
}

bool is_triplet_in_time(const triplet_model *model, const point *middle, const candidate *pair)
{
    if (model->useTimeTripletCut == 0) return true;
    const point *bottom = pair->bottom->other, *top = pair->top->other;
    const float b = time_of(bottom) + distance_between(bottom, middle), m = time_of(middle),
                t = time_of(top) - distance_between(top, middle);
    const float var_b = variance_of(bottom), var_m = variance_of(middle), var_t = variance_of(top);
    const float spread =
        (b - m) * (b - m) * var_t + (b - t) * (b - t) * var_m + (m - t) * (m - t) * var_b;
    const float weight = var_b * var_m + var_b * var_t + var_m * var_t;
    return holds(pair->why, TRIPLET_TRIPLET_TIME, spread <= weight * model->tripletTimeChi2Max,
                 spread / weight, model->tripletTimeChi2Max);
}

bool points_at_a_vertex(const triplet_model *model, const point *middle, const doublet *d,
                        objections *why)
{
    if (model->inputVertices == 0 || !model->vertices.count) return true;
    const float origin = middle->z - middle->r * d->c;
    float needed_margin = INFINITY;
    for (size_t i = 0; i < model->vertices.count; i++) {
        const known_vertex *vertex = &model->vertices.at[i];
        const float errors = model->vertexZNSigma * sqrtf(vertex->var_z);
        const float reach = errors + model->vertexZMargin;
        if (origin >= vertex->z - reach && origin <= vertex->z + reach) return true;
        needed_margin = fminf(needed_margin, fabsf(origin - vertex->z) - errors);
    }
    return holds(why, TRIPLET_VERTEX, false, needed_margin, model->vertexZMargin);
}
