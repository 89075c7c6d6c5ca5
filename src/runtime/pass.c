/* What an algorithm's enqueue function can do. */
#include "runtime/pass.h"

#include "runtime/error.h"

#include <stdlib.h>

hepcl_status job_enqueue_kernels(hepcl_job *job, bool use_learnt_capacities, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = job->processor->algorithm;
    for (size_t i = 0; i < MAX_TABLES; i++) job->outputs[i].bound.buffer = NULL;
    hepcl_pass pass = {.job = job, .use_learnt_capacities = use_learnt_capacities, .err = err};
    HEPCL_TRY(algorithm->enqueue(&pass, job->processor->state, err));
    HEPCL_TRY(pass.status);
    for (size_t i = 0; i < algorithm->output_count; i++) {
        const job_output *output = &job->outputs[i];
        if ((output->to_host || output->to_device) && !output->bound.buffer)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s did not make its output %s",
                              algorithm->name, algorithm->outputs[i].name);
    }
    return HEPCL_OK;
}

/* An index that is out of range fails the pass and becomes 0. */
static size_t checked(hepcl_pass *pass, size_t index, size_t count, const char *what)
{
    if (index < count) return index;
    if (pass->status == HEPCL_OK)
        pass->status = HEPCL_FAIL(pass->err, HEPCL_E_ARGUMENT, "%s has no %s %zu",
                                  pass->job->processor->algorithm->name, what, index);
    return 0;
}

const hepcl_bound_table *hepcl_pass_input(hepcl_pass *pass, size_t index)
{
    index = checked(pass, index, pass->job->processor->algorithm->input_count, "input");
    return &pass->job->inputs[index].bound;
}

const hepcl_bound_table *hepcl_pass_output(hepcl_pass *pass, size_t index, uint32_t capacity)
{
    index = checked(pass, index, pass->job->processor->algorithm->output_count, "output");
    if (pass->status == HEPCL_OK)
        pass->status = job_allocate_output(pass->job, index, capacity, pass->err);
    return &pass->job->outputs[index].bound;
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
    if (pass->status == HEPCL_OK) pass->status = job_fill(pass->job, block, 0, 0, bytes, pass->err);
    return block;
}

hepcl_payload *const *hepcl_pass_records(const hepcl_pass *pass)
{
    return pass->job->records->payloads;
}

hepcl_status pass_keep_pin(hepcl_pass *pass, hepcl_status status, cache_pin *pin)
{
    hepcl_job *job = pass->job;
    cache_pin *pins = realloc(job->pins, (job->pin_count + 1) * sizeof *pins);
    if (pins) job->pins = pins;
    if (!pins && status == HEPCL_OK) status = FAIL_HOST_MEMORY(pass->err);
    if (status == HEPCL_OK) pins[job->pin_count++] = *pin;
    else cache_unpin(job->context, pin);
    return status;
}

const hepcl_buffer *hepcl_pass_upload(hepcl_pass *pass, hepcl_payload *payload)
{
    if (pass->status != HEPCL_OK) return NULL;
    cache_pin pin = {0};
    const hepcl_status status =
        payload ? upload_acquire(pass->job->queue, payload, &pin, pass->err)
                : HEPCL_FAIL(pass->err, HEPCL_E_ARGUMENT, "hepcl_pass_upload: payload is null");
    pass->status = pass_keep_pin(pass, status, &pin);
    return pass->status == HEPCL_OK ? pin.slot->block : NULL;
}

uint64_t hepcl_pass_max_work(const hepcl_pass *pass)
{
    return pass->job->max_work;
}

static hepcl_status launch(hepcl_queue *queue, const hepcl_kernel *kernel, const size_t groups[2],
                           const hepcl_argument *arguments, size_t count, hepcl_error *err)
{
    const opencl_api *cl = queue->context->cl;
    cl_kernel handle = NULL;
    HEPCL_TRY(queue_kernel(queue, kernel, &handle, err));
    for (cl_uint i = 0; i < count; i++) {
        const hepcl_argument *argument = &arguments[i];
        cl_mem buffer = argument->buffer ? argument->buffer->handle : NULL;
        HEPCL_TRY(argument->size
                      ? OPENCL(cl, err, SetKernelArg, handle, i, argument->size, argument->value)
                      : OPENCL(cl, err, SetKernelArg, handle, i, sizeof(cl_mem), &buffer));
    }
    const size_t local[] = {kernel->program->group_size, 1};
    const size_t global[] = {groups[0] * local[0], groups[1]};
    return OPENCL(cl, err, EnqueueNDRangeKernel, queue->handle, handle, 2, NULL, global, local, 0,
                  NULL, NULL);
}

void hepcl_pass_launch(hepcl_pass *pass, const hepcl_kernel *kernel, size_t groups, size_t layers,
                       const hepcl_argument *arguments, size_t count)
{
    if (pass->status != HEPCL_OK || !groups || !layers) return;
    pass->status =
        launch(pass->job->queue, kernel, (size_t[]){groups, layers}, arguments, count, pass->err);
    if (pass->status != HEPCL_OK && pass->err)
        hepcl_error_set(pass->err, pass->status, "kernel %s: %s", kernel->name, pass->err->message);
}

void hepcl_pass_scan(hepcl_pass *pass, const hepcl_buffer *words, uint32_t first, uint32_t count)
{
    /* Every group sums the tiles before its own, so there must be few tiles. */
    enum { MAX_TILES = 1024 };
    const hepcl_processor *processor = pass->job->processor;
    if ((first % 4 || count % 4) && pass->status == HEPCL_OK)
        pass->status = HEPCL_FAIL(pass->err, HEPCL_E_ARGUMENT,
                                  "a scan's start and length must be multiples of 4");
    const uint32_t first_quad = first / 4, quads = count / 4;
    uint32_t tile = processor->context->shape == HEPCL_SHAPE_GPU ? 256 : 4096;
    while (quads / tile >= MAX_TILES) tile *= 2;
    const size_t tiles = (quads + tile - 1) / tile;
    const hepcl_buffer *sums = hepcl_pass_scratch(pass, MAX_TILES * sizeof(uint32_t));
    const hepcl_argument arguments[] = {HEPCL_BUFFER(words), HEPCL_VALUE(first_quad),
                                        HEPCL_VALUE(quads), HEPCL_VALUE(tile), HEPCL_BUFFER(sums)};
    /* Nobody needs the sum of the last tile. */
    hepcl_pass_launch(pass, processor->scan_sum_tiles, tiles ? tiles - 1 : 0, 1, arguments,
                      HEPCL_LENGTH(arguments));
    hepcl_pass_launch(pass, processor->scan_tiles, tiles, 1, arguments, HEPCL_LENGTH(arguments));
}
