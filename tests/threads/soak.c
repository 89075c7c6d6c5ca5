/* hepcl-soak [JOBS] runs small jobs from four threads on one context, with conditions that keep
   changing. Jobs with equal conditions must give equal bytes, and memory must stay flat. The
   checksum is the same on every device. */
#include "support/samples.h"

#include <hepcl/hepcl.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 4, JOBS_AN_INTERVAL = 24, STAGES = 10 };
/* After JOBS_TO_SETTLE jobs, the caches of payloads and of processors' variants are full. */
enum { JOBS_TO_SETTLE = 20000, SPARE_BYTES = 4 << 20 };

static _Thread_local hepcl_error error;

static void expect(bool holds, const char *message)
{
    if (holds) return;
    fprintf(stderr, "soak: %s\n", message);
    _Exit(1);
}

#define OK(call) expect((call) == HEPCL_OK, error.message)

static sample samples[SAMPLES];
static hepcl_context *context;
static hepcl_processor *processors[SAMPLES];
static uint64_t jobs;
static atomic_uint_least64_t next_job, checksum;
static atomic_uint_least64_t (*last_hashes)[SAMPLES]; /* by interval */
static uint64_t resident_bytes[STAGES + 1];

static hepcl_payload *payload_of(const hepcl_column *columns, size_t count, size_t rows)
{
    hepcl_table *view = NULL;
    hepcl_payload *payload = NULL;
    OK(hepcl_table_view(columns, count, rows, &view, &error));
    OK(hepcl_payload_create(view, &payload, &error));
    hepcl_table_release(view);
    return payload;
}

/* Returns a payload that differs in each interval: a beam spot for the tracking algorithms,
   and a response for MAHI. Other records get null. */
static hepcl_payload *changed_payload(const char *record, const hepcl_payload *base,
                                      uint64_t interval)
{
    if (!strcmp(record, "beamSpot"))
        return payload_of(
            &(hepcl_column){"beamPosX", HEPCL_F64, &(double){0x1p-16 * (double)interval}}, 1, 1);
    if (strcmp(record, "respCorrs") != 0) return NULL;
    const hepcl_table *table = hepcl_payload_table(base);
    float factors[64];
    expect(hepcl_table_rows(table) <= HEPCL_LENGTH(factors), "too many channels");
    for (size_t i = 0; i < HEPCL_LENGTH(factors); i++)
        factors[i] = 1 + 0x1p-16F * (float)(interval + i);
    const hepcl_column columns[] = {*hepcl_table_find(table, "id"),
                                    {"respCorr", HEPCL_F32, factors}};
    return payload_of(columns, 2, hepcl_table_rows(table));
}

static hepcl_conditions *conditions_for(size_t which, uint64_t interval)
{
    const hepcl_algorithm *algorithm = hepcl_settings_algorithm(samples[which].settings);
    hepcl_conditions *conditions = NULL;
    OK(hepcl_conditions_create(&conditions, &error));
    for (size_t i = 0; i < algorithm->record_count; i++) {
        const char *record = algorithm->records[i].name;
        hepcl_payload *base = NULL;
        hepcl_conditions_find(samples[which].options.conditions, record, 0, &base, NULL);
        hepcl_payload *changed = changed_payload(record, base, interval);
        if (changed || base)
            OK(hepcl_conditions_add(conditions, record, 0, HEPCL_UNTIL_NEXT,
                                    changed ? changed : base, &error));
        hepcl_payload_release(changed);
        hepcl_payload_release(base);
    }
    return conditions;
}

static void run_job(hepcl_queue *queue, uint64_t job)
{
    const uint64_t which = job % SAMPLES, interval = job / JOBS_AN_INTERVAL;
    hepcl_job_options options = samples[which].options;
    options.conditions = conditions_for(which, interval);
    hepcl_table *result = NULL;
    hepcl_payload *copy = NULL;
    OK(hepcl_run(queue, processors[which], samples[which].input, &options, &result, &error));
    expect(hepcl_table_rows(result), "a job gave no row");
    OK(hepcl_payload_create(result, &copy, &error));
    const uint64_t hash = hepcl_payload_identity(copy).low,
                   earlier = atomic_exchange(&last_hashes[interval][which], hash);
    expect(!earlier || earlier == hash, "equal jobs gave different bytes");
    checksum += hash;
    hepcl_payload_release(copy);
    hepcl_table_release(result);
    hepcl_conditions_release(options.conditions);
}

static void report(uint64_t done)
{
    char text[256] = "", *resident = NULL;
    FILE *file = fopen("/proc/self/statm", "re");
    expect(file && fgets(text, sizeof text, file) && !fclose(file), "cannot read /proc/self/statm");
    strtoull(text, &resident, 10);
    const uint64_t bytes = strtoull(resident, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
    resident_bytes[done * STAGES / jobs] = bytes;
    hepcl_context_counts counts = {.size = sizeof counts};
    hepcl_context_get_counts(context, &counts);
    printf("%9" PRIu64 " %12.1f %10.1f %10.1f %9" PRIu64 " %9" PRIu64 "\n", done,
           (double)bytes / 0x1p20, (double)counts.device_bytes / 0x1p20,
           (double)counts.pinned_bytes / 0x1p20, counts.uploads, counts.evictions);
    fflush(stdout);
}

static void *work(void *unused)
{
    hepcl_queue *queue = NULL;
    OK(hepcl_queue_create(context, &queue, &error));
    for (uint64_t job = 0; (job = next_job++) < jobs;) {
        run_job(queue, job);
        if ((job + 1) % (jobs / STAGES) == 0) report(job + 1);
    }
    hepcl_queue_release(queue);
    return unused;
}

static void expect_flat_memory(void)
{
    const uint64_t settled = (JOBS_TO_SETTLE * (uint64_t)STAGES + jobs - 1) / jobs;
    for (uint64_t stage = settled; stage <= STAGES; stage++)
        expect(resident_bytes[stage] <= resident_bytes[settled] + SPARE_BYTES, "memory grows");
}

int main(int argc, char **argv)
{
    jobs = argc > 1 ? strtoull(argv[1], NULL, 10) : 100000;
    expect(jobs && jobs % STAGES == 0, "the number of jobs must be a multiple of 10");
    last_hashes = calloc(jobs / JOBS_AN_INTERVAL + 1, sizeof *last_hashes);
    const hepcl_context_options options = {.size = sizeof options, .conditions_limit = 1 << 20};
    OK(hepcl_context_create(&options, &context, &error));
    for (size_t i = 0; i < SAMPLES; i++) {
        OK(sample_open(i, &samples[i], &error));
        OK(hepcl_processor_create(context, samples[i].settings, &processors[i], &error));
    }
    printf("%s\n%9s %12s %10s %10s %9s %9s\n", hepcl_context_device(context)->name, "jobs",
           "resident MiB", "device MiB", "pinned MiB", "uploads", "evictions");
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        expect(!pthread_create(&threads[i], NULL, work, NULL), "no thread");
    for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    printf("checksum %016" PRIx64 "\n", (uint64_t)checksum);
    expect_flat_memory();
    for (size_t i = 0; i < SAMPLES; i++) {
        hepcl_processor_release(processors[i]);
        sample_close(&samples[i]);
    }
    hepcl_context_release(context);
    free(last_hashes);
    return 0;
}
