/* Declares the records of conditions that MAHI takes, and finds their columns and rows. */
#include "algorithms/mahi/records.h"

#include "base/checks.h"
#include "model/declare.h"

#include <inttypes.h>
#include <stdlib.h>

/* clang-format off */
#define ID COLUMN("id", U32, REQUIRED, "", "the channel")
#define IN_ADC COLUMN("inADC", U32, OPTIONAL, "", "not 0 if the row is in ADC counts")
#define BY_CAPACITOR(name, unit, meaning) NUMBERED_COLUMN(name, F32, CAPACITORS, REQUIRED, unit, meaning)
#define WIDTH BY_CAPACITOR("width", "fC", "standard deviation of the signal-free charge")
#define EDGES(name, codes) NUMBERED_COLUMN(name, F32, (codes) + 1, OPTIONAL, "", "lower edge of each code")

const hepcl_record_spec mahi_records[] = {
    [QIE_TYPES] = RECORD("qieTypes", REQUIRED, ID,
        COLUMN("qieType", U32, REQUIRED, "", "0: QIE8 on an HPD; else QIE11 on a SiPM")),
    [PEDESTALS] = RECORD("pedestals", REQUIRED, ID,
        BY_CAPACITOR("pedestal", "fC", "charge with no input"), IN_ADC),
    [PEDESTAL_WIDTHS] = RECORD("pedestalWidths", OPTIONAL, ID, WIDTH, IN_ADC),
    [EFFECTIVE_PEDESTALS] = RECORD("effectivePedestals", OPTIONAL, ID,
        BY_CAPACITOR("effPedestal", "fC", "pedestal plus mean dark current"), IN_ADC,
        COLUMN("forHPD", U32, OPTIONAL, "", "not 0 if the row counts for an HPD too")),
    [EFFECTIVE_WIDTHS] = RECORD("effectivePedestalWidths", OPTIONAL, ID, WIDTH, IN_ADC),
    [GAINS] = RECORD("gains", REQUIRED, ID, BY_CAPACITOR("gain", "GeV/fC", "energy scale")),
    [RESP_CORRS] = RECORD("respCorrs", REQUIRED, ID, COLUMN("respCorr", F32, REQUIRED, "", "factor on the gain")),
    [QIE_DATA] = RECORD("qieData", REQUIRED, ID,
        NUMBERED_COLUMN("offset", F32, 16, REQUIRED, "", "of the ADC, by capacitor and range"),
        NUMBERED_COLUMN("slope", F32, 16, REQUIRED, "1/fC", "of the ADC, by capacitor and range")),
    [RECO_PARAMS] = RECORD("recoParams", REQUIRED, ID,
        COLUMN("pulseShape", U32, REQUIRED, "", "an id of pulseShapes"),
        COLUMN("samplesToAdd", U32, OPTIONAL, "", "samples in energyM0; 0 for the key's number")),
    [SIPM_PARAMETERS] = RECORD("sipmParameters", REQUIRED, ID,
        COLUMN("sipmType", U32, REQUIRED, "", "a type of SiPMCharacteristics; unused for an HPD"),
        COLUMN("fcByPE", F32, REQUIRED, "fC", "charge of a photoelectron"),
        COLUMN("noiseCorrelation", F32, REQUIRED, "", "of adjacent samples")),
    [CHANNEL_QUALITY] = RECORD("channelQuality", OPTIONAL, ID,
        COLUMN("bad", U32, REQUIRED, "", "not 0 if the channel is masked")),
    [PULSE_SHAPES] = RECORD("pulseShapes", REQUIRED,
        COLUMN("id", U32, REQUIRED, "", "the shape"),
        NUMBERED_COLUMN("values", F32, 0, REQUIRED, "", "share of the charge in each nanosecond")),
    [SIPM_CHARACTERISTICS] = RECORD("SiPMCharacteristics", OPTIONAL,
        COLUMN("type", U32, REQUIRED, "", "the kind of SiPM"),
        COLUMN("nonlin1", F32, REQUIRED, "", "saturation factor at no light"),
        COLUMN("nonlin2", F32, REQUIRED, "", "its term in the pixels fired"),
        COLUMN("nonlin3", F32, REQUIRED, "", "its term in their square")),
    [QIE_SHAPES] = RECORD("qieShapes", REQUIRED, EDGES("qie8", QIE8_CODES), EDGES("qie11", QIE11_CODES)),
    [PULSE_OFFSETS] = RECORD_OF_KEYS("pulseOffsets", SUGGESTED),
    [FIT_SETTINGS] = RECORD_OF_KEYS("fitSettings", SUGGESTED),
};
/* clang-format on */

const hepcl_column *record_column(const hepcl_payload *payload, size_t record, size_t column)
{
    if (!payload || column >= mahi_records[record].column_count) return NULL;
    return hepcl_table_find(hepcl_payload_table(payload),
                            mahi_records[record].columns[column].name);
}

size_t record_rows(const hepcl_payload *payload)
{
    return payload ? hepcl_table_rows(hepcl_payload_table(payload)) : 0;
}

uint32_t id_index_bits(size_t rows)
{
    uint32_t bits = 1;
    while ((size_t)1 << bits < 3 * rows) bits++;
    return bits;
}

hepcl_status id_index_make(const hepcl_payload *payload, size_t record, id_index *out,
                           hepcl_error *err)
{
    const size_t rows = record_rows(payload);
    out->bits = id_index_bits(rows);
    out->slots = calloc((size_t)1 << out->bits, sizeof *out->slots);
    if (!out->slots) return FAIL_HOST_MEMORY(err);
    const hepcl_column *keys = record_column(payload, record, 0);
    for (uint32_t row = 0; row < rows; row++) {
        const uint32_t id = ((const uint32_t *)keys->data)[row];
        id_slot *slot = &out->slots[id_place(out->slots, out->bits, id)];
        if (slot->row) {
            hepcl_error_set(err, HEPCL_E_CONDITIONS, "%s %" PRIu32 " is repeated", keys->name, id);
            return hepcl_payload_blame(payload, mahi_records[record].name, row, err);
        }
        *slot = (id_slot){id, row + 1};
    }
    return HEPCL_OK;
}
