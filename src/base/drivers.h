/* Recognises trouble with a driver that OpenCL does not report, and words the advice for it. */
#ifndef HEPCL_BASE_DRIVERS_H
#define HEPCL_BASE_DRIVERS_H

#include <hepcl/context.h>

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INSTALL_DRIVER_TEXT                                                                       \
    "install your GPU's OpenCL driver, or PoCL to run on the CPU:\n"                              \
    "    sudo apt install pocl-opencl-icd\n"                                                      \
    "    conda install -c conda-forge pocl-cpu ocl-icd-system    # without root\n"                \
    "In conda, install hepcl in that same environment; ocl-icd-system lets it see the machine's " \
    "drivers. OCL_ICD_VENDORS can name another folder of .icd files. PoCL shows "                 \
    "no device without a writable cache, which POCL_CACHE_DIR moves"
#define CUTS_LOOPS_TEXT "ends a work-item's loops after 65,535 steps in all"
#define CUTS_LOOPS_CAVEAT CUTS_LOOPS_TEXT ", so long work gives wrong results"

/* Whether the driver compiles one thing at a time in a process, even for separate contexts. */
static inline bool compiles_in_turn(const hepcl_device *device)
{
    return strstr(device->platform, "NVIDIA") || strstr(device->platform, "Portable Computing");
}

/* Whether the device is llvmpipe, Mesa's software GPU, which silently ends long loops. */
static inline bool cuts_loops(const hepcl_device *device)
{
    return strstr(device->name, "llvmpipe");
}

/* Whether kernels can count on cl_khr_int64_extended_atomics. */
static inline bool has_long_atomics(const hepcl_device *device)
{
    return strstr(device->platform, "NVIDIA") || (device->is_cpu && sizeof(void *) == 8 &&
                                                  strstr(device->platform, "Portable Computing"));
}

/* Whether the OpenCL loader is told of a library with this in its name. */
static inline bool is_registered(const char *stem)
{
    const char *place = getenv("OCL_ICD_VENDORS");
    if (!place || !*place) place = "/etc/OpenCL/vendors";
    bool found = strstr(place, stem);
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%s{,/*.icd}", place);
    glob_t files = {0};
    glob(text, GLOB_BRACE, NULL, &files);
    for (size_t i = 0; !found && i < files.gl_pathc; i++) {
        FILE *file = fopen(files.gl_pathv[i], "re");
        found = file && fgets(text, sizeof text, file) && strstr(text, stem);
        if (file) fclose(file);
    }
    globfree(&files);
    return found;
}

static inline bool opens(const char *library, int flags)
{
    void *handle = dlopen(library, RTLD_LAZY | flags);
    if (handle) dlclose(handle);
    return handle;
}

/* Looks for a GPU's driver that is installed but that no .icd file names. Returns true if there is
   one, with the remedy in `out`. Call it only after the devices have been listed, which loads the
   drivers that are registered. */
static inline bool find_unregistered_driver(hepcl_error *out)
{
    static const struct {
        const char *vendor, *stem, *library;
    } drivers[] = {{"NVIDIA", "libnvidia-opencl", "libnvidia-opencl.so.1"},
                   {"AMD", "libamdocl", "libamdocl64.so"},
                   {"AMD", "libamdocl", "/opt/rocm/lib/libamdocl64.so"},
                   {"Intel", "libigdrcl", "/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so"}};
    for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++) {
        /* If the driver is loaded already, the loader has learnt of it in some other way. */
        if (is_registered(drivers[i].stem) || opens(drivers[i].library, RTLD_NOLOAD) ||
            !opens(drivers[i].library, 0))
            continue;
        hepcl_error_set(out, HEPCL_E_DEVICE,
                        "%s's OpenCL driver is installed, but no .icd file names it, as in many "
                        "containers. To use its GPUs:\n    mkdir -p icd && echo %s >icd/gpu.icd && "
                        "export OCL_ICD_VENDORS=$PWD/icd",
                        drivers[i].vendor, drivers[i].library);
        return true;
    }
    return false;
}

/* Returns true if a list of so many devices calls for advice, which is then in `out`. */
static inline bool advise_on_drivers(size_t devices, hepcl_error *out)
{
    if (find_unregistered_driver(out)) return true;
    hepcl_error_set(out, HEPCL_E_DEVICE, "there is no OpenCL device; " INSTALL_DRIVER_TEXT);
    return !devices;
}

#endif
