/* What the parts of the fit share. The host defines
     N         the samples of the window
     OFFSETS   the length of pulseOffsets
     PEDESTAL  1 with dynamicPed, else 0
     LEAD      how many samples before its own a pulse can start
     TIME_ALGO the key timeAlgo
     SWITCHES  1 if one pulse is tried first, else 0
               with ONE_PULSE_ALONE as well, the kernel has only that fit
     SORTING   1 for a kernel that fits nothing, and only lists the digis that need a fit
     SPARING   1 for a GPU that is short of registers and local memory, else 0
     CHUNK     the most digis of a group, a multiple of LANES */

/* The fit has K columns: its pulses, and then the baseline if there is one. one_pulse.cl sets
   ONE_PULSE for a second copy of the fit. */
#define ONE_PULSE 0
#define PULSES (ONE_PULSE ? 1 : OFFSETS)
#define K (PULSES + PEDESTAL)

/* Column j of the fit is zero before this sample. */
#define FIRST(j) ((j) < PULSES && (j) > LEAD ? (j)-LEAD : 0)

/* A loop of at most N steps that is unrolled, so that arrays become registers. Compilers unroll
 * reliably only with constant bounds, hence the test inside. Mesa does not unroll, and on llvmpipe
 * the idle steps would count towards its limit on loops, so it gets the true bounds. */
#ifdef RUSTICL
#define EACH(i, from, to) for (int i = max((int)(from), 0); i < min((int)(to), N); i++)
#else
#define EACH(i, from, to) _Pragma("unroll") for (int i = 0; i < N; i++) if (i >= (from) && i < (to))
#endif

#ifdef VENDOR_SINGLE_FMA
#undef lanes_fma
#define lanes_fma VENDOR_SINGLE_FMA
#endif

#define NO_VALUE (-9999.0f)
#define TOO_SOFT_TO_TIME (-999.0f)
#define SCANS_TIMES (TIME_ALGO == 2 && !SORTING)

/* LANES digis that are to be fitted. */
typedef struct digi_pack {
    real y[N];
    /* The covariance of the noise: on its diagonal, next to it, and everywhere else. */
    real variance[N], neighbour[N - 1], elsewhere;
    real gain, sigma;
    whole first_template, soi, member;
} digi_pack;

/* A pack's results in GeV, by lane. */
typedef struct pack_hits {
    float amplitudes[OFFSETS][LANES], pedestal[LANES], energy[LANES], time[LANES], chi2[LANES];
    uint passes[LANES], members[LANES];
    uint sound_lanes;
    float delays[LANES]; /* of the templates that timeAlgo 2 shifts */
    uint lanes_to_scan;
} pack_hits;

/* In the GPU shape, a group's rec hits wait here and are written together: the table may lie in
 * host memory, where scattered writes are slow. */
#define HITS_WAIT (GROUP > 1 && !SPARING)
typedef struct waiting_hits {
    float energy[GROUP], time[GROUP], chi2[GROUP], pedestal[GROUP];
    float amplitudes[SORTING ? 1 : GROUP * OFFSETS];
    uint passes[GROUP], fit[GROUP], status[GROUP];
} waiting_hits;

typedef struct mahi_job {
    const fit_settings *settings;
    global const uchar *digis;
    global const uint *ids;
    global const uchar *capids, *sois, *codes, *malformed;
    uint sample_count;   /* of a digi */
    uint malformed_bits; /* 0 if the input lacks that column, so that `malformed` is ignored */
    global const id_slot *slots;
    uint slot_bits;
    global const hcal_channel *channels;
    global const adc_bin *bins;
    global const float8 *templates;
    /* For each digi, the amplitudes of all offsets and then the baseline, in GeV. They start as
       zeros. Null unless the output "samples" is wanted. */
    global float *kept_amplitudes;
    global hepcl_report *report;

    /* The rest serves only mahi_reconstruct. */
    uint most_rows; /* of an event */
    uint stage;
    hepcl_output hits;
    local waiting_hits *waiting;
    /* The group's digis are its members. In the first stage of a job, which `is_new` tells, they
       are the rows from `first` on. Later they are those at these places of an earlier stage's
       list. */
    uint first, members;
    bool is_new;
    global const uint *listed_rows;
} mahi_job;

/* The parameters that both kernels start with, and the fields of mahi_job that follow from them. */
#define JOB_PARAMETERS                                                                   \
    fit_settings settings, global const uchar *restrict digis, hepcl_map digi_map,       \
        uint sample_count, global const uchar *restrict lookup, uint slot_bits,          \
        global const hcal_channel *restrict channels, global const uchar *restrict bins, \
        global const uchar *restrict templates, global uchar *restrict table,            \
        hepcl_map output_map, global float *restrict kept_amplitudes,                    \
        global hepcl_report *restrict report
/* clang-format off */
#define JOB_FIELDS \
    .settings = &settings, \
    .digis = digis, \
    .ids = hepcl_input_column(digis, &digi_map, DIGI_ID), \
    .capids = hepcl_input_column(digis, &digi_map, DIGI_CAPID), \
    .sois = hepcl_input_column(digis, &digi_map, DIGI_SOI), \
    .codes = hepcl_input_column(digis, &digi_map, DIGI_ADC), \
    .malformed = hepcl_input_column_or(digis, &digi_map, DIGI_MALFORMED, DIGI_CAPID), \
    .sample_count = sample_count, \
    .malformed_bits = hepcl_has_column(&digi_map, DIGI_MALFORMED) ? 0xFF : 0, \
    .slots = hepcl_column_at(lookup, 0), \
    .slot_bits = slot_bits, \
    .channels = channels, \
    .bins = hepcl_column_at(bins, 0), \
    .templates = hepcl_column_at(templates, 0), \
    .kept_amplitudes = kept_amplitudes, \
    .report = report
/* clang-format on */

/* Gives an output the rows and events of the digis. All items of the launch must call it. */
INLINE void publish_like_digis(const mahi_job *job, hepcl_output output)
{
    for (uint event = (uint)get_global_id(0); event < output.events;
         event += (uint)get_global_size(0))
        hepcl_output_end_event(output, event, hepcl_event_rows(job->digis, event).y);
    if (get_global_id(0) == 0) hepcl_output_publish(output, job->report);
}

INLINE uint row_of(const mahi_job *job, uint member)
{
    return job->is_new ? job->first + member : job->listed_rows[job->first + member];
}

/* The sample in which the first offset peaks. The list shifts up if that would be before 0. */
#define FIRST_PEAK(soi, settings) \
    ((soi) > (uint) - (settings)->first_offset ? (soi) + (uint)(settings)->first_offset : 0u)

/* The delay of a pulse of this charge in the electronics, in ns. */
INLINE real time_slew(const fit_settings *settings, real charge, float most)
{
    real slew = lanes_fma((real)settings->slew_slope, hepcl_ln(charge > 1.0f ? charge : 1.0f),
                          (real)settings->slew_zero);
    slew = slew > 0.0f ? slew : 0.0f;
    return slew < most ? slew : most;
}

/* Takes back a value for one digi from a formula that is written over lanes. */
INLINE float first_lane(real values)
{
    float lanes[LANES];
    lanes_store(values, lanes);
    return lanes[0];
}

INLINE bool is_finite(float value)
{
    return fabs(value) <= FLT_MAX;
}
