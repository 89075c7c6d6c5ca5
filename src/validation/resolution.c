/* Takes the medians and widths of the residuals and pulls in each bin. */
#include "validation/resolution.h"

#include "base/checks.h"
#include "base/types.h"

#include <math.h>
#include <stdlib.h>

deviation deviation_of(const candidate *track, const true_particle *particle, double field,
                       const score_bins *bins)
{
    deviation found = {.pt_bin = (uint8_t)bin_of(&bins->pt, particle->pt),
                       .abs_eta_bin = (uint8_t)bin_of(&bins->abs_eta, fabs(particle->eta))};
    double truth[PARAMETERS];
    true_perigee(particle, field, truth);
    for (size_t i = 0; i < PARAMETERS; i++) {
        const double difference = track->values[i] - truth[i];
        const double residual = i == PHI ? remainder(difference, 2 * M_PI) : difference;
        found.residuals[i] = (float)(i == QOP ? residual / fabs(truth[i]) : residual);
        found.pulls[i] = (float)(residual / track->errors[i]);
    }
    return found;
}

static double quantile(const double *sorted, size_t count, double share)
{
    const double place = share * (double)(count - 1);
    const size_t below = (size_t)place;
    return sorted[below] + (place - (double)below) * (sorted[below + 1] - sorted[below]);
}

spread spread_of(double *values, size_t count)
{
    enum { LEAST_VALUES = 10 };
    const double tail = 0.158655; /* of a normal distribution, beyond one sigma */
    if (count < LEAST_VALUES) return (spread){NAN, NAN};
    qsort(values, count, sizeof *values, compare_doubles);
    return (spread){quantile(values, count, 0.5),
                    (quantile(values, count, 1 - tail) - quantile(values, count, tail)) / 2};
}

json_t *spreads_json(spread residual, spread pull)
{
    return json_pack("{so? so? so? so?}", "median", json_real(residual.median), "width",
                     json_real(residual.width), "pull_median", json_real(pull.median), "pull_width",
                     json_real(pull.width));
}

enum { ANY_BIN = UINT8_MAX };

/* `values` has room for all deviations. */
static void measure_bin(const deviation *all, size_t count, size_t pt_bin, size_t abs_eta_bin,
                        double *values, resolution *out)
{
    for (int is_pull = 0; is_pull < 2; is_pull++)
        for (size_t i = 0; i < PARAMETERS; i++) {
            size_t kept = 0;
            out->tracks = 0;
            for (const deviation *track = all; track < all + count; track++) {
                if (pt_bin != ANY_BIN && track->pt_bin != pt_bin) continue;
                if (abs_eta_bin != ANY_BIN && track->abs_eta_bin != abs_eta_bin) continue;
                const float value = (is_pull ? track->pulls : track->residuals)[i];
                out->tracks++;
                if (isfinite(value)) values[kept++] = value;
            }
            (is_pull ? out->pulls : out->residuals)[i] = spread_of(values, kept);
        }
}

hepcl_status measure_resolutions(const deviation *deviations, size_t count, const score_bins *bins,
                                 resolution_table *out, hepcl_error *err)
{
    double *values = calloc(count + 1, sizeof *values);
    if (!values) return FAIL_HOST_MEMORY(err);
    const deviation none = {0}, *all = count ? deviations : &none;
    measure_bin(all, count, ANY_BIN, ANY_BIN, values, &out->total);
    for (size_t bin = 0; bin < bins->pt.count; bin++)
        measure_bin(all, count, bin, ANY_BIN, values, &out->by_pt[bin]);
    for (size_t bin = 0; bin < bins->abs_eta.count; bin++)
        measure_bin(all, count, ANY_BIN, bin, values, &out->by_abs_eta[bin]);
    free(values);
    return HEPCL_OK;
}
