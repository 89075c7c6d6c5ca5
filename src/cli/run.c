#include "cli/run.h"

#include "base/cores.h"
#include "base/output_target.h"
#include "base/types.h"
#include "cli/pipeline.h"
#include "cli/stats.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Some 10,000 jobs, in a file that viewers still open. */
enum { TRACE_SPANS = 250000 };

typedef struct run {
    const hepcl_algorithm *algorithm;
    run_options options;
    hepcl_settings *settings;
    calendar conditions;
    hepcl_context *context;
    pipeline line;
    hepcl_output wanted;
    batch_source source;
    result_sink sink;
    workers crew;
    bool overlaps;
    batch *batches, *last_batch; /* those in work, and with --repeat all before them */
    double device_seconds;
    uint64_t objects_in_last_repeat;
} run;

/* Derived cuts go to standard error, so that the output can serve as --config. */
static hepcl_status print_config(const hepcl_settings *settings, hepcl_error *err)
{
    char *text = NULL;
    HEPCL_TRY(hepcl_settings_to_json(settings, &text, err));
    fputs(text, stdout);
    fflush(stdout);
    free(text);
    const char *remark = NULL;
    for (size_t i = 0; (remark = hepcl_settings_remark(settings, HEPCL_REMARK_DERIVED, i)); i++)
        say("%s", remark);
    return HEPCL_OK;
}

static load choose_load(const run_options *options, const hepcl_context *context)
{
    load own = default_load(options->command->algorithm, context);
    if (options->batch) own = (load){options->batch, UINT64_MAX, own.queues, own.rows_in_flight};
    if (options->queues)
        own = (load){own.batch_events, own.batch_rows, options->queues, UINT64_MAX};
    return own;
}

static hepcl_status prepare(run *own, hepcl_error *err)
{
    const run_options *options = &own->options;
    const hepcl_context_options wanted = {.size = sizeof wanted,
                                          .device = options->device,
                                          .waiting = options->waiting,
                                          .threads = (uint32_t)options->threads,
                                          .trace_limit = options->trace ? TRACE_SPANS : 0,
                                          .memory_limit = options->memory_limit,
                                          .conditions_limit = options->conditions_limit};
    HEPCL_TRY(open_context(&wanted, &own->context, err));
    const hepcl_device *device = hepcl_context_device(own->context);
    pipeline *line = &own->line;
    *line = (pipeline){.context = own->context, .limits = choose_load(options, own->context)};
    HEPCL_TRY(hepcl_processor_create(own->context, own->settings, &line->processor, err));

    /* A CPU device that was given only some of the cores takes turns on them with the files. */
    const uint32_t cores = allowed_cores(wanted.threads);
    const bool has_spare_cores = cores > 1 && (!device->is_cpu || cores == allowed_cores(0));
    /* The device's own time shows only while the main thread waits for nothing else. */
    own->overlaps = has_spare_cores && (!options->stats || options->repeat);
    catch_interrupts();
    workers_start(&own->crew, has_spare_cores ? cores : 0);
    const hepcl_reader_options reading = {.size = sizeof reading,
                                          .volumes = options->volumes.at,
                                          .volume_count = options->volumes.count,
                                          .id_column = options->id_column,
                                          .max_rows = options->max_rows,
                                          .threads = cores,
                                          .event_column = options->event_column};
    own->source = (batch_source){.events = {.files = (const char *const *)options->files,
                                            .file_count = options->file_count,
                                            .spec = hepcl_processor_input(line->processor, 0),
                                            .reading = reading,
                                            .workers = &own->crew,
                                            .doubts = {to_terminal.doubt, NULL},
                                            .check_interrupt = check_interrupt,
                                            .shard = options->shard},
                                 .context = own->context,
                                 .conditions = &own->conditions,
                                 .limits = line->limits};
    hepcl_event_id first = {0};
    HEPCL_TRY(batch_source_peek(&own->source, &first, err));
    own->sink.crew = &own->crew;
    HEPCL_TRY(results_open(&own->sink, &own->conditions, line->processor, &own->source.events,
                           &first, has_spare_cores ? cores : 1, err));
    own->wanted = (hepcl_output){.columns = own->sink.columns.from_device};
    line->job_options = (hepcl_job_options){.size = sizeof line->job_options,
                                            .outputs = &own->wanted,
                                            .output_count = 1,
                                            .conditions = own->conditions.conditions,
                                            .max_rows = options->max_rows,
                                            .max_work = options->max_work};
    return HEPCL_OK;
}

static hepcl_status timed(run *own, batch *first, bool keep, double *seconds, hepcl_error *err)
{
    const double start = seconds_now();
    HEPCL_TRY(pipeline_run(&own->line, first, keep, err));
    *seconds += seconds_now() - start;
    return HEPCL_OK;
}

/* Gives null after the last. */
static hepcl_status read_batch(run *own, batch **out, hepcl_error *err)
{
    const run_totals *totals = &own->sink.totals;
    show_progress("file %zu of %zu: %" PRIu64 " events, %" PRIu64 " %s",
                  own->source.events.files_reached, own->options.file_count, totals->events,
                  totals->output_rows, own->algorithm->outputs->name);
    HEPCL_TRY(check_doubts(err));
    HEPCL_TRY(batch_read(&own->source, out, err));
    if (!*out) return check_doubts(err);
    *(own->batches ? &own->last_batch->next : &own->batches) = *out;
    own->last_batch = *out;
    return HEPCL_OK;
}

/* Those before it are then written, and can go. */
static hepcl_status write_batch(run *own, batch *ended, hepcl_error *err)
{
    HEPCL_TRY(results_take(&own->sink, ended, err));
    if (own->options.repeat) return HEPCL_OK;
    /* Pinned memory is slow to make, so the next batch should get this. */
    hepcl_table_release(ended->input);
    ended->input = NULL;
    while (own->batches != ended) {
        batch *written = own->batches;
        own->batches = written->next;
        written->next = NULL;
        batch_release(written);
    }
    return HEPCL_OK;
}

/* The jobs before a file that cannot be read still end, so that the first error is the one shown.
 */
static hepcl_status run_overlapping(run *own, hepcl_error *err)
{
    for (;;) {
        batch *next = NULL;
        hepcl_error unread;
        const hepcl_status status = read_batch(own, &next, &unread);
        while (next ? !pipeline_has_room(&own->line, next) : own->line.running) {
            batch *ended = NULL;
            HEPCL_TRY(pipeline_finish(&own->line, &ended, err));
            HEPCL_TRY(write_batch(own, ended, err));
        }
        if (status != HEPCL_OK) *err = unread;
        if (!next) return status;
        HEPCL_TRY(pipeline_start(&own->line, next, err));
    }
}

/* Reads enough to fill the queues, runs that and writes it, and so on. */
static hepcl_status run_in_turns(run *own, hepcl_error *err)
{
    const load *limits = &own->line.limits;
    for (;;) {
        batch *first = NULL, *next = NULL;
        for (size_t count = 0, rows = 0; count < limits->queues && rows < limits->rows_in_flight;
             count++, rows += next->rows) {
            HEPCL_TRY(read_batch(own, &next, err));
            if (!next) break;
            if (!first) first = next;
        }
        if (!first) return HEPCL_OK;
        /* Drivers finish compiling at the first launch, which the figures must not include. */
        if (own->options.stats && !own->options.repeat && !own->sink.totals.events)
            HEPCL_TRY(pipeline_run(&own->line, first, false, err));
        HEPCL_TRY(timed(own, first, true, &own->device_seconds, err));
        for (batch *each = first; each; each = each->next) HEPCL_TRY(write_batch(own, each, err));
        HEPCL_TRY(results_flush(&own->sink, err));
    }
}

static hepcl_status run_files(run *own, hepcl_error *err)
{
    HEPCL_TRY(own->overlaps ? run_overlapping(own, err) : run_in_turns(own, err));
    return results_flush(&own->sink, err);
}

static hepcl_context_counts counts_of(const hepcl_context *context)
{
    hepcl_context_counts counts = {.size = sizeof counts};
    hepcl_context_get_counts(context, &counts);
    return counts;
}

/* Replaces the time of the first pass by the median of the repeats. */
static hepcl_status repeat(run *own, hepcl_error *err)
{
    const size_t count = own->options.repeat;
    double *times = calloc(count, sizeof *times);
    if (!times) return FAIL_MEMORY();
    hepcl_status status = HEPCL_OK;
    for (size_t i = 0; status == HEPCL_OK && i < count; i++) {
        show_progress("repeat %zu of %zu", i + 1, count);
        const uint64_t before = counts_of(own->context).objects_created;
        status = timed(own, own->batches, false, &times[i], err);
        own->objects_in_last_repeat = counts_of(own->context).objects_created - before;
    }
    qsort(times, count, sizeof *times, compare_doubles);
    own->device_seconds = (times[(count - 1) / 2] + times[count / 2]) / 2;
    free(times);
    return status;
}

static void print_summary(const run *own, double seconds, double ms_per_event)
{
    const run_totals *totals = &own->sink.totals;
    const char *things = own->algorithm->outputs->name;
    char rate[64] = "";
    /* Only these runs have a warm-up. */
    if (own->options.repeat || own->options.stats)
        snprintf(rate, sizeof rate, " (%.4g ms an event without files)", ms_per_event);
    say("%s: %" PRIu64 " event%s, %" PRIu64 " %.*s in %.2f s%s",
        hepcl_context_device(own->context)->name, totals->events, plural(totals->events),
        totals->output_rows, (int)strlen(things) - (totals->output_rows == 1), things, seconds,
        rate);
}

static hepcl_status write_trace(run *own, hepcl_error *err)
{
    if (!own->options.trace || !own->context) return HEPCL_OK;
    /* After a failure, some are unfinished and lack their spans. */
    for (batch *each = own->batches; each; each = each->next) batch_release_jobs(each);
    HEPCL_TRY(hepcl_trace_write(own->context, own->options.trace, err));
    const uint64_t dropped = counts_of(own->context).spans_dropped;
    if (dropped)
        say("hepcl: warning: %s has the first %d spans, and lacks the last %" PRIu64,
            own->options.trace, TRACE_SPANS, dropped);
    return HEPCL_OK;
}

static bool is_renamed(const char *path)
{
    output_target target;
    return output_target_find(path, &target, NULL) == HEPCL_OK && output_is_renamed(&target);
}

static hepcl_status execute(run *own, hepcl_error *err)
{
    const double start = seconds_now();
    hepcl_status status = prepare(own, err);
    if (status == HEPCL_OK) status = run_files(own, err);
    if (status == HEPCL_OK && own->options.repeat) status = repeat(own, err);
    if (status == HEPCL_OK) status = results_review(&own->sink, err);
    if (status != HEPCL_OK) {
        write_trace(own, NULL);
        return status;
    }

    const run_totals *totals = &own->sink.totals;
    const double ms_per_event =
        totals->events ? 1e3 * own->device_seconds / (double)totals->events : 0;
    own->options.queues = own->line.limits.queues;
    if (!own->options.batch) own->options.batch = own->source.most_events;
    /* A side file that cannot be written must leave the output as it was. But in a stream that the
       two may share, it must not land among the rows. */
    const bool is_stream = !is_renamed(own->options.output);
    if (is_stream) HEPCL_TRY(results_finish(&own->sink, err));
    HEPCL_TRY(write_trace(own, err));
    if (own->options.stats)
        HEPCL_TRY(stats_write(&own->options, own->algorithm, own->context, totals, ms_per_event,
                              own->objects_in_last_repeat, err));
    HEPCL_TRY(check_interrupt(err));
    if (!is_stream) HEPCL_TRY(results_finish(&own->sink, err));
    print_summary(own, seconds_now() - start, ms_per_event);
    return HEPCL_OK;
}

static hepcl_status parse_and_run(const run_command *command, int argc, char **argv, run *own,
                                  hepcl_error *err)
{
    HEPCL_TRY(hepcl_settings_create(command->algorithm, &own->settings, err));
    HEPCL_TRY(parse_run_options(command, NULL, argc, argv, own->settings, &own->options, err));
    if (own->options.wants_help) {
        print_run_help(command);
        return HEPCL_OK;
    }
    if (own->options.strict) refuse_doubts();
    HEPCL_TRY(calendar_open(&own->options, &own->settings, &own->conditions, err));
    if (own->options.wants_config) return print_config(own->settings, err);
    if (command->prepare)
        HEPCL_TRY(command->prepare(&own->options, &own->conditions, own->settings, err));
    return execute(own, err);
}

hepcl_status run_algorithm(const run_command *command, int argc, char **argv, hepcl_error *err)
{
    run own = {.algorithm = command->algorithm};
    const hepcl_status status = parse_and_run(command, argc, argv, &own, err);
    results_close(&own.sink);
    batch_release(own.batches);
    batch_source_close(&own.source);
    workers_stop(&own.crew);
    pipeline_close(&own.line);
    hepcl_context_release(own.context);
    hepcl_settings_release(own.settings);
    calendar_close(&own.conditions);
    free_run_options(&own.options);
    return status;
}
