/* Declares and checks MAHI's keys. The names are those of CMSSW's HBHE reconstruction, and the
   defaults its values for Run 3, but for timeAlgo. */
#include "algorithms/mahi/keys.h"

#include "model/declare.h"

#include <math.h>

enum { MOST_COLUMNS = 8 };

/* clang-format off */
/* The record of conditions that may suggest a value. */
#define FIT .record = "fitSettings"

const hepcl_key mahi_keys[] = {
    LIST_KEY(INTEGER, "pulseOffsets", 1, -7, 7, "",
        "bunch crossings that get a pulse: consecutive, with 0; also named activeBXs",
        DEFAULT_LIST(-3, -2, -1, 0, 1, 2, 3, 4), .record = "pulseOffsets"),
    FLAG_KEY("use8ts", 1, "of 10 samples, fit only the 8 that start 3 before soi, or as near as fits", FIT),
    INTEGER_KEY("sipmQTSShift", 0, -10, 10, "first sample of the sum that measures SiPM saturation, from soi", FIT),
    INTEGER_KEY("sipmQNTStoSum", 3, 0, 100, "samples in that sum", FIT),
    INTEGER_KEY("firstSampleShift", 0, -10, 10, "first sample of energyM0, from soi", FIT),
    INTEGER_KEY("samplesToAdd", 2, 0, 100, "samples in energyM0, unless the channel has its own number", FIT),
    REAL_KEY("meanTime", 0, -100, 100, "ns", "delay of every pulse", FIT),
    REAL_KEY("timeSigmaSiPM", 2.5, 1e-3, 50, "ns", "spread of the arrival time at a SiPM", FIT),
    REAL_KEY("timeSigmaHPD", 5, 1e-3, 50, "ns", "spread of the arrival time at an HPD", FIT),
    FLAG_KEY("applyTimeSlew", 1, "delay a pulse of charge Q by tzero + slope * ln(Q / fC)", FIT),
    SIGNED_KEY("timeSlew.tzero", 11.977461, "ns", "that delay at 1 fC", FIT),
    SIGNED_KEY("timeSlew.slope", -1.5610227, "ns", "its change with ln Q", FIT),
    REAL_KEY("timeSlew.tmax", 10, 0, 100, "ns", "its largest value", FIT),
    FLAG_KEY("dynamicPed", 0, "also fit a shift of the baseline", FIT),
    FLAG_KEY("dropEmptyPulses", 1, "leave out an offset whose own sample is not above zero, as CMSSW's GPU fit does", FIT),
    INTEGER_KEY("nMaxItersMin", 500, 2, 10000, "one more than the most passes of a fit", FIT),
    SIZE_KEY("deltaChiSqThresh", 1e-3, "", "a fit ends when chi2 changes by less", FIT),
    INTEGER_KEY("nMaxItersNNLS", 500, 1, 10000, "most solves in a pass; at least 200 are allowed", FIT),
    SIZE_KEY("nnlsThresh", 1e-11, "1/fC", "least gradient that frees an amplitude", FIT),
    SIGNED_KEY("ts4Thresh", 0, "GeV", "fit only if the sample of interest has more", FIT),
    REAL_KEY("chiSqSwitch", -1, -INFINITY, INFINITY, "", "if above 0, keep a one-pulse fit with at most this chi2", FIT),
    FLAG_KEY("calculateArrivalTime", 1, "if false, time is 0", FIT),
    INTEGER_KEY("timeAlgo", 1, 1, 2, "1: the time from the fit's residual; 2: from a cross-correlation", FIT),
    SIGNED_KEY("thEnergeticPulses", 5, "GeV", "with timeAlgo 2, a pulse below this has the time -999", FIT),
};

#define ERA(eight_samples, pedestal, drop_empty, chi2_switch, time_algo, ...) { \
    HEPCL_PRESET_VALUE("pulseOffsets", __VA_ARGS__),                  \
    HEPCL_PRESET_VALUE("use8ts", eight_samples),                      \
    HEPCL_PRESET_VALUE("dynamicPed", pedestal),                       \
    HEPCL_PRESET_VALUE("dropEmptyPulses", drop_empty),                \
    HEPCL_PRESET_VALUE("timeAlgo", time_algo),                        \
    HEPCL_PRESET_VALUE("chiSqSwitch", chi2_switch)}
/* clang-format on */

static const hepcl_preset_value run3[] = ERA(1, 0, 1, -1, 1, -3, -2, -1, 0, 1, 2, 3, 4);
static const hepcl_preset_value run3_offline[] = ERA(1, 0, 1, -1, 2, -3, -2, -1, 0, 1, 2, 3, 4);
static const hepcl_preset_value run2[] = ERA(0, 1, 0, 15, 1, -1, 0, 1);

const hepcl_preset mahi_presets[] = {{"run3", run3, HEPCL_LENGTH(run3)},
                                     {"run2", run2, HEPCL_LENGTH(run2)},
                                     {"run3-offline", run3_offline, HEPCL_LENGTH(run3_offline)}};

const char *const mahi_key_aliases[] = {"activeBXs", "pulseOffsets", NULL};

#define GET(key) hepcl_settings_get(settings, key)

static hepcl_status check_offsets(const hepcl_settings *settings, hepcl_error *err)
{
    size_t count = 0;
    const double *offsets = hepcl_settings_get_list(settings, "pulseOffsets", &count);
    for (size_t i = 1; i < count; i++)
        if (offsets[i] != offsets[i - 1] + 1)
            return HEPCL_FAIL(err, HEPCL_E_SETTINGS,
                              "pulseOffsets must rise in steps of 1, and %g follows %g", offsets[i],
                              offsets[i - 1]);
    if (!count || offsets[0] > 0 || offsets[count - 1] < 0)
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "pulseOffsets must include 0");
    const bool pedestal = GET("dynamicPed") != 0;
    if (count + pedestal > MOST_COLUMNS)
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS,
                          "%zu pulseOffsets%s are more than the %d amplitudes that a fit can have",
                          count, pedestal ? " and dynamicPed" : "", MOST_COLUMNS);
    return HEPCL_OK;
}

hepcl_status mahi_check_keys(hepcl_settings *settings, hepcl_error *err)
{
    HEPCL_TRY(check_offsets(settings, err));
    if (GET("nMaxItersNNLS") < 2 * MOST_COLUMNS)
        REMARK_ON_KEYS(
            WARNING, "with nMaxItersNNLS at %g CMSSW may stop short of the minimum; hepcl does not",
            GET("nMaxItersNNLS"));
    if (GET("nnlsThresh") > 1e-6)
        REMARK_ON_KEYS(WARNING,
                       "with nnlsThresh at %g the amplitudes depend on the solver, and may differ "
                       "from CMSSW's",
                       GET("nnlsThresh"));
    return HEPCL_OK;
}

fit_settings mahi_fit_settings(const hepcl_settings *settings)
{
    size_t count = 0;
    return (fit_settings){
        .first_offset = (int)hepcl_settings_get_list(settings, "pulseOffsets", &count)[0],
        .saturation_shift = (int)GET("sipmQTSShift"),
        .saturation_samples = (int)GET("sipmQNTStoSum"),
        .sum_shift = (int)GET("firstSampleShift"),
        .sum_samples = (int)GET("samplesToAdd"),
        .most_passes = (uint32_t)GET("nMaxItersMin") - 1,
        /* These two floors let the growing threshold end every cycle that rounding causes. */
        .most_solves = (uint32_t)fmax(GET("nMaxItersNNLS"), 200),
        .least_gradient = (float)fmax(GET("nnlsThresh"), 1e-11),
        .drops_empty = GET("dropEmptyPulses") != 0,
        .finds_time = GET("calculateArrivalTime") != 0,
        .least_energy = (float)GET("ts4Thresh"),
        .chi2_switch = (float)GET("chiSqSwitch"),
        .chi2_step = (float)GET("deltaChiSqThresh"),
        .mean_time = (float)GET("meanTime"),
        .sigma_hpd = (float)GET("timeSigmaHPD"),
        .sigma_sipm = (float)GET("timeSigmaSiPM"),
        .slew_zero = (float)GET("timeSlew.tzero"),
        .slew_slope = (float)GET("timeSlew.slope"),
        .slew_most = GET("applyTimeSlew") != 0 ? (float)GET("timeSlew.tmax") : 0,
        .sum_slew_most = (float)GET("timeSlew.tmax"),
        .least_timed_energy = (float)GET("thEnergeticPulses"),
    };
}
