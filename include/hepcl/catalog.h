/* The catalog lists the algorithms that can be named in a command, in Python or in a file of a
   chain: those of the library, and those that plugins add. There is one for the whole process. */
#ifndef HEPCL_CATALOG_H
#define HEPCL_CATALOG_H

#include <hepcl/settings.h>

/* The library's algorithms, then those of plugins in the order of loading; null past the last.
   Threads: any. */
HEPCL_API const hepcl_algorithm *hepcl_catalog_at(size_t index);

/* Threads: any. Errors: HEPCL_E_SETTINGS, with the names that there are. */
HEPCL_API hepcl_status hepcl_catalog_find(const char *name, const hepcl_algorithm **out,
                                          hepcl_error *err);

/* A plugin is a shared library that defines this function. It returns the plugin's algorithms for
   the indices from 0 on, and then null. hepcl itself does not define it. */
HEPCL_API const hepcl_algorithm *hepcl_plugin_algorithm(size_t index);

/* Adds all the algorithms of the plugin at a path, or none. They then have the places from *first
   to *first + *count - 1; either pointer may be null. Loading runs the plugin's code, and it stays
   until the process ends. Loading it again only gives the same places.
   Threads: any. Errors: HEPCL_E_INPUT if the file is no plugin, has a faulty declaration, or has a
   name that is taken; HEPCL_E_LIMIT past 256 algorithms. */
HEPCL_API hepcl_status hepcl_catalog_load(const char *path, size_t *first, size_t *count,
                                          hepcl_error *err);

#endif
