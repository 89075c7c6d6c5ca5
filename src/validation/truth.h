/* An event's hits, joined with the particles that made them. */
#ifndef HEPCL_VALIDATION_TRUTH_H
#define HEPCL_VALIDATION_TRUTH_H

#include <hepcl/processor.h>

/* A hit of noise is known to have no particle. For one that the truth lacks, nothing is known. */
#define NOISE SIZE_MAX
#define NO_TRUTH (SIZE_MAX - 1)

typedef struct true_hit {
    uint64_t name; /* as seeds name it */
    double x, y, z;
    uint32_t layer;  /* volume_id * 2^16 + layer_id */
    size_t particle; /* a place among the particles, or NOISE or NO_TRUTH */
    size_t row;      /* in the table of hits */
    double weight;   /* its share of TrackML's score; 0 if the truth gives none */
} true_hit;

typedef struct true_particle {
    uint64_t id;
    bool is_listed; /* in the file of particles; if not, what that gives is 0 */
    double vx, vy, vz, pt, eta, phi;
    /* The file's q, nhits, primary, vertex and particle_type. Each is NaN if the file lacks it. */
    double charge, listed_hits, primary_mark, collision_mark, type;
    size_t hits;                /* those that the truth gives it */
    size_t layers;              /* the layers that it has hits on; without layer ids, the hits */
    bool is_primary, is_chosen; /* by choose_particles */
} true_particle;

typedef struct true_event {
    true_hit *hits;           /* sorted by name */
    true_particle *particles; /* sorted by id */
    size_t hit_count, particle_count;
    size_t hits_without_truth;
    bool has_layers, has_particle_file;
} true_event;

/* The columns of the three kinds of file. The links, called truth, give each hit's particle. */
extern const hepcl_table_spec truth_hits_spec, truth_links_spec, truth_particles_spec;

/* The particles with the further columns that the scores and the trainings use. Other
   tools do not read those, so there they may hold anything, such as a particle's name. */
extern const hepcl_table_spec charged_particles_spec, particles_for_tracks_spec,
    particles_for_collisions_spec, particles_for_training_spec;

/* The tables are as a reader gives them. Without `links` the hits must have particle_id;
   `particles` may be null too. Call truth_free after a failure too. */
hepcl_status truth_join(const hepcl_table *hits, const hepcl_table *links,
                        const hepcl_table *particles, true_event *out, hepcl_error *err);
void truth_free(true_event *event);

/* Null if no hit has the name. */
const true_hit *truth_hit_named(const true_event *event, uint64_t name);

#endif
