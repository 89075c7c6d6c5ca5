/* Bins the points, and decides which take part, which are middles, and which are neighbours. */
#include "algorithms/triplet/reference/triplet.h"

#include "base/checks.h"

#include <stdlib.h>

static float least_helix_radius(const triplet_model *model)
{
    return model->minPt / fabsf(model->field);
}

static float turn_at(const triplet_model *model, float r)
{
    const float h = 2 * least_helix_radius(model) / r;
    return atanf(1 / sqrtf((h - 1) * (h + 1)));
}

static int count_phi_bins(const triplet_model *model)
{
    const bool hollow = model->rMax > model->deltaRMax;
    const float inner = hollow ? model->rMax - model->deltaRMax : model->rMax;
    /* The softest track turns back before rMax, or the most displaced stays outside `inner`. */
    if (2 * least_helix_radius(model) < model->rMax || model->impactMax > inner)
        return (int)fminf(2 * model->phiBinDeflectionCoverage, model->maxPhiBins);
    const float turn = turn_at(model, model->rMax) - (hollow ? turn_at(model, inner) : 0);
    const float offset =
        fabsf(asinf(model->impactMax / inner) - asinf(model->impactMax / model->rMax));
    return (int)fmin(ceil(2 * M_PI / ((turn + offset) / model->phiBinDeflectionCoverage)),
                     model->maxPhiBins);
}

static int count_z_bins(const triplet_model *model)
{
    if (model->zBinEdges.count) return (int)model->zBinEdges.count - 1;
    return (int)fmaxf(
        1, floorf((model->zMax - model->zMin) / (model->cotThetaMax * model->deltaRMax)));
}

static float z_edge(const triplet_model *model, int k)
{
    if (model->zBinEdges.count) return (float)model->zBinEdges.at[k];
    return model->zMin + (float)k * ((model->zMax - model->zMin) / (float)model->z_bins);
}

static float phi_of(const point *p)
{
    return (float)atan2((double)p->y, (double)p->x);
}

bool is_in_grid(const triplet_model *model, const point *p, objections *why)
{
    turn_to(why, (concerned_hits){{p->row}, 1});
    const float phi = phi_of(p), low = z_edge(model, 0), high = z_edge(model, model->z_bins);
    const bool is_forward = (fabsf(p->z) > 200 && p->r < 45) || fabsf(p->z) - 150 > 27.2899F * p->r;
    bool passes = holds(why, TRIPLET_R_MAX, p->r < model->rMax, p->r, model->rMax);
    passes &= holds(why, model->zBinEdges.count ? TRIPLET_Z_EDGES : TRIPLET_Z_MIN, p->z >= low,
                    p->z, low);
    passes &= holds(why, model->zBinEdges.count ? TRIPLET_Z_EDGES : TRIPLET_Z_MAX, p->z < high,
                    p->z, high);
    passes &= holds(why, TRIPLET_PHI_MIN, phi >= model->phiMin, phi, model->phiMin);
    passes &= holds(why, TRIPLET_PHI_MAX, phi < model->phiMax, phi, model->phiMax);
    return holds(why, TRIPLET_EXTRA_POINT, model->useExtraCuts == 0 || !is_forward, NAN, NAN) &&
           passes;
}

static void bin_point(const triplet_model *model, point *p)
{
    const double width = ((double)model->phiMax - model->phiMin) / model->phi_bins;
    p->phi_bin = (int)floor(((double)phi_of(p) - model->phiMin) / width) % model->phi_bins;
    for (int end = model->z_bins; p->z_bin + 1 < end;) {
        const int between = (p->z_bin + end) / 2;
        if (z_edge(model, between) <= p->z) p->z_bin = between;
        else end = between;
    }
}

static bool share_cell(const point *a, const point *b)
{
    return a->kept && b->kept && a->phi_bin == b->phi_bin && a->z_bin == b->z_bin;
}

static void mark_cell_if_innermost(const triplet_model *model, const point *on_edge)
{
    point *const end = model->points + model->count;
    for (const point *p = model->points; p < end; p++)
        if (share_cell(p, on_edge) && p->r < on_edge->r) return;
    for (point *p = model->points; p < end; p++) p->takes_range_before |= share_cell(p, on_edge);
}

static bool is_in_middle_range(const triplet_model *model, const point *p, objections *why)
{
    if (model->useVariableMiddleSPRange != 0) {
        const float low = 2 * floorf(model->r_low / 2), high = 2 * floorf(model->r_high / 2);
        const float inner = model->deltaRMiddleMinSPRange, outer = model->deltaRMiddleMaxSPRange;
        return holds(why, TRIPLET_INNER_MARGIN, p->r >= low + inner, p->r - low, inner) &&
               holds(why, TRIPLET_OUTER_MARGIN, p->r <= high - outer, high - p->r, outer);
    }
    if (!model->rRangeMiddleSP.count)
        return holds_within(why, TRIPLET_MIDDLE_MIN, p->r, model->rMinMiddle, model->rMaxMiddle);
    const double *range = model->rRangeMiddleSP.at +
                          (model->zBinEdges.count ? 2 * (p->z_bin - p->takes_range_before) : 0);
    return holds_within(why, TRIPLET_MIDDLE_RANGE_MIN, p->r, (float)range[0], (float)range[1]);
}

static int place_in_loop(const triplet_model *model, int z_bin)
{
    for (size_t i = 0; i < model->zBinsCustomLooping.count; i++)
        if (model->zBinsCustomLooping.at[i] == z_bin + 1) return (int)i;
    return model->zBinsCustomLooping.count ? -1 : z_bin;
}

bool may_be_middle(const triplet_model *model, const point *p, objections *why)
{
    turn_to(why, (concerned_hits){{p->row}, 1});
    const bool passes = is_in_middle_range(model, p, why);
    return holds(why, TRIPLET_LOOPING, place_in_loop(model, p->z_bin) >= 0, p->z_bin + 1, NAN) &&
           passes;
}

bool are_neighbours(const triplet_model *model, const point *middle, const point *other, bool top,
                    objections *why)
{
    const int apart = abs(other->phi_bin - middle->phi_bin), z_step = other->z_bin - middle->z_bin;
    const int phi_step = 2 * apart < model->phi_bins ? apart : model->phi_bins - apart;
    const key_list *list = top ? &model->zBinNeighborsTop : &model->zBinNeighborsBottom;
    const double *steps = list->count ? list->at + 2 * middle->z_bin : (const double[]){-1, 1};
    const bool passes =
        holds(why, TRIPLET_PHI_NEIGHBOURS, (float)phi_step <= model->numPhiNeighbors, phi_step,
              model->numPhiNeighbors);
    return holds(why, top ? TRIPLET_Z_NEIGHBOURS_TOP : TRIPLET_Z_NEIGHBOURS_BOTTOM,
                 z_step >= steps[0] && z_step <= steps[1], z_step, steps[z_step >= steps[0]]) &&
           passes;
}

int compare_middles(const point *a, const point *b)
{
    if (a->phi_bin != b->phi_bin) return a->phi_bin - b->phi_bin;
    if (a->z_order != b->z_order) return a->z_order - b->z_order;
    if (a->r != b->r) return a->r < b->r ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static triplet_model model_of(const hepcl_settings *settings)
{
    triplet_model model = {.settings = settings, .r_low = INFINITY};
#define READ(key) model.key = (float)hepcl_settings_get(settings, #key);
    SINGLE_KEYS(READ)
#undef READ
#define READ(key) model.key.at = hepcl_settings_get_list(settings, #key, &model.key.count);
    LIST_KEYS(READ)
#undef READ
    model.field = (float)(hepcl_settings_get(settings, "bFieldInZ") * 0.000299792458);
    const double root = sqrt((double)model.radLengthPerSeed);
    const float highland = (float)(0.0136 * root * (1 + 0.076 * log(root)));
    const float diameter = model.minPt * 2 / model.field, sigma = model.sigmaScattering;
    model.diameter2 = diameter * diameter * model.helixCutTolerance;
    model.kink_at_min_pt = (highland / model.minPt) * (highland / model.minPt) * (sigma * sigma);
    model.kink_per_curvature =
        (highland / model.field) * (highland / model.field) * ((2 * sigma) * (2 * sigma));
    model.phi_bins = count_phi_bins(&model);
    model.z_bins = count_z_bins(&model);
    return model;
}

static point point_of(const triplet_model *model, space_point given, uint32_t row)
{
    const float x = given.x - model->beamPosX, y = given.y - model->beamPosY;
    given.top_centre[0] -= model->beamPosX;
    given.top_centre[1] -= model->beamPosY;
    return (point){.given = given,
                   .x = x,
                   .y = y,
                   .z = given.z,
                   .r = sqrtf(x * x + y * y),
                   .row = row,
                   .best_weight = -INFINITY};
}

hepcl_status triplet_model_make(const hepcl_settings *settings, const space_point *points,
                                const bool *is_left_out, size_t count, triplet_model *model,
                                hepcl_error *err)
{
    *model = model_of(settings);
    model->count = count;
    model->points = calloc(count + 1, sizeof *model->points);
    if (!model->points) return FAIL_HOST_MEMORY(err);
    point *const end = model->points + count;
    for (uint32_t row = 0; row < count; row++) {
        point *p = &model->points[row];
        *p = point_of(model, points[row], row);
        p->kept = !(is_left_out && is_left_out[row]) && is_in_grid(model, p, NULL);
        if (!p->kept) continue;
        bin_point(model, p);
        model->r_low = fminf(model->r_low, p->r);
        model->r_high = fmaxf(model->r_high, p->r);
    }
    for (const point *p = model->points; model->rRangeMiddleSP.count && p < end; p++)
        if (p->z_bin && !p->takes_range_before && p->z == z_edge(model, p->z_bin))
            mark_cell_if_innermost(model, p);
    for (point *p = model->points; p < end; p++)
        p->z_order = p->kept && may_be_middle(model, p, NULL) ? place_in_loop(model, p->z_bin) : -1;
    return HEPCL_OK;
}
