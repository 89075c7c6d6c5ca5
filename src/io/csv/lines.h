/* The lines of a text file, plain or gzipped. */
#ifndef HEPCL_IO_LINES_H
#define HEPCL_IO_LINES_H

#include <hepcl/status.h>

#include <zlib.h>

enum { LINE_LIMIT = 1 << 20 };

typedef struct text_span {
    char *begin, *end;
} text_span;

typedef struct line_source {
    char *path;
    gzFile file;
    char *buffer;
    size_t read_bytes; /* at a time */
    text_span unread;
    bool drained;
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

/* Unless a whole line is unread, reads on, so many bytes at a time from now on. */
hepcl_status lines_read_ahead(line_source *source, size_t bytes, hepcl_error *err);

/* Undoes the last lines_next, whose line must be unchanged. */
void lines_put_back(line_source *source, text_span line);

#endif
