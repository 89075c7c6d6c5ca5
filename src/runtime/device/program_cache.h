/* Compiled programs on disk, for drivers that keep none. Any failure here only costs a build. */
#ifndef HEPCL_RUNTIME_PROGRAM_CACHE_H
#define HEPCL_RUNTIME_PROGRAM_CACHE_H

#include "runtime/device/driver_context.h"

#include <hepcl/conditions.h>

/* A built program, or null. */
cl_program program_cache_load(driver_context *driver, hepcl_identity identity, const char *options);

void program_cache_store(driver_context *driver, hepcl_identity identity, cl_program program);

#endif
