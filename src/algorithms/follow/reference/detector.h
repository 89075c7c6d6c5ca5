/* A tracker and its hits, as the serial filter sees them. Units are mm, GeV and tesla. */
#ifndef HEPCL_FOLLOW_REFERENCE_DETECTOR_H
#define HEPCL_FOLLOW_REFERENCE_DETECTOR_H

#include "algorithms/follow/reference/vector.h"

#include <hepcl/conditions.h>

/* A row of the record trackLayers. place, least and most are ref_coord and the bounds. */
typedef struct serial_layer {
    uint32_t volume_id, layer_id;
    bool is_disc, is_passive, is_seeding;
    double place, least, most, half_depth;
    double sigma_u, sigma_v, x_slant, x_flat, x_depth, blur;
} serial_layer;

typedef struct field_value_rz {
    double br, bz;
} field_value_rz;

typedef struct grid_axis {
    size_t points;
    double start, step;
} grid_axis;

typedef struct serial_field {
    double uniform;      /* Bz, where there is no map */
    field_value_rz *map; /* may be null; r runs fastest */
    grid_axis r, z;
    vector centre; /* of the map, with z = 0 */
} serial_field;

typedef struct serial_detector {
    serial_layer *layers; /* the barrels by radius, then the discs by z */
    size_t layer_count;
    serial_field field;
    double mass, energy_loss, loss_spread;
} serial_detector;

typedef struct serial_hit {
    vector at;
    vector u, v;         /* the unit axes of its errors */
    double var_u, var_v; /* NaN stands for the layer's squared error */
    size_t layer;        /* its place among the detector's layers */
} serial_hit;

/* Puts the layers into the order that the detector needs. */
void sort_serial_layers(serial_detector *detector);

/* The place of the active layer with these ids, or SIZE_MAX. */
size_t serial_layer_named(const serial_detector *detector, uint32_t volume_id, uint32_t layer_id);

/* A layer's bounds are in this coordinate. */
static inline double coordinate_on(const serial_layer *layer, vector point)
{
    return layer->is_disc ? radius_of(point) : point.z;
}

/* A hit with its layer's errors, with u along phi, and with v along z or, on a disc, along r. */
serial_hit serial_hit_at(const serial_detector *detector, size_t layer, vector point);

/* Beyond the map's grid, the field is that of its edge. */
field_value_rz serial_field_at(const serial_field *field, vector point);

/* Gives the field the map of a checked record fieldMap. The caller frees field->map. */
hepcl_status serial_field_take_map(serial_field *field, const hepcl_payload *record,
                                   hepcl_error *err);

#endif
