/* Measures how well the trained errors describe the sample's hits. */
#include "training/track_fit.h"

#include "base/checks.h"
#include "base/types.h"

#include <stdlib.h>

static double central_width(double *values, size_t count)
{
    if (count < 2) return NAN;
    qsort(values, count, sizeof *values, compare_doubles);
    const size_t tail = (size_t)(0.1587 * (double)count);
    return (values[count - 1 - tail] - values[tail]) / 2;
}

/* SIZE_MAX stands for all layers. `scratch` has room for two numbers for each hit. */
static pull_widths widths_on(const track_fit *fit, size_t layer, const hit_pulls *pulls,
                             double *scratch)
{
    double *u = scratch, *v = scratch + fit->hit_count;
    size_t count = 0;
    for (const true_track *track = fit->tracks; track < fit->tracks + fit->track_count; track++)
        for (size_t i = 0; i < track->hit_count; i++, pulls++)
            if ((layer == SIZE_MAX || track->hits[i].layer == layer) && !isnan(pulls->u))
                u[count] = pulls->u, v[count++] = pulls->v;
    return (pull_widths){central_width(u, count), central_width(v, count)};
}

hepcl_status track_fit_measure_pulls(track_fit *fit, pull_summary *out, hepcl_error *err)
{
    hit_pulls *pulls = calloc(fit->hit_count, sizeof *pulls);
    double *scratch = pulls ? calloc(2 * fit->hit_count, sizeof *scratch) : NULL;
    if (scratch) {
        track_fit_misfit(fit, pulls);
        for (size_t layer = 0; layer < fit->detector.layer_count; layer++)
            fit->notes[layer].widths = widths_on(fit, layer, pulls, scratch);
        size_t outliers = 0;
        for (size_t i = 0; i < fit->hit_count; i++)
            outliers += !(squared(pulls[i].u) + squared(pulls[i].v) < 30);
        *out = (pull_summary){widths_on(fit, SIZE_MAX, pulls, scratch),
                              (double)outliers / (double)fit->hit_count};
    }
    const hepcl_status status = scratch ? HEPCL_OK : FAIL_HOST_MEMORY(err);
    free(pulls);
    free(scratch);
    return status;
}
