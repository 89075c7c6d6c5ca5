/* Gives Python the private calls of src/stream, several at a time where each call's cost matters.
 */
#include "binding/binding.h"
#include "stream/building.h"
#include "stream/gathering.h"

#include <stdlib.h>

struct hepcl_binding_stream {
    run_listener listener;
    hepcl_stream *stream;
    gathering *gathered; /* null unless a run is being gathered */
};

hepcl_status hepcl_binding_key_list_fill(key_list *list, const hepcl_algorithm *whole,
                                         const char *path, const char *const *assignments,
                                         size_t count, hepcl_error *err)
{
    if (path) HEPCL_TRY(key_list_read(list, whole, path, err));
    for (size_t i = 0; i < count; i++) HEPCL_TRY(key_list_assign(list, whole, assignments[i], err));
    return HEPCL_OK;
}

void hepcl_binding_key_list_clear(key_list *list)
{
    key_list_clear(list);
}

hepcl_status hepcl_binding_check_for_unset_key(const hepcl_chain *chain, const char *input,
                                               hepcl_error *err)
{
    return check_for_unset_key(chain, input, err);
}

hepcl_status hepcl_binding_chain_compile(hepcl_chain *chain, hepcl_context *context,
                                         hepcl_error *err)
{
    return chain_compile_at_once(chain, context, 0, err);
}

hepcl_status hepcl_binding_review_conditions(const hepcl_chain *chain,
                                             hepcl_warning_handler *handler, hepcl_error *err)
{
    run_listener listener = {.handler = handler, .data = &listener.kind};
    return chain_review_conditions(chain, &listener, err);
}

hepcl_status hepcl_binding_stream_create(hepcl_chain *chain, const hepcl_stream_options *options,
                                         hepcl_binding_stream **out, hepcl_error *err)
{
    hepcl_binding_stream *wrapper = calloc(1, sizeof *wrapper);
    if (!wrapper) return FAIL_HOST_MEMORY(err);
    wrapper->listener = (run_listener){
        .handler = options->handler, .data = &wrapper->listener.kind, .is_strict = options->strict};
    const stream_extras extras = {.listener = &wrapper->listener, .has_lasting_workers = true};
    const hepcl_status status = stream_create(chain, options, &extras, &wrapper->stream, err);
    if (status == HEPCL_OK) *out = wrapper;
    else free(wrapper);
    return status;
}

void hepcl_binding_stream_stop(hepcl_binding_stream *wrapper)
{
    gathering_release(wrapper->gathered);
    wrapper->gathered = NULL;
    stream_stop(wrapper->stream);
}

void hepcl_binding_stream_release(hepcl_binding_stream *wrapper)
{
    hepcl_binding_stream_stop(wrapper);
    hepcl_stream_release(wrapper->stream);
    free(wrapper);
}

const hepcl_stream *hepcl_binding_stream_handle(const hepcl_binding_stream *wrapper)
{
    return wrapper->stream;
}

bool hepcl_binding_names_made_rows(const hepcl_binding_stream *wrapper, size_t output)
{
    return output_plan_names_made_rows(&wrapper->stream->plans[output]);
}

const run_conditions *hepcl_binding_stream_conditions(const hepcl_binding_stream *wrapper)
{
    return &wrapper->stream->conditions;
}

hepcl_status hepcl_binding_stream_start(hepcl_binding_stream *wrapper,
                                        const hepcl_stream_input *inputs, size_t count,
                                        const size_t piece[3],
                                        const event_supplier *const *suppliers, bool gathers,
                                        hepcl_error *err)
{
    wrapper->stream->extras.suppliers = suppliers;
    HEPCL_TRY(stream_start(wrapper->stream, inputs, count,
                           (input_piece){piece[0], piece[1], piece[2]}, err));
    return gathers ? gathering_create(wrapper->stream, &wrapper->gathered, err) : HEPCL_OK;
}

static void describe(hepcl_results *results, hepcl_binding_results *out)
{
    out->results = results;
    if (!results) return;
    out->first_table = hepcl_results_table(results, 0);
    out->ids = results->ids;
    out->event_count = results->event_count;
    out->interval = results->interval;
    out->counters = results->counters;
}

hepcl_status hepcl_binding_stream_next(hepcl_binding_stream *wrapper, hepcl_binding_results *out)
{
    hepcl_results *results = NULL;
    const hepcl_status status = wrapper->gathered
                                    ? gathering_step(wrapper->gathered, &results, &out->error)
                                    : hepcl_stream_next(wrapper->stream, &results, &out->error);
    describe(results, out);
    out->events_done = wrapper->stream->totals.events;
    out->events_expected = events_expected(&wrapper->stream->source.events.files);
    return status;
}

hepcl_status hepcl_binding_stream_no_events(hepcl_binding_stream *wrapper,
                                            hepcl_binding_results *out)
{
    hepcl_results *results = NULL;
    const hepcl_status status = results_without_events(wrapper->stream, &results, &out->error);
    describe(results, out);
    return status;
}

hepcl_status hepcl_binding_run_event(hepcl_binding_stream *wrapper, const hepcl_column *columns,
                                     size_t column_count, size_t rows, const hepcl_event_id *id,
                                     hepcl_binding_results *out)
{
    hepcl_error *err = &out->error;
    hepcl_stream_input input = {.events = id};
    HEPCL_TRY(hepcl_table_view(columns, column_count, rows, &input.table, err));
    hepcl_results *results = NULL, *none = NULL;
    hepcl_status status = hepcl_stream_start(wrapper->stream, &input, 1, err);
    if (status == HEPCL_OK) status = stream_take(wrapper->stream, &results, err);
    /* The warnings about the whole run come with the call that finds its end. */
    if (status == HEPCL_OK) status = stream_take(wrapper->stream, &none, err);
    stream_stop(wrapper->stream);
    hepcl_table_release(input.table);
    if (status == HEPCL_OK) describe(results, out);
    else hepcl_results_release(results);
    return status;
}

void hepcl_binding_complete_column(hepcl_results *results, size_t table, size_t column)
{
    results_complete_column(results, table, column);
}

const char *hepcl_binding_algorithm_attribute(const hepcl_chain *chain)
{
    return provenance_algorithm(chain);
}

hepcl_status hepcl_binding_provenance(const run_conditions *conditions, const bool *is_used,
                                      provenance *out, hepcl_error *err)
{
    return provenance_describe(conditions, is_used, out, err);
}

hepcl_status hepcl_binding_provenance_join(provenance *whole, const provenance *part, bool *fits,
                                           hepcl_error *err)
{
    return provenance_join(whole, part, fits, err);
}

hepcl_status hepcl_binding_recipe_read(chain_recipe *recipe, const char *path, hepcl_error *err)
{
    return recipe_read(recipe, path, err);
}

void hepcl_binding_recipe_clear(chain_recipe *recipe)
{
    recipe_clear(recipe);
}

hepcl_algorithm hepcl_binding_full_declaration(const hepcl_algorithm *algorithm)
{
    return full_declaration(algorithm);
}
