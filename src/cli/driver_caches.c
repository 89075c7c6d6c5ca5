/* PoCL and NVIDIA cache programs themselves, each under a variable of its own. PoCL trusts its
   files, and crashes on a damaged one or runs it. So each gets a checksum beside it. */
#include "cli/cli.h"
#include "util/draft.h"
#include "util/file_names.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <ftw.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static char pocl_folder[PATH_MAX];
static time_t start;
static bool is_ending;

typedef struct checksum {
    char text[20];
} checksum;

static checksum checksum_of(const char *path)
{
    uint64_t hash = 0;
    char part[1 << 16];
    FILE *file = fopen(path, "rbe");
    for (size_t size = 0; file && (size = fread(part, 1, sizeof part, file));)
        hash = XXH3_64bits_withSeed(part, size, hash);
    if (file) fclose(file);
    checksum sum;
    snprintf(sum.text, sizeof sum.text, "%016" PRIx64, hash);
    return sum;
}

static void store_checksum(const char *path, const char *sum_path)
{
    draft_file file;
    if (draft_open_text(&file, sum_path, NULL) == HEPCL_OK) {
        fputs(checksum_of(path).text, file.stream);
        draft_finish(&file, NULL);
    }
    draft_close(&file);
}

/* PoCL renames its files into place, so one that is new is whole. Those at the top are its drafts.
 */
static int visit(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    if (kind != FTW_F || place->level < 3 || !(ends_with(path, ".so") || ends_with(path, ".bc")))
        return 0;
    char sum_path[PATH_MAX];
    snprintf(sum_path, sizeof sum_path, "%s.sum", path);
    checksum stored = {""};
    FILE *file = fopen(sum_path, "re");
    if (file && !fgets(stored.text, sizeof stored.text, file)) *stored.text = '\0';
    if (file) fclose(file);
    if (is_ending) {
        if (!file || about->st_mtime >= start) store_checksum(path, sum_path);
    } else if (file && strcmp(stored.text, checksum_of(path).text) != 0) {
        unlink(path);
        unlink(sum_path);
    }
    return 0;
}

void open_driver_caches(void)
{
    const char *folder = getenv("HEPCL_CACHE_DIR");
    if (!folder || !*folder) return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/pocl", folder);
    /* PoCL would show no device. */
    if (make_folder(path, NULL) != HEPCL_OK || access(path, W_OK)) {
        say("hepcl: warning: HEPCL_CACHE_DIR: %s cannot be written, so the drivers keep their own "
            "caches",
            folder);
        return;
    }
    if (!getenv("POCL_CACHE_DIR")) {
        setenv("POCL_CACHE_DIR", memcpy(pocl_folder, path, sizeof path), 1);
        start = time(NULL);
        nftw(pocl_folder, visit, 8, FTW_PHYS);
    }
    snprintf(path, sizeof path, "%s/nvidia", folder);
    setenv("CUDA_CACHE_PATH", path, 0);
}

void close_driver_caches(void)
{
    is_ending = true;
    if (*pocl_folder) nftw(pocl_folder, visit, 8, FTW_PHYS);
}
