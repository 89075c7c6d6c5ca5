/* What an output's path leads to. */
#ifndef HEPCL_BASE_OUTPUT_TARGET_H
#define HEPCL_BASE_OUTPUT_TARGET_H

#include <hepcl/status.h>

#include <limits.h>
#include <sys/stat.h>

typedef struct output_target {
    /* An open one that the path names, as "-" and /dev/stderr do; else -1. Others may have written
       to its file, or will, so that file is never replaced. */
    int descriptor;
    char path[PATH_MAX]; /* with all links followed, even one to a file that is not there yet */
    bool exists;
    struct stat about;
} output_target;

/* Refuses a file that is write-protected, which a rename would replace all the same. */
hepcl_status output_target_find(const char *path, output_target *out, hepcl_error *err);

/* Whether it gets a new file, in place of any old one. Devices and pipes are written directly. */
static inline bool output_is_renamed(const output_target *target)
{
    return target->descriptor < 0 && (!target->exists || S_ISREG(target->about.st_mode));
}

/* Whether it is /dev/null, by whatever way. */
bool output_is_discarded(const output_target *target);

#endif
