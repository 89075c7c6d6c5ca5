/* Builds the channels and their calibration. Central values are CMS's; the spread is ours. */
#include "simulation/hcal.h"
#include "simulation/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BARREL = 1, ENDCAP = 2 };

typedef struct ring_range {
    uint32_t detector;
    int first_eta, last_eta, first_depth, last_depth, phi_step;
} ring_range;

static const ring_range rings[] = {
    {BARREL, 1, 15, 1, 4, 1},  {BARREL, 16, 16, 1, 3, 1}, {ENDCAP, 16, 16, 4, 4, 1},
    {ENDCAP, 17, 17, 2, 3, 1}, {ENDCAP, 18, 18, 1, 5, 1}, {ENDCAP, 19, 20, 1, 6, 1},
    {ENDCAP, 21, 25, 1, 6, 2}, {ENDCAP, 26, 28, 1, 7, 2}, {ENDCAP, 29, 29, 1, 3, 2}};

static float around(random_source *random, double centre, double share)
{
    return (float)(centre * (1 + random_normal(random, share)));
}

static hcal_cell make_cell(random_source *random, uint32_t detector, int eta, int phi, int depth)
{
    hcal_cell cell = {.eta = eta,
                      .phi = phi,
                      .depth = depth,
                      .qieType = 2,
                      .pulseShape = HCAL_SHAPE_ID,
                      .sipmType = HCAL_SIPM_TYPE};
    cell.id = 0x41000000U | detector << 25 |
              (uint32_t)(depth << 20 | (eta > 0) << 19 | abs(eta) << 10 | phi);
    cell.fcByPE = around(random, 40, 0.03);
    cell.noiseCorrelation = detector == BARREL ? 0.26F : 0.254F;
    cell.respCorr = around(random, 1, 0.05);
    const double dark = random_uniform(random, 60, 400), gain = around(random, 6.252e-4, 0.05);
    for (int capacitor = 0; capacitor < 4; capacitor++) {
        cell.pedestal[capacitor] = around(random, 85, 0.05);
        cell.effPedestal[capacitor] = cell.pedestal[capacitor] + (float)dark;
        cell.width[capacitor] = around(random, sqrt(dark * cell.fcByPE), 0.02);
        cell.gain[capacitor] = around(random, gain, 0.005);
        for (int range = 0; range < 4; range++) {
            cell.offset[capacitor][range] = (float)random_normal(random, 0.3);
            cell.slope[capacitor][range] = around(random, 0.1, 0.01);
        }
    }
    return cell;
}

static hcal_cell *add_ring(random_source *random, const ring_range *ring, int eta, hcal_cell *next)
{
    for (int phi = 1; phi <= 72; phi += ring->phi_step)
        for (int depth = ring->first_depth; depth <= ring->last_depth; depth++)
            *next++ = make_cell(random, ring->detector, eta, phi, depth);
    return next;
}

/* As in a QIE11, bins double three times in a range, and a range overlaps the last three before. */
static void make_edges(float *edges)
{
    for (int code = 0; code <= HCAL_CODES; code++) {
        const int bin = (code + 63) % 64, doublings = (bin >= 16) + (bin >= 36) + (bin >= 57);
        if (!code) edges[code] = -0.5F;
        else if (code % 64 == 0 && code < HCAL_CODES) edges[code] = edges[code - 3];
        else edges[code] = edges[code - 1] + ldexpf(1, (code - 1) / 64 * 3 + doublings);
    }
}

/* The pulse is a rise times the sum of the fast and the slow light of a scintillator. */
static void make_shape(hcal_detector *out)
{
    out->arrived[0] = 0;
    for (int ns = 0; ns < HCAL_SHAPE_NS; ns++) {
        const double time = fmax(ns - 5, 0), rise = 1 - exp(-time / 6);
        out->arrived[ns + 1] =
            out->arrived[ns] + pow(rise, 4) * (exp(-time / 10) + 0.03 * exp(-time / 55));
    }
    for (int ns = 1; ns <= HCAL_SHAPE_NS; ns++) {
        out->arrived[ns] /= out->arrived[HCAL_SHAPE_NS];
        out->shape[ns - 1] = (float)(out->arrived[ns] - out->arrived[ns - 1]);
    }
}

void hcal_build(uint64_t seed, hcal_detector *out)
{
    random_source random = random_stream(seed, UINT64_MAX);
    hcal_cell *next = out->cells;
    for (size_t i = 0; i < HEPCL_LENGTH(rings); i++)
        for (int eta = rings[i].first_eta; eta <= rings[i].last_eta; eta++)
            next = add_ring(&random, &rings[i], eta, add_ring(&random, &rings[i], -eta, next));
    make_edges(out->edges);
    make_shape(out);
    out->nonlinearity[0] = 1.00985F;
    out->nonlinearity[1] = 7.84089e-6F;
    out->nonlinearity[2] = 2.86282e-10F;
}

/* clang-format off */
#define COLUMN(member, type, width) \
    {#member, HEPCL_##type, &detector->cells->member, sizeof *detector->cells, width}
#define CHANNEL_COLUMNS \
    COLUMN(id, U32, 1), COLUMN(qieType, U32, 1), COLUMN(pulseShape, U32, 1), \
    COLUMN(sipmType, U32, 1), COLUMN(fcByPE, F32, 1), COLUMN(noiseCorrelation, F32, 1), \
    COLUMN(respCorr, F32, 1), COLUMN(pedestal, F32, 4), COLUMN(effPedestal, F32, 4), \
    COLUMN(width, F32, 4), COLUMN(gain, F32, 4)
#define BY_RANGE(member, capacitor) \
    {#member #capacitor, HEPCL_F32, detector->cells->member[capacitor], sizeof *detector->cells, 4}

hepcl_status hcal_channels_view(const hcal_detector *detector, hepcl_table **out, hepcl_error *err)
{
    const hepcl_column columns[] = {CHANNEL_COLUMNS,
        BY_RANGE(offset, 0), BY_RANGE(offset, 1), BY_RANGE(offset, 2), BY_RANGE(offset, 3),
        BY_RANGE(slope, 0), BY_RANGE(slope, 1), BY_RANGE(slope, 2), BY_RANGE(slope, 3)};
    return hepcl_table_view(columns, HEPCL_LENGTH(columns), HCAL_CHANNELS, out, err);
}
/* clang-format on */

/* Adds the record with those of its columns that are offered, unless that is only the id. */
static hepcl_status add_record(hepcl_conditions *conditions, const hepcl_record_spec *record,
                               const hepcl_column *offered, size_t offered_count, size_t rows,
                               hepcl_error *err)
{
    hepcl_column columns[HEPCL_MAX_SPEC_COLUMNS];
    size_t count = 0;
    for (size_t i = 0; i < record->column_count; i++)
        for (size_t k = 0; k < offered_count; k++)
            if (!strcmp(record->columns[i].name, offered[k].name)) columns[count++] = offered[k];
    if (!count || !strcmp(columns[count - 1].name, "id")) return HEPCL_OK;
    hepcl_table *view = NULL;
    hepcl_payload *payload = NULL;
    hepcl_status status = hepcl_table_view(columns, count, rows, &view, err);
    if (status == HEPCL_OK) status = hepcl_payload_create(view, &payload, err);
    if (status == HEPCL_OK)
        status = hepcl_conditions_add(conditions, record->name, 0, HEPCL_UNTIL_NEXT, payload, err);
    hepcl_payload_release(payload);
    hepcl_table_release(view);
    return status;
}

hepcl_status hcal_conditions(const hcal_detector *detector, const hepcl_algorithm *algorithm,
                             hepcl_conditions **out, hepcl_error *err)
{
    const uint32_t shape = HCAL_SHAPE_ID, type = HCAL_SIPM_TYPE;
    const hepcl_column by_channel[] = {CHANNEL_COLUMNS, COLUMN(offset, F32, 16),
                                       COLUMN(slope, F32, 16)};
    const hepcl_column single[] = {{"id", HEPCL_U32, &shape, 0, 1},
                                   {"values", HEPCL_F32, detector->shape, 0, HCAL_SHAPE_NS},
                                   {"qie11", HEPCL_F32, detector->edges, 0, HCAL_CODES + 1},
                                   {"type", HEPCL_U32, &type, 0, 1},
                                   {"nonlin1", HEPCL_F32, &detector->nonlinearity[0], 0, 1},
                                   {"nonlin2", HEPCL_F32, &detector->nonlinearity[1], 0, 1},
                                   {"nonlin3", HEPCL_F32, &detector->nonlinearity[2], 0, 1}};
    HEPCL_TRY(hepcl_conditions_create(out, err));
    for (size_t i = 0; i < algorithm->record_count; i++) {
        const hepcl_record_spec *record = &algorithm->records[i];
        HEPCL_TRY(
            add_record(*out, record, by_channel, HEPCL_LENGTH(by_channel), HCAL_CHANNELS, err));
        HEPCL_TRY(add_record(*out, record, single, HEPCL_LENGTH(single), 1, err));
    }
    return HEPCL_OK;
}
