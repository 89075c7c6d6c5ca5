/* Compiled programs on disk. Any failure here only costs a build. */
#ifndef HEPCL_RUNTIME_PROGRAM_CACHE_H
#define HEPCL_RUNTIME_PROGRAM_CACHE_H

#include "runtime/device/driver_context.h"

#include <hepcl/conditions.h>

/* Returns the program, built with these options, or null if the cache has no usable binary. */
cl_program program_cache_load(driver_context *driver, hepcl_identity identity, const char *options);

void program_cache_store(driver_context *driver, hepcl_identity identity, cl_program program);

bool program_cache_has(const driver_context *driver, hepcl_identity identity);

/* Creates the missing folders of a file in a cache. It changes the path only for a moment. */
void make_folders_above(char *path);

#endif
