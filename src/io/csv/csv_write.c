/* Writes CSV. A block is cut into slices, which are formatted on several threads. With gzip, each
   slice is packed there too, as a separate member of the file. */
#include "base/checks.h"
#include "base/file_names.h"
#include "base/printable.h"
#include "base/workers.h"
#include "io/numbers.h"
#include "io/writer.h"

#include <stdlib.h>
#include <zlib.h>

enum { SLICE_ROWS = 2048, GZIP_WINDOW_BITS = 15 + 16, GZIP_FRAME_BYTES = 32 };

typedef struct text_slice {
    char *text, *zipped; /* with room for the longest numbers */
    size_t length;       /* of whichever is written; 0 if there was no memory */
} text_slice;

typedef struct csv_output {
    const hepcl_writer *writer;
    size_t room, first_slice;
    bool has_header;
    text_slice slices[MOST_FILE_THREADS];
} csv_output;

static bool is_zipped(const hepcl_writer *writer)
{
    return ends_with(writer->file.path, ".gz");
}

static size_t zipped_room(size_t length)
{
    return compressBound(length) + GZIP_FRAME_BYTES;
}

/* Leaves the length 0 if there is no memory. */
static void zip(text_slice *slice, size_t room)
{
    if (!slice->zipped) slice->zipped = malloc(zipped_room(room));
    z_stream stream = {.next_in = (Bytef *)slice->text,
                       .avail_in = (uInt)slice->length,
                       .next_out = (Bytef *)slice->zipped,
                       .avail_out = (uInt)zipped_room(room)};
    slice->length = 0;
    if (!slice->zipped ||
        deflateInit2(&stream, 1, Z_DEFLATED, GZIP_WINDOW_BITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        return;
    if (deflate(&stream, Z_FINISH) == Z_STREAM_END) slice->length = stream.total_out;
    deflateEnd(&stream);
}

static hepcl_status put_slice(const hepcl_writer *writer, const text_slice *slice, hepcl_error *err)
{
    if (!slice->length) return FAIL_HOST_MEMORY(err);
    return atomic_file_write(&writer->file, is_zipped(writer) ? slice->zipped : slice->text,
                             slice->length, err);
}

static hepcl_status put_header(const hepcl_writer *writer, hepcl_error *err)
{
    text_slice header = {0};
    FILE *stream = open_memstream(&header.text, &header.length);
    if (!stream) return FAIL_HOST_MEMORY(err);
    const char *separator = "";
    for (const written_column *column = writer->columns;
         column < writer->columns + writer->column_count; column++) {
        const size_t fields = column->is_count ? 0 : column->counts ? 1 : column->width;
        for (size_t k = 0; k < fields; k++, separator = ",") {
            fprintf(stream, "%s%s", separator, column->name);
            if (fields > 1) fprintf(stream, "%zu", k);
        }
    }
    fputc('\n', stream);
    if (fclose(stream) || !header.text) header.length = 0;
    else if (is_zipped(writer)) zip(&header, header.length);
    const hepcl_status status = put_slice(writer, &header, err);
    free(header.text);
    free(header.zipped);
    return status;
}

/* Any other name would need quotes, be run as a formula by a spreadsheet, or steer a terminal. */
static bool is_safe_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (control_character_bytes(at) || strchr(",;\"", *at)) return false;
    return !strchr("=+-@#", *name);
}

static hepcl_status start(hepcl_writer *writer, hepcl_error *err)
{
    size_t values = 1; /* for the column of the series, which may come later */
    for (const written_column *column = writer->columns;
         column < writer->columns + writer->column_count; column++) {
        if (!is_safe_name(column->name))
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "'%s' cannot name a CSV column", column->name);
        values += column->width;
    }
    csv_output *output = calloc(1, sizeof *output);
    if (!output) return FAIL_HOST_MEMORY(err);
    writer->state = output;
    output->writer = writer;
    output->room = (writer->block_rows < SLICE_ROWS ? writer->block_rows : SLICE_ROWS) * values *
                   (NUMBER_TEXT_MAX + 1);
    return HEPCL_OK;
}

/* Writes a cell and a comma behind it, and returns their end. */
static char *format_cell(char *to, const written_column *column, size_t row)
{
    const size_t count = column->counts ? (uint8_t)column->counts->values[row] : column->width;
    const char *value = column->values + row * column->stride;
    for (size_t k = 0; k < count; k++) {
        if (k) *to++ = column->counts ? ' ' : ',';
        if (k) value += hepcl_type_size(column->type);
        to = format_number(to, value, column->type);
    }
    *to = ',';
    return to + 1;
}

static void format_slice(void *data, size_t index)
{
    csv_output *output = data;
    const hepcl_writer *writer = output->writer;
    text_slice *slice = &output->slices[index];
    if (!slice->text) slice->text = malloc(output->room);
    slice->length = 0;
    if (!slice->text) return;
    char *to = slice->text;
    const size_t first = (output->first_slice + index) * SLICE_ROWS;
    for (size_t row = first; row < first + SLICE_ROWS && row < writer->rows; row++) {
        for (const written_column *column = writer->columns;
             column < writer->columns + writer->column_count; column++)
            if (!column->is_count) to = format_cell(to, column, row);
        to[-1] = '\n';
    }
    slice->length = (size_t)(to - slice->text);
    if (is_zipped(writer)) zip(slice, output->room);
}

/* The header goes out with the first block, and may get more columns until then. */
static hepcl_status write_block(hepcl_writer *writer, bool is_last, hepcl_error *err)
{
    csv_output *output = writer->state;
    /* All blocks but the last come on a thread of the pool, which needs the others beside it. */
    if (!is_last && writer->threads > 1) workers_start(&writer->pool, writer->threads);
    if (!output->has_header) HEPCL_TRY(put_header(writer, err));
    output->has_header = true;
    const size_t slices = (writer->rows + SLICE_ROWS - 1) / SLICE_ROWS;
    for (output->first_slice = 0; output->first_slice < slices;
         output->first_slice += MOST_FILE_THREADS) {
        const size_t left = slices - output->first_slice,
                     count = left < MOST_FILE_THREADS ? left : MOST_FILE_THREADS;
        workers_for_each(&writer->pool, writer->threads, count, format_slice, output);
        for (size_t i = 0; i < count; i++) HEPCL_TRY(put_slice(writer, &output->slices[i], err));
    }
    return HEPCL_OK;
}

enum { COPIED_BYTES = 1 << 18 };

/* `slice` has room for COPIED_BYTES of the shortest lines, each with the name added. */
static hepcl_status copy_with_column(const hepcl_writer *writer, gzFile earlier, const char *name,
                                     text_slice *slice, size_t room, hepcl_error *err)
{
    /* The text is read into the end of the room and copied to its start. The room is so large that
       the longer lines never overwrite text that is still to be copied. */
    char *const part = slice->text + room - COPIED_BYTES;
    const char *added = name;
    for (int count = 0; (count = gzread(earlier, part, COPIED_BYTES));) {
        if (count < 0)
            return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: cannot read its earlier rows back",
                              writer->file.path);
        char *to = slice->text;
        for (int i = 0; i < count; i++) {
            const char letter = part[i];
            if (letter == '\n') {
                *to++ = ',';
                to = stpcpy(to, added);
                added = "0";
            }
            *to++ = letter;
        }
        slice->length = (size_t)(to - slice->text);
        if (is_zipped(writer)) zip(slice, room);
        HEPCL_TRY(put_slice(writer, slice, err));
    }
    return HEPCL_OK;
}

static hepcl_status add_column(hepcl_writer *writer, const char *name, hepcl_error *err)
{
    atomic_file earlier = writer->file;
    const size_t room = 4 * (size_t)COPIED_BYTES + strlen(name);
    hepcl_status status = atomic_file_open(&writer->file, earlier.path, err);
    text_slice slice = {.text = malloc(room)};
    gzFile lines = gzopen(earlier.temporary, "rbe");
    if (status == HEPCL_OK)
        status = slice.text && lines ? copy_with_column(writer, lines, name, &slice, room, err)
                                     : FAIL_HOST_MEMORY(err);
    if (lines) gzclose(lines);
    free(slice.text);
    free(slice.zipped);
    /* After a failure, later messages still need the path. */
    if (status != HEPCL_OK) {
        const atomic_file failed = writer->file;
        writer->file = earlier;
        earlier = failed;
    }
    atomic_file_close(&earlier);
    return status;
}

static void close_output(void *state)
{
    csv_output *output = state;
    for (size_t i = 0; i < MOST_FILE_THREADS; i++) {
        free(output->slices[i].text);
        free(output->slices[i].zipped);
    }
    free(output);
}

const format_writing csv_writing = {.block_rows = 1 << 17,
                                    .start = start,
                                    .add_column = add_column,
                                    .write_block = write_block,
                                    .close = close_output};
