/* Declares MAHI to the runtime: its tables, counters, log codes and help. */
#include "algorithms/mahi/fitter.h"
#include "algorithms/mahi/keys.h"
#include "algorithms/mahi/records.h"
#include "model/declare.h"

#include <hepcl/mahi.h>

_Static_assert((int)DIGI_MASKED == HEPCL_MAHI_MASKED && (int)DIGI_OVERFLOW == HEPCL_MAHI_OVERFLOW,
               "the kernels' statuses are the public ones");

static const hepcl_column_spec digi_columns[] = {
    [DIGI_ID] = COLUMN("id", U32, REQUIRED, "", "the channel"),
    [DIGI_CAPID] = COLUMN("capid", U8, REQUIRED, "", "the capacitor of the first sample"),
    [DIGI_SOI] = COLUMN("soi", U8, REQUIRED, "", "the sample in which the triggered pulse peaks"),
    [DIGI_ADC] = NUMBERED_COLUMN("adc", U8, 0, REQUIRED, "", "the codes of the 8 or 10 samples"),
    [DIGI_MALFORMED] = COLUMN("malformed", U8, OPTIONAL, "", "not 0 if known to be corrupt"),
};

static const hepcl_column_spec hit_columns[] = {
    [HIT_ID] = COLUMN("id", U32, REQUIRED, "", "the channel"),
    [HIT_STATUS] = COLUMN("status", U8, REQUIRED, "", "0 for a good digi"),
    [HIT_FIT] = COLUMN("fit", U8, REQUIRED, "", "0 not fitted, 1 one pulse, 2 all offsets"),
    [HIT_ENERGY] = COLUMN("energy", F32, REQUIRED, "GeV", "the amplitude at offset 0"),
    [HIT_TIME] = COLUMN("time", F32, REQUIRED, "ns", "its delay; -9999 if it is zero"),
    [HIT_CHI2] = COLUMN("chi2", F32, REQUIRED, "", "-9999 if not fitted"),
    [HIT_ENERGY_M0] = COLUMN("energyM0", F32, REQUIRED, "GeV", "the plain sum of samples"),
    [HIT_AMP] = NUMBERED_COLUMN("amp", F32, 0, REQUIRED, "GeV",
                                "the amplitudes, by place in the list of offsets"),
    [HIT_AMP_PEDESTAL] = COLUMN("ampPedestal", F32, OPTIONAL, "GeV", "the baseline of a sample"),
    [HIT_ITERATIONS] = COLUMN("iterations", U16, OPTIONAL, "", "passes of the reported fit"),
    [HIT_TIME_M0] =
        COLUMN("timeM0", F32, OPTIONAL, "ns", "the time of the plain sum; -9999 if it has none"),
};

static const hepcl_column_spec sample_columns[] = {
    [SAMPLES_ID] = COLUMN("id", U32, REQUIRED, "", "the channel"),
    [SAMPLES_WINDOW_START] =
        COLUMN("windowStart", U8, REQUIRED, "", "the digi's first sample in the fit's window"),
    [SAMPLES_WINDOW_LENGTH] =
        COLUMN("windowLength", U8, REQUIRED, "", "its samples; 0 if the digi is not decoded"),
    [SAMPLES_FIRST_OFFSET] = COLUMN("firstOffset", I32, REQUIRED, "", "the pulse offset of amp0"),
    [SAMPLES_GAIN] = COLUMN("gain", F32, REQUIRED, "GeV/fC", "what turns charges into energies"),
    [SAMPLES_CHARGE] = NUMBERED_COLUMN("charge", F32, MOST_SAMPLES, REQUIRED, "fC",
                                       "above the pedestal; 0 outside the window"),
    [SAMPLES_VARIANCE] = NUMBERED_COLUMN("variance", F32, MOST_SAMPLES, REQUIRED, "fC^2",
                                         "the noise of each charge"),
    [SAMPLES_FITTED] = NUMBERED_COLUMN("fitted", F32, MOST_SAMPLES, REQUIRED, "fC",
                                       "the sum of the fitted pulses and the baseline"),
    [SAMPLES_PULSE] = NUMBERED_COLUMN("pulse", F32, 0, OPTIONAL, "fC",
                                      "the fitted pulses, with 10 samples for each offset"),
};

static const char *const counters[] = {
    [TALLY_DIGIS] = "digis",    [TALLY_CORRUPT] = "corrupt",
    [TALLY_MASKED] = "masked",  [TALLY_ONE_PULSE] = "one_pulse_fits",
    [TALLY_FULL] = "full_fits", [TALLY_SHIFTED] = "shifted_offsets",
};

static const hepcl_log_code codes[] = {
    [DIGI_GOOD] = {HEPCL_OK, "the digi is good"},
    [DIGI_UNKNOWN_ID] = {HEPCL_OK, "the conditions have no channel with this id"},
    [DIGI_BAD_CAPID] = {HEPCL_OK, "capid is above 3"},
    [DIGI_BAD_SOI] = {HEPCL_OK, "soi is not inside the window, or leaves no room for pulseOffsets"},
    [DIGI_BAD_CODE] = {HEPCL_OK, "a code is above 127, and the channel has a QIE8"},
    [DIGI_MASKED] = {HEPCL_OK, "the channel is marked as bad"},
    [DIGI_IS_MALFORMED] = {HEPCL_OK, "a value is missing, or not a whole number in its range"},
    [DIGI_OVERFLOW] = {HEPCL_OK, "the channel's calibration gives numbers too extreme to fit"},
    [LOG_TOO_MANY_DIGIS] = {HEPCL_E_LIMIT, "its digis times the passes that nMaxItersMin allows "
                                           "are past the max_work limit"},
};

static const hepcl_column_role roles[] = {IDENTIFIES_ROW("rechits", "id"),
                                          IDENTIFIES_ROW("samples", "id")};

const hepcl_algorithm *hepcl_mahi(void)
{
    static const hepcl_table_spec digis = TABLE("digis", digi_columns);
    static const hepcl_table_spec outputs[] = {[OUT_RECHITS] = TABLE("rechits", hit_columns),
                                               [OUT_SAMPLES] = TABLE("samples", sample_columns)};
    static const hepcl_algorithm algorithm = {
        .size = sizeof algorithm,
        .name = "mahi",
        .keys = mahi_keys,
        .key_count = MAHI_KEYS,
        .presets = mahi_presets,
        .preset_count = MAHI_PRESETS,
        .inputs = &digis,
        .input_count = 1,
        .outputs = outputs,
        .output_count = HEPCL_LENGTH(outputs),
        .records = mahi_records,
        .record_count = MAHI_RECORDS,
        .counters = counters,
        .counter_count = HEPCL_LENGTH(counters),
        .codes = codes,
        .code_count = HEPCL_LENGTH(codes),
        .check = mahi_check_keys,
        .check_records = mahi_check_records,
        .state_size = sizeof(mahi_fitter),
        .configure = mahi_configure,
        .enqueue = mahi_enqueue,
        .key_aliases = mahi_key_aliases,
        .launch_sizes = mahi_launch_sizes,
        .summary = "fit calorimeter pulses as CMS's MAHI does",
        .help = "Digis have id, capid, soi and adc0 to adc7 or adc9. The fit needs conditions.\n"
                "The keys in a folder's conditions.json override a preset, but not the keys that "
                "you set.\n",
        .roles = roles,
        .role_count = HEPCL_LENGTH(roles),
        .id_column = "id",
        .row_noun = "digi",
        .bad_row_fate = "not fitted",
        .review_results = mahi_review_results,
    };
    return &algorithm;
}
