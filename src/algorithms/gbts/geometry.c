/* Lays the layers, bins, bin pairs and width table out for the kernels. */
#include "algorithms/gbts/geometry.h"

#include "algorithms/gbts/bins.h"
#include "base/checks.h"

#include <math.h>
#include <stdlib.h>

/* A bin's cells take a kilobyte for each event. */
enum { MOST_BINS = 1 << 15, MOST_PAIRS = 1 << 22 };

typedef struct geometry {
    layer_network network;
    gbts_sizes sizes;
    gbts_layer *slots;
    uint32_t first_bins[MOST_LAYERS + 1];
    gbts_bin bins[MOST_BINS];
    detector_layer extents[MOST_BINS];
    float least_slopes[MOST_BINS + 2 * NODE_PADDING];
    uint8_t chains[MOST_BINS];   /* the most bin pairs in a row from it outwards */
    uint8_t arrivals[MOST_BINS]; /* and up to it */
    uint32_t pairs[MOST_PAIRS];
    float (*widths)[4];
} geometry;

static hepcl_status make_bins(geometry *own, double width, hepcl_error *err)
{
    for (size_t index = 0; index < own->network.layer_count; index++) {
        const network_layer *layer = &own->network.layers[index];
        const eta_bins bins = bins_of(&layer->of, width);
        if (!(bins.count <= MOST_BINS - own->sizes.bins))
            return HEPCL_FAIL(err, HEPCL_E_LIMIT, "an etaBinWidth of %g gives more than %d bins",
                              width, MOST_BINS);
        for (size_t i = 0; i < (size_t)bins.count; i++) {
            const uint32_t bin = own->sizes.bins++;
            own->bins[bin] = (gbts_bin){.pass = layer->pass, .flags = layer->flags};
            own->extents[bin] = bin_extent(&layer->of, bins, i);
            own->least_slopes[bin] = (float)sinh(bins.first_edge + (double)i * bins.width);
        }
        own->first_bins[index + 1] = own->sizes.bins;
        if (layer->pass >= own->sizes.passes) own->sizes.passes = layer->pass + 1;
        if (layer->flags & IS_GATED) own->sizes.gated_passes |= 1U << layer->pass;
    }
    return HEPCL_OK;
}

static hepcl_status pair_bin(geometry *own, const network_layer *layer, uint32_t bin, double reach,
                             hepcl_error *err)
{
    own->bins[bin].first_pair = own->sizes.pairs;
    for (size_t i = 0; i < layer->connections; i++) {
        const uint32_t *outer =
            &own->first_bins[own->network.connections[layer->first_connection + i].outer];
        for (uint32_t other = outer[0]; other < outer[1]; other++) {
            if (!bins_pair(&own->extents[bin], &own->extents[other], reach)) continue;
            if (own->sizes.pairs == MOST_PAIRS)
                return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                                  "there are more than %d bin pairs; widen the bins", MOST_PAIRS);
            own->pairs[own->sizes.pairs++] = other;
            own->bins[bin].pairs++;
            if (own->chains[other] >= own->chains[bin])
                own->chains[bin] = (uint8_t)(own->chains[other] + (own->chains[other] < MAX_LEVEL));
        }
    }
    if (own->chains[bin] > own->sizes.longest_chain) own->sizes.longest_chain = own->chains[bin];
    return HEPCL_OK;
}

/* A chain of edges follows a chain of bin pairs, so those on short chains only add to no seed. */
static void drop_pairs_of_short_chains(geometry *own, uint32_t least_chain)
{
    for (size_t i = own->network.layer_count; i-- > 0;) {
        const uint32_t *first = &own->first_bins[own->network.outside_in[i]];
        for (uint32_t bin = first[0]; bin < first[1]; bin++) {
            uint32_t *pairs = &own->pairs[own->bins[bin].first_pair], kept = 0;
            const uint8_t reached =
                (uint8_t)(own->arrivals[bin] + (own->arrivals[bin] < MAX_LEVEL));
            for (uint32_t k = 0; k < own->bins[bin].pairs; k++) {
                const uint32_t outer = pairs[k];
                if (reached > own->arrivals[outer]) own->arrivals[outer] = reached;
                if ((uint32_t)reached + own->chains[outer] >= least_chain) pairs[kept++] = outer;
            }
            own->bins[bin].pairs = kept;
        }
    }
}

static hepcl_status make_slots(geometry *own, hepcl_error *err)
{
    uint32_t bits = 1;
    while ((size_t)1 << bits < 4 * own->network.layer_count) bits++;
    own->sizes.layer_bits = bits;
    own->slots = calloc((size_t)1 << bits, sizeof *own->slots);
    if (!own->slots) return FAIL_HOST_MEMORY(err);
    for (size_t index = 0; index < own->network.layer_count; index++) {
        const network_layer *layer = &own->network.layers[index];
        const uint32_t key = layer_key(layer->of.volume, layer->of.layer),
                       *first = &own->first_bins[index];
        uint32_t slot = first_layer_slot(key, bits);
        while (own->slots[slot].bins) slot = (slot + 1) & ((1U << bits) - 1);
        own->slots[slot] = (gbts_layer){key, first[0], first[1] - first[0], layer->flags};
    }
    return HEPCL_OK;
}

static hepcl_status make_widths(geometry *own, const hepcl_payload *table, hepcl_error *err)
{
    own->sizes.width_lines = (uint32_t)gbts_rows(table);
    own->widths = calloc(gbts_rows(table) + 1, sizeof *own->widths);
    if (!own->widths) return FAIL_HOST_MEMORY(err);
    for (size_t row = 0; row < gbts_rows(table); row++)
        for (size_t i = 0; i < 4; i++)
            own->widths[row][i] =
                VALUES_OF(float, table, gbts_records[CLUSTER_WIDTHS].columns[i].name)[row];
    return HEPCL_OK;
}

static hepcl_status pack(const geometry *own, hepcl_payload **out, hepcl_error *err)
{
    const gbts_sizes *sizes = &own->sizes;
    const hepcl_column columns[] = {
        [GEOMETRY_SIZES] = {"sizes", HEPCL_U8, sizes, 0, sizeof *sizes},
        [GEOMETRY_LAYERS] = {"layers", HEPCL_U8, own->slots, 0,
                             sizeof *own->slots << sizes->layer_bits},
        [GEOMETRY_BINS] = {"bins", HEPCL_U8, own->bins, 0, sizeof *own->bins * sizes->bins},
        [GEOMETRY_SLOPES] = {"slopes", HEPCL_F32, own->least_slopes, 0,
                             sizes->bins + 2 * NODE_PADDING},
        [GEOMETRY_PAIRS] = {"pairs", HEPCL_U32, own->pairs, 0, sizes->pairs},
        [GEOMETRY_WIDTHS] = {"widths", HEPCL_F32, own->widths, 0, 4 * (size_t)sizes->width_lines}};
    hepcl_table *view = NULL;
    HEPCL_TRY(hepcl_table_view(columns, HEPCL_LENGTH(columns), 1, &view, err));
    const hepcl_status status = hepcl_payload_create(view, out, err);
    hepcl_table_release(view);
    return status;
}

static hepcl_status build(geometry *own, hepcl_payload *const *tables, const geometry_keys *keys,
                          hepcl_error *err)
{
    HEPCL_TRY(network_make(tables, keys, &own->network, err));
    const float listed_width = *VALUES_OF(float, tables[CONNECTIONS], "etaBinWidth");
    HEPCL_TRY(make_bins(own, keys->bin_width != 0 ? keys->bin_width : listed_width, err));
    for (size_t i = 0; i < own->network.layer_count; i++) {
        const size_t index = own->network.outside_in[i];
        for (uint32_t bin = own->first_bins[index]; bin < own->first_bins[index + 1]; bin++)
            HEPCL_TRY(pair_bin(own, &own->network.layers[index], bin, keys->reach, err));
    }
    drop_pairs_of_short_chains(own, keys->least_chain);
    HEPCL_TRY(make_slots(own, err));
    return make_widths(own, tables[CLUSTER_WIDTHS], err);
}

hepcl_status gbts_make_geometry(hepcl_pass *pass, const hepcl_recipe *recipe, hepcl_payload **out,
                                hepcl_error *err)
{
    (void)pass;
    /* Only the pages that are used take memory. */
    geometry *own = calloc(1, sizeof *own);
    if (!own) return FAIL_HOST_MEMORY(err);
    hepcl_status status = build(own, recipe->inputs, recipe->parameters, err);
    if (status == HEPCL_OK) status = pack(own, out, err);
    network_free(&own->network);
    free(own->slots);
    free(own->widths);
    free(own);
    return status;
}
