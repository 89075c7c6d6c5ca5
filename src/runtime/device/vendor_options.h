/* What the compiler of a vendor's driver is told, beside the options that all drivers get. */
#ifndef HEPCL_RUNTIME_VENDOR_OPTIONS_H
#define HEPCL_RUNTIME_VENDOR_OPTIONS_H

#include "runtime/device/opencl.h"

#include <hepcl/context.h>

/* A program asks for more registers with the define, and the option grants them on Intel's GPUs. */
#define MANY_REGISTERS_DEFINE "-DHEPCL_MANY_REGISTERS"
#define MANY_REGISTERS_OPTION "-cl-intel-256-GRF-per-thread "

/* Queries of cl_intel_required_subgroup_size and cl_intel_device_attribute_query, which older
   headers lack. */
enum { DEVICE_SUB_GROUP_SIZES = 0x4108, DEVICE_THREADS_OF_ENGINE = 0x4255 };

typedef struct vendor_options {
    char defines[80];        /* for cl/common; each has a space before it */
    bool has_many_registers; /* the device takes MANY_REGISTERS_OPTION */
} vendor_options;

vendor_options vendor_options_for(const opencl_api *cl, cl_device_id id, const hepcl_device *about);

#endif
