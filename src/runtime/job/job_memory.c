/* Takes and gives back a job's device blocks, and checks that no kernel wrote past their ends. */
#include "base/checks.h"
#include "runtime/job/job.h"

#include <inttypes.h>
#include <stdlib.h>

static uint64_t whole_words(uint64_t bytes)
{
    return (bytes + 3) / 4 * 4;
}

hepcl_status job_take_block(hepcl_job *job, uint64_t size, hepcl_buffer **list,
                            const hepcl_buffer **out, hepcl_error *err)
{
    hepcl_context *context = job->context;
    const bool guarded = context->check_memory && size < UINT64_MAX / 2;
    hepcl_buffer *block = NULL;
    HEPCL_TRY(pool_take_device(&context->pool, job->queue->id,
                               guarded ? whole_words(size) + GUARD_BYTES : size, &block, err));
    block->next = *list;
    *list = block;
    *out = block;
    if (!guarded) return HEPCL_OK;
    block->size -= GUARD_BYTES; /* so that no check of sizes counts the guard as room */
    return job_fill(job, block, context->junk_byte * 0x01010101U, block->size + GUARD_BYTES, err);
}

hepcl_status job_read_guards(hepcl_job *job, hepcl_error *err)
{
    const hepcl_buffer *const lists[] = {job->scratch, job->attempt_blocks, job->shared_blocks};
    for (size_t i = 0; job->context->check_memory && i < HEPCL_LENGTH(lists); i++)
        for (const hepcl_buffer *block = lists[i]; block; block = block->next) {
            guard *added = calloc(1, sizeof *added);
            if (!added) return FAIL_HOST_MEMORY(err);
            added->next = job->guards;
            added->block_size = block->size;
            job->guards = added;
            HEPCL_TRY(
                job_read(job, block, added->block_size, GUARD_BYTES, added->bytes, false, err));
        }
    return HEPCL_OK;
}

hepcl_status job_check_guards(const hepcl_job *job, hepcl_error *err)
{
    for (const guard *copy = job->guards; copy; copy = copy->next)
        for (size_t i = 0; i < GUARD_BYTES; i++)
            if (copy->bytes[i] != job->context->junk_byte)
                return HEPCL_FAIL(err, HEPCL_E_DEVICE,
                                  "a kernel of %s wrote past the end of a block of %" PRIu64
                                  " bytes",
                                  job->algorithm->name, copy->block_size);
    return HEPCL_OK;
}

static void give_back(hepcl_job *job, hepcl_buffer **list)
{
    pool_give(&job->context->pool, *list, ANY_QUEUE);
    *list = NULL;
}

void job_free_attempt(hepcl_job *job)
{
    job_file_traced_commands(job);
    give_back(job, &job->scratch);
    give_back(job, &job->attempt_blocks);
    give_back(job, &job->report_staging);
    for (size_t i = 0; i < HEPCL_MAX_TABLES; i++) {
        give_back(job, &job->inputs[i].staging);
        give_back(job, &job->outputs[i].staging);
    }
    while (job->guards) {
        guard *first = job->guards;
        job->guards = first->next;
        free(first);
    }
}
