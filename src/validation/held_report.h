/* Holds a report in memory, as text and as JSON, for a caller that does not print it. */
#ifndef HEPCL_VALIDATION_HELD_REPORT_H
#define HEPCL_VALIDATION_HELD_REPORT_H

#include "base/checks.h"

#include <jansson.h>
#include <stdlib.h>

/* It starts as zeros, and may not be moved. */
typedef struct held_report {
    FILE *stream; /* for the text */
    char *text, *json;
    size_t text_bytes;
} held_report;

static inline hepcl_status held_report_open(held_report *report, hepcl_error *err)
{
    report->stream = open_memstream(&report->text, &report->text_bytes);
    return report->stream ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

/* Sets `text` and `json`, and releases the root. A null one means that memory ran out. */
static inline hepcl_status held_report_finish(held_report *report, json_t *root, hepcl_error *err)
{
    report->json = root ? json_dumps(root, JSON_REAL_PRECISION(9)) : NULL;
    json_decref(root);
    const bool is_whole = report->json && !fflush(report->stream) && !ferror(report->stream);
    return is_whole ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

static inline void held_report_close(held_report *report)
{
    if (report->stream) fclose(report->stream);
    free(report->text);
    free(report->json);
}

#endif
