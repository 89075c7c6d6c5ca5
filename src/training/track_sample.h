/* Keeps a bounded sample of true particles with their hits, out of any number of events. */
#ifndef HEPCL_TRAINING_TRACK_SAMPLE_H
#define HEPCL_TRAINING_TRACK_SAMPLE_H

#include "algorithms/follow/reference/vector.h"
#include "training/survey.h"
#include "validation/particle_choice.h"

enum { MOST_TRUE_HITS = 48 };

/* The columns of truth_hits_spec, and those that give a hit's axes and errors. */
const hepcl_table_spec *training_hits_spec(void);

typedef struct sampled_hit {
    float x, y, z;
    float var_u, var_v; /* NaN if the hit has none */
    uint32_t layer;     /* as true_hit's */
    uint32_t module;    /* UINT32_MAX if the hit has none */
} sampled_hit;

typedef struct sampled_particle {
    vector vertex, momentum;
    double charge;
    bool is_pion_or_muon;
    uint64_t number; /* counts the particles that were offered to the sample */
    /* The hits without truth of its event are these among the sample's. */
    size_t first_loose, loose_count;
    size_t hit_count;
    sampled_hit hits[MOST_TRUE_HITS]; /* by their distance from the vertex */
} sampled_particle;

/* It starts as zeros, but for `choice`. */
typedef struct track_sample {
    particle_choice choice; /* its beam follows the vertices, unless it is given */
    particle_tally tally;
    true_particle *vertices; /* a few of each event, which show the beam */
    size_t vertex_count;
    sampled_particle *particles;
    size_t count, capacity;
    uint64_t offered;
    sampled_hit *loose; /* the hits of layers that lack truth */
    size_t loose_count, loose_capacity;
} track_sample;

/* The detector must have surveyed the event. `hits` is the table that the event was made from. */
hepcl_status track_sample_add(track_sample *sample, const survey *detector, true_event *event,
                              const hepcl_table *hits, hepcl_error *err);

/* Cuts the sample to its final size, and puts the particles into the order of their events. */
void track_sample_finish(track_sample *sample);

void track_sample_free(track_sample *sample);

#endif
