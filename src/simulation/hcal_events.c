/* Simulates the energy deposits of an event, and what the electronics make of them. */
#include "simulation/hcal.h"
#include "simulation/random.h"

#include <hepcl/algorithm.h>

#include <math.h>

/* SOI is the sample of interest, that of the triggered crossing. */
enum { SOI = 3, FIRST_CROSSING = -7, LAST_CROSSING = 5, JETS = 8 };

/* Its eta and phi count towers. */
typedef struct jet {
    double eta, phi, energy;
} jet;

/* Above `least`, the chance of a larger value falls with this power. */
static double power_law(random_source *random, double least, double power)
{
    return least * pow(1 - random_uniform(random, 0, 1), -1 / power);
}

static double jet_energy(random_source *random, const jet *jets, const hcal_cell *cell)
{
    const double spread = 1.1, cells_hit = 4 * 2 * M_PI * spread * spread;
    double energy = 0;
    for (const jet *source = jets; source < jets + JETS; source++) {
        const double distance =
            hypot(cell->eta - source->eta, remainder(cell->phi - source->phi, 72));
        if (distance < 4 * spread)
            energy += source->energy / cells_hit * exp(-0.5 * pow(distance / spread, 2)) *
                      random_uniform(random, 0, 2);
    }
    return energy;
}

static double pileup_energy(random_source *random, const hcal_cell *cell, uint32_t pileup)
{
    const double chance = 1e-3 * (1 + pow(cell->eta / 15.0, 4));
    double energy = 0;
    for (uint64_t left = random_poisson(random, chance * pileup); left; left--)
        energy += fmin(power_law(random, 0.15, 1.8), 100);
    return energy;
}

static double share_before(const hcal_detector *detector, double ns)
{
    if (ns <= 0 || ns >= HCAL_SHAPE_NS) return ns > 0;
    const double *arrived = &detector->arrived[(int)ns];
    return arrived[0] + (ns - floor(ns)) * (arrived[1] - arrived[0]);
}

static void add_pulse(const hcal_detector *detector, random_source *random, int crossing,
                      double charge, double *samples)
{
    const double in_peak = charge * (detector->arrived[32] - detector->arrived[7]);
    const double slew = fmin(fmax(11.977461 - 1.5610227 * log(fmax(in_peak, 1)), 0), 10);
    const double delay = slew + random_normal(random, 1.2);
    for (int i = 0; i < HCAL_SAMPLES; i++) {
        const double opens = 25 * (i - SOI - crossing) + 7 - delay;
        samples[i] += charge * (share_before(detector, opens + 25) - share_before(detector, opens));
    }
}

/* The factor by which the SiPM's saturation reduces the charge. A fit corrects with a polynomial
   of the reduced charge, so the factor is found by iteration. */
static double saturation(const hcal_detector *detector, const hcal_cell *cell,
                         const double *samples)
{
    const float *terms = detector->nonlinearity;
    const double photons = (samples[SOI] + samples[SOI + 1] + samples[SOI + 2]) / cell->fcByPE;
    double factor = 1;
    for (int step = 0; step < 8; step++) {
        const double pixels = photons / factor;
        factor = (factor + terms[0] + pixels * (terms[1] + pixels * terms[2])) / 2;
    }
    return factor;
}

static uint8_t code_of(const hcal_detector *detector, const hcal_cell *cell, int capacitor,
                       double charge)
{
    int code = 0;
    double level = 0;
    for (int range = 0; range < 4; range++) {
        code = 64 * range;
        level = charge * cell->slope[capacitor][range] + cell->offset[capacitor][range];
        if (level < detector->edges[code + 63]) break;
    }
    for (int step = 32; step; step /= 2)
        if (level >= detector->edges[code + step]) code += step;
    return (uint8_t)code;
}

static void read_out(const hcal_detector *detector, random_source *random, const hcal_cell *cell,
                     double *samples, hcal_digi *digi)
{
    /* Each sample shares one draw with the next, which correlates neighbours alone. */
    const double angle = asin(2 * (double)cell->noiseCorrelation) / 2;
    double earlier = random_normal(random, 1);
    for (int i = 0; i < HCAL_SAMPLES; i++) {
        const int capacitor = (digi->capid + i) % 4;
        const double draw = random_normal(random, 1);
        samples[i] += random_normal(random, sqrt(samples[i] * cell->fcByPE)) +
                      cell->width[capacitor] * (cos(angle) * draw + sin(angle) * earlier) +
                      cell->effPedestal[capacitor] - cell->pedestal[capacitor];
        earlier = draw;
    }
    const double factor = saturation(detector, cell, samples);
    for (int i = 0; i < HCAL_SAMPLES; i++) {
        const int capacitor = (digi->capid + i) % 4;
        digi->adc[i] =
            code_of(detector, cell, capacitor, samples[i] / factor + cell->pedestal[capacitor]);
    }
}

void hcal_simulate(const hcal_detector *detector, uint64_t seed, uint32_t event, uint32_t pileup,
                   hcal_digi *out)
{
    random_source random = random_stream(seed, event);
    jet jets[JETS];
    for (jet *drawn = jets; drawn < jets + JETS; drawn++) {
        drawn->eta = random_uniform(&random, -26, 26);
        drawn->phi = random_uniform(&random, 0, 72);
        drawn->energy = fmin(power_law(&random, 60, 1.5), 3000);
    }
    const uint8_t capid = (uint8_t)random_uniform(&random, 0, 4);
    for (const hcal_cell *cell = detector->cells; cell < detector->cells + HCAL_CHANNELS; cell++) {
        hcal_digi *digi = out++;
        *digi = (hcal_digi){.event = event, .id = cell->id, .capid = capid, .soi = SOI};
        double samples[HCAL_SAMPLES] = {0};
        for (int crossing = FIRST_CROSSING; crossing <= LAST_CROSSING; crossing++) {
            double energy = pileup_energy(&random, cell, pileup);
            if (!crossing) {
                energy += jet_energy(&random, jets, cell);
                digi->trueEnergy = (float)energy;
            }
            if (energy > 0)
                add_pulse(detector, &random, crossing,
                          energy / (cell->gain[capid] * cell->respCorr), samples);
        }
        read_out(detector, &random, cell, samples, digi);
    }
}

hepcl_status hcal_digis_view(const hcal_digi *digis, size_t count, hcal_file file,
                             hepcl_table **out, hepcl_error *err)
{
    /* clang-format off */
#define COLUMN(name, type, width) {#name, HEPCL_##type, &digis->name, sizeof *digis, width}
    const hepcl_column readout[] = {COLUMN(event, U32, 1), COLUMN(id, U32, 1), COLUMN(capid, U8, 1),
                                    COLUMN(soi, U8, 1), COLUMN(adc, U8, HCAL_SAMPLES)};
    const hepcl_column truth[] = {COLUMN(event, U32, 1), COLUMN(id, U32, 1), COLUMN(trueEnergy, F32, 1)};
    /* clang-format on */
    if (file == HCAL_DIGIS)
        return hepcl_table_view(readout, HEPCL_LENGTH(readout), count, out, err);
    return hepcl_table_view(truth, HEPCL_LENGTH(truth), count, out, err);
}
