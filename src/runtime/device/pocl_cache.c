/* Finds damaged files in PoCL's cache. Beside each compiled file lies a seal, a small file with its
   size and checksum. */
#include "runtime/device/pocl_cache.h"

#include "base/file_names.h"
#include "runtime/device/identity.h"

#include <hepcl/algorithm.h>

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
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
enum { BUILD_BYTES = 4 << 20, OPEN_FOLDERS = 8, PLACE_BYTES = 64 };

/* These two are written once. The folder is empty if it is unknown. */
static char folder[PATH_MAX];
static time_t opened_at;

/* What has been inspected, and is sealed at exit. A large cache takes tenths of a second to walk,
   so the whole is inspected only for a program whose place is not known. */
static pthread_mutex_t inspection_lock = PTHREAD_MUTEX_INITIALIZER;
static bool has_inspected_all;
static char inspected[64][PLACE_BYTES];
static size_t inspected_count;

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
static bool is_compiled_code(const char *path, int kind)
{
    if (kind != FTW_F || (!ends_with(path, ".so") && !ends_with(path, ".bc"))) return false;
    const char *below = path + strlen(folder);
    return strchr(below, '/') != strrchr(below, '/');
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
    (void)place;
    if (!is_compiled_code(path, kind) || !is_damaged(path, about)) return 0;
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
    (void)place;
    if (!is_compiled_code(path, kind) || about->st_mtime < opened_at ||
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

static void find_folder(void)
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
    opened_at = time(NULL);
}

void pocl_cache_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_folder);
}

const char *pocl_cache_folder(void)
{
    return folder;
}

/* Walks a place in the cache, or all of it for "". Returns false if there is no such place. */
static bool walk(const char *place,
                 int (*visit)(const char *, const struct stat *, int, struct FTW *))
{
    char path[sizeof folder + PLACE_BYTES];
    snprintf(path, sizeof path, "%s%.*s", folder, PLACE_BYTES - 1, place);
    return *folder && !nftw(path, visit, OPEN_FOLDERS, FTW_PHYS);
}

/* Returns false unless the text is a list of places that all exist. */
static bool inspect_places(const char *text)
{
    do {
        char place[PLACE_BYTES];
        const size_t length = strspn(text, "ABCDEFGHIJKLMNOP/");
        if (!length || length >= sizeof place || text[length] != '\n') return false;
        snprintf(place, sizeof place, "%.*s", (int)length, text);
        text += length + 1;
        size_t i = 0;
        while (i < inspected_count && strcmp(inspected[i], place) != 0) i++;
        if (i < inspected_count) continue;
        if (!walk(place, remove_if_damaged)) return false;
        if (i < HEPCL_LENGTH(inspected)) memcpy(inspected[inspected_count++], place, sizeof place);
    } while (*text);
    return true;
}

bool pocl_cache_inspect(const pocl_places *known)
{
    pthread_mutex_lock(&inspection_lock);
    const bool are_usable = inspect_places(known->text);
    if (!has_inspected_all && (!are_usable || inspected_count == HEPCL_LENGTH(inspected))) {
        walk("", remove_if_damaged);
        has_inspected_all = true;
    }
    pthread_mutex_unlock(&inspection_lock);
    return are_usable;
}

/* PoCL touches a file in a program's place at each build. */
pocl_places pocl_cache_places_used(time_t since)
{
    pocl_places used = {""};
    char pattern[sizeof folder + sizeof "*/*/last_accessed"];
    snprintf(pattern, sizeof pattern, "%s*/*/last_accessed", folder);
    glob_t files = {0};
    if (*folder && !strpbrk(folder, "*?[\\")) glob(pattern, GLOB_NOSORT, NULL, &files);
    size_t length = 0;
    for (size_t i = 0; i < files.gl_pathc && length < sizeof used.text; i++) {
        struct stat about;
        const char *place = files.gl_pathv[i] + strlen(folder);
        if (!stat(files.gl_pathv[i], &about) && about.st_mtime >= since)
            length += (size_t)snprintf(used.text + length, sizeof used.text - length, "%.*s\n",
                                       (int)(strrchr(place, '/') - place), place);
    }
    globfree(&files);
    return length < sizeof used.text ? used : (pocl_places){""};
}

void pocl_cache_seal(void)
{
    pthread_mutex_lock(&inspection_lock);
    if (has_inspected_all) walk("", seal_if_new);
    else
        for (size_t i = 0; i < inspected_count; i++) walk(inspected[i], seal_if_new);
    pthread_mutex_unlock(&inspection_lock);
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
