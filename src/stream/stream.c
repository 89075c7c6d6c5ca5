/* Creates a stream, and starts and stops its runs. event_loop.c has what happens between. */
#include "stream/stream.h"

#include "model/column_mapping.h"
#include "stream/lasting_workers.h"

#include <stdlib.h>

/* An algorithm with an id column gives a row for each of the input's, so none may be left out. */
static hepcl_status choose_row_names(hepcl_stream *stream, hepcl_error *err)
{
    const hepcl_step *step = NULL;
    for (size_t i = 0; (step = hepcl_chain_step(stream->chain, i)); i++) {
        const char *id_column = full_declaration(algorithm_of(step)).id_column;
        if (!id_column || source_of(stream->chain, step, 0) != 0) continue;
        if (stream->options.volume_count || stream->options.id_column)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s takes neither %s",
                              algorithm_of(step)->name,
                              stream->listener->speaks_of_options ? "--volumes nor --id-column"
                                                                  : "volumes nor id_column");
        stream->reading.id_column = id_column;
    }
    return HEPCL_OK;
}

static hepcl_status prepare_reading(hepcl_stream *stream, hepcl_error *err)
{
    const hepcl_stream_options *options = &stream->options;
    hepcl_reader_options *reading = &stream->reading;
    *reading = (hepcl_reader_options){.size = sizeof *reading,
                                      .volumes = options->volumes,
                                      .volume_count = options->volume_count,
                                      .id_column = options->id_column,
                                      .max_rows = options->max_rows,
                                      .threads = stream->limits.threads,
                                      .event_column = options->event_column,
                                      .rename = options->rename,
                                      .units = options->units};
    HEPCL_TRY(mapping_check(options->rename, options->units, err));
    size_t listed = 0;
    HEPCL_TRY(chain_list_volumes(stream->chain, stream->listed_volumes, MOST_LISTED_VOLUMES,
                                 &listed, err));
    if (!reading->volume_count) {
        reading->volumes = stream->listed_volumes;
        reading->volume_count = listed;
    }
    return choose_row_names(stream, err);
}

static hepcl_status plan_outputs(hepcl_stream *stream, hepcl_error *err)
{
    const hepcl_stream_options *options = &stream->options;
    if (options->output_count) REQUIRE(options->outputs);
    stream->output_count = options->output_count ? options->output_count : 1;
    stream->plans = calloc(stream->output_count, sizeof *stream->plans);
    stream->job_outputs = calloc(stream->output_count, sizeof *stream->job_outputs);
    if (!stream->plans || !stream->job_outputs) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < stream->output_count; i++) {
        output_plan *plan = &stream->plans[i];
        HEPCL_TRY(output_plan_create(
            stream->chain, options->output_count ? &options->outputs[i] : &(hepcl_output){0},
            options->id_column, plan, err));
        for (const output_plan *earlier = stream->plans; earlier < plan; earlier++)
            if (earlier->output == plan->output)
                return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "output %s is asked for twice",
                                  plan->output->spec.name);
        stream->job_outputs[i] =
            (hepcl_output){.name = plan->output->spec.name, .columns = plan->from_device};
    }
    return HEPCL_OK;
}

static hepcl_status prepare(hepcl_stream *stream, hepcl_error *err)
{
    const hepcl_stream_options *options = &stream->options;
    stream->listener_of_options = (run_listener){
        .handler = options->handler, .data = options->handler_data, .is_strict = options->strict};
    stream->listener =
        stream->extras.listener ? stream->extras.listener : &stream->listener_of_options;
    if (!stream->extras.listener)
        HEPCL_TRY(chain_review_conditions(stream->chain, stream->listener, err));
    stream->limits = choose_load(stream->chain, options);
    stream->workers = stream->extras.has_lasting_workers ? lasting_workers(stream->limits.workers)
                                                         : &stream->workers_of_run;
    stream->takes_turns = !stream->limits.workers || stream->extras.is_timed;
    HEPCL_TRY(prepare_reading(stream, err));
    HEPCL_TRY(plan_outputs(stream, err));
    HEPCL_TRY(run_conditions_open(stream->chain, &stream->conditions, err));
    const pipeline line = {.chain = stream->chain,
                           .limits = &stream->limits,
                           .speaks_of_options = stream->listener->speaks_of_options,
                           .job_options = {.size = sizeof(hepcl_job_options),
                                           .outputs = stream->job_outputs,
                                           .output_count = stream->output_count,
                                           .max_rows = options->max_rows,
                                           .max_work = options->max_work}};
    team_open(&stream->team, &line);
    return totals_open(stream->chain, stream->listener, &stream->totals, err);
}

hepcl_status stream_create(hepcl_chain *chain, const hepcl_stream_options *options,
                           const stream_extras *extras, hepcl_stream **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(chain);
    hepcl_stream_options given = {.size = sizeof given};
    TAKE_OPTIONS(given, options);
    if (!hepcl_chain_context(chain))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "compile the chain first");
    hepcl_stream *stream = calloc(1, sizeof *stream);
    if (!stream) return FAIL_HOST_MEMORY(err);
    stream->chain = hepcl_chain_retain(chain);
    stream->options = given;
    stream->extras = *extras;
    workers_start(&stream->workers_of_run, 0);
    const hepcl_status status = prepare(stream, err);
    if (status == HEPCL_OK) *out = stream;
    else hepcl_stream_release(stream);
    return status;
}

hepcl_status hepcl_stream_create(hepcl_chain *chain, const hepcl_stream_options *options,
                                 hepcl_stream **out, hepcl_error *err)
{
    return stream_create(chain, options, &(stream_extras){0}, out, err);
}

void stream_stop(hepcl_stream *stream)
{
    if (!stream->is_running) return;
    stream->is_running = false;
    for (hepcl_results *results = NULL; (results = stream->first_ready);) {
        stream->first_ready = results->next;
        hepcl_results_release(results);
    }
    team_stop(&stream->team);
    batch_release(stream->next_batch);
    stream->next_batch = NULL;
    batch_list_clear(&stream->kept);
    batch_source_close(&stream->source);
    stream_event_release(&stream->totals.largest);
    workers_stop(&stream->workers_of_run);
}

void hepcl_stream_release(hepcl_stream *stream)
{
    if (!stream) return;
    stream_stop(stream);
    totals_close(&stream->totals);
    team_close(&stream->team);
    run_conditions_close(&stream->conditions);
    free(stream->plans);
    free(stream->job_outputs);
    hepcl_chain_release(stream->chain);
    free(stream);
}

/* Puts the caller's inputs in the chain's order. */
static hepcl_status sort_inputs(const hepcl_chain *chain, const hepcl_stream_input *inputs,
                                size_t count, input_events *events, hepcl_error *err)
{
    for (const hepcl_stream_input *input = inputs; input < inputs + count; input++) {
        size_t place = 0;
        if (input->name) HEPCL_TRY(find_chain_input(chain, input->name, &place, err));
        const char *name = hepcl_chain_input(chain, place)->name;
        if (events->inputs[place].name)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "input %s is given twice", name);
        if (!input->table == !(input->files && input->file_count))
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "input %s must have either files or a table",
                              name);
        events->inputs[place] = *input;
        events->inputs[place].name = name;
    }
    for (; hepcl_chain_input(chain, events->input_count); events->input_count++)
        if (!events->inputs[events->input_count].name)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "nothing is given for the input %s",
                              hepcl_chain_input(chain, events->input_count)->name);
    return HEPCL_OK;
}

/* The caller has seen only the first device, whose file others of its model share. */
static void warn_of_ignored_tuning(const hepcl_stream *stream)
{
    const char *told = hepcl_context_device(stream->team.first.context)->tuning_warning;
    for (const team_member *member = stream->team.first.next; member; member = member->next) {
        const char *warning = hepcl_context_device(member->context)->tuning_warning;
        if (!*warning || !strcmp(warning, told)) continue;
        listener_tell(stream->listener, WARNING_REMARK, "%s", warning);
        told = warning;
    }
}

static hepcl_status open_inputs(hepcl_stream *stream, const hepcl_stream_input *inputs,
                                size_t count, hepcl_error *err)
{
    input_events *events = &stream->source.events;
    HEPCL_TRY(sort_inputs(stream->chain, inputs, count, events, err));
    const hepcl_table *table = events->inputs[0].table;
    if (table && (stream->options.volume_count || stream->options.id_column) &&
        !hepcl_table_find(table, "row_name"))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "volumes and id_column are for files; select a table's rows yourself, "
                          "and name them in row_name");
    for (size_t i = 0; i < stream->output_count; i++)
        output_plan_list_downloads(&stream->plans[i], !table);
    /* Threads take longer to start than a small table takes to run. */
    const bool is_large = !table || (hepcl_table_events(table) > 1 &&
                                     hepcl_table_rows(table) > stream->limits.batch_rows);
    if (is_large) workers_start(stream->workers, stream->limits.workers);
    HEPCL_TRY(batch_source_open(&stream->source, err));
    /* One batch has no use for further devices. */
    if (!is_large && hepcl_table_events(table) <= stream->limits.batch_events) return HEPCL_OK;
    const bool opens_devices = !stream->team.is_complete;
    HEPCL_TRY(team_complete(&stream->team, &stream->options, err));
    if (opens_devices) warn_of_ignored_tuning(stream);
    HEPCL_TRY(team_share(&stream->team, err));
    stream->source.leaves_packing = stream->team.is_sharing;
    return HEPCL_OK;
}

hepcl_status stream_start(hepcl_stream *stream, const hepcl_stream_input *inputs, size_t count,
                          input_piece piece, hepcl_error *err)
{
    REQUIRE(stream);
    REQUIRE(inputs);
    stream_stop(stream);
    run_conditions_restart(&stream->conditions);
    totals_restart(&stream->totals);
    stream->is_running = true;
    stream->has_ended = false;
    stream->device_seconds = 0;
    stream->failure.status = stream->listener->first_doubt.status = HEPCL_OK;
    stream->source =
        (batch_source){.limits = &stream->limits,
                       .events = {.files = {.reading = stream->reading,
                                            .workers = stream->workers,
                                            .piece = piece,
                                            .check_interrupt = stream->extras.check_interrupt},
                                  .suppliers = stream->extras.suppliers,
                                  .shard = stream->extras.shard,
                                  .conditions = &stream->conditions},
                       .listener = stream->listener};
    const hepcl_status status = open_inputs(stream, inputs, count, err);
    if (status != HEPCL_OK) stream_stop(stream);
    return status;
}

hepcl_status hepcl_stream_start(hepcl_stream *stream, const hepcl_stream_input *inputs,
                                size_t count, hepcl_error *err)
{
    return stream_start(stream, inputs, count, (input_piece){0}, err);
}

const char *hepcl_stream_counter(const hepcl_stream *stream, size_t index, uint64_t *value)
{
    if (index >= stream->totals.counter_count) return NULL;
    if (value) *value = stream->totals.counters[index];
    return stream->totals.counter_names[index];
}
