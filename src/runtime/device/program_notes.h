/* Remembers which programs a driver has in a cache of its own, since OpenCL cannot ask that. A note
   may be wrong, as after the driver has dropped a program, which only costs time. */
#ifndef HEPCL_RUNTIME_PROGRAM_NOTES_H
#define HEPCL_RUNTIME_PROGRAM_NOTES_H

#include "runtime/device/driver_context.h"
#include "runtime/device/pocl_cache.h"

#include <hepcl/conditions.h>

/* For PoCL, a note also has the program's places. They are empty if there is no note. */
void program_note_write(const driver_context *driver, hepcl_identity program,
                        const pocl_places *places);
pocl_places program_note_read(const driver_context *driver, hepcl_identity program);

/* Whether the driver has a cache that can be written, and that lacks the program. */
bool program_note_is_missing(const driver_context *driver, hepcl_identity program);

#endif
