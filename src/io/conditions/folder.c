/* Reads the properly named files of a folder, and then judges each of the others. */
#include "io/conditions/folder.h"

#include "base/checks.h"
#include "base/column_specs.h"
#include "base/file_names.h"
#include "io/conditions/importer.h"
#include "model/event_columns.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static hepcl_status read_record(interval_files *files, const char *path, size_t record, bool is_csv,
                                hepcl_error *err)
{
    const conditions_importer *importer = importer_of(files->algorithm);
    if (importer->takes_table &&
        importer->takes_table(files->algorithm->records[record].name, path, is_csv))
        return importer->read_table(files, path, record, err);
    return interval_read_csv(files, path, record, err);
}

hepcl_status folder_read_as(interval_files *files, const char *path, const char *record,
                            hepcl_error *err)
{
    const size_t index = interval_record(files, record);
    if (index == NO_RECORD)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s has no record of rows named %s",
                          files->algorithm->name, record);
    return read_record(files, path, index, strcasestr(path, ".csv"), err);
}

static hepcl_status read_file(interval_files *files, const char *path, conditions_name name,
                              hepcl_error *err)
{
    if (name.gives == GIVES_KEYS) return interval_read_json(files, path, err);
    if (name.gives == GIVES_STARTING_KEYS)
        return interval_read_settings(files, path, name.record, err);
    if (name.gives == GIVES_JOINT_TABLE) return interval_read_csv(files, path, NO_RECORD, err);
    return read_record(files, path, name.record, name.form == FORM_CSV, err);
}

typedef struct listed_folder {
    interval_files *files;
    const char *path;
    struct dirent **entries;
    size_t count;
    bool has_keys, has_any;
    /* For each record: whether a file with the proper name gives it, and whether the present file
       has its columns */
    bool *is_given, *has_columns;
} listed_folder;

static hepcl_status read_if_named_properly(listed_folder *folder, const char *path,
                                           conditions_name name, hepcl_error *err)
{
    if (name.match != NAMED_PROPERLY) return HEPCL_OK;
    folder->has_any = true;
    folder->has_keys |= name.gives == GIVES_KEYS;
    return read_file(folder->files, path, name, err);
}

/* The first record whose columns the file has, preferring one that no other file gives. */
static size_t record_by_columns(const listed_folder *folder)
{
    size_t found = NO_RECORD;
    for (size_t i = 0; i < folder->files->algorithm->record_count; i++) {
        if (!folder->has_columns[i]) continue;
        if (!folder->is_given[i]) return i;
        found = i;
    }
    return found;
}

static bool is_named_for_a_sharer(const hepcl_algorithm *algorithm, const char *path)
{
    const hepcl_algorithm *other = NULL;
    for (size_t i = 0; (other = folder_sharer_at(algorithm, i)); i++) {
        const conditions_name name = conditions_name_of(other, strrchr(path, '/') + 1);
        if (name.gives == GIVES_RECORD && name.match == NAMED_PROPERLY) return true;
    }
    return false;
}

/* A file that is skipped would leave an earlier interval's values in force. So one whose name says
   what it gives is read, and one that only seems to give something is an error. Beside a file with
   the proper name, either is taken for a spare copy, and gets only a warning. */
static hepcl_status read_if_named_otherwise(listed_folder *folder, const char *path,
                                            conditions_name name, hepcl_error *err)
{
    if (name.match == NAMED_PROPERLY) return HEPCL_OK;
    const hepcl_algorithm *algorithm = folder->files->algorithm;
    const conditions_importer *importer = importer_of(algorithm);
    size_t record = name.gives == GIVES_RECORD ? name.record : NO_RECORD;
    /* Conditions may lie among thousands of files of events, which need not be opened. */
    const bool is_table =
        name.form == FORM_CSV && event_in_file_name(path, UINT64_MAX) == UINT64_MAX;
    if (is_table) csv_find_records(path, algorithm, folder->has_columns);
    if (is_table && (record == NO_RECORD || !folder->has_columns[record])) {
        record = record_by_columns(folder);
        if (name.gives != GIVES_JOINT_TABLE) name.match = NAMED_DOUBTFULLY;
    }
    if (record == NO_RECORD && name.gives != GIVES_KEYS) {
        const bool may_be_table = name.gives != GIVES_NOTHING ||
                                  (name.form == FORM_TEXT && importer->warns_of_other_text);
        if (may_be_table && !is_named_for_a_sharer(algorithm, path))
            WARN(folder->files->warnings, "%s: not read, since it is no table that %s uses", path,
                 algorithm->name);
        return HEPCL_OK;
    }
    const char *what = record == NO_RECORD               ? "conditions"
                       : name.gives == GIVES_JOINT_TABLE ? importer->joint_table
                                                         : algorithm->records[record].name;
    if (record == NO_RECORD ? folder->has_keys : folder->is_given[record]) {
        WARN(folder->files->warnings, "%s: not read, since another file there gives the %s", path,
             what);
        return HEPCL_OK;
    }
    if (name.match == NAMED_NEARLY) {
        folder->has_any = true;
        return read_file(folder->files, path, name, err);
    }
    return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                      "%s: this seems to give the %s, but is not named so; save it as %s.%s, or "
                      "move it out of the folder",
                      path, what, what,
                      record == NO_RECORD      ? "json"
                      : name.form == FORM_TEXT ? "txt"
                                               : "csv");
}

typedef hepcl_status file_visitor(listed_folder *folder, const char *path, conditions_name name,
                                  hepcl_error *err);

static hepcl_status visit_files(listed_folder *folder, file_visitor *visit, hepcl_error *err)
{
    const char *slash = folder->path[strlen(folder->path) - 1] == '/' ? "" : "/";
    for (size_t i = 0; i < folder->count; i++) {
        const char *name = folder->entries[i]->d_name;
        char *path = NULL;
        if (asprintf(&path, "%s%s%s", folder->path, slash, name) < 0) return FAIL_HOST_MEMORY(err);
        const conditions_name meaning = conditions_name_of(folder->files->algorithm, name);
        struct stat about;
        /* Looking into a pipe could take for ever, and a folder is no table. */
        const bool is_file = meaning.match == NAMED_PROPERLY || is_regular_input(path, &about);
        const hepcl_status status = is_file ? visit(folder, path, meaning, err) : HEPCL_OK;
        free(path);
        HEPCL_TRY(status);
    }
    return HEPCL_OK;
}

static hepcl_status read_listed(listed_folder *folder, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = folder->files->algorithm;
    HEPCL_TRY(visit_files(folder, read_if_named_properly, err));
    for (size_t i = 0; i < algorithm->record_count; i++)
        folder->is_given[i] = folder->files->payloads[i];
    HEPCL_TRY(visit_files(folder, read_if_named_otherwise, err));
    if (folder->has_any) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                      "%s: no file here has conditions for %s, such as conditions.json",
                      folder->path, algorithm->name);
}

static int is_visible(const struct dirent *entry)
{
    return *entry->d_name != '.';
}

hepcl_status folder_read(interval_files *files, const char *path, hepcl_error *err)
{
    listed_folder folder = {.files = files, .path = path};
    const int count = scandir(path, &folder.entries, is_visible, alphasort);
    if (count < 0)
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s: cannot open as a folder of conditions: %s",
                          path, strerror(errno));
    folder.count = (size_t)count;
    folder.is_given = calloc(2 * files->algorithm->record_count + 1, sizeof *folder.is_given);
    if (folder.is_given) folder.has_columns = folder.is_given + files->algorithm->record_count;
    const hepcl_status status = folder.is_given ? read_listed(&folder, err) : FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < folder.count; i++) free(folder.entries[i]);
    free(folder.entries);
    free(folder.is_given);
    return status;
}
