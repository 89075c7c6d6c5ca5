/* The steps of the vertex finder, one function each. */
#include "reference/vertices.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_VARIANCE 2.5e-5F

typedef struct finder_keys {
    float beamPosX, beamPosY, beamPosZ, beamSigmaX, beamSigmaY, beamConstraint, zRange, cellSize;
    float seedErrorMax, errorMax, chi2Max, background, passes, vertexCost, mergeSigmas, mergeFloor;
    float minTracks, ptMax;
} finder_keys;

typedef struct beam_point {
    const perigee *track;
    float z, precision, beam_chi2, impact, height, sine, cosine, cot, pt;
} beam_point;

typedef struct centre {
    float z, strength;
    int64_t weight, precision, pull;
    /* Of the fit: the products of x, y, z and the residual, and its own tracks' totals. */
    uint64_t products[4][4];
    int64_t fit_weight, pt2;
    uint32_t tracks;
    bool is_vertex;
    reference_vertex fitted;
} centre;

typedef struct event_search {
    finder_keys keys;
    beam_point *points;
    centre *centres;
    float *weights; /* of one track, in each centre */
    size_t point_count, centre_count;
} event_search;

static int64_t fixed(float value)
{
    return (int64_t)fminf(fmaxf(value * 16384, -0x1p62F), 0x1p62F);
}

static float unfixed(int64_t value)
{
    return (float)value / 16384;
}

/* The kernels' series, since those of the C library round otherwise. */
static void own_sincos(float angle, float *sine, float *cosine)
{
    const float quarters = floorf(angle * 0.63661977F + 0.5F);
    const float x = (angle - quarters * 1.5703125F) - quarters * 4.8382679e-4F, u = x * x;
    *sine = x + x * u * (-1 / 6.0F + u * (1 / 120.0F + u * (-1 / 5040.0F + u * (1 / 362880.0F))));
    *cosine = 1 + u * (-0.5F + u * (1 / 24.0F + u * (-1 / 720.0F + u * (1 / 40320.0F))));
    for (int turns = ((int)quarters + 8) % 4; turns; turns--) {
        const float old_sine = *sine;
        *sine = *cosine, *cosine = -old_sine;
    }
}

static bool is_usable(const perigee *track)
{
    return isfinite(track->d0) && isfinite(track->z0) && isfinite(track->qop) &&
           fabsf(track->phi) < 7 && track->theta > 0.001F && track->theta < 3.14F &&
           track->var_d0 > 0 && track->var_d0 < 100 && track->var_z0 < 100 &&
           track->cov_d0_z0 * track->cov_d0_z0 < track->var_d0 * track->var_z0;
}

static bool prepare(const finder_keys *keys, const perigee *track, beam_point *point)
{
    if (!is_usable(track)) return false;
    float sine = 0, cosine = 0, sin_theta = 0, cos_theta = 0;
    own_sincos(track->phi, &sine, &cosine);
    own_sincos(track->theta, &sin_theta, &cos_theta);
    const float cot = cos_theta / sin_theta;
    const float var_x = keys->beamSigmaX * keys->beamSigmaX,
                var_y = keys->beamSigmaY * keys->beamSigmaY;
    const float impact = track->d0 + (keys->beamPosX * sine - keys->beamPosY * cosine);
    const float height = track->z0 + cot * (keys->beamPosX * cosine + keys->beamPosY * sine);
    const float var_impact =
        fmaxf(track->var_d0 + (var_x * sine * sine + var_y * cosine * cosine), LEAST_VARIANCE);
    const float covariance = track->cov_d0_z0 + cot * sine * cosine * (var_x - var_y);
    const float lever = covariance / var_impact;
    const float variance = track->var_z0 +
                           cot * cot * (var_x * cosine * cosine + var_y * sine * sine) -
                           lever * covariance;
    *point = (beam_point){track,
                          height - lever * impact,
                          1 / fmaxf(variance, LEAST_VARIANCE),
                          impact * impact / var_impact,
                          impact,
                          height,
                          sine,
                          cosine,
                          cot,
                          fminf(sin_theta / fabsf(track->qop), keys->ptMax)};
    return variance < keys->errorMax * keys->errorMax && point->beam_chi2 < keys->chi2Max &&
           fabsf(point->z - keys->beamPosZ) < keys->zRange;
}

static void add_to_centre(centre *sums, float weight, const beam_point *point)
{
    sums->weight += fixed(weight);
    sums->precision += fixed(weight * point->precision);
    sums->pull += fixed(weight * point->precision * (point->z - sums->z));
}

static void seed(event_search *search)
{
    const finder_keys *keys = &search->keys;
    const float low = keys->beamPosZ - keys->zRange,
                last = floorf(2 * keys->zRange / keys->cellSize);
    for (float done = -1;;) {
        /* Gathers the tracks of the lowest cell that is not done yet. */
        float cell = INFINITY;
        centre sums = {0};
        for (size_t i = 0; i < search->point_count; i++) {
            const beam_point *point = &search->points[i];
            const float place = fminf(fmaxf(floorf((point->z - low) / keys->cellSize), 0), last);
            const bool seeds =
                sqrtf(point->precision) * keys->seedErrorMax > 1 && point->beam_chi2 < 9;
            if (!seeds || place <= done || place > cell) continue;
            if (place < cell) cell = place, sums = (centre){.z = low + place * keys->cellSize};
            add_to_centre(&sums, 1, point);
        }
        if (isinf(done = cell)) return;
        const float z = sums.z + unfixed(sums.pull) / unfixed(sums.precision);
        search->centres[search->centre_count++] = (centre){
            fminf(fmaxf(z, sums.z), low + (cell + 1) * keys->cellSize), unfixed(sums.weight)};
    }
}

static float nearness(const finder_keys *keys, const beam_point *point, float z)
{
    const float distance = point->z - z;
    const float near =
        1 - (point->beam_chi2 + distance * distance * point->precision) * (1 / keys->chi2Max);
    return near > 1 / 16.0F ? near : 0;
}

static void weigh(event_search *search, const beam_point *point)
{
    float total = search->keys.background;
    for (size_t k = 0; k < search->centre_count; k++) {
        float power = nearness(&search->keys, point, search->centres[k].z);
        for (int squarings = 0; squarings < 3; squarings++) power *= power;
        search->weights[k] = search->centres[k].strength * sqrtf(point->precision) * power;
        total += search->weights[k];
    }
    for (size_t k = 0; k < search->centre_count; k++) search->weights[k] *= 1 / total;
}

static void move_centres(event_search *search)
{
    const size_t count = search->centre_count;
    float previous_z = 0;
    for (size_t k = 0; k < count; k++) {
        centre *moved = &search->centres[k];
        const float z = moved->z;
        moved->strength =
            moved->precision > 0 ? unfixed(moved->weight) - search->keys.vertexCost : 0;
        if (moved->strength > 0) {
            moved->z += unfixed(moved->pull) / unfixed(moved->precision);
            if (k) moved->z = fmaxf(moved->z, 0.5F * (previous_z + z));
            if (k + 1 < count) moved->z = fminf(moved->z, 0.5F * (z + moved[1].z));
        }
        previous_z = z;
    }
}

/* Of the pair that starts at `index`, which may lie outside the list. */
static float gap_chi2(const event_search *search, size_t index)
{
    if (index >= search->centre_count - 1) return INFINITY;
    const centre *first = &search->centres[index], *second = first + 1;
    if (!(first->strength > 0 && second->strength > 0)) return INFINITY;
    const float gap = second->z - first->z, a = unfixed(first->weight), b = unfixed(second->weight);
    return gap * gap /
           (1 / unfixed(first->precision) + 1 / unfixed(second->precision) +
            search->keys.mergeFloor * search->keys.mergeFloor * ((a + b) * (a + b) / (4 * a * b)));
}

static void merge_centres(event_search *search)
{
    centre *kept = calloc(search->centre_count + 1, sizeof *kept);
    size_t count = 0;
    for (size_t k = 0; k < search->centre_count; k++) {
        const centre *first = &search->centres[k];
        const float chi2 = gap_chi2(search, k);
        if (chi2 < search->keys.mergeSigmas * search->keys.mergeSigmas &&
            chi2 < gap_chi2(search, k - 1) && chi2 <= gap_chi2(search, k + 1)) {
            const centre *second = &search->centres[++k];
            const float share = unfixed(second->precision) /
                                (unfixed(first->precision) + unfixed(second->precision));
            kept[count++] = (centre){fminf(first->z + (second->z - first->z) * share, second->z),
                                     first->strength + second->strength};
        } else if (first->strength > 0) {
            kept[count++] = (centre){first->z, first->strength};
        }
    }
    free(search->centres);
    search->centres = kept, search->centre_count = count;
}

static void add_measurement(centre *fit, float weight, const float row[4])
{
    for (size_t i = 0; i < 4; i++)
        for (size_t k = i; k < 4; k++)
            fit->products[i][k] += (uint64_t)fixed(weight * row[i] * row[k]);
}

static reference_link assign(event_search *search, const beam_point *point)
{
    weigh(search, point);
    reference_link link = {-1, 1 / 16384.0F};
    for (size_t k = 0; k < search->centre_count; k++)
        if (search->weights[k] > link.weight)
            link = (reference_link){(int32_t)k, search->weights[k]};
    if (link.weight < 0.5F) return link;

    centre *fit = &search->centres[link.vertex];
    const perigee *track = point->track;
    const float near = nearness(&search->keys, point, fit->z), weight = link.weight * near * near;
    const float var_impact = fmaxf(track->var_d0, LEAST_VARIANCE);
    const float lever = track->cov_d0_z0 / var_impact;
    add_measurement(fit, weight / var_impact,
                    (float[]){-point->sine, point->cosine, 0, point->impact});
    add_measurement(fit, weight / fmaxf(track->var_z0 - lever * track->cov_d0_z0, LEAST_VARIANCE),
                    (float[]){lever * point->sine - point->cot * point->cosine,
                              -lever * point->cosine - point->cot * point->sine, 1,
                              (point->height - fit->z) - lever * point->impact});
    fit->fit_weight += fixed(weight);
    fit->pt2 += fixed(point->pt * point->pt);
    fit->tracks++;
    return link;
}

static void solve(const finder_keys *keys, centre *fit)
{
    enum { X, Y, Z, RESIDUAL };
#define SUM(i, k) unfixed((int64_t)fit->products[i][k])
    const bool has_beam = keys->beamConstraint != 0;
    const float beam_x = has_beam ? 1 / (keys->beamSigmaX * keys->beamSigmaX) : 1,
                beam_y = has_beam ? 1 / (keys->beamSigmaY * keys->beamSigmaY) : 1;
    const float pivot_z = SUM(Z, Z), x_by_z = SUM(X, Z) / pivot_z, y_by_z = SUM(Y, Z) / pivot_z;
    const float pivot_x = SUM(X, X) + beam_x - x_by_z * SUM(X, Z);
    const float mixed = SUM(X, Y) - x_by_z * SUM(Y, Z), y_by_x = mixed / pivot_x;
    const float pivot_y = SUM(Y, Y) + beam_y - y_by_z * SUM(Y, Z) - y_by_x * mixed;
    float cov[3][3], shift[3], explained = 0;
    cov[Y][Y] = 1 / pivot_y;
    cov[X][Y] = cov[Y][X] = -y_by_x * cov[Y][Y];
    cov[X][X] = 1 / pivot_x - y_by_x * cov[X][Y];
    cov[X][Z] = cov[Z][X] = -(x_by_z * cov[X][X] + y_by_z * cov[X][Y]);
    cov[Y][Z] = cov[Z][Y] = -(x_by_z * cov[X][Y] + y_by_z * cov[Y][Y]);
    cov[Z][Z] = 1 / pivot_z - (x_by_z * cov[X][Z] + y_by_z * cov[Y][Z]);
    for (size_t i = X; i <= Z; i++) {
        shift[i] = cov[i][X] * SUM(X, RESIDUAL) + cov[i][Y] * SUM(Y, RESIDUAL) +
                   cov[i][Z] * SUM(Z, RESIDUAL);
        explained += SUM(i, RESIDUAL) * shift[i];
    }
    const float chi2 = SUM(RESIDUAL, RESIDUAL) - explained;
#undef SUM
    fit->is_vertex = (float)fit->tracks >= keys->minTracks && pivot_z > 0 && pivot_x > 0 &&
                     pivot_y > 0 && isfinite(chi2);
    fit->fitted =
        (reference_vertex){keys->beamPosX + shift[X],
                           keys->beamPosY + shift[Y],
                           fit->z + shift[Z],
                           cov[X][X],
                           cov[Y][Y],
                           cov[Z][Z],
                           cov[X][Y],
                           cov[X][Z],
                           cov[Y][Z],
                           chi2 > 0 ? chi2 : 0,
                           fmaxf(2 * unfixed(fit->fit_weight) - (has_beam ? 1.0F : 3.0F), 0),
                           fit->tracks,
                           unfixed(fit->pt2)};
}

static int32_t rank_of(const event_search *search, int32_t index)
{
    if (index < 0 || !search->centres[index].is_vertex) return -1;
    const float hardness = search->centres[index].fitted.sum_pt2;
    int32_t rank = 0;
    for (int32_t k = 0; k < (int32_t)search->centre_count; k++) {
        const float other = search->centres[k].fitted.sum_pt2;
        rank +=
            search->centres[k].is_vertex && (other > hardness || (other == hardness && k < index));
    }
    return rank;
}

static finder_keys keys_of(const hepcl_settings *settings)
{
#define KEY(name) .name = (float)hepcl_settings_get(settings, #name)
    return (finder_keys){KEY(beamPosX),     KEY(beamPosY),       KEY(beamPosZ),    KEY(beamSigmaX),
                         KEY(beamSigmaY),   KEY(beamConstraint), KEY(zRange),      KEY(cellSize),
                         KEY(seedErrorMax), KEY(errorMax),       KEY(chi2Max),     KEY(background),
                         KEY(passes),       KEY(vertexCost),     KEY(mergeSigmas), KEY(mergeFloor),
                         KEY(minTracks),    KEY(ptMax)};
#undef KEY
}

size_t reference_vertices(const hepcl_settings *settings, const perigee *tracks, size_t count,
                          reference_vertex *vertices, reference_link *links)
{
    event_search search = {keys_of(settings), calloc(count + 1, sizeof(beam_point)),
                           calloc(count + 1, sizeof(centre)), calloc(count + 1, sizeof(float))};
    for (size_t row = 0; row < count; row++) {
        search.point_count +=
            prepare(&search.keys, &tracks[row], &search.points[search.point_count]);
        links[row].vertex = -1;
    }
    seed(&search);
    for (int pass = 0; pass < (int)search.keys.passes; pass++) {
        for (size_t i = 0; i < search.point_count; i++) {
            weigh(&search, &search.points[i]);
            for (size_t k = 0; k < search.centre_count; k++)
                add_to_centre(&search.centres[k], search.weights[k], &search.points[i]);
        }
        move_centres(&search);
        merge_centres(&search);
    }
    for (size_t i = 0; i < search.point_count; i++)
        links[search.points[i].track - tracks] = assign(&search, &search.points[i]);
    for (size_t k = 0; k < search.centre_count; k++) solve(&search.keys, &search.centres[k]);

    size_t found = 0;
    for (int32_t k = 0; k < (int32_t)search.centre_count; k++)
        if (search.centres[k].is_vertex)
            vertices[rank_of(&search, k)] = search.centres[k].fitted, found++;
    for (size_t row = 0; row < count; row++)
        if ((links[row].vertex = rank_of(&search, links[row].vertex)) < 0) links[row].weight = 0;
    free(search.points);
    free(search.centres);
    free(search.weights);
    return found;
}
