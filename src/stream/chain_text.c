/* Writes a chain in the form that hepcl_chain_read takes. */
#include "stream/chain_text.h"

#include "base/column_specs.h"
#include "base/intervals.h"
#include "io/json/json.h"
#include "stream/steps.h"

#include <inttypes.h>
#include <stdlib.h>

/* Prints `before`, and then the text in quotes. */
static hepcl_status print_text(FILE *stream, const char *before, const char *text, hepcl_error *err)
{
    json_t *value = json_string(text);
    if (!value) return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "JSON cannot hold the name %s", text);
    fputs(before, stream);
    json_dumpf(value, stream, JSON_ENCODE_ANY);
    json_decref(value);
    return HEPCL_OK;
}

static hepcl_status keys_at(const hepcl_step *step, uint64_t start, char **out, hepcl_error *err)
{
    hepcl_settings *in_force = NULL;
    hepcl_status status =
        settings_in_force(step->conditions, start, step->settings, &in_force, err);
    if (status == HEPCL_OK) status = settings_set_keys_to_json(in_force, out, err);
    hepcl_settings_release(in_force);
    return status;
}

static hepcl_status print_keys(FILE *stream, const hepcl_step *step, hepcl_error *err)
{
    uint64_t start = 0;
    first_start_of(step->conditions, algorithm_of(step), &start);
    char *first = NULL;
    hepcl_status status = keys_at(step, start, &first, err);
    while (status == HEPCL_OK && start_after(step->conditions, algorithm_of(step), &start)) {
        char *later = NULL;
        status = keys_at(step, start, &later, err);
        if (status == HEPCL_OK && strcmp(first, later) != 0)
            status = HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                                "its keys change at run %" PRIu64 ", block %" PRIu32
                                ", which a chain's file cannot say; print one for each interval",
                                start >> 32, (uint32_t)start);
        free(later);
    }
    if (status == HEPCL_OK) fprintf(stream, ",\n      \"settings\": %s", first);
    free(first);
    return status;
}

static hepcl_status print_source(FILE *stream, const char *record, const hepcl_payload *payload,
                                 uint64_t start, hepcl_error *err)
{
    const char *origin = hepcl_payload_origin(payload),
               *ending = origin ? strrchr(origin, '.') : NULL;
    char *path =
        origin && !(ending && !strcasecmp(ending, ".json")) ? realpath(origin, NULL) : NULL;
    if (!path)
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                          "the record %s has no file of its own for a chain's file to name",
                          record);
    const hepcl_status status = print_text(stream, "\n        {\"path\": ", path, err);
    free(path);
    HEPCL_TRY(status);
    HEPCL_TRY(print_text(stream, ", \"record\": ", record, err));
    if (start)
        fprintf(stream, ", \"run\": %" PRIu64 ", \"lumi\": %" PRIu32, start >> 32, (uint32_t)start);
    fputc('}', stream);
    return HEPCL_OK;
}

static hepcl_status print_sources(FILE *stream, const hepcl_step *step, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = algorithm_of(step);
    size_t printed = 0;
    for (size_t i = 0; step->conditions && i < algorithm->record_count; i++) {
        const char *record = algorithm->records[i].name;
        if (record_has_keys(&algorithm->records[i])) continue;
        for (uint64_t start = 0;
             hepcl_conditions_next_start(step->conditions, record, start, &start);) {
            hepcl_payload *payload = NULL;
            HEPCL_TRY(hepcl_conditions_find(step->conditions, record, start, &payload, err));
            /* An optional record has no rows until a file gives it. */
            hepcl_status status = HEPCL_OK;
            if (hepcl_table_rows(hepcl_payload_table(payload))) {
                fputs(printed++ ? "," : ",\n      \"conditions\": [", stream);
                status = print_source(stream, record, payload, start, err);
            }
            hepcl_payload_release(payload);
            HEPCL_TRY(status);
            if (!++start) break;
        }
    }
    if (printed) fputs("\n      ]", stream);
    return HEPCL_OK;
}

static hepcl_status print_step(FILE *stream, const hepcl_step *step, hepcl_error *err)
{
    HEPCL_TRY(print_text(stream, "\n    {\n      \"name\": ", step->name, err));
    HEPCL_TRY(print_text(stream, ",\n      \"algorithm\": ", algorithm_of(step)->name, err));
    for (size_t i = 0; i < step->wire_count; i++) {
        if (!step->wires[i].source) continue;
        HEPCL_TRY(
            print_text(stream, i ? ", " : ",\n      \"inputs\": {", step->wires[i].input, err));
        HEPCL_TRY(print_text(stream, ": ", step->wires[i].source, err));
    }
    fputc('}', stream);
    HEPCL_TRY(print_keys(stream, step, err));
    HEPCL_TRY(print_sources(stream, step, err));
    fputs("\n    }", stream);
    return HEPCL_OK;
}

/* An output whose name has no step in it may have been given that name. */
static hepcl_status print_outputs(FILE *stream, const hepcl_chain *chain, hepcl_error *err)
{
    const hepcl_chain_output *output = NULL;
    for (size_t i = 0; (output = hepcl_chain_output_at(chain, i)); i++) {
        if (strchr(output->spec.name, '.')) break;
        const hepcl_step *step = hepcl_chain_step(chain, output->step);
        char source[512];
        snprintf(source, sizeof source, "%s.%s", step->name,
                 algorithm_of(step)->outputs[output->index].name);
        HEPCL_TRY(print_text(stream, i ? ", " : "", output->spec.name, err));
        HEPCL_TRY(print_text(stream, ": ", source, err));
    }
    return HEPCL_OK;
}

static hepcl_status print_chain(FILE *stream, const hepcl_chain *chain, hepcl_error *err)
{
    const hepcl_step *step = NULL;
    for (size_t i = 0; (step = hepcl_chain_step(chain, i)); i++) {
        fputs(i ? "," : "{\n  \"steps\": [", stream);
        HEPCL_TRY(failed_in(print_step(stream, step, err), err, "step %s", step->name));
    }
    fputs("\n  ],\n  \"outputs\": {", stream);
    HEPCL_TRY(print_outputs(stream, chain, err));
    fputs("}\n}\n", stream);
    return ferror(stream) ? FAIL_HOST_MEMORY(err) : HEPCL_OK;
}

hepcl_status chain_to_text(const hepcl_chain *chain, char **out, hepcl_error *err)
{
    size_t length = 0;
    FILE *stream = open_memstream(out, &length);
    if (!stream) return FAIL_HOST_MEMORY(err);
    hepcl_status status = print_chain(stream, chain, err);
    if (fclose(stream) && status == HEPCL_OK) status = FAIL_HOST_MEMORY(err);
    if (status == HEPCL_OK) return status;
    free(*out);
    *out = NULL;
    return status;
}
