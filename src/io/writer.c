#include "io/numbers.h"
#include "util/checks.h"
#include "util/column_specs.h"

#include <hepcl/io.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { BUFFER_BYTES = 1 << 16 };

struct hepcl_writer {
    char *path;
    char *draft; /* the name until it is finished; null if the path is written directly */
    gzFile file;
    char *header;
    bool failed;
    size_t used;
    char buffer[BUFFER_BYTES + NUMBER_TEXT_MAX + 1];
};

static bool ends_with(const char *text, const char *ending)
{
    const size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && !strcasecmp(text + length - tail, ending);
}

static hepcl_status fail_write(hepcl_writer *writer, hepcl_error *err)
{
    writer->failed = true;
    return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: cannot write: %s", writer->path, strerror(errno));
}

static int open_draft(hepcl_writer *writer)
{
    const char *slash = strrchr(writer->path, '/');
    const int folder = slash ? (int)(slash + 1 - writer->path) : 0;
    /* Not mkstemp, whose file would not get the permissions of an ordinary one. */
    for (unsigned attempt = 0;; attempt++) {
        char *draft = NULL;
        if (asprintf(&draft, "%.*s.hepcl-%ld-%u.part", folder, writer->path, (long)getpid(),
                     attempt) < 0)
            return -1;
        const int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) writer->draft = draft;
        else free(draft);
        if (descriptor >= 0 || errno != EEXIST) return descriptor;
    }
}

static hepcl_status open_file(hepcl_writer *writer, const char *path, hepcl_error *err)
{
    struct stat about;
    const bool is_stdout = !strcmp(path, "-"), exists = !is_stdout && !stat(path, &about);
    /* A device or a pipe cannot be replaced, and a link should stay one. */
    const bool direct = exists && !S_ISREG(about.st_mode);
    writer->path =
        exists && !direct ? realpath(path, NULL) : strdup(is_stdout ? "standard output" : path);
    if (!writer->path) return FAIL_HOST_MEMORY(err);
    const int descriptor = is_stdout ? dup(STDOUT_FILENO)
                           : direct  ? open(path, O_WRONLY | O_CLOEXEC)
                                     : open_draft(writer);
    if (descriptor < 0) return fail_write(writer, err);
    if (exists && !direct) fchmod(descriptor, about.st_mode & 0777);
    writer->file = gzdopen(descriptor, ends_with(path, ".gz") ? "wb1" : "wT");
    if (writer->file) return HEPCL_OK;
    close(descriptor);
    return FAIL_HOST_MEMORY(err);
}

hepcl_status hepcl_writer_open(const char *path, hepcl_writer **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(path);
    if (ends_with(path, ".h5") || ends_with(path, ".hdf5"))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s: HDF5 is not supported; use .csv or .csv.gz",
                          path);
    hepcl_writer *writer = calloc(1, sizeof *writer);
    if (!writer) return FAIL_HOST_MEMORY(err);
    const hepcl_status status = open_file(writer, path, err);
    if (status == HEPCL_OK) *out = writer;
    else hepcl_writer_release(writer);
    return status;
}

static hepcl_status put(hepcl_writer *writer, const char *text, size_t length, hepcl_error *err)
{
    if (!length || gzfwrite(text, length, 1, writer->file) == 1) return HEPCL_OK;
    return fail_write(writer, err);
}

static hepcl_status flush_buffer(hepcl_writer *writer, hepcl_error *err)
{
    const size_t used = writer->used;
    writer->used = 0;
    return put(writer, writer->buffer, used, err);
}

/* A column of the file, which for a list is two of the table. */
typedef struct written_column {
    const hepcl_column *values, *counts;
} written_column;

typedef struct written_columns {
    written_column at[HEPCL_MAX_COLUMNS];
    size_t count;
} written_columns;

static written_columns columns_of(const hepcl_table *table)
{
    written_columns all = {0};
    const hepcl_column *column = NULL, *other = NULL;
    for (size_t i = 0; (column = hepcl_table_column(table, i)); i++) {
        written_column own = {column, NULL};
        bool is_count = false;
        for (size_t k = 0; (other = hepcl_table_column(table, k)); k++) {
            if (other->type == HEPCL_U8 && is_count_of(other->name, column->name))
                own.counts = other;
            is_count |= column->type == HEPCL_U8 && is_count_of(column->name, other->name);
        }
        if (!is_count) all.at[all.count++] = own;
    }
    return all;
}

/* A name that would need quotes, or that a spreadsheet would run as a formula, is refused. */
static hepcl_status header_of(const hepcl_table *table, char **out, hepcl_error *err)
{
    const hepcl_column *column = NULL;
    for (size_t i = 0; (column = hepcl_table_column(table, i)); i++)
        if (strpbrk(column->name, ",;\"\t\r\n") || strchr("=+-@#", *column->name))
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "'%s' cannot name a CSV column", column->name);
    size_t length = 0;
    FILE *stream = open_memstream(out, &length);
    if (!stream) return FAIL_HOST_MEMORY(err);
    const written_columns all = columns_of(table);
    for (size_t i = 0; i < all.count; i++) {
        const size_t fields = all.at[i].counts ? 1 : all.at[i].values->width;
        for (size_t k = 0; k < fields; k++) {
            fprintf(stream, "%s%s", i || k ? "," : "", all.at[i].values->name);
            if (fields > 1) fprintf(stream, "%zu", k);
        }
    }
    fputc('\n', stream);
    return fclose(stream) || !*out ? FAIL_HOST_MEMORY(err) : HEPCL_OK;
}

static hepcl_status write_header_once(hepcl_writer *writer, const hepcl_table *table,
                                      hepcl_error *err)
{
    char *header = NULL;
    hepcl_status status = header_of(table, &header, err);
    if (status == HEPCL_OK && !writer->header) {
        writer->header = header;
        return put(writer, header, strlen(header), err);
    }
    if (status == HEPCL_OK && strcmp(header, writer->header) != 0)
        status = HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s: a table has other columns than the first",
                            writer->path);
    free(header);
    return status;
}

static hepcl_status check_open(const hepcl_writer *writer, hepcl_error *err)
{
    REQUIRE(writer);
    if (writer->file && !writer->failed) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: the file is finished, or a write has failed",
                      writer->path);
}

/* Ends with a comma. */
static hepcl_status put_cell(hepcl_writer *writer, written_column own, size_t row, hepcl_error *err)
{
    const hepcl_column *column = own.values;
    const size_t count =
        own.counts ? ((const uint8_t *)own.counts->data)[row * own.counts->stride] : column->width;
    if (count > column->width)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "row %zu: %s is %zu, past the list's width", row,
                          own.counts->name, count);
    const char *value = (const char *)column->data + row * column->stride;
    for (size_t k = 0; !k || k < count; k++) {
        if (writer->used >= BUFFER_BYTES) HEPCL_TRY(flush_buffer(writer, err));
        if (k) value += hepcl_type_size(column->type);
        char *end = writer->buffer + writer->used;
        if (count) end = format_number(end, value, column->type);
        *end = own.counts && k + 1 < count ? ' ' : ',';
        writer->used = (size_t)(end + 1 - writer->buffer);
    }
    return HEPCL_OK;
}

hepcl_status hepcl_writer_write(hepcl_writer *writer, const hepcl_table *table, hepcl_error *err)
{
    HEPCL_TRY(check_open(writer, err));
    REQUIRE(table);
    REQUIRE(hepcl_table_column(table, 0));
    const hepcl_column *first = hepcl_table_column(table, 0);
    if (hepcl_table_rows(table) && !first->data)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the table is on a device, and cannot be written");
    HEPCL_TRY(write_header_once(writer, table, err));
    const size_t rows = hepcl_table_rows(table);
    const written_columns all = columns_of(table);
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < all.count; i++) HEPCL_TRY(put_cell(writer, all.at[i], row, err));
        writer->buffer[writer->used - 1] = '\n';
    }
    return flush_buffer(writer, err);
}

hepcl_status hepcl_writer_finish(hepcl_writer *writer, hepcl_error *err)
{
    HEPCL_TRY(check_open(writer, err));
    const int code = gzclose(writer->file);
    writer->file = NULL;
    if (code != Z_OK || (writer->draft && rename(writer->draft, writer->path)))
        return fail_write(writer, err);
    free(writer->draft);
    writer->draft = NULL;
    return HEPCL_OK;
}

void hepcl_writer_release(hepcl_writer *writer)
{
    if (!writer) return;
    if (writer->file) gzclose(writer->file);
    if (writer->draft) unlink(writer->draft);
    free(writer->draft);
    free(writer->header);
    free(writer->path);
    free(writer);
}
