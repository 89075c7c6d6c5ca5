/* Writes a stream's outputs to files. A worker writes some results while the next are being made.
 */
#include "stream/result_files.h"

#include "base/output_target.h"
#include "stream/file_layout.h"
#include "stream/gathering.h"
#include "stream/job_hash.h"
#include "stream/output_checks.h"
#include "stream/provenance.h"
#include "stream/repeats.h"

#include <stdlib.h>

typedef struct result_file {
    const char *path;
    file_layout layout;
    hepcl_writer *writer;
    bool is_finished;
} result_file;

struct result_files {
    hepcl_stream *stream;
    task writing;
    hepcl_results *written; /* by that task; null if there is none */
    result_file files[];
};

static hepcl_status open_file(hepcl_stream *stream, const output_plan *plan,
                              const hepcl_event_id *first, result_file *file, hepcl_error *err)
{
    HEPCL_TRY(file_layout_create(plan, first, &file->layout, err));
    if (stream->extras.shard.count) {
        uint64_t hash = 0;
        if (plan->asked) HEPCL_TRY(file_layout_check_mergeable(&file->layout, err));
        HEPCL_TRY(job_hash(stream, plan->output, &hash, err));
        HEPCL_TRY(file_layout_mark_shard(&file->layout, stream->extras.shard, hash, err));
    }
    const char *names[HEPCL_MAX_COLUMNS + 2] = {0};
    for (size_t i = 0; i < file->layout.count; i++) names[i] = file->layout.columns[i].name;
    if (!stream->extras.shard.count)
        add_series_for_stream(&stream->source.events.files, file->path, names);
    const hepcl_writer_options options = {.size = sizeof options,
                                          .columns = names,
                                          .algorithm = provenance_algorithm(stream->chain),
                                          .threads =
                                              stream->limits.workers ? stream->limits.threads : 1};
    return hepcl_writer_open(file->path, &options, &file->writer, err);
}

hepcl_status result_files_open(hepcl_stream *stream, const char *const *paths, result_files **out,
                               hepcl_error *err)
{
    result_files *files = *out =
        calloc(1, sizeof *files + stream->output_count * sizeof(result_file));
    if (!files) return FAIL_HOST_MEMORY(err);
    files->stream = stream;
    hepcl_event_id first = {0};
    HEPCL_TRY(batch_source_peek(&stream->source, &first, err));
    for (size_t i = 0; i < stream->output_count; i++) {
        files->files[i].path = paths[i];
        HEPCL_TRY(open_file(stream, &stream->plans[i], &first, &files->files[i], err));
    }
    return HEPCL_OK;
}

static hepcl_status write_results(void *data, hepcl_error *err)
{
    const result_files *files = data;
    results_complete(files->written, files->stream->workers);
    for (size_t i = 0; i < files->written->table_count; i++)
        HEPCL_TRY(file_layout_write(&files->files[i].layout, files->written, i,
                                    files->files[i].writer, err));
    return HEPCL_OK;
}

static hepcl_status await_writing(result_files *files, hepcl_error *err)
{
    if (!files->written) return HEPCL_OK;
    const hepcl_status status = task_finish(files->stream->workers, &files->writing, err);
    hepcl_results_release(files->written);
    files->written = NULL;
    return status;
}

hepcl_status result_files_step(result_files *files, bool *has_ended, hepcl_error *err)
{
    hepcl_stream *stream = files->stream;
    hepcl_results *results = NULL;
    /* The results before an error are still written, since a pipe's reader may use them. */
    const hepcl_status taking = stream_take(stream, &results, err);
    const hepcl_status writing = await_writing(files, taking == HEPCL_OK ? err : NULL);
    *has_ended = !results;
    if (taking != HEPCL_OK || writing != HEPCL_OK) {
        hepcl_results_release(results);
        return taking != HEPCL_OK ? taking : writing;
    }
    /* A file has its header even if there was no event. */
    if (*has_ended) HEPCL_TRY(results_without_events(stream, &results, err));
    files->written = results;
    files->writing = (task){.run = write_results, .data = files};
    task_queue(stream->workers, &files->writing, true);
    return *has_ended || stream->takes_turns ? await_writing(files, err) : HEPCL_OK;
}

static hepcl_status record_provenance(const hepcl_stream *stream, const output_plan *plan,
                                      hepcl_writer *writer, hepcl_error *err)
{
    provenance made_with;
    hepcl_status status =
        provenance_describe(&stream->conditions, stream->conditions.is_used, &made_with, err);
    if (status == HEPCL_OK)
        status = hepcl_writer_attribute(writer, "settings", made_with.settings, err);
    if (status == HEPCL_OK)
        status = hepcl_writer_attribute(writer, "conditions", made_with.conditions, err);
    free(made_with.settings);
    free(made_with.conditions);
    HEPCL_TRY(status);
    if (output_plan_names_made_rows(plan)) return HEPCL_OK;
    HEPCL_TRY(hepcl_writer_attribute(writer, "rename", stream->options.rename, err));
    HEPCL_TRY(hepcl_writer_attribute(writer, "units", stream->options.units, err));
    return hepcl_writer_attribute(writer, "id_column", stream->options.id_column, err);
}

static bool is_renamed(const char *path)
{
    output_target target;
    return output_target_find(path, &target, NULL) == HEPCL_OK && output_is_renamed(&target);
}

static hepcl_status finish_files(result_files *files, bool only_direct, hepcl_error *err)
{
    for (result_file *file = files->files; file < files->files + files->stream->output_count;
         file++) {
        if (file->is_finished || (only_direct && is_renamed(file->path))) continue;
        file->is_finished = true;
        HEPCL_TRY(record_provenance(files->stream, &files->stream->plans[file - files->files],
                                    file->writer, err));
        HEPCL_TRY(hepcl_writer_finish(file->writer, err));
    }
    return HEPCL_OK;
}

hepcl_status result_files_finish_direct(result_files *files, hepcl_error *err)
{
    return finish_files(files, true, err);
}

hepcl_status result_files_finish(result_files *files, hepcl_error *err)
{
    return finish_files(files, false, err);
}

void result_files_close(result_files *files)
{
    if (!files) return;
    if (files->written) task_cancel(files->stream->workers, &files->writing);
    hepcl_results_release(files->written);
    for (size_t i = 0; i < files->stream->output_count; i++)
        hepcl_writer_release(files->files[i].writer);
    free(files);
}

static hepcl_status check_paths(const hepcl_stream *stream, const char *const *paths, size_t count,
                                hepcl_error *err)
{
    if (!stream->is_running) return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "start the stream first");
    if (stream->totals.events)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "some results have been taken, and the files would lack them");
    if (count != stream->output_count)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "there are %zu paths for %zu outputs", count,
                          stream->output_count);
    const input_events *events = &stream->source.events;
    const char *names[HEPCL_MAX_STEPS * HEPCL_MAX_TABLES];
    for (size_t i = 0; i < count; i++) {
        REQUIRE(paths[i]);
        names[i] = stream->plans[i].output->spec.name;
        for (size_t input = 0; input < events->input_count; input++)
            HEPCL_TRY(check_input_not_overwritten(
                &events->inputs[input], hepcl_chain_input(events->conditions->chain, input),
                &events->files.reading, paths[i], err));
    }
    return check_tables_apart(names, paths, count, err);
}

hepcl_status hepcl_stream_write(hepcl_stream *stream, const char *const *paths, size_t count,
                                hepcl_error *err)
{
    REQUIRE(stream);
    REQUIRE(paths);
    HEPCL_TRY(check_paths(stream, paths, count, err));
    result_files *files = NULL;
    hepcl_status status = result_files_open(stream, paths, &files, err);
    for (bool has_ended = false; status == HEPCL_OK && !has_ended;)
        status = result_files_step(files, &has_ended, err);
    if (status == HEPCL_OK) status = result_files_finish(files, err);
    result_files_close(files);
    /* Results have gone into files that are now removed, so the run must not seem to go on. */
    if (status != HEPCL_OK) stream_stop(stream);
    return status;
}
