/* Simulates collisions in a tracker like TrackML's, in 2 T; docs/simulation.md has the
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
    int32_t particle_type, parent_type; /* codes of the Particle Data Group */
    uint64_t parent_id; /* the two daughters of a decay share it; 0 for other particles */
} tracker_particle;

typedef struct tracker_event {
    tracker_hit *hits; /* sorted by volume, layer and module */
    tracker_particle *particles;
    size_t hit_count, particle_count;
    bool has_decays;
} tracker_event;

enum { MOST_DECAYS = 100000 };

typedef struct tracker_model {
    uint32_t pileup;    /* soft collisions beside the hard one */
    bool has_strips;    /* outside the pixels */
    uint32_t k0s, jpsi; /* how many of each come from the hard collision, and decay */
} tracker_model;

/* The event depends on nothing but the arguments. Call tracker_event_free after a failure too. */
hepcl_status tracker_simulate_model(const tracker_model *model, uint64_t seed, uint64_t event,
                                    tracker_event *out, hepcl_error *err);
/* The same for pixels alone, without decays. */
hepcl_status tracker_simulate(uint64_t seed, uint64_t event, uint32_t pileup, tracker_event *out,
                              hepcl_error *err);
void tracker_event_free(tracker_event *event);

typedef enum tracker_file { TRACKER_HITS, TRACKER_TRUTH, TRACKER_PARTICLES } tracker_file;

/* A view of the event with the columns of one of TrackML's files. */
hepcl_status tracker_view(const tracker_event *event, tracker_file file, hepcl_table **out,
                          hepcl_error *err);

#endif
