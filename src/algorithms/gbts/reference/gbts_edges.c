/* The cuts on an edge, and on a link of two. */
#include "algorithms/gbts/reference/gbts.h"

static bool at_most(const gbts_model *m, double value, double limit, double rounding)
{
    return value <= limit + m->slack * rounding;
}

static bool holds_at_most(const gbts_model *m, objections *why, int which, double value,
                          double limit, double rounding)
{
    return holds(why, which, at_most(m, value, limit, rounding), value, limit);
}

static bool holds_at_least(const gbts_model *m, objections *why, int which, double value,
                           double limit, double rounding)
{
    return holds(why, which, at_most(m, limit, value, rounding), value, limit);
}

/* A limit on an edge's step in phi: fixed + scaled / minPt. */
typedef struct turn_limit {
    double fixed, scaled;
} turn_limit;

static turn_limit window_of(const gbts_model *m, double depth)
{
    const double scale = 0.9 * fabs(m->bFieldInZ) / 2 * depth;
    if (m->useOldTunings != 0)
        return (turn_limit){m->minDeltaPhi,
                            (m->lrtMode != 0 ? 1 : 0.68) * m->ptCoeff / 0.8 * depth};
    if (depth < m->phiWindowSwitch)
        return (turn_limit){m->phiWindowNear, m->phiWindowNearSlope * scale};
    return (turn_limit){m->phiWindowFar, m->phiWindowFarSlope * scale};
}

/* Times minPt. */
static double most_kappa(const gbts_model *m, double tau)
{
    const bool steep = fabs(tau) >= m->kappaSwitchTau;
    if (m->lrtMode != 0) return m->ptCoeff / 0.8;
    if (m->useOldTunings != 0) return sqrt(steep ? 0.8 : 0.6) * m->ptCoeff / 0.8;
    return 0.9 * fabs(m->bFieldInZ) / 2 * (steep ? m->maxKappaHighEta : m->maxKappaLowEta);
}

static bool is_within(const gbts_model *m, double turn, turn_limit limit, objections *why)
{
    const double pt = m->minPt;
    return holds(why, GBTS_MIN_PT, at_most(m, turn, limit.fixed + limit.scaled / pt, 2e-6),
                 limit.scaled / (turn - limit.fixed), pt);
}

static bool passes_in_phi(const gbts_model *m, const plain_node *a, const plain_node *b,
                          double turn, double tau, objections *why)
{
    const bool passes =
        is_within(m, turn, (turn_limit){0, most_kappa(m, tau) * (b->r - a->r)}, why);
    if (m->useEtaBinning != 0)
        return is_within(m, turn, window_of(m, fabs(b->radii_of_bin.high - a->radii_of_bin.low)),
                         why) &&
               passes;
    const double slices = m->nMaxPhiSlice;
    return holds(why, GBTS_PHI_SLICE, at_most(m, turn, M_PI / slices, 2e-6), M_PI / turn, slices) &&
           passes;
}

interval beam_range(const gbts_model *m)
{
    return m->lrtMode != 0 ? (interval){-600, 600} : (interval){m->zMin, m->zMax};
}

static bool is_in_region(const gbts_model *m, double z0, double tau, objections *why)
{
    if (m->doubletFilterRZ == 0) return true;
    const interval beam = beam_range(m), eta = {m->etaMin, m->etaMax};
    const double radius = m->maxOuterRadius, z = z0 + radius * tau;
    bool passes = holds_at_least(m, why, GBTS_Z_MIN, z0, beam.low, 2e-3);
    passes &= holds_at_most(m, why, GBTS_Z_MAX, z0, beam.high, 2e-3);
    passes &= holds(why, GBTS_ETA_MIN, at_most(m, beam.low + radius * sinh(eta.low), z, 0.05),
                    asinh((z - beam.low) / radius), eta.low);
    return holds(why, GBTS_ETA_MAX, at_most(m, z, beam.high + radius * sinh(eta.high), 0.05),
                 asinh((z - beam.high) / radius), eta.high) &&
           passes;
}

/* exp(-eta). For a forward edge that is a small difference of large numbers, and the rounding of
   single precision then decides links, so it is taken as the seeder takes it. */
static double slope_of(const plain_node *a, const plain_node *b)
{
    const float x[] = {(float)a->x, (float)b->x}, y[] = {(float)a->y, (float)b->y};
    const float dr = sqrtf(x[1] * x[1] + y[1] * y[1]) - sqrtf(x[0] * x[0] + y[0] * y[0]);
    const float tau = (float)(b->z - a->z) * (1 / dr);
    return sqrtf(1 + tau * tau) - tau;
}

bool make_edge(const gbts_model *m, uint32_t inner, uint32_t outer, plain_edge *out,
               objections *why)
{
    const plain_node *a = &m->nodes[inner], *b = &m->nodes[outer];
    turn_to(why, (concerned_hits){{inner, outer}, 2});
    const double turn = remainder(b->phi - a->phi, 2 * M_PI), dr = b->r - a->r;
    const double tau = (b->z - a->z) / dr, kappa = turn / dr, rounding = 1e-5 * fabs(tau);
    *out = (plain_edge){inner,
                        outer,
                        kappa,
                        a->z - a->r * tau,
                        slope_of(a, b),
                        a->phi + kappa * a->r,
                        a->phi + turn + kappa * b->r};
    bool passes = holds_at_least(m, why, GBTS_DELTA_R, dr, m->minDeltaRadius, 1e-4);
    passes &= holds_at_most(m, why, GBTS_TAU, fabs(tau), m->maxAbsTau, rounding);
    passes &=
        holds_at_most(m, why, GBTS_WIDTHS, fabs(tau), fmin(a->tau.high, b->tau.high), rounding);
    passes &=
        holds_at_least(m, why, GBTS_WIDTHS, fabs(tau), fmax(a->tau.low, b->tau.low), rounding);
    passes &= is_in_region(m, out->z0, tau, why);
    if (!passes && !why) return false;
    passes &= holds_at_most(m, why, GBTS_BIN_PAIR, nearest_crossing(m, a, b), m->binZ0Max, 0);
    return passes_in_phi(m, a, b, fabs(turn), tau, why) && passes;
}

bool slopes_agree(const gbts_model *m, const plain_edge *inner, const plain_edge *outer,
                  double tolerance)
{
    return at_most(m, slope_change(inner, outer), tolerance,
                   1e-5 + 1e-7 / (inner->slope * inner->slope));
}

bool are_linked(const gbts_model *m, const plain_edge *inner, const plain_edge *outer,
                objections *why)
{
    turn_to(why, (concerned_hits){{inner->inner, inner->outer, outer->outer}, 3});
    const double tolerance = m->lrtMode != 0 ? 0.015 : m->tauRatioCut;
    bool passes = holds(why, GBTS_TAU_RATIO, slopes_agree(m, inner, outer, tolerance),
                        slope_change(inner, outer), tolerance);
    passes &=
        holds_at_most(m, why, GBTS_D_PHI,
                      fabs(remainder(inner->outer_direction - outer->inner_direction, 2 * M_PI)),
                      m->cutDPhiMax, 1e-5);
    return holds_at_most(m, why, GBTS_D_CURVATURE, fabs(inner->kappa - outer->kappa),
                         m->cutDCurvMax, 1e-7) &&
           passes;
}
