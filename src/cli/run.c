/* hepcl run and the algorithms' commands: opens the device, drives a stream into files, and
 * reports. */
#include "base/clock.h"
#include "base/types.h"
#include "cli/run_files.h"
#include "cli/stats.h"
#include "stream/result_files.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

/* Some 10,000 jobs, in a file that viewers still open. */
enum { TRACE_SPANS = 250000 };

typedef struct run_command {
    run_options options;
    run_files files;
    builders builders;
    hepcl_context *context;
    hepcl_stream *stream;
    result_files *written;
    run_timing timing;
} run_command;

/* Derived cuts go to standard error, so that the output can serve as --config. */
static hepcl_status print_step_settings(const hepcl_chain *chain, size_t step, hepcl_error *err)
{
    hepcl_settings *settings = NULL;
    char *text = NULL;
    hepcl_status status = earliest_settings(hepcl_chain_step(chain, step), &settings, err);
    if (status == HEPCL_OK) status = hepcl_settings_to_json(settings, &text, err);
    if (status == HEPCL_OK) fputs(text, stdout);
    fflush(stdout);
    const char *remark = NULL;
    for (size_t i = 0;
         status == HEPCL_OK && (remark = hepcl_settings_remark(settings, HEPCL_REMARK_DERIVED, i));
         i++)
        say("%s%s", MESSAGE_PREFIX(chain, step), remark);
    free(text);
    hepcl_settings_release(settings);
    return status;
}

static hepcl_status print_settings(const hepcl_chain *chain, hepcl_error *err)
{
    if (count_steps(chain) == 1) return print_step_settings(chain, 0, err);
    for (size_t i = 0; hepcl_chain_step(chain, i); i++) {
        json_t *name = json_string(hepcl_chain_step(chain, i)->name);
        if (!name) return FAIL_HOST_MEMORY(err);
        fputs(i ? ",\n" : "{\n", stdout);
        json_dumpf(name, stdout, JSON_ENCODE_ANY);
        json_decref(name);
        fputs(": ", stdout);
        HEPCL_TRY(print_step_settings(chain, i, err));
    }
    puts("}");
    return HEPCL_OK;
}

static hepcl_status open_stream(run_command *run, hepcl_error *err)
{
    run_options *options = &run->options;
    const hepcl_context_options device = {.size = sizeof device,
                                          .device = options->device,
                                          .waiting = options->waiting,
                                          .threads = (uint32_t)options->threads,
                                          .trace_limit = options->trace ? TRACE_SPANS : 0,
                                          .memory_limit = options->memory_limit,
                                          .conditions_limit = options->conditions_limit};
    HEPCL_TRY(open_context_for(options->steps.chain, &device, &run->builders, &run->context, err));
    /* PoCL's compiler may have replaced the handlers. */
    catch_interrupts();
    const hepcl_stream_options wanted = {.size = sizeof wanted,
                                         .outputs = run->files.outputs,
                                         .output_count = run->files.output_count,
                                         .volumes = options->volumes.at,
                                         .volume_count = options->volumes.count,
                                         .id_column = options->id_column,
                                         .event_column = options->event_column,
                                         .rename = options->rename,
                                         .units = options->units,
                                         .max_rows = options->max_rows,
                                         .max_work = options->max_work,
                                         .threads = (uint32_t)options->threads,
                                         .queues = (uint32_t)options->queues,
                                         .batch_events = (uint32_t)options->batch};
    const stream_extras extras = {.listener = &options->steps.listener,
                                  .check_interrupt = check_interrupt,
                                  .shard = options->shard,
                                  .is_timed = options->stats && !options->repeat,
                                  .keeps_batches = options->repeat};
    HEPCL_TRY(stream_create(options->steps.chain, &wanted, &extras, &run->stream, err));
    return hepcl_stream_start(run->stream, run->files.inputs, run->files.input_count, err);
}

static hepcl_status write_results(run_command *run, hepcl_error *err)
{
    const hepcl_stream *stream = run->stream;
    HEPCL_TRY(result_files_open(run->stream, run->files.paths, &run->written, err));
    for (bool has_ended = false; !has_ended;) {
        show_progress("file %zu of %zu: %" PRIu64 " events, %" PRIu64 " %s",
                      stream->source.events.files.files_reached, run->files.inputs->file_count,
                      stream->totals.events, stream->totals.output_rows, run->files.outputs->name);
        HEPCL_TRY(result_files_step(run->written, &has_ended, err));
    }
    run->timing.seconds = stream->device_seconds;
    return HEPCL_OK;
}

/* Replaces the time of the first pass by the median of the repeats. */
static hepcl_status repeat(run_command *run, hepcl_error *err)
{
    const size_t count = run->options.repeat;
    double *times = calloc(count, sizeof *times);
    if (!times) return FAIL_HOST_MEMORY(err);
    hepcl_status status = HEPCL_OK;
    for (size_t i = 0; status == HEPCL_OK && i < count; i++) {
        show_progress("repeat %zu of %zu", i + 1, count);
        const uint64_t before = counts_of(run->context).objects_created;
        status = stream_repeat(run->stream, &times[i], err);
        run->timing.objects_in_last_repeat = counts_of(run->context).objects_created - before;
    }
    qsort(times, count, sizeof *times, compare_doubles);
    run->timing.seconds = (times[(count - 1) / 2] + times[count / 2]) / 2;
    run->timing.repeats = count;
    free(times);
    return status;
}

/* Joins the devices' names with "+", and counts neighbours of one name, as in "4 x NAME". */
static void name_devices(const device_team *team, char *text, size_t size)
{
    size_t alike = 1, used = 0;
    for (const team_member *member = &team->first; member && used < size; member = member->next) {
        const char *name = hepcl_context_device(member->context)->name;
        if (member->next && !strcmp(name, hepcl_context_device(member->next->context)->name)) {
            alike++;
            continue;
        }
        char times[32] = "";
        if (alike > 1) snprintf(times, sizeof times, "%zu x ", alike);
        used +=
            (size_t)snprintf(text + used, size - used, "%s%s%s", used ? " + " : "", times, name);
        alike = 1;
    }
}

static void print_summary(const run_command *run, double seconds)
{
    const run_totals *totals = &run->stream->totals;
    const char *things = run->files.outputs->name;
    const size_t length = strlen(things);
    char devices[1024] = "", rate[64] = "";
    name_devices(&run->stream->team, devices, sizeof devices);
    /* Only these runs have a warm-up. */
    if (run->options.repeat || run->options.stats)
        snprintf(rate, sizeof rate, " (%.4g ms an event without files)",
                 ms_per_event(run->stream, &run->timing));
    say("%s: %" PRIu64 " event%s, %" PRIu64 " %.*s in %.2f s%s", devices, totals->events,
        plural(totals->events), totals->output_rows,
        (int)length - (totals->output_rows == 1 && things[length - 1] == 's'), things, seconds,
        rate);
}

static hepcl_status write_trace(run_command *run, hepcl_error *err)
{
    if (!run->options.trace || !run->context) return HEPCL_OK;
    /* After a failure, some jobs are unfinished, and file their spans only when they are dropped.
     */
    if (run->stream) team_stop(&run->stream->team);
    HEPCL_TRY(hepcl_trace_write(run->context, run->options.trace, err));
    const uint64_t dropped = counts_of(run->context).spans_dropped;
    if (dropped)
        say("hepcl: warning: %s has the first %d spans, and lacks the last %" PRIu64,
            run->options.trace, TRACE_SPANS, dropped);
    return HEPCL_OK;
}

static hepcl_status execute(run_command *run, hepcl_error *err)
{
    const double start = seconds_now();
    hepcl_status status = open_stream(run, err);
    if (status == HEPCL_OK) status = write_results(run, err);
    if (status == HEPCL_OK && run->options.repeat) status = repeat(run, err);
    if (status != HEPCL_OK) {
        write_trace(run, NULL);
        return status;
    }
    /* A side file that cannot be written must leave the outputs as they were, so they are finished
       last. But it must not land among the rows of a pipe that it may share with one of them. */
    HEPCL_TRY(result_files_finish_direct(run->written, err));
    HEPCL_TRY(write_trace(run, err));
    if (run->options.stats)
        HEPCL_TRY(stats_write(run->options.stats, run->stream, &run->timing, err));
    HEPCL_TRY(check_interrupt(err));
    HEPCL_TRY(result_files_finish(run->written, err));
    print_summary(run, seconds_now() - start);
    return HEPCL_OK;
}

static hepcl_status parse_and_run(const hepcl_algorithm *algorithm, int argc, char **argv,
                                  run_command *run, hepcl_error *err)
{
    run_options *options = &run->options;
    HEPCL_TRY(parse_run_options(algorithm, argc, argv, options, err));
    if (options->line.wants_help) return print_run_help(algorithm, &options->line);
    HEPCL_TRY(step_options_build(&options->steps, err));
    if (options->tracks.wants_chain) return print_chain_file(options->steps.chain, err);
    if (options->wants_config) return print_settings(options->steps.chain, err);
    HEPCL_TRY(step_options_check_runnable(&options->steps, &(volume_list){0}, err));
    HEPCL_TRY(run_files_choose(options, &run->files, err));
    return execute(run, err);
}

hepcl_status command_algorithm(const hepcl_algorithm *algorithm, int argc, char **argv,
                               hepcl_error *err)
{
    run_command run = {0};
    const hepcl_status status = parse_and_run(algorithm, argc, argv, &run, err);
    result_files_close(run.written);
    hepcl_stream_release(run.stream);
    run_files_free(&run.files);
    free_run_options(&run.options);
    hepcl_context_release(run.context);
    return status;
}

hepcl_status command_run(int argc, char **argv, hepcl_error *err)
{
    return command_algorithm(NULL, argc, argv, err);
}
