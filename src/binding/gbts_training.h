/* What Python needs of training/gbts_tables.h. */
#ifndef HEPCL_BINDING_GBTS_TRAINING_H
#define HEPCL_BINDING_GBTS_TRAINING_H

#include <hepcl/io.h>

struct gbts_tables;

typedef struct hepcl_binding_gbts_training {
    double least_pt, most_vertex_r, threshold, eta_bin_width;
    const double *beam; /* x and y, or null */
    bool omits_mirrors;
} hepcl_binding_gbts_training;

HEPCL_API const hepcl_table_spec *hepcl_binding_gbts_particles(void);
HEPCL_API hepcl_status hepcl_binding_gbts_check_folder(const char *folder,
                                                       const char *const *inputs, size_t count,
                                                       hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_gbts_create(const hepcl_binding_gbts_training *options,
                                                 struct gbts_tables **out, hepcl_error *err);
HEPCL_API void hepcl_binding_gbts_release(struct gbts_tables *tables);
/* The tables are as a reader gives them. links and particles may be null. */
HEPCL_API hepcl_status hepcl_binding_gbts_add(struct gbts_tables *tables, const hepcl_table *hits,
                                              const hepcl_table *links,
                                              const hepcl_table *particles, hepcl_error *err);
/* Finishes the tables first. `particles` gets the number that they were learnt from. */
HEPCL_API hepcl_status hepcl_binding_gbts_write(struct gbts_tables *tables, const char *folder,
                                                hepcl_warning_handler *handler, uint64_t *particles,
                                                hepcl_error *err);

#endif
