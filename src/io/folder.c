#include "io/folder.h"

#include "util/checks.h"

#include <hepcl/hepcl.h>

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static bool cut_ending(char *name, const char *ending)
{
    const size_t length = strlen(name), tail = strlen(ending);
    const bool found = length >= tail && !strcasecmp(name + length - tail, ending);
    if (found) name[length - tail] = '\0';
    return found;
}

/* CMSSW's dumps have names such as DumpGains_Run1.txt. */
static const char *stem_of(char *name)
{
    char *run = strcasestr(name, "_Run");
    if (run) *run = '\0';
    if (!strncasecmp(name, "Dump", 4)) name += 4;
    return strncasecmp(name, "Hcal", 4) != 0 ? name : name + 4;
}

static hepcl_status read_record(interval_files *own, const char *path, size_t record, bool is_csv,
                                hepcl_error *err)
{
    const char *name = own->algorithm->records[record].name;
    /* Another algorithm may have records of the same names, with other columns. */
    if (own->algorithm == hepcl_gbts() && is_gbts_table(name))
        return interval_read_gbts_table(own, path, record, err);
    if (own->algorithm == hepcl_mahi() && !is_csv && is_cms_table(name))
        return interval_read_cms_table(own, path, record, err);
    return interval_read_csv(own, path, record, err);
}

hepcl_status folder_read_as(interval_files *own, const char *path, const char *record,
                            hepcl_error *err)
{
    const size_t index = interval_record(own, record);
    if (index == NO_RECORD)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s has no record of rows named %s",
                          own->algorithm->name, record);
    return read_record(own, path, index, strcasestr(path, ".csv"), err);
}

/* Changes the name. */
static hepcl_status read_file(interval_files *own, const char *path, char *name, bool *known,
                              hepcl_error *err)
{
    *known = true;
    if (!strcasecmp(name, "conditions.json")) return interval_read_json(own, path, err);
    cut_ending(name, ".gz");
    const bool is_csv = cut_ending(name, ".csv"), is_text = !is_csv && cut_ending(name, ".txt");
    const size_t record = interval_record(own, stem_of(name));
    const bool has_channels = own->algorithm == hepcl_mahi();
    if ((is_csv || is_text) && record != NO_RECORD)
        return read_record(own, path, record, is_csv, err);
    if (is_csv && has_channels && !strcasecmp(name, "channels"))
        return interval_read_csv(own, path, NO_RECORD, err);
    if (is_text && has_channels && strcasecmp(name, "README") != 0)
        WARN(own->warnings, "%s: not read, since it is no table that %s uses", path,
             own->algorithm->name);
    *known = false;
    return HEPCL_OK;
}

static int is_visible(const struct dirent *entry)
{
    return *entry->d_name != '.';
}

hepcl_status folder_read(interval_files *own, const char *folder, hepcl_error *err)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s: cannot open as a folder of conditions: %s",
                          folder, strerror(errno));
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    hepcl_status status = HEPCL_OK;
    bool any = false;
    for (int i = 0; i < count && status == HEPCL_OK; i++) {
        char *path = NULL;
        bool known = false;
        if (asprintf(&path, "%s%s%s", folder, slash, entries[i]->d_name) < 0) path = NULL;
        status =
            path ? read_file(own, path, entries[i]->d_name, &known, err) : FAIL_HOST_MEMORY(err);
        any |= known;
        free(path);
    }
    for (int i = 0; i < count; i++) free(entries[i]);
    free(entries);
    if (status != HEPCL_OK || any) return status;
    return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                      "%s: no file here has conditions for %s, such as conditions.json", folder,
                      own->algorithm->name);
}
