/* Guards the folder in which PoCL keeps compiled programs. PoCL trusts that folder: it crashes on a
   damaged file there, or runs it, and it ends the process if the disk is full. */
#ifndef HEPCL_RUNTIME_POCL_CACHE_H
#define HEPCL_RUNTIME_POCL_CACHE_H

#include <hepcl/status.h>

#include <stdbool.h>
#include <time.h>

/* The folders within the cache in which a program may lie, one on each line; or "" if unknown. */
typedef struct pocl_places {
    char text[512];
} pocl_places;

/* Finds the cache. Only a process's first call does work, and it must come before the others here.
 */
void pocl_cache_open(void);

/* Returns the cache's folder, or "" if it is unknown. */
const char *pocl_cache_folder(void);

/* Removes a program's damaged files, which PoCL then makes again. If the places are unknown or
   outdated, it does so for the whole cache, and returns false. */
bool pocl_cache_inspect(const pocl_places *known);

/* Returns the places of the programs that any process has built since then. */
pocl_places pocl_cache_places_used(time_t since);

/* Stores a checksum beside each file that has appeared in the inspected places. */
void pocl_cache_seal(void);

/* Fails if a build would find no room for its files. */
hepcl_status pocl_cache_check_room(hepcl_error *err);

#endif
