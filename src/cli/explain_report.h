/* The verdicts of hepcl explain, as text or JSON. */
#ifndef HEPCL_CLI_EXPLAIN_REPORT_H
#define HEPCL_CLI_EXPLAIN_REPORT_H

#include "cli/cli.h"
#include "validation/explain.h"
#include "validation/truth.h"

#include <jansson.h>

/* A lost particle, by the first cut that objects to it. */
typedef struct loss {
    uint64_t event, particle;
    double value, limit, excess;
    int cut;
    bool is_alone; /* no other cut objects */
} loss;

/* The caller sets the first four members, and zeroes the rest. */
typedef struct explain_report {
    const cut *cuts;
    const hepcl_settings *settings;
    bool wants_json, ranks; /* else each track is described */
    uint64_t tracks;
    loss *losses;
    size_t loss_count;
    json_t *described;
} explain_report;

/* The particle is null for hits that the user has named. */
hepcl_status report_track(explain_report *own, const hepcl_table *hits, uint64_t event,
                          const true_particle *particle, const verdict *outcome, hepcl_error *err);
hepcl_status report_finish(explain_report *own, hepcl_error *err);
void report_free(explain_report *own);

#endif
