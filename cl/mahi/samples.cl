/* Writes the output "samples": what the fit saw of each digi, and what it made of it. This kernel
   runs after the fit and only if the output is wanted. It decodes the digis again, and takes from
   the fit only the amplitudes. */
#if !SORTING && !defined(ONE_PULSE_ALONE)

/* Every processor compiles this kernel and few run it, so its loops stay rolled, unlike the fit's.
 */
#define EACH_SAMPLE(i) _Pragma("unroll 1") for (int i = 0; i < N; i++)

/* Writes the values of a window as those of a whole digi, with 0 outside the window. `place` counts
   such digis in the column. */
INLINE void put_window(hepcl_output output, uint column, ulong place, uint start,
                       const float *window)
{
    global float *values = hepcl_output_column(output, column);
#pragma unroll 1
    for (uint m = 0; m < (values ? MOST_SAMPLES : 0); m++)
        values[place * MOST_SAMPLES + m] = m - start < N ? window[min(m - start, N - 1u)] : 0.0f;
}

/* Takes an amplitude in GeV back to fC. The gain of a digi that was not fitted may be 0. */
INLINE float charge_of(float amplitude, const digi *measured)
{
    return amplitude != 0.0f ? amplitude / measured->gain : 0.0f;
}

/* The charge that pulse j of the fit leaves in each sample of the window; see make_pulses. */
INLINE void draw_pulse(const mahi_job *job, const digi *measured, uint j, float charge,
                       float *pulse)
{
    const uint soi = measured->soi - measured->skipped, peak = FIRST_PEAK(soi, job->settings) + j;
    real shares[N];
    template_at(job->templates, (whole)(measured->channel->first_template - SAMPLE_NS * peak),
                pulse_delay(job->settings, (real)measured->y[peak]), 0, shares);
    EACH_SAMPLE (i) pulse[i] = (uint)i + soi - peak < N ? charge * first_lane(shares[i]) : 0.0f;
}

INLINE void write_samples(const mahi_job *job, hepcl_output output, uint row,
                          global const float *amplitudes)
{
    digi measured;
    const bool is_good = check_digi(job, row, channel_of(job, row), &measured) == DIGI_GOOD &&
                         measure(job, &measured) == DIGI_GOOD;
    float charges[N], variances[N], fitted[N], gain = 0.0f;
    EACH_SAMPLE (i) charges[i] = variances[i] = fitted[i] = 0.0f;
    uint start = 0;
    int first_offset = 0;
    if (is_good) {
        const uint soi = measured.soi - measured.skipped;
        const float common = common_noise(&measured);
        const float baseline = charge_of(amplitudes[OFFSETS], &measured);
        EACH_SAMPLE (i) {
            charges[i] = measured.y[i];
            variances[i] = noise_variance(&measured, i, common);
            fitted[i] = baseline;
        }
        gain = measured.gain;
        start = measured.skipped;
        first_offset = (int)FIRST_PEAK(soi, job->settings) - (int)soi;
    }
#pragma unroll 1
    for (uint j = 0; j < OFFSETS; j++) {
        float pulse[N];
        EACH_SAMPLE (i) pulse[i] = 0.0f;
        /* Only a good digi has an amplitude. */
        if (amplitudes[j] != 0.0f)
            draw_pulse(job, &measured, j, charge_of(amplitudes[j], &measured), pulse);
        EACH_SAMPLE (i) fitted[i] += pulse[i];
        put_window(output, SAMPLES_PULSE, (ulong)row * OFFSETS + j, start, pulse);
    }
    HEPCL_PUT(output, uint, SAMPLES_ID, row, job->ids[row]);
    HEPCL_PUT(output, uchar, SAMPLES_WINDOW_START, row, (uchar)start);
    HEPCL_PUT(output, uchar, SAMPLES_WINDOW_LENGTH, row, is_good ? N : 0);
    HEPCL_PUT(output, int, SAMPLES_FIRST_OFFSET, row, first_offset);
    HEPCL_PUT(output, float, SAMPLES_GAIN, row, gain);
    put_window(output, SAMPLES_CHARGE, row, start, charges);
    put_window(output, SAMPLES_VARIANCE, row, start, variances);
    put_window(output, SAMPLES_FITTED, row, start, fitted);
}

KERNEL mahi_samples(JOB_PARAMETERS)
{
    const mahi_job job = {JOB_FIELDS};
    const uint rows = hepcl_table_rows(digis), first = min((uint)get_group_id(0) * CHUNK, rows);
    const hepcl_output output = hepcl_output_of(table, &output_map, rows);
    publish_like_digis(&job, output);
    FOR_EACH_IN_GROUP (i, min(rows - first, (uint)CHUNK))
        write_samples(&job, output, first + i, kept_amplitudes + (first + i) * (OFFSETS + 1UL));
}

#endif
