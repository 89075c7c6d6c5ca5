/* Models the detector: its layers, their bins and connections, and the nodes on them. */
#include "algorithms/gbts/reference/gbts.h"

#include "base/checks.h"

#include <stdlib.h>

#define AT(table, type, name, row) (((const type *)hepcl_table_find(table, name)->data)[row])

bool is_listed_in(const gbts_model *model, const char *key, uint32_t value)
{
    size_t count = 0;
    const double *values = hepcl_settings_get_list(model->settings, key, &count);
    while (count && values[count - 1] != value) count--;
    return count;
}

bool are_connected(const gbts_model *model, const reference_layer *inner,
                   const reference_layer *outer)
{
    const uint32_t *sources = hepcl_table_find(model->connections, "src")->data,
                   *destinations = hepcl_table_find(model->connections, "dst")->data;
    const bool large_radius = model->lrtMode != 0;
    bool listed = false;
    for (size_t i = hepcl_table_rows(model->connections); i-- && !listed;)
        listed = sources[i] == outer->gbts_id && destinations[i] == inner->gbts_id;
    return listed && is_listed_in(model, "stripVolumes", outer->gbts_id / 1000) == large_radius &&
           is_listed_in(model, "stripVolumes", inner->gbts_id / 1000) == large_radius;
}

typedef struct eta_range {
    double first, width;
    int bins;
} eta_range;

static eta_range range_of(const gbts_model *model, const reference_layer *layer)
{
    const double override = model->etaBinWidthOverride, ref = layer->ref_coord;
    const double wanted =
        override != 0 ? override : AT(model->connections, float, "etaBinWidth", 0);
    const double a = asinh(layer->type ? ref / layer->min_bound : layer->min_bound / ref);
    const double b = asinh(layer->type ? ref / layer->max_bound : layer->max_bound / ref);
    const double first = fmin(a, b) - 1e-6, span = fmax(a, b) + 1e-6 - first;
    const int bins = (int)fmax(round(span / wanted), 1);
    return (eta_range){first, span / bins, bins};
}

static interval between(double a, double b)
{
    return (interval){fmin(a, b), fmax(a, b)};
}

static interval extent_of_bin(const gbts_model *model, const reference_node *node)
{
    const reference_layer *layer = node->layer;
    const eta_range range = range_of(model, layer);
    const double a = sinh(range.first + node->bin * range.width),
                 b = sinh(range.first + (node->bin + 1) * range.width);
    if (range.bins == 1) return (interval){layer->min_bound, layer->max_bound};
    return layer->type ? between(layer->ref_coord / a, layer->ref_coord / b)
                       : between(layer->ref_coord * a, layer->ref_coord * b);
}

/* The z at r = 0 of the line through two points. */
#define Z(r1, z1, r2, z2) (((z1) * (r2) - (z2) * (r1)) / ((r2) - (r1)))

static double nearest(interval z)
{
    return fmax(z.low, -z.high);
}

double nearest_crossing(const gbts_model *model, const reference_node *inner,
                        const reference_node *outer)
{
    const interval one = extent_of_bin(model, inner), two = extent_of_bin(model, outer);
    const double ref1 = inner->layer->ref_coord, ref2 = outer->layer->ref_coord;
    if (!inner->layer->type && !outer->layer->type)
        return nearest(
            (interval){Z(ref1, one.low, ref2, two.high), Z(ref1, one.high, ref2, two.low)});
    if (!inner->layer->type) {
        const double rho = two.low <= ref1 ? ref1 + 0.001 : two.low;
        const interval forward = {Z(ref1, one.low, rho, ref2), Z(ref1, one.high, two.high, ref2)};
        const interval backward = {Z(ref1, one.low, two.high, ref2), Z(ref1, one.high, rho, ref2)};
        return two.high > ref1 ? nearest(ref2 > 0 ? forward : backward) : INFINITY;
    }
    if (outer->layer->type) {
        const double u = Z(one.low, ref1, two.high, ref2), v = Z(one.high, ref1, two.low, ref2);
        const bool bounded = two.low > one.high;
        if (!(one.low < two.high)) return INFINITY;
        return nearest(ref2 > 0 ? (interval){bounded ? v : -INFINITY, u}
                                : (interval){u, bounded ? v : INFINITY});
    }
    if (ref2 < one.low) return INFINITY;
    return fmin(
        nearest(between(Z(one.low, ref1, ref2, two.low), Z(one.high, ref1, ref2, two.low))),
        nearest(between(Z(one.low, ref1, ref2, two.high), Z(one.high, ref1, ref2, two.high))));
}

bool takes_part(const gbts_model *model, uint32_t row, objections *why)
{
    const reference_node *node = &model->nodes[row];
    turn_to(why, (concerned_hits){{row}, 1});
    if (!node->layer) return holds(why, GBTS_LAYERS, false, NAN, NAN);
    if (!node->layer->type || model->useMl == 0) return true;
    const float most = (float)model->maxEndcapClusterWidth;
    return holds(why, GBTS_ENDCAP_WIDTH, node->cluster_width <= most, node->cluster_width, most);
}

static interval tau_range(const gbts_model *model, const reference_layer *layer,
                          const reference_point *point)
{
    const double line = floorf(20 * point->cluster_width) - 1.0;
    if (!model->widths || layer->type || model->useMl == 0 ||
        layer->gbts_id < model->minWidthTableId ||
        !(line >= 0 && line < (double)hepcl_table_rows(model->widths)))
        return (interval){0, INFINITY};
    const bool inside =
        model->moduleHalfLengthY - fabsf(point->local_position_y) > model->moduleEdgeTolerance;
    const double most =
        AT(model->widths, float, inside ? "maxTau" : "maxTauNearEdge", (size_t)line);
    return (interval){AT(model->widths, float, inside ? "minTau" : "minTauNearEdge", (size_t)line),
                      most >= 0 ? most : INFINITY};
}

/* Makes the nodes of one layer. */
static hepcl_status fill_layer(gbts_model *model, const reference_layer *layer,
                               const reference_point *points, const bool *is_left_out,
                               hepcl_error *err)
{
    const eta_range range = range_of(model, layer);
    interval *radii = calloc((size_t)range.bins, sizeof *radii);
    if (!radii) return FAIL_HOST_MEMORY(err);
    const float beam_x = (float)model->beamPosX, beam_y = (float)model->beamPosY;
    for (uint32_t row = 0; row < model->node_count; row++) {
        const reference_point *point = &points[row];
        if (point->volume_id != layer->volume_id || point->layer_id != layer->layer_id ||
            (is_left_out && is_left_out[row]))
            continue;
        reference_node *node = &model->nodes[row];
        *node = (reference_node){.layer = layer,
                                 .x = point->x - beam_x,
                                 .y = point->y - beam_y,
                                 .z = point->z,
                                 .cluster_width = point->cluster_width,
                                 .tau = tau_range(model, layer, point)};
        node->r = hypot(node->x, node->y);
        node->phi = atan2(node->y, node->x);
        node->bin = (int)fmin(fmax((asinh(node->z / node->r) - range.first) / range.width, 0),
                              range.bins - 1);
        node->takes_part = takes_part(model, row, NULL);
        interval *of_bin = &radii[node->bin];
        if (node->takes_part)
            *of_bin = (interval){of_bin->high > 0 ? fmin(of_bin->low, node->r) : node->r,
                                 fmax(of_bin->high, node->r)};
    }
    for (reference_node *node = model->nodes; node < model->nodes + model->node_count; node++)
        if (node->layer == layer)
            node->radii_of_bin = node->takes_part ? radii[node->bin] : (interval){node->r, node->r};
    free(radii);
    return HEPCL_OK;
}

hepcl_status gbts_model_fill(gbts_model *model, const reference_point *points,
                             const bool *is_left_out, size_t count, hepcl_error *err)
{
#define READ(key) model->key = hepcl_settings_get(model->settings, #key);
    GBTS_KEYS(READ)
#undef READ
    const hepcl_table *table = model->layer_table;
    model->layer_count = hepcl_table_rows(table);
    model->node_count = count;
    model->layers = calloc(model->layer_count + 1, sizeof *model->layers);
    model->nodes = calloc(count + 1, sizeof *model->nodes);
    if (!model->layers || !model->nodes) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < model->layer_count; i++) {
        model->layers[i] = (reference_layer){
            AT(table, uint32_t, "volume_id", i), AT(table, uint32_t, "layer_id", i),
            AT(table, uint32_t, "gbts_id", i),   AT(table, uint32_t, "type", i),
            AT(table, float, "ref_coord", i),    AT(table, float, "min_bound", i),
            AT(table, float, "max_bound", i)};
        HEPCL_TRY(fill_layer(model, &model->layers[i], points, is_left_out, err));
    }
    return HEPCL_OK;
}

void gbts_model_free(gbts_model *model)
{
    free(model->layers);
    free(model->nodes);
}
