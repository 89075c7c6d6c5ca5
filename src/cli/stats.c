/* Writes the file of --stats. The functions that add to the JSON return non-zero without memory. */
#include "cli/stats.h"

#include "base/json_file.h"
#include "stream/provenance.h"

#include <inttypes.h>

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

static int put_payload(json_t *payloads, const hepcl_chain *chain, size_t step, const char *record,
                       uint64_t key)
{
    hepcl_conditions *conditions = hepcl_chain_step(chain, step)->conditions;
    hepcl_payload *payload = NULL;
    if (!conditions || hepcl_conditions_find(conditions, record, key, &payload, NULL) != HEPCL_OK)
        return 0;
    const hepcl_identity identity = hepcl_payload_identity(payload);
    json_t *entry = json_pack(
        "{so so?}", "hash", json_sprintf("%016" PRIx64 "%016" PRIx64, identity.high, identity.low),
        "file", json_string(hepcl_payload_origin(payload)));
    hepcl_payload_release(payload);
    char name[512];
    snprintf(name, sizeof name, "%s%s", NAME_PREFIX(chain, step), record);
    return json_object_set_new(payloads, name, entry);
}

static int append_set(json_t *list, const hepcl_chain *chain, const payload_set *set)
{
    json_t *entry = json_pack("{sI s{}}", "events", (json_int_t)set->events, "payloads");
    int failed = 0;
    const hepcl_step *step = NULL;
    for (size_t place = 0; (step = hepcl_chain_step(chain, place)); place++)
        for (size_t i = 0; i < algorithm_of(step)->record_count; i++)
            failed |= put_payload(json_object_get(entry, "payloads"), chain, place,
                                  algorithm_of(step)->records[i].name, set->place.key);
    return failed | json_array_append_new(list, entry);
}

static int put_cut_flow(json_t *flow, const run_totals *totals)
{
    int failed = 0;
    for (size_t step = 0, counter = 0; step < totals->step_count; step++) {
        const hepcl_algorithm *algorithm = &totals->reviews[step].declaration;
        char name[512];
        snprintf(name, sizeof name, "%srows", NAME_PREFIX(totals->chain, step));
        failed |= put_count(flow, name, totals->steps[step].input_rows);
        /* An algorithm with an id column gives a row for a bad one too. */
        snprintf(name, sizeof name, "%srows_left_out", NAME_PREFIX(totals->chain, step));
        if (!algorithm->id_column) failed |= put_count(flow, name, totals->steps[step].bad_rows);
        for (size_t i = 0; i < algorithm->counter_count; i++, counter++)
            failed |= put_count(flow, totals->counter_names[counter], totals->counters[counter]);
    }
    return failed;
}

static int put_devices(json_t *root, const device_team *team)
{
    json_t *list = json_array();
    int failed = 0;
    for (const team_member *member = &team->first; member; member = member->next)
        failed |= json_array_append_new(list, json_pack("{ss sI}", "name",
                                                        hepcl_context_device(member->context)->name,
                                                        "events", (json_int_t)member->events));
    return failed | json_object_set_new(root, "devices", list);
}

hepcl_status stats_write(const char *path, const hepcl_stream *stream, const run_timing *timing,
                         hepcl_error *err)
{
    const hepcl_context *context = hepcl_chain_context(stream->chain);
    const hepcl_context_counts counts = counts_of(context);
    const run_totals *totals = &stream->totals;
    json_t *root = json_pack(
        "{ss ss ss ss sf s{} s{} s[]}", "version", hepcl_version(), "algorithm",
        provenance_algorithm(stream->chain), "device", hepcl_context_device(context)->name, "shape",
        hepcl_context_shape(context) == HEPCL_SHAPE_GPU ? "gpu" : "cpu", "ms_per_event",
        ms_per_event(stream, timing), "counts", "conditions_cache", "conditions");
    const struct {
        const char *key;
        uint64_t value;
    } figures[] = {{"events", totals->events},
                   {"queues", stream->limits.queues},
                   {"batch", stream->options.batch_events ? stream->options.batch_events
                                                          : stream->source.most_events},
                   {"compute_units", hepcl_context_device(context)->compute_units},
                   {"repeat", timing->repeats},
                   {"peak_device_bytes", counts.peak_device_bytes},
                   {"reruns", counts.reruns},
                   {"objects_created_in_last_repeat", timing->objects_in_last_repeat}};
    int failed = !root;
    for (size_t i = 0; i < HEPCL_LENGTH(figures); i++)
        failed |= put_count(root, figures[i].key, figures[i].value);
    if (stream->team.first.next) failed |= put_devices(root, &stream->team);
    failed |= put_cut_flow(json_object_get(root, "counts"), totals);
    failed |= put_cache_counts(json_object_get(root, "conditions_cache"), &counts);
    for (size_t i = 0; i < totals->set_count; i++)
        failed |= append_set(json_object_get(root, "conditions"), stream->chain, &totals->sets[i]);
    if (failed) json_decref(root);
    return write_json(failed ? NULL : root, JSON_INDENT(2) | JSON_REAL_PRECISION(6), path, err);
}
