/* Tells whether a device can be trusted to give the bytes of all others. */
#ifndef HEPCL_VALIDATION_CAVEAT_H
#define HEPCL_VALIDATION_CAVEAT_H

#include <hepcl/context.h>

/* The rest of a sentence that begins with the device's name, or null if all is well. A device that
   does not promise correct rounding is tried out, in a context of its own with these options. */
const char *device_caveat(const hepcl_device *device, const hepcl_context_options *options);

#endif
