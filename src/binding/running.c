#include "binding/binding.h"
#include "util/drivers.h"
#include "util/load.h"

hepcl_binding_load hepcl_binding_default_load(const hepcl_algorithm *algorithm,
                                              const hepcl_context *context)
{
    const load own = default_load(algorithm, context);
    return (hepcl_binding_load){own.batch_events, own.batch_rows, own.queues, own.rows_in_flight};
}

const char *hepcl_binding_caveat(const hepcl_device *device)
{
    return device_caveat(device);
}
