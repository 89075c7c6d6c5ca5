/* The fuzzing target for a folder of conditions. */
#include "fuzz/targets.h"

#include <stdio.h>
#include <string.h>

enum { MOST_FILES = 16, LONGEST_NAME = 64 };

static void check_warning(const char *text, void *folder)
{
    fuzz_expect(strstr(text, folder), "a warning names its file");
}

/* Returns their number. */
static size_t write_files(fuzz_input input, fuzz_path paths[MOST_FILES])
{
    size_t count = 0;
    char *const end = input.bytes + input.size;
    for (char *name = memchr(input.bytes, '\f', input.size); name && count < MOST_FILES;) {
        name++;
        char *text = memchr(name, '\n', (size_t)(end - name));
        if (!text) break;
        *text++ = '\0';
        char *next = memchr(text, '\f', (size_t)(end - text));
        if (*name && *name != '.' && strlen(name) < LONGEST_NAME && !strchr(name, '/'))
            paths[count++] =
                fuzz_file(input.folder, name, text, (size_t)((next ? next : end) - text));
        name = next;
    }
    return count;
}

static void read_folder(const hepcl_algorithm *algorithm, const char *earlier, fuzz_input input)
{
    static fuzz_path paths[MOST_FILES];
    const size_t files = write_files(input, paths);
    const hepcl_conditions_source sources[] = {{input.folder, hepcl_conditions_key(5, 0)},
                                               {earlier}};
    hepcl_conditions *conditions = NULL;
    hepcl_settings *settings = NULL, *with_keys = NULL;
    hepcl_settings_create(algorithm, &settings, NULL);
    if (fuzz_accepted(hepcl_conditions_read(algorithm, sources, earlier ? 2 : 1, check_warning,
                                            (void *)input.folder, &conditions, &fuzz_error)))
        fuzz_accepted(hepcl_conditions_settings(conditions, sources->since, settings, &with_keys,
                                                &fuzz_error));
    hepcl_settings_release(with_keys);
    hepcl_settings_release(settings);
    hepcl_conditions_release(conditions);
    for (size_t i = 0; i < files; i++) remove(paths[i].text);
}

void fuzz_gbts_tables(fuzz_input input)
{
    read_folder(hepcl_gbts(), NULL, input);
}

void fuzz_mahi_channels(fuzz_input input)
{
    read_folder(hepcl_mahi(), NULL, input);
}

void fuzz_cms_tables(fuzz_input input)
{
    read_folder(hepcl_mahi(), SOURCE_FOLDER "/tests/data/mahi/edge", input);
}
