/* GBTS for a whole event, with the cuts of src/algorithms/gbts/reference. It tries every pair of
   hits and of edges and fits every path, so it suits only small events. */
#ifndef HEPCL_TESTS_REFERENCE_GBTS_H
#define HEPCL_TESTS_REFERENCE_GBTS_H

#include "algorithms/gbts/reference/gbts.h"

enum {
    PLAIN_LAYERS = 32,
    PLAIN_HITS = 2000,
    PLAIN_EDGES = 20000,
    PLAIN_LINKS = 60000,
    PLAIN_WIDTHS = 12
};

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

typedef struct plain_link {
    uint32_t outer_edge, inner_edge;
} plain_link;

typedef struct plain_seed {
    double quality;
    uint32_t rows[17];
    size_t hits;
} plain_seed;

typedef struct plain_gbts {
    gbts_model model; /* the caller sets its slack */
    plain_edge edges[PLAIN_EDGES];
    int levels[PLAIN_EDGES];
    bool is_continuation[PLAIN_EDGES];
    plain_link links[PLAIN_LINKS];
    plain_seed seeds[PLAIN_EDGES];
    size_t edge_count, link_count, seed_count;
    bool has_near_tie; /* of scores or qualities, which rounding could decide */
} plain_gbts;

/* gbts_graph.c */
void plain_make_graph(plain_gbts *seeder, const hepcl_settings *settings,
                      hepcl_conditions *detector, const plain_point *points, size_t count);

/* gbts_seeds.c */
void plain_find_seeds(plain_gbts *seeder);

#endif
