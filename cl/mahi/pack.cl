/* Fits a pack of digis, from their templates to their energies and times. */

COMPILED_ONCE void fit_pack(fit_settings settings, global const float8 *templates, bool finds_time,
                            local const digi_pack *restrict pack, local uint *is_decided,
                            pack_hits *restrict out)
{
    pulse_set pulses;
    fit_result fit;
    make_pulses(&settings, templates, pack, &pulses);
    fit_pulses(&settings, pack, &pulses, is_decided, &fit);

    real in_time = 0.0f, time = 0.0f, sum = fit.chi2;
    EACH (j, 0, PULSES) in_time = pulses.centre == (uint)j ? fit.amplitudes[j] : in_time;
    out->lanes_to_scan = 0;
    if (finds_time && !SCANS_TIMES) time = arrival_time(pack, &pulses, fit.amplitudes, in_time);
    if (finds_time && SCANS_TIMES) {
        time = TOO_SOFT_TO_TIME;
        out->lanes_to_scan =
            lanes_bits((in_time > 0.0f) & !(in_time < settings.least_timed_energy / pack->gain));
        lanes_store(pulse_delay(&settings, in_time), out->delays);
    }
    EACH (j, 0, K) sum += pack->gain * fit.amplitudes[j];
    const whole centre = pack->soi - FIRST_PEAK(pack->soi, &settings);
    EACH (j, 0, OFFSETS) {
        const real alone = centre == (uint)j ? pack->gain * in_time : 0.0f;
        lanes_store(ONE_PULSE ? alone : pack->gain * fit.amplitudes[j % K], out->amplitudes[j]);
    }
    lanes_store(PEDESTAL ? pack->gain * fit.amplitudes[K - 1] : (real)0.0f, out->pedestal);
    lanes_store(pack->gain * in_time, out->energy);
    lanes_store(in_time > 0.0f ? time : NO_VALUE, out->time);
    lanes_store(fit.chi2, out->chi2);
    lanes_store(fit.passes, out->passes);
    lanes_store(pack->member, out->members);
    out->sound_lanes = lanes_bits(fit.sound & (lanes_abs(sum) <= FLT_MAX));
}
