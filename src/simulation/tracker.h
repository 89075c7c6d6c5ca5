/* Simulates collisions in a pixel detector like TrackML's, in 2 T; docs/simulation.md has the
   model. */
#ifndef HEPCL_SIMULATION_TRACKER_H
#define HEPCL_SIMULATION_TRACKER_H

#include <hepcl/table.h>

typedef struct tracker_hit {
    uint64_t particle_id; /* 0 for noise */
    uint32_t hit_id, volume_id, layer_id, module_id;
    float x, y, z;
    float tx, ty, tz, tpx, tpy, tpz;
    float weight;
} tracker_hit;

typedef struct tracker_particle {
    uint64_t particle_id;
    float vx, vy, vz, px, py, pz;
    int32_t q;
    uint32_t nhits;
} tracker_particle;

typedef struct tracker_event {
    tracker_hit *hits; /* sorted by volume, layer and module */
    tracker_particle *particles;
    size_t hit_count, particle_count;
} tracker_event;

/* One hard collision and `pileup` soft ones. The event depends on nothing but the arguments.
   Call tracker_event_free after a failure too. */
hepcl_status tracker_simulate(uint64_t seed, uint64_t event, uint32_t pileup, tracker_event *out,
                              hepcl_error *err);
void tracker_event_free(tracker_event *event);

typedef enum tracker_file { TRACKER_HITS, TRACKER_TRUTH, TRACKER_PARTICLES } tracker_file;

/* A view of the event with the columns of one of TrackML's files. */
hepcl_status tracker_view(const tracker_event *event, tracker_file file, hepcl_table **out,
                          hepcl_error *err);

#endif
