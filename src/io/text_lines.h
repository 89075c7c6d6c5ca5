/* The lines of a text file, plain or gzipped. */
#ifndef HEPCL_IO_TEXT_LINES_H
#define HEPCL_IO_TEXT_LINES_H

#include "base/warnings.h"

#include <zlib.h>

enum { LINE_LIMIT = 1 << 20 };

typedef struct text_span {
    char *begin, *end;
} text_span;

static inline size_t span_length(text_span span)
{
    return (size_t)(span.end - span.begin);
}

typedef struct line_source {
    char *path;
    gzFile file;
    char *buffer;
    size_t read_bytes; /* the size of each read */
    text_span unread;
    bool drained; /* the file has nothing more than what is unread */
    char newline;
    uint64_t number; /* of the line last given, from 1 */
    uint64_t lines_taken;
    bool lacks_newline; /* that line was ended by the end of the file */
} line_source;

/* Call lines_close after a failure too. */
hepcl_status lines_open(line_source *source, const char *path, hepcl_error *err);
void lines_close(line_source *source);

/* The next line, which the caller may change until the next call; begin is null at the end.
   With a delimiter, a line break inside a quoted field does not end the line. */
hepcl_status lines_next(line_source *source, char delimiter, text_span *line, hepcl_error *err);

/* Reads on unless a whole line is still unread. This and all later reads take at least `bytes`. */
hepcl_status lines_read_ahead(line_source *source, size_t bytes, hepcl_error *err);

/* Undoes the last lines_next, whose line must be unchanged. */
void lines_put_back(line_source *source, text_span line);

/* Warns if the last line has no line end. Call it if that line's last number is in use. */
void lines_warn_if_cut_off(const line_source *source, warning_sink warnings);

#endif
