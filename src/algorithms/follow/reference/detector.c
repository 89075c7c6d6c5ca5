/* Orders a detector's layers, gives hits their usual axes, and interpolates the field. */
#include "algorithms/follow/reference/detector.h"

#include "base/checks.h"
#include "model/payloads.h"

#include <stdlib.h>

static int by_kind_and_place(const void *first, const void *second)
{
    const serial_layer *a = first, *b = second;
    if (a->is_disc != b->is_disc) return a->is_disc ? 1 : -1;
    if (a->place != b->place) return a->place > b->place ? 1 : -1;
    if (a->volume_id != b->volume_id) return a->volume_id > b->volume_id ? 1 : -1;
    return (a->layer_id > b->layer_id) - (a->layer_id < b->layer_id);
}

void sort_serial_layers(serial_detector *detector)
{
    qsort(detector->layers, detector->layer_count, sizeof *detector->layers, by_kind_and_place);
}

size_t serial_layer_named(const serial_detector *detector, uint32_t volume_id, uint32_t layer_id)
{
    for (size_t i = 0; i < detector->layer_count; i++) {
        const serial_layer *layer = &detector->layers[i];
        if (layer->volume_id == volume_id && layer->layer_id == layer_id && !layer->is_passive)
            return i;
    }
    return SIZE_MAX;
}

serial_hit serial_hit_at(const serial_detector *detector, size_t layer, vector point)
{
    const vector radial = {point.x / radius_of(point), point.y / radius_of(point), 0};
    const vector v = detector->layers[layer].is_disc ? radial : (vector){0, 0, 1};
    return (serial_hit){point, left_of(radial), v, NAN, NAN, layer};
}

/* Returns the cell that holds the value, and gives the share of the cell that lies before it. */
static size_t cell_of(const grid_axis *axis, double value, double *share)
{
    const double steps = (value - axis->start) / axis->step, last = (double)axis->points - 1;
    const double inside = steps > last ? last : steps > 0 ? steps : 0;
    const size_t cell = inside < last ? (size_t)inside : axis->points - 2;
    *share = inside - (double)cell;
    return cell;
}

static field_value_rz between(field_value_rz a, field_value_rz b, double share)
{
    return (field_value_rz){a.br + share * (b.br - a.br), a.bz + share * (b.bz - a.bz)};
}

field_value_rz serial_field_at(const serial_field *field, vector point)
{
    if (!field->map) return (field_value_rz){0, field->uniform};
    double r_share = 0, z_share = 0;
    const size_t r = cell_of(&field->r, radius_of(minus(point, field->centre)), &r_share),
                 z = cell_of(&field->z, point.z, &z_share);
    const field_value_rz *near = field->map + z * field->r.points + r,
                         *far = near + field->r.points;
    return between(between(near[0], near[1], r_share), between(far[0], far[1], r_share), z_share);
}

/* An axis has as many points as there are rows at the start of the other one. */
static grid_axis axis_of(const float *values, const float *others, size_t rows)
{
    double least = INFINITY, most = -INFINITY, other_start = INFINITY;
    for (size_t row = 0; row < rows; row++) {
        least = fmin(least, values[row]), most = fmax(most, values[row]);
        other_start = fmin(other_start, others[row]);
    }
    size_t points = 0;
    for (size_t row = 0; row < rows; row++) points += others[row] == other_start;
    return (grid_axis){points, least, (most - least) / ((double)points - 1)};
}

static size_t nearest_point(const grid_axis *axis, double value)
{
    return (size_t)lround((value - axis->start) / axis->step);
}

hepcl_status serial_field_take_map(serial_field *field, const hepcl_payload *record,
                                   hepcl_error *err)
{
    const size_t rows = payload_rows(record);
    const float *r = VALUES_OF(float, record, "r"), *z = VALUES_OF(float, record, "z"),
                *br = VALUES_OF(float, record, "br"), *bz = VALUES_OF(float, record, "bz");
    field->r = axis_of(r, z, rows);
    field->z = axis_of(z, r, rows);
    field->map = calloc(rows + 1, sizeof *field->map);
    if (!field->map) return FAIL_HOST_MEMORY(err);
    for (size_t row = 0; row < rows; row++)
        field->map[nearest_point(&field->z, z[row]) * field->r.points +
                   nearest_point(&field->r, r[row])] = (field_value_rz){br[row], bz[row]};
    return HEPCL_OK;
}
