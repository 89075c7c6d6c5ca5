/* One digi: its checks, its charges, their noise, and the plain sum. */

typedef struct digi {
    global const hcal_channel *channel;
    global const uchar *codes;
    uint capid, soi; /* among all samples */
    uint skipped;    /* samples before the window */
    bool sipm;
    float y[N], step[N], width[N];
    float gain, energy_m0;
    uint summed_bits; /* one for each sample of the window that method 0 adds up */
    bool sums_all;    /* whether it would add as many as the window has */
    bool needs_fit;
} digi;

/* From 1; 0 for an unknown id. */
INLINE uint channel_of(const mahi_job *job, uint row)
{
    return job->slots[id_place(job->slots, job->slot_bits, job->ids[row])].row;
}

INLINE uint check_digi(const mahi_job *job, uint row, uint channel, digi *own)
{
    if (job->malformed[row] & job->malformed_bits) return DIGI_IS_MALFORMED;
    if (!channel) return DIGI_UNKNOWN_ID;
    own->channel = job->channels + (channel - 1);
    if (own->channel->flags & CHANNEL_MASKED) return DIGI_MASKED;
    own->sipm = own->channel->flags & CHANNEL_SIPM;
    own->capid = job->capids[row];
    if (own->capid >= CAPACITORS) return DIGI_BAD_CAPID;

    own->soi = job->sois[row];
    /* A window shorter than the digi has the sample of interest at index 3, where it can. */
    own->skipped = min(max(own->soi, 3u) - 3, job->samples - N);
    const uint soi = own->soi - own->skipped;
    if (soi < 1 || soi > N - 2 || FIRST_PEAK(soi, job->settings) + OFFSETS > N) return DIGI_BAD_SOI;

    own->codes = job->codes + (ulong)row * job->samples;
    uint code_bits = 0;
    if (!own->sipm)
        for (uint m = 0; m < job->samples; m++) code_bits |= own->codes[m];
    return code_bits < QIE8_CODES ? DIGI_GOOD : DIGI_BAD_CODE;
}

/* The factor that undoes a SiPM's loss of pixels to earlier photons. */
INLINE float saturation(const mahi_job *job, const digi *own)
{
    if (!own->sipm) return 1.0f;
    global const hcal_channel *channel = own->channel;
    const uint first = (uint)max(0, (int)own->soi + job->settings->saturation_shift);
    const uint end = min(job->samples, first + (uint)job->settings->saturation_samples);
    float charge = 0.0f;
    for (uint m = first; m < end; m++) {
        const uint capacitor = (own->capid + m) % CAPACITORS;
        charge += decode(channel, job->bins, true, capacitor, own->codes[m]).x -
                  channel->levels[capacitor].pedestal;
    }
    const float pixels = charge / channel->fc_by_pe;
    return fma(fma(channel->nonlinearity[2], pixels, channel->nonlinearity[1]), pixels,
               channel->nonlinearity[0]);
}

INLINE uint measure(const mahi_job *job, digi *own)
{
    const fit_settings *settings = job->settings;
    global const hcal_channel *channel = own->channel;
    const float factor = saturation(job, own);
    const uint soi = own->soi - own->skipped;
    const uint first_summed = (uint)max(0, (int)soi + settings->sum_shift);
    const uint summed =
        channel->samples_to_add ? channel->samples_to_add : (uint)settings->sum_samples;
    const uint sum_bits = ((1u << min(summed, (uint)N)) - 1) << min(first_summed, (uint)N);
    own->summed_bits = sum_bits;
    own->sums_all = summed >= N;
    float total = 0.0f, at_soi = 0.0f, energy = 0.0f;
    EACH (i, 0, N) {
        const uint m = own->skipped + i, capacitor = (own->capid + m) % CAPACITORS;
        const float2 charge = decode(channel, job->bins, own->sipm, capacitor, own->codes[m]);
        const float4 level = *(global const float4 *)&channel->levels[capacitor];
        const float y = fma(factor, charge.x - level.x, level.x) - level.y;
        own->y[i] = y;
        own->step[i] = charge.y;
        own->width[i] = level.z;
        if (i == 0) own->gain = level.w;
        total += y;
        if (i == soi) at_soi = y;
        if (sum_bits >> i & 1) energy = fma(level.w, y, energy);
    }
    if (!is_finite(total) || !is_finite(energy)) return DIGI_OVERFLOW;
    own->energy_m0 = energy;
    own->needs_fit = (own->gain * at_soi > settings->least_energy) & (own->gain * total > 0.0f);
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
    float slews[LANES];
    lanes_store(time_slew(job->settings, (real)charge, job->settings->sum_slew_most), slews);
    const float time = (float)SAMPLE_NS * ((float)(peak - origin) + share) - slews[0];
    return peak >= 0 && is_finite(time) ? time : NO_VALUE;
}

#define LANE_OF(type, field) ((local type *)&list[place / LANES].field)[place % LANES]

INLINE void enlist(const mahi_job *job, const digi *own, uint member, local digi_pack *list,
                   uint place)
{
    const float correlation = own->channel->correlation, fc_by_pe = own->channel->fc_by_pe;
    float squares = 0.0f;
    EACH (i, 0, CAPACITORS) squares = fma(own->width[i], own->width[i], squares);
    const float elsewhere = correlation == 0.0f ? 0.25f * squares : 0.0f;
    EACH (i, 0, N) {
        const float y = own->y[i], width = own->width[i];
        const float electronic =
            fma(own->step[i] * (1.0f / 12), own->step[i], fma(width, width, elsewhere));
        LANE_OF(float, y[i]) = y;
        LANE_OF(float, variance[i]) = fma(y > width ? y : 0.0f, fc_by_pe, electronic);
    }
    EACH (i, 0, N - 1)
        LANE_OF(float, neighbour[i]) =
            fma(correlation * own->width[i], own->width[i + 1], elsewhere);
    LANE_OF(float, elsewhere) = elsewhere;
    LANE_OF(float, gain) = own->gain;
    LANE_OF(float, sigma) = own->sipm ? job->settings->sigma_sipm : job->settings->sigma_hpd;
    LANE_OF(uint, first_template) = own->channel->first_template;
    LANE_OF(uint, soi) = own->soi - own->skipped;
    LANE_OF(uint, member) = member;
}

/* Gives the spare lanes of the last pack a copy of its first. */
INLINE void pad_list(local digi_pack *list, uint count)
{
    local uint *words = (local uint *)&list[count / LANES];
    for (uint lane = count % LANES; lane % LANES; lane++)
        for (uint word = 0; word < sizeof(digi_pack) / sizeof(uint); word += LANES)
            words[word + lane] = words[word];
}
