/* The verdicts on tracks and the ranking of the cuts, as text and as JSON. */
#ifndef HEPCL_VALIDATION_EXPLAIN_REPORT_H
#define HEPCL_VALIDATION_EXPLAIN_REPORT_H

#include "validation/cut_ranking.h"
#include "validation/explain.h"
#include "validation/truth.h"

#include <jansson.h>

/* The caller sets the first five members, and zeroes the rest. */
typedef struct explain_report {
    FILE *text; /* null if none is wanted */
    bool wants_json;
    const cut *cuts;
    const hepcl_settings *settings; /* their keys give the cuts' units */
    bool ranks;                     /* if not set, each track is described in place of a ranking */
    loss_list seen;
    json_t *described;
} explain_report;

/* The particle is null for hits that the user has named. */
hepcl_status report_track(explain_report *report, const hepcl_table *hits, uint64_t event,
                          const true_particle *particle, const verdict *outcome, hepcl_error *err);

/* These follow the last track. The JSON is null if memory runs out. */
void report_end_text(explain_report *report);
json_t *report_json(explain_report *report);

void report_free(explain_report *report);

#endif
