/* A block's rows as text. Its slices are formatted, and gzipped as members of their own, on several
 * threads. */
#include "base/checks.h"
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

static size_t zipped_room(size_t length)
{
    return compressBound(length) + GZIP_FRAME_BYTES;
}

/* Leaves the length 0 if there is no memory. */
static void zip(text_slice *own, size_t room)
{
    if (!own->zipped) own->zipped = malloc(zipped_room(room));
    z_stream stream = {.next_in = (Bytef *)own->text,
                       .avail_in = (uInt)own->length,
                       .next_out = (Bytef *)own->zipped,
                       .avail_out = (uInt)zipped_room(room)};
    own->length = 0;
    if (!own->zipped ||
        deflateInit2(&stream, 1, Z_DEFLATED, GZIP_WINDOW_BITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        return;
    if (deflate(&stream, Z_FINISH) == Z_STREAM_END) own->length = stream.total_out;
    deflateEnd(&stream);
}

static hepcl_status put_slice(const hepcl_writer *writer, const text_slice *own, hepcl_error *err)
{
    if (!own->length) return FAIL_HOST_MEMORY(err);
    return atomic_file_write(&writer->file, writer->is_zipped ? own->zipped : own->text,
                             own->length, err);
}

static hepcl_status put_header(const hepcl_writer *writer, hepcl_error *err)
{
    text_slice header = {0};
    FILE *stream = open_memstream(&header.text, &header.length);
    if (!stream) return FAIL_HOST_MEMORY(err);
    const char *separator = "";
    for (const written_column *own = writer->columns; own < writer->columns + writer->column_count;
         own++) {
        const size_t fields = own->is_count ? 0 : own->counts ? 1 : own->width;
        for (size_t k = 0; k < fields; k++, separator = ",") {
            fprintf(stream, "%s%s", separator, own->name);
            if (fields > 1) fprintf(stream, "%zu", k);
        }
    }
    fputc('\n', stream);
    if (fclose(stream) || !header.text) header.length = 0;
    else if (writer->is_zipped) zip(&header, header.length);
    const hepcl_status status = put_slice(writer, &header, err);
    free(header.text);
    free(header.zipped);
    return status;
}

/* Any other would need quotes, be run as a formula by a spreadsheet, or steer a terminal. */
static bool is_plain_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (control_character_bytes(at) || strchr(",;\"", *at)) return false;
    return !strchr("=+-@#", *name);
}

hepcl_status csv_write_start(hepcl_writer *writer, hepcl_error *err)
{
    size_t values = 1; /* for the column of the series, which may come later */
    for (const written_column *own = writer->columns; own < writer->columns + writer->column_count;
         own++) {
        if (!is_plain_name(own->name))
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "'%s' cannot name a CSV column", own->name);
        values += own->width;
    }
    writer->csv = calloc(1, sizeof *writer->csv);
    if (!writer->csv) return FAIL_HOST_MEMORY(err);
    writer->csv->writer = writer;
    writer->csv->room = (writer->block_rows < SLICE_ROWS ? writer->block_rows : SLICE_ROWS) *
                        values * (NUMBER_TEXT_MAX + 1);
    return HEPCL_OK;
}

/* Ends with a comma. */
static char *format_cell(char *to, const written_column *own, size_t row)
{
    const size_t count = own->counts ? (uint8_t)own->counts->values[row] : own->width;
    const char *value = own->values + row * own->stride;
    for (size_t k = 0; k < count; k++) {
        if (k) *to++ = own->counts ? ' ' : ',';
        if (k) value += hepcl_type_size(own->type);
        to = format_number(to, value, own->type);
    }
    *to = ',';
    return to + 1;
}

static void format_slice(void *data, size_t index)
{
    csv_output *output = data;
    const hepcl_writer *writer = output->writer;
    text_slice *own = &output->slices[index];
    if (!own->text) own->text = malloc(output->room);
    own->length = 0;
    if (!own->text) return;
    char *to = own->text;
    const size_t first = (output->first_slice + index) * SLICE_ROWS;
    for (size_t row = first; row < first + SLICE_ROWS && row < writer->rows; row++) {
        for (const written_column *column = writer->columns;
             column < writer->columns + writer->column_count; column++)
            if (!column->is_count) to = format_cell(to, column, row);
        to[-1] = '\n';
    }
    own->length = (size_t)(to - own->text);
    if (writer->is_zipped) zip(own, output->room);
}

hepcl_status csv_write_block(hepcl_writer *writer, hepcl_error *err)
{
    csv_output *own = writer->csv;
    if (!own->has_header) HEPCL_TRY(put_header(writer, err));
    own->has_header = true;
    const size_t slices = (writer->rows + SLICE_ROWS - 1) / SLICE_ROWS;
    for (own->first_slice = 0; own->first_slice < slices; own->first_slice += MOST_FILE_THREADS) {
        const size_t left = slices - own->first_slice,
                     count = left < MOST_FILE_THREADS ? left : MOST_FILE_THREADS;
        workers_for_each(&writer->pool, writer->threads, count, format_slice, own);
        for (size_t i = 0; i < count; i++) HEPCL_TRY(put_slice(writer, &own->slices[i], err));
    }
    return HEPCL_OK;
}

enum { COPIED_BYTES = 1 << 18 };

/* `slice` has room for COPIED_BYTES of the shortest lines, each with the name added. */
static hepcl_status copy_with_column(const hepcl_writer *writer, gzFile earlier, const char *name,
                                     text_slice *slice, size_t room, hepcl_error *err)
{
    /* Read into the end of the room, from where the longer lines never catch up with it. */
    char *const part = slice->text + room - COPIED_BYTES;
    const char *added = name;
    for (int count = 0; (count = gzread(earlier, part, COPIED_BYTES));) {
        if (count < 0)
            return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: cannot read its draft back",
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
        if (writer->is_zipped) zip(slice, room);
        HEPCL_TRY(put_slice(writer, slice, err));
    }
    return HEPCL_OK;
}

hepcl_status csv_write_add_column(hepcl_writer *writer, const char *name, hepcl_error *err)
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

void csv_write_close(csv_output *own)
{
    for (size_t i = 0; own && i < MOST_FILE_THREADS; i++) {
        free(own->slices[i].text);
        free(own->slices[i].zipped);
    }
    free(own);
}
