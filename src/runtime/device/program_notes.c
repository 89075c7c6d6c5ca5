/* A note is a small file that is named for the program. It lies within the driver's cache, so that
   it goes when that is emptied or moved. */
#include "runtime/device/program_notes.h"

#include "runtime/device/program_cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool note_path(const driver_context *driver, hepcl_identity program, char path[PATH_MAX])
{
    const char *folder = NULL, *below = "";
    if (device_is_pocl(&driver->device)) {
        folder = pocl_cache_folder();
    } else if (strstr(driver->device.about.platform, "NVIDIA")) {
        folder = getenv("CUDA_CACHE_PATH");
        if (!folder || !*folder) folder = getenv("HOME"), below = "/.nv/ComputeCache";
    }
    return folder && *folder &&
           snprintf(path, PATH_MAX, "%s%s/hepcl/%016" PRIx64, folder, below, program.low) <
               PATH_MAX;
}

void program_note_write(const driver_context *driver, hepcl_identity program,
                        const pocl_places *places)
{
    char path[PATH_MAX];
    if (!note_path(driver, program, path) || (!*places->text && !access(path, F_OK))) return;
    make_folders_above(path);
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0) return;
    (void)!write(file, places->text, strlen(places->text));
    close(file);
}

pocl_places program_note_read(const driver_context *driver, hepcl_identity program)
{
    pocl_places places = {""};
    char path[PATH_MAX];
    const int file = note_path(driver, program, path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return places;
    (void)!read(file, places.text, sizeof places.text - 1);
    close(file);
    return places;
}

bool program_note_is_missing(const driver_context *driver, hepcl_identity program)
{
    char path[PATH_MAX];
    if (!note_path(driver, program, path) || !access(path, F_OK)) return false;
    make_folders_above(path);
    *strrchr(path, '/') = '\0';
    return !access(path, W_OK);
}
