/* What Python needs beside the public headers. It is private: both sides come in one wheel. */
#ifndef HEPCL_BINDING_BINDING_H
#define HEPCL_BINDING_BINDING_H

#include "io/supplier.h"
#include "model/event_columns.h"
#include "model/table_match.h"
#include "stream/chain_recipe.h"
#include "stream/key_list.h"
#include "stream/provenance.h"
#include "validation/verdicts.h"

#include <hepcl/algorithm.h>
#include <hepcl/hepcl.h>
#include <hepcl/io.h>

/* devices.c */

/* hepcl_device_count, which starts the drivers, but without letting them take over signals. */
HEPCL_API hepcl_status hepcl_binding_start_drivers(size_t *devices, hepcl_error *err);
HEPCL_API bool hepcl_binding_advise_on_drivers(size_t devices, hepcl_error *out);
HEPCL_API const char *hepcl_binding_caveat(const hepcl_device *device,
                                           const hepcl_context_options *options);

/* files.c. These are the functions of base/atomic_file.h. */

struct atomic_file;

HEPCL_API hepcl_status hepcl_binding_output_open(const char *path, struct atomic_file **out,
                                                 hepcl_error *err);
HEPCL_API const char *hepcl_binding_output_temporary(const struct atomic_file *file);
HEPCL_API hepcl_status hepcl_binding_output_finish(struct atomic_file *file, hepcl_error *err);
HEPCL_API void hepcl_binding_output_release(struct atomic_file *file);

/* streaming.c. The `data` of each handler points to the warning_kind of its text. */

HEPCL_API hepcl_algorithm hepcl_binding_full_declaration(const hepcl_algorithm *algorithm);
HEPCL_API hepcl_status hepcl_binding_recipe_read(chain_recipe *recipe, const char *path,
                                                 hepcl_error *err);
HEPCL_API void hepcl_binding_recipe_clear(chain_recipe *recipe);
/* Takes the file, unless it is null, and then the assignments. Clear the list after a failure too.
 */
HEPCL_API hepcl_status hepcl_binding_key_list_fill(key_list *list, const hepcl_algorithm *whole,
                                                   const char *path, const char *const *assignments,
                                                   size_t count, hepcl_error *err);
HEPCL_API void hepcl_binding_key_list_clear(key_list *list);
HEPCL_API hepcl_status hepcl_binding_check_for_unset_key(const hepcl_chain *chain,
                                                         const char *input, hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_chain_compile(hepcl_chain *chain, hepcl_context *context,
                                                   hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_review_conditions(const hepcl_chain *chain,
                                                       hepcl_warning_handler *handler,
                                                       hepcl_error *err);

/* A stream whose chain's conditions have been reviewed, and that can gather its results. */
typedef struct hepcl_binding_stream hepcl_binding_stream;

/* What Python reads of some results, so that it need not make a call for each. */
typedef struct hepcl_binding_results {
    hepcl_results *results; /* null if there are none yet, or no more */
    const hepcl_table *first_table;
    const hepcl_event_id *ids;
    size_t event_count, interval;
    const uint64_t *counters;
    uint64_t events_done,
        events_expected; /* in the run; the second is of files, as events_expected gives it */
    hepcl_error error;
} hepcl_binding_results;

HEPCL_API hepcl_status hepcl_binding_stream_create(hepcl_chain *chain,
                                                   const hepcl_stream_options *options,
                                                   hepcl_binding_stream **out, hepcl_error *err);
HEPCL_API void hepcl_binding_stream_release(hepcl_binding_stream *wrapper);
HEPCL_API const hepcl_stream *hepcl_binding_stream_handle(const hepcl_binding_stream *wrapper);
HEPCL_API bool hepcl_binding_names_made_rows(const hepcl_binding_stream *wrapper, size_t output);
HEPCL_API const run_conditions *
hepcl_binding_stream_conditions(const hepcl_binding_stream *wrapper);
/* `piece` has the members of an input_piece. With `gathers`, only the last call of next gives
   results, which are those of the whole run. Stop the stream before the next start. */
HEPCL_API hepcl_status hepcl_binding_stream_start(hepcl_binding_stream *wrapper,
                                                  const hepcl_stream_input *inputs, size_t count,
                                                  const size_t piece[3],
                                                  const event_supplier *const *suppliers,
                                                  bool gathers, hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_stream_next(hepcl_binding_stream *wrapper,
                                                 hepcl_binding_results *out);
HEPCL_API hepcl_status hepcl_binding_stream_no_events(hepcl_binding_stream *wrapper,
                                                      hepcl_binding_results *out);
HEPCL_API void hepcl_binding_stream_stop(hepcl_binding_stream *wrapper);

/* A whole run over one event whose rows have no names, since each call from Python costs about a
   microsecond. Complete each column of the results before it is read. */
HEPCL_API hepcl_status hepcl_binding_run_event(hepcl_binding_stream *wrapper,
                                               const hepcl_column *columns, size_t column_count,
                                               size_t rows, const hepcl_event_id *id,
                                               hepcl_binding_results *out);
HEPCL_API void hepcl_binding_complete_column(hepcl_results *results, size_t table, size_t column);

HEPCL_API const char *hepcl_binding_algorithm_attribute(const hepcl_chain *chain);
HEPCL_API hepcl_status hepcl_binding_provenance(const run_conditions *conditions,
                                                const bool *is_used, provenance *out,
                                                hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_provenance_join(provenance *whole, const provenance *part,
                                                     bool *fits, hepcl_error *err);

/* naming.c. These are the functions of src/model. */

typedef struct hepcl_binding_match {
    table_match table;
    field_value row_names, volumes, layers; /* only those that were asked for are set */
    value_bits volume_bits, layer_bits;
} hepcl_binding_match;

/* `out` starts as zeros, and the three texts may be null. Free out->table.values after a failure
 * too. */
HEPCL_API hepcl_status hepcl_binding_match_table(const field_set *fields,
                                                 const hepcl_table_spec *spec,
                                                 const char *id_column, bool wants_volumes,
                                                 bool wants_layers, const char *rename,
                                                 const char *units, hepcl_binding_match *out,
                                                 hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_find_field(const field_set *fields, const char *name,
                                                size_t *field, hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_check_mapping(const char *rename, const char *units,
                                                   hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_check_units_given(const char *recorded, const char *units,
                                                       hepcl_error *err);
/* Release *out with free, after a failure too. */
HEPCL_API hepcl_status hepcl_binding_rename_fields(const field_set *fields, const char *rename,
                                                   const char ***out, hepcl_error *err);
HEPCL_API double hepcl_binding_scale_by_name(const char *units, const char *name);
HEPCL_API void hepcl_binding_scale_values(void *values, size_t count, hepcl_type type,
                                          double scale);
HEPCL_API bool hepcl_binding_further_input_takes_units(const hepcl_table_spec *spec);
HEPCL_API size_t hepcl_binding_width_of_list(const char *const *names, size_t count,
                                             const char *list);
HEPCL_API uint64_t hepcl_binding_event_in_file_name(const char *path, uint64_t otherwise);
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

/* conditions.c. Whether only conditions.json can hold this table of a record unchanged. */

HEPCL_API bool hepcl_binding_needs_json(const hepcl_algorithm *algorithm, const char *record,
                                        const hepcl_table *table);

/* scoring.c */

typedef struct score_sheet score_sheet;

/* That of "seeds", "hits", "truth" or "particles". */
HEPCL_API const hepcl_table_spec *hepcl_binding_spec(const char *name);
/* Null if there is none. Release it with free. */
HEPCL_API char *hepcl_binding_file_beside(const char *hits, const hepcl_table_spec *spec);

/* beam is x and y, or null. The rest is as for score_start. */
HEPCL_API hepcl_status hepcl_binding_score_create(double least_pt, double most_vertex_r,
                                                  uint64_t least_layers, const double *beam,
                                                  double field, const hepcl_table *columns,
                                                  const char *settings, score_sheet **out,
                                                  hepcl_error *err);
HEPCL_API void hepcl_binding_score_release(score_sheet *score);
/* `name` is "pt_bins" or "eta_bins". Call it before the first event. */
HEPCL_API hepcl_status hepcl_binding_score_bins(score_sheet *score, const char *name,
                                                const double *edges, size_t count,
                                                hepcl_error *err);
HEPCL_API const hepcl_table_spec *hepcl_binding_score_particles(const score_sheet *score);
/* The tables are as a reader gives them. All but the hits may be null, and so may verdicts. */
HEPCL_API hepcl_status hepcl_binding_score_add(score_sheet *score, const hepcl_table *hits,
                                               const hepcl_table *links,
                                               const hepcl_table *particles,
                                               const hepcl_table *candidates,
                                               event_verdicts *verdicts, hepcl_error *err);
/* As score_get_counters and score_set_counters. */
HEPCL_API size_t hepcl_binding_score_get_counters(score_sheet *score, uint64_t *counters);
HEPCL_API void hepcl_binding_score_set_counters(score_sheet *score, const uint64_t *counters);
/* The deviations of the tracks by either rule, as bytes. Those of several scores may be joined. */
HEPCL_API const void *hepcl_binding_score_get_deviations(score_sheet *score, bool with_many_hits,
                                                         size_t *bytes);
HEPCL_API hepcl_status hepcl_binding_score_set_deviations(score_sheet *score, bool with_many_hits,
                                                          const void *deviations, size_t bytes,
                                                          hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_score_finish(score_sheet *score,
                                                  hepcl_warning_handler *handler, hepcl_error *err);
/* Release it with free. */
HEPCL_API hepcl_status hepcl_binding_score_json(const score_sheet *score, char **out,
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

/* training.c. These are the functions of training/track_tables.h. */

struct track_tables;

typedef struct hepcl_binding_training {
    const uint32_t *volumes;
    size_t volume_count;
    double least_pt, most_vertex_r, pipe_radius, field;
    const double *beam; /* x and y, or null */
    hepcl_conditions *known;
    bool omits_mirrors;
    uint32_t threads;
} hepcl_binding_training;

HEPCL_API const hepcl_table_spec *hepcl_binding_training_hits(void);
HEPCL_API const hepcl_table_spec *hepcl_binding_training_particles(void);
HEPCL_API hepcl_status hepcl_binding_training_check_folder(const char *folder,
                                                           const char *const *inputs, size_t count,
                                                           hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_training_create(const hepcl_binding_training *options,
                                                     struct track_tables **out, hepcl_error *err);
HEPCL_API void hepcl_binding_training_release(struct track_tables *tables);
/* The tables are as a reader gives them. links may be null. */
HEPCL_API hepcl_status hepcl_binding_training_add(struct track_tables *tables,
                                                  const hepcl_table *hits, const hepcl_table *links,
                                                  const hepcl_table *particles, hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_training_round(struct track_tables *tables,
                                                    hepcl_warning_handler *handler, bool *is_last,
                                                    hepcl_error *err);
/* Gives the report as JSON. Release it with free. */
HEPCL_API hepcl_status hepcl_binding_training_write(const struct track_tables *tables,
                                                    const char *folder,
                                                    hepcl_warning_handler *handler, char **report,
                                                    hepcl_error *err);

/* simulation.c. A payload is the simplest copy of a view. Release those in `out` after a failure
   too. */

typedef struct hcal_detector hcal_detector;

/* Gives hits, truth and particles. */
HEPCL_API hepcl_status hepcl_binding_tracker_event(uint64_t seed, bool has_strips, uint32_t k0s,
                                                   uint32_t jpsi, uint32_t event, uint32_t pileup,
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

/* beam_training.c */

/* *out gets the JSON of measure_beam_spots. folder may be null. */
HEPCL_API hepcl_status hepcl_binding_train_beam_spots(hepcl_context *context,
                                                      const hepcl_stream_input *tracks,
                                                      const char *folder,
                                                      hepcl_warning_handler *handler, char **out,
                                                      hepcl_error *err);

/* vertex_scoring.c */

typedef struct vertex_sheet vertex_sheet;

/* Without hits, the tracks are labelled, and the truth has the collisions. */
typedef struct hepcl_binding_vertex_event {
    const hepcl_table *vertices, *links, *tracks, *hits, *truth, *particles;
    double most_vertex_r;
    const double *beam; /* x and y, or null */
} hepcl_binding_vertex_event;

/* Those of vertices, links, labelled tracks, collisions and particles; then null. */
HEPCL_API const hepcl_table_spec *hepcl_binding_vertex_spec(size_t index);
HEPCL_API const char *hepcl_binding_unequal_links(void);
HEPCL_API hepcl_status hepcl_binding_vertex_score_create(vertex_sheet **out, hepcl_error *err);
HEPCL_API void hepcl_binding_vertex_score_release(vertex_sheet *sheet);
HEPCL_API hepcl_status hepcl_binding_vertex_score_add(vertex_sheet *sheet,
                                                      const hepcl_binding_vertex_event *event,
                                                      hepcl_error *err);
/* The counts of several sheets may be added, and their deviations joined, to make one JSON. */
HEPCL_API const uint64_t *hepcl_binding_vertex_score_counts(const vertex_sheet *sheet,
                                                            size_t *count);
HEPCL_API const void *hepcl_binding_vertex_score_deviations(const vertex_sheet *sheet,
                                                            size_t *bytes);
HEPCL_API hepcl_status hepcl_binding_vertex_score_json(const uint64_t *counts, size_t count,
                                                       const void *deviations, size_t bytes,
                                                       char **out, hepcl_error *err);

#endif
