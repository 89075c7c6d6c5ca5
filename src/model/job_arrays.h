/* Lays the arrays of a job out in two buffers, which saves kernel arguments and commands. libhepcl
   links no objects of this folder, so it is inline. */
#ifndef HEPCL_MODEL_JOB_ARRAYS_H
#define HEPCL_MODEL_JOB_ARRAYS_H

#include <hepcl/algorithm.h>

typedef struct job_buffers {
    const hepcl_buffer *zeroed, *scratch;
} job_buffers;

/* The first `zeroed_count` arrays go into the zeroed buffer, whose words can be counted in 32 bits.
   `starts` gets each array's place in its buffer, in units of `alignment` bytes. */
static inline hepcl_status allocate_arrays(hepcl_pass *pass, const uint64_t *bytes, size_t count,
                                           size_t zeroed_count, uint32_t alignment,
                                           uint32_t *starts, job_buffers *out, hepcl_error *err)
{
    uint64_t units[2] = {0};
    for (size_t array = 0; array < count; array++) {
        uint64_t *used = &units[array >= zeroed_count];
        starts[array] = (uint32_t)*used;
        *used += bytes[array] / alignment + 1;
    }
    if (units[0] > UINT32_MAX / alignment * sizeof(uint32_t) || units[1] > UINT32_MAX)
        return HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of device memory: the job is too large");
    out->scratch = hepcl_pass_scratch(pass, units[1] * alignment);
    out->zeroed = hepcl_pass_zeroed(pass, units[0] * alignment);
    return HEPCL_OK;
}

#endif
