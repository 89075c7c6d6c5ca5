/* The templates of a pack's pulses, each delayed by its own time slew. */

typedef struct pulse_set {
    real shape[K][N];
    real late[PULSES][N], early[PULSES][N]; /* the changes of the shape by a shift of sigma */
    whole centre;                           /* the column of offset 0 */
    whole charged; /* a bit for each pulse that peaks in a sample above zero */
} pulse_set;

/* Gives the share of a delayed pulse in each sample from FIRST(column) on. `row` is the first row
 * of the pulse's shape in the table, less 25 for each sample before the one in which it peaks. */
INLINE void template_at(global const float8 *templates, whole row, real delay, int column,
                        real *values)
{
    const real opens = (float)SHAPE_LEAD_NS - delay;
    const whole nanosecond = to_whole(opens + (float)TEMPLATE_ZERO);
    const real fraction = opens - (to_real(nanosecond) - (float)TEMPLATE_ZERO);
    real found[2 * TEMPLATE_SAMPLES];
    EACH (i, FIRST(column), N) {
        const int within = (i - FIRST(column)) % TEMPLATE_SAMPLES;
        if (!within) lanes_gather8(templates, row + nanosecond + (uint)(SAMPLE_NS * i), found);
        values[i] = lanes_fma(fraction, found[TEMPLATE_SAMPLES + within], found[within]);
    }
}

INLINE real pulse_delay(const fit_settings *settings, real charge)
{
    return settings->mean_time + time_slew(settings, charge, settings->slew_most);
}

INLINE void make_pulses(const fit_settings *settings, global const float8 *templates,
                        local const digi_pack *pack, pulse_set *out)
{
    const whole soi = pack->soi;
    const whole first_peak = ONE_PULSE ? soi : FIRST_PEAK(soi, settings);
    out->centre = soi - first_peak;
    out->charged = 0;
    EACH (j, 0, PULSES) {
        real charge = pack->y[j];
        EACH (shift, 1, N - PULSES + 1)
            charge = first_peak == (uint)shift ? pack->y[j + shift] : charge;
        out->charged |= charge > 0.0f ? (whole)(1u << j) : 0u;

        const real delay = pulse_delay(settings, charge);
        const whole row = pack->first_template - SAMPLE_NS * (first_peak + (uint)j);
        real on_time[N], late[N], early[N];
        template_at(templates, row, delay, j, on_time);
        template_at(templates, row, delay + pack->sigma, j, late);
        template_at(templates, row, delay - pack->sigma, j, early);

        /* CMS keeps only the samples i with 0 <= i - offset < N. */
        const whole kept = charge > 0.0f ? (whole)N : (whole)(settings->drops_empty ? 0u : (uint)N);
        EACH (i, FIRST(j), N) {
            const mask inside = out->centre + (uint)(i - j) < kept;
            out->shape[j][i] = inside ? on_time[i] : 0.0f;
            out->late[j][i] = inside ? late[i] - on_time[i] : 0.0f;
            out->early[j][i] = inside ? early[i] - on_time[i] : 0.0f;
        }
    }
    EACH (j, PULSES, K)
        EACH (i, 0, N) out->shape[j][i] = 1.0f;
}
