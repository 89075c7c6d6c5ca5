/* Builds JSON without a check after each step, and writes it whole. */
#ifndef HEPCL_BASE_JSON_FILE_H
#define HEPCL_BASE_JSON_FILE_H

#include "base/atomic_file.h"
#include "base/checks.h"

#include <jansson.h>
#include <stdlib.h>

/* A list that memory has run out for becomes null, which json_pack and write_json pass on. */
static inline void append_or_drop(json_t **list, json_t *value)
{
    if (!json_array_append_new(*list, value)) return;
    json_decref(*list);
    *list = NULL;
}

/* Releases the root. A null one means that memory ran out, and "-" is standard output. */
static inline hepcl_status write_json(json_t *root, size_t style, const char *path,
                                      hepcl_error *err)
{
    char *text = root ? json_dumps(root, style) : NULL;
    json_decref(root);
    if (!text) return FAIL_HOST_MEMORY(err);
    atomic_file file;
    hepcl_status status = atomic_file_open_text(&file, path, err);
    if (status == HEPCL_OK) fprintf(file.stream, "%s\n", text);
    if (status == HEPCL_OK) status = atomic_file_finish(&file, err);
    atomic_file_close(&file);
    free(text);
    return status;
}

#endif
