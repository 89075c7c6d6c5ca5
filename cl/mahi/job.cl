/* What the parts of the fit share. The host defines
     N         the samples of the window
     OFFSETS   the length of pulseOffsets
     PEDESTAL  1 with dynamicPed, else 0
     LEAD      how many samples before its own a pulse can start
     TIME_ALGO the key timeAlgo
     STAGE     one of the four below
     CHUNK     the digis of a group, a multiple of LANES */

#define ONLY_FIT 0
#define ONE_PULSE_FIT 1
#define SECOND_FIT 2 /* of all offsets, for the digis that one pulse did not describe */
#define SORTING 3    /* no fit: lists the digis that need one, so that the fit's groups are full */

#define PULSES (STAGE == ONE_PULSE_FIT ? 1 : OFFSETS)
#define K (PULSES + PEDESTAL)

/* Column j of the fit is zero before this sample. */
#define FIRST(j) ((j) < PULSES && (j) > LEAD ? (j)-LEAD : 0)

/* Unrolled, so that arrays become registers. Compilers do that reliably only for constant bounds.
   Mesa does not, and on llvmpipe the idle steps would count towards its limit. */
#ifdef RUSTICL
#define EACH(i, from, to) for (int i = max((int)(from), 0); i < min((int)(to), N); i++)
#else
#define EACH(i, from, to) _Pragma("unroll") for (int i = 0; i < N; i++) if (i >= (from) && i < (to))
#endif

#define NO_VALUE (-9999.0f)

/* LANES digis that are to be fitted. */
typedef struct digi_pack {
    real y[N];
    real variance[N], neighbour[N - 1], elsewhere; /* the covariance of the noise */
    real gain, sigma;
    whole first_template, soi, member;
} digi_pack;

/* In the GPU shape, a group's rec hits wait here and leave together, since they may cross the bus.
 */
typedef struct waiting_hits {
    float energy[GROUP], time[GROUP], chi2[GROUP], pedestal[GROUP];
    float amplitudes[STAGE == SORTING ? 1 : GROUP * OFFSETS];
    uint passes[GROUP], fit[GROUP], status[GROUP];
} waiting_hits;

typedef struct mahi_job {
    const fit_settings *settings;
    global const uchar *digis;
    global const uint *ids;
    global const uchar *capids, *sois, *codes, *malformed;
    uint samples, malformed_bits, most_rows;
    global const id_slot *slots;
    uint slot_bits;
    global const hcal_channel *channels;
    global const adc_bin *bins;
    global const float8 *templates;
    hepcl_output hits;
    local waiting_hits *waiting;
    global hepcl_report *report;
    /* The group's digis are its members. They are the rows from `first` on, or those at these
       places of an earlier stage's list. */
    uint first, members;
    bool is_new;
    global const uint *listed_rows;
} mahi_job;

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

INLINE bool is_finite(float value)
{
    return fabs(value) <= FLT_MAX;
}
