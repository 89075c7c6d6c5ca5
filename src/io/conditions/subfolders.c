/* Finds the subfolders that hold a folder's later intervals. */
#include "io/conditions/subfolders.h"

#include "base/array.h"
#include "base/checks.h"
#include "base/folders.h"
#include "io/conditions/conditions_names.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char run_prefix[] = "from-run-";

/* Moves `text` past the prefix and a number of 32 bits, if it begins with those. */
static bool take_number(const char **text, const char *prefix, uint32_t *out)
{
    const size_t length = strlen(prefix);
    if (strncmp(*text, prefix, length) != 0 || !isdigit((unsigned char)(*text)[length]))
        return false;
    char *end = NULL;
    const unsigned long long number = strtoull(*text + length, &end, 10);
    if (number > UINT32_MAX) return false;
    *out = (uint32_t)number, *text = end;
    return true;
}

static hepcl_status append(source_list *list, hepcl_conditions_source source, hepcl_error *err)
{
    HEPCL_TRY(ARRAY_RESERVE(list->at, list->capacity, list->count + 1, err));
    source.path = strdup(source.path);
    if (!source.path) return FAIL_HOST_MEMORY(err);
    list->at[list->count++] = source;
    return HEPCL_OK;
}

static hepcl_status add_subfolder(source_list *list, const char *path, const char *name,
                                  uint64_t earliest, hepcl_error *err)
{
    uint32_t run = 0, lumi = 0;
    if (take_number(&name, run_prefix, &run)) take_number(&name, "-lumi-", &lumi);
    if (*name)
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                          "%s: this seems to be an interval, but is not named from-run-RUN or "
                          "from-run-RUN-lumi-LUMI; rename it, or move it out of the folder",
                          path);
    const uint64_t since = hepcl_conditions_key(run, lumi);
    if (since < earliest)
        return HEPCL_FAIL(
            err, HEPCL_E_CONDITIONS,
            "%s: this interval starts before the run from which its folder is to be valid", path);
    return append(list, (hepcl_conditions_source){path, since, NULL}, err);
}

static hepcl_status add_if_subfolder(source_list *list, hepcl_conditions_source folder,
                                     const char *name, hepcl_error *err)
{
    if (strncmp(name, run_prefix, strlen(run_prefix)) != 0) return HEPCL_OK;
    char *path = NULL;
    HEPCL_TRY(path_in_folder(folder.path, name, &path, err));
    struct stat about;
    const bool is_file = !stat(path, &about) && !S_ISDIR(about.st_mode);
    const hepcl_status status =
        is_file ? HEPCL_OK : add_subfolder(list, path, name, folder.since, err);
    free(path);
    return status;
}

hepcl_status source_list_add(source_list *list, const hepcl_algorithm *algorithm,
                             hepcl_conditions_source source, hepcl_error *err)
{
    REQUIRE(source.path);
    /* A folder that cannot be listed gets its error when it is read. */
    DIR *folder = source.record ? NULL : opendir(source.path);
    if (!folder) return append(list, source, err);
    const size_t before = list->count;
    bool has_files = false;
    hepcl_status status = HEPCL_OK;
    for (const struct dirent *entry; status == HEPCL_OK && (entry = readdir(folder));) {
        if (*entry->d_name == '.') continue;
        has_files =
            has_files || conditions_name_of(algorithm, entry->d_name).gives != GIVES_NOTHING;
        status = add_if_subfolder(list, source, entry->d_name, err);
    }
    closedir(folder);
    HEPCL_TRY(status);
    return has_files || list->count == before ? append(list, source, err) : HEPCL_OK;
}

void source_list_free(source_list *list)
{
    for (size_t i = 0; i < list->count; i++) free((char *)list->at[i].path);
    free(list->at);
}
