/* GBTS for a whole event, with the cuts of src/algorithms/gbts/reference. It tries every pair of
   hits and of edges and fits every path, so it suits only small events. */
#ifndef HEPCL_TESTS_REFERENCE_GBTS_H
#define HEPCL_TESTS_REFERENCE_GBTS_H

#include "algorithms/gbts/reference/gbts.h"

enum {
    REFERENCE_LAYERS = 32,
    REFERENCE_HITS = 2000,
    REFERENCE_EDGES = 20000,
    REFERENCE_LINKS = 60000,
    REFERENCE_WIDTHS = 12
};

typedef struct reference_connection {
    uint32_t src, dst;
    float etaBinWidth;
} reference_connection;

/* A connection must lead to a later layer of the list. */
typedef struct reference_detector {
    reference_layer layers[REFERENCE_LAYERS];
    reference_connection connections[REFERENCE_LAYERS * REFERENCE_LAYERS];
    float widths[REFERENCE_WIDTHS][4];
    size_t layer_count, connection_count;
} reference_detector;

typedef struct reference_link {
    uint32_t outer_edge, inner_edge;
} reference_link;

typedef struct reference_seed {
    double quality;
    uint32_t rows[17];
    size_t hits;
} reference_seed;

typedef struct reference_gbts {
    gbts_model model; /* the caller sets its slack */
    reference_edge edges[REFERENCE_EDGES];
    int levels[REFERENCE_EDGES];
    bool is_continuation[REFERENCE_EDGES];
    reference_link links[REFERENCE_LINKS];
    reference_seed seeds[REFERENCE_EDGES];
    size_t edge_count, link_count, seed_count;
    bool has_near_tie; /* of scores or qualities, which rounding could decide */
} reference_gbts;

/* gbts_graph.c */
void reference_make_graph(reference_gbts *seeder, const hepcl_settings *settings,
                          hepcl_conditions *detector, const reference_point *points, size_t count);

/* gbts_seeds.c */
void reference_find_seeds(reference_gbts *seeder);

#endif
