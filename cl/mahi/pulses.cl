/* The templates of a pack's pulses, each delayed by its own time slew. */

typedef struct pulse_set {
    real shape[K][N];
    real late[PULSES][N], early[PULSES][N]; /* read them through changes_of */
    whole centre;                           /* the column of offset 0 */
    whole charged; /* a bit for each pulse that peaks in a sample above zero */
    /* What the templates are made from. */
    global const float8 *templates;
    real delay[PULSES], sigma;
    whole first_row;
    uint kept_if_empty; /* the samples of a pulse without charge */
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

/* CMS keeps only the samples i with 0 <= i - offset < N. */
#define IS_KEPT(centre, kept, i, j) ((centre) + (uint)((i) - (j)) < (kept))

/* Gives the changes of a pulse's shape by a shift of sigma. */
INLINE void shift_pulse(const pulse_set *pulses, int j, const real *on_time, real *late,
                        real *early)
{
    whole row = pulses->first_row, centre = pulses->centre, charged = pulses->charged;
    real delay = pulses->delay[j];
    if (SPARING) {
        vendor_forget(row);
        vendor_forget(centre);
        vendor_forget(charged);
        vendor_forget(delay);
    }
    row -= SAMPLE_NS * (uint)j;
    template_at(pulses->templates, row, delay + pulses->sigma, j, late);
    template_at(pulses->templates, row, delay - pulses->sigma, j, early);
    const whole kept = (charged & 1u << j) != 0u ? (whole)N : (whole)pulses->kept_if_empty;
    EACH (i, FIRST(j), N) {
        late[i] = IS_KEPT(centre, kept, i, j) ? late[i] - on_time[i] : 0.0f;
        early[i] = IS_KEPT(centre, kept, i, j) ? early[i] - on_time[i] : 0.0f;
    }
}

/* The changes would take a third of the fit's registers, so a sparing build works them out anew. */
INLINE void changes_of(const pulse_set *pulses, int j, real *late, real *early)
{
#if SPARING
    shift_pulse(pulses, j, pulses->shape[j], late, early);
#else
    EACH (i, FIRST(j), N) late[i] = pulses->late[j][i], early[i] = pulses->early[j][i];
#endif
}

INLINE void make_pulses(const fit_settings *settings, global const float8 *templates,
                        local const digi_pack *pack, pulse_set *out)
{
    const whole soi = pack->soi;
    const whole first_peak = ONE_PULSE ? soi : FIRST_PEAK(soi, settings);
    out->centre = soi - first_peak;
    out->charged = 0;
    out->templates = templates;
    out->kept_if_empty = settings->drops_empty ? 0u : (uint)N;
    out->sigma = pack->sigma;
    out->first_row = pack->first_template - SAMPLE_NS * first_peak;
    EACH (j, 0, PULSES) {
        real charge = pack->y[j];
        EACH (shift, 1, N - PULSES + 1)
            charge = first_peak == (uint)shift ? pack->y[j + shift] : charge;
        out->charged |= charge > 0.0f ? (whole)(1u << j) : 0u;

        out->delay[j] = pulse_delay(settings, charge);
        const whole kept = charge > 0.0f ? (whole)N : (whole)out->kept_if_empty;
        real on_time[N];
        template_at(templates, out->first_row - SAMPLE_NS * (uint)j, out->delay[j], j, on_time);
        if (!SPARING) shift_pulse(out, j, on_time, out->late[j], out->early[j]);
        EACH (i, FIRST(j), N)
            out->shape[j][i] = IS_KEPT(out->centre, kept, i, j) ? on_time[i] : 0.0f;
    }
    EACH (j, PULSES, K)
        EACH (i, 0, N) out->shape[j][i] = 1.0f;
}
