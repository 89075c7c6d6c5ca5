#include "cli/stats.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>

/* Returns non-zero if memory ran out. */
static int put_count(json_t *object, const char *key, uint64_t value)
{
    return json_object_set_new(object, key, json_integer((json_int_t)value));
}

hepcl_status stats_write(const run_options *options, const hepcl_algorithm *algorithm,
                         const hepcl_context *context, const run_totals *totals,
                         double ms_per_event, uint64_t objects_after_warm_up, hepcl_error *err)
{
    hepcl_context_counts counts = {.size = sizeof counts};
    hepcl_context_count(context, &counts);
    json_t *root =
        json_pack("{ss ss ss ss sf s{}}", "version", hepcl_version(), "algorithm", algorithm->name,
                  "device", hepcl_context_device(context)->name, "shape",
                  hepcl_context_shape(context) == HEPCL_SHAPE_GPU ? "gpu" : "cpu", "ms_per_event",
                  ms_per_event, "counts");
    const struct {
        const char *key;
        uint64_t value;
    } figures[] = {{"events", totals->events},
                   {"queues", options->queues},
                   {"batch", options->batch},
                   {"repeat", options->repeat},
                   {"peak_device_bytes", counts.peak_device_bytes},
                   {"reruns", counts.reruns},
                   {"objects_created_in_last_repeat", objects_after_warm_up}};
    int failed = !root;
    for (size_t i = 0; i < HEPCL_LENGTH(figures); i++)
        failed |= put_count(root, figures[i].key, figures[i].value);
    json_t *flow = json_object_get(root, "counts");
    failed |= put_count(flow, "rows", totals->input_rows);
    failed |= put_count(flow, "rows_left_out", totals->rows_left_out);
    for (size_t i = 0; i < algorithm->counter_count; i++)
        failed |= put_count(flow, algorithm->counters[i], totals->counters[i]);

    const size_t style = JSON_INDENT(2) | JSON_REAL_PRECISION(6);
    hepcl_status status = failed ? FAIL_MEMORY() : HEPCL_OK;
    if (!failed && (strcmp(options->stats, "-") != 0 ? json_dump_file(root, options->stats, style)
                                                     : json_dumpf(root, stdout, style)))
        status = HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: cannot write: %s", options->stats,
                            strerror(errno));
    json_decref(root);
    return status;
}
