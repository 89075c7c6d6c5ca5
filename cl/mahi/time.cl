/* timeAlgo 1: the shift of the in-time pulse that explains the residual best, if the other pulses
 * may shift too. */

/* Takes out of x its part along a direction that is zero before `first`. */
INLINE void project_out(int first, const real *direction, real inverse_norm, real *x)
{
    const real along = product_from(first, x, direction) * inverse_norm;
    EACH (i, first, N) x[i] = lanes_fma(-along, direction[i], x[i]);
}

INLINE real arrival_time(local const digi_pack *pack, const pulse_set *pulses,
                         const real *amplitudes, real in_time_amplitude)
{
    const float largest = 12.5f;
    /* in_time and others are the changes of the pulses with time. */
    real residual[N], in_time[N], others[PULSES][N];
    find_residual(pack, pulses, amplitudes, residual);
    EACH (i, 0, N) in_time[i] = 0.0f;
    EACH (j, 0, PULSES) {
        real late[N], early[N];
        changes_of(pulses, j, late, early);
        EACH (i, FIRST(j), N) {
            others[j][i] = early[i] - late[i];
            in_time[i] = pulses->centre == (uint)j ? others[j][i] : in_time[i];
        }
    }
    /* Gram-Schmidt from the last pulse on, which keeps the leading zeros. */
    EACH (back, 0, PULSES) {
        const int j = PULSES - 1 - back;
        const real norm = product_from(FIRST(j), others[j], others[j]);
        const mask used =
            (amplitudes[j] > 0.0f) & (pulses->centre != (uint)j) & is_invertible(norm);
        const real inverse_norm = used ? ordinary_reciprocal(norm) : 0.0f;
        EACH (k, 0, j) project_out(FIRST(j), others[j], inverse_norm, others[k]);
        project_out(FIRST(j), others[j], inverse_norm, in_time);
        project_out(FIRST(j), others[j], inverse_norm, residual);
    }
    const real weight = in_time_amplitude * product_from(0, in_time, in_time);
    real time =
        2.0f * pack->sigma * product_from(0, in_time, residual) * ordinary_reciprocal(weight);
    time = time > -largest ? time : -largest;
    time = time < largest ? time : largest;
    return is_invertible(weight) ? time : 0.0f;
}
