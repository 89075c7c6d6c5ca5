/* Solves the reference's problem: least squares with amplitudes that cannot be negative. */
#include "reference/mahi.h"

#include <math.h>
#include <string.h>

typedef float matrix[MAX_SAMPLES][MAX_SAMPLES];

static float dot(int size, const float *a, const float *b)
{
    float sum = 0;
    for (int i = 0; i < size; i++) sum += a[i] * b[i];
    return sum;
}

/* Factors a as L L^T, and leaves L in its lower triangle. Returns false unless a is positive. */
static bool cholesky(int size, matrix a)
{
    for (int i = 0; i < size; i++) {
        for (int k = 0; k < i; k++) a[i][k] = (a[i][k] - dot(k, a[i], a[k])) / a[k][k];
        const float pivot = a[i][i] - dot(i, a[i], a[i]);
        if (!(pivot > 0)) return false;
        a[i][i] = sqrtf(pivot);
    }
    return true;
}

static void solve_lower(int size, matrix lower, const float *right, float *out)
{
    for (int i = 0; i < size; i++) out[i] = (right[i] - dot(i, lower[i], out)) / lower[i][i];
}

typedef struct least_squares {
    int columns;
    matrix normal;
    float right[MAX_PULSES];
    bool free[MAX_PULSES];
} least_squares;

static bool solve_free(const least_squares *system, float *out)
{
    int chosen[MAX_PULSES], count = 0;
    for (int j = 0; j < system->columns; j++)
        if (system->free[j]) chosen[count++] = j;
    matrix part;
    float right[MAX_PULSES] = {0}, x[MAX_PULSES] = {0};
    for (int i = 0; i < count; i++) {
        right[i] = system->right[chosen[i]];
        for (int k = 0; k <= i; k++) part[i][k] = system->normal[chosen[i]][chosen[k]];
    }
    if (!cholesky(count, part)) return false;
    solve_lower(count, part, right, x);
    for (int i = count - 1; i >= 0; i--) {
        for (int k = i + 1; k < count; k++) x[i] -= part[k][i] * x[k];
        out[chosen[i]] = x[i] /= part[i][i];
    }
    return true;
}

static bool free_steepest(least_squares *system, const float *amplitudes, float least_gradient)
{
    int best = -1;
    for (int j = 0; j < system->columns; j++) {
        if (system->free[j]) continue;
        const float gradient =
            system->right[j] - dot(system->columns, system->normal[j], amplitudes);
        if (gradient < least_gradient) continue;
        least_gradient = gradient;
        best = j;
    }
    if (best >= 0) system->free[best] = true;
    return best >= 0;
}

/* Moves towards the solution over the free columns, and binds those that reach zero on the way. */
static bool descend(least_squares *system, float *amplitudes)
{
    for (;;) {
        float target[MAX_PULSES] = {0}, step = 2;
        if (!solve_free(system, target)) return false;
        int blocking = -1;
        for (int j = 0; j < system->columns; j++) {
            if (!system->free[j] || target[j] > 0) continue;
            const float reach = amplitudes[j] > 0 ? amplitudes[j] / (amplitudes[j] - target[j]) : 0;
            if (reach < step) step = reach, blocking = j;
        }
        for (int j = 0; j < system->columns; j++)
            amplitudes[j] =
                blocking < 0 ? target[j] : amplitudes[j] + step * (target[j] - amplitudes[j]);
        if (blocking < 0) return true;
        amplitudes[blocking] = 0;
        system->free[blocking] = false;
    }
}

static void solve_non_negative(const reference_problem *problem, least_squares *system,
                               float *amplitudes)
{
    float least_gradient = problem->least_gradient;
    const bool any_free = memchr(system->free, true, sizeof system->free);
    for (int round = 1; round <= problem->most_rounds; round++) {
        if ((round > 1 || !any_free) && !free_steepest(system, amplitudes, least_gradient)) return;
        if (!descend(system, amplitudes)) return;
        if (round % 10 == 0) least_gradient *= 10;
    }
}

static void find_residual(const reference_problem *problem, const float *amplitudes, float *out)
{
    for (int i = 0; i < problem->samples; i++) {
        out[i] = -problem->y[i];
        for (int j = 0; j < problem->columns; j++) out[i] += amplitudes[j] * problem->shape[j][i];
    }
}

static float run_pass(const reference_problem *problem, least_squares *system, float *amplitudes)
{
    const int samples = problem->samples;
    matrix covariance, whitened;
    memcpy(covariance, problem->noise, sizeof covariance);
    for (int j = 0; j < problem->pulses; j++) {
        const float *late = problem->late[j], *early = problem->early[j];
        const float weight = 0.5F * amplitudes[j] * amplitudes[j];
        for (int i = 0; weight > 0 && i < samples; i++)
            for (int k = 0; k <= i; k++)
                covariance[i][k] += weight * (late[i] * late[k] + early[i] * early[k]);
    }
    if (!cholesky(samples, covariance)) return NAN;

    float data[MAX_SAMPLES] = {0}, residual[MAX_SAMPLES] = {0};
    solve_lower(samples, covariance, problem->y, data);
    for (int j = 0; j < problem->columns; j++) {
        solve_lower(samples, covariance, problem->shape[j], whitened[j]);
        system->right[j] = dot(samples, whitened[j], data);
        for (int k = 0; k <= j; k++)
            system->normal[j][k] = system->normal[k][j] = dot(samples, whitened[j], whitened[k]);
    }
    solve_non_negative(problem, system, amplitudes);
    find_residual(problem, amplitudes, residual);
    solve_lower(samples, covariance, residual, data);
    return dot(samples, data, data);
}

float reference_fit(const reference_problem *problem, float *amplitudes, int *passes)
{
    least_squares system = {.columns = problem->columns};
    memset(amplitudes, 0, MAX_PULSES * sizeof *amplitudes);
    float last = 9999, before_last = 9999;
    for (int pass = 1; pass <= problem->most_passes; pass++) {
        *passes = pass;
        const float chi2 = run_pass(problem, &system, amplitudes);
        if (chi2 == before_last && chi2 < last) return last;
        if (!(fabsf(chi2 - last) >= problem->chi2_step)) return chi2;
        before_last = last;
        last = chi2;
    }
    return last;
}

static void project_out(int size, const float *direction, float *x)
{
    const float along = dot(size, x, direction) / dot(size, direction, direction);
    for (int i = 0; i < size; i++) x[i] -= along * direction[i];
}

float reference_time(const reference_problem *problem, const float *amplitudes, int in_time)
{
    const int samples = problem->samples;
    float residual[MAX_SAMPLES] = {0}, slopes[MAX_PULSES][MAX_SAMPLES] = {0};
    find_residual(problem, amplitudes, residual);
    for (int j = 0; j < problem->pulses; j++)
        for (int i = 0; i < samples; i++)
            slopes[j][i] = (problem->early[j][i] - problem->late[j][i]) / (2 * problem->sigma);
    for (int j = 0; j < problem->pulses; j++) {
        if (j == in_time || amplitudes[j] <= 0 || dot(samples, slopes[j], slopes[j]) <= 0) continue;
        project_out(samples, slopes[j], residual);
        for (int k = 0; k < problem->pulses; k++)
            if (k > j || k == in_time) project_out(samples, slopes[j], slopes[k]);
    }
    const float weight = amplitudes[in_time] * dot(samples, slopes[in_time], slopes[in_time]);
    const float time = weight > 0 ? dot(samples, slopes[in_time], residual) / weight : 0;
    return fminf(fmaxf(time, -12.5F), 12.5F);
}
