/* Cuts layers into bins in eta, and tests which bins a straight track from the beam can join. */
#include "algorithms/gbts/bins.h"

#include <math.h>

static double eta_at(const detector_layer *layer, double along)
{
    return asinh(layer->is_endcap ? layer->place / along : along / layer->place);
}

eta_bins bins_of(const detector_layer *layer, double wanted_width)
{
    const double one = eta_at(layer, layer->least), other = eta_at(layer, layer->most);
    const double span = fabs(one - other) + 2e-6, count = fmax(ceil(span / wanted_width - 0.5), 1);
    return (eta_bins){fmin(one, other) - 1e-6, span / count, count};
}

detector_layer bin_extent(const detector_layer *layer, eta_bins bins, size_t index)
{
    detector_layer part = *layer;
    if (bins.count == 1) return part;
    double ends[2];
    for (size_t i = 0; i < 2; i++) {
        const double slope = sinh(bins.first_edge + (double)(index + i) * bins.width);
        ends[i] = layer->is_endcap ? layer->place / slope : layer->place * slope;
    }
    part.least = fmin(ends[0], ends[1]);
    part.most = fmax(ends[0], ends[1]);
    return part;
}

/* Where the line through two points meets the beam. */
static double crossing(double r1, double z1, double r2, double z2)
{
    return (z1 * r2 - z2 * r1) / (r2 - r1);
}

static bool reaches(double low, double high, double reach)
{
    return high >= -reach && low <= reach;
}

static bool barrel_pairs_endcap(const detector_layer *in, const detector_layer *out, double reach)
{
    if (out->most <= in->place) return false;
    const double nearest = out->least <= in->place ? in->place + 0.001 : out->least;
    const bool forward = out->place > 0;
    return reaches(crossing(in->place, in->least, forward ? nearest : out->most, out->place),
                   crossing(in->place, in->most, forward ? out->most : nearest, out->place), reach);
}

static bool endcaps_pair(const detector_layer *in, const detector_layer *out, double reach)
{
    if (in->least >= out->most) return false;
    const double flattest = crossing(in->least, in->place, out->most, out->place);
    const double steepest = out->least > in->most
                                ? crossing(in->most, in->place, out->least, out->place)
                                : copysign(INFINITY, -out->place);
    return out->place > 0 ? reaches(steepest, flattest, reach) : reaches(flattest, steepest, reach);
}

static bool endcap_pairs_barrel(const detector_layer *in, const detector_layer *out, double reach)
{
    for (int end = 0; end < 2 && out->place >= in->least; end++) {
        const double z = end ? out->most : out->least;
        const double one = crossing(in->least, in->place, out->place, z);
        const double other = crossing(in->most, in->place, out->place, z);
        if (reaches(fmin(one, other), fmax(one, other), reach)) return true;
    }
    return false;
}

bool bins_pair(const detector_layer *inner, const detector_layer *outer, double reach)
{
    if (inner->is_endcap)
        return (outer->is_endcap ? endcaps_pair : endcap_pairs_barrel)(inner, outer, reach);
    if (outer->is_endcap) return barrel_pairs_endcap(inner, outer, reach);
    return reaches(crossing(inner->place, inner->least, outer->place, outer->most),
                   crossing(inner->place, inner->most, outer->place, outer->least), reach);
}
