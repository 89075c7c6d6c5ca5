/* What Python needs to score the same events many times. */
#ifndef HEPCL_BINDING_TUNING_H
#define HEPCL_BINDING_TUNING_H

#include "binding/binding.h"

struct true_event;

/* The tables are as a reader gives them, and links may be null. */
HEPCL_API hepcl_status hepcl_binding_truth_create(const hepcl_table *hits, const hepcl_table *links,
                                                  const hepcl_table *particles,
                                                  struct true_event **out, hepcl_error *err);
HEPCL_API void hepcl_binding_truth_release(struct true_event *event);
HEPCL_API hepcl_status hepcl_binding_score_add_joined(score_sheet *score, struct true_event *event,
                                                      const hepcl_table *candidates,
                                                      hepcl_error *err);

/* Whether the values of an output's column are rows of the compiled chain's first input. */
HEPCL_API bool hepcl_binding_names_first_input(const hepcl_chain *chain,
                                               const hepcl_chain_output *output,
                                               const char *column);

#endif
