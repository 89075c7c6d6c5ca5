/* Runs an algorithm on its workloads with the batches and queues of a stream, from pinned tables,
   so that nothing but the device and its driver is timed. */
#include "device_tuning/trial.h"

#include "base/clock.h"
#include "stream/load.h"

#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_INPUTS = 2, MOST_QUEUES = 96 };
#define BATCH_SAMPLE_SECONDS 0.015
#define LONE_SAMPLE_SECONDS 0.004

/* The inputs of a job. Its events are the workload's in turn. */
typedef struct job_tables {
    hepcl_table *inputs[MOST_INPUTS];
} job_tables;

typedef struct compiled_workload {
    hepcl_chain *chain;
    job_tables lone, batches[WORKLOAD_EVENTS]; /* batch n starts with event n */
    size_t batch_events, queue_count;
} compiled_workload;

struct trial {
    hepcl_context *context;
    const workloads *work;
    compiled_workload compiled[MOST_WORKLOADS];
    hepcl_queue *queues[MOST_QUEUES];
};

static const hepcl_table *table_of(const workloads *work, size_t event, size_t input)
{
    const known_case *simulated = &work->events[event % WORKLOAD_EVENTS];
    return hepcl_payload_table(input ? simulated->second_input : simulated->event);
}

/* Copies so many events into one table, with the columns that the chain takes. */
static hepcl_status join_events(const workloads *work, const hepcl_chain *chain, size_t input,
                                size_t first, size_t events, hepcl_table **out, hepcl_error *err)
{
    uint32_t offsets[MOST_BATCH_EVENTS + 1] = {0};
    for (size_t i = 0; i < events; i++)
        offsets[i + 1] = offsets[i] + (uint32_t)hepcl_table_rows(table_of(work, first + i, input));
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    size_t count = 0;
    for (; hepcl_table_column(table_of(work, 0, input), count); count++)
        columns[count] = *hepcl_table_column(table_of(work, 0, input), count);
    hepcl_table *joined = NULL;
    HEPCL_TRY(hepcl_table_create(NULL, columns, count, offsets[events], events, &joined, err));
    for (size_t i = 0; i < events; i++)
        for (size_t k = 0; k < count; k++) {
            const hepcl_column *from = hepcl_table_column(table_of(work, first + i, input), k);
            memcpy((char *)hepcl_table_data(joined, from->name) + offsets[i] * from->stride,
                   from->data, (offsets[i + 1] - offsets[i]) * from->stride);
        }
    hepcl_status status = hepcl_table_set_events(joined, offsets, events, err);
    if (status == HEPCL_OK)
        status = hepcl_table_copy(hepcl_chain_context(chain), joined,
                                  hepcl_chain_input(chain, input), out, err);
    hepcl_table_release(joined);
    return status;
}

static hepcl_status make_tables(const workloads *work, const hepcl_chain *chain, size_t first,
                                size_t events, job_tables *out, hepcl_error *err)
{
    for (size_t input = 0; input < MOST_INPUTS && hepcl_chain_input(chain, input); input++)
        HEPCL_TRY(join_events(work, chain, input, first, events, &out->inputs[input], err));
    return HEPCL_OK;
}

static size_t from_one_to(uint64_t most, uint64_t wanted)
{
    return wanted < 1 ? 1 : wanted > most ? most : wanted;
}

static hepcl_status compile_workload(trial *tried, size_t index, hepcl_error *err)
{
    const workloads *work = tried->work;
    compiled_workload *made = &tried->compiled[index];
    const hepcl_step step = {.size = sizeof step,
                             .settings = work->settings[index],
                             .conditions = work->events->conditions};
    HEPCL_TRY(hepcl_chain_create(&made->chain, err));
    HEPCL_TRY(hepcl_chain_add_step(made->chain, &step, err));
    HEPCL_TRY(hepcl_chain_compile(made->chain, tried->context, err));

    const load limits = choose_load(made->chain, &(hepcl_stream_options){0});
    size_t rows = hepcl_table_rows(table_of(work, 0, 0));
    if (work->events->second_input) rows += hepcl_table_rows(table_of(work, 0, 1));
    made->batch_events = from_one_to(limits.batch_events, limits.batch_rows / rows);
    made->queue_count = from_one_to(from_one_to(MOST_QUEUES, limits.queues),
                                    limits.rows_in_flight / (rows * made->batch_events));
    for (size_t i = 0; i < made->queue_count; i++)
        if (!tried->queues[i])
            HEPCL_TRY(hepcl_queue_create(tried->context, &tried->queues[i], err));
    return make_tables(work, made->chain, 0, 1, &made->lone, err);
}

hepcl_status trial_open(hepcl_context *context, const workloads *work, const size_choice *choice,
                        trial **out, hepcl_error *err)
{
    trial *made = *out = calloc(1, sizeof *made);
    char text[2048] = "";
    FILE *words = made ? fmemopen(text, sizeof text, "w") : NULL;
    if (!words) return FAIL_HOST_MEMORY(err);
    print_choice(words, work->algorithm, choice, ' ');
    fclose(words);
    made->context = context;
    made->work = work;
    HEPCL_TRY(hepcl_context_set_tuning(context, text, err));
    for (size_t i = 0; i < work->count; i++) HEPCL_TRY(compile_workload(made, i, err));
    return HEPCL_OK;
}

void trial_close(trial *closed)
{
    if (!closed) return;
    for (compiled_workload *made = closed->compiled; made < closed->compiled + MOST_WORKLOADS;
         made++) {
        for (size_t input = 0; input < MOST_INPUTS; input++) {
            hepcl_table_release(made->lone.inputs[input]);
            for (size_t i = 0; i < WORKLOAD_EVENTS; i++)
                hepcl_table_release(made->batches[i].inputs[input]);
        }
        hepcl_chain_release(made->chain);
    }
    for (size_t i = 0; i < MOST_QUEUES; i++) hepcl_queue_release(closed->queues[i]);
    free(closed);
}

size_t trial_batch_events(const trial *tried)
{
    return tried->compiled->batch_events;
}

/* Without outputs, the job gives the first. */
static hepcl_status submit(hepcl_queue *queue, hepcl_chain *chain, const job_tables *tables,
                           const hepcl_output *outputs, size_t output_count, hepcl_chain_job **out,
                           hepcl_error *err)
{
    hepcl_job_options options = {
        .size = sizeof options, .outputs = outputs, .output_count = output_count};
    hepcl_input second = {0};
    if (tables->inputs[1]) {
        second = (hepcl_input){hepcl_chain_input(chain, 1)->name, tables->inputs[1]};
        options.inputs = &second, options.input_count = 1;
    }
    return hepcl_chain_submit(queue, chain, tables->inputs[0], &options, out, err);
}

static uint64_t hash_of_event(const hepcl_table *table, size_t event, uint64_t hash)
{
    const uint32_t *offsets = hepcl_table_offsets(table) + event;
    const hepcl_column *column = NULL;
    for (size_t i = 0; (column = hepcl_table_column(table, i)); i++)
        hash = XXH3_64bits_withSeed((const char *)column->data + offsets[0] * column->stride,
                                    (offsets[1] - offsets[0]) * column->stride, hash);
    return hash;
}

hepcl_status trial_run_all_outputs(trial *tried, uint64_t *hash, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = tried->work->algorithm;
    hepcl_output outputs[HEPCL_MAX_TABLES];
    for (size_t i = 0; i < algorithm->output_count; i++)
        outputs[i] = (hepcl_output){.name = algorithm->outputs[i].name};
    hepcl_status status = HEPCL_OK;
    for (size_t index = 0; status == HEPCL_OK && index < tried->work->count; index++) {
        const compiled_workload *made = &tried->compiled[index];
        hepcl_chain_job *job = NULL;
        status = submit(tried->queues[0], made->chain, &made->lone, outputs,
                        algorithm->output_count, &job, err);
        for (size_t i = 0; status == HEPCL_OK && i < algorithm->output_count; i++) {
            hepcl_table *result = NULL;
            status = hepcl_chain_job_result(job, outputs[i].name, &result, err);
            if (status == HEPCL_OK) *hash = hash_of_event(result, 0, *hash);
            hepcl_table_release(result);
        }
        hepcl_chain_job_release(job);
    }
    return status;
}

/* Notes the hash of each simulated event's result, or holds the result to the one noted. */
static hepcl_status note_results(const hepcl_table *result, size_t first_event,
                                 uint64_t hashes[WORKLOAD_EVENTS], hepcl_error *err)
{
    for (size_t i = 0; i < hepcl_table_events(result); i++) {
        const uint64_t hash = hash_of_event(result, i, 0);
        uint64_t *noted = &hashes[(first_event + i) % WORKLOAD_EVENTS];
        if (*noted && *noted != hash)
            return HEPCL_FAIL(err, HEPCL_E_DEVICE, "an event gives other bytes from run to run");
        *noted = hash;
    }
    return HEPCL_OK;
}

/* Keeps the queues full until `seconds` have passed, with at least a job for each queue and for
   each batch. `hashes` may be null. */
static hepcl_status run_batches(const trial *tried, const compiled_workload *made, double seconds,
                                uint64_t *hashes, double *seconds_an_event, hepcl_error *err)
{
    hepcl_chain_job *jobs[MOST_QUEUES] = {0};
    const size_t queues = made->queue_count;
    const double start = seconds_now();
    hepcl_status status = HEPCL_OK;
    size_t started = 0, ended = 0;
    for (;; ended++) {
        while (status == HEPCL_OK && started < ended + queues &&
               (started < queues || started < WORKLOAD_EVENTS || seconds_now() < start + seconds)) {
            status = submit(tried->queues[started % queues], made->chain,
                            &made->batches[started % WORKLOAD_EVENTS], NULL, 0,
                            &jobs[started % queues], err);
            started++;
        }
        if (ended == started) break;
        hepcl_table *result = NULL;
        if (status == HEPCL_OK)
            status = hepcl_chain_job_result(jobs[ended % queues], NULL, &result, err);
        if (status == HEPCL_OK && hashes) status = note_results(result, ended, hashes, err);
        hepcl_table_release(result);
        hepcl_chain_job_release(jobs[ended % queues]);
    }
    *seconds_an_event = (seconds_now() - start) / (double)(ended * made->batch_events);
    return status;
}

static hepcl_status run_lone_event(const trial *tried, const compiled_workload *made,
                                   uint64_t *hashes, hepcl_error *err)
{
    hepcl_chain_job *job = NULL;
    hepcl_table *result = NULL;
    hepcl_status status = submit(tried->queues[0], made->chain, &made->lone, NULL, 0, &job, err);
    if (status == HEPCL_OK) status = hepcl_chain_job_result(job, NULL, &result, err);
    if (status == HEPCL_OK && hashes) status = note_results(result, 0, hashes, err);
    hepcl_table_release(result);
    hepcl_chain_job_release(job);
    return status;
}

/* Whatever disturbs a run makes it longer, so the shortest is taken. */
static hepcl_status time_lone_event(const trial *tried, const compiled_workload *made,
                                    double *shortest, hepcl_error *err)
{
    *shortest = INFINITY;
    double before = seconds_now();
    for (const double end = before + LONE_SAMPLE_SECONDS; before < end;) {
        HEPCL_TRY(run_lone_event(tried, made, NULL, err));
        const double after = seconds_now();
        *shortest = fmin(*shortest, after - before);
        before = after;
    }
    return HEPCL_OK;
}

hepcl_status trial_check(trial *tried, uint64_t *hash, hepcl_error *err)
{
    *hash = 0;
    HEPCL_TRY(trial_run_all_outputs(tried, hash, err));
    for (size_t index = 0; index < tried->work->count; index++) {
        compiled_workload *made = &tried->compiled[index];
        for (size_t i = 0; i < WORKLOAD_EVENTS; i++)
            HEPCL_TRY(make_tables(tried->work, made->chain, i, made->batch_events,
                                  &made->batches[i], err));
        uint64_t hashes[WORKLOAD_EVENTS] = {0};
        double seconds = 0;
        HEPCL_TRY(run_batches(tried, made, BATCH_SAMPLE_SECONDS, hashes, &seconds, err));
        HEPCL_TRY(run_lone_event(tried, made, hashes, err));
        *hash = XXH64(hashes, sizeof hashes, *hash);
    }
    return HEPCL_OK;
}

hepcl_status trial_time(trial *tried, event_times *out, hepcl_error *err)
{
    const double weight = 1 / (double)tried->work->count;
    *out = (event_times){1, 1};
    for (size_t index = 0; index < tried->work->count; index++) {
        const compiled_workload *made = &tried->compiled[index];
        event_times times = {0};
        HEPCL_TRY(run_batches(tried, made, BATCH_SAMPLE_SECONDS, NULL, &times.in_batches, err));
        HEPCL_TRY(time_lone_event(tried, made, &times.alone, err));
        out->in_batches *= pow(times.in_batches, weight);
        out->alone *= pow(times.alone, weight);
    }
    return HEPCL_OK;
}
