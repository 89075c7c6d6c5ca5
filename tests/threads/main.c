/* Threads share all that the API lets them share, and every result must be that of one thread
   alone. `./dev test` runs this under ThreadSanitizer. It is on the real driver, because the lock
   of the strict table would order the threads and so hide races. */
#include "support/repeater_algorithm.h"
#include "support/samples.h"

#include <hepcl/hepcl.h>
#include <hepcl/stream.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 8, ROUNDS = 12, CONTEXTS = 2, RUNS = 4, VALUES = 50, VALUE = 3 };

static _Thread_local hepcl_error error;

static void expect(bool holds, int line, const char *message)
{
    if (holds) return;
    fprintf(stderr, "%s:%d: %s\n", __FILE__, line, message);
    abort();
}

#define OK(call) expect((call) == HEPCL_OK, __LINE__, error.message)
#define EXPECT(condition) expect(condition, __LINE__, #condition)

static sample samples[SAMPLES];
static hepcl_table *expected[SAMPLES][RUNS];
static hepcl_conditions *shifts;

/* What all threads on one context use together. */
typedef struct shared_objects {
    hepcl_context *context;
    hepcl_processor *processors[SAMPLES];
    hepcl_table *ended_output; /* an ended job's output on the device: VALUES * VALUE rows */
} shared_objects;

static shared_objects shared_by_context[CONTEXTS];

static void add_interval(hepcl_conditions *conditions, const char *record, uint32_t run,
                         hepcl_column column)
{
    hepcl_table *view = NULL;
    hepcl_payload *payload = NULL;
    OK(hepcl_table_view(&column, 1, 1, &view, &error));
    OK(hepcl_payload_create(view, &payload, &error));
    OK(hepcl_conditions_add(conditions, record, hepcl_conditions_key(run, 0), HEPCL_UNTIL_NEXT,
                            payload, &error));
    hepcl_payload_release(payload);
    hepcl_table_release(view);
}

static hepcl_table *run_sample(const shared_objects *shared, hepcl_queue *queue, size_t which,
                               uint32_t run)
{
    hepcl_job_options options = samples[which].options;
    options.key = hepcl_conditions_key(run, 0);
    hepcl_table *result = NULL;
    OK(hepcl_run(queue, shared->processors[which], samples[which].input, &options, &result,
                 &error));
    return result;
}

/* Makes a repeater whose first capacity is too small, so that its first job runs again. */
static hepcl_processor *new_repeater(hepcl_context *context)
{
    hepcl_settings *settings = NULL;
    hepcl_processor *processor = NULL;
    OK(hepcl_settings_create(repeater(), &settings, &error));
    OK(hepcl_settings_set(settings, "capacity", 1, &error));
    OK(hepcl_processor_create(context, settings, &processor, &error));
    hepcl_settings_release(settings);
    return processor;
}

static hepcl_table *repeat_on_device(hepcl_queue *queue, hepcl_processor *processor,
                                     hepcl_table *input, bool waits)
{
    const hepcl_output output = {.destination = HEPCL_TO_DEVICE};
    const hepcl_job_options options = {
        .size = sizeof options, .outputs = &output, .output_count = 1, .conditions = shifts};
    hepcl_job *job = NULL;
    hepcl_table *table = NULL;
    OK(hepcl_job_submit(queue, processor, input, &options, &job, &error));
    OK(hepcl_job_device_table(job, NULL, &table, &error));
    if (waits) OK(hepcl_job_wait(job, &error));
    hepcl_job_release(job);
    return table;
}

/* Runs two chained jobs on two queues, from a table that all threads read, with an interval that is
   added while other threads' jobs run. */
static void run_chain(const shared_objects *shared, hepcl_queue *const queues[2],
                      hepcl_processor *processor, uint32_t run)
{
    add_interval(shifts, "shift", run, (hepcl_column){"value", HEPCL_U32, &run});
    hepcl_table *middle = repeat_on_device(queues[0], processor, shared->ended_output, false),
                *result = NULL;
    const hepcl_job_options options = {
        .size = sizeof options, .conditions = shifts, .key = hepcl_conditions_key(run, 0)};
    OK(hepcl_run(queues[1], processor, middle, &options, &result, &error));
    EXPECT(hepcl_table_rows(result) == VALUES * VALUE * VALUE * VALUE);
    EXPECT(*(uint32_t *)hepcl_table_data(result, "value") == VALUE + run);
    hepcl_table_release(middle);
    hepcl_table_release(result);
}

static void *work(void *number)
{
    const uint32_t thread = *(const uint32_t *)number;
    const shared_objects *shared = &shared_by_context[thread % CONTEXTS];
    hepcl_queue *queues[2];
    for (size_t i = 0; i < 2; i++) OK(hepcl_queue_create(shared->context, &queues[i], &error));
    hepcl_processor *processor = new_repeater(shared->context);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        const uint32_t which = (thread + round) % SAMPLES, run = (thread / 2 + round) % RUNS;
        hepcl_table *result = run_sample(shared, queues[round % 2], which, run);
        EXPECT(same_bytes(result, expected[which][run]));
        hepcl_table_release(result);
        run_chain(shared, queues, processor, 1 + thread * ROUNDS + round);
        hepcl_context_get_counts(shared->context,
                                 &(hepcl_context_counts){.size = sizeof(hepcl_context_counts)});
        hepcl_trace_take(shared->context, &(hepcl_span){.size = sizeof(hepcl_span)});
    }
    hepcl_processor_release(processor);
    for (size_t i = 0; i < 2; i++) hepcl_queue_release(queues[i]);
    return NULL;
}

static shared_objects open_shared(hepcl_context_options options)
{
    shared_objects shared = {0};
    options.size = sizeof options;
    OK(hepcl_context_create(&options, &shared.context, &error));
    for (size_t i = 0; i < SAMPLES; i++)
        OK(hepcl_processor_create(shared.context, samples[i].settings, &shared.processors[i],
                                  &error));
    uint32_t values[VALUES];
    for (size_t i = 0; i < VALUES; i++) values[i] = VALUE;
    hepcl_queue *queue = NULL;
    hepcl_table *view = NULL;
    hepcl_processor *processor = new_repeater(shared.context);
    OK(hepcl_queue_create(shared.context, &queue, &error));
    OK(hepcl_table_view(&(hepcl_column){"value", HEPCL_U32, values}, 1, VALUES, &view, &error));
    shared.ended_output = repeat_on_device(queue, processor, view, true);
    hepcl_table_release(view);
    hepcl_queue_release(queue);
    hepcl_processor_release(processor);
    return shared;
}

static void close_shared(const shared_objects *shared)
{
    hepcl_table_release(shared->ended_output);
    for (size_t i = 0; i < SAMPLES; i++) hepcl_processor_release(shared->processors[i]);
    hepcl_context_release(shared->context);
}

static void work_out_expected(void)
{
    const shared_objects alone = open_shared((hepcl_context_options){0});
    hepcl_queue *queue = NULL;
    OK(hepcl_queue_create(alone.context, &queue, &error));
    for (size_t which = 0; which < SAMPLES; which++)
        for (uint32_t run = 0; run < RUNS; run++)
            expected[which][run] = run_sample(&alone, queue, which, run);
    EXPECT(!same_bytes(expected[SAMPLE_TRIPLET][0], expected[SAMPLE_TRIPLET][1]));
    hepcl_queue_release(queue);
    close_shared(&alone);
}

/* Each stream has workers of its own, and all share the chain and its context. */
static void *stream_files(void *chain)
{
    enum { FILES = 12 };
    const char *paths[FILES];
    for (size_t i = 0; i < FILES; i++) paths[i] = SOURCE_FOLDER "/tests/data/triplet/pixel.csv";
    const hepcl_stream_input input = {.files = paths, .file_count = FILES};
    hepcl_stream *stream = NULL;
    hepcl_results *first = NULL, *results = NULL;
    OK(hepcl_stream_create(
        chain, &(hepcl_stream_options){.size = sizeof(hepcl_stream_options), .batch_events = 2},
        &stream, &error));
    OK(hepcl_stream_start(stream, &input, 1, &error));
    OK(hepcl_stream_next(stream, &first, &error));
    for (size_t batch = 1; batch < FILES / 2; batch++) {
        OK(hepcl_stream_next(stream, &results, &error));
        EXPECT(same_bytes(hepcl_results_table(first, 0), hepcl_results_table(results, 0)));
        hepcl_results_release(results);
    }
    OK(hepcl_stream_start(stream, &input, 1, &error));
    OK(hepcl_stream_write(stream, (const char *[]){"/dev/null"}, 1, &error));
    hepcl_stream_release(stream);
    hepcl_results_release(first);
    return NULL;
}

static void run_streams_at_once(const char *device)
{
    hepcl_context *context = NULL;
    hepcl_chain *chain = NULL;
    const hepcl_context_options options = {.size = sizeof options, .device = device};
    OK(hepcl_context_create(&options, &context, &error));
    OK(hepcl_chain_create(&chain, &error));
    OK(hepcl_chain_add_step(
        chain,
        &(hepcl_step){.size = sizeof(hepcl_step), .settings = samples[SAMPLE_TRIPLET].settings},
        &error));
    OK(hepcl_chain_compile(chain, context, &error));
    pthread_t threads[2];
    for (size_t i = 0; i < HEPCL_LENGTH(threads); i++)
        EXPECT(!pthread_create(&threads[i], NULL, stream_files, chain));
    for (size_t i = 0; i < HEPCL_LENGTH(threads); i++) pthread_join(threads[i], NULL);
    hepcl_chain_release(chain);
    hepcl_context_release(context);
}

int main(void)
{
    setenv("POCL_DEVICES", "pthread pthread", 1);
    for (size_t i = 0; i < SAMPLES; i++) OK(sample_open(i, &samples[i], &error));
    for (uint32_t run = 0; run < RUNS; run++)
        for (size_t seeder = SAMPLE_TRIPLET; seeder <= SAMPLE_GBTS; seeder++)
            add_interval(samples[seeder].options.conditions, "beamSpot", run,
                         (hepcl_column){"beamPosX", HEPCL_F64, &(double){0.1 * run}});
    OK(hepcl_conditions_create(&shifts, &error));
    add_interval(shifts, "shift", 0, (hepcl_column){"value", HEPCL_U32, &(uint32_t){0}});
    work_out_expected();

    shared_by_context[0] = open_shared((hepcl_context_options){0});
    shared_by_context[1] = open_shared((hepcl_context_options){.waiting = HEPCL_WAIT_ASLEEP,
                                                               .conditions_limit = 1,
                                                               .pinned_limit = 100000,
                                                               .trace_limit = 1000});
    pthread_t threads[THREADS];
    uint32_t numbers[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        numbers[i] = i;
        EXPECT(!pthread_create(&threads[i], NULL, work, &numbers[i]));
    }
    for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);

    run_streams_at_once(NULL);
    run_streams_at_once("all");
    for (size_t i = 0; i < CONTEXTS; i++) close_shared(&shared_by_context[i]);
    for (size_t which = 0; which < SAMPLES; which++) {
        for (size_t run = 0; run < RUNS; run++) hepcl_table_release(expected[which][run]);
        sample_close(&samples[which]);
    }
    hepcl_conditions_release(shifts);
    printf("threads: %d threads on %d contexts agree with one\n", THREADS, CONTEXTS);
    return 0;
}
