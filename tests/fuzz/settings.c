/* The fuzzing target for a JSON file of settings. */
#include "fuzz/targets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hepcl_settings *defaults_of(const hepcl_algorithm *algorithm)
{
    hepcl_settings *settings = NULL;
    fuzz_expect(!hepcl_settings_create(algorithm, &settings, &fuzz_error), "there are defaults");
    return settings;
}

static char *printed(const hepcl_settings *settings)
{
    char *text = NULL;
    fuzz_expect(!hepcl_settings_to_json(settings, &text, &fuzz_error), "settings can be printed");
    return text;
}

static void expect_to_read_back(const hepcl_settings *settings, const char *folder)
{
    char *text = printed(settings);
    const fuzz_path path = fuzz_file(folder, "printed.json", text, strlen(text));
    hepcl_settings *copy = defaults_of(hepcl_settings_algorithm(settings));
    fuzz_expect(!hepcl_settings_read_json(copy, path.text, &fuzz_error), "printed settings load");
    char *again = printed(copy);
    fuzz_expect(!strcmp(text, again), "printed settings read back");
    remove(path.text);
    hepcl_settings_release(copy);
    free(again);
    free(text);
}

/* Returns whether any was taken. */
static bool assign_lines(hepcl_settings *settings, const char *text)
{
    char *lines = strdup(text);
    bool any = false;
    /* Few lines, since the search for the nearest key is slow under the fuzzer. */
    char *rest = lines;
    for (int left = 4; rest && left; left--) {
        const char *line = strsep(&rest, "\n");
        const hepcl_status status = hepcl_settings_assign(settings, line, &fuzz_error);
        if (status != HEPCL_E_ARGUMENT) any |= fuzz_accepted(status);
    }
    free(lines);
    return any;
}

void fuzz_settings(fuzz_input input)
{
    const hepcl_algorithm *const algorithms[] = {hepcl_triplet(), hepcl_gbts(), hepcl_mahi()};
    const fuzz_path path = fuzz_file(input.folder, "settings.json", input.bytes, input.size);
    const bool is_json = memchr(input.bytes, '{', input.size < 8 ? input.size : 8);
    for (size_t i = 0; i < 3; i++) {
        hepcl_settings *settings = defaults_of(algorithms[i]);
        const bool changed =
            is_json ? fuzz_accepted(hepcl_settings_read_json(settings, path.text, &fuzz_error))
                    : assign_lines(settings, input.bytes);
        if (changed && fuzz_accepted(hepcl_settings_check(settings, &fuzz_error)))
            expect_to_read_back(settings, input.folder);
        hepcl_settings_release(settings);
    }
    remove(path.text);
}
