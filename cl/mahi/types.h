/* What the host and the kernels of MAHI share. Compiled as C and as OpenCL C. */
#ifndef HEPCL_MAHI_TYPES_H
#define HEPCL_MAHI_TYPES_H

#ifdef __OPENCL_VERSION__
#define ON_DEVICE global
#else
#include <stdint.h>
#define ON_DEVICE
#endif

/* The places of tables and columns in the declaration, which is in src/algorithms/mahi/mahi.c. */
enum { OUT_RECHITS, OUT_SAMPLES };

enum { DIGI_ID, DIGI_CAPID, DIGI_SOI, DIGI_ADC, DIGI_MALFORMED };

enum {
    HIT_ID,
    HIT_STATUS,
    HIT_FIT,
    HIT_ENERGY,
    HIT_TIME,
    HIT_CHI2,
    HIT_ENERGY_M0,
    HIT_AMP,
    HIT_AMP_PEDESTAL,
    HIT_ITERATIONS,
    HIT_TIME_M0
};

enum {
    SAMPLES_ID,
    SAMPLES_WINDOW_START,
    SAMPLES_WINDOW_LENGTH,
    SAMPLES_FIRST_OFFSET,
    SAMPLES_GAIN,
    SAMPLES_CHARGE,
    SAMPLES_VARIANCE,
    SAMPLES_FITTED,
    SAMPLES_PULSE
};

enum { MOST_SAMPLES = 10 }; /* of a digi */

/* The values of hepcl_mahi_status, which are the codes of the log too. */
enum {
    DIGI_GOOD,
    DIGI_UNKNOWN_ID,
    DIGI_BAD_CAPID,
    DIGI_BAD_SOI,
    DIGI_BAD_CODE,
    DIGI_MASKED,
    DIGI_IS_MALFORMED,
    DIGI_OVERFLOW,
    LOG_TOO_MANY_DIGIS
};

enum { TALLY_DIGIS, TALLY_CORRUPT, TALLY_MASKED, TALLY_ONE_PULSE, TALLY_FULL, TALLY_SHIFTED };

/* What a launch of mahi_reconstruct fits. All but the first are for a chiSqSwitch above 0. */
enum {
    ONLY_FIT,
    ONE_PULSE_FIT,
    SECOND_FIT, /* of all offsets, for the digis that one pulse did not describe */
    BOTH_FITS   /* at the same time, each in one half of a group */
};

/* The spare words that hold the lengths of the lists of rows that one stage leaves to the next. */
enum { LIST_OF_UNDECIDED, LIST_OF_SORTED };

/* The records with a row for each channel come first. */
enum {
    QIE_TYPES,
    PEDESTALS,
    PEDESTAL_WIDTHS,
    EFFECTIVE_PEDESTALS,
    EFFECTIVE_WIDTHS,
    GAINS,
    RESP_CORRS,
    QIE_DATA,
    RECO_PARAMS,
    SIPM_PARAMETERS,
    CHANNEL_QUALITY,
    CHANNEL_RECORDS,
    PULSE_SHAPES = CHANNEL_RECORDS,
    SIPM_CHARACTERISTICS,
    QIE_SHAPES,
    TABLE_RECORDS
};

/* Column 0 of a record is its key. */
enum { RECORD_COLUMNS = 4 };

/* Where a payload has each column of its record, from 1; 0 if it lacks the column. */
typedef struct record_map {
    uint32_t place[RECORD_COLUMNS];
} record_map;

/* Mesa miscounts the bytes of an argument with an array of arrays. */
typedef struct record_maps {
    record_map of[TABLE_RECORDS];
} record_maps;

enum { CAPACITORS = 4, ADC_RANGES = 4, QIE8_CODES = 128, QIE11_CODES = 256 };

/* The table of bins has those of QIE8 from 0, and those of QIE11 from QIE11_CODES. */
typedef struct adc_bin {
    float centre, width;
} adc_bin;

typedef struct adc_calibration {
    float offset, inverse_slope;
} adc_calibration;

typedef struct capacitor_levels {
    float pedestal, effective_pedestal, width, gain;
} capacitor_levels;

enum { CHANNEL_SIPM = 1, CHANNEL_MASKED = 2 };

/* 256 bytes, of which a digi in the lowest ADC range needs the first half. */
typedef struct hcal_channel {
    uint32_t flags, first_template;
    uint32_t samples_to_add; /* 0: the key's */
    float fc_by_pe, correlation, nonlinearity[3];
    capacitor_levels levels[CAPACITORS];
    adc_calibration adc[ADC_RANGES][CAPACITORS];
    uint32_t unused[8];
} hcal_channel;

/* Row TEMPLATE_ZERO + n of a shape has the charge in gates that open at n, n + 25, n + 50 and
   n + 75 ns, and then the change of each in the next nanosecond. The ranges of the keys keep every
   delay within the table. */
enum { TEMPLATE_ROWS = 1024, TEMPLATE_ZERO = 512, TEMPLATE_SAMPLES = 4 };
enum { SAMPLE_NS = 25, SHAPE_LEAD_NS = 7 };

typedef struct fit_settings {
    int first_offset, saturation_shift, saturation_samples, sum_shift, sum_samples;
    uint32_t most_passes, most_solves, drops_empty, finds_time;
    float least_energy, chi2_switch, chi2_step, least_gradient;
    float mean_time, sigma_hpd, sigma_sipm, slew_zero, slew_slope, slew_most;
    float sum_slew_most; /* of timeM0, which takes the slew off whatever applyTimeSlew says */
    float least_timed_energy;
} fit_settings;

/* A hash table of ids, with 2^bits slots of which some are empty. */
typedef struct id_slot {
    uint32_t id;
    uint32_t row; /* from 1; 0 in an empty slot */
} id_slot;

/* The slot that has the id, or the empty one where it would go. */
static inline uint32_t id_place(ON_DEVICE const id_slot *slots, uint32_t bits, uint32_t id)
{
    uint32_t place = (id ^ id >> 15) * 0x9E3779B1U >> (32 - bits);
    while (slots[place].id != id && slots[place].row) place = (place + 1) & ((1U << bits) - 1);
    return place;
}

#endif
