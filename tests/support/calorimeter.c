/* Makes conditions and random digis for the tests of MAHI, and compares rec hits. */
#include "support/calorimeter.h"

#include <math.h>

static hepcl_payload *payload_of(hepcl_conditions *conditions, const char *record)
{
    hepcl_payload *payload = NULL;
    OK(hepcl_conditions_find(conditions, record, 0, &payload, &error));
    return payload;
}

hepcl_conditions *mixed_conditions(void)
{
    hepcl_conditions *read = NULL, *conditions = NULL;
    OK(hepcl_conditions_read(hepcl_mahi(),
                             &(hepcl_conditions_source){.path = own_data("mahi/mixed")}, 1, NULL,
                             NULL, &read, &error));
    OK(hepcl_conditions_create(&conditions, &error));
    for (size_t i = 0; i < hepcl_mahi()->record_count; i++) {
        const hepcl_record_spec *record = &hepcl_mahi()->records[i];
        if (record->column_count && strcmp(record->name, "channelQuality") != 0)
            add_record(conditions, record->name, 0,
                       hepcl_payload_table(payload_of(read, record->name)));
    }
    return conditions;
}

hepcl_table *copy_record(hepcl_conditions *conditions, const char *record)
{
    const hepcl_table *from = hepcl_payload_table(payload_of(conditions, record));
    size_t count = 0;
    while (hepcl_table_column(from, count)) count++;
    hepcl_table *copy = NULL;
    OK(hepcl_table_create(NULL, hepcl_table_column(from, 0), count, hepcl_table_rows(from), 1,
                          &copy, &error));
    for (size_t i = 0; i < count; i++) {
        const hepcl_column *column = hepcl_table_column(from, i);
        memcpy(hepcl_table_data(copy, column->name), column->data,
               hepcl_table_rows(from) * column->stride);
    }
    return copy;
}

void add_record(hepcl_conditions *conditions, const char *record, uint32_t run,
                const hepcl_table *table)
{
    hepcl_payload *payload = NULL;
    OK(hepcl_payload_create(table, &payload, &error));
    OK(hepcl_conditions_add(conditions, record, hepcl_conditions_key(run, 0), HEPCL_UNTIL_NEXT,
                            payload, &error));
    hepcl_payload_release(payload);
}

void add_scaled(hepcl_conditions *conditions, const char *record, const char *column, uint32_t run,
                float factor)
{
    hepcl_table *table = copy_record(conditions, record);
    for (size_t i = 0; i < hepcl_table_rows(table) * hepcl_table_find(table, column)->width; i++)
        CELL(table, float, column, i) *= factor;
    add_record(conditions, record, run, table);
}

static const void *values_at(hepcl_conditions *conditions, const char *record, const char *name,
                             size_t row)
{
    const hepcl_column *column =
        hepcl_table_find(hepcl_payload_table(payload_of(conditions, record)), name);
    return (const char *)column->data + row * column->stride;
}

/* Writes the ADC codes of one digi. Each sample has the tail of the one before, sometimes a new
   pulse (most often, and largest, in the sample of interest), the pedestal and noise. */
static void fill_codes(random_source *random, hepcl_conditions *conditions, size_t channel, int soi,
                       size_t samples, uint8_t *codes)
{
#define FIRST(record, name) (*(const float *)values_at(conditions, record, name, channel))
    const bool sipm = *(const uint32_t *)values_at(conditions, "qieTypes", "qieType", channel);
    const float *edges = values_at(conditions, "qieShapes", sipm ? "qie11" : "qie8", 0);
    const double width = FIRST("pedestalWidths", "width");
    double signal = 0;
    for (int m = 0; m < (int)samples; m++) {
        signal *= random_uniform(random, 0.25, 0.4);
        if (random_uniform(random, 0, 1) < (m == soi ? 0.7 : 0.2))
            signal += width * pow(10, random_uniform(random, 0, m == soi ? 3 : 2));
        const double charge =
            FIRST("effectivePedestals", "effPedestal") + signal + random_normal(random, width);
        const double level = charge * FIRST("qieData", "slope") + FIRST("qieData", "offset");
        for (codes[m] = 0; codes[m] < (sipm ? 255 : 127) && edges[codes[m] + 1] <= level;)
            codes[m]++;
    }
}

hepcl_table *random_digis(random_source *random, hepcl_conditions *conditions, size_t rows,
                          size_t samples, int least_soi, int most_soi)
{
    const hepcl_column columns[] = {{.name = "id", .type = HEPCL_U32},
                                    {.name = "capid", .type = HEPCL_U8},
                                    {.name = "soi", .type = HEPCL_U8},
                                    {.name = "adc", .type = HEPCL_U8, .width = samples}};
    hepcl_table *digis = NULL;
    OK(hepcl_table_create(NULL, columns, HEPCL_LENGTH(columns), rows, 1, &digis, &error));
    const size_t channels =
        hepcl_table_rows(hepcl_payload_table(payload_of(conditions, "qieTypes")));
    for (size_t row = 0; row < rows; row++) {
        const size_t channel = (size_t)random_uniform(random, 0, (double)channels);
        const int soi = (int)random_uniform(random, least_soi, most_soi + 1);
        CELL(digis, uint32_t, "id", row) =
            *(const uint32_t *)values_at(conditions, "qieTypes", "id", channel);
        CELL(digis, uint8_t, "capid", row) = (uint8_t)random_uniform(random, 0, 4);
        CELL(digis, uint8_t, "soi", row) = (uint8_t)soi;
        fill_codes(random, conditions, channel, soi, samples,
                   &CELL(digis, uint8_t, "adc", row * samples));
    }
    return digis;
}

hepcl_job *submit_digis(const rig *test_rig, hepcl_queue *queue, hepcl_conditions *conditions,
                        uint32_t run, hepcl_table *digis)
{
    static const char *const all[] = {"id",          "status",     "fit",      "energy",
                                      "time",        "chi2",       "energyM0", "amp",
                                      "ampPedestal", "iterations", "timeM0",   NULL};
    const hepcl_job_options options = {.size = sizeof options,
                                       .outputs = &(hepcl_output){.columns = all},
                                       .output_count = 1,
                                       .conditions = conditions,
                                       .key = hepcl_conditions_key(run, 1)};
    hepcl_job *job = NULL;
    OK(hepcl_job_submit(queue ? queue : test_rig->queue, test_rig->processor, digis, &options, &job,
                        &error));
    return job;
}

hepcl_table *hits_of(hepcl_job *job)
{
    hepcl_table *hits = NULL;
    OK(hepcl_job_result(job, NULL, &hits, &error));
    hepcl_job_release(job);
    return hits;
}

hepcl_table *fit_digis(const rig *test_rig, hepcl_conditions *conditions, uint32_t run,
                       hepcl_table *digis)
{
    return hits_of(submit_digis(test_rig, NULL, conditions, run, digis));
}

reference_hit hit_at(hepcl_table *hits, size_t row)
{
    reference_hit hit = {.fit = CELL(hits, uint8_t, "fit", row),
                         .passes = CELL(hits, uint16_t, "iterations", row),
                         .energy = CELL(hits, float, "energy", row),
                         .time = CELL(hits, float, "time", row),
                         .chi2 = CELL(hits, float, "chi2", row),
                         .energy_m0 = CELL(hits, float, "energyM0", row),
                         .time_m0 = CELL(hits, float, "timeM0", row),
                         .pedestal = CELL(hits, float, "ampPedestal", row)};
    const size_t width = hepcl_table_find(hits, "amp")->width;
    memcpy(hit.amplitudes, &CELL(hits, float, "amp", row *width), width * sizeof(float));
    return hit;
}

const char *hit_difference(const reference_hit *got, const reference_hit *wanted, double share)
{
#define DIFFERS(member, allowed) !(fabs((double)got->member - wanted->member) <= share * (allowed))
    double largest = wanted->pedestal;
    for (size_t j = 0; j < MAX_PULSES; j++) largest = fmax(largest, wanted->amplitudes[j]);
    const double fitted = wanted->fit != 0;
    if (got->fit != wanted->fit) return "fit";
    if (DIFFERS(energy_m0, 1e-4 + 1e-4 * fabsf(wanted->energy_m0))) return "energyM0";
    if (DIFFERS(energy, fitted * (1e-3 + 1e-3 * wanted->energy))) return "energy";
    if (DIFFERS(chi2, fitted * (5e-3 + 1e-3 * wanted->chi2))) return "chi2";
    if (!isnan(wanted->time_m0) && DIFFERS(time_m0, 0.05)) return "timeM0";
    if (wanted->has_time_range
            ? !(got->time >= wanted->earliest_time && got->time <= wanted->latest_time &&
                got->time == floorf(got->time))
            : (wanted->energy >= 0.5 || !wanted->fit) && DIFFERS(time, fitted * 0.05))
        return "time";
    for (size_t j = 0; j < MAX_PULSES; j++)
        if (DIFFERS(amplitudes[j], fitted * (1e-3 + 1e-3 * largest))) return "amp";
    return DIFFERS(pedestal, fitted * (1e-3 + 1e-3 * largest)) ? "ampPedestal" : NULL;
}
