#include "algorithms/mahi/records.h"

#include "base/checks.h"

#include <inttypes.h>
#include <stdlib.h>

/* clang-format off */
#define WHOLE(name, presence, meaning) {name, HEPCL_U32, 1, presence, false, false, "", meaning}
#define REALS(name, width, unit, meaning) \
    {name, HEPCL_F32, width, HEPCL_REQUIRED, false, (width) != 1, unit, meaning}
#define EDGES(name, codes) \
    {name, HEPCL_F32, (codes) + 1, HEPCL_OPTIONAL, false, true, "", "lower edge of each code"}
#define ID WHOLE("id", HEPCL_REQUIRED, "the channel")
#define IN_ADC WHOLE("inADC", HEPCL_OPTIONAL, "not 0 if the row is in ADC counts")
#define WIDTH REALS("width", CAPACITORS, "fC", "standard deviation of the signal-free charge")
#define RECORD(name, role, ...) \
    {name, HEPCL_RECORD_##role, (const hepcl_column_spec[]){__VA_ARGS__}, \
     sizeof((const hepcl_column_spec[]){__VA_ARGS__}) / sizeof(hepcl_column_spec)}

const hepcl_record_spec mahi_records[] = {
    [QIE_TYPES] = RECORD("qieTypes", REQUIRED, ID,
        WHOLE("qieType", HEPCL_REQUIRED, "0: QIE8 on an HPD; else QIE11 on a SiPM")),
    [PEDESTALS] = RECORD("pedestals", REQUIRED, ID,
        REALS("pedestal", CAPACITORS, "fC", "charge with no input"), IN_ADC),
    [PEDESTAL_WIDTHS] = RECORD("pedestalWidths", OPTIONAL, ID, WIDTH, IN_ADC),
    [EFFECTIVE_PEDESTALS] = RECORD("effectivePedestals", OPTIONAL, ID,
        REALS("effPedestal", CAPACITORS, "fC", "pedestal plus mean dark current"), IN_ADC,
        WHOLE("forHPD", HEPCL_OPTIONAL, "not 0 if the row counts for an HPD too")),
    [EFFECTIVE_WIDTHS] = RECORD("effectivePedestalWidths", OPTIONAL, ID, WIDTH, IN_ADC),
    [GAINS] = RECORD("gains", REQUIRED, ID, REALS("gain", CAPACITORS, "GeV/fC", "energy scale")),
    [RESP_CORRS] = RECORD("respCorrs", REQUIRED, ID, REALS("respCorr", 1, "", "factor on the gain")),
    [QIE_DATA] = RECORD("qieData", REQUIRED, ID,
        REALS("offset", 16, "", "of the ADC, by capacitor and range"),
        REALS("slope", 16, "1/fC", "of the ADC, by capacitor and range")),
    [RECO_PARAMS] = RECORD("recoParams", REQUIRED, ID,
        WHOLE("pulseShape", HEPCL_REQUIRED, "an id of pulseShapes"),
        WHOLE("samplesToAdd", HEPCL_OPTIONAL, "samples in energyM0; 0 for the key's number")),
    [SIPM_PARAMETERS] = RECORD("sipmParameters", REQUIRED, ID,
        WHOLE("sipmType", HEPCL_REQUIRED, "a type of SiPMCharacteristics; unused for an HPD"),
        REALS("fcByPE", 1, "fC", "charge of a photoelectron"),
        REALS("noiseCorrelation", 1, "", "of adjacent samples")),
    [CHANNEL_QUALITY] = RECORD("channelQuality", OPTIONAL, ID,
        WHOLE("bad", HEPCL_REQUIRED, "not 0 if the channel is masked")),
    [PULSE_SHAPES] = RECORD("pulseShapes", REQUIRED,
        WHOLE("id", HEPCL_REQUIRED, "the shape"),
        REALS("values", 0, "", "share of the charge in each nanosecond")),
    [SIPM_CHARACTERISTICS] = RECORD("SiPMCharacteristics", OPTIONAL,
        WHOLE("type", HEPCL_REQUIRED, "the kind of SiPM"),
        REALS("nonlin1", 1, "", "saturation factor at no light"),
        REALS("nonlin2", 1, "", "its term in the pixels fired"),
        REALS("nonlin3", 1, "", "its term in their square")),
    [QIE_SHAPES] = RECORD("qieShapes", REQUIRED, EDGES("qie8", QIE8_CODES), EDGES("qie11", QIE11_CODES)),
    {.name = "pulseOffsets", .role = HEPCL_RECORD_SUGGESTED_KEYS},
    {.name = "fitSettings", .role = HEPCL_RECORD_SUGGESTED_KEYS},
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
