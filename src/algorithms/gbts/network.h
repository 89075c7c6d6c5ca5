/* The layers as a directed graph, from the inside out, and the passes that their edges are made in.
 */
#ifndef HEPCL_GBTS_NETWORK_H
#define HEPCL_GBTS_NETWORK_H

#include "algorithms/gbts/keys.h"
#include "algorithms/gbts/records.h"

typedef struct id_list {
    uint32_t count, ids[MAX_LISTED];
} id_list;

/* The keys that the geometry depends on. The struct is hashed, so it must have no padding. */
typedef struct geometry_keys {
    float bin_width, reach;
    uint32_t large_radius, least_width_id;
    uint32_t least_chain; /* of bin pairs in a row, for one of them to be searched */
    id_list strip_volumes, gate_layers, precut_layers;
} geometry_keys;

geometry_keys geometry_keys_from(const hepcl_settings *settings);

typedef struct network_layer {
    detector_layer of;
    uint32_t flags, pass;
    size_t first_connection, connections;
} network_layer;

typedef struct connection {
    size_t inner, outer, row;
} connection;

typedef struct layer_network {
    network_layer *layers;
    connection *connections; /* in use and distinct, by inner layer */
    size_t *outside_in;      /* the layers, each after all that it connects to */
    size_t layer_count, connection_count;
} layer_network;

/* Refuses a cycle. Call network_free after a failure too. */
hepcl_status network_make(hepcl_payload *const *tables, const geometry_keys *keys,
                          layer_network *out, hepcl_error *err);
void network_free(layer_network *network);

#endif
