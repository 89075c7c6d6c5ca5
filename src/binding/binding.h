/* What Python needs beside the public headers. It is private: both sides come in one wheel. */
#ifndef HEPCL_BINDING_BINDING_H
#define HEPCL_BINDING_BINDING_H

#include <hepcl/algorithm.h>
#include <hepcl/hepcl.h>
#include <hepcl/io.h>

/* running.c */

typedef struct hepcl_binding_load {
    uint64_t batch_events, batch_rows, queues, rows_in_flight;
} hepcl_binding_load;

HEPCL_API hepcl_binding_load hepcl_binding_default_load(const hepcl_algorithm *algorithm,
                                                        const hepcl_context *context);
/* hepcl_device_count, which starts the drivers, but without letting them take over signals. */
HEPCL_API hepcl_status hepcl_binding_start_drivers(size_t *devices, hepcl_error *err);
HEPCL_API const char *hepcl_binding_caveat(const hepcl_device *device,
                                           const hepcl_context_options *options);

typedef struct hepcl_binding_outcome {
    hepcl_table *result;
    hepcl_job *job_with_log; /* null if there is nothing in its log */
    uint64_t counters[HEPCL_MAX_COUNTERS];
    hepcl_error error;
} hepcl_binding_outcome;

/* A whole job on one event, since each call from Python costs about a microsecond. */
HEPCL_API hepcl_status hepcl_binding_run(hepcl_queue *queue, hepcl_processor *processor,
                                         const hepcl_column *columns, size_t column_count,
                                         size_t rows, const hepcl_job_options *options,
                                         hepcl_binding_outcome *out);

/* A job fills lists of rows up with UINT32_MAX, and files do so with 0. */
HEPCL_API void hepcl_binding_pad_with_zeros(uint32_t *rows, size_t count);

/* scoring.c */

typedef struct seed_score seed_score;

/* That of "seeds", "hits", "truth" or "particles". */
HEPCL_API const hepcl_table_spec *hepcl_binding_spec(const char *name);
/* Null if there is none. Release it with free. */
HEPCL_API char *hepcl_binding_file_beside(const char *hits, const hepcl_table_spec *spec);

/* Release it with free. */
HEPCL_API hepcl_status hepcl_binding_score_create(double least_pt, double most_vertex_r,
                                                  uint64_t least_layers, double field,
                                                  seed_score **out, hepcl_error *err);
/* The tables are as a reader gives them. links and seeds may be null. */
HEPCL_API hepcl_status hepcl_binding_score_add(seed_score *score, const hepcl_table *hits,
                                               const hepcl_table *links,
                                               const hepcl_table *particles,
                                               const hepcl_table *seeds, hepcl_error *err);
HEPCL_API uint64_t hepcl_binding_seeds_without_truth(const seed_score *score);
/* Release it with free. */
HEPCL_API hepcl_status hepcl_binding_score_json(const seed_score *score, char **out,
                                                hepcl_error *err);

/* simulation.c. A payload is the simplest copy of a view. Release those in `out` after a failure
   too. */

typedef struct hcal_detector hcal_detector;

/* Gives hits, truth and particles. */
HEPCL_API hepcl_status hepcl_binding_tracker_event(uint64_t seed, uint32_t event, uint32_t pileup,
                                                   hepcl_payload **out, hepcl_error *err);

/* Release it with free. */
HEPCL_API hepcl_status hepcl_binding_hcal_create(uint64_t seed, hcal_detector **out,
                                                 hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_hcal_conditions(const hcal_detector *detector,
                                                     hepcl_conditions **out, hepcl_error *err);
/* Gives digis and truth. */
HEPCL_API hepcl_status hepcl_binding_hcal_event(const hcal_detector *detector, uint64_t seed,
                                                uint32_t event, uint32_t pileup,
                                                hepcl_payload **out, hepcl_error *err);

#endif
