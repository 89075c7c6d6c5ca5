/* Keeps an event's hits joined with their truth from one score to the next. */
#include "binding/tuning.h"

#include "base/checks.h"
#include "stream/row_names.h"
#include "validation/score.h"

#include <stdlib.h>

hepcl_status hepcl_binding_truth_create(const hepcl_table *hits, const hepcl_table *links,
                                        const hepcl_table *particles, true_event **out,
                                        hepcl_error *err)
{
    true_event *event = malloc(sizeof *event);
    if (!event) return FAIL_HOST_MEMORY(err);
    const hepcl_status status = truth_join(hits, links, particles, event, err);
    if (status == HEPCL_OK) *out = event;
    else hepcl_binding_truth_release(event);
    return status;
}

void hepcl_binding_truth_release(true_event *event)
{
    if (event) truth_free(event);
    free(event);
}

hepcl_status hepcl_binding_score_add_joined(score_sheet *score, true_event *event,
                                            const hepcl_table *candidates, hepcl_error *err)
{
    return score_event(score, event, candidates, err);
}

bool hepcl_binding_names_first_input(const hepcl_chain *chain, const hepcl_chain_output *output,
                                     const char *column)
{
    return input_named_by_output(chain, output, column) == 0;
}
