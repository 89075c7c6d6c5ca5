/* Gives Python the code of src/review. */
#include "binding/binding.h"
#include "stream/review.h"

hepcl_status hepcl_binding_review_intervals(const run_setup *setup, const review_listener *listener,
                                            hepcl_error *err)
{
    return review_intervals(setup, listener, err);
}

bool hepcl_binding_review_is_due(const hepcl_algorithm *algorithm, const run_yield *yield)
{
    return review_is_due(algorithm, *yield);
}

hepcl_status hepcl_binding_review_survey(hit_survey *survey, const run_setup *setup, uint64_t key,
                                         const hepcl_table *input, hepcl_error *err)
{
    return review_survey(survey, setup, key, input, err);
}

void hepcl_binding_review_outcome(const hit_survey *survey, const run_setup *setup,
                                  const run_yield *yield, const review_listener *listener)
{
    review_outcome(survey, setup, *yield, listener);
}

hepcl_status hepcl_binding_provenance(const run_setup *setup, const bool *is_used, provenance *out,
                                      hepcl_error *err)
{
    return provenance_describe(setup, is_used, out, err);
}

hepcl_status hepcl_binding_provenance_join(provenance *whole, const provenance *part, bool *fits,
                                           hepcl_error *err)
{
    return provenance_join(whole, part, fits, err);
}
