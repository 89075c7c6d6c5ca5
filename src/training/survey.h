/* Measures a detector's layers from hits, and counts the steps that particles take between them. */
#ifndef HEPCL_TRAINING_SURVEY_H
#define HEPCL_TRAINING_SURVEY_H

#include "base/warnings.h"
#include "validation/truth.h"

enum { MOST_SURVEYED = 1024 };

#define NO_LAYER SIZE_MAX

typedef struct spread {
    double least, most, sum;
} spread;

typedef struct surveyed_layer {
    uint32_t key; /* as true_hit's layer */
    uint64_t hits;
    spread r, z;
    /* survey_finish sets the rest. */
    bool is_endcap;
    uint32_t id;
    double place, least, most; /* for a barrel its r and range of z, for an endcap the reverse */
    size_t mirror;             /* the layer that is its image in z, or NO_LAYER */
} surveyed_layer;

/* It starts as zeros. */
typedef struct survey {
    surveyed_layer layers[MOST_SURVEYED];
    size_t layer_count;
    uint64_t steps[MOST_SURVEYED][MOST_SURVEYED]; /* from the first layer to the second */
    uint64_t particles, bad_hits;
} survey;

/* A hit that is not finite, or lies on the beam line, is left out. */
bool is_surveyed(const true_hit *hit);

/* The place of the layer with the key, or NO_LAYER. */
size_t surveyed_place(const survey *detector, uint32_t key);

bool is_in_volumes(uint32_t key, const uint32_t *volumes, size_t count);

/* Adds all hits to their layers, and the steps of the chosen particles. Without a file of
   particles, those are taken to start at the origin. */
hepcl_status survey_event(survey *detector, const true_event *event, hepcl_error *err);

/* Gives each layer its type, bounds and id, and with `mirrors` its image in z. */
void survey_finish(survey *detector, bool mirrors);

void warn_if_not_thin(const surveyed_layer *layer, warning_sink warnings);

/* connect.c */

typedef struct trained_connection {
    size_t inner, outer;
    uint64_t steps; /* its own or its image's, whichever are more */
    bool closes_cycle;
} trained_connection;

/* Gives the connections with at least a share `threshold` of the steps from their inner layer, and
   their mirror images, the most used first. The caller frees *out. */
hepcl_status connect_layers(const survey *detector, double threshold, trained_connection **out,
                            size_t *count, hepcl_error *err);

#endif
