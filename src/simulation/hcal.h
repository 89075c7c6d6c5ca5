/* Simulates a calorimeter like the barrel and endcaps of CMS's HCAL in Run 3; docs/simulation.md
   has the model. */
#ifndef HEPCL_SIMULATION_HCAL_H
#define HEPCL_SIMULATION_HCAL_H

#include <hepcl/algorithm.h>

enum { HCAL_CHANNELS = 15840, HCAL_SAMPLES = 8, HCAL_CODES = 256, HCAL_SHAPE_NS = 250 };
enum { HCAL_SHAPE_ID = 1, HCAL_SIPM_TYPE = 1 };

/* The members are named as the columns of channels.csv. */
typedef struct hcal_cell {
    int32_t eta, phi, depth;
    uint32_t id, qieType, pulseShape, sipmType;
    float fcByPE, noiseCorrelation, respCorr;
    float pedestal[4], effPedestal[4], width[4], gain[4];
    float offset[4][4], slope[4][4];
} hcal_cell;

typedef struct hcal_detector {
    hcal_cell cells[HCAL_CHANNELS];
    float edges[HCAL_CODES + 1], shape[HCAL_SHAPE_NS], nonlinearity[3];
    double arrived[HCAL_SHAPE_NS + 1]; /* the share of a pulse before each nanosecond */
} hcal_detector;

/* hcal_detector.c */

void hcal_build(uint64_t seed, hcal_detector *out);
hepcl_status hcal_channels_view(const hcal_detector *detector, hepcl_table **out, hepcl_error *err);
/* Those of the algorithm's records whose columns the detector has, valid from run 0 on. Release
   them after a failure too. */
hepcl_status hcal_conditions(const hcal_detector *detector, const hepcl_algorithm *algorithm,
                             hepcl_conditions **out, hepcl_error *err);

/* hcal_events.c */

typedef struct hcal_digi {
    uint32_t event, id;
    uint8_t capid, soi, adc[HCAL_SAMPLES];
    float trueEnergy;
} hcal_digi;

/* Fills a digi for each channel. The event depends on nothing but the arguments. */
void hcal_simulate(const hcal_detector *detector, uint64_t seed, uint32_t event, uint32_t pileup,
                   hcal_digi *out);

typedef enum hcal_file { HCAL_DIGIS, HCAL_TRUTH } hcal_file;

hepcl_status hcal_digis_view(const hcal_digi *digis, size_t count, hcal_file file,
                             hepcl_table **out, hepcl_error *err);

#endif
