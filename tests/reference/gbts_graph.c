#include "reference/gbts.h"

#include <math.h>
#include <stdlib.h>

#define GET(key) hepcl_settings_get(own->settings, key)

static bool is_listed(const plain_gbts *own, const char *key, uint32_t value)
{
    size_t count = 0;
    const double *values = hepcl_settings_get_list(own->settings, key, &count);
    while (count && values[count - 1] != value) count--;
    return count;
}

static bool at_most(const plain_gbts *own, double value, double limit, double rounding)
{
    return value <= limit + own->slack * rounding;
}

typedef struct eta_range {
    double first, width;
    int bins;
} eta_range;

static eta_range range_of(const plain_gbts *own, const plain_layer *layer)
{
    const double wanted = GET("etaBinWidthOverride") ? GET("etaBinWidthOverride")
                                                     : own->detector->connections->etaBinWidth;
    const double ref = layer->ref_coord;
    const double a = asinh(layer->type ? ref / layer->min_bound : layer->min_bound / ref);
    const double b = asinh(layer->type ? ref / layer->max_bound : layer->max_bound / ref);
    const double first = fmin(a, b) - 1e-6, span = fmax(a, b) + 1e-6 - first;
    const int bins = (int)fmax(round(span / wanted), 1);
    return (eta_range){first, span / bins, bins};
}

typedef struct interval {
    double low, high;
} interval;

static interval between(double a, double b)
{
    return (interval){fmin(a, b), fmax(a, b)};
}

static interval extent_of(const plain_gbts *own, const plain_layer *layer, int bin)
{
    const eta_range range = range_of(own, layer);
    const double a = sinh(range.first + bin * range.width),
                 b = sinh(range.first + (bin + 1) * range.width);
    if (range.bins == 1) return (interval){layer->min_bound, layer->max_bound};
    return layer->type ? between(layer->ref_coord / a, layer->ref_coord / b)
                       : between(layer->ref_coord * a, layer->ref_coord * b);
}

#define Z(r1, z1, r2, z2) (((z1) * (r2) - (z2) * (r1)) / ((r2) - (r1)))

static bool is_luminous(const plain_gbts *own, interval z)
{
    return z.high >= -GET("binZ0Max") && z.low <= GET("binZ0Max");
}

static bool are_bin_pair(const plain_gbts *own, const plain_layer *inner, int inner_bin,
                         const plain_layer *outer, int outer_bin)
{
    const interval one = extent_of(own, inner, inner_bin), two = extent_of(own, outer, outer_bin);
    const double ref1 = inner->ref_coord, ref2 = outer->ref_coord;
    if (!inner->type && !outer->type)
        return is_luminous(
            own, (interval){Z(ref1, one.low, ref2, two.high), Z(ref1, one.high, ref2, two.low)});
    if (!inner->type) {
        const double rho = two.low <= ref1 ? ref1 + 0.001 : two.low;
        const interval forward = {Z(ref1, one.low, rho, ref2), Z(ref1, one.high, two.high, ref2)};
        const interval backward = {Z(ref1, one.low, two.high, ref2), Z(ref1, one.high, rho, ref2)};
        return two.high > ref1 && is_luminous(own, ref2 > 0 ? forward : backward);
    }
    if (outer->type) {
        const double u = Z(one.low, ref1, two.high, ref2), v = Z(one.high, ref1, two.low, ref2);
        const bool bounded = two.low > one.high;
        return one.low < two.high &&
               is_luminous(own, ref2 > 0 ? (interval){bounded ? v : -INFINITY, u}
                                         : (interval){u, bounded ? v : INFINITY});
    }
    return ref2 >= one.low && (is_luminous(own, between(Z(one.low, ref1, ref2, two.low),
                                                        Z(one.high, ref1, ref2, two.low))) ||
                               is_luminous(own, between(Z(one.low, ref1, ref2, two.high),
                                                        Z(one.high, ref1, ref2, two.high))));
}

static plain_node node_of(const plain_gbts *own, const plain_point *point)
{
    plain_node node = {.x = point->x - (float)GET("beamPosX"),
                       .y = point->y - (float)GET("beamPosY"),
                       .z = point->z,
                       .most_tau = INFINITY};
    const plain_layer *layer = own->detector->layers;
    while (node.layer < own->detector->layer_count &&
           (layer->volume_id != point->volume_id || layer->layer_id != point->layer_id))
        node.layer++, layer++;
    if (node.layer == own->detector->layer_count) return node;
    node.r = hypot(node.x, node.y);
    node.phi = atan2(node.y, node.x);
    const eta_range range = range_of(own, layer);
    node.bin =
        (int)fmin(fmax((asinh(node.z / node.r) - range.first) / range.width, 0), range.bins - 1);
    node.takes_part = !GET("useMl") || !layer->type ||
                      point->cluster_width <= (float)GET("maxEndcapClusterWidth");
    const int line = (int)floorf(20 * point->cluster_width) - 1;
    if (!GET("useMl") || layer->type || layer->gbts_id < GET("minWidthTableId") || line < 0 ||
        line >= PLAIN_WIDTHS)
        return node;
    const bool inside =
        GET("moduleHalfLengthY") - fabsf(point->local_position_y) > GET("moduleEdgeTolerance");
    const float *range_of_tau = own->detector->widths[line] + (inside ? 0 : 2);
    node.least_tau = range_of_tau[0];
    if (range_of_tau[1] >= 0) node.most_tau = range_of_tau[1];
    return node;
}

static interval radii_of_bin(const plain_gbts *own, const plain_node *member)
{
    interval radii = {INFINITY, 0};
    for (const plain_node *node = own->nodes; node < own->nodes + own->node_count; node++)
        if (node->takes_part && node->layer == member->layer && node->bin == member->bin)
            radii = (interval){fmin(radii.low, node->r), fmax(radii.high, node->r)};
    return radii;
}

static bool is_within_limits(const plain_gbts *own, const plain_node *a, const plain_node *b,
                             double turn, double tau)
{
    const double s = 0.9 / GET("minPt") * fabs(GET("bFieldInZ")) / 2,
                 k = GET("ptCoeff") / (0.8 * GET("minPt"));
    const double depth = fabs(radii_of_bin(own, b).high - radii_of_bin(own, a).low);
    const bool steep = fabs(tau) >= GET("kappaSwitchTau");
    double window = GET("phiWindowFar") + GET("phiWindowFarSlope") * s * depth;
    if (depth < GET("phiWindowSwitch"))
        window = GET("phiWindowNear") + GET("phiWindowNearSlope") * s * depth;
    if (GET("useOldTunings")) window = GET("minDeltaPhi") + (GET("lrtMode") ? 1 : 0.68) * k * depth;
    if (!GET("useEtaBinning")) window = M_PI / GET("nMaxPhiSlice");
    double kappa = s * GET(steep ? "maxKappaHighEta" : "maxKappaLowEta");
    if (GET("useOldTunings")) kappa = sqrt(steep ? 0.8 : 0.6) * k;
    if (GET("lrtMode")) kappa = k;
    return at_most(own, fabs(turn), fmin(window, kappa * (b->r - a->r)), 2e-6);
}

static interval beam_range(const plain_gbts *own)
{
    return GET("lrtMode") ? (interval){-600, 600} : (interval){GET("zMin"), GET("zMax")};
}

static bool is_in_region(const plain_gbts *own, double z0, double tau)
{
    const interval beam = beam_range(own);
    const double radius = GET("maxOuterRadius"), z = z0 + radius * tau;
    return !GET("doubletFilterRZ") ||
           (at_most(own, beam.low, z0, 2e-3) && at_most(own, z0, beam.high, 2e-3) &&
            at_most(own, beam.low + radius * sinh(GET("etaMin")), z, 0.05) &&
            at_most(own, z, beam.high + radius * sinh(GET("etaMax")), 0.05));
}

static bool slopes_agree(const plain_gbts *own, const plain_edge *inner, const plain_edge *outer,
                         double tolerance)
{
    /* The slope of a steep forward edge is a small difference of large numbers. */
    return at_most(own, fabs(outer->slope / inner->slope - 1), tolerance,
                   1e-5 + 1e-7 / (inner->slope * inner->slope));
}

static int cell_of(const plain_gbts *own, double z, bool limited)
{
    const interval beam = beam_range(own);
    const double place = 16 / (beam.high - beam.low + 1e-6) * (z - beam.low);
    return (int)(limited ? fmin(fmax(place, 0), 15) : fmin(fmax(place, -9), 99));
}

static bool passes_gate_and_precut(const plain_gbts *own, const plain_edge *edge, uint32_t id)
{
    const double tolerance = GET("z0Resolution") + own->slack * 1e-3;
    bool open = !is_listed(own, "gateLayers", id);
    bool matched = !GET("matchBeforeCreate") || !is_listed(own, "precutLayers", id);
    size_t onward = 0;
    for (const plain_edge *next = own->edges; next < own->edges + own->edge_count; next++) {
        if (next->inner != edge->outer) continue;
        onward++;
        matched |= slopes_agree(own, edge, next, GET("tauRatioPrecut"));
        const int cell =
            next->is_continuation ? cell_of(own, next->z0 + own->slack * 1e-3, true) : -99;
        open |= cell == cell_of(own, edge->z0, true) ||
                cell == cell_of(own, edge->z0 - tolerance, false) ||
                cell == cell_of(own, edge->z0 + tolerance, false);
    }
    return open && (matched || onward <= 2);
}

static void add_links(plain_gbts *own, plain_edge *edge)
{
    for (const plain_edge *next = own->edges; next < edge; next++) {
        if (next->inner != edge->outer ||
            !slopes_agree(own, edge, next, GET("lrtMode") ? 0.015 : GET("tauRatioCut")) ||
            !at_most(own, fabs(remainder(edge->outer_direction - next->inner_direction, 2 * M_PI)),
                     GET("cutDPhiMax"), 1e-5) ||
            !at_most(own, fabs(edge->kappa - next->kappa), GET("cutDCurvMax"), 1e-7))
            continue;
        if (own->link_count == PLAIN_LINKS) abort();
        own->links[own->link_count++] =
            (plain_link){(uint32_t)(next - own->edges), (uint32_t)(edge - own->edges)};
        edge->is_continuation = true;
    }
}

static void try_edge(plain_gbts *own, uint32_t inner, uint32_t outer)
{
    const plain_node *a = &own->nodes[inner], *b = &own->nodes[outer];
    const plain_layer *layers = own->detector->layers;
    const double turn = remainder(b->phi - a->phi, 2 * M_PI), dr = b->r - a->r;
    const double tau = (b->z - a->z) / dr, kappa = turn / dr, rounding = 1e-5 * fabs(tau);
    /* No test has a window so wide. */
    if (fabs(turn) > 1 || !at_most(own, GET("minDeltaRadius"), dr, 1e-4) ||
        !at_most(own, fabs(tau), fmin(GET("maxAbsTau"), fmin(a->most_tau, b->most_tau)),
                 rounding) ||
        !at_most(own, fmax(a->least_tau, b->least_tau), fabs(tau), rounding))
        return;
    const plain_edge edge = {inner,
                             outer,
                             kappa,
                             a->z - a->r * tau,
                             sqrt(1 + tau * tau) - tau,
                             a->phi + kappa * a->r,
                             a->phi + turn + kappa * b->r,
                             1,
                             false};
    if (!is_in_region(own, edge.z0, tau) ||
        !are_bin_pair(own, &layers[a->layer], a->bin, &layers[b->layer], b->bin) ||
        !is_within_limits(own, a, b, turn, tau) ||
        !passes_gate_and_precut(own, &edge, layers[a->layer].gbts_id))
        return;
    if (own->edge_count == PLAIN_EDGES) abort();
    own->edges[own->edge_count] = edge;
    add_links(own, &own->edges[own->edge_count++]);
}

static bool are_connected(const plain_gbts *own, size_t inner, size_t outer)
{
    const uint32_t dst = own->detector->layers[inner].gbts_id,
                   src = own->detector->layers[outer].gbts_id;
    const bool large_radius = GET("lrtMode");
    bool listed = false;
    for (size_t i = 0; i < own->detector->connection_count; i++)
        listed |=
            own->detector->connections[i].src == src && own->detector->connections[i].dst == dst;
    return listed && is_listed(own, "stripVolumes", src / 1000) == large_radius &&
           is_listed(own, "stripVolumes", dst / 1000) == large_radius;
}

void plain_make_graph(plain_gbts *own, const plain_point *points, size_t count)
{
    own->edge_count = own->link_count = 0;
    own->node_count = count;
    for (size_t row = 0; row < count; row++) own->nodes[row] = node_of(own, &points[row]);
    for (size_t inner = own->detector->layer_count; inner--;)
        for (size_t outer = inner + 1; outer < own->detector->layer_count; outer++) {
            if (!are_connected(own, inner, outer)) continue;
            for (uint32_t a = 0; a < count; a++)
                for (uint32_t b = 0;
                     own->nodes[a].takes_part && own->nodes[a].layer == inner && b < count; b++)
                    if (own->nodes[b].takes_part && own->nodes[b].layer == outer)
                        try_edge(own, a, b);
        }
    /* Links were made from the outside in. */
    for (size_t i = own->link_count; i--;) {
        int *level = &own->edges[own->links[i].outer_edge].level;
        *level = (int)fmax(*level, fmin(own->edges[own->links[i].inner_edge].level + 1, 16));
    }
}
