/* The verdicts of hepcl explain, as text or JSON. */
#ifndef HEPCL_CLI_EXPLAIN_REPORT_H
#define HEPCL_CLI_EXPLAIN_REPORT_H

#include "validation/cut_ranking.h"
#include "validation/explanation.h"

#include <jansson.h>

/* The caller sets the first four members, and zeroes the rest. */
typedef struct explain_report {
    const cut *cuts;
    const hepcl_settings *settings; /* their keys give the cuts' units */
    bool wants_json;
    bool ranks; /* if not set, each track is described in place of a ranking */
    loss_list seen;
    json_t *described;
} explain_report;

/* Its data is the report. */
verdict_handler report_track;
hepcl_status report_finish(explain_report *report, hepcl_error *err);
void report_free(explain_report *report);

#endif
