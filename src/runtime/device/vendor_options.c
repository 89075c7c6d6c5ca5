/* Works out the defines and options of a vendor's driver from what its device says of itself. */
#include "runtime/device/vendor_options.h"

#include "base/checks.h"
#include "base/tuning.h"

#include <stdio.h>
#include <stdlib.h>

/* Returns 0 if the driver cannot be told which size to use. */
static size_t least_sub_group(const opencl_api *cl, cl_device_id id)
{
    size_t sizes[8] = {0}, least = 0;
    cl->GetDeviceInfo(id, DEVICE_SUB_GROUP_SIZES, sizeof sizes, sizes, NULL);
    for (size_t i = 0; i < HEPCL_LENGTH(sizes) && sizes[i]; i++)
        if (!least || sizes[i] < least) least = sizes[i];
    return least;
}

/* The version starts with the year and the week, and this is about drivers before June 2023. */
static bool flushes_at_barriers(const char *driver)
{
    char *rest = NULL;
    const long year = strtol(driver, &rest, 10);
    return *rest == '.' && (year < 23 || (year == 23 && strtol(rest + 1, NULL, 10) < 22));
}

static vendor_options intel_options(const opencl_api *cl, cl_device_id id, const char *driver)
{
    /* A vector engine with eight threads can run four with twice the registers. Tiger Lake and
       those before it have seven, and cannot. */
    cl_uint threads = 0;
    cl->GetDeviceInfo(id, DEVICE_THREADS_OF_ENGINE, sizeof threads, &threads, NULL);
    vendor_options options = {.has_many_registers = threads >= 8};
    snprintf(options.defines, sizeof options.defines, " -DVENDOR_INTEL -DVENDOR_SUB_GROUP=%zu%s",
             least_sub_group(cl, id), flushes_at_barriers(driver) ? " -DVENDOR_FLUSHES" : "");
    return options;
}

vendor_options vendor_options_for(const opencl_api *cl, cl_device_id id, const hepcl_device *about)
{
    /* The platform tells whose compiler it is, since Mesa drives other vendors' GPUs too. */
    if (strstr(about->platform, "NVIDIA")) return (vendor_options){.defines = " -DNVIDIA"};
    if (strstr(about->platform, "rusticl")) return (vendor_options){.defines = " -DRUSTICL"};
    if (strstr(about->platform, "Intel") && about->is_gpu && about->vendor_id == VENDOR_INTEL)
        return intel_options(cl, id, about->driver);
    return (vendor_options){0};
}
