/* The entry point of libFuzzer, for ./dev fuzz. */
#include "fuzz/targets.h"

#include <stdlib.h>
#include <string.h>

/* NOLINTNEXTLINE(readability-identifier-naming) */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *name = getenv("HEPCL_FUZZ_TARGET"), *folder = getenv("HEPCL_FUZZ_FOLDER");
    const fuzz_target *target = NULL;
    for (size_t i = 0; name && (target = fuzz_target_at(i)) && strcmp(target->name, name) != 0;)
        i++;
    if (!target || !folder) abort();
    fuzz_run(target, bytes, size, folder);
    return 0;
}
