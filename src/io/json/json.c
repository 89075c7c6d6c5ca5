/* Loads a file of JSON, within a limit on its size. */
#include "io/json/json.h"

#include "base/checks.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { JSON_LIMIT = 64 << 20 };

static hepcl_status parse(const char *path, const char *text, size_t length, hepcl_status failure,
                          json_t **out, hepcl_error *err)
{
    if (length > JSON_LIMIT)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT, "%s: past the limit of 64 MiB for JSON", path);
    if (memchr(text, '\0', length))
        return HEPCL_FAIL(err, failure,
                          "%s: not UTF-8 text, but UTF-16 or a binary format; save it in UTF-8",
                          path);
    const size_t mark = length >= 3 && !memcmp(text, "\xEF\xBB\xBF", 3) ? 3 : 0;
    json_error_t problem;
    *out = json_loadb(text + mark, length - mark, JSON_FLAGS, &problem);
    if (!*out)
        return HEPCL_FAIL(err, failure, "%s:%d:%d: not valid JSON: %s", path, problem.line,
                          problem.column, problem.text);
    if (json_is_object(*out)) return HEPCL_OK;
    json_decref(*out);
    *out = NULL;
    return HEPCL_FAIL(err, failure, "%s: not a JSON object", path);
}

hepcl_status json_read_object(const char *path, hepcl_status failure, json_t **out,
                              hepcl_error *err)
{
    FILE *file = fopen(path, "rbe");
    if (!file) return HEPCL_FAIL(err, failure, "%s: cannot open: %s", path, strerror(errno));
    struct stat about;
    const bool is_small =
        !fstat(fileno(file), &about) && S_ISREG(about.st_mode) && about.st_size < JSON_LIMIT;
    const size_t room = (is_small ? (size_t)about.st_size : JSON_LIMIT) + 1;
    char *text = malloc(room);
    const size_t length = text ? fread(text, 1, room, file) : 0;
    const hepcl_status status =
        !text          ? FAIL_HOST_MEMORY(err)
        : ferror(file) ? HEPCL_FAIL(err, failure, "%s: cannot read: %s", path, strerror(errno))
                       : parse(path, text, length, failure, out, err);
    free(text);
    fclose(file);
    return status;
}
