/* Refuses conditions that would give nonsense, or that a kernel could not index safely. */
#include "algorithms/mahi/records.h"
#include "base/column_specs.h"
#include "model/payloads.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 1 << 22, MOST_SHAPES = 4096 };

#define ABSENT SIZE_MAX

/* The payloads, with their columns and the indices of their keys once check_record has run. */
typedef struct indexed_records {
    hepcl_payload *const *payloads;
    const hepcl_column *columns[TABLE_RECORDS][RECORD_COLUMNS];
    id_index indices[QIE_SHAPES];
} indexed_records;

#define FAIL_ROW(record, row, ...) \
    FAIL_PAYLOAD_ROW(conditions->payloads[record], mahi_records[record].name, row, __VA_ARGS__)

static const char *origin_of(const indexed_records *conditions, size_t record)
{
    const char *origin =
        conditions->payloads[record] ? hepcl_payload_origin(conditions->payloads[record]) : NULL;
    return origin ? origin : "the conditions";
}

static uint32_t whole_at(const indexed_records *conditions, size_t record, size_t column,
                         size_t row)
{
    const hepcl_column *found = conditions->columns[record][column];
    return found && row != ABSENT ? ((const uint32_t *)found->data)[row] : 0;
}

static size_t row_with(const indexed_records *conditions, size_t record, uint32_t key)
{
    const id_index *index = &conditions->indices[record];
    return (size_t)index->slots[id_place(index->slots, index->bits, key)].row - 1;
}

typedef struct value_rule {
    const char *column;
    float least, most;
    const char *demand;
} value_rule;

static value_rule rule_for(const char *column)
{
    /* Beyond 0.5 the covariance of the noise need not be positive definite. */
    static const value_rule rules[] = {{"slope", FLT_MIN, FLT_MAX, "above 0"},
                                       {"fcByPE", FLT_MIN, FLT_MAX, "above 0"},
                                       {"width", 0, FLT_MAX, "0 or more"},
                                       {"noiseCorrelation", -0.5F, 0.5F, "from -0.5 to 0.5"}};
    for (size_t i = 0; i < HEPCL_LENGTH(rules); i++)
        if (!strcmp(rules[i].column, column)) return rules[i];
    return (value_rule){column, -FLT_MAX, FLT_MAX, "finite"};
}

static hepcl_status check_values(const indexed_records *conditions, size_t record, size_t column,
                                 hepcl_error *err)
{
    const hepcl_column *found = conditions->columns[record][column];
    if (!found || found->type != HEPCL_F32) return HEPCL_OK;
    const value_rule rule = rule_for(found->name);
    const float *values = found->data;
    const size_t count = record_rows(conditions->payloads[record]) * found->width;
    for (size_t i = 0; i < count; i++)
        if (!(values[i] >= rule.least && values[i] <= rule.most))
            return FAIL_ROW(
                record, i / found->width, "%s is %g, and must be %s",
                name_of_value(&mahi_records[record].columns[column], i % found->width).text,
                (double)values[i], isfinite(values[i]) ? rule.demand : "a finite number");
    return HEPCL_OK;
}

/* The edges of the ADC's bins must rise, except where one of its ranges starts. */
static hepcl_status check_edges(const indexed_records *conditions, const hepcl_column *column,
                                hepcl_error *err)
{
    const float *edges = column->data;
    const size_t codes = column->width - 1;
    for (size_t code = 1; code < codes; code++)
        if (code % (codes / ADC_RANGES) && edges[code] <= edges[code - 1])
            return FAIL_ROW(QIE_SHAPES, 0,
                            "%s: the edge of code %zu, %g, is not above the one before",
                            column->name, code, (double)edges[code]);
    return HEPCL_OK;
}

static hepcl_status check_record(indexed_records *conditions, size_t record, hepcl_error *err)
{
    const size_t rows = record_rows(conditions->payloads[record]);
    const size_t most = record == QIE_SHAPES        ? 1
                        : record >= CHANNEL_RECORDS ? MOST_SHAPES
                                                    : MOST_ROWS;
    if (rows > most || (!rows && mahi_records[record].role == HEPCL_RECORD_REQUIRED))
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s: %s has %zu rows, and takes 1 to %zu",
                          origin_of(conditions, record), mahi_records[record].name, rows, most);
    for (size_t column = 0; column < RECORD_COLUMNS; column++) {
        conditions->columns[record][column] =
            record_column(conditions->payloads[record], record, column);
        HEPCL_TRY(check_values(conditions, record, column, err));
        if (record == QIE_SHAPES && conditions->columns[record][column])
            HEPCL_TRY(check_edges(conditions, conditions->columns[record][column], err));
    }
    if (record == QIE_SHAPES) return HEPCL_OK;
    return id_index_make(conditions->payloads[record], record, &conditions->indices[record], err);
}

static bool needs_row(size_t record, bool sipm)
{
    if (record == EFFECTIVE_PEDESTALS || record == EFFECTIVE_WIDTHS) return sipm;
    return record == PEDESTAL_WIDTHS ? !sipm : record != CHANNEL_QUALITY;
}

/* A pedestal in ADC counts, as column 2 marks it, must lie among the codes. */
static hepcl_status check_counts_are_codes(const indexed_records *conditions, size_t record,
                                           size_t row, bool sipm, hepcl_error *err)
{
    if (!whole_at(conditions, record, 2, row)) return HEPCL_OK;
    const float *means = (const float *)conditions->columns[record][1]->data + row * CAPACITORS;
    const int last_code = (sipm ? QIE11_CODES : QIE8_CODES) - 1;
    for (size_t i = 0; i < CAPACITORS; i++)
        if (means[i] < 0 || means[i] > (float)last_code)
            return FAIL_ROW(record, row, "%s is %g ADC counts, outside the codes 0 to %d",
                            name_of_value(&mahi_records[record].columns[1], i).text,
                            (double)means[i], last_code);
    return HEPCL_OK;
}

/* Checks that the key in column 1 of the record's row is one that the record `catalogue` has. */
static hepcl_status check_reference(const indexed_records *conditions, size_t record, size_t row,
                                    size_t catalogue, hepcl_error *err)
{
    const uint32_t key = whole_at(conditions, record, 1, row);
    if (row_with(conditions, catalogue, key) != ABSENT) return HEPCL_OK;
    return FAIL_ROW(record, row, "%s %" PRIu32 " is not among the %s in %s",
                    mahi_records[record].columns[1].name, key, mahi_records[catalogue].name,
                    origin_of(conditions, catalogue));
}

static hepcl_status check_channel(const indexed_records *conditions, size_t channel,
                                  hepcl_error *err)
{
    const uint32_t id = whole_at(conditions, QIE_TYPES, 0, channel);
    if (whole_at(conditions, CHANNEL_QUALITY, 1, row_with(conditions, CHANNEL_QUALITY, id)))
        return HEPCL_OK;
    const bool sipm = whole_at(conditions, QIE_TYPES, 1, channel);
    size_t rows[CHANNEL_RECORDS];
    for (size_t record = 0; record < CHANNEL_RECORDS; record++) {
        rows[record] = row_with(conditions, record, id);
        if (rows[record] == ABSENT && needs_row(record, sipm))
            return FAIL_ROW(QIE_TYPES, channel, "channel %" PRIu32 " has no %s (record %s) in %s",
                            id, mahi_records[record].columns[1].name, mahi_records[record].name,
                            origin_of(conditions, record));
    }
    if (!conditions->columns[QIE_SHAPES][sipm])
        return FAIL_ROW(QIE_TYPES, channel, "this qieType needs qieShapes.%s in %s",
                        mahi_records[QIE_SHAPES].columns[sipm].name,
                        origin_of(conditions, QIE_SHAPES));
    HEPCL_TRY(check_counts_are_codes(conditions, PEDESTALS, rows[PEDESTALS], sipm, err));
    HEPCL_TRY(check_counts_are_codes(conditions, EFFECTIVE_PEDESTALS, rows[EFFECTIVE_PEDESTALS],
                                     sipm, err));
    HEPCL_TRY(check_reference(conditions, RECO_PARAMS, rows[RECO_PARAMS], PULSE_SHAPES, err));
    if (!sipm) return HEPCL_OK;
    return check_reference(conditions, SIPM_PARAMETERS, rows[SIPM_PARAMETERS], SIPM_CHARACTERISTICS,
                           err);
}

static hepcl_status inspect(indexed_records *conditions, hepcl_error *err)
{
    for (size_t record = 0; record < TABLE_RECORDS; record++)
        HEPCL_TRY(check_record(conditions, record, err));
    for (size_t channel = 0; channel < record_rows(conditions->payloads[QIE_TYPES]); channel++)
        HEPCL_TRY(check_channel(conditions, channel, err));
    return HEPCL_OK;
}

hepcl_status mahi_check_records(hepcl_payload *const *payloads, hepcl_error *err)
{
    indexed_records conditions = {.payloads = payloads};
    const hepcl_status status = inspect(&conditions, err);
    for (size_t i = 0; i < HEPCL_LENGTH(conditions.indices); i++) free(conditions.indices[i].slots);
    return status;
}
