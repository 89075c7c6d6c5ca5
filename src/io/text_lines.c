/* Reads a file through zlib into one buffer, and cuts that into lines. */
#include "io/text_lines.h"

#include "base/checks.h"
#include "io/formats.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_READ_BYTES = 1 << 17, KEPT_BYTES = LINE_LIMIT + 2 };

static hepcl_status refill(line_source *source, hepcl_error *err)
{
    const size_t kept = span_length(source->unread);
    memmove(source->buffer, source->unread.begin, kept);
    const int got = gzread(source->file, source->buffer + kept, (unsigned)source->read_bytes);
    int code = Z_OK;
    gzerror(source->file, &code);
    if (code == Z_ERRNO)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: cannot read: %s", source->path, strerror(errno));
    if (got < 0 || (!got && code != Z_OK))
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s:%" PRIu64 ": the gzip data is %s", source->path,
                          source->lines_taken + 1, code == Z_BUF_ERROR ? "cut off" : "damaged");
    source->unread = (text_span){source->buffer, source->buffer + kept + got};
    source->drained = !got;
    return HEPCL_OK;
}

hepcl_status lines_open(line_source *source, const char *path, hepcl_error *err)
{
    const bool is_stdin = !strcmp(path, "-");
    *source = (line_source){.path = strdup(is_stdin ? "standard input" : path),
                            .buffer = malloc(KEPT_BYTES + FIRST_READ_BYTES),
                            .read_bytes = FIRST_READ_BYTES};
    if (!source->path || !source->buffer) return FAIL_HOST_MEMORY(err);
    source->unread = (text_span){source->buffer, source->buffer};
    source->file = is_stdin ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
    if (!source->file && strstr(path, ".root:")) return fail_binary_file(path, "root", err);
    if (!source->file)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: cannot open: %s", source->path, strerror(errno));
    HEPCL_TRY(refill(source, err));

    const size_t length = span_length(source->unread);
    if (memchr(source->buffer, '\0', length))
        return fail_binary_file(source->path, source->buffer, err);
    if (length >= 3 && !memcmp(source->buffer, "\xEF\xBB\xBF", 3)) source->unread.begin += 3;
    const bool only_returns =
        !memchr(source->buffer, '\n', length) && memchr(source->buffer, '\r', length);
    source->newline = only_returns ? '\r' : '\n';
    return HEPCL_OK;
}

void lines_close(line_source *source)
{
    if (source->file) gzclose(source->file);
    free(source->buffer);
    free(source->path);
}

/* The first line break outside quotes, or null. Only a field's first character opens a quote. */
static char *quoted_line_end(const line_source *source, char delimiter, uint64_t *inner_breaks)
{
    bool quoted = false, may_open = true;
    for (char *at = source->unread.begin; at < source->unread.end; at++) {
        if (quoted) {
            quoted = *at != '"';
            *inner_breaks += *at == source->newline;
        } else if (*at == source->newline) {
            return at;
        } else {
            quoted = may_open && *at == '"';
            may_open = quoted || *at == delimiter || (may_open && *at == ' ');
        }
    }
    return NULL;
}

static char *line_end(const line_source *source, char delimiter, uint64_t *inner_breaks)
{
    char *begin = source->unread.begin;
    char *end = memchr(begin, source->newline, span_length(source->unread));
    *inner_breaks = 0;
    const bool may_span =
        end && delimiter && *begin != '#' && memchr(begin, '"', (size_t)(end - begin));
    return may_span ? quoted_line_end(source, delimiter, inner_breaks) : end;
}

hepcl_status lines_next(line_source *source, char delimiter, text_span *line, hepcl_error *err)
{
    uint64_t inner_breaks = 0;
    char *end = line_end(source, delimiter, &inner_breaks);
    while (!end && !source->drained && span_length(source->unread) <= LINE_LIMIT + 1) {
        HEPCL_TRY(refill(source, err));
        end = line_end(source, delimiter, &inner_breaks);
    }
    *line = (text_span){source->unread.begin, end ? end : source->unread.end};
    if (!end && line->begin == line->end) {
        line->begin = NULL;
        return HEPCL_OK;
    }
    source->lacks_newline = !end;
    source->unread.begin = end ? end + 1 : line->end;
    source->number = source->lines_taken + 1;
    source->lines_taken += 1 + inner_breaks;
    while (line->end > line->begin && line->end[-1] == '\r') line->end--;
    if (span_length(*line) <= LINE_LIMIT) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_LIMIT, "%s:%" PRIu64 ": the line is past the limit of 1 MiB%s",
                      source->path, source->number,
                      inner_breaks ? "; a quote is never closed" : "");
}

hepcl_status lines_read_ahead(line_source *source, size_t bytes, hepcl_error *err)
{
    const size_t kept = span_length(source->unread);
    if (source->drained || kept > LINE_LIMIT || memchr(source->unread.begin, source->newline, kept))
        return HEPCL_OK;
    if (bytes > source->read_bytes) {
        char *larger = malloc(KEPT_BYTES + bytes);
        if (!larger) return FAIL_HOST_MEMORY(err);
        source->unread = (text_span){larger, mempcpy(larger, source->unread.begin, kept)};
        free(source->buffer);
        source->buffer = larger;
        source->read_bytes = bytes;
    }
    return refill(source, err);
}

void lines_put_back(line_source *source, text_span line)
{
    source->unread.begin = line.begin;
    source->lines_taken = source->number - 1;
}

void lines_warn_if_cut_off(const line_source *source, warning_sink warnings)
{
    if (source->lacks_newline)
        WARN(warnings,
             "%s:%" PRIu64 ": the last line has no line end, so its last number may be cut off",
             source->path, source->number);
}
