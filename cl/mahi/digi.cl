/* What is done to each digi before the fit: its checks, its charges, their noise, and method 0,
 * which is the plain sum of samples. */

typedef struct digi {
    global const hcal_channel *channel;
    global const uchar *codes;
    uint capid, soi; /* counted from the digi's first sample, not the window's */
    uint skipped;    /* samples before the window */
    bool sipm;
    /* For each sample of the window, in fC: the charge above the pedestal, the width of its ADC
     * bin, and the standard deviation of the pedestal. */
    float y[N], step[N], width[N];
    float gain, energy_m0;
    uint summed_bits; /* one for each sample of the window that method 0 adds up */
    bool sums_all;    /* whether it would add as many as the window has */
    bool needs_fit;
} digi;

/* The place of the digi's channel among the channels, from 1; 0 for an unknown id. */
INLINE uint channel_of(const mahi_job *job, uint row)
{
    return job->slots[id_place(job->slots, job->slot_bits, job->ids[row])].row;
}

/* Finds the digi's channel and window, and returns its status. */
INLINE uint check_digi(const mahi_job *job, uint row, uint channel, digi *out)
{
    if (job->malformed[row] & job->malformed_bits) return DIGI_IS_MALFORMED;
    if (!channel) return DIGI_UNKNOWN_ID;
    out->channel = job->channels + (channel - 1);
    if (out->channel->flags & CHANNEL_MASKED) return DIGI_MASKED;
    out->sipm = out->channel->flags & CHANNEL_SIPM;
    out->capid = job->capids[row];
    if (out->capid >= CAPACITORS) return DIGI_BAD_CAPID;

    out->soi = job->sois[row];
    /* A window shorter than the digi has the sample of interest at index 3, where it can. */
    out->skipped = min(max(out->soi, 3u) - 3, job->sample_count - N);
    const uint soi = out->soi - out->skipped;
    if (soi < 1 || soi > N - 2 || FIRST_PEAK(soi, job->settings) + OFFSETS > N) return DIGI_BAD_SOI;

    out->codes = job->codes + (ulong)row * job->sample_count;
    uint code_bits = 0;
    if (!out->sipm)
        for (uint m = 0; m < job->sample_count; m++) code_bits |= out->codes[m];
    return code_bits < QIE8_CODES ? DIGI_GOOD : DIGI_BAD_CODE;
}

/* The factor that undoes a SiPM's loss of pixels to earlier photons. */
INLINE float saturation(const mahi_job *job, const digi *measured)
{
    if (!measured->sipm) return 1.0f;
    global const hcal_channel *channel = measured->channel;
    const uint first = (uint)max(0, (int)measured->soi + job->settings->saturation_shift);
    const uint end = min(job->sample_count, first + (uint)job->settings->saturation_samples);
    float charge = 0.0f;
    for (uint m = first; m < end; m++) {
        const uint capacitor = (measured->capid + m) % CAPACITORS;
        charge += decode(channel, job->bins, true, capacitor, measured->codes[m]).x -
                  channel->levels[capacitor].pedestal;
    }
    const float pixels = charge / channel->fc_by_pe;
    return fma(fma(channel->nonlinearity[2], pixels, channel->nonlinearity[1]), pixels,
               channel->nonlinearity[0]);
}

/* Decodes the window of a digi that has passed check_digi, and returns its status. */
INLINE uint measure(const mahi_job *job, digi *measured)
{
    const fit_settings *settings = job->settings;
    global const hcal_channel *channel = measured->channel;
    const float factor = saturation(job, measured);
    const uint soi = measured->soi - measured->skipped;
    const uint first_summed = (uint)max(0, (int)soi + settings->sum_shift);
    const uint summed =
        channel->samples_to_add ? channel->samples_to_add : (uint)settings->sum_samples;
    const uint sum_bits = ((1u << min(summed, (uint)N)) - 1) << min(first_summed, (uint)N);
    measured->summed_bits = sum_bits;
    measured->sums_all = summed >= N;
    float total = 0.0f, at_soi = 0.0f, energy = 0.0f;
    EACH (i, 0, N) {
        const uint m = measured->skipped + i, capacitor = (measured->capid + m) % CAPACITORS;
        const float2 charge =
            decode(channel, job->bins, measured->sipm, capacitor, measured->codes[m]);
        const float4 level = *(global const float4 *)&channel->levels[capacitor];
        const float y = fma(factor, charge.x - level.x, level.x) - level.y;
        measured->y[i] = y;
        measured->step[i] = charge.y;
        measured->width[i] = level.z;
        if (i == 0) measured->gain = level.w;
        total += y;
        if (i == soi) at_soi = y;
        if (sum_bits >> i & 1) energy = fma(level.w, y, energy);
    }
    if (!is_finite(total) || !is_finite(energy)) return DIGI_OVERFLOW;
    measured->energy_m0 = energy;
    measured->needs_fit =
        (measured->gain * at_soi > settings->least_energy) & (measured->gain * total > 0.0f);
    return DIGI_GOOD;
}

/* The time of method 0: where the charge lies between the largest summed sample and the next. */
INLINE float time_of_sum(const mahi_job *job, const digi *measured)
{
    float energies[N], charge = 0.0f;
    EACH (i, 0, N) {
        const uint capacitor = (measured->capid + measured->skipped + i) % CAPACITORS;
        energies[i] = measured->channel->levels[capacitor].gain * measured->y[i];
        if (measured->summed_bits >> i & 1) charge += measured->y[i];
    }
    int peak = -1;
    float largest = 0.0f, next = 0.0f;
    EACH (i, 0, N - 1)
        if (measured->summed_bits >> i & 1 && (peak < 0 || energies[i] > largest)) {
            peak = i;
            largest = energies[i];
            next = energies[i + 1];
        }
    const float share = largest > 0.0f && next > 0.0f ? next / (largest + next) : 0.0f;
    const int origin = measured->sums_all ? 0 : (int)(measured->soi - measured->skipped);
    const float slew =
        first_lane(time_slew(job->settings, (real)charge, job->settings->sum_slew_most));
    const float time = (float)SAMPLE_NS * ((float)(peak - origin) + share) - slew;
    return peak >= 0 && is_finite(time) ? time : NO_VALUE;
}

/* What CMS adds to every element of the noise's covariance: the mean variance of the pedestal, or 0
 * for a channel that has a noiseCorrelation. */
INLINE float common_noise(const digi *measured)
{
    float squares = 0.0f;
    EACH (i, 0, CAPACITORS) squares = fma(measured->width[i], measured->width[i], squares);
    return measured->channel->correlation == 0.0f ? 0.25f * squares : 0.0f;
}

/* Adds up the ADC's rounding, the electronics' noise and, for a signal, the photons' statistics. */
INLINE float noise_variance(const digi *measured, int i, float common)
{
    const float y = measured->y[i], width = measured->width[i], step = measured->step[i];
    const float electronic = fma(step * (1.0f / 12), step, fma(width, width, common));
    return fma(y > width ? y : 0.0f, measured->channel->fc_by_pe, electronic);
}

/* A field of the digi at `place` in the packs of `list`, which must both be variables in scope. */
#define LANE_OF(type, field) ((local type *)&list[place / LANES].field)[place % LANES]

/* Puts a digi into the list of those to be fitted. */
INLINE void enlist(const mahi_job *job, const digi *measured, uint member, local digi_pack *list,
                   uint place)
{
    const float correlation = measured->channel->correlation, elsewhere = common_noise(measured);
    float variances[N];
    EACH (i, 0, N) variances[i] = noise_variance(measured, i, elsewhere);
    EACH (i, 0, N) {
        LANE_OF(float, y[i]) = measured->y[i];
        LANE_OF(float, variance[i]) = variances[i];
    }
    EACH (i, 0, N - 1)
        LANE_OF(float, neighbour[i]) =
            fma(correlation * measured->width[i], measured->width[i + 1], elsewhere);
    LANE_OF(float, elsewhere) = elsewhere;
    LANE_OF(float, gain) = measured->gain;
    LANE_OF(float, sigma) = measured->sipm ? job->settings->sigma_sipm : job->settings->sigma_hpd;
    LANE_OF(uint, first_template) = measured->channel->first_template;
    LANE_OF(uint, soi) = measured->soi - measured->skipped;
    LANE_OF(uint, member) = member;
}

/* Gives the spare lanes of the last pack a copy of its first digi, so that they compute nothing
 * wild. */
INLINE void pad_list(local digi_pack *list, uint count)
{
    local uint *words = (local uint *)&list[count / LANES];
    for (uint lane = count % LANES; lane % LANES; lane++)
        for (uint word = 0; word < sizeof(digi_pack) / sizeof(uint); word += LANES)
            words[word + lane] = words[word];
}
