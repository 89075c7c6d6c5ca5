/* Reads the JSON file of a chain, whose form docs/chains.md gives. */
#include "base/array.h"
#include "base/checks.h"
#include "base/words.h"
#include "io/json/json.h"
#include "stream/chain_recipe.h"

#include <hepcl/catalog.h>

#include <math.h>

#define FAIL_FORM(...) HEPCL_FAIL(err, HEPCL_E_SETTINGS, __VA_ARGS__)

typedef struct chain_file {
    chain_recipe *recipe;
    const char *path;
} chain_file;

/* A misspelt member must not pass unnoticed. */
static hepcl_status check_members(json_t *object, const char *const *known, hepcl_error *err)
{
    if (!json_is_object(object)) return FAIL_FORM("it must be an object");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        if (is_among(json_object_iter_key(at), known)) continue;
        hepcl_error_set(err, HEPCL_E_SETTINGS, "unknown member '%s'; there may be",
                        json_object_iter_key(at));
        for (size_t i = 0; err && known[i]; i++)
            hepcl_error_set(err, HEPCL_E_SETTINGS, "%s%s %s", err->message, i ? "," : "", known[i]);
        return HEPCL_E_SETTINGS;
    }
    return HEPCL_OK;
}

/* Hands a text from malloc, or a null that stands for a lack of memory, over to the recipe. */
static hepcl_status keep_text(chain_recipe *recipe, char *text, const char **out, hepcl_error *err)
{
    const hepcl_status status =
        text ? ARRAY_RESERVE(recipe->texts, recipe->text_capacity, recipe->text_count + 1, err)
             : FAIL_HOST_MEMORY(err);
    if (status == HEPCL_OK) *out = recipe->texts[recipe->text_count++] = text;
    else free(text);
    return status;
}

/* Leaves *out as it is if the object lacks the member. */
static hepcl_status read_text(chain_recipe *recipe, const json_t *object, const char *member,
                              const char **out, hepcl_error *err)
{
    const json_t *value = json_object_get(object, member);
    if (!value) return HEPCL_OK;
    if (!json_is_string(value)) return FAIL_FORM("%s must be a text", member);
    return keep_text(recipe, strdup(json_string_value(value)), out, err);
}

static hepcl_status read_id(const json_t *object, const char *member, uint32_t *out,
                            hepcl_error *err)
{
    const json_t *value = json_object_get(object, member);
    const double number = json_number_value(value);
    if (value &&
        (!json_is_number(value) || number != floor(number) || number < 0 || number > UINT32_MAX))
        return FAIL_FORM("%s must be a whole number from 0 to %u", member, UINT32_MAX);
    *out = (uint32_t)number;
    return HEPCL_OK;
}

/* A relative path starts at the chain's file, so that the two can be moved together. */
static hepcl_status resolve_path(const chain_file *file, const char *path, const char **out,
                                 hepcl_error *err)
{
    const char *slash = *path == '/' ? NULL : strrchr(file->path, '/');
    char *whole = NULL;
    if (asprintf(&whole, "%.*s%s", slash ? (int)(slash + 1 - file->path) : 0, file->path, path) < 0)
        whole = NULL;
    return keep_text(file->recipe, whole, out, err);
}

static hepcl_status read_source(const chain_file *file, json_t *entry, step_recipe *step,
                                hepcl_error *err)
{
    hepcl_conditions_source source = {.path = json_string_value(entry)};
    if (!source.path) {
        uint32_t run = 0, lumi = 0;
        HEPCL_TRY(check_members(entry, WORDS("path", "record", "run", "lumi"), err));
        HEPCL_TRY(read_text(file->recipe, entry, "path", &source.path, err));
        HEPCL_TRY(read_text(file->recipe, entry, "record", &source.record, err));
        HEPCL_TRY(read_id(entry, "run", &run, err));
        HEPCL_TRY(read_id(entry, "lumi", &lumi, err));
        source.since = hepcl_conditions_key(run, lumi);
    }
    if (!source.path || !*source.path) return FAIL_FORM("each entry needs a path");
    HEPCL_TRY(resolve_path(file, source.path, &source.path, err));
    return recipe_add_conditions(step, source, err);
}

static hepcl_status read_conditions(const chain_file *file, json_t *given, step_recipe *step,
                                    hepcl_error *err)
{
    if (given && !json_is_array(given)) return read_source(file, given, step, err);
    for (size_t i = 0; i < json_array_size(given); i++)
        HEPCL_TRY(read_source(file, json_array_get(given, i), step, err));
    return HEPCL_OK;
}

static hepcl_status read_keys(chain_recipe *recipe, json_t *keys, step_recipe *step,
                              hepcl_error *err)
{
    if (!keys) return HEPCL_OK;
    if (!json_is_object(keys)) return FAIL_FORM("settings must be an object of keys");
    for (void *at = json_object_iter(keys); at; at = json_object_iter_next(keys, at))
        HEPCL_TRY(settings_set_json(step->settings, json_object_iter_key(at),
                                    json_object_iter_value(at), err));
    return keep_text(recipe, json_dumps(keys, 0), &step->keys_json, err);
}

/* Reads one member of an object from names to sources. */
static hepcl_status read_pair(chain_recipe *recipe, json_t *object, void *at, const char **name,
                              const char **source, hepcl_error *err)
{
    HEPCL_TRY(keep_text(recipe, strdup(json_object_iter_key(at)), name, err));
    return read_text(recipe, object, *name, source, err);
}

static hepcl_status read_wires(chain_recipe *recipe, json_t *inputs, step_recipe *step,
                               hepcl_error *err)
{
    if (inputs && (!json_is_object(inputs) || json_object_size(inputs) > HEPCL_MAX_TABLES))
        return FAIL_FORM("inputs must be an object with a source for up to %d inputs",
                         HEPCL_MAX_TABLES);
    for (void *at = json_object_iter(inputs); at; at = json_object_iter_next(inputs, at)) {
        hepcl_wire *wire = &step->wires[step->wire_count++];
        HEPCL_TRY(failed_in(read_pair(recipe, inputs, at, &wire->input, &wire->source, err), err,
                            "inputs"));
    }
    return HEPCL_OK;
}

static hepcl_status read_step(const chain_file *file, json_t *entry, hepcl_error *err)
{
    chain_recipe *recipe = file->recipe;
    const char *algorithm_name = NULL, *preset = NULL;
    HEPCL_TRY(check_members(
        entry, WORDS("name", "algorithm", "preset", "settings", "conditions", "inputs"), err));
    HEPCL_TRY(read_text(recipe, entry, "algorithm", &algorithm_name, err));
    if (!algorithm_name) return FAIL_FORM("it needs an algorithm");
    const hepcl_algorithm *algorithm = NULL;
    step_recipe *step = NULL;
    HEPCL_TRY(hepcl_catalog_find(algorithm_name, &algorithm, err));
    HEPCL_TRY(recipe_add_step(recipe, algorithm, &step, err));
    HEPCL_TRY(read_text(recipe, entry, "name", &step->name, err));
    HEPCL_TRY(read_text(recipe, entry, "preset", &preset, err));
    if (preset) HEPCL_TRY(hepcl_settings_preset(step->settings, preset, err));
    HEPCL_TRY(read_keys(recipe, json_object_get(entry, "settings"), step, err));
    HEPCL_TRY(read_wires(recipe, json_object_get(entry, "inputs"), step, err));
    return failed_in(read_conditions(file, json_object_get(entry, "conditions"), step, err), err,
                     "conditions");
}

static hepcl_status read_outputs(chain_recipe *recipe, json_t *outputs, hepcl_error *err)
{
    if (outputs && !json_is_object(outputs))
        return FAIL_FORM("it must be an object from names to sources");
    for (void *at = json_object_iter(outputs); at; at = json_object_iter_next(outputs, at)) {
        HEPCL_TRY(
            ARRAY_RESERVE(recipe->outputs, recipe->output_capacity, recipe->output_count + 1, err));
        output_recipe *output = &recipe->outputs[recipe->output_count];
        HEPCL_TRY(read_pair(recipe, outputs, at, &output->name, &output->source, err));
        recipe->output_count++;
    }
    return HEPCL_OK;
}

static hepcl_status read_chain(const chain_file *file, json_t *root, hepcl_error *err)
{
    HEPCL_TRY(check_members(root, WORDS("steps", "outputs"), err));
    const json_t *steps = json_object_get(root, "steps");
    if (!json_array_size(steps)) return FAIL_FORM("it needs a list of steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        json_t *entry = json_array_get(steps, i);
        const char *name = json_string_value(json_object_get(entry, "name"));
        const hepcl_status status = read_step(file, entry, err);
        HEPCL_TRY(name ? failed_in(status, err, "step %s", name)
                       : failed_in(status, err, "step %zu", i + 1));
    }
    return failed_in(read_outputs(file->recipe, json_object_get(root, "outputs"), err), err,
                     "outputs");
}

hepcl_status recipe_read(chain_recipe *recipe, const char *path, hepcl_error *err)
{
    json_t *root = NULL;
    HEPCL_TRY(json_read_object(path, HEPCL_E_SETTINGS, &root, err));
    const hepcl_status status = read_chain(&(chain_file){recipe, path}, root, err);
    json_decref(root);
    return failed_in(status, err, "%s", path);
}
