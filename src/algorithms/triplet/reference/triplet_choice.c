/* Weighs a middle's candidates, and chooses its seeds among them. */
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

static float position_of(const triplet_model *model, const point *middle, const candidate *pair)
{
    const point *top = pair->top->other;
    const float dr = top->r - middle->r, dz = top->z - middle->z;
    return model->useDeltaRinsteadOfTopRadius != 0 ? sqrtf(dr * dr + dz * dz) : top->r;
}

/* A pair gains weight from others of its bottom with a like curvature and a top elsewhere. `group`
   is the candidates of that bottom, in order of curvature, and `taken` has room for as many. */
static void weigh(const triplet_model *model, const point *middle, const candidate *group,
                  size_t count, candidate *pair, float *taken)
{
    taken[0] = position_of(model, middle, pair);
    pair->weight = -pair->impact * model->impactWeightFactor;
    for (const candidate *other = group; other < group + count; other++) {
        if (other == pair || other->curvature < pair->curvature - model->deltaInvHelixDiameter ||
            other->curvature > pair->curvature + model->deltaInvHelixDiameter)
            continue;
        const float position = position_of(model, middle, other);
        bool apart = true;
        for (int k = 0; k <= pair->supports; k++)
            apart &= fabsf(position - taken[k]) >= model->deltaRMin;
        if (!apart) continue;
        taken[++pair->supports] = position;
        pair->weight += model->compatSeedWeight;
        if ((float)pair->supports >= model->compatSeedLimit) break;
    }
    if ((float)pair->supports > model->numSeedIncrement) pair->weight += model->seedWeightIncrement;
}

static hepcl_status weigh_all(const triplet_model *model, const point *middle, candidate_list all,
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
            weigh(model, middle, &all.at[first], end - first, &all.at[i], taken);
        }
    }
    free(taken);
    return HEPCL_OK;
}

static float region_key(const triplet_model *model, const char *side, const char *member)
{
    char key[80];
    snprintf(key, sizeof key, "%sSeedConfirmationRange.%s", side, member);
    return (float)hepcl_settings_get(model->settings, key);
}

static bool is_forward(const triplet_model *model, const point *p)
{
    return !(p->z >= region_key(model, "central", "zMinSeedConf") &&
             p->z <= region_key(model, "central", "zMaxSeedConf"));
}

static float of_region(const triplet_model *model, const point *p, const char *member)
{
    return region_key(model, is_forward(model, p) ? "forward" : "central", member);
}

/* *spare is how many more there are than the point's region requires. */
static bool has_enough_tops(const triplet_model *model, const point *p, size_t tops, float *spare,
                            objections *why)
{
    const bool is_large = p->r > of_region(model, p, "rMaxSeedConf");
    const float required = of_region(model, p, is_large ? "nTopForLargeR" : "nTopForSmallR");
    *spare = (float)tops - required;
    return holds(why,
                 (is_large ? TRIPLET_TOPS_LARGE_R : TRIPLET_TOPS_SMALL_R) + is_forward(model, p),
                 *spare >= 0, (double)tops, required);
}

static size_t quota(const triplet_model *model, const point *middle, const candidate *pair)
{
    return pair->bottom->other->r > of_region(model, middle, "rMaxSeedConf") ? 1 : 2;
}

static bool is_outclassed(const point *middle, const candidate *pair)
{
    const float least = fminf(middle->best_weight, fminf(pair->bottom->other->best_weight,
                                                         pair->top->other->best_weight));
    return !holds(pair->why, TRIPLET_OUTCLASSED, !(pair->weight < least), pair->weight, least);
}

static bool survives(const triplet_model *model, const point *middle, candidate *pair)
{
    const point *bottom = pair->bottom->other;
    const size_t least = quota(model, middle, pair);
    float spare = 0;
    const bool passes = holds(pair->why, TRIPLET_QUOTA, pair->of_bottom >= least,
                              (double)pair->of_bottom, (double)least);
    if (!has_enough_tops(model, bottom, (size_t)pair->supports + 1, &spare, pair->why) || !passes)
        return false;
    pair->confirmed = spare >= 1;
    const float z0 = fabsf(z_origin(middle, pair)),
                most = of_region(model, bottom, "minImpactSeedConf");
    const bool is_doubtful =
        !pair->confirmed && (bottom->r < of_region(model, bottom, "seedConfMinBottomRadius") ||
                             z0 > of_region(model, bottom, "seedConfMaxZOrigin"));
    if (!holds(pair->why, TRIPLET_UNCONFIRMED_IMPACT + is_forward(model, bottom),
               !is_doubtful || !(pair->impact > most), pair->impact, most))
        return false;
    pair->weight += model->compatSeedWeight - z0 * model->zOriginWeightFactor;
    return !is_outclassed(middle, pair);
}

/* Cuts the list down to the contenders, and returns whether those are confirmed. */
static bool confirm(const triplet_model *model, const point *middle, candidate_list *all)
{
    size_t left = 0;
    const doublet *first_confirmed = NULL;
    objections *watched = NULL;
    for (candidate *pair = all->at; pair < all->at + all->count; pair++) {
        if (!survives(model, middle, pair)) continue;
        if (pair->confirmed && !first_confirmed && model->maxQualitySeedsPerSpMConf > 0)
            first_confirmed = pair->bottom;
        if (pair->why) watched = pair->why;
        all->at[left++] = *pair;
    }
    all->count = 0;
    for (const candidate *pair = all->at; pair < all->at + left; pair++) {
        candidate *last = all->count ? &all->at[all->count - 1] : NULL;
        if (first_confirmed) {
            if (pair->confirmed &&
                (pair->bottom == first_confirmed || pair->of_bottom > quota(model, middle, pair)))
                all->at[all->count++] = *pair;
        } else if (!pair->confirmed) {
            if (!last || last->bottom != pair->bottom) all->at[all->count++] = *pair;
            else if (pair->weight > last->weight) *last = *pair;
        }
    }
    bool contends = false;
    for (size_t i = 0; i < all->count; i++) contends |= all->at[i].why != NULL;
    holds(watched, TRIPLET_DISPLACED, contends, NAN, NAN);
    return first_confirmed;
}

static void choose(const triplet_model *model, point *middle, candidate_list *all)
{
    const bool confirms = model->seedConfirmation != 0,
               are_confirmed = confirms && confirm(model, middle, all);
    const float kept = are_confirmed ? model->maxQualitySeedsPerSpMConf : model->maxSeedsPerSpMConf;
    qsort(all->at, all->count, sizeof(candidate), best_first);
    size_t seeds = 0;
    for (size_t i = 0; i < all->count; i++) {
        const candidate *pair = &all->at[i];
        const bool is_kept = holds(pair->why, are_confirmed ? TRIPLET_KEPT_CONFIRMED : TRIPLET_KEPT,
                                   (float)i < kept, (double)i + 1, kept);
        /* The objection gives its rank, not the seeds so far: with the limits raised, all the
           candidates before it would be seeds. */
        if (!holds(pair->why, TRIPLET_SEEDS_A_MIDDLE, (float)seeds <= model->maxSeedsPerSpM,
                   (double)i, model->maxSeedsPerSpM) ||
            !is_kept || (confirms && is_outclassed(middle, pair)))
            continue;
        point *members[] = {pair->bottom->other, middle, pair->top->other};
        for (int k = 0; k < 3; k++)
            members[k]->best_weight = fmaxf(members[k]->best_weight, pair->weight);
        all->at[seeds++] = *pair;
    }
    all->count = seeds;
}

hepcl_status seed_middle(const triplet_model *model, middle_search *search, hepcl_error *err)
{
    HEPCL_TRY(find_doublets(model, search, err));
    float spare = 0;
    const bool goes_on =
        model->seedConfirmation == 0 ||
        has_enough_tops(model, search->middle, search->top_count, &spare, search->why);
    if (!goes_on && !search->why) return HEPCL_OK;
    HEPCL_TRY(find_candidates(model, search, err));
    if (!search->candidates.count) return HEPCL_OK;
    HEPCL_TRY(weigh_all(model, search->middle, search->candidates, err));
    candidate_list *all = &search->candidates;
    if (goes_on) {
        choose(model, search->middle, all);
        return HEPCL_OK;
    }
    /* The middle has too few tops. The same keys also cut on the watched triplet's supports, which
       may fall shorter still, and the objection should have the worse value. */
    for (candidate *pair = all->at; pair < all->at + all->count; pair++)
        if (pair->why) survives(model, search->middle, pair);
    all->count = 0;
    return HEPCL_OK;
}

void middle_search_free(middle_search *search)
{
    free(search->bottoms);
    free(search->tops);
    free(search->candidates.at);
}
