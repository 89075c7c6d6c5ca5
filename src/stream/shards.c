/* Checks that a set of shards is complete, and merges their events by their places. */
#include "stream/shards.h"

#include "base/checks.h"
#include "base/file_names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

struct shard_file {
    shard which;
    char job[32]; /* the name of its job_HASH column; empty in a shard of version 0.1 */
    hepcl_reader *reader;
    file_event next; /* its rows are null after the last */
    size_t events_read;
};

const char *shard_column_of(const hepcl_table *table)
{
    const hepcl_column *column = NULL;
    for (size_t i = 0; (column = hepcl_table_column(table, i)); i++)
        if (shard_of_column(column->name).count && column->type == HEPCL_U64) return column->name;
    return NULL;
}

/* Reads the file's next event. One without rows, as HDF5 can have, has no value that gives its
   place, and takes the shard's next one. */
static hepcl_status advance(const event_source *whole, shard_file *file, hepcl_error *err)
{
    file_event *next = &file->next;
    const uint64_t least = file->events_read ? next->place + file->which.count : file->which.index;
    HEPCL_TRY(hepcl_reader_next(file->reader, &next->rows, &next->id, err));
    next->is_first_of_file = !file->events_read++;
    if (!next->rows) {
        pass_on_reader_warnings(file->reader, whole->doubts);
        next->place = UINT64_MAX;
        return HEPCL_OK;
    }
    const uint64_t *places = hepcl_table_data(next->rows, shard_column_of(next->rows));
    next->place = hepcl_table_rows(next->rows) ? *places : least;
    if (next->place >= least && next->place % file->which.count == file->which.index &&
        next->place != UINT64_MAX)
        return HEPCL_OK;
    return HEPCL_FAIL(
        err, HEPCL_E_INPUT,
        "%s: event %" PRIu64 " has the place %" PRIu64 ", which cannot come next in shard %zu/%zu",
        next->file, next->id.number, next->place, file->which.index, file->which.count);
}

static hepcl_status open_file(const event_source *whole, shard_file *file, hepcl_error *err)
{
    /* With more threads, each of the many readers would have buffers for each of them. */
    hepcl_reader_options options = whole->reading;
    options.threads = 1;
    struct stat about;
    if (!is_regular_input(file->next.file, &about) &&
        (!strcmp(file->next.file, "-") || !access(file->next.file, F_OK)))
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: shards must be regular files", file->next.file);
    HEPCL_TRY(hepcl_reader_open(file->next.file, NULL, &options, &file->reader, err));
    hepcl_table *columns = NULL;
    HEPCL_TRY(hepcl_reader_columns(file->reader, &columns, err));
    if (shard_column_of(columns)) file->which = shard_of_column(shard_column_of(columns));
    const hepcl_column *column = NULL;
    for (size_t i = 0; (column = hepcl_table_column(columns, i)); i++)
        if (is_job_column(column->name)) snprintf(file->job, sizeof file->job, "%s", column->name);
    hepcl_table_release(columns);
    if (file->which.count) return advance(whole, file, err);
    return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s is no shard, and other files are", file->next.file);
}

static int by_index(const void *left, const void *right)
{
    const shard_file *a = left, *b = right;
    return (a->which.index > b->which.index) - (a->which.index < b->which.index);
}

static hepcl_status check_complete(const shard_set *set, hepcl_error *err)
{
    const shard_file *files = set->files;
    const size_t wanted = files->which.count;
    for (size_t i = 1; i < set->count; i++) {
        if (files[i].which.count != wanted)
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s is one of %zu shards, and %s one of %zu",
                              files->next.file, wanted, files[i].next.file, files[i].which.count);
        if (files[i].which.index == files[i - 1].which.index)
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s and %s are both shard %zu/%zu",
                              files[i - 1].next.file, files[i].next.file, files[i].which.index,
                              wanted);
    }
    size_t missing = 0;
    while (missing < set->count && files[missing].which.index == missing) missing++;
    if (missing == wanted) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT, "shard %zu/%zu is missing; %zu of the %zu are there",
                      missing, wanted, set->count, wanted);
}

/* Shards of one input have equally many events, or the first few one more. */
static hepcl_status check_sizes(const shard_set *set, hepcl_error *err)
{
    const size_t most = hepcl_reader_events(set->files->reader);
    for (const shard_file *file = set->files + 1; file < set->files + set->count; file++) {
        const size_t events = hepcl_reader_events(file->reader),
                     before = hepcl_reader_events(file[-1].reader);
        if ((events == SIZE_MAX) != (most == SIZE_MAX))
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "only one of the shards %s and %s is HDF5",
                              set->files->next.file, file->next.file);
        if (events > before || most - events > 1)
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "%s has %zu events, which does not fit the other shards; was it made "
                              "from other input?",
                              file->next.file, events);
    }
    return HEPCL_OK;
}

static hepcl_status check_one_job(const shard_set *set, hepcl_error *err)
{
    for (const shard_file *file = set->files + 1; file < set->files + set->count; file++)
        if (strcmp(file->job, set->files->job) != 0)
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "the shards %s and %s are of different jobs: they differ in their "
                              "settings, their conditions, "
                              "or their input files or the order of those",
                              set->files->next.file, file->next.file);
    return HEPCL_OK;
}

static void sift_down(shard_set *set, size_t at)
{
    shard_file *files = set->files;
    for (size_t child = 0; (child = 2 * at + 1) < set->count; at = child) {
        child += child + 1 < set->count && files[child + 1].next.place < files[child].next.place;
        if (files[at].next.place <= files[child].next.place) return;
        const shard_file above = files[at];
        files[at] = files[child];
        files[child] = above;
    }
}

hepcl_status shards_open(const event_source *whole, shard_set *out, hepcl_error *err)
{
    *out = (shard_set){.whole = whole, .files = calloc(whole->file_count, sizeof *out->files)};
    if (!out->files) return FAIL_HOST_MEMORY(err);
    while (out->count < whole->file_count) {
        shard_file *file = &out->files[out->count];
        file->next.file = whole->files[out->count++];
        HEPCL_TRY(open_file(whole, file, err));
    }
    qsort(out->files, out->count, sizeof *out->files, by_index);
    HEPCL_TRY(check_complete(out, err));
    HEPCL_TRY(check_sizes(out, err));
    HEPCL_TRY(check_one_job(out, err));
    for (size_t i = out->count / 2; i--;) sift_down(out, i);
    return HEPCL_OK;
}

hepcl_status shards_next(shard_set *set, file_event *out, hepcl_reader **reader, hepcl_error *err)
{
    shard_file *first = set->files;
    *reader = first->reader;
    *out = first->next;
    if (!out->rows) return HEPCL_OK;
    HEPCL_TRY(advance(set->whole, first, err));
    sift_down(set, 0);
    return events_check_interrupt(set->whole, err);
}

void shards_close(shard_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        hepcl_table_release(set->files[i].next.rows);
        hepcl_reader_release(set->files[i].reader);
    }
    free(set->files);
}
