/* Times one event from a pinned table, from an array of structs and from separate arrays, then each
   of its commands from the trace, and prints the medians as JSON.

   usage: hepcl-profile INPUT REPEATS ALGORITHM [OPTION VALUE]...
   The options are the command's --preset, --conditions, --set and --columns, and are applied in
   their order. The chain `tracks` takes --conditions and --passes. $HEPCL_DEVICE chooses the
   device. */
#include "clock.h"

#include <hepcl/algorithm.h>
#include <hepcl/catalog.h>
#include <hepcl/hepcl.h>
#include <hepcl/io.h>
#include <hepcl/tracks.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COMMANDS = 256, MAX_REPEATS = 1000, WARM_UP_RUNS = 3, MAX_COLUMNS = 32 };

/* Commands of one name are summed. */
static struct {
    const char *name;
    double microseconds[MAX_REPEATS];
} commands[MAX_COMMANDS];
static size_t name_count, commands_in_latest_job;

static void note_times(hepcl_context *context, size_t repeat)
{
    commands_in_latest_job = 0;
    for (size_t i = 0; i < name_count; i++) commands[i].microseconds[repeat] = 0;
    for (hepcl_span span = {.size = sizeof span}; hepcl_trace_take(context, &span);) {
        if (span.kind != HEPCL_SPAN_COMMAND) continue;
        size_t i = 0;
        while (i < name_count && strcmp(commands[i].name, span.name) != 0) i++;
        if (i == MAX_COMMANDS) abort();
        if (i == name_count) commands[name_count++].name = span.name;
        commands[i].microseconds[repeat] += 1e-3 * (double)(span.device_end - span.device_start);
        commands_in_latest_job++;
    }
}

static size_t bytes_of(const hepcl_table *table)
{
    size_t row_bytes = 0;
    for (size_t i = 0; hepcl_table_column(table, i); i++)
        row_bytes += hepcl_table_column(table, i)->stride;
    return row_bytes * hepcl_table_rows(table);
}

static size_t output_bytes;

typedef struct bench {
    hepcl_context *context;
    hepcl_queue *queue;
    hepcl_chain *chain;
    hepcl_table *event, *pinned, *view, *arrays;
    char *structs;
    hepcl_job_options options;
} bench;

/* The file's first event, in a pinned table, in an array of structs and in ordinary arrays. */
static hepcl_status load(bench *setup, const char *path, hepcl_error *err)
{
    hepcl_reader *reader = NULL;
    hepcl_event_id number;
    HEPCL_TRY(hepcl_reader_open(path, hepcl_chain_input(setup->chain, 0), NULL, &reader, err));
    HEPCL_TRY(hepcl_reader_next(reader, &setup->event, &number, err));
    const hepcl_table *event = setup->event;
    hepcl_reader_release(reader);
    if (!event) return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s has no event", path);
    hepcl_column columns[MAX_COLUMNS];
    size_t count = 0, stride = 0;
    for (; strcmp(hepcl_table_column(event, count)->name, "row_name") != 0; count++) {
        columns[count] = *hepcl_table_column(event, count);
        stride += columns[count].stride;
    }
    const size_t rows = hepcl_table_rows(event);
    HEPCL_TRY(hepcl_table_create(setup->context, columns, count, rows, 1, &setup->pinned, err));
    /* The reader's table has a block, which a chain would not take for a view. */
    HEPCL_TRY(hepcl_table_view(columns, count, rows, &setup->arrays, err));
    char *member = setup->structs = calloc(rows + 1, stride + 1);
    if (!member) return HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of memory");
    for (size_t i = 0; i < count; i++) {
        const char *values = columns[i].data;
        const size_t bytes = columns[i].stride;
        memcpy(hepcl_table_data(setup->pinned, columns[i].name), values, rows * bytes);
        for (size_t row = 0; row < rows; row++)
            memcpy(member + row * stride, values + row * bytes, bytes);
        columns[i].data = member;
        columns[i].stride = stride;
        member += bytes;
    }
    return hepcl_table_view(columns, count, rows, &setup->view, err);
}

static hepcl_status open_bench(bench *setup, uint64_t trace_limit, const char *path,
                               hepcl_error *err)
{
    const hepcl_context_options options = {.size = sizeof options, .trace_limit = trace_limit};
    HEPCL_TRY(hepcl_context_create(&options, &setup->context, err));
    HEPCL_TRY(hepcl_queue_create(setup->context, &setup->queue, err));
    HEPCL_TRY(hepcl_chain_compile(setup->chain, setup->context, err));
    return load(setup, path, err);
}

static hepcl_status time_jobs(const bench *setup, hepcl_table *input, size_t repeats, double *ms,
                              hepcl_error *err)
{
    static double times[MAX_REPEATS];
    for (size_t i = 0; i < WARM_UP_RUNS + repeats; i++) {
        const size_t repeat = i < WARM_UP_RUNS ? 0 : i - WARM_UP_RUNS;
        hepcl_chain_job *job = NULL;
        hepcl_table *result = NULL;
        const double start = microseconds_now();
        HEPCL_TRY(
            hepcl_chain_submit(setup->queue, setup->chain, input, &setup->options, &job, err));
        HEPCL_TRY(hepcl_chain_job_result(job, NULL, &result, err));
        hepcl_chain_job_release(job);
        times[repeat] = microseconds_now() - start;
        note_times(setup->context, repeat);
        output_bytes = bytes_of(result);
        hepcl_table_release(result);
    }
    *ms = 1e-3 * median(times, repeats);
    return HEPCL_OK;
}

static hepcl_status read_conditions(const hepcl_algorithm *algorithm, const char *folder,
                                    hepcl_conditions **out, hepcl_error *err)
{
    return hepcl_conditions_read(algorithm, &(hepcl_conditions_source){.path = folder}, 1, NULL,
                                 NULL, out, err);
}

static hepcl_status take_option(const char *option, const char *value, hepcl_settings *settings,
                                hepcl_conditions **conditions, hepcl_job_options *job,
                                hepcl_error *err)
{
    if (!strcmp(option, "--preset")) return hepcl_settings_preset(settings, value, err);
    if (!strcmp(option, "--set")) return hepcl_settings_assign(settings, value, err);
    if (!strcmp(option, "--conditions"))
        return read_conditions(hepcl_settings_algorithm(settings), value, conditions, err);
    if (strcmp(option, "--columns") != 0)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "unknown option %s", option);
    static const char *columns[MAX_COLUMNS + 1];
    static const hepcl_output output = {.columns = columns};
    const char *id_column = hepcl_settings_algorithm(settings)->id_column;
    static char names[1024];
    snprintf(names, sizeof names, "%s", value);
    char *rest = names;
    for (size_t count = 0; rest && count < MAX_COLUMNS;) {
        const char *name = strsep(&rest, ",");
        /* The command has these two on the host, and does not ask the device for them. */
        if (strcmp(name, "event") != 0 && !(id_column && !strcmp(name, id_column)))
            columns[count++] = name;
    }
    job->outputs = &output;
    job->output_count = 1;
    return rest ? HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "--columns names too many") : HEPCL_OK;
}

/* `words` are the algorithm's name and its options, and end with null. */
static hepcl_status make_lone_step(char **words, bench *setup, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = NULL;
    hepcl_settings *settings = NULL;
    hepcl_step step = {.size = sizeof step};
    HEPCL_TRY(hepcl_catalog_find(*words, &algorithm, err));
    HEPCL_TRY(hepcl_settings_create(algorithm, &settings, err));
    step.settings = settings;
    for (words++; *words; words += 2)
        HEPCL_TRY(
            take_option(words[0], words[1], settings, &step.conditions, &setup->options, err));
    HEPCL_TRY(hepcl_chain_create(&setup->chain, err));
    return hepcl_chain_add_step(setup->chain, &step, err);
}

static hepcl_status make_tracks(char **words, bench *setup, hepcl_error *err)
{
    hepcl_tracks_options options = {.size = sizeof options};
    for (words++; *words; words += 2)
        if (!strcmp(words[0], "--conditions"))
            HEPCL_TRY(read_conditions(hepcl_tracks(), words[1], &options.conditions, err));
        else if (!strcmp(words[0], "--passes") && !strcmp(words[1], "fast"))
            options.passes = HEPCL_PASSES_FAST;
        else if (strcmp(words[0], "--passes") != 0 || strcmp(words[1], "full") != 0)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "unknown option %s %s", words[0], words[1]);
    return hepcl_tracks_chain(&options, &setup->chain, err);
}

static hepcl_status profile(int argc, char **argv, hepcl_error *err)
{
    const size_t repeats = argc > 3 ? strtoul(argv[2], NULL, 10) : 0;
    if (!repeats || repeats > MAX_REPEATS || argc % 2)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "usage: INPUT REPEATS ALGORITHM [OPTION VALUE]...");
    static bench untraced = {.options.size = sizeof untraced.options},
                 profiled = {.options.size = sizeof profiled.options};
    /* A chain belongs to one context, so each bench has its own. */
    const bool is_tracks = !strcmp(argv[3], hepcl_tracks()->name);
    HEPCL_TRY((is_tracks ? make_tracks : make_lone_step)(&argv[3], &untraced, err));
    HEPCL_TRY((is_tracks ? make_tracks : make_lone_step)(&argv[3], &profiled, err));

    double pinned_ms = 0, view_ms = 0, arrays_ms = 0, profiled_ms = 0;
    HEPCL_TRY(open_bench(&untraced, 0, argv[1], err));
    HEPCL_TRY(time_jobs(&untraced, untraced.pinned, repeats, &pinned_ms, err));
    HEPCL_TRY(time_jobs(&untraced, untraced.view, repeats, &view_ms, err));
    HEPCL_TRY(time_jobs(&untraced, untraced.arrays, repeats, &arrays_ms, err));

    HEPCL_TRY(open_bench(&profiled, UINT64_MAX, argv[1], err));
    HEPCL_TRY(time_jobs(&profiled, profiled.pinned, repeats, &profiled_ms, err));

    printf("{\"pinned_ms\": %.4f, \"view_ms\": %.4f, \"arrays_ms\": %.4f, \"bytes_in\": %zu, "
           "\"bytes_out\": %zu, \"commands\": %zu, \"commands_us\": [",
           pinned_ms, view_ms, arrays_ms, bytes_of(untraced.pinned), output_bytes,
           commands_in_latest_job);
    for (size_t i = 0; i < name_count; i++)
        printf("%s[\"%s\", %.1f]", i ? ", " : "", commands[i].name,
               median(commands[i].microseconds, repeats));
    puts("]}");
    return HEPCL_OK;
}

int main(int argc, char **argv)
{
    hepcl_error err;
    if (profile(argc, argv, &err) == HEPCL_OK) return 0;
    fprintf(stderr, "hepcl-profile: %s\n", err.message);
    return 1;
}
