/* Times one event from a pinned table and from a view, then each of its commands from the trace,
   and prints the medians as JSON.

   usage: hepcl-profile triplet|gbts HITS PRESET REPEATS [KEY=VALUE]...
          hepcl-profile mahi DIGIS CONDITIONS REPEATS [KEY=VALUE]...
   $HEPCL_DEVICE chooses the device. Of rec hits, only status, fit, energy, time and chi2 return. */
#include "clock.h"

#include <hepcl/hepcl.h>
#include <hepcl/io.h>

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
    hepcl_processor *processor;
    hepcl_table *pinned, *view;
    char *structs;
    hepcl_job_options options;
} bench;

/* The file's first event, in a pinned table and in an array of structs. */
static hepcl_status load(bench *own, const char *path, hepcl_error *err)
{
    hepcl_reader *reader = NULL;
    hepcl_table *event = NULL;
    hepcl_event_id number;
    HEPCL_TRY(
        hepcl_reader_open(path, hepcl_processor_input(own->processor, 0), NULL, &reader, err));
    HEPCL_TRY(hepcl_reader_next(reader, &event, &number, err));
    hepcl_reader_release(reader);
    if (!event) return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s has no event", path);
    hepcl_column columns[MAX_COLUMNS];
    size_t count = 0, stride = 0;
    for (; strcmp(hepcl_table_column(event, count)->name, "row_name") != 0; count++) {
        columns[count] = *hepcl_table_column(event, count);
        stride += columns[count].stride;
    }
    const size_t rows = hepcl_table_rows(event);
    HEPCL_TRY(hepcl_table_create(own->context, columns, count, rows, 1, &own->pinned, err));
    char *member = own->structs = calloc(rows + 1, stride + 1);
    if (!member) return HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of memory");
    for (size_t i = 0; i < count; i++) {
        const char *values = columns[i].data;
        const size_t bytes = columns[i].stride;
        memcpy(hepcl_table_data(own->pinned, columns[i].name), values, rows * bytes);
        for (size_t row = 0; row < rows; row++)
            memcpy(member + row * stride, values + row * bytes, bytes);
        columns[i].data = member;
        columns[i].stride = stride;
        member += bytes;
    }
    const hepcl_status status = hepcl_table_view(columns, count, rows, &own->view, err);
    hepcl_table_release(event);
    return status;
}

static hepcl_status open_bench(bench *own, uint64_t trace_limit, hepcl_settings *settings,
                               const char *path, hepcl_error *err)
{
    const hepcl_context_options options = {.size = sizeof options, .trace_limit = trace_limit};
    HEPCL_TRY(hepcl_context_create(&options, &own->context, err));
    HEPCL_TRY(hepcl_queue_create(own->context, &own->queue, err));
    HEPCL_TRY(hepcl_processor_create(own->context, settings, &own->processor, err));
    return load(own, path, err);
}

static hepcl_status time_jobs(const bench *own, hepcl_table *input, size_t repeats, double *ms,
                              hepcl_error *err)
{
    static double times[MAX_REPEATS];
    for (size_t i = 0; i < WARM_UP_RUNS + repeats; i++) {
        const size_t repeat = i < WARM_UP_RUNS ? 0 : i - WARM_UP_RUNS;
        hepcl_table *result = NULL;
        const double start = microseconds_now();
        HEPCL_TRY(hepcl_run(own->queue, own->processor, input, &own->options, &result, err));
        times[repeat] = microseconds_now() - start;
        note_times(own->context, repeat);
        output_bytes = bytes_of(result);
        hepcl_table_release(result);
    }
    *ms = 1e-3 * median(times, repeats);
    return HEPCL_OK;
}

static hepcl_status choose(char **argv, hepcl_settings **settings, hepcl_job_options *options,
                           hepcl_error *err)
{
    *options = (hepcl_job_options){.size = sizeof *options};
    if (strcmp(argv[1], "mahi") != 0) {
        HEPCL_TRY(hepcl_settings_create(
            strcmp(argv[1], "gbts") != 0 ? hepcl_triplet() : hepcl_gbts(), settings, err));
        return hepcl_settings_preset(*settings, argv[3], err);
    }
    static const char *const columns[] = {"status", "fit", "energy", "time", "chi2", NULL};
    static const hepcl_output hits = {.columns = columns};
    options->outputs = &hits;
    options->output_count = 1;
    HEPCL_TRY(hepcl_conditions_read(hepcl_mahi(), &(hepcl_conditions_source){.path = argv[3]}, 1,
                                    NULL, NULL, &options->conditions, err));
    return hepcl_settings_create(hepcl_mahi(), settings, err);
}

static hepcl_status profile(int argc, char **argv, hepcl_error *err)
{
    const size_t repeats = argc > 4 ? strtoul(argv[4], NULL, 10) : 0;
    if (!repeats || repeats > MAX_REPEATS)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "usage: ALGORITHM INPUT PRESET|CONDITIONS REPEATS [KEY=VALUE]...");
    static hepcl_settings *settings;
    static bench plain, profiled;
    HEPCL_TRY(choose(argv, &settings, &plain.options, err));
    profiled.options = plain.options;
    for (int i = 5; i < argc; i++) HEPCL_TRY(hepcl_settings_assign(settings, argv[i], err));

    double pinned_ms = 0, view_ms = 0, profiled_ms = 0;
    HEPCL_TRY(open_bench(&plain, 0, settings, argv[2], err));
    HEPCL_TRY(time_jobs(&plain, plain.pinned, repeats, &pinned_ms, err));
    HEPCL_TRY(time_jobs(&plain, plain.view, repeats, &view_ms, err));

    HEPCL_TRY(open_bench(&profiled, UINT64_MAX, settings, argv[2], err));
    HEPCL_TRY(time_jobs(&profiled, profiled.pinned, repeats, &profiled_ms, err));

    printf("{\"pinned_ms\": %.4f, \"view_ms\": %.4f, \"bytes_in\": %zu, \"bytes_out\": %zu, "
           "\"commands\": %zu, \"commands_us\": [",
           pinned_ms, view_ms, bytes_of(plain.pinned), output_bytes, commands_in_latest_job);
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
