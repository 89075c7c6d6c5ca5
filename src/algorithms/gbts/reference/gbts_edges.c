/* Applies the cuts on an edge, and on a link of two edges. */
#include "algorithms/gbts/reference/gbts.h"

static bool at_most(const gbts_model *model, double value, double limit, double rounding)
{
    return value <= limit + model->slack * rounding;
}

static bool holds_at_most(const gbts_model *model, objections *why, int which, double value,
                          double limit, double rounding)
{
    return holds(why, which, at_most(model, value, limit, rounding), value, limit);
}

static bool holds_at_least(const gbts_model *model, objections *why, int which, double value,
                           double limit, double rounding)
{
    return holds(why, which, at_most(model, limit, value, rounding), value, limit);
}

/* A limit on an edge's step in phi: fixed + scaled / minPt. */
typedef struct turn_limit {
    double fixed, scaled;
} turn_limit;

static turn_limit window_of(const gbts_model *model, double depth)
{
    const double scale = 0.9 * fabs(model->bFieldInZ) / 2 * depth;
    if (model->useOldTunings != 0)
        return (turn_limit){model->minDeltaPhi,
                            (model->lrtMode != 0 ? 1 : 0.68) * model->ptCoeff / 0.8 * depth};
    if (depth < model->phiWindowSwitch)
        return (turn_limit){model->phiWindowNear, model->phiWindowNearSlope * scale};
    return (turn_limit){model->phiWindowFar, model->phiWindowFarSlope * scale};
}

/* The largest |dphi/dr| of an edge, times minPt. */
static double most_kappa(const gbts_model *model, double tau)
{
    const bool steep = fabs(tau) >= model->kappaSwitchTau;
    if (model->lrtMode != 0) return model->ptCoeff / 0.8;
    if (model->useOldTunings != 0) return sqrt(steep ? 0.8 : 0.6) * model->ptCoeff / 0.8;
    return 0.9 * fabs(model->bFieldInZ) / 2 *
           (steep ? model->maxKappaHighEta : model->maxKappaLowEta);
}

static bool is_within(const gbts_model *model, double turn, turn_limit limit, objections *why)
{
    const double pt = model->minPt;
    return holds(why, GBTS_MIN_PT, at_most(model, turn, limit.fixed + limit.scaled / pt, 2e-6),
                 limit.scaled / (turn - limit.fixed), pt);
}

static bool passes_in_phi(const gbts_model *model, const reference_node *a, const reference_node *b,
                          double turn, double tau, objections *why)
{
    const bool passes =
        is_within(model, turn, (turn_limit){0, most_kappa(model, tau) * (b->r - a->r)}, why);
    if (model->useEtaBinning != 0)
        return is_within(model, turn,
                         window_of(model, fabs(b->radii_of_bin.high - a->radii_of_bin.low)), why) &&
               passes;
    const double slices = model->nMaxPhiSlice;
    return holds(why, GBTS_PHI_SLICE, at_most(model, turn, M_PI / slices, 2e-6), M_PI / turn,
                 slices) &&
           passes;
}

interval beam_range(const gbts_model *model)
{
    return model->lrtMode != 0 ? (interval){-600, 600} : (interval){model->zMin, model->zMax};
}

static bool is_in_region(const gbts_model *model, double z0, double tau, objections *why)
{
    if (model->doubletFilterRZ == 0) return true;
    const interval beam = beam_range(model), eta = {model->etaMin, model->etaMax};
    const double radius = model->maxOuterRadius, z = z0 + radius * tau;
    bool passes = holds_at_least(model, why, GBTS_Z_MIN, z0, beam.low, 2e-3);
    passes &= holds_at_most(model, why, GBTS_Z_MAX, z0, beam.high, 2e-3);
    passes &= holds(why, GBTS_ETA_MIN, at_most(model, beam.low + radius * sinh(eta.low), z, 0.05),
                    asinh((z - beam.low) / radius), eta.low);
    return holds(why, GBTS_ETA_MAX, at_most(model, z, beam.high + radius * sinh(eta.high), 0.05),
                 asinh((z - beam.high) / radius), eta.high) &&
           passes;
}

/* exp(-eta). For a forward edge that is a small difference of large numbers, and the rounding of
   single precision then decides links, so it is taken as the seeder takes it. */
static double slope_of(const reference_node *a, const reference_node *b)
{
    const float x[] = {(float)a->x, (float)b->x}, y[] = {(float)a->y, (float)b->y};
    const float dr = sqrtf(x[1] * x[1] + y[1] * y[1]) - sqrtf(x[0] * x[0] + y[0] * y[0]);
    const float tau = (float)(b->z - a->z) * (1 / dr);
    return sqrtf(1 + tau * tau) - tau;
}

bool make_edge(const gbts_model *model, uint32_t inner, uint32_t outer, reference_edge *out,
               objections *why)
{
    const reference_node *a = &model->nodes[inner], *b = &model->nodes[outer];
    turn_to(why, (concerned_hits){{inner, outer}, 2});
    const double turn = remainder(b->phi - a->phi, 2 * M_PI), dr = b->r - a->r;
    const double tau = (b->z - a->z) / dr, kappa = turn / dr, rounding = 1e-5 * fabs(tau);
    *out = (reference_edge){inner,
                            outer,
                            kappa,
                            a->z - a->r * tau,
                            slope_of(a, b),
                            a->phi + kappa * a->r,
                            a->phi + turn + kappa * b->r};
    bool passes = holds_at_least(model, why, GBTS_DELTA_R, dr, model->minDeltaRadius, 1e-4);
    passes &= holds_at_most(model, why, GBTS_TAU, fabs(tau), model->maxAbsTau, rounding);
    passes &=
        holds_at_most(model, why, GBTS_WIDTHS, fabs(tau), fmin(a->tau.high, b->tau.high), rounding);
    passes &=
        holds_at_least(model, why, GBTS_WIDTHS, fabs(tau), fmax(a->tau.low, b->tau.low), rounding);
    passes &= is_in_region(model, out->z0, tau, why);
    if (!passes && !why) return false;
    passes &=
        holds_at_most(model, why, GBTS_BIN_PAIR, nearest_crossing(model, a, b), model->binZ0Max, 0);
    return passes_in_phi(model, a, b, fabs(turn), tau, why) && passes;
}

bool slopes_agree(const gbts_model *model, const reference_edge *inner, const reference_edge *outer,
                  double tolerance)
{
    return at_most(model, slope_change(inner, outer), tolerance,
                   1e-5 + 1e-7 / (inner->slope * inner->slope));
}

bool are_linked(const gbts_model *model, const reference_edge *inner, const reference_edge *outer,
                objections *why)
{
    turn_to(why, (concerned_hits){{inner->inner, inner->outer, outer->outer}, 3});
    const double tolerance = model->lrtMode != 0 ? 0.015 : model->tauRatioCut;
    bool passes = holds(why, GBTS_TAU_RATIO, slopes_agree(model, inner, outer, tolerance),
                        slope_change(inner, outer), tolerance);
    passes &=
        holds_at_most(model, why, GBTS_D_PHI,
                      fabs(remainder(inner->outer_direction - outer->inner_direction, 2 * M_PI)),
                      model->cutDPhiMax, 1e-5);
    return holds_at_most(model, why, GBTS_D_CURVATURE, fabs(inner->kappa - outer->kappa),
                         model->cutDCurvMax, 1e-7) &&
           passes;
}
