#include "base/draft.h"

#include "base/checks.h"
#include "base/output_target.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static hepcl_status fail_write(const draft_file *own, hepcl_error *err)
{
    const hepcl_status status = errno == ENOMEM ? HEPCL_E_MEMORY : HEPCL_E_OUTPUT;
    return HEPCL_FAIL(err, status, "%s: cannot write: %s", own->path, strerror(errno));
}

static int open_beside(draft_file *own)
{
    const char *slash = strrchr(own->target, '/');
    const int folder = slash ? (int)(slash + 1 - own->target) : 0;
    /* Not mkstemp, whose file would not get the permissions of an ordinary one. */
    for (unsigned attempt = 0;; attempt++) {
        char *draft = NULL;
        if (asprintf(&draft, "%.*s.hepcl-%ld-%u.part", folder, own->target, (long)getpid(),
                     attempt) < 0)
            return -1;
        const int descriptor = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) own->draft = draft;
        else free(draft);
        if (descriptor >= 0 || errno != EEXIST) return descriptor;
    }
}

hepcl_status draft_open(draft_file *own, const char *path, hepcl_error *err)
{
    *own = (draft_file){.descriptor = -1};
    output_target target;
    HEPCL_TRY(output_target_find(path, &target, err));
    own->path = strdup(strcmp(path, "-") != 0 ? path : "standard output");
    own->target = strdup(target.path);
    own->is_discarded = output_is_discarded(&target);
    if (!own->path || !own->target) return FAIL_HOST_MEMORY(err);
    own->descriptor = output_is_renamed(&target) ? open_beside(own)
                      : target.descriptor < 0    ? open(path, O_WRONLY | O_CLOEXEC)
                                                 : fcntl(target.descriptor, F_DUPFD_CLOEXEC, 0);
    if (own->descriptor < 0) return fail_write(own, err);
    /* HDF5 opens the draft anew, so its owner must be able to until the end. */
    if (own->draft && target.exists)
        fchmod(own->descriptor, (target.about.st_mode & 0777) | S_IRUSR | S_IWUSR);
    return HEPCL_OK;
}

hepcl_status draft_open_text(draft_file *own, const char *path, hepcl_error *err)
{
    HEPCL_TRY(draft_open(own, path, err));
    own->stream = fdopen(own->descriptor, "w");
    return own->stream ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

hepcl_status draft_flush(const draft_file *own, hepcl_error *err)
{
    return own->stream && (fflush(own->stream) || ferror(own->stream)) ? fail_write(own, err)
                                                                       : HEPCL_OK;
}

hepcl_status draft_write(const draft_file *own, const void *bytes, size_t count, hepcl_error *err)
{
    for (size_t done = 0; done < count;) {
        const ssize_t written = write(own->descriptor, (const char *)bytes + done, count - done);
        if (written < 0) return fail_write(own, err);
        done += (size_t)written;
    }
    return HEPCL_OK;
}

hepcl_status draft_reserve(const draft_file *own, uint64_t start, uint64_t bytes, hepcl_error *err)
{
    errno = posix_fallocate(own->descriptor, (off_t)start, (off_t)bytes);
    return errno ? fail_write(own, err) : HEPCL_OK;
}

static int close_file(draft_file *own)
{
    const int failed = own->stream ? fclose(own->stream) : close(own->descriptor);
    own->stream = NULL;
    own->descriptor = -1;
    return failed;
}

hepcl_status draft_finish(draft_file *own, hepcl_error *err)
{
    HEPCL_TRY(draft_flush(own, err));
    struct stat replaced;
    if (own->draft && !stat(own->target, &replaced)) {
        fchmod(own->descriptor, replaced.st_mode & 0777);
        /* Else a power cut could leave neither the old contents nor the new. */
        if (fsync(own->descriptor) && errno != EINVAL) return fail_write(own, err);
    }
    if (close_file(own) || (own->draft && rename(own->draft, own->target)))
        return fail_write(own, err);
    free(own->draft);
    own->draft = NULL;
    return HEPCL_OK;
}

void draft_close(draft_file *own)
{
    if (own->descriptor >= 0) close_file(own);
    if (own->draft) unlink(own->draft);
    free(own->draft);
    free(own->path);
    free(own->target);
}
