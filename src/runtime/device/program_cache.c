/* Stores and loads the binaries of programs. A file holds a checksum of the program's identity and
   binary, and then the binary. The checksum matters because drivers crash on a truncated binary. */
#include "runtime/device/program_cache.h"

#include "base/cache_folder.h"
#include "runtime/device/identity.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* NVIDIA's driver caches programs itself, and its binaries would still have to be assembled. */
static bool driver_has_cache(const driver_context *driver)
{
    return strstr(driver->device.about.platform, "NVIDIA");
}

static bool cache_path(const driver_context *driver, hepcl_identity identity, char path[PATH_MAX])
{
    char name[40];
    snprintf(name, sizeof name, "%016" PRIx64 "%016" PRIx64 ".bin", identity.high, identity.low);
    return !driver_has_cache(driver) && path_in_cache(name, path, PATH_MAX);
}

/* Returns the binary, which the caller frees, or null if the file is missing or damaged. */
static unsigned char *read_binary(const char *path, hepcl_identity identity, size_t *size)
{
    FILE *file = fopen(path, "rbe");
    if (!file) return NULL;
    struct stat about;
    hepcl_identity checksum;
    unsigned char *binary = NULL;
    if (!fstat(fileno(file), &about) && about.st_size > (off_t)sizeof checksum) {
        *size = (size_t)about.st_size - sizeof checksum;
        binary = malloc(*size);
    }
    const bool sound = binary && fread(&checksum, sizeof checksum, 1, file) == 1 &&
                       fread(binary, *size, 1, file) == 1 &&
                       identity_equal(checksum, identity_extended(identity, binary, *size));
    fclose(file);
    if (sound) return binary;
    free(binary);
    return NULL;
}

cl_program program_cache_load(driver_context *driver, hepcl_identity identity, const char *options)
{
    char path[PATH_MAX];
    size_t size = 0;
    unsigned char *binary =
        cache_path(driver, identity, path) ? read_binary(path, identity, &size) : NULL;
    if (!binary) return NULL;
    const opencl_api *cl = driver->cl;
    const unsigned char *binaries[] = {binary};
    cl_program program = cl->CreateProgramWithBinary(driver->handle, 1, &driver->device.id, &size,
                                                     binaries, NULL, NULL);
    free(binary);
    if (!program || !cl->BuildProgram(program, 1, &driver->device.id, options, NULL, NULL))
        return program;
    cl->ReleaseProgram(program);
    return NULL;
}

bool program_cache_has(const driver_context *driver, hepcl_identity identity)
{
    char path[PATH_MAX];
    return cache_path(driver, identity, path) && !access(path, R_OK);
}

void make_folders_above(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* Writes a temporary file and renames it, so that other processes see all of it or nothing. */
static void write_binary(char *path, hepcl_identity identity, const void *binary, size_t size)
{
    char temporary[PATH_MAX + sizeof ".XXXXXX"];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    make_folders_above(path);
    const int file = mkstemp(temporary);
    if (file < 0) return;
    const hepcl_identity checksum = identity_extended(identity, binary, size);
    const bool written = write(file, &checksum, sizeof checksum) == sizeof checksum &&
                         write(file, binary, size) == (ssize_t)size;
    if (close(file) || !written || rename(temporary, path)) unlink(temporary);
}

void program_cache_store(driver_context *driver, hepcl_identity identity, cl_program program)
{
    const opencl_api *cl = driver->cl;
    char path[PATH_MAX];
    size_t size = 0;
    if (!cache_path(driver, identity, path) ||
        cl->GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || !size)
        return;
    unsigned char *binary = malloc(size);
    if (binary && !cl->GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL))
        write_binary(path, identity, binary, size);
    free(binary);
}
