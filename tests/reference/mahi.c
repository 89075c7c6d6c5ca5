/* From conditions and ADC codes to the problem that mahi_fit.c solves. */
#include "reference/mahi.h"

#include <math.h>
#include <stdlib.h>

enum { GATES = 1024, GATE_ZERO = 512 };

typedef struct reference_channel {
    uint32_t id;
    bool sipm;
    const float *pedestal, *effective, *width, *gain, *offset, *slope, *edges, *gates;
    float response, fc_by_pe, correlation, nonlinearity[3];
} reference_channel;

struct reference_mahi {
    reference_channel *channels; /* by id */
    size_t channel_count;
    float *gates; /* for each shape, the charge in 25 ns from each nanosecond on */
    int first_offset, offsets, saturation_shift, saturation_samples, sum_shift, sum_samples;
    bool use8ts, slews, fits_pedestal, drops_empty, finds_time, correlates;
    float least_timed_energy;
    float mean_time, sigmas[2], slew_zero, slew_slope, slew_most, least_energy, chi2_switch;
    reference_problem limits;
};

typedef struct source {
    hepcl_conditions *conditions;
    uint64_t key;
} source;

static const hepcl_table *record_of(source from, const char *record)
{
    hepcl_payload *payload = NULL;
    if (hepcl_conditions_find(from.conditions, record, from.key, &payload, NULL)) abort();
    const hepcl_table *table = hepcl_payload_table(payload);
    hepcl_payload_release(payload);
    return table;
}

static const void *cell(source from, const char *record, const char *name, size_t row)
{
    const hepcl_column *column = hepcl_table_find(record_of(from, record), name);
    return (const char *)column->data + row * column->stride;
}

#define WHOLE(record, name, row) (*(const uint32_t *)cell(from, record, name, row))
#define REAL(record, name, row) (*(const float *)cell(from, record, name, row))

static size_t row_with(source from, const char *record, const char *name, uint32_t value)
{
    size_t row = 0;
    while (WHOLE(record, name, row) != value) row++;
    return row;
}

static reference_channel make_channel(source from, const float *gates, size_t row)
{
    const bool sipm = WHOLE("qieTypes", "qieType", row);
    reference_channel channel = {
        .id = WHOLE("qieTypes", "id", row),
        .sipm = sipm,
        .pedestal = cell(from, "pedestals", "pedestal", row),
        .effective = sipm ? cell(from, "effectivePedestals", "effPedestal", row)
                          : cell(from, "pedestals", "pedestal", row),
        .width = cell(from, sipm ? "effectivePedestalWidths" : "pedestalWidths", "width", row),
        .gain = cell(from, "gains", "gain", row),
        .offset = cell(from, "qieData", "offset", row),
        .slope = cell(from, "qieData", "slope", row),
        .edges = cell(from, "qieShapes", sipm ? "qie11" : "qie8", 0),
        .gates = gates + GATES * row_with(from, "pulseShapes", "id",
                                          WHOLE("recoParams", "pulseShape", row)),
        .response = REAL("respCorrs", "respCorr", row),
        .fc_by_pe = REAL("sipmParameters", "fcByPE", row),
        .correlation = REAL("sipmParameters", "noiseCorrelation", row),
        .nonlinearity = {1, 0, 0}};
    if (!sipm) return channel;
    const size_t type =
        row_with(from, "SiPMCharacteristics", "type", WHOLE("sipmParameters", "sipmType", row));
    channel.nonlinearity[0] = REAL("SiPMCharacteristics", "nonlin1", type);
    channel.nonlinearity[1] = REAL("SiPMCharacteristics", "nonlin2", type);
    channel.nonlinearity[2] = REAL("SiPMCharacteristics", "nonlin3", type);
    return channel;
}

static float *make_gates(source from)
{
    const hepcl_table *shapes = record_of(from, "pulseShapes");
    const int length = (int)hepcl_table_find(shapes, "values")->width;
    float *gates = calloc(hepcl_table_rows(shapes), GATES * sizeof *gates);
    for (size_t row = 0; row < hepcl_table_rows(shapes); row++) {
        const float *shape = cell(from, "pulseShapes", "values", row);
        for (int opens = -GATE_ZERO; opens < GATES - GATE_ZERO; opens++) {
            double sum = 0;
            for (int ns = opens; ns < opens + 25; ns++)
                sum += ns >= 0 && ns < length ? shape[ns] : 0;
            gates[row * GATES + GATE_ZERO + opens] = (float)sum;
        }
    }
    return gates;
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

reference_mahi *reference_mahi_make(const hepcl_settings *settings, hepcl_conditions *conditions,
                                    uint64_t key)
{
#define GET(key) (float)hepcl_settings_get(settings, key)
    const source from = {conditions, key};
    size_t offsets = 0;
    const double first_offset = *hepcl_settings_get_list(settings, "pulseOffsets", &offsets);
    reference_mahi *mahi = malloc(sizeof *mahi);
    *mahi = (reference_mahi){.channel_count = hepcl_table_rows(record_of(from, "qieTypes")),
                             .gates = make_gates(from),
                             .first_offset = (int)first_offset,
                             .offsets = (int)offsets,
                             .saturation_shift = (int)GET("sipmQTSShift"),
                             .saturation_samples = (int)GET("sipmQNTStoSum"),
                             .sum_shift = (int)GET("firstSampleShift"),
                             .sum_samples = (int)GET("samplesToAdd"),
                             .use8ts = GET("use8ts") != 0,
                             .slews = GET("applyTimeSlew") != 0,
                             .fits_pedestal = GET("dynamicPed") != 0,
                             .drops_empty = GET("dropEmptyPulses") != 0,
                             .finds_time = GET("calculateArrivalTime") != 0,
                             .correlates = GET("timeAlgo") == 2,
                             .least_timed_energy = GET("thEnergeticPulses"),
                             .mean_time = GET("meanTime"),
                             .sigmas = {GET("timeSigmaHPD"), GET("timeSigmaSiPM")},
                             .slew_zero = GET("timeSlew.tzero"),
                             .slew_slope = GET("timeSlew.slope"),
                             .slew_most = GET("timeSlew.tmax"),
                             .least_energy = GET("ts4Thresh"),
                             .chi2_switch = GET("chiSqSwitch"),
                             .limits = {.most_passes = (int)GET("nMaxItersMin") - 1,
                                        .most_rounds = (int)GET("nMaxItersNNLS"),
                                        .chi2_step = GET("deltaChiSqThresh"),
                                        .least_gradient = GET("nnlsThresh")}};
    mahi->channels = calloc(mahi->channel_count, sizeof *mahi->channels);
    for (size_t row = 0; row < mahi->channel_count; row++)
        mahi->channels[row] = make_channel(from, mahi->gates, row);
    qsort(mahi->channels, mahi->channel_count, sizeof *mahi->channels, compare_ids);
    return mahi;
}

void reference_mahi_free(reference_mahi *mahi)
{
    free(mahi->channels);
    free(mahi->gates);
    free(mahi);
}

typedef struct reference_digi {
    const reference_channel *channel;
    int capid, soi, count;
    const uint8_t *codes;
    float wobble;
    /* Of the window */
    int skipped, samples, peak;
    float y[MAX_SAMPLES], step[MAX_SAMPLES], width[MAX_SAMPLES], gain[MAX_SAMPLES];
} reference_digi;

static void measure(const reference_mahi *mahi, reference_digi *digi)
{
    const reference_channel *channel = digi->channel;
    const int bins = channel->sipm ? 64 : 32;
    const int first =
        digi->soi + mahi->saturation_shift > 0 ? digi->soi + mahi->saturation_shift : 0;
    float charge[MAX_SAMPLES] = {0}, step[MAX_SAMPLES] = {0}, pixels = 0;
    for (int m = 0; m < digi->count; m++) {
        const int code = digi->codes[m], capacitor = (digi->capid + m) % 4;
        const int constant = 4 * capacitor + code / bins;
        const float *edge = channel->edges + code;
        const float bin = code % bins == bins - 1 ? edge[0] - edge[-1] : edge[1] - edge[0];
        charge[m] = (edge[0] + bin / 2 - channel->offset[constant]) / channel->slope[constant];
        charge[m] *= 1 + (m % 3 ? digi->wobble : -digi->wobble);
        step[m] = bin / channel->slope[constant];
        if (m >= first && m < first + mahi->saturation_samples)
            pixels += (charge[m] - channel->pedestal[capacitor]) / channel->fc_by_pe;
    }
    const float *terms = channel->nonlinearity;
    const float factor = terms[0] + terms[1] * pixels + terms[2] * pixels * pixels;
    digi->samples = mahi->use8ts ? 8 : digi->count;
    const int skipped = digi->samples == digi->count || digi->soi < 4 ? 0 : digi->soi == 4 ? 1 : 2;
    digi->skipped = skipped;
    digi->peak = digi->soi - skipped;
    for (int i = 0; i < digi->samples; i++) {
        const int m = i + skipped, capacitor = (digi->capid + m) % 4;
        const float pedestal = channel->pedestal[capacitor];
        digi->y[i] = factor * (charge[m] - pedestal) + pedestal - channel->effective[capacitor];
        digi->step[i] = step[m];
        digi->width[i] = channel->width[capacitor];
        digi->gain[i] = channel->gain[capacitor] * channel->response;
    }
}

static void set_noise(const reference_digi *digi, reference_problem *out)
{
    const float *w = digi->width, correlation = digi->channel->correlation;
    const float common =
        correlation == 0 ? (w[0] * w[0] + w[1] * w[1] + w[2] * w[2] + w[3] * w[3]) / 4 : 0;
    for (int i = 0; i < digi->samples; i++) {
        out->y[i] = digi->y[i];
        for (int k = 0; k <= i; k++) out->noise[i][k] = common;
        if (i) out->noise[i][i - 1] += correlation * w[i] * w[i - 1];
        out->noise[i][i] += digi->step[i] * digi->step[i] / 12 + w[i] * w[i] +
                            (digi->y[i] > w[i] ? digi->y[i] * digi->channel->fc_by_pe : 0);
    }
}

static float gate(const reference_channel *channel, int whole, float rest)
{
    const float below = floorf(rest), *at = channel->gates + GATE_ZERO + whole + (int)below;
    return at[0] + (rest - below) * (at[1] - at[0]);
}

static float slew_of(const reference_mahi *mahi, float charge)
{
    const float slew = mahi->slew_zero + mahi->slew_slope * logf(charge > 1 ? charge : 1);
    return fminf(fmaxf(slew, 0), mahi->slew_most);
}

static void set_pulses(const reference_mahi *mahi, const reference_digi *digi, int first_offset,
                       int pulses, reference_problem *out)
{
    out->pulses = pulses;
    out->columns = pulses + mahi->fits_pedestal;
    for (int j = 0; j < pulses; j++) {
        const int offset = first_offset + j;
        const float charge = digi->y[digi->peak + offset];
        const float delay = mahi->mean_time + (mahi->slews ? slew_of(mahi, charge) : 0);
        for (int i = 0; i < digi->samples; i++) {
            out->shape[j][i] = out->late[j][i] = out->early[j][i] = 0;
            if (i < offset || i - offset >= digi->samples || (mahi->drops_empty && charge <= 0))
                continue;
            const int opens = 25 * (i - offset - digi->peak) + 7;
            out->shape[j][i] = gate(digi->channel, opens, -delay);
            out->late[j][i] = gate(digi->channel, opens, -delay - out->sigma) - out->shape[j][i];
            out->early[j][i] = gate(digi->channel, opens, -delay + out->sigma) - out->shape[j][i];
        }
    }
    for (int i = 0; mahi->fits_pedestal && i < digi->samples; i++) out->shape[pulses][i] = 1;
}

static double correlation_at(const reference_digi *digi, float delay, int shift)
{
    double product = 0, data = 0, pulse = 0;
    for (int i = 1; i < digi->samples - 1; i++) {
        const double share = gate(digi->channel, 25 * (i - digi->peak) + 7 - shift, -delay);
        product += digi->y[i] * share;
        data += (double)digi->y[i] * digi->y[i];
        pulse += share * share;
    }
    return data * pulse > 0 ? product / sqrt(data * pulse) : 0;
}

static void correlate(const reference_mahi *mahi, const reference_digi *digi, float amplitude,
                      reference_hit *hit)
{
    hit->time = -999;
    if (amplitude < mahi->least_timed_energy / digi->gain[0]) return;
    const float delay = mahi->mean_time + (mahi->slews ? slew_of(mahi, amplitude) : 0);
    const int first = -25 * digi->peak, end = 25 * (digi->samples - digi->peak);
    double best = hit->time = 0;
    for (int shift = first; shift < end; shift++)
        if (correlation_at(digi, delay, shift) > best) {
            best = correlation_at(digi, delay, shift);
            hit->time = (float)shift;
        }
    hit->has_time_range = true;
    hit->earliest_time = hit->latest_time = hit->time;
    for (int shift = first; best > 0 && shift < end; shift++)
        if (correlation_at(digi, delay, shift) > best - 1e-5) {
            hit->earliest_time = fminf(hit->earliest_time, (float)shift);
            hit->latest_time = fmaxf(hit->latest_time, (float)shift);
        }
}

/* The list of offsets shifts up if its first pulse would peak before the window. */
static int first_offset_for(const reference_mahi *mahi, const reference_digi *digi)
{
    return digi->peak + mahi->first_offset < 0 ? -digi->peak : mahi->first_offset;
}

static void fit(const reference_mahi *mahi, const reference_digi *digi, reference_hit *hit)
{
    reference_problem problem = mahi->limits;
    problem.samples = digi->samples;
    problem.sigma = mahi->sigmas[digi->channel->sipm];
    set_noise(digi, &problem);
    const int first_offset = first_offset_for(mahi, digi);
    float amplitudes[MAX_PULSES];
    hit->fit = 1;
    if (mahi->chi2_switch > 0) {
        set_pulses(mahi, digi, 0, 1, &problem);
        hit->chi2 = reference_fit(&problem, amplitudes, &hit->passes);
    }
    if (mahi->chi2_switch <= 0 || hit->chi2 > mahi->chi2_switch) {
        hit->fit = 2;
        set_pulses(mahi, digi, first_offset, mahi->offsets, &problem);
        hit->chi2 = reference_fit(&problem, amplitudes, &hit->passes);
    }
    const int in_time = hit->fit == 2 ? -first_offset : 0;
    for (int j = 0; j < problem.pulses; j++)
        hit->amplitudes[j - in_time - first_offset] = digi->gain[0] * amplitudes[j];
    if (mahi->fits_pedestal) hit->pedestal = digi->gain[0] * amplitudes[problem.pulses];
    hit->energy = digi->gain[0] * amplitudes[in_time];
    if (!(amplitudes[in_time] > 0)) return;
    if (mahi->finds_time && mahi->correlates) correlate(mahi, digi, amplitudes[in_time], hit);
    else hit->time = mahi->finds_time ? reference_time(&problem, amplitudes, in_time) : 0;
}

static float time_of_sum(const reference_mahi *mahi, const reference_digi *digi, int first)
{
    float charge = 0, energies[MAX_SAMPLES];
    int peak = -1;
    for (int i = 0; i < digi->samples; i++) energies[i] = digi->gain[i] * digi->y[i];
    for (int i = first; i < first + mahi->sum_samples && i < digi->samples; i++) {
        charge += digi->y[i];
        if (i < digi->samples - 1 && (peak < 0 || energies[i] > energies[peak])) peak = i;
    }
    if (peak < 0) return -9999;
    const float largest = energies[peak], next = energies[peak + 1];
    const float share = largest > 0 && next > 0 ? next / (largest + next) : 0;
    const int origin = mahi->sum_samples >= digi->samples ? 0 : digi->peak;
    return 25 * ((float)(peak - origin) + share) - slew_of(mahi, charge);
}

static reference_hit reconstruct(const reference_mahi *mahi, reference_digi *digi)
{
    measure(mahi, digi);
    reference_hit hit = {.time = -9999, .chi2 = -9999};
    const int first = digi->peak + mahi->sum_shift > 0 ? digi->peak + mahi->sum_shift : 0;
    float total = 0;
    for (int i = 0; i < digi->samples; i++) {
        total += digi->y[i];
        if (i >= first && i < first + mahi->sum_samples)
            hit.energy_m0 += digi->gain[i] * digi->y[i];
    }
    hit.time_m0 = time_of_sum(mahi, digi, first);
    if (digi->gain[0] * digi->y[digi->peak] > mahi->least_energy && digi->gain[0] * total > 0)
        fit(mahi, digi, &hit);
    return hit;
}

typedef struct digi_columns {
    const uint32_t *ids;
    const uint8_t *capids, *sois;
    const hepcl_column *codes;
} digi_columns;

static digi_columns columns_of(const hepcl_table *digis)
{
    return (digi_columns){hepcl_table_find(digis, "id")->data,
                          hepcl_table_find(digis, "capid")->data,
                          hepcl_table_find(digis, "soi")->data, hepcl_table_find(digis, "adc")};
}

static reference_digi digi_at(const reference_mahi *mahi, const digi_columns *columns, size_t row)
{
    return (reference_digi){
        .channel = bsearch(&columns->ids[row], mahi->channels, mahi->channel_count,
                           sizeof *mahi->channels, compare_ids),
        .capid = columns->capids[row],
        .soi = columns->sois[row],
        .count = (int)columns->codes->width,
        .codes = (const uint8_t *)columns->codes->data + row * columns->codes->width};
}

void reference_mahi_run(const reference_mahi *mahi, const hepcl_table *digis, float wobble,
                        reference_hit *out)
{
    const digi_columns columns = columns_of(digis);
    for (size_t row = 0; row < hepcl_table_rows(digis); row++) {
        reference_digi digi = digi_at(mahi, &columns, row);
        digi.wobble = wobble;
        out[row] = reconstruct(mahi, &digi);
    }
}

static reference_samples samples_of(const reference_mahi *mahi, reference_digi *digi)
{
    const reference_hit hit = reconstruct(mahi, digi);
    reference_samples samples = {.window_start = digi->skipped,
                                 .window_length = digi->samples,
                                 .first_offset = first_offset_for(mahi, digi),
                                 .gain = digi->gain[0]};
    reference_problem problem = {0};
    set_noise(digi, &problem);
    set_pulses(mahi, digi, samples.first_offset, mahi->offsets, &problem);
    for (int i = 0; i < digi->samples; i++) {
        const int m = digi->skipped + i;
        samples.charges[m] = digi->y[i];
        samples.variances[m] = problem.noise[i][i];
        samples.fitted[m] = hit.pedestal / samples.gain;
        for (int j = 0; j < mahi->offsets; j++) {
            samples.pulses[j][m] = hit.amplitudes[j] / samples.gain * problem.shape[j][i];
            samples.fitted[m] += samples.pulses[j][m];
        }
    }
    return samples;
}

void reference_mahi_samples(const reference_mahi *mahi, const hepcl_table *digis,
                            reference_samples *out)
{
    const digi_columns columns = columns_of(digis);
    for (size_t row = 0; row < hepcl_table_rows(digis); row++) {
        reference_digi digi = digi_at(mahi, &columns, row);
        out[row] = samples_of(mahi, &digi);
    }
}
