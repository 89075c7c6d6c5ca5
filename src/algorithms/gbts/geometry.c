/* Lays the layers, bins, bin pairs and width table out for the kernels. */
#include "algorithms/gbts/geometry.h"

#include "algorithms/gbts/bins.h"
#include "base/checks.h"

#include <math.h>
#include <stdlib.h>

/* The bins are limited because each takes a kilobyte of cells for each event. */
enum { MOST_BINS = 1 << 15, MOST_PAIRS = 1 << 22 };

typedef struct geometry_parts {
    layer_network network;
    gbts_sizes sizes;
    gbts_layer *slots;
    uint32_t first_bins[MOST_LAYERS + 1];
    gbts_bin bins[MOST_BINS];
    detector_layer extents[MOST_BINS];
    float least_slopes[MOST_BINS + 2 * NODE_PADDING];
    uint8_t chains[MOST_BINS];   /* the most bin pairs in a row from it outwards */
    uint8_t arrivals[MOST_BINS]; /* the most in a row from the inside up to it */
    uint32_t pairs[MOST_PAIRS];
    float (*widths)[4];
} geometry_parts;

static hepcl_status make_bins(geometry_parts *geometry, double width, hepcl_error *err)
{
    for (size_t index = 0; index < geometry->network.layer_count; index++) {
        const network_layer *layer = &geometry->network.layers[index];
        const eta_bins bins = bins_of(&layer->of, width);
        if (!(bins.count <= MOST_BINS - geometry->sizes.bins))
            return HEPCL_FAIL(err, HEPCL_E_LIMIT, "an etaBinWidth of %g gives more than %d bins",
                              width, MOST_BINS);
        for (size_t i = 0; i < (size_t)bins.count; i++) {
            const uint32_t bin = geometry->sizes.bins++;
            geometry->bins[bin] = (gbts_bin){.pass = layer->pass, .flags = layer->flags};
            geometry->extents[bin] = bin_extent(&layer->of, bins, i);
            geometry->least_slopes[bin] = (float)sinh(bins.first_edge + (double)i * bins.width);
        }
        geometry->first_bins[index + 1] = geometry->sizes.bins;
        if (layer->pass >= geometry->sizes.passes) geometry->sizes.passes = layer->pass + 1;
        if (layer->flags & IS_GATED) geometry->sizes.gated_passes |= 1U << layer->pass;
    }
    return HEPCL_OK;
}

static hepcl_status pair_bin(geometry_parts *geometry, const network_layer *layer, uint32_t bin,
                             double reach, hepcl_error *err)
{
    geometry->bins[bin].first_pair = geometry->sizes.pairs;
    for (size_t i = 0; i < layer->connections; i++) {
        const uint32_t *outer =
            &geometry->first_bins[geometry->network.connections[layer->first_connection + i].outer];
        for (uint32_t other = outer[0]; other < outer[1]; other++) {
            if (!bins_pair(&geometry->extents[bin], &geometry->extents[other], reach)) continue;
            if (geometry->sizes.pairs == MOST_PAIRS)
                return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                                  "there are more than %d bin pairs; widen the bins", MOST_PAIRS);
            geometry->pairs[geometry->sizes.pairs++] = other;
            geometry->bins[bin].pairs++;
            if (geometry->chains[other] >= geometry->chains[bin])
                geometry->chains[bin] =
                    (uint8_t)(geometry->chains[other] + (geometry->chains[other] < MAX_LEVEL));
        }
    }
    if (geometry->chains[bin] > geometry->sizes.longest_chain)
        geometry->sizes.longest_chain = geometry->chains[bin];
    return HEPCL_OK;
}

/* A chain of edges follows a chain of bin pairs. So a pair that lies only on chains too short for a
 * seed need not be searched. */
static void drop_pairs_of_short_chains(geometry_parts *geometry, uint32_t least_chain)
{
    for (size_t i = geometry->network.layer_count; i-- > 0;) {
        const uint32_t *first = &geometry->first_bins[geometry->network.outside_in[i]];
        for (uint32_t bin = first[0]; bin < first[1]; bin++) {
            uint32_t *pairs = &geometry->pairs[geometry->bins[bin].first_pair], kept = 0;
            const uint8_t reached =
                (uint8_t)(geometry->arrivals[bin] + (geometry->arrivals[bin] < MAX_LEVEL));
            for (uint32_t k = 0; k < geometry->bins[bin].pairs; k++) {
                const uint32_t outer = pairs[k];
                if (reached > geometry->arrivals[outer]) geometry->arrivals[outer] = reached;
                if ((uint32_t)reached + geometry->chains[outer] >= least_chain)
                    pairs[kept++] = outer;
            }
            geometry->bins[bin].pairs = kept;
        }
    }
}

/* Makes the hash table in which the kernels find a hit's layer. */
static hepcl_status make_slots(geometry_parts *geometry, hepcl_error *err)
{
    uint32_t bits = 1;
    while ((size_t)1 << bits < 4 * geometry->network.layer_count) bits++;
    geometry->sizes.layer_bits = bits;
    geometry->slots = calloc((size_t)1 << bits, sizeof *geometry->slots);
    if (!geometry->slots) return FAIL_HOST_MEMORY(err);
    for (size_t index = 0; index < geometry->network.layer_count; index++) {
        const network_layer *layer = &geometry->network.layers[index];
        const uint32_t key = layer_key(layer->of.volume, layer->of.layer),
                       *first = &geometry->first_bins[index];
        uint32_t slot = first_layer_slot(key, bits);
        while (geometry->slots[slot].bins) slot = (slot + 1) & ((1U << bits) - 1);
        geometry->slots[slot] = (gbts_layer){key, first[0], first[1] - first[0], layer->flags};
    }
    return HEPCL_OK;
}

static hepcl_status make_widths(geometry_parts *geometry, const hepcl_payload *table,
                                hepcl_error *err)
{
    geometry->sizes.width_lines = (uint32_t)payload_rows(table);
    geometry->widths = calloc(payload_rows(table) + 1, sizeof *geometry->widths);
    if (!geometry->widths) return FAIL_HOST_MEMORY(err);
    for (size_t row = 0; row < payload_rows(table); row++)
        for (size_t i = 0; i < 4; i++)
            geometry->widths[row][i] =
                VALUES_OF(float, table, gbts_records[CLUSTER_WIDTHS].columns[i].name)[row];
    return HEPCL_OK;
}

static hepcl_status pack(const geometry_parts *geometry, hepcl_payload **out, hepcl_error *err)
{
    const gbts_sizes *sizes = &geometry->sizes;
    const hepcl_column columns[] = {
        [GEOMETRY_SIZES] = {"sizes", HEPCL_U8, sizes, 0, sizeof *sizes},
        [GEOMETRY_LAYERS] = {"layers", HEPCL_U8, geometry->slots, 0,
                             sizeof *geometry->slots << sizes->layer_bits},
        [GEOMETRY_BINS] = {"bins", HEPCL_U8, geometry->bins, 0,
                           sizeof *geometry->bins * sizes->bins},
        [GEOMETRY_SLOPES] = {"slopes", HEPCL_F32, geometry->least_slopes, 0,
                             sizes->bins + 2 * NODE_PADDING},
        [GEOMETRY_PAIRS] = {"pairs", HEPCL_U32, geometry->pairs, 0, sizes->pairs},
        [GEOMETRY_WIDTHS] = {"widths", HEPCL_F32, geometry->widths, 0,
                             4 * (size_t)sizes->width_lines}};
    return payload_of_columns(columns, HEPCL_LENGTH(columns), 1, NULL, out, err);
}

static hepcl_status build(geometry_parts *geometry, hepcl_payload *const *tables,
                          const geometry_keys *keys, hepcl_error *err)
{
    HEPCL_TRY(network_make(tables, keys, &geometry->network, err));
    const float listed_width = *VALUES_OF(float, tables[CONNECTIONS], "etaBinWidth");
    HEPCL_TRY(make_bins(geometry, keys->bin_width != 0 ? keys->bin_width : listed_width, err));
    for (size_t i = 0; i < geometry->network.layer_count; i++) {
        const size_t index = geometry->network.outside_in[i];
        for (uint32_t bin = geometry->first_bins[index]; bin < geometry->first_bins[index + 1];
             bin++)
            HEPCL_TRY(pair_bin(geometry, &geometry->network.layers[index], bin, keys->reach, err));
    }
    drop_pairs_of_short_chains(geometry, keys->least_chain);
    HEPCL_TRY(make_slots(geometry, err));
    return make_widths(geometry, tables[CLUSTER_WIDTHS], err);
}

hepcl_status gbts_make_geometry(hepcl_pass *pass, const hepcl_recipe *recipe, hepcl_payload **out,
                                hepcl_error *err)
{
    (void)pass;
    /* Only the pages that are used take memory. */
    geometry_parts *geometry = calloc(1, sizeof *geometry);
    if (!geometry) return FAIL_HOST_MEMORY(err);
    hepcl_status status = build(geometry, recipe->inputs, recipe->parameters, err);
    if (status == HEPCL_OK) status = pack(geometry, out, err);
    network_free(&geometry->network);
    free(geometry->slots);
    free(geometry->widths);
    free(geometry);
    return status;
}
