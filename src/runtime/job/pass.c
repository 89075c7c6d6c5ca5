/* The hepcl_pass functions, with which an algorithm's enqueue function gets its tables and memory
   and launches its kernels. */
#include "runtime/job/pass.h"

#include "base/array.h"
#include "base/checks.h"
#include "runtime/job/uploads.h"

#include <stdlib.h>

hepcl_status job_enqueue_kernels(hepcl_job *job, bool use_learnt_capacities, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = job->algorithm;
    for (size_t i = 0; i < HEPCL_MAX_TABLES; i++) job->outputs[i].bound.buffer = NULL;
    hepcl_pass pass = {.job = job, .use_learnt_capacities = use_learnt_capacities, .err = err};
    HEPCL_TRY(algorithm->enqueue(&pass, job->processor->state, err));
    HEPCL_TRY(pass.status);
    for (size_t i = 0; i < algorithm->output_count; i++) {
        const job_output *output = &job->outputs[i];
        if (output->is_wanted && !output->bound.buffer)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s did not make its output %s",
                              algorithm->name, algorithm->outputs[i].name);
    }
    return job_open(job, NULL, 0, err);
}

/* Returns the index. One that is out of range fails the pass and becomes 0, so that the caller can
   still return something valid. */
static size_t checked(hepcl_pass *pass, size_t index, size_t count, const char *what)
{
    if (index < count) return index;
    if (pass->status == HEPCL_OK)
        pass->status = HEPCL_FAIL(pass->err, HEPCL_E_ARGUMENT, "%s has no %s %zu",
                                  pass->job->algorithm->name, what, index);
    return 0;
}

const hepcl_bound_table *hepcl_pass_input(hepcl_pass *pass, size_t index)
{
    index = checked(pass, index, pass->job->algorithm->input_count, "input");
    return &pass->job->inputs[index].bound;
}

bool hepcl_pass_wants(hepcl_pass *pass, size_t index)
{
    index = checked(pass, index, pass->job->algorithm->output_count, "output");
    return pass->job->outputs[index].is_wanted;
}

static const hepcl_bound_table *make_output(hepcl_pass *pass, size_t index, uint32_t capacity,
                                            bool may_stream)
{
    index = checked(pass, index, pass->job->algorithm->output_count, "output");
    if (pass->status == HEPCL_OK)
        pass->status = job_allocate_output(pass->job, index, capacity, may_stream, pass->err);
    return &pass->job->outputs[index].bound;
}

const hepcl_bound_table *hepcl_pass_output(hepcl_pass *pass, size_t index, uint32_t capacity)
{
    return make_output(pass, index, capacity, false);
}

const hepcl_bound_table *hepcl_pass_streamed_output(hepcl_pass *pass, size_t index,
                                                    uint32_t capacity)
{
    return make_output(pass, index, capacity, true);
}

const hepcl_buffer *hepcl_pass_report(hepcl_pass *pass)
{
    return pass->job->report_block;
}

uint32_t hepcl_pass_capacity(hepcl_pass *pass, size_t index, uint64_t first_guess)
{
    index = checked(pass, index, HEPCL_MAX_CAPACITIES, "capacity");
    const uint32_t needed = pass->job->capacities[index];
    const uint32_t learnt =
        pass->use_learnt_capacities ? pass->job->processor->family->capacities[index] : 0;
    uint32_t capacity = first_guess < UINT32_MAX ? (uint32_t)first_guess : UINT32_MAX - 1;
    if (needed > capacity) capacity = needed;
    return learnt > capacity ? learnt : capacity;
}

const hepcl_buffer *hepcl_pass_scratch(hepcl_pass *pass, uint64_t bytes)
{
    const hepcl_buffer *block = NULL;
    if (pass->status == HEPCL_OK)
        pass->status = job_take_block(pass->job, bytes, &pass->job->scratch, &block, pass->err);
    return block;
}

const hepcl_buffer *hepcl_pass_zeroed(hepcl_pass *pass, uint64_t bytes)
{
    bytes = (bytes + 3) / 4 * 4;
    const hepcl_buffer *block = hepcl_pass_scratch(pass, bytes);
    if (pass->status == HEPCL_OK) pass->status = job_open(pass->job, block, bytes, pass->err);
    return block;
}

hepcl_payload *const *hepcl_pass_payloads(const hepcl_pass *pass)
{
    return pass->job->records->payloads;
}

hepcl_status pass_keep_pin(hepcl_pass *pass, hepcl_status status, cache_pin *pin)
{
    hepcl_job *job = pass->job;
    if (status == HEPCL_OK)
        status = ARRAY_RESERVE(job->pins, job->pin_capacity, job->pin_count + 1, pass->err);
    if (status == HEPCL_OK) job->pins[job->pin_count++] = *pin;
    else cache_unpin(&job->context->cache, pin);
    return status;
}

const hepcl_buffer *hepcl_pass_upload(hepcl_pass *pass, hepcl_payload *payload)
{
    if (pass->status != HEPCL_OK) return NULL;
    cache_pin pin = {0};
    const uint64_t start = trace_now(&pass->job->context->trace);
    const hepcl_status status =
        payload ? upload_acquire(pass->job->queue, payload, &pin, pass->err)
                : HEPCL_FAIL(pass->err, HEPCL_E_ARGUMENT, "hepcl_pass_upload: payload is null");
    if (status == HEPCL_OK && pin.started_fill)
        job_trace_command(pass->job, "conditions", hepcl_payload_table(payload)->bytes, start,
                          *pin.fill.at);
    pass->status = pass_keep_pin(pass, status, &pin);
    return pass->status == HEPCL_OK ? pin.slot->block : NULL;
}

const hepcl_bound_table *hepcl_pass_record(hepcl_pass *pass, size_t index)
{
    static const hepcl_bound_table absent;
    hepcl_job *job = pass->job;
    index = checked(pass, index, job->algorithm->record_count, "record");
    if (pass->status != HEPCL_OK || !job->records->payloads[index]) return &absent;
    if (!job->bound_records)
        job->bound_records = calloc(job->algorithm->record_count, sizeof absent);
    if (!job->bound_records) {
        pass->status = FAIL_HOST_MEMORY(pass->err);
        return &absent;
    }
    const hepcl_record_spec *spec = &job->algorithm->records[index];
    hepcl_payload *payload = job->records->payloads[index];
    hepcl_bound_table *bound = &job->bound_records[index];
    job_bind_columns(spec->columns, spec->column_count, hepcl_payload_table(payload), bound);
    bound->buffer = hepcl_pass_upload(pass, payload);
    return bound;
}

uint64_t hepcl_pass_max_work(const hepcl_pass *pass)
{
    return pass->job->max_work;
}

size_t hepcl_pass_busy_jobs(const hepcl_pass *pass)
{
    return pass->job->context->busy_jobs;
}

void hepcl_pass_launch(hepcl_pass *pass, const hepcl_kernel *kernel, size_t groups, size_t layers,
                       const hepcl_argument *arguments, size_t count)
{
    if (pass->status == HEPCL_OK) pass->status = job_open(pass->job, NULL, 0, pass->err);
    if (pass->status == HEPCL_OK)
        pass->status = job_launch(pass->job, kernel, groups, layers, arguments, count, pass->err);
}

void hepcl_pass_scan(hepcl_pass *pass, const hepcl_buffer *words, uint32_t first, uint32_t count)
{
    /* Every group adds up the sums of all tiles before its own, so there must be few tiles. */
    enum { MAX_TILES = 1024 };
    if (pass->status != HEPCL_OK || !count) return;
    const uint64_t end = (uint64_t)first + count;
    if (!words || end > UINT32_MAX || end * sizeof(uint32_t) > words->size) {
        pass->status = HEPCL_FAIL(pass->err, HEPCL_E_ARGUMENT,
                                  "a scan of %u words from word %u passes the end of its buffer",
                                  count, first);
        return;
    }
    const uint32_t range[] = {first, (uint32_t)end}, quads = (range[1] - 1) / 4 + 1 - first / 4;
    uint32_t tile = pass->job->context->shape == HEPCL_SHAPE_GPU ? 256 : 4096;
    while (quads / tile >= MAX_TILES) tile *= 2;
    const size_t tiles = (quads + tile - 1) / tile;
    const hepcl_buffer *sums = hepcl_pass_scratch(pass, MAX_TILES * sizeof(uint32_t));
    const hepcl_argument arguments[] = {HEPCL_BUFFER(words), HEPCL_VALUE(range), HEPCL_VALUE(tile),
                                        HEPCL_BUFFER(sums)};
    const runtime_kernels *kernels = &pass->job->processor->kernels;
    /* The last tile is left out of the sums, since no tile comes after it. */
    hepcl_pass_launch(pass, kernels->scan_sum_tiles, tiles - 1, 1, arguments,
                      HEPCL_LENGTH(arguments));
    hepcl_pass_launch(pass, kernels->scan_tiles, tiles, 1, arguments, HEPCL_LENGTH(arguments));
}
