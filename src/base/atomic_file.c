/* Opens, writes and renames the temporary file. */
#include "base/atomic_file.h"

#include "base/checks.h"
#include "base/output_target.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static hepcl_status fail_write(const atomic_file *file, hepcl_error *err)
{
    const hepcl_status status = errno == ENOMEM ? HEPCL_E_MEMORY : HEPCL_E_OUTPUT;
    return HEPCL_FAIL(err, status, "%s: cannot write: %s", file->path, strerror(errno));
}

static int open_beside(atomic_file *file)
{
    const char *slash = strrchr(file->target, '/');
    const int folder = slash ? (int)(slash + 1 - file->target) : 0;
    /* Not mkstemp, whose file would not get the permissions of an ordinary one. */
    for (unsigned attempt = 0;; attempt++) {
        char *name = NULL;
        if (asprintf(&name, "%.*s.hepcl-%ld-%u.part", folder, file->target, (long)getpid(),
                     attempt) < 0)
            return -1;
        const int descriptor = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) file->temporary = name;
        else free(name);
        if (descriptor >= 0 || errno != EEXIST) return descriptor;
    }
}

hepcl_status atomic_file_open(atomic_file *file, const char *path, hepcl_error *err)
{
    *file = (atomic_file){.descriptor = -1};
    output_target target;
    HEPCL_TRY(output_target_find(path, &target, err));
    file->path = strdup(strcmp(path, "-") != 0 ? path : "standard output");
    file->target = strdup(target.path);
    file->is_discarded = output_is_discarded(&target);
    if (!file->path || !file->target) return FAIL_HOST_MEMORY(err);
    file->descriptor = output_is_renamed(&target) ? open_beside(file)
                       : target.descriptor < 0    ? open(path, O_WRONLY | O_CLOEXEC)
                                                  : fcntl(target.descriptor, F_DUPFD_CLOEXEC, 0);
    if (file->descriptor < 0) return fail_write(file, err);
    /* HDF5 opens the file again by name, so its owner needs access until it is finished. */
    if (file->temporary && target.exists)
        fchmod(file->descriptor, (target.about.st_mode & 0777) | S_IRUSR | S_IWUSR);
    return HEPCL_OK;
}

hepcl_status atomic_file_open_text(atomic_file *file, const char *path, hepcl_error *err)
{
    HEPCL_TRY(atomic_file_open(file, path, err));
    file->stream = fdopen(file->descriptor, "w");
    return file->stream ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

hepcl_status atomic_file_flush(const atomic_file *file, hepcl_error *err)
{
    return file->stream && (fflush(file->stream) || ferror(file->stream)) ? fail_write(file, err)
                                                                          : HEPCL_OK;
}

hepcl_status atomic_file_write(const atomic_file *file, const void *bytes, size_t count,
                               hepcl_error *err)
{
    for (size_t done = 0; done < count;) {
        const ssize_t written = write(file->descriptor, (const char *)bytes + done, count - done);
        if (written < 0) return fail_write(file, err);
        done += (size_t)written;
    }
    return HEPCL_OK;
}

hepcl_status atomic_file_reserve(const atomic_file *file, uint64_t start, uint64_t bytes,
                                 hepcl_error *err)
{
    errno = posix_fallocate(file->descriptor, (off_t)start, (off_t)bytes);
    return errno ? fail_write(file, err) : HEPCL_OK;
}

static int close_file(atomic_file *file)
{
    const int failed = file->stream ? fclose(file->stream) : close(file->descriptor);
    file->stream = NULL;
    file->descriptor = -1;
    return failed;
}

hepcl_status atomic_file_finish(atomic_file *file, hepcl_error *err)
{
    HEPCL_TRY(atomic_file_flush(file, err));
    struct stat replaced;
    if (file->temporary && !stat(file->target, &replaced)) {
        fchmod(file->descriptor, replaced.st_mode & 0777);
        /* Else a power cut could leave neither the old contents nor the new. */
        if (fsync(file->descriptor) && errno != EINVAL) return fail_write(file, err);
    }
    if (close_file(file) || (file->temporary && rename(file->temporary, file->target)))
        return fail_write(file, err);
    free(file->temporary);
    file->temporary = NULL;
    return HEPCL_OK;
}

void atomic_file_close(atomic_file *file)
{
    if (file->descriptor >= 0) close_file(file);
    if (file->temporary) unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    free(file->target);
}
