/* The passes of the fit: each weighs the samples by a covariance that follows the last amplitudes.
 */

/* C = L D L^T, kept as the lower triangle of L D and the inverse of D. */
typedef struct covariance {
    real lower[N][N], inverse[N];
} covariance;

typedef struct fit_result {
    real amplitudes[K], chi2;
    whole passes;
    mask sound;
} fit_result;

INLINE void start_from_noise(local const digi_pack *pack, covariance *out)
{
    EACH (i, 0, N) {
        out->lower[i][i] = pack->variance[i];
        EACH (k, 0, i) out->lower[i][k] = k == i - 1 ? pack->neighbour[k] : pack->elsewhere;
    }
}

/* The uncertain arrival time of each pulse adds to the covariance, with its amplitude squared. */
INLINE void add_time_jitter(const pulse_set *pulses, const real *amplitudes, covariance *noise)
{
    EACH (j, 0, PULSES) {
        const real weight = 0.5f * amplitudes[j] * amplitudes[j];
        real lates[N], earlies[N];
        changes_of(pulses, j, lates, earlies);
        EACH (i, FIRST(j), N) {
            const real late = weight * lates[i], early = weight * earlies[i];
            EACH (k, FIRST(j), i + 1)
                noise->lower[i][k] =
                    lanes_fma(late, lates[k], lanes_fma(early, earlies[k], noise->lower[i][k]));
        }
    }
}

/* Replaces C by its factors. Returns the lanes in which C is positive definite. */
INLINE mask factorise(covariance *noise)
{
    mask sound = ALL_LANES;
    EACH (k, 0, N) {
        sound &= is_invertible(noise->lower[k][k]);
        noise->inverse[k] = ordinary_reciprocal(noise->lower[k][k]);
        EACH (i, k + 1, N) {
            const real scaled = noise->lower[i][k] * noise->inverse[k];
            EACH (m, k + 1, i + 1)
                noise->lower[i][m] = lanes_fma(-scaled, noise->lower[m][k], noise->lower[i][m]);
        }
    }
    return sound;
}

/* Replaces x, which is zero before `first`, by L^-1 x, and gives that divided by D too. */
INLINE void decorrelate(const covariance *noise, int first, real *x, real *weighted)
{
    EACH (k, first, N) {
        weighted[k] = x[k] * noise->inverse[k];
        EACH (i, k + 1, N) x[i] = lanes_fma(-noise->lower[i][k], weighted[k], x[i]);
    }
}

/* The dot product of two vectors, of which one is zero before `first`. */
INLINE real product_from(int first, const real *a, const real *b)
{
    real sum = a[first] * b[first];
    EACH (i, first + 1, N) sum = lanes_fma(a[i], b[i], sum);
    return sum;
}

/* G = P^T C^-1 P and d = P^T C^-1 y, where the columns of P are the pulses. */
INLINE void set_up_equations(local const digi_pack *pack, const pulse_set *pulses,
                             const covariance *noise, normal_equations *out)
{
    real x[N], data[N], columns[K][N];
    EACH (i, 0, N) x[i] = pack->y[i];
    decorrelate(noise, 0, x, data);
    /* From the shortest column on, so that few values are alive at a time. */
    EACH (back, 0, K) {
        const int j = K - 1 - back;
        EACH (i, FIRST(j), N) x[i] = pulses->shape[j][i];
        decorrelate(noise, FIRST(j), x, columns[j]);
        out->right[j] = product_from(FIRST(j), x, data);
        EACH (k, j, K)
            out->matrix[k][j] =
                product_from(FIRST(k) > FIRST(j) ? FIRST(k) : FIRST(j), x, columns[k]);
    }
}

INLINE void find_residual(local const digi_pack *pack, const pulse_set *pulses,
                          const real *amplitudes, real *residual)
{
    EACH (i, 0, N) residual[i] = -pack->y[i];
    EACH (j, 0, K)
        EACH (i, FIRST(j), N)
            residual[i] = lanes_fma(pulses->shape[j][i], amplitudes[j], residual[i]);
}

/* In the GPU shape, a fit of all offsets gives up once the one-pulse fit, which may be running
 * beside it, has set `is_decided`. */
INLINE void fit_pulses(const fit_settings *settings, local const digi_pack *pack,
                       const pulse_set *pulses, local uint *is_decided, fit_result *out)
{
    EACH (j, 0, K) out->amplitudes[j] = 0.0f;
    real chi2_before = out->chi2 = 9999.0f;
    out->passes = 0;
    mask active = out->sound = ALL_LANES;
    whole free = pulses->charged;
#pragma unroll 1
    for (uint pass = 1; pass <= settings->most_passes && lanes_bits(active); pass++) {
        if (SPARING) vendor_forget(pack);
        covariance noise;
        start_from_noise(pack, &noise);
        if (pass > 1) add_time_jitter(pulses, out->amplitudes, &noise);
        out->sound &= factorise(&noise) | !active;
        active &= out->sound;

        normal_equations problem;
        real amplitudes[K], residual[N], weighted[N];
        set_up_equations(pack, pulses, &noise, &problem);
        solve_non_negative(settings, &problem, active, &free, amplitudes);
        if (SPARING) vendor_forget(pack);
        find_residual(pack, pulses, amplitudes, residual);
        decorrelate(&noise, 0, residual, weighted);
        const real chi2 = product_from(0, residual, weighted);

        /* CMS ends a swing between two states when chi2 recurs exactly. Our rounding differs and
         * may keep it from doing so, so after 40 passes a near recurrence counts. */
        const float recurs_within = pass > 40 ? 1e-5f : 0.0f;
        const mask swings =
            (lanes_abs(chi2 - chi2_before) <= recurs_within * chi2) & (chi2 < out->chi2);
        const mask settled = swings | (lanes_abs(chi2 - out->chi2) < settings->chi2_step);
        EACH (j, 0, K) out->amplitudes[j] = active ? amplitudes[j] : out->amplitudes[j];
        out->passes = active ? (whole)pass : out->passes;
        chi2_before = out->chi2;
        out->chi2 = active & !swings ? chi2 : out->chi2;
        active &= !settled;
        if (SWITCHES && !ONE_PULSE && GROUP > 1 && pass % 4 == 0 && atomic_or(is_decided, 0u))
            break;
    }
}
