/* Which points take part, which are middles, and which are neighbours. */
#include "algorithms/triplet/reference/triplet.h"

#include "base/checks.h"

#include <stdlib.h>

static float least_helix_radius(const triplet_model *m)
{
    return m->minPt / fabsf(m->field);
}

static float turn_at(const triplet_model *m, float r)
{
    const float h = 2 * least_helix_radius(m) / r;
    return atanf(1 / sqrtf((h - 1) * (h + 1)));
}

static int count_phi_bins(const triplet_model *m)
{
    const bool hollow = m->rMax > m->deltaRMax;
    const float inner = hollow ? m->rMax - m->deltaRMax : m->rMax;
    /* The softest track turns back before rMax, or the most displaced stays outside `inner`. */
    if (2 * least_helix_radius(m) < m->rMax || m->impactMax > inner)
        return (int)fminf(2 * m->phiBinDeflectionCoverage, m->maxPhiBins);
    const float turn = turn_at(m, m->rMax) - (hollow ? turn_at(m, inner) : 0);
    const float offset = fabsf(asinf(m->impactMax / inner) - asinf(m->impactMax / m->rMax));
    return (int)fmin(ceil(2 * M_PI / ((turn + offset) / m->phiBinDeflectionCoverage)),
                     m->maxPhiBins);
}

static int count_z_bins(const triplet_model *m)
{
    if (m->zBinEdges.count) return (int)m->zBinEdges.count - 1;
    return (int)fmaxf(1, floorf((m->zMax - m->zMin) / (m->cotThetaMax * m->deltaRMax)));
}

static float z_edge(const triplet_model *m, int k)
{
    if (m->zBinEdges.count) return (float)m->zBinEdges.at[k];
    return m->zMin + (float)k * ((m->zMax - m->zMin) / (float)m->z_bins);
}

static float phi_of(const point *p)
{
    return (float)atan2((double)p->y, (double)p->x);
}

bool is_in_grid(const triplet_model *m, const point *p, objections *why)
{
    turn_to(why, (concerned_hits){{p->row}, 1});
    const float phi = phi_of(p), low = z_edge(m, 0), high = z_edge(m, m->z_bins);
    const bool is_forward = (fabsf(p->z) > 200 && p->r < 45) || fabsf(p->z) - 150 > 27.2899F * p->r;
    bool passes = holds(why, TRIPLET_R_MAX, p->r < m->rMax, p->r, m->rMax);
    passes &=
        holds(why, m->zBinEdges.count ? TRIPLET_Z_EDGES : TRIPLET_Z_MIN, p->z >= low, p->z, low);
    passes &=
        holds(why, m->zBinEdges.count ? TRIPLET_Z_EDGES : TRIPLET_Z_MAX, p->z < high, p->z, high);
    passes &= holds(why, TRIPLET_PHI_MIN, phi >= m->phiMin, phi, m->phiMin);
    passes &= holds(why, TRIPLET_PHI_MAX, phi < m->phiMax, phi, m->phiMax);
    return holds(why, TRIPLET_EXTRA_POINT, m->useExtraCuts == 0 || !is_forward, NAN, NAN) && passes;
}

static void bin_point(const triplet_model *m, point *p)
{
    const double width = ((double)m->phiMax - m->phiMin) / m->phi_bins;
    p->phi_bin = (int)floor(((double)phi_of(p) - m->phiMin) / width) % m->phi_bins;
    for (int end = m->z_bins; p->z_bin + 1 < end;) {
        const int between = (p->z_bin + end) / 2;
        if (z_edge(m, between) <= p->z) p->z_bin = between;
        else end = between;
    }
}

static bool share_cell(const point *a, const point *b)
{
    return a->kept && b->kept && a->phi_bin == b->phi_bin && a->z_bin == b->z_bin;
}

static void mark_cell_if_innermost(const triplet_model *m, const point *on_edge)
{
    point *const end = m->points + m->count;
    for (const point *p = m->points; p < end; p++)
        if (share_cell(p, on_edge) && p->r < on_edge->r) return;
    for (point *p = m->points; p < end; p++) p->takes_range_before |= share_cell(p, on_edge);
}

static bool is_in_middle_range(const triplet_model *m, const point *p, objections *why)
{
    if (m->useVariableMiddleSPRange != 0) {
        const float low = 2 * floorf(m->r_low / 2), high = 2 * floorf(m->r_high / 2);
        const float inner = m->deltaRMiddleMinSPRange, outer = m->deltaRMiddleMaxSPRange;
        return holds(why, TRIPLET_INNER_MARGIN, p->r >= low + inner, p->r - low, inner) &&
               holds(why, TRIPLET_OUTER_MARGIN, p->r <= high - outer, high - p->r, outer);
    }
    if (!m->rRangeMiddleSP.count)
        return holds_within(why, TRIPLET_MIDDLE_MIN, p->r, m->rMinMiddle, m->rMaxMiddle);
    const double *range =
        m->rRangeMiddleSP.at + (m->zBinEdges.count ? 2 * (p->z_bin - p->takes_range_before) : 0);
    return holds_within(why, TRIPLET_MIDDLE_RANGE_MIN, p->r, (float)range[0], (float)range[1]);
}

static int place_in_loop(const triplet_model *m, int z_bin)
{
    for (size_t i = 0; i < m->zBinsCustomLooping.count; i++)
        if (m->zBinsCustomLooping.at[i] == z_bin + 1) return (int)i;
    return m->zBinsCustomLooping.count ? -1 : z_bin;
}

bool may_be_middle(const triplet_model *m, const point *p, objections *why)
{
    turn_to(why, (concerned_hits){{p->row}, 1});
    const bool passes = is_in_middle_range(m, p, why);
    return holds(why, TRIPLET_LOOPING, place_in_loop(m, p->z_bin) >= 0, p->z_bin + 1, NAN) &&
           passes;
}

bool are_neighbours(const triplet_model *m, const point *middle, const point *other, bool top,
                    objections *why)
{
    const int apart = abs(other->phi_bin - middle->phi_bin), z_step = other->z_bin - middle->z_bin;
    const int phi_step = 2 * apart < m->phi_bins ? apart : m->phi_bins - apart;
    const key_list *list = top ? &m->zBinNeighborsTop : &m->zBinNeighborsBottom;
    const double *steps = list->count ? list->at + 2 * middle->z_bin : (const double[]){-1, 1};
    const bool passes = holds(why, TRIPLET_PHI_NEIGHBOURS, (float)phi_step <= m->numPhiNeighbors,
                              phi_step, m->numPhiNeighbors);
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
    triplet_model m = {.settings = settings, .r_low = INFINITY};
#define READ(key) m.key = (float)hepcl_settings_get(settings, #key);
    SINGLE_KEYS(READ)
#undef READ
#define READ(key) m.key.at = hepcl_settings_get_list(settings, #key, &m.key.count);
    LIST_KEYS(READ)
#undef READ
    m.field = (float)(hepcl_settings_get(settings, "bFieldInZ") * 0.000299792458);
    const double root = sqrt((double)m.radLengthPerSeed);
    const float highland = (float)(0.0136 * root * (1 + 0.076 * log(root)));
    const float diameter = m.minPt * 2 / m.field, sigma = m.sigmaScattering;
    m.diameter2 = diameter * diameter * m.helixCutTolerance;
    m.kink_at_min_pt = (highland / m.minPt) * (highland / m.minPt) * (sigma * sigma);
    m.kink_per_curvature =
        (highland / m.field) * (highland / m.field) * ((2 * sigma) * (2 * sigma));
    m.phi_bins = count_phi_bins(&m);
    m.z_bins = count_z_bins(&m);
    return m;
}

static point point_of(const triplet_model *m, space_point given, uint32_t row)
{
    const float x = given.x - m->beamPosX, y = given.y - m->beamPosY;
    given.top_centre[0] -= m->beamPosX;
    given.top_centre[1] -= m->beamPosY;
    return (point){.given = given,
                   .x = x,
                   .y = y,
                   .z = given.z,
                   .r = sqrtf(x * x + y * y),
                   .row = row,
                   .best_weight = -INFINITY};
}

hepcl_status triplet_model_make(const hepcl_settings *settings, const space_point *points,
                                const bool *is_left_out, size_t count, triplet_model *m,
                                hepcl_error *err)
{
    *m = model_of(settings);
    m->count = count;
    m->points = calloc(count + 1, sizeof *m->points);
    if (!m->points) return FAIL_HOST_MEMORY(err);
    point *const end = m->points + count;
    for (uint32_t row = 0; row < count; row++) {
        point *p = &m->points[row];
        *p = point_of(m, points[row], row);
        p->kept = !(is_left_out && is_left_out[row]) && is_in_grid(m, p, NULL);
        if (!p->kept) continue;
        bin_point(m, p);
        m->r_low = fminf(m->r_low, p->r);
        m->r_high = fmaxf(m->r_high, p->r);
    }
    for (const point *p = m->points; m->rRangeMiddleSP.count && p < end; p++)
        if (p->z_bin && !p->takes_range_before && p->z == z_edge(m, p->z_bin))
            mark_cell_if_innermost(m, p);
    for (point *p = m->points; p < end; p++)
        p->z_order = p->kept && may_be_middle(m, p, NULL) ? place_in_loop(m, p->z_bin) : -1;
    return HEPCL_OK;
}
