/* Judges a device by what its driver says, and by a trial where that promises too little. */
#include "validation/caveat.h"

#include "base/drivers.h"
#include "validation/arithmetic.h"

const char *device_caveat(const hepcl_device *device, const hepcl_context_options *options)
{
    if (cuts_loops(device)) return CUTS_LOOPS_CAVEAT;
    if (device->rounds_correctly) return NULL;
    /* The trial has a context to itself, so that it stays out of the caller's limits and counts. */
    const hepcl_context_options trial = {
        .size = sizeof trial, .device = options->device, .threads = options->threads};
    hepcl_context *context = NULL;
    hepcl_queue *queue = NULL;
    operation_check checks[OPERATIONS];
    const bool is_checked = hepcl_context_create(&trial, &context, NULL) == HEPCL_OK &&
                            hepcl_queue_create(context, &queue, NULL) == HEPCL_OK &&
                            check_arithmetic(context, queue, checks, NULL) == HEPCL_OK;
    hepcl_queue_release(queue);
    hepcl_context_release(context);
    if (!is_checked) return "does not promise correct rounding, and fails 'hepcl selftest'";
    for (size_t i = 0; i < OPERATIONS; i++)
        if (checks[i].wrong)
            return "does not round correctly, so its results may differ a little from those of "
                   "other devices; 'hepcl selftest' shows where";
    return NULL;
}
