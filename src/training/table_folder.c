/* Checks a folder of trained tables, and writes its files side by side. */
#include "training/table_folder.h"

#include "base/atomic_file.h"
#include "base/folders.h"
#include "base/plain_locale.h"
#include "stream/output_checks.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

hepcl_status check_table_folder(const trained_files *files, const char *folder,
                                const char *const *inputs, size_t count, hepcl_error *err)
{
    struct stat about;
    if (stat(folder, &about)) return HEPCL_OK;
    if (!S_ISDIR(about.st_mode))
        return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s is a file, and the tables need a folder",
                          folder);
    for (size_t i = 0; i < files->count; i++) {
        char *path = NULL;
        HEPCL_TRY(path_in_folder(folder, files->names[i], &path, err));
        const hepcl_status status = check_not_overwritten(inputs, count, path, err);
        free(path);
        HEPCL_TRY(status);
    }
    return HEPCL_OK;
}

/* An earlier table would stay in force beside the new ones. It may be the user's only copy, so it
   gets a name that the folder's readers pass over. */
static hepcl_status set_aside(const char *path, warning_sink warnings, hepcl_error *err)
{
    struct stat about;
    if (lstat(path, &about)) return HEPCL_OK;
    char *aside = NULL;
    for (unsigned number = 1; !aside || !lstat(aside, &about); number++) {
        free(aside);
        if (asprintf(&aside, "%s.old%u", path, number) < 0) return FAIL_HOST_MEMORY(err);
    }
    const hepcl_status status =
        rename(path, aside)
            ? HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: cannot rename: %s", path, strerror(errno))
            : HEPCL_OK;
    if (status == HEPCL_OK)
        WARN(warnings, "%s is no part of this training, and is now %s", path, aside);
    free(aside);
    return status;
}

typedef struct folder_file {
    char *path;
    file_fate fate;
    atomic_file output;
} folder_file;

static hepcl_status write_files(const trained_files *files, const void *tables, const char *folder,
                                folder_file *plans, warning_sink warnings, hepcl_error *err)
{
    HEPCL_TRY(make_folder(folder, err));
    for (size_t i = 0; i < files->count; i++) {
        HEPCL_TRY(path_in_folder(folder, files->names[i], &plans[i].path, err));
        HEPCL_TRY(files->decide(tables, i, plans[i].path, &plans[i].fate, err));
        if (plans[i].fate != WRITTEN) continue;
        HEPCL_TRY(atomic_file_open_text(&plans[i].output, plans[i].path, err));
        HEPCL_TRY(files->print(tables, i, plans[i].output.stream, err));
        HEPCL_TRY(atomic_file_flush(&plans[i].output, err));
    }
    for (size_t i = 0; i < files->count; i++)
        if (plans[i].fate == UNWANTED) HEPCL_TRY(set_aside(plans[i].path, warnings, err));
    for (size_t i = 0; i < files->count; i++)
        if (plans[i].fate == WRITTEN) HEPCL_TRY(atomic_file_finish(&plans[i].output, err));
    return HEPCL_OK;
}

hepcl_status write_table_folder(const trained_files *files, const void *tables, const char *folder,
                                warning_sink warnings, hepcl_error *err)
{
    locale_t before;
    HEPCL_TRY(enter_plain_locale(&before, err));
    folder_file plans[MOST_TRAINED_FILES];
    for (size_t i = 0; i < MOST_TRAINED_FILES; i++)
        plans[i] = (folder_file){.fate = WRITTEN, .output.descriptor = -1};
    const hepcl_status status = write_files(files, tables, folder, plans, warnings, err);
    for (size_t i = 0; i < MOST_TRAINED_FILES; i++) {
        atomic_file_close(&plans[i].output);
        free(plans[i].path);
    }
    leave_plain_locale(before);
    return status;
}
