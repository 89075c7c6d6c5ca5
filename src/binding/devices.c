/* Opens devices for Python. */
#include "base/drivers.h"
#include "binding/binding.h"
#include "validation/caveat.h"

#include <signal.h>

hepcl_status hepcl_binding_start_drivers(size_t *devices, hepcl_error *err)
{
    const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                           SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
    struct sigaction before[HEPCL_LENGTH(numbers)];
    for (size_t i = 0; i < HEPCL_LENGTH(numbers); i++) sigaction(numbers[i], NULL, &before[i]);
    const hepcl_status status = hepcl_device_count(devices, err);
    for (size_t i = 0; i < HEPCL_LENGTH(numbers); i++) sigaction(numbers[i], &before[i], NULL);
    return status;
}

bool hepcl_binding_advise_on_drivers(size_t devices, hepcl_error *out)
{
    return advise_on_drivers(devices, out);
}

const char *hepcl_binding_caveat(const hepcl_device *device, const hepcl_context_options *options)
{
    return device_caveat(device, options);
}
