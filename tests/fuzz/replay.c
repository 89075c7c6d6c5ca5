/* The cases that fuzzing starts from, and those that it has found faults with. */
#include "fuzz/targets.h"
#include "support/fixture.h"

#include <glob.h>
#include <sys/stat.h>

static void replay(const fuzz_target *target, const char *path, const char *folder)
{
    static char bytes[1 << 16];
    FILE *file = fopen(path, "rb");
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    cr_assert(feof(file), "%s is too long", path);
    fclose(file);
    fuzz_run(target, bytes, size, folder);
}

Test(fuzz, every_stored_case_keeps_the_promises)
{
    const char *folder = scratch_path("files");
    cr_assert(!mkdir(folder, 0700));
    const fuzz_target *target = NULL;
    for (size_t i = 0; (target = fuzz_target_at(i)); i++) {
        glob_t cases;
        cr_assert(!glob(own_data(text_of("fuzz/%s/*", target->name)), 0, NULL, &cases), "%s",
                  target->name);
        for (size_t k = 0; k < cases.gl_pathc; k++) replay(target, cases.gl_pathv[k], folder);
        globfree(&cases);
    }
    cr_assert_str_empty(shell("ls -A files").output);
}
