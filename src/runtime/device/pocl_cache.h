/* Guards the folder in which PoCL keeps compiled programs. PoCL trusts that folder: it crashes on a
   damaged file there, or runs it, and it ends the process if the disk is full. */
#ifndef HEPCL_RUNTIME_POCL_CACHE_H
#define HEPCL_RUNTIME_POCL_CACHE_H

#include <hepcl/status.h>

/* Removes the damaged files, which PoCL then makes again. Only a process's first call does work. */
void pocl_cache_inspect(void);

/* Returns the folder that the inspection has found, or "". */
const char *pocl_cache_folder(void);

/* Stores a checksum beside each file that has appeared since the inspection. */
void pocl_cache_seal(void);

/* Fails if a build would find no room for its files. */
hepcl_status pocl_cache_check_room(hepcl_error *err);

#endif
