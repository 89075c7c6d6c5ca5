/* The name and form of a device's file of launch sizes, which `hepcl tune-device` writes and the
   runtime reads. It is text: the lines of the device, the line of the kernels' version, a line
   ALGORITHM.SIZE=VALUE for each size, and a line with a checksum of all before it. */
#ifndef HEPCL_BASE_TUNING_FILE_H
#define HEPCL_BASE_TUNING_FILE_H

#include "base/cache_folder.h"

#include "catalog/kernel_version.h"

#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define TUNING_KERNELS_LINE "kernels " KERNEL_VERSION "\n"

enum { MOST_TUNING_FILE_BYTES = 8192 };

typedef struct tuning_lines {
    char text[1024];
} tuning_lines;

static inline tuning_lines tuning_device_lines(const hepcl_device *device, hepcl_shape shape)
{
    tuning_lines lines;
    snprintf(lines.text, sizeof lines.text,
             "hepcl launch sizes\ndevice %s\ndriver %s, %s\nshape %s\n", device->name,
             device->platform, device->driver, shape == HEPCL_SHAPE_GPU ? "gpu" : "cpu");
    return lines;
}

static inline tuning_lines tuning_checksum_line(const char *text, size_t length)
{
    tuning_lines line;
    snprintf(line.text, sizeof line.text, "checksum %016" PRIx64 "\n", XXH64(text, length, 0));
    return line;
}

/* Each device, driver and shape has a name of its own, so that machines can share the folder.
   Returns false as path_in_cache does. */
static inline bool tuning_file_path(const hepcl_device *device, hepcl_shape shape, char *path,
                                    size_t room)
{
    const tuning_lines lines = tuning_device_lines(device, shape);
    char name[32];
    snprintf(name, sizeof name, "tuning-%016" PRIx64 ".txt",
             XXH64(lines.text, strlen(lines.text), 0));
    return path_in_cache(name, path, room);
}

#endif
