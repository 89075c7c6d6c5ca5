/* Which points take part, which are middles, and which are neighbours. */
#include "reference/triplet_model.h"

static float turn_at(const model *m, float r)
{
    const float h = 2 * (m->minPt / m->field) / r;
    return atanf(1 / sqrtf((h - 1) * (h + 1)));
}

static int count_phi_bins(const model *m)
{
    const bool hollow = m->rMax > m->deltaRMax;
    const float inner = hollow ? m->rMax - m->deltaRMax : m->rMax;
    const float turn = turn_at(m, m->rMax) - (hollow ? turn_at(m, inner) : 0);
    const float offset = fabsf(asinf(m->impactMax / inner) - asinf(m->impactMax / m->rMax));
    return (int)fmin(ceil(2 * M_PI / ((turn + offset) / m->phiBinDeflectionCoverage)),
                     m->maxPhiBins);
}

static const double *list(const model *m, const char *key, int *count)
{
    size_t length = 0;
    const double *values = hepcl_settings_get_list(m->settings, key, &length);
    *count = (int)length;
    return length ? values : NULL;
}

/* Infinite past the last. */
static float z_edge(const model *m, int k)
{
    int count = 0;
    const double *edges = list(m, "zBinEdges", &count);
    if (edges) return k < count ? (float)edges[k] : INFINITY;
    const float length = m->zMax - m->zMin;
    const float bins = fmaxf(1, floorf(length / (m->cotThetaMax * m->deltaRMax)));
    return (float)k <= bins ? m->zMin + (float)k * (length / bins) : INFINITY;
}

static void bin_point(const model *m, point *p)
{
    const float phi = (float)atan2((double)p->y, (double)p->x);
    const double width = ((double)m->phiMax - m->phiMin) / m->phi_bins;
    p->phi_bin = (int)floor(((double)phi - m->phiMin) / width) % m->phi_bins;
    for (p->z_bin = -1; z_edge(m, p->z_bin + 1) <= p->z;) p->z_bin++;
    p->kept = phi >= m->phiMin && phi < m->phiMax && p->z_bin >= 0 &&
              isfinite(z_edge(m, p->z_bin + 1)) && p->r < m->rMax;
    if (m->useExtraCuts &&
        ((fabsf(p->z) > 200 && p->r < 45) || fabsf(p->z) - 150 > 27.2899F * p->r))
        p->kept = false;
}

static bool innermost_is_on_edge(const model *m, const point *p)
{
    float least = INFINITY, least_on_edge = INFINITY;
    for (const point *q = m->points; q < m->points + m->count; q++) {
        if (!q->kept || q->phi_bin != p->phi_bin || q->z_bin != p->z_bin) continue;
        least = fminf(least, q->r);
        if (q->z == z_edge(m, q->z_bin)) least_on_edge = fminf(least_on_edge, q->r);
    }
    return least_on_edge == least;
}

static bool in_middle_range(const model *m, const point *p, float r_low, float r_high)
{
    if (m->useVariableMiddleSPRange)
        return p->r >= 2 * floorf(r_low / 2) + m->deltaRMiddleMinSPRange &&
               p->r <= 2 * floorf(r_high / 2) - m->deltaRMiddleMaxSPRange;
    int count = 0;
    const double *ranges = list(m, "rRangeMiddleSP", &count);
    if (!ranges) return p->r >= m->rMinMiddle && p->r <= m->rMaxMiddle;
    size_t entry = list(m, "zBinEdges", &count) ? (size_t)p->z_bin : 0;
    if (entry && innermost_is_on_edge(m, p)) entry--;
    return p->r >= (float)ranges[2 * entry] && p->r <= (float)ranges[2 * entry + 1];
}

static int place_in_loop(const model *m, int z_bin)
{
    int count = 0;
    const double *looping = list(m, "zBinsCustomLooping", &count);
    if (!looping) return z_bin;
    for (int i = 0; i < count; i++)
        if (looping[i] == z_bin + 1) return i;
    return -1;
}

void reference_bin_points(model *m)
{
    m->phi_bins = count_phi_bins(m);
    float r_low = INFINITY, r_high = 0;
    for (point *p = m->points; p < m->points + m->count; p++) {
        bin_point(m, p);
        if (p->kept) r_low = fminf(r_low, p->r);
        if (p->kept) r_high = fmaxf(r_high, p->r);
    }
    for (point *p = m->points; p < m->points + m->count; p++)
        p->z_order =
            p->kept && in_middle_range(m, p, r_low, r_high) ? place_in_loop(m, p->z_bin) : -1;
}

bool reference_are_neighbours(const model *m, const point *middle, const point *other, bool top)
{
    const int phi_step = abs(other->phi_bin - middle->phi_bin),
              z_step = other->z_bin - middle->z_bin;
    if (!other->kept || fmin(phi_step, m->phi_bins - phi_step) > m->numPhiNeighbors) return false;
    int count = 0;
    const double *steps = list(m, top ? "zBinNeighborsTop" : "zBinNeighborsBottom", &count);
    if (!steps) return abs(z_step) <= 1;
    steps += 2 * (size_t)middle->z_bin;
    return z_step >= steps[0] && z_step <= steps[1];
}
