/* Joins the layers by the connections that are in use, and orders them from the outside in. */
#include "algorithms/gbts/network.h"

#include "base/checks.h"

#include <inttypes.h>
#include <stdlib.h>

static id_list list_from(const hepcl_settings *settings, const char *key)
{
    id_list list = {0};
    size_t count = 0;
    const double *values = hepcl_settings_get_list(settings, key, &count);
    for (; list.count < count; list.count++) list.ids[list.count] = (uint32_t)values[list.count];
    return list;
}

geometry_keys geometry_keys_from(const hepcl_settings *settings)
{
#define GET(key) hepcl_settings_get(settings, key)
    /* The precut also counts edges that lead to no seed, so it needs all bin pairs. The gate looks
     * two edges ahead, so chains of three pairs are kept however high minLevel is. */
    const bool keeps_all = GET("searchAllBinPairs") != 0 || GET("matchBeforeCreate") != 0;
    return (geometry_keys){.least_chain = keeps_all             ? 0
                                          : GET("minLevel") < 3 ? 2
                                                                : 3,
                           .bin_width = (float)GET("etaBinWidthOverride"),
                           .reach = (float)GET("binZ0Max"),
                           .large_radius = GET("lrtMode") != 0,
                           .least_width_id = (uint32_t)GET("minWidthTableId"),
                           .strip_volumes = list_from(settings, "stripVolumes"),
                           .gate_layers = list_from(settings, "gateLayers"),
                           .precut_layers = GET("matchBeforeCreate") != 0
                                                ? list_from(settings, "precutLayers")
                                                : (id_list){0}};
}

static bool is_listed(const id_list *list, uint32_t id)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->ids[i] == id) return true;
    return false;
}

static network_layer layer_from(detector_layer layer, const geometry_keys *keys)
{
    network_layer node = {.of = layer, .flags = layer.is_endcap ? IS_ENDCAP : 0};
    if (is_listed(&keys->gate_layers, layer.id)) node.flags |= IS_GATED;
    if (is_listed(&keys->precut_layers, layer.id)) node.flags |= IS_PRECUT;
    if (!layer.is_endcap && layer.id >= keys->least_width_id) node.flags |= HAS_WIDTH_TABLE;
    return node;
}

/* The place of the layer with this gbts_id, or layer_count if it is unknown or not in use. */
static size_t layer_named(const layer_network *network, const geometry_keys *keys, uint32_t id)
{
    size_t index = 0;
    while (index < network->layer_count && network->layers[index].of.id != id) index++;
    return is_listed(&keys->strip_volumes, id / 1000) == (keys->large_radius != 0)
               ? index
               : network->layer_count;
}

static int compare_connections(const void *left, const void *right)
{
    const connection *a = left, *b = right;
    if (a->inner != b->inner) return a->inner < b->inner ? -1 : 1;
    return (a->outer > b->outer) - (a->outer < b->outer);
}

static void connect(layer_network *network, const hepcl_payload *table, const geometry_keys *keys)
{
    size_t count = 0;
    for (size_t row = 0; row < payload_rows(table); row++) {
        const connection found = {
            layer_named(network, keys, VALUES_OF(uint32_t, table, "dst")[row]),
            layer_named(network, keys, VALUES_OF(uint32_t, table, "src")[row]), row};
        if (found.inner < network->layer_count && found.outer < network->layer_count)
            network->connections[count++] = found;
    }
    qsort(network->connections, count, sizeof *network->connections, compare_connections);
    for (size_t i = 0; i < count; i++) {
        if (i && !compare_connections(&network->connections[i],
                                      &network->connections[network->connection_count - 1]))
            continue;
        network_layer *inner = &network->layers[network->connections[i].inner];
        if (!inner->connections++) inner->first_connection = network->connection_count;
        network->connections[network->connection_count++] = network->connections[i];
    }
}

enum { UNSEEN, OPEN, DONE };

typedef struct layer_walk {
    layer_network *network;
    const hepcl_payload *table;
    uint8_t marks[MOST_LAYERS];
    size_t done;
} layer_walk;

/* Gives a layer its pass, after all the layers outside it. One with a gate or precut needs their
 * edges and links, so it takes the next pass. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than there are layers */
static hepcl_status visit(layer_walk *walk, size_t index, hepcl_error *err)
{
    if (walk->marks[index] == DONE) return HEPCL_OK;
    network_layer *inner = &walk->network->layers[index];
    walk->marks[index] = OPEN;
    for (size_t i = 0; i < inner->connections; i++) {
        const connection *next = &walk->network->connections[inner->first_connection + i];
        const network_layer *outer = &walk->network->layers[next->outer];
        if (walk->marks[next->outer] == OPEN) {
            hepcl_error_set(err, HEPCL_E_CONDITIONS,
                            "the connection from layer %" PRIu32 " out to %" PRIu32
                            " closes a cycle",
                            inner->of.id, outer->of.id);
            return hepcl_payload_blame(walk->table, "connections", next->row, err);
        }
        HEPCL_TRY(visit(walk, next->outer, err));
        const uint32_t pass = outer->pass + ((inner->flags & (IS_GATED | IS_PRECUT)) != 0);
        if (pass > inner->pass) inner->pass = pass;
    }
    if (inner->pass >= MAX_PASSES)
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS,
                          "more than %d of the gateLayers and precutLayers follow each other",
                          MAX_PASSES - 1);
    walk->marks[index] = DONE;
    walk->network->outside_in[walk->done++] = index;
    return HEPCL_OK;
}

hepcl_status network_make(hepcl_payload *const *tables, const geometry_keys *keys,
                          layer_network *out, hepcl_error *err)
{
    *out = (layer_network){.layer_count = payload_rows(tables[LAYERS])};
    out->layers = calloc(out->layer_count + 1, sizeof *out->layers);
    out->outside_in = calloc(out->layer_count + 1, sizeof *out->outside_in);
    out->connections = calloc(payload_rows(tables[CONNECTIONS]) + 1, sizeof *out->connections);
    if (!out->layers || !out->outside_in || !out->connections) return FAIL_HOST_MEMORY(err);
    for (size_t row = 0; row < out->layer_count; row++)
        out->layers[row] = layer_from(gbts_layer_at(tables[LAYERS], row), keys);
    connect(out, tables[CONNECTIONS], keys);
    layer_walk walk = {.network = out, .table = tables[CONNECTIONS]};
    for (size_t index = 0; index < out->layer_count; index++) HEPCL_TRY(visit(&walk, index, err));
    return HEPCL_OK;
}

void network_free(layer_network *network)
{
    free(network->layers);
    free(network->outside_in);
    free(network->connections);
}
