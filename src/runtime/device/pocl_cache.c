/* Finds damaged files in PoCL's cache. Beside each compiled file lies a seal, a small file with its
   size and checksum. */
#include "runtime/device/pocl_cache.h"

#include "base/file_names.h"
#include "runtime/device/identity.h"

#include <hepcl/algorithm.h>

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* A build needs room even if PoCL has the program already, because it first preprocesses the source
   into a file of about a megabyte. */
enum { BUILD_BYTES = 4 << 20, OPEN_FOLDERS = 8 };

/* The inspection writes these two, once. The folder is empty if it is unknown. */
static char folder[PATH_MAX];
static time_t inspected_at;

/* The text has a fixed width, so that a new seal replaces an old one in a single write. */
typedef struct seal {
    char text[34];
} seal;

static seal seal_of(const char *path, off_t size)
{
    hepcl_identity checksum = {0};
    char part[1 << 14];
    FILE *file = fopen(path, "rbe");
    for (size_t count = 0; file && (count = fread(part, 1, sizeof part, file));)
        checksum = identity_extended(checksum, part, count);
    if (file) fclose(file);
    seal made;
    snprintf(made.text, sizeof made.text, "%016" PRIx64 " %016" PRIx64, (uint64_t)size,
             checksum.low);
    return made;
}

/* Programs lie three levels down in the cache, and their kernels deeper. The files at the top are
   PoCL's temporary ones. */
static bool is_compiled_code(const char *path, int kind, const struct FTW *place)
{
    return kind == FTW_F && place->level >= 3 && (ends_with(path, ".so") || ends_with(path, ".bc"));
}

static int open_seal(const char *path, int flags)
{
    char name[PATH_MAX + sizeof ".seal"];
    snprintf(name, sizeof name, "%s.seal", path);
    return open(name, flags | O_CLOEXEC, 0600);
}

/* Recognises a truncated library without a seal, since a process that is killed seals nothing. The
   linker writes the table of sections last, so a library that was cut off lacks its end. */
static bool is_cut_library(const char *path, off_t size)
{
    const int file = ends_with(path, ".so") ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return false;
    ElfW(Ehdr) header;
    const bool is_whole =
        read(file, &header, sizeof header) == sizeof header &&
        !memcmp(header.e_ident, ELFMAG, SELFMAG) &&
        header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize <= (uint64_t)size;
    close(file);
    return !is_whole;
}

static bool is_damaged(const char *path, const struct stat *about)
{
    seal stored = {""};
    struct stat about_seal;
    const int file = open_seal(path, O_RDONLY);
    const bool is_sealed =
        file >= 0 && !fstat(file, &about_seal) &&
        read(file, stored.text, sizeof stored.text - 1) == sizeof stored.text - 1;
    if (file >= 0) close(file);
    if (!is_sealed) return is_cut_library(path, about->st_size);
    /* Reading the whole cache would slow every start, so only the size is checked of a file that
       has not changed since it was sealed. */
    if (about->st_ctime < about_seal.st_mtime)
        return strtoull(stored.text, NULL, 16) != (uint64_t)about->st_size;
    return strcmp(stored.text, seal_of(path, about->st_size).text) != 0;
}

static int remove_if_damaged(const char *path, const struct stat *about, int kind,
                             struct FTW *place)
{
    if (!is_compiled_code(path, kind, place) || !is_damaged(path, about)) return 0;
    /* The seal is emptied first. Otherwise another process could compare it with the file that PoCL
       builds anew, and remove that too. */
    const int file = open_seal(path, O_WRONLY | O_TRUNC);
    if (file >= 0) close(file);
    unlink(path);
    return 0;
}

/* PoCL renames a file into place, so one that it has just made is whole. */
static int seal_if_new(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    if (!is_compiled_code(path, kind, place) || about->st_mtime < inspected_at ||
        is_cut_library(path, about->st_size))
        return 0;
    const seal made = seal_of(path, about->st_size);
    const int file = open_seal(path, O_WRONLY | O_CREAT);
    if (file < 0) return 0;
    /* A failed write needs no handling, because a seal that is too short counts as none. */
    (void)!write(file, made.text, strlen(made.text));
    close(file);
    return 0;
}

static void inspect(void)
{
    static const struct {
        const char *variable, *below;
    } places[] = {{"POCL_CACHE_DIR", ""},
                  {"XDG_CACHE_HOME", "/pocl/kcache"},
                  {"HOME", "/.cache/pocl/kcache"}};
    for (size_t i = 0; i < HEPCL_LENGTH(places) && !*folder; i++) {
        const char *value = getenv(places[i].variable);
        if (value && *value) snprintf(folder, sizeof folder, "%s%s/", value, places[i].below);
    }
    inspected_at = time(NULL);
    if (*folder) nftw(folder, remove_if_damaged, OPEN_FOLDERS, FTW_PHYS);
}

void pocl_cache_inspect(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, inspect);
}

const char *pocl_cache_folder(void)
{
    return folder;
}

void pocl_cache_seal(void)
{
    if (*folder) nftw(folder, seal_if_new, OPEN_FOLDERS, FTW_PHYS);
}

/* Allocates BUILD_BYTES in the cache and frees them again, and returns 0 or an errno. Asking for
   the free space would not do, since that does not show a quota. */
static int try_to_claim_room(void)
{
    struct rlimit file_size;
    if (!getrlimit(RLIMIT_FSIZE, &file_size) && file_size.rlim_cur < BUILD_BYTES) return EFBIG;
    char name[sizeof folder + sizeof "room-XXXXXX"];
    snprintf(name, sizeof name, "%sroom-XXXXXX", folder);
    const int file = mkostemp(name, O_CLOEXEC);
    if (file < 0) return errno;
    unlink(name);
    const int code = posix_fallocate(file, 0, BUILD_BYTES);
    close(file);
    return code;
}

hepcl_status pocl_cache_check_room(hepcl_error *err)
{
    const int code = *folder ? try_to_claim_room() : 0;
    if (code != ENOSPC && code != EDQUOT && code != EFBIG) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_DEVICE,
                      "PoCL needs %d MiB in its cache %s to build a program: %s; make room, or "
                      "move the cache with POCL_CACHE_DIR",
                      BUILD_BYTES >> 20, folder, strerror(code));
}
