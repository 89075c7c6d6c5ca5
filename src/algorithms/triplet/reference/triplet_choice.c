/* The weights of a middle's candidates, and the choice of its seeds among them. */
#include "algorithms/triplet/reference/triplet.h"

#include "base/checks.h"

#include <stdio.h>
#include <stdlib.h>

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

static float position_of(const triplet_model *m, const point *middle, const candidate *own)
{
    const point *top = own->top->other;
    const float dr = top->r - middle->r, dz = top->z - middle->z;
    return m->useDeltaRinsteadOfTopRadius != 0 ? sqrtf(dr * dr + dz * dz) : top->r;
}

/* `group` is the candidates of its bottom, in order of curvature. `taken` has room for as many. */
static void weigh(const triplet_model *m, const point *middle, const candidate *group, size_t count,
                  candidate *own, float *taken)
{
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
}

static hepcl_status weigh_all(const triplet_model *m, const point *middle, candidate_list all,
                              hepcl_error *err)
{
    float *taken = calloc(all.count, sizeof *taken);
    if (!taken) return FAIL_HOST_MEMORY(err);
    qsort(all.at, all.count, sizeof(candidate), by_curvature);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.at[end].bottom == all.at[first].bottom) end++;
        for (size_t i = first; i < end; i++) {
            all.at[i].order = i;
            all.at[i].of_bottom = end - first;
            weigh(m, middle, &all.at[first], end - first, &all.at[i], taken);
        }
    }
    free(taken);
    return HEPCL_OK;
}

static float region_key(const triplet_model *m, const char *side, const char *member)
{
    char key[80];
    snprintf(key, sizeof key, "%sSeedConfirmationRange.%s", side, member);
    return (float)hepcl_settings_get(m->settings, key);
}

static bool is_forward(const triplet_model *m, const point *p)
{
    return !(p->z >= region_key(m, "central", "zMinSeedConf") &&
             p->z <= region_key(m, "central", "zMaxSeedConf"));
}

static float of_region(const triplet_model *m, const point *p, const char *member)
{
    return region_key(m, is_forward(m, p) ? "forward" : "central", member);
}

/* *spare is how many more there are than the point's region requires. */
static bool has_enough_tops(const triplet_model *m, const point *p, size_t tops, float *spare,
                            objections *why)
{
    const bool is_large = p->r > of_region(m, p, "rMaxSeedConf");
    const float required = of_region(m, p, is_large ? "nTopForLargeR" : "nTopForSmallR");
    *spare = (float)tops - required;
    return holds(why, (is_large ? TRIPLET_TOPS_LARGE_R : TRIPLET_TOPS_SMALL_R) + is_forward(m, p),
                 *spare >= 0, (double)tops, required);
}

static size_t quota(const triplet_model *m, const point *middle, const candidate *own)
{
    return own->bottom->other->r > of_region(m, middle, "rMaxSeedConf") ? 1 : 2;
}

static bool is_outclassed(const point *middle, const candidate *own)
{
    const float least = fminf(middle->best_weight,
                              fminf(own->bottom->other->best_weight, own->top->other->best_weight));
    return !holds(own->why, TRIPLET_OUTCLASSED, !(own->weight < least), own->weight, least);
}

static bool survives(const triplet_model *m, const point *middle, candidate *own)
{
    const point *bottom = own->bottom->other;
    const size_t least = quota(m, middle, own);
    float spare = 0;
    const bool passes = holds(own->why, TRIPLET_QUOTA, own->of_bottom >= least,
                              (double)own->of_bottom, (double)least);
    if (!has_enough_tops(m, bottom, (size_t)own->supports + 1, &spare, own->why) || !passes)
        return false;
    own->confirmed = spare >= 1;
    const float z0 = fabsf(z_origin(middle, own)), most = of_region(m, bottom, "minImpactSeedConf");
    const bool is_doubtful =
        !own->confirmed && (bottom->r < of_region(m, bottom, "seedConfMinBottomRadius") ||
                            z0 > of_region(m, bottom, "seedConfMaxZOrigin"));
    if (!holds(own->why, TRIPLET_UNCONFIRMED_IMPACT + is_forward(m, bottom),
               !is_doubtful || !(own->impact > most), own->impact, most))
        return false;
    own->weight += m->compatSeedWeight - z0 * m->zOriginWeightFactor;
    return !is_outclassed(middle, own);
}

/* Cuts the list down to the contenders, and returns whether those are confirmed. */
static bool confirm(const triplet_model *m, const point *middle, candidate_list *all)
{
    size_t left = 0;
    const doublet *first_confirmed = NULL;
    objections *watched = NULL;
    for (candidate *own = all->at; own < all->at + all->count; own++) {
        if (!survives(m, middle, own)) continue;
        if (own->confirmed && !first_confirmed && m->maxQualitySeedsPerSpMConf > 0)
            first_confirmed = own->bottom;
        if (own->why) watched = own->why;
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
    bool contends = false;
    for (size_t i = 0; i < all->count; i++) contends |= all->at[i].why != NULL;
    holds(watched, TRIPLET_DISPLACED, contends, NAN, NAN);
    return first_confirmed;
}

static void choose(const triplet_model *m, point *middle, candidate_list *all)
{
    const bool confirms = m->seedConfirmation != 0,
               are_confirmed = confirms && confirm(m, middle, all);
    const float kept = are_confirmed ? m->maxQualitySeedsPerSpMConf : m->maxSeedsPerSpMConf;
    qsort(all->at, all->count, sizeof(candidate), best_first);
    size_t seeds = 0;
    for (size_t i = 0; i < all->count; i++) {
        const candidate *own = &all->at[i];
        const bool is_kept = holds(own->why, are_confirmed ? TRIPLET_KEPT_CONFIRMED : TRIPLET_KEPT,
                                   (float)i < kept, (double)i + 1, kept);
        /* Those before it would be seeds too, were the limits raised. */
        if (!holds(own->why, TRIPLET_SEEDS_A_MIDDLE, (float)seeds <= m->maxSeedsPerSpM, (double)i,
                   m->maxSeedsPerSpM) ||
            !is_kept || (confirms && is_outclassed(middle, own)))
            continue;
        point *members[] = {own->bottom->other, middle, own->top->other};
        for (int k = 0; k < 3; k++)
            members[k]->best_weight = fmaxf(members[k]->best_weight, own->weight);
        all->at[seeds++] = *own;
    }
    all->count = seeds;
}

hepcl_status seed_middle(const triplet_model *m, middle_search *search, hepcl_error *err)
{
    HEPCL_TRY(find_doublets(m, search, err));
    float spare = 0;
    const bool goes_on = m->seedConfirmation == 0 ||
                         has_enough_tops(m, search->middle, search->top_count, &spare, search->why);
    if (!goes_on && !search->why) return HEPCL_OK;
    HEPCL_TRY(find_candidates(m, search, err));
    if (!search->candidates.count) return HEPCL_OK;
    HEPCL_TRY(weigh_all(m, search->middle, search->candidates, err));
    candidate_list *all = &search->candidates;
    if (goes_on) {
        choose(m, search->middle, all);
        return HEPCL_OK;
    }
    /* The same keys cut on a triplet's supports, which may fall further short than the tops. */
    for (candidate *own = all->at; own < all->at + all->count; own++)
        if (own->why) survives(m, search->middle, own);
    all->count = 0;
    return HEPCL_OK;
}

void middle_search_free(middle_search *search)
{
    free(search->bottoms);
    free(search->tops);
    free(search->candidates.at);
}
