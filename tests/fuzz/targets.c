/* The list of fuzzing targets, and the helpers that they share. */
#include "fuzz/targets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

hepcl_error fuzz_error;

const fuzz_target *fuzz_target_at(size_t index)
{
    static const fuzz_target targets[] = {{"csv", fuzz_csv},
                                          {"hdf5", fuzz_hdf5},
                                          {"settings", fuzz_settings},
                                          {"gbts_tables", fuzz_gbts_tables},
                                          {"mahi_channels", fuzz_mahi_channels},
                                          {"cms_tables", fuzz_cms_tables},
                                          {"option", fuzz_option},
                                          {"chain", fuzz_chain}};
    return index < sizeof targets / sizeof *targets ? &targets[index] : NULL;
}

void fuzz_run(const fuzz_target *target, const void *bytes, size_t size, const char *folder)
{
    char *copy = calloc(size + 1, 1);
    if (size) memcpy(copy, bytes, size);
    target->run((fuzz_input){copy, size, folder});
    free(copy);
}

void fuzz_expect(bool holds, const char *promise)
{
    if (holds) return;
    fprintf(stderr, "broken: %s\nlast message: %s\n", promise, fuzz_error.message);
    abort();
}

bool fuzz_accepted(hepcl_status status)
{
    if (status == HEPCL_OK) return true;
    fuzz_expect(status == fuzz_error.status && *fuzz_error.message, "an error has its message");
    fuzz_expect(status == HEPCL_E_INPUT || status == HEPCL_E_LIMIT || status == HEPCL_E_SETTINGS ||
                    status == HEPCL_E_CONDITIONS,
                "an error blames the input");
    return false;
}

fuzz_path fuzz_path_in(const char *folder, const char *name)
{
    fuzz_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

fuzz_path fuzz_file(const char *folder, const char *name, const void *bytes, size_t size)
{
    const fuzz_path path = fuzz_path_in(folder, name);
    FILE *file = fopen(path.text, "wb");
    fuzz_expect(file && fwrite(bytes, 1, size, file) == size && !fclose(file), "the disk works");
    return path;
}
