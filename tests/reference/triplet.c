/* The loop over middles, the weights and the choice of seeds. */
#include "reference/triplet_model.h"

void seed_list_add(seed_list *list, seed added)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 64;
        seed *grown = realloc(list->at, list->capacity * sizeof *grown);
        if (!grown) abort();
        list->at = grown;
    }
    list->at[list->count++] = added;
}

static int by_curvature(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    if (a->bottom != b->bottom) return a->bottom < b->bottom ? -1 : 1;
    if (a->curvature != b->curvature) return a->curvature < b->curvature ? -1 : 1;
    return a->top < b->top ? -1 : 1;
}

static int best_first(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    if (a->weight != b->weight) return a->weight > b->weight ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static float position_of(const model *m, const point *middle, const candidate *own)
{
    const point *top = own->top->other;
    const float dr = top->r - middle->r, dz = top->z - middle->z;
    return m->useDeltaRinsteadOfTopRadius ? sqrtf(dr * dr + dz * dz) : top->r;
}

/* `group` is the candidates of its bottom, in order of curvature. */
static void weigh(const model *m, const point *middle, const candidate *group, size_t count,
                  candidate *own)
{
    float *taken = calloc(count + 1, sizeof *taken);
    taken[0] = position_of(m, middle, own);
    own->weight = -own->impact * m->impactWeightFactor;
    for (const candidate *other = group; other < group + count; other++) {
        if (other == own || other->curvature < own->curvature - m->deltaInvHelixDiameter ||
            other->curvature > own->curvature + m->deltaInvHelixDiameter)
            continue;
        const float position = position_of(m, middle, other);
        bool apart = true;
        for (int k = 0; k <= own->supports; k++)
            apart &= fabsf(position - taken[k]) >= m->deltaRMin;
        if (!apart) continue;
        taken[++own->supports] = position;
        own->weight += m->compatSeedWeight;
        if ((float)own->supports >= m->compatSeedLimit) break;
    }
    if ((float)own->supports > m->numSeedIncrement) own->weight += m->seedWeightIncrement;
    free(taken);
}

static void weigh_all(const model *m, const point *middle, candidate_list all)
{
    qsort(all.at, all.count, sizeof(candidate), by_curvature);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.at[end].bottom == all.at[first].bottom) end++;
        for (size_t i = first; i < end; i++) {
            all.at[i].order = i;
            all.at[i].of_bottom = end - first;
            weigh(m, middle, &all.at[first], end - first, &all.at[i]);
        }
    }
}

static float region_key(const model *m, const char *side, const char *member)
{
    char key[80];
    snprintf(key, sizeof key, "%sSeedConfirmationRange.%s", side, member);
    return (float)hepcl_settings_get(m->settings, key);
}

static float of_region(const model *m, const point *p, const char *member)
{
    const bool central = p->z >= region_key(m, "central", "zMinSeedConf") &&
                         p->z <= region_key(m, "central", "zMaxSeedConf");
    return region_key(m, central ? "central" : "forward", member);
}

static float requirement(const model *m, const point *p)
{
    return of_region(m, p,
                     p->r > of_region(m, p, "rMaxSeedConf") ? "nTopForLargeR" : "nTopForSmallR");
}

static size_t quota(const model *m, const point *middle, const candidate *own)
{
    return own->bottom->other->r > of_region(m, middle, "rMaxSeedConf") ? 1 : 2;
}

static float z_origin(const point *middle, const candidate *own)
{
    return middle->z - middle->r * own->bottom->c;
}

static bool outclassed(const point *middle, const candidate *own)
{
    return own->weight < own->bottom->other->best_weight && own->weight < middle->best_weight &&
           own->weight < own->top->other->best_weight;
}

static bool survives(const model *m, const point *middle, candidate *own)
{
    const point *bottom = own->bottom->other;
    const float spare = (float)own->supports - requirement(m, bottom),
                z0 = fabsf(z_origin(middle, own));
    if (own->of_bottom < quota(m, middle, own) || spare < -1) return false;
    own->confirmed = spare >= 0;
    if (!own->confirmed && own->impact > of_region(m, bottom, "minImpactSeedConf") &&
        (bottom->r < of_region(m, bottom, "seedConfMinBottomRadius") ||
         z0 > of_region(m, bottom, "seedConfMaxZOrigin")))
        return false;
    own->weight += m->compatSeedWeight - z0 * m->zOriginWeightFactor;
    return !outclassed(middle, own);
}

/* Cuts the list down to the contenders, and returns how many of them may be kept. */
static float confirm(const model *m, const point *middle, candidate_list *all)
{
    size_t left = 0;
    const doublet *first_confirmed = NULL;
    for (candidate *own = all->at; own < all->at + all->count; own++) {
        if (!survives(m, middle, own)) continue;
        if (own->confirmed && !first_confirmed && m->maxQualitySeedsPerSpMConf > 0)
            first_confirmed = own->bottom;
        all->at[left++] = *own;
    }
    all->count = 0;
    for (const candidate *own = all->at; own < all->at + left; own++) {
        candidate *last = all->count ? &all->at[all->count - 1] : NULL;
        if (first_confirmed) {
            if (own->confirmed &&
                (own->bottom == first_confirmed || own->of_bottom > quota(m, middle, own)))
                all->at[all->count++] = *own;
        } else if (!own->confirmed) {
            if (!last || last->bottom != own->bottom) all->at[all->count++] = *own;
            else if (own->weight > last->weight) *last = *own;
        }
    }
    return first_confirmed ? m->maxQualitySeedsPerSpMConf : m->maxSeedsPerSpMConf;
}

static seed seed_of(const model *m, const point *middle, const candidate *own)
{
    const point *b = own->bottom->other, *t = own->top->other;
    const double x1 = (double)middle->x - b->x, y1 = (double)middle->y - b->y;
    const double x2 = (double)t->x - b->x, y2 = (double)t->y - b->y;
    const double cross = x1 * y2 - y1 * x2, along = (x2 - x1) * x2 + (y2 - y1) * y2;
    const double cot = ((double)t->z - b->z) / hypot(x2, y2);
    const double lengths = hypot(x1, y1) * hypot(x2, y2) * hypot(x2 - x1, y2 - y1);
    return (seed){b->row,
                  middle->row,
                  t->row,
                  own->weight,
                  z_origin(middle, own),
                  remainder(atan2(y1, x1) - atan(cross / along), 2 * M_PI),
                  atan2(1, cot),
                  -2 * cross / (lengths * m->field * hypot(1, cot))};
}

static void seed_middle(const model *m, point *middle, doublet *bottoms, doublet *tops,
                        seed_list *out)
{
    const size_t top_count = reference_doublets(m, middle, true, tops);
    if (m->seedConfirmation && (float)top_count < requirement(m, middle)) return;
    const size_t bottom_count = reference_doublets(m, middle, false, bottoms);
    candidate_list all = reference_candidates(m, middle, bottoms, bottom_count, tops, top_count);
    weigh_all(m, middle, all);
    const float kept = m->seedConfirmation ? confirm(m, middle, &all) : m->maxSeedsPerSpMConf;
    qsort(all.at, all.count, sizeof(candidate), best_first);
    for (size_t i = 0, seeds = 0;
         i < all.count && (float)i < kept && (float)seeds <= m->maxSeedsPerSpM; i++) {
        const candidate *own = &all.at[i];
        if (m->seedConfirmation && outclassed(middle, own)) continue;
        seed_list_add(out, seed_of(m, middle, own));
        seeds++;
        point *members[] = {own->bottom->other, middle, own->top->other};
        for (int k = 0; k < 3; k++)
            members[k]->best_weight = fmaxf(members[k]->best_weight, own->weight);
    }
    free(all.at);
}

static int in_loop_order(const void *left, const void *right)
{
    const point *a = left, *b = right;
    if (a->phi_bin != b->phi_bin) return a->phi_bin - b->phi_bin;
    if (a->z_order != b->z_order) return a->z_order - b->z_order;
    if (a->r != b->r) return a->r < b->r ? -1 : 1;
    return a->row < b->row ? -1 : 1;
}

static model model_of(const hepcl_settings *settings)
{
    model m = {.settings = settings};
#define READ(key) m.key = (float)hepcl_settings_get(settings, #key);
    SINGLE_KEYS(READ)
#undef READ
    m.field = (float)(hepcl_settings_get(settings, "bFieldInZ") * 0.000299792458);
    const double root = sqrt((double)m.radLengthPerSeed);
    const float highland = (float)(0.0136 * root * (1 + 0.076 * log(root)));
    const float diameter = m.minPt * 2 / m.field, sigma = m.sigmaScattering;
    m.diameter2 = diameter * diameter * m.helixCutTolerance;
    m.kink_at_min_pt = (highland / m.minPt) * (highland / m.minPt) * (sigma * sigma);
    m.kink_per_curvature =
        (highland / m.field) * (highland / m.field) * ((2 * sigma) * (2 * sigma));
    return m;
}

seed_list reference_triplet(const hepcl_settings *settings, const space_point *points, size_t count)
{
    model m = model_of(settings);
    m.count = count;
    m.points = calloc(count + 1, sizeof *m.points);
    for (uint32_t row = 0; row < count; row++) {
        const float x = points[row].x - m.beamPosX, y = points[row].y - m.beamPosY;
        m.points[row] = (point){.given = points[row],
                                .x = x,
                                .y = y,
                                .z = points[row].z,
                                .r = sqrtf(x * x + y * y),
                                .row = row,
                                .best_weight = -INFINITY};
        m.points[row].given.top_centre[0] -= m.beamPosX;
        m.points[row].given.top_centre[1] -= m.beamPosY;
    }
    reference_bin_points(&m);
    qsort(m.points, count, sizeof *m.points, in_loop_order);

    seed_list seeds = {0};
    doublet *bottoms = calloc(count + 1, sizeof *bottoms), *tops = calloc(count + 1, sizeof *tops);
    for (size_t i = 0; i < count; i++)
        if (m.points[i].z_order >= 0) seed_middle(&m, &m.points[i], bottoms, tops, &seeds);
    free(bottoms);
    free(tops);
    free(m.points);
    return seeds;
}
