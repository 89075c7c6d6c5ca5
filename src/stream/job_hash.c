/* A hash of all that decides a run's results, by which the shards of one run know each other. */
#include "stream/job_hash.h"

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

hepcl_status job_hash(const hepcl_stream *stream, const hepcl_chain_output *output, uint64_t *out,
                      hepcl_error *err)
{
    provenance made_with;
    const hepcl_status status = provenance_describe(&stream->conditions, NULL, &made_with, err);
    const char *const texts[] = {provenance_algorithm(stream->chain), made_with.settings,
                                 made_with.conditions, stream->reading.id_column,
                                 stream->reading.event_column};
    *out = 0;
    for (size_t i = 0; i < HEPCL_LENGTH(texts); i++) add_text(out, texts[i]);
    free(made_with.settings);
    free(made_with.conditions);
    if (stream->reading.rename || stream->reading.units) {
        add_text(out, stream->reading.rename);
        add_text(out, stream->reading.units);
    }
    if (output != hepcl_chain_output_at(stream->chain, 0)) add_text(out, output->spec.name);

    /* The hashes are summed, since the order of the volumes changes nothing. */
    uint64_t volumes = 0;
    for (size_t i = 0; i < stream->reading.volume_count; i++)
        volumes += XXH3_64bits(&stream->reading.volumes[i], sizeof(uint32_t));
    add_bytes(out, &volumes, sizeof volumes);
    const input_events *events = &stream->source.events;
    for (const hepcl_stream_input *input = events->inputs;
         input < events->inputs + events->input_count; input++)
        for (size_t i = 0; i < input->file_count; i++) add_file(out, input->files[i]);
    return status;
}
