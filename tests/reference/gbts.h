/* GBTS in plain serial C, written for reading: every pair of hits and of edges is tried, and every
   path fitted, in double precision. It shares no code with the seeder. */
#ifndef HEPCL_TESTS_REFERENCE_GBTS_H
#define HEPCL_TESTS_REFERENCE_GBTS_H

#include <hepcl/settings.h>

enum {
    PLAIN_LAYERS = 32,
    PLAIN_HITS = 2000,
    PLAIN_EDGES = 20000,
    PLAIN_LINKS = 60000,
    PLAIN_WIDTHS = 12
};

typedef struct plain_layer {
    uint32_t volume_id, layer_id, gbts_id, type;
    float ref_coord, min_bound, max_bound;
} plain_layer;

typedef struct plain_connection {
    uint32_t src, dst;
    float etaBinWidth;
} plain_connection;

/* A connection must lead to a later layer of the list. */
typedef struct plain_detector {
    plain_layer layers[PLAIN_LAYERS];
    plain_connection connections[PLAIN_LAYERS * PLAIN_LAYERS];
    float widths[PLAIN_WIDTHS][4];
    size_t layer_count, connection_count;
} plain_detector;

typedef struct plain_point {
    float x, y, z, cluster_width, local_position_y;
    uint32_t volume_id, layer_id;
} plain_point;

typedef struct plain_node {
    bool takes_part;
    size_t layer;
    int bin;
    double x, y, z, r, phi, least_tau, most_tau;
} plain_node;

typedef struct plain_edge {
    uint32_t inner, outer;
    double kappa, z0, slope, inner_direction, outer_direction;
    int level;
    bool is_continuation;
} plain_edge;

typedef struct plain_link {
    uint32_t outer_edge, inner_edge;
} plain_link;

typedef struct plain_seed {
    double quality;
    uint32_t rows[17];
    size_t hits;
} plain_seed;

typedef struct plain_gbts {
    const hepcl_settings *settings;
    const plain_detector *detector;
    /* 1 widens every cut by what single precision could make of it, and -1 narrows it. */
    double slack;

    plain_node nodes[PLAIN_HITS];
    plain_edge edges[PLAIN_EDGES];
    plain_link links[PLAIN_LINKS];
    plain_seed seeds[PLAIN_EDGES];
    size_t node_count, edge_count, link_count, seed_count;
    bool has_near_tie; /* of scores or qualities, which rounding could decide */
} plain_gbts;

/* gbts_graph.c */
void plain_make_graph(plain_gbts *own, const plain_point *points, size_t count);

/* gbts_seeds.c */
void plain_find_seeds(plain_gbts *own);

#endif
