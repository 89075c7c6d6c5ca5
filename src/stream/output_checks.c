/* Refuses, before any work, outputs that would destroy an input or each other. */
#include "stream/output_checks.h"

#include "base/output_target.h"
#include "io/conditions/conditions_names.h"
#include "io/hit_modules.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_regular_file(const output_target *target)
{
    return target->exists && S_ISREG(target->about.st_mode);
}

static hepcl_status fail_overwrite(const char *output, hepcl_error *err)
{
    return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s is an input, and would be overwritten",
                      strcmp(output, "-") != 0 ? output : "standard output");
}

hepcl_status check_not_overwritten(const char *const *inputs, size_t count, const char *output,
                                   hepcl_error *err)
{
    output_target target;
    HEPCL_TRY(output_target_find(output, &target, err));
    for (size_t i = 0; is_regular_file(&target) && i < count; i++) {
        struct stat input;
        const int failed =
            strcmp(inputs[i], "-") != 0 ? stat(inputs[i], &input) : fstat(STDIN_FILENO, &input);
        if (!failed && is_same_file(&input, &target.about)) return fail_overwrite(output, err);
    }
    return HEPCL_OK;
}

hepcl_status check_input_not_overwritten(const hepcl_stream_input *input,
                                         const hepcl_table_spec *spec,
                                         const hepcl_reader_options *reading, const char *output,
                                         hepcl_error *err)
{
    HEPCL_TRY(check_not_overwritten(input->files, input->file_count, output, err));
    for (size_t i = 0; i < input->file_count; i++) {
        char *hits = NULL;
        HEPCL_TRY(hits_file_beside(input->files[i], &hits, err));
        const bool is_lost =
            hits &&
            check_not_overwritten((const char *const *)&hits, 1, output, NULL) != HEPCL_OK &&
            needs_hits_beside(input->files[i], spec, reading);
        free(hits);
        if (is_lost) return fail_overwrite(output, err);
    }
    return HEPCL_OK;
}

hepcl_status check_folder_not_overwritten(const hepcl_algorithm *algorithm, const char *folder,
                                          const char *output, hepcl_error *err)
{
    output_target target;
    HEPCL_TRY(output_target_find(output, &target, err));
    DIR *listing = is_regular_file(&target) ? opendir(folder) : NULL;
    if (!listing) return HEPCL_OK;
    bool is_input = false;
    for (const struct dirent *entry = NULL; !is_input && (entry = readdir(listing));) {
        struct stat input;
        is_input = conditions_name_of(algorithm, entry->d_name).gives != GIVES_NOTHING &&
                   !fstatat(dirfd(listing), entry->d_name, &input, 0) &&
                   is_same_file(&input, &target.about);
    }
    closedir(listing);
    return is_input ? fail_overwrite(output, err) : HEPCL_OK;
}

/* Outputs that go through open descriptors follow each other in their file, and destroy nothing. */
static bool would_collide(const output_target *a, const output_target *b)
{
    if (!output_is_renamed(a) && !output_is_renamed(b)) return false;
    return a->exists && b->exists ? is_same_file(&a->about, &b->about) : !strcmp(a->path, b->path);
}

/* A device, such as /dev/null or a terminal, keeps nothing that a program would read again. */
static bool would_mix(const output_target *a, const output_target *b)
{
    return would_collide(a, b) || (a->exists && b->exists && !S_ISCHR(a->about.st_mode) &&
                                   is_same_file(&a->about, &b->about));
}

static hepcl_status check_pairs(bool (*conflict)(const output_target *, const output_target *),
                                const char *const *options, const char *const *paths, size_t count,
                                hepcl_error *err)
{
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; paths[i] && k < i; k++) {
            if (!paths[k]) continue;
            output_target later, earlier;
            HEPCL_TRY(output_target_find(paths[i], &later, err));
            HEPCL_TRY(output_target_find(paths[k], &earlier, err));
            if (conflict(&later, &earlier) || (!strcmp(paths[i], "-") && !strcmp(paths[k], "-")))
                return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s and %s both name %s", options[i],
                                  options[k], paths[i]);
        }
    return HEPCL_OK;
}

hepcl_status check_outputs_apart(const char *const *options, const char *const *paths, size_t count,
                                 hepcl_error *err)
{
    return check_pairs(would_collide, options, paths, count, err);
}

hepcl_status check_tables_apart(const char *const *options, const char *const *paths, size_t count,
                                hepcl_error *err)
{
    return check_pairs(would_mix, options, paths, count, err);
}
