/* How the serial follower finds a track's next layer, and the hits that it takes there. */
#ifndef HEPCL_FOLLOW_REFERENCE_SEARCH_H
#define HEPCL_FOLLOW_REFERENCE_SEARCH_H

#include "algorithms/follow/reference/kalman.h"

enum { HITS_ON_A_LAYER = 4, HITS_IN_A_WINDOW = 16, DENSITY_BANDS = 32 };

/* The heads of a track's two queues of layers: the barrels beyond it, and the discs ahead. */
typedef struct layer_queues {
    size_t barrel, disc;
    bool goes_to_negative_z;
} layer_queues;

layer_queues layers_ahead(const kalman_state *state, const serial_detector *detector);

/* Moves to the next layer that the track passes near or that has one of its known hits, and returns
   its place. Returns SIZE_MAX if no such layer is in reach. */
size_t move_to_next_layer(kalman_state *state, const serial_detector *detector,
                          layer_queues *queues, const serial_hit *known, size_t known_count);

/* Whether the track, which has arrived at the layer, crosses it between its bounds. */
bool is_within_layer(const kalman_state *state, const serial_layer *layer, incidence angle);

typedef struct indexed_hit {
    size_t layer, row;
    double coordinate, phi;
} indexed_hit;

/* The hits that may be taken. */
typedef struct hit_index {
    const serial_hit *hits;
    indexed_hit *sorted; /* by layer and coordinate */
    size_t count;
    size_t (*band_counts)[DENSITY_BANDS]; /* of each layer */
} hit_index;

/* It leaves out the hits whose layer is SIZE_MAX, and points to `hits`. Call hit_index_free after a
   failure too. */
hepcl_status hit_index_make(const serial_detector *detector, const serial_hit *hits, size_t count,
                            hit_index *out, hepcl_error *err);
void hit_index_free(hit_index *index);

typedef struct search_rules {
    double most_chi2, window_sigmas, hole_cost, least_gap;
} search_rules;

typedef struct hit_search {
    const serial_detector *detector;
    const hit_index *index;
    search_rules rules;
} hit_search;

typedef struct search_window {
    const serial_layer *layer;
    double coordinate, half_length, phi, half_angle;
    double density;
    bool is_due; /* the track should have a hit here */
    size_t rows[HITS_IN_A_WINDOW], count;
} search_window;

/* The window, still without its hits, of a track that has arrived at the layer. */
search_window window_on_layer(const hit_search *search, const kalman_state *state, size_t layer,
                              incidence angle);

/* A window with too many hits stays empty, and no hit is due in it. */
void fill_window(const hit_search *search, search_window *window);

/* A track's hits on one layer, and what those that it took there added to its sums. */
typedef struct layer_hits {
    size_t rows[HITS_ON_A_LAYER], count;
    double gain, chi2;
} layer_hits;

/* Adds up to `room` of the window's hits to `taken`, and updates the state with each. */
void take_hits(const hit_search *search, kalman_state *state, const crossing *material,
               search_window *window, size_t room, layer_hits *taken);

#endif
