/* Lists the barrels and discs of the pixels, the short strips and the long strips. */
#include "simulation/tracker_layers.h"

enum { MOST_BARRELS = 4, MOST_DISCS = 7, DISC_SECTORS = 40 };

/* A barrel volume, with a volume of discs at either end. */
typedef struct subdetector {
    uint32_t barrel_volume, barrels, discs;
    double radii[MOST_BARRELS], half_length;
    uint32_t sectors[MOST_BARRELS];
    double disc_places[MOST_DISCS], inner_r, outer_r;
    double sigma_u, sigma_v;
} subdetector;

/* clang-format off */
static const subdetector pixels = {
    8, 4, 7, {32, 72, 116, 172}, 491, {16, 32, 52, 78},
    {600, 700, 820, 960, 1100, 1300, 1500}, 30, 176, 0.015, 0.015};
/* Their errors are those of TrackML's pitches: 0.08 by 1.2 mm, and 0.12 by 10.8 mm. */
static const subdetector short_strips = {
    13, 4, 6, {260, 360, 500, 660}, 1080, {40, 56, 78, 102},
    {1220, 1500, 1800, 2150, 2550, 2950}, 240, 700, 0.023, 0.35};
static const subdetector long_strips = {
    17, 2, 6, {820, 1020}, 1080, {120, 152},
    {1220, 1500, 1800, 2150, 2550, 2950}, 755, 1020, 0.035, 3.1};
/* clang-format on */

/* TrackML numbers the layers of each volume 2, 4, ... by rising r or z. */
static void add_layers(const subdetector *part, tracker_layers *layers)
{
    for (uint32_t i = 0; i < part->barrels; i++)
        layers->at[layers->count++] = (tracker_layer){true,
                                                      part->radii[i],
                                                      -part->half_length,
                                                      part->half_length,
                                                      part->sigma_u,
                                                      part->sigma_v,
                                                      part->barrel_volume,
                                                      2 * i + 2,
                                                      part->sectors[i]};
    for (uint32_t i = 0; i < 2 * part->discs; i++) {
        const bool is_forward = i < part->discs;
        const uint32_t disc = i % part->discs;
        layers->at[layers->count++] = (tracker_layer){
            .place = is_forward ? part->disc_places[disc] : -part->disc_places[disc],
            .from = part->inner_r,
            .to = part->outer_r,
            .sigma_u = part->sigma_u,
            .sigma_v = part->sigma_v,
            .volume_id = is_forward ? part->barrel_volume + 1 : part->barrel_volume - 1,
            .layer_id = is_forward ? 2 * disc + 2 : 2 * (part->discs - disc),
            .sectors = DISC_SECTORS};
    }
}

tracker_layers tracker_layers_of(bool has_strips)
{
    tracker_layers layers = {0};
    add_layers(&pixels, &layers);
    if (has_strips) {
        add_layers(&short_strips, &layers);
        add_layers(&long_strips, &layers);
    }
    return layers;
}

double sensor_place(const tracker_layer *surface, uint32_t sector)
{
    const double stagger = 0.8;
    return surface->place + (sector % 2 ? stagger : -stagger);
}
