/* What Python needs beside the public headers. It is private: both sides come in one wheel. */
#ifndef HEPCL_BINDING_BINDING_H
#define HEPCL_BINDING_BINDING_H

#include "model/event_columns.h"
#include "model/table_match.h"
#include "stream/outcome.h"
#include "stream/provenance.h"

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
    bool is_review_due;
    hepcl_error error;
} hepcl_binding_outcome;

/* A whole job on one event, since each call from Python costs about a microsecond. */
HEPCL_API hepcl_status hepcl_binding_run(const hepcl_algorithm *algorithm, hepcl_queue *queue,
                                         hepcl_processor *processor, const hepcl_column *columns,
                                         size_t column_count, size_t rows,
                                         const hepcl_job_options *options,
                                         hepcl_binding_outcome *out);

/* A job fills lists of rows up with UINT32_MAX, and files do so with 0. */
HEPCL_API void hepcl_binding_pad_with_zeros(uint32_t *rows, size_t count);

/* naming.c. These are the functions of src/model. */

typedef struct hepcl_binding_match {
    table_match table;
    field_value row_names, volumes; /* only those that were asked for are set */
    unsigned volume_shift;
} hepcl_binding_match;

/* `out` starts as zeros, and id_column may be null. Free out->table.values after a failure too. */
HEPCL_API hepcl_status hepcl_binding_match_table(const field_set *fields,
                                                 const hepcl_table_spec *spec,
                                                 const char *id_column, bool wants_volumes,
                                                 hepcl_binding_match *out, hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_find_field(const field_set *fields, const char *name,
                                                size_t *field, hepcl_error *err);
HEPCL_API uint64_t hepcl_binding_hash_factor(void);
HEPCL_API bool hepcl_binding_names_a_result(const char *const *names, size_t count);
HEPCL_API hepcl_status hepcl_binding_event_columns(const char *const *names, const bool *is_in_use,
                                                   size_t count, const char *event_column,
                                                   event_columns *out, hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_fail_doubt(const char *name, hepcl_error *err);

struct series_counter;

HEPCL_API hepcl_status hepcl_binding_series_create(struct series_counter **out, hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_series_next(struct series_counter *counter, uint64_t number,
                                                 uint64_t run, uint64_t lumi, uint64_t *series,
                                                 hepcl_error *err);
HEPCL_API void hepcl_binding_series_release(struct series_counter *counter);

/* reviewing.c. These are the functions of src/review. */

HEPCL_API hepcl_status hepcl_binding_review_intervals(const run_setup *setup,
                                                      const review_listener *listener,
                                                      hepcl_error *err);
HEPCL_API bool hepcl_binding_review_is_due(const hepcl_algorithm *algorithm,
                                           const run_yield *yield);
HEPCL_API hepcl_status hepcl_binding_review_survey(hit_survey *survey, const run_setup *setup,
                                                   uint64_t key, const hepcl_table *input,
                                                   hepcl_error *err);
HEPCL_API void hepcl_binding_review_outcome(const hit_survey *survey, const run_setup *setup,
                                            const run_yield *yield,
                                            const review_listener *listener);
HEPCL_API hepcl_status hepcl_binding_provenance(const run_setup *setup, const bool *is_used,
                                                provenance *out, hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_provenance_join(provenance *whole, const provenance *part,
                                                     bool *fits, hepcl_error *err);

/* scoring.c */

typedef struct seed_score seed_score;

/* That of "seeds", "hits", "truth" or "particles". */
HEPCL_API const hepcl_table_spec *hepcl_binding_spec(const char *name);
/* Null if there is none. Release it with free. */
HEPCL_API char *hepcl_binding_file_beside(const char *hits, const hepcl_table_spec *spec);

/* beam is x and y, or null. field may be NaN. settings are those that the seeds record, or null.
   Release it with free. */
HEPCL_API hepcl_status hepcl_binding_score_create(double least_pt, double most_vertex_r,
                                                  uint64_t least_layers, const double *beam,
                                                  double field, const char *settings,
                                                  seed_score **out, hepcl_error *err);
/* The tables are as a reader gives them. links and seeds may be null. */
HEPCL_API hepcl_status hepcl_binding_score_add(seed_score *score, const hepcl_table *hits,
                                               const hepcl_table *links,
                                               const hepcl_table *particles,
                                               const hepcl_table *seeds, hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_score_review(const seed_score *score,
                                                  hepcl_warning_handler *handler, hepcl_error *err);
/* Release it with free. */
HEPCL_API hepcl_status hepcl_binding_score_json(const seed_score *score, char **out,
                                                hepcl_error *err);

/* The functions of stream/event_queue.h, with the hits as the leader. The name must outlive the
   queue. */
struct event_queue;
HEPCL_API hepcl_status hepcl_binding_queue_create(const char *follower_name,
                                                  struct event_queue **out, hepcl_error *err);
HEPCL_API uint64_t hepcl_binding_unnumbered(void);
HEPCL_API hepcl_status hepcl_binding_queue_take(struct event_queue *queue,
                                                const hepcl_event_id *leading, uint64_t place,
                                                void **item, hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_queue_add(struct event_queue *queue, const hepcl_event_id *id,
                                               void *item, hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_queue_check_lacking(const struct event_queue *queue,
                                                         const hepcl_event_id *leading,
                                                         uint64_t place, hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_queue_check_empty(const struct event_queue *queue,
                                                       hepcl_error *err);
HEPCL_API void hepcl_binding_queue_release(struct event_queue *queue);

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
                                                     const hepcl_algorithm *algorithm,
                                                     hepcl_conditions **out, hepcl_error *err);
/* Gives digis and truth. */
HEPCL_API hepcl_status hepcl_binding_hcal_event(const hcal_detector *detector, uint64_t seed,
                                                uint32_t event, uint32_t pileup,
                                                hepcl_payload **out, hepcl_error *err);

#endif
