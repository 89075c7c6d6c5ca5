/* Learns the magnetic field: a uniform one, or a solenoid's with the position of its axis. The mean
   loss of energy is fitted with it, since a change of one can make up for a change of the other. */
#include "training/track_fit.h"

#include "base/checks.h"
#include "base/types.h"

#include <hepcl/algorithm.h>

#include <stdlib.h>

/* The circle that leaves the vertex in the true direction and passes through a hit gives the field.
   At 125 mm the bend is clear, and little material has been crossed. */
static double field_along(const true_track *track)
{
    const sampled_particle *particle = track->particle;
    vector chord = minus(track->hits[0].at, particle->vertex);
    for (size_t i = 1; i < track->hit_count; i++) {
        const vector other = minus(track->hits[i].at, particle->vertex);
        if (fabs(radius_of(other) - 125) < fabs(radius_of(chord) - 125)) chord = other;
    }
    const double field = 2 * cross(chord, particle->momentum).z /
                         (CURVATURE_OF_A_TESLA * particle->charge * squared(radius_of(chord)));
    return isfinite(field) ? field : 0;
}

hepcl_status estimate_field(const track_fit *fit, double *out, hepcl_error *err)
{
    double *fields = calloc(fit->track_count, sizeof *fields);
    if (!fields) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < fit->track_count; i++) fields[i] = field_along(&fit->tracks[i]);
    qsort(fields, fit->track_count, sizeof *fields, compare_doubles);
    *out = fields[fit->track_count / 2];
    free(fields);
    return HEPCL_OK;
}

/* A given field leaves only the first number to fit, and a uniform one the first two. */
enum { ENERGY_LOSS, FIRST_TERM, CENTRE_X = FIRST_TERM + SOLENOID_TERMS, CENTRE_Y, FIELD_NUMBERS };
enum { WITH_GIVEN_FIELD = 1, WITH_UNIFORM_FIELD = 2 };

typedef struct field_model {
    size_t count;
    double numbers[FIELD_NUMBERS];
} field_model;

static field_model model_of(const track_fit *fit)
{
    const serial_field *field = &fit->detector.field;
    field_model model = {
        FIELD_NUMBERS,
        {fit->detector.energy_loss, field->uniform, [CENTRE_X] = field->centre.x, field->centre.y}};
    if (fit->is_field_given) model.count = WITH_GIVEN_FIELD;
    else if (!field->map) model.count = WITH_UNIFORM_FIELD;
    else memcpy(model.numbers + FIRST_TERM, fit->magnet.terms, sizeof fit->magnet.terms);
    return model;
}

/* The grid covers the detector, with steps of 50 mm unless that is very small or very large. */
static hepcl_status set_model(track_fit *fit, const field_model *model, hepcl_error *err)
{
    serial_field *field = &fit->detector.field;
    fit->detector.energy_loss = fmax(model->numbers[ENERGY_LOSS], 0);
    if (model->count == WITH_GIVEN_FIELD) return HEPCL_OK;
    free(field->map);
    *field = (serial_field){.uniform = model->numbers[FIRST_TERM]};
    if (model->count == WITH_UNIFORM_FIELD) return HEPCL_OK;
    const double size = fmax(fit->outer_z, fit->outer_r);
    const double step = ceil(fmin(fmax(50, size / 200), size / 20));
    fit->magnet.length = step * ceil(size / step);
    memcpy(fit->magnet.terms, model->numbers + FIRST_TERM, sizeof fit->magnet.terms);
    field->centre = (vector){fmin(fmax(model->numbers[CENTRE_X], -size), size),
                             fmin(fmax(model->numbers[CENTRE_Y], -size), size), 0};
    const size_t r_cells = (size_t)((fit->outer_r + radius_of(field->centre)) / step) + 1,
                 z_cells = (size_t)(fit->outer_z / step) + 1;
    field->r = (grid_axis){r_cells + 1, 0, step};
    field->z = (grid_axis){2 * z_cells + 1, -step * (double)z_cells, step};
    field->map = calloc(field->r.points * field->z.points, sizeof *field->map);
    if (!field->map) return FAIL_HOST_MEMORY(err);
    for (size_t z = 0, place = 0; z < field->z.points; z++)
        for (size_t r = 0; r < field->r.points; r++) {
            const field_point point =
                solenoid_field(&fit->magnet, step * (double)r, field->z.start + step * (double)z);
            field->map[place++] = (field_value_rz){point.br, point.bz};
        }
    return HEPCL_OK;
}

/* The normal equations for a change of the numbers, each in units of its nudge. */
typedef struct normal_equations {
    double nudges[FIELD_NUMBERS];
    double matrix[FIELD_NUMBERS][FIELD_NUMBERS], right[FIELD_NUMBERS];
} normal_equations;

/* `pulls` has those of all hits with the numbers as they are, and then with each one nudged. A hit
   whose pull jumps, as when its track misses a layer, says nothing of the slope. */
static void add_hit(normal_equations *equations, size_t count, const hit_pulls *pulls,
                    size_t stride)
{
    hit_pulls slopes[FIELD_NUMBERS];
    for (size_t i = 0; i < count; i++) {
        const hit_pulls nudged = pulls[(i + 1) * stride];
        slopes[i] = (hit_pulls){nudged.u - pulls->u, nudged.v - pulls->v,
                                nudged.log_area - pulls->log_area};
        if (!(fabs(slopes[i].u) + fabs(slopes[i].v) < 1)) return;
    }
    const double weight = weight_of_pulls(*pulls);
    for (size_t i = 0; i < count; i++) {
        equations->right[i] -=
            weight * (slopes[i].u * pulls->u + slopes[i].v * pulls->v) + slopes[i].log_area;
        for (size_t k = 0; k < count; k++)
            equations->matrix[i][k] +=
                weight * (slopes[i].u * slopes[k].u + slopes[i].v * slopes[k].v);
    }
}

/* The diagonal starts as if each number were known to within a likely range. That keeps it still
   where the tracks do not measure it, as for the centre of a field that is nearly uniform. */
static hepcl_status set_up(normal_equations *equations, track_fit *fit, const field_model *model,
                           hit_pulls *pulls, hepcl_error *err)
{
    for (size_t i = 0; i < model->count; i++) {
        const bool is_term = i >= FIRST_TERM && i < CENTRE_X;
        const double range = is_term            ? 0.3 * fabs(model->numbers[FIRST_TERM])
                             : i == ENERGY_LOSS ? 0.05
                                                : 0.1 * fit->outer_r;
        const double share = is_term ? 0.001 : 0.02;
        equations->nudges[i] = share * range;
        equations->matrix[i][i] = squared(share);
        field_model nudged = *model;
        nudged.numbers[i] += equations->nudges[i];
        HEPCL_TRY(set_model(fit, &nudged, err));
        track_fit_misfit(fit, pulls + (i + 1) * fit->hit_count);
    }
    for (size_t hit = 0; hit < fit->hit_count; hit++)
        add_hit(equations, model->count, pulls + hit, fit->hit_count);
    return HEPCL_OK;
}

/* Leaves the solution in `right`. The matrix is positive definite, so it needs no pivoting. */
static void solve(normal_equations *equations, size_t count)
{
    for (size_t pivot = 0; pivot < count; pivot++)
        for (size_t row = 0; row < count; row++) {
            if (row == pivot) continue;
            const double factor = equations->matrix[row][pivot] / equations->matrix[pivot][pivot];
            for (size_t k = pivot; k < count; k++)
                equations->matrix[row][k] -= factor * equations->matrix[pivot][k];
            equations->right[row] -= factor * equations->right[pivot];
        }
    for (size_t i = 0; i < count; i++) equations->right[i] /= equations->matrix[i][i];
}

/* A loss that would become negative is held at 0, and the field is then fitted to that. */
static void solve_within_bounds(normal_equations *equations, const field_model *model)
{
    normal_equations held = *equations;
    solve(equations, model->count);
    const double least = -model->numbers[ENERGY_LOSS] / equations->nudges[ENERGY_LOSS];
    if (equations->right[ENERGY_LOSS] >= least) return;
    for (size_t i = 0; i < model->count; i++) held.matrix[ENERGY_LOSS][i] = i == ENERGY_LOSS;
    held.right[ENERGY_LOSS] = least;
    solve(&held, model->count);
    *equations = held;
}

/* Takes a step of Gauss and Newton, or as much of it as lowers the misfit. */
static hepcl_status take_step(track_fit *fit, field_model *model, hit_pulls *pulls, double *misfit,
                              hepcl_error *err)
{
    normal_equations equations = {0};
    HEPCL_TRY(set_model(fit, model, err));
    *misfit = track_fit_misfit(fit, pulls);
    HEPCL_TRY(set_up(&equations, fit, model, pulls, err));
    solve_within_bounds(&equations, model);
    static const double shares[] = {1, 0.3, 0.1};
    for (size_t attempt = 0; attempt < HEPCL_LENGTH(shares); attempt++) {
        field_model tried = *model;
        for (size_t i = 0; i < model->count; i++)
            tried.numbers[i] += shares[attempt] * equations.right[i] * equations.nudges[i];
        HEPCL_TRY(set_model(fit, &tried, err));
        const double lowered = track_fit_misfit(fit, NULL);
        if (!(lowered < *misfit)) continue;
        *model = tried, *misfit = lowered;
        return HEPCL_OK;
    }
    return set_model(fit, model, err);
}

/* The fit is left with the improved model. */
static hepcl_status improve(track_fit *fit, field_model *model, double *misfit, hepcl_error *err)
{
    hit_pulls *pulls = calloc((model->count + 1) * fit->hit_count, sizeof *pulls);
    hepcl_status status = pulls ? HEPCL_OK : FAIL_HOST_MEMORY(err);
    for (int step = 0; step < 2 && status == HEPCL_OK; step++)
        status = take_step(fit, model, pulls, misfit, err);
    free(pulls);
    return status;
}

hepcl_status tune_field(track_fit *fit, hepcl_error *err)
{
    field_model model = model_of(fit);
    double misfit = 0;
    return improve(fit, &model, &misfit, err);
}

/* By chance, eight more numbers would gain about 4. They also soak up what the layers describe
   badly, and that gain grows with the hits. */
hepcl_status choose_field(track_fit *fit, hepcl_error *err)
{
    if (fit->is_field_given) return tune_field(fit, err);
    field_model uniform = model_of(fit), shaped = uniform;
    uniform.count = WITH_UNIFORM_FIELD, shaped.count = FIELD_NUMBERS;
    double uniform_misfit = 0, shaped_misfit = 0;
    HEPCL_TRY(improve(fit, &uniform, &uniform_misfit, err));
    HEPCL_TRY(improve(fit, &shaped, &shaped_misfit, err));
    const double needed = 20 + 0.002 * (double)fit->hit_count;
    return uniform_misfit - shaped_misfit > needed ? HEPCL_OK : set_model(fit, &uniform, err);
}
