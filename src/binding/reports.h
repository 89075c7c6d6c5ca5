/* What Python needs to explain, to compare and to test a device. Each task is created, fed step by
   step, so that Python can read its own formats and act on an interrupt, and finished. */
#ifndef HEPCL_BINDING_REPORTS_H
#define HEPCL_BINDING_REPORTS_H

#include <hepcl/chain.h>
#include <hepcl/io.h>

/* What the command prints without --json and with it. Both belong to the task. */
typedef struct hepcl_binding_report {
    char *text, *json;
} hepcl_binding_report;

/* explaining.c. These are the functions of validation/explanation.h. */

typedef struct hepcl_binding_explanation hepcl_binding_explanation;

typedef struct hepcl_binding_question {
    const uint64_t *hits;
    size_t hit_count;
    const uint64_t *particle, *event; /* null for all */
    double least_pt, most_vertex_r;
    uint64_t least_layers, max_work;
    const double *beam; /* x and y, or null */
} hepcl_binding_question;

/* The chain, the context and the handler must outlive the task. */
HEPCL_API hepcl_status hepcl_binding_explain_create(
    const hepcl_binding_question *question, const hepcl_chain *chain, hepcl_context *context,
    hepcl_warning_handler *handler, hepcl_binding_explanation **out, hepcl_error *err);
HEPCL_API void hepcl_binding_explain_release(hepcl_binding_explanation *wrapper);
HEPCL_API const hepcl_table_spec *
hepcl_binding_explain_spec(const hepcl_binding_explanation *wrapper);
/* The volumes that the seeder is confined to. There are none if it may use all. */
HEPCL_API const uint32_t *hepcl_binding_explain_volumes(const hepcl_binding_explanation *wrapper,
                                                        size_t *count);
/* As further_spec and explanation_set_further of validation/explanation.h. */
HEPCL_API const hepcl_table_spec *
hepcl_binding_explain_further_spec(const hepcl_binding_explanation *wrapper);
HEPCL_API hepcl_status hepcl_binding_explain_further(hepcl_binding_explanation *wrapper,
                                                     hepcl_table *rows, hepcl_error *err);
/* For a question about hits. If *is_kept, they and the path must outlive the task. */
HEPCL_API hepcl_status hepcl_binding_explain_hits(hepcl_binding_explanation *wrapper,
                                                  const char *path, const hepcl_event_id *id,
                                                  hepcl_table *hits, bool *is_kept,
                                                  hepcl_error *err);
/* For any other question. The tables are as a reader gives them. links and particles may be null.
 */
HEPCL_API hepcl_status hepcl_binding_explain_truth(hepcl_binding_explanation *wrapper,
                                                   const char *path, const hepcl_event_id *id,
                                                   hepcl_table *hits, const hepcl_table *links,
                                                   const hepcl_table *particles, hepcl_error *err);
HEPCL_API hepcl_status hepcl_binding_explain_finish(hepcl_binding_explanation *wrapper,
                                                    hepcl_binding_report *out, hepcl_error *err);

/* comparing.c. These are the functions of validation/compare.h. */

typedef struct hepcl_binding_comparison hepcl_binding_comparison;

/* All that it points to must outlive the task. */
typedef struct hepcl_binding_allowance {
    const char *names[2];
    const char *columns;
    const char *const *tolerances; /* pairs of a column, or null, and a tolerance */
    size_t tolerance_count;
    double least_overlap, most_outliers;
} hepcl_binding_allowance;

/* The tables have the columns of the two sides. */
HEPCL_API hepcl_status hepcl_binding_compare_create(const hepcl_binding_allowance *allowed,
                                                    const hepcl_table *const *tables,
                                                    hepcl_binding_comparison **out,
                                                    hepcl_error *err);
HEPCL_API void hepcl_binding_compare_release(hepcl_binding_comparison *wrapper);
HEPCL_API hepcl_status hepcl_binding_compare_event(hepcl_binding_comparison *wrapper,
                                                   const hepcl_event_id *id, uint64_t place,
                                                   const hepcl_table *const *tables,
                                                   hepcl_error *err);
/* `events` has the number of each side's. */
HEPCL_API hepcl_status hepcl_binding_compare_finish(hepcl_binding_comparison *wrapper,
                                                    const uint64_t *events,
                                                    hepcl_binding_report *out, hepcl_error *err);

/* testing.c. These are the functions of validation/selftest.h. */

typedef struct hepcl_binding_selftest hepcl_binding_selftest;

HEPCL_API hepcl_status hepcl_binding_selftest_create(const char *device,
                                                     hepcl_binding_selftest **out,
                                                     hepcl_error *err);
HEPCL_API void hepcl_binding_selftest_release(hepcl_binding_selftest *wrapper);
HEPCL_API bool hepcl_binding_selftest_next(hepcl_binding_selftest *wrapper);
/* The handler is told if a check has failed. */
HEPCL_API hepcl_status hepcl_binding_selftest_finish(hepcl_binding_selftest *wrapper,
                                                     hepcl_warning_handler *handler,
                                                     hepcl_binding_report *out, hepcl_error *err);

#endif
