/* Least squares with amplitudes that may not be negative, by block pivoting. No lane's result
   depends on another's. */

/* Within this range, every device gives the same bytes for a reciprocal. */
INLINE mask is_invertible(real pivot)
{
    return (pivot > 1e-30f) & (pivot < 1e30f);
}

/* The lower triangle of G, and d, of the problem G a = d. */
typedef struct normal_equations {
    real matrix[K][K], right[K];
} normal_equations;

/* Solves for the columns whose bit is set, and gives the others 0. A column outside gets 0 as its
   inverse pivot, which needs neither a permutation nor a branch, and what the back substitution
   leaves in its place is its gradient. Returns the columns that are on the wrong side. */
INLINE whole solve_free(const normal_equations *problem, whole free, float least_gradient,
                        real *amplitudes)
{
    real lower[K][K], inverse[K], rest[K];
    EACH (j, 0, K) {
        real scaled[K];
        rest[j] = problem->right[j];
        EACH (k, 0, j + 1) {
            lower[j][k] = problem->matrix[j][k];
            EACH (m, 0, k) lower[j][k] = lanes_fma(-scaled[m], lower[k][m], lower[j][k]);
            if (k == j) continue;
            scaled[k] = lower[j][k] * inverse[k];
            rest[j] = lanes_fma(-scaled[k], rest[k], rest[j]);
        }
        const mask usable = ((free & 1u << j) != 0u) & is_invertible(lower[j][j]);
        inverse[j] = usable ? ordinary_reciprocal(lower[j][j]) : 0.0f;
    }
    whole wanted = 0;
    EACH (back, 0, K) {
        const int j = K - 1 - back;
        amplitudes[j] = rest[j] * inverse[j];
        EACH (k, 0, j) rest[k] = lanes_fma(-lower[j][k], amplitudes[j], rest[k]);
        const real excess = (free & 1u << j) != 0u ? amplitudes[j] : rest[j] - least_gradient;
        wanted |= excess > 0.0f ? (whole)(1u << j) : 0u;
    }
    return wanted ^ free;
}

INLINE whole only_highest_bit(whole bits)
{
    bits |= bits >> 1;
    bits |= bits >> 2;
    bits |= bits >> 4;
    return bits ^ bits >> 1;
}

/* `free` has a bit for each amplitude that may be above zero. The search starts from those of the
 * pass before, and leaves its own there. */
INLINE void solve_non_negative(const fit_settings *settings, const normal_equations *problem,
                               mask active, whole *free, real *amplitudes)
{
    const uint bold_solves = 6;
    float least_gradient = settings->least_gradient;
#pragma unroll 1
    for (uint solves = 1;; solves++) {
        const whole wrong = solve_free(problem, *free, least_gradient, amplitudes);
        const mask unsettled = active & (wrong != 0u);
        if (!lanes_bits(unsettled) || solves == settings->most_solves) break;
        /* Moving all columns at once can cycle. Moving the highest cannot, but for rounding, which
           the growing threshold overcomes. */
        const whole moved = solves < bold_solves ? wrong : only_highest_bit(wrong);
        *free ^= unsettled ? moved : 0u;
        if (solves % 10 == 0) least_gradient *= 10.0f;
    }
    EACH (j, 0, K) amplitudes[j] = amplitudes[j] > 0.0f ? amplitudes[j] : 0.0f;
}
