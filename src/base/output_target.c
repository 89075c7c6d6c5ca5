/* Follows an output's path to a descriptor or a file, and checks that it may be written. */
#include "base/output_target.h"

#include "base/file_names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* /dev/stdout and /dev/fd are links into this folder, which has a link for each descriptor. */
static bool is_folder_of_descriptors(const char *folder)
{
    char process[64];
    const int length = snprintf(process, sizeof process, "/proc/%ld/", (long)getpid());
    return !strncmp(folder, process, (size_t)length) && ends_with(folder, "/fd");
}

/* Leaves the path as it is where a folder is missing; opening it will say so. */
static void follow_links(output_target *target)
{
    enum { MOST_LINKS = 40 };
    for (int links = 0; links < MOST_LINKS; links++) {
        char given[PATH_MAX], folder[PATH_MAX], link[PATH_MAX];
        memcpy(given, target->path, sizeof given);
        char *slash = strrchr(given, '/');
        const char *name = slash ? slash + 1 : given;
        if (slash) *slash = '\0';
        if (!realpath(!slash ? "." : slash == given ? "/" : given, folder)) return;
        if (is_folder_of_descriptors(folder) && *name && !name[strspn(name, "0123456789")]) {
            target->descriptor = (int)strtol(name, NULL, 10);
            return;
        }
        char whole[2 * PATH_MAX];
        if (snprintf(whole, sizeof whole, "%s/%s", folder, name) >= PATH_MAX) return;
        const ssize_t length = readlink(whole, link, sizeof link - 1);
        if (length > 0) {
            link[length] = '\0';
            const bool is_absolute = *link == '/';
            if (snprintf(whole, sizeof whole, "%s%s%s", is_absolute ? "" : folder,
                         is_absolute ? "" : "/", link) >= PATH_MAX)
                return;
        }
        memcpy(target->path, whole, strlen(whole) + 1);
        if (length <= 0) return;
    }
}

hepcl_status output_target_find(const char *path, output_target *out, hepcl_error *err)
{
    *out = (output_target){.descriptor = strcmp(path, "-") != 0 ? -1 : STDOUT_FILENO};
    if (snprintf(out->path, sizeof out->path, "%s", path) >= PATH_MAX)
        return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: cannot write: %s", path,
                          strerror(ENAMETOOLONG));
    if (out->descriptor < 0) follow_links(out);
    out->exists =
        !(out->descriptor < 0 ? stat(path, &out->about) : fstat(out->descriptor, &out->about));
    if (!out->exists && errno == ELOOP)
        return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: cannot write: %s", path, strerror(errno));
    /* root may write to anything, but a file without any such permission is meant to be kept. */
    if (out->exists && output_is_renamed(out) &&
        (!(out->about.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) ||
         faccessat(AT_FDCWD, path, W_OK, AT_EACCESS)))
        return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: cannot write: the file is write-protected",
                          path);
    return HEPCL_OK;
}

bool output_is_discarded(const output_target *target)
{
    struct stat null;
    return target->exists && S_ISCHR(target->about.st_mode) && !stat("/dev/null", &null) &&
           target->about.st_rdev == null.st_rdev;
}
