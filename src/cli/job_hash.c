#include "cli/job_hash.h"

#include "base/file_names.h"
#include "model/event_columns.h"
#include "stream/provenance.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static void add_bytes(uint64_t *hash, const void *bytes, size_t count)
{
    *hash = XXH3_64bits_withSeed(bytes, count, *hash);
}

static void add_text(uint64_t *hash, const char *text)
{
    add_bytes(hash, text ? text : "", text ? strlen(text) + 1 : 0);
}

/* Each node may have its copy under another path, and no shard should read all the bytes. So a file
   counts by its size, by samples from its start to its end, and by the event that its name gives.
 */
static void add_file(uint64_t *hash, const char *path)
{
    enum { SAMPLES = 8, SAMPLE_BYTES = 1 << 13 };
    add_bytes(hash, &(uint64_t){event_in_file_name(path, UINT64_MAX)}, sizeof(uint64_t));
    struct stat about;
    const int file = is_regular_input(path, &about) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return;
    add_bytes(hash, &(uint64_t){(uint64_t)about.st_size}, sizeof(uint64_t));
    const off_t last = about.st_size > SAMPLE_BYTES ? about.st_size - SAMPLE_BYTES : 0;
    for (off_t i = 0; i < SAMPLES; i++) {
        char sample[SAMPLE_BYTES];
        const ssize_t count = pread(file, sample, sizeof sample, last * i / (SAMPLES - 1));
        if (count > 0) add_bytes(hash, sample, (size_t)count);
    }
    close(file);
}

hepcl_status job_hash(const calendar *conditions, uint64_t *out, hepcl_error *err)
{
    const run_options *options = conditions->options;
    provenance made_with;
    const hepcl_status status = provenance_describe(&conditions->setup, NULL, &made_with, err);
    const char *const texts[] = {conditions->algorithm->name, made_with.settings,
                                 made_with.conditions, options->id_column, options->event_column};
    *out = 0;
    for (size_t i = 0; i < HEPCL_LENGTH(texts); i++) add_text(out, texts[i]);
    free(made_with.settings);
    free(made_with.conditions);
    /* The order of the volumes changes nothing. */
    uint64_t volumes = 0;
    for (size_t i = 0; i < options->volumes.count; i++)
        volumes += XXH3_64bits(&options->volumes.at[i], sizeof(uint32_t));
    add_bytes(out, &volumes, sizeof volumes);
    for (size_t i = 0; i < options->file_count; i++) add_file(out, options->files[i]);
    return status;
}
