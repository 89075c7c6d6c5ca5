#include "cli/stats.h"

#include "base/json_file.h"

#include <inttypes.h>

/* Returns non-zero if memory ran out. */
static int put_count(json_t *object, const char *key, uint64_t value)
{
    return json_object_set_new(object, key, json_integer((json_int_t)value));
}

static int put_cache_counts(json_t *object, const hepcl_context_counts *counts)
{
#define PUT(count) put_count(object, #count, counts->count)
    int failed = put_count(object, "bytes", counts->conditions_bytes);
    failed |= PUT(uploads);
    failed |= PUT(upload_bytes);
    failed |= PUT(upload_hits);
    failed |= PUT(products);
    failed |= PUT(product_hits);
    failed |= PUT(fill_waits);
    failed |= PUT(fill_failures);
    return failed | PUT(evictions);
#undef PUT
}

static int append_set(json_t *list, const payload_set *set)
{
    json_t *entry = json_pack("{sI s{}}", "events", (json_int_t)set->events, "payloads");
    int failed = 0;
    for (size_t i = 0; i < MAX_RECORDS && set->records[i]; i++) {
        const hepcl_identity identity = hepcl_payload_identity(set->payloads[i]);
        json_t *hash = json_sprintf("%016" PRIx64 "%016" PRIx64, identity.high, identity.low);
        failed |=
            json_object_set_new(json_object_get(entry, "payloads"), set->records[i],
                                json_pack("{so so?}", "hash", hash, "file",
                                          json_string(hepcl_payload_origin(set->payloads[i]))));
    }
    return failed | json_array_append_new(list, entry);
}

hepcl_status stats_write(const run_options *options, const hepcl_algorithm *algorithm,
                         const hepcl_context *context, const run_totals *totals,
                         double ms_per_event, uint64_t objects_after_warm_up, hepcl_error *err)
{
    hepcl_context_counts counts = {.size = sizeof counts};
    hepcl_context_get_counts(context, &counts);
    json_t *root =
        json_pack("{ss ss ss ss sf s{} s{} s[]}", "version", hepcl_version(), "algorithm",
                  algorithm->name, "device", hepcl_context_device(context)->name, "shape",
                  hepcl_context_shape(context) == HEPCL_SHAPE_GPU ? "gpu" : "cpu", "ms_per_event",
                  ms_per_event, "counts", "conditions_cache", "conditions");
    const struct {
        const char *key;
        uint64_t value;
    } figures[] = {{"events", totals->events},
                   {"queues", options->queues},
                   {"batch", options->batch},
                   {"compute_units", hepcl_context_device(context)->compute_units},
                   {"repeat", options->repeat},
                   {"peak_device_bytes", counts.peak_device_bytes},
                   {"reruns", counts.reruns},
                   {"objects_created_in_last_repeat", objects_after_warm_up}};
    int failed = !root;
    for (size_t i = 0; i < HEPCL_LENGTH(figures); i++)
        failed |= put_count(root, figures[i].key, figures[i].value);
    json_t *flow = json_object_get(root, "counts");
    failed |= put_count(flow, "rows", totals->input_rows);
    if (!options->command->id_column) failed |= put_count(flow, "rows_left_out", totals->bad_rows);
    for (size_t i = 0; i < algorithm->counter_count; i++)
        failed |= put_count(flow, algorithm->counters[i], totals->counters[i]);
    failed |= put_cache_counts(json_object_get(root, "conditions_cache"), &counts);
    for (size_t i = 0; i < totals->set_count; i++)
        failed |= append_set(json_object_get(root, "conditions"), &totals->sets[i]);

    if (failed) json_decref(root);
    return write_json(failed ? NULL : root, JSON_INDENT(2) | JSON_REAL_PRECISION(6), options->stats,
                      err);
}
