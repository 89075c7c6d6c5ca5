/* Takes medians throughout, so that the vertices of decays and of false tracks have no effect. */
#include "training/beam_estimate.h"

#include "base/checks.h"
#include "base/types.h"

#include <math.h>
#include <stdlib.h>

/* For n values from a normal distribution, the median of their sizes is MEDIAN_SIZE sigma. The
   errors of the median, and of that size relative to itself, are these over the root of n. */
#define MEDIAN_SIZE 0.6745
#define ERROR_OF_MEDIAN 1.2533
#define ERROR_OF_SIZE 1.1664

static int by_falling_tracks(const void *first, const void *second)
{
    const free_vertex *a = first, *b = second;
    const int order = (a->tracks < b->tracks) - (a->tracks > b->tracks);
    return order ? order : (a->place[2] > b->place[2]) - (a->place[2] < b->place[2]);
}

/* Vertices with 20 tracks are precise and seldom false. A sparse run makes do with smaller ones. */
static size_t count_usable(const free_vertex *sorted, size_t count)
{
    enum { GOOD_TRACKS = 20, LEAST_TRACKS = 4, WANTED_VERTICES = 20 };
    size_t usable = 0;
    while (usable < count &&
           sorted[usable].tracks >= (usable < WANTED_VERTICES ? LEAST_TRACKS : GOOD_TRACKS))
        usable++;
    return usable;
}

typedef struct axis_sample {
    const free_vertex *vertices;
    size_t count, axis;
    double *values; /* room for one of each vertex */
    double middle;
} axis_sample;

static double median_of_values(const axis_sample *sample)
{
    qsort(sample->values, sample->count, sizeof *sample->values, compare_doubles);
    return (sample->values[(sample->count - 1) / 2] + sample->values[sample->count / 2]) / 2;
}

/* The width of the distances from the middle, in mm for a sigma of NaN, and otherwise in units of
   what a beam of that sigma and each vertex's error lead one to expect. */
static double width_of(const axis_sample *sample, double sigma)
{
    for (size_t i = 0; i < sample->count; i++) {
        const free_vertex *vertex = &sample->vertices[i];
        const double unit =
            isnan(sigma) ? 1 : sqrt(sigma * sigma + vertex->variances[sample->axis]);
        sample->values[i] = fabs(vertex->place[sample->axis] - sample->middle) / unit;
    }
    return median_of_values(sample) / MEDIAN_SIZE;
}

static double sigma_of(const axis_sample *sample, double usual)
{
    /* The tracks' errors are seldom right to better than a fifth. */
    const double doubt = fmax(0.2, 3 * ERROR_OF_SIZE / sqrt((double)sample->count));
    if (sample->count < 5 || fabs(log(width_of(sample, usual))) < doubt) return usual;
    double least = 0.002, most = 10;
    while (most > 1.01 * least)
        *(width_of(sample, sqrt(least * most)) > 1 ? &least : &most) = sqrt(least * most);
    return most;
}

static void estimate_axis(axis_sample *sample, double usual_sigma, beam_estimate *out)
{
    const size_t axis = sample->axis;
    for (size_t i = 0; i < sample->count; i++) sample->values[i] = sample->vertices[i].place[axis];
    sample->middle = median_of_values(sample);
    const double share = ERROR_OF_MEDIAN / sqrt((double)sample->count);
    if (axis == 2) {
        const bool is_clear =
            sample->count >= 5 && fabs(sample->middle) > 4 * share * width_of(sample, NAN);
        out->place[axis] = is_clear ? round(sample->middle) : 0;
        return;
    }
    out->place[axis] = sample->middle;
    const double sigma = out->sigmas[axis] = sigma_of(sample, usual_sigma);
    for (size_t i = 0; i < sample->count; i++)
        sample->values[i] = sample->vertices[i].variances[axis];
    out->error = fmax(out->error, share * sqrt(sigma * sigma + median_of_values(sample)));
}

hepcl_status estimate_beam(free_vertex *vertices, size_t count, double usual_sigma,
                           beam_estimate *out, hepcl_error *err)
{
    if (count) qsort(vertices, count, sizeof *vertices, by_falling_tracks);
    *out = (beam_estimate){.vertices = count_usable(vertices, count)};
    if (!out->vertices) return HEPCL_OK;
    axis_sample sample = {vertices, out->vertices, .values = calloc(out->vertices, sizeof(double))};
    if (!sample.values) return FAIL_HOST_MEMORY(err);
    for (; sample.axis < 3; sample.axis++) estimate_axis(&sample, usual_sigma, out);
    free(sample.values);
    return HEPCL_OK;
}
