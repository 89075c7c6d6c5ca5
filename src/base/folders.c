/* Makes folders and paths in them. */
#include "base/folders.h"

#include "base/checks.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

hepcl_status make_folder(const char *folder, hepcl_error *err)
{
    char *path = strdup(folder);
    if (!path) return FAIL_HOST_MEMORY(err);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    free(path);
    if (!mkdir(folder, 0777) || errno == EEXIST) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: cannot make the folder: %s", folder,
                      strerror(errno));
}

hepcl_status path_in_folder(const char *folder, const char *name, char **out, hepcl_error *err)
{
    if (asprintf(out, "%s/%s", folder, name) >= 0) return HEPCL_OK;
    *out = NULL;
    return FAIL_HOST_MEMORY(err);
}
