/* The layers of the simulated tracker, which have the places and numbers of TrackML's. */
#ifndef HEPCL_SIMULATION_TRACKER_LAYERS_H
#define HEPCL_SIMULATION_TRACKER_LAYERS_H

#include <stdbool.h>
#include <stdint.h>

/* Lengths are in mm. */
typedef struct tracker_layer {
    bool is_barrel;
    double place;            /* r or z */
    double from, to;         /* its extent in z or r */
    double sigma_u, sigma_v; /* the errors along phi, and along z or r */
    uint32_t volume_id, layer_id, sectors;
} tracker_layer;

enum { MOST_TRACKER_LAYERS = 48 };

typedef struct tracker_layers {
    tracker_layer at[MOST_TRACKER_LAYERS];
    uint32_t count;
} tracker_layers;

tracker_layers tracker_layers_of(bool has_strips);

/* The r or z of a sector's sensor. Neighbours lie before and behind their layer by turns. */
double sensor_place(const tracker_layer *surface, uint32_t sector);

#endif
