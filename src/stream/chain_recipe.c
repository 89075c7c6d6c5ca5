/* Changes the settings of a chain that is not yet built, and builds it. */
#include "stream/chain_recipe.h"

#include "base/array.h"
#include "base/checks.h"
#include "io/json/json.h"

void recipe_clear(chain_recipe *recipe)
{
    for (size_t i = 0; i < recipe->step_count; i++) {
        hepcl_settings_release(recipe->steps[i].settings);
        free(recipe->steps[i].sources);
    }
    for (size_t i = 0; i < recipe->text_count; i++) free(recipe->texts[i]);
    free((void *)recipe->texts);
    free(recipe->outputs);
    *recipe = (chain_recipe){0};
}

hepcl_status recipe_add_step(chain_recipe *recipe, const hepcl_algorithm *algorithm,
                             step_recipe **out, hepcl_error *err)
{
    if (recipe->step_count == HEPCL_MAX_STEPS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT, "a chain has at most %d steps", HEPCL_MAX_STEPS);
    *out = &recipe->steps[recipe->step_count];
    HEPCL_TRY(hepcl_settings_create(algorithm, &(*out)->settings, err));
    recipe->step_count++;
    return HEPCL_OK;
}

hepcl_status recipe_add_conditions(step_recipe *step, hepcl_conditions_source source,
                                   hepcl_error *err)
{
    HEPCL_TRY(ARRAY_RESERVE(step->sources, step->source_capacity, step->source_count + 1, err));
    step->sources[step->source_count++] = source;
    return HEPCL_OK;
}

const char *recipe_step_name(const step_recipe *step)
{
    return step->name ? step->name : hepcl_settings_algorithm(step->settings)->name;
}

step_recipe *recipe_step_before(chain_recipe *recipe, const char *text, char separator,
                                const char **rest)
{
    *rest = text;
    for (step_recipe *step = recipe->steps; step < recipe->steps + recipe->step_count; step++) {
        const size_t length = strlen(recipe_step_name(step));
        if (strncmp(text, recipe_step_name(step), length) != 0 || text[length] != separator)
            continue;
        *rest = text + length + (separator != '\0');
        return step;
    }
    return NULL;
}

static hepcl_status failed_in_step(const chain_recipe *recipe, const step_recipe *step,
                                   hepcl_status status, hepcl_error *err)
{
    return recipe->step_count == 1 ? status
                                   : failed_in(status, err, "step %s", recipe_step_name(step));
}

/* Whether the name, which may be followed by "=", is that of a key or of an object of keys. */
static bool has_key(const step_recipe *step, const char *text)
{
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, "="), text);
    const hepcl_key *key = NULL;
    if (hepcl_settings_find(step->settings, name, &key, NULL) == HEPCL_OK) return true;
    for (size_t i = 0; (key = hepcl_settings_key(step->settings, i)); i++)
        if (!strncmp(key->name, name, strlen(name)) && key->name[strlen(name)] == '.') return true;
    return false;
}

static bool has_preset(const step_recipe *step, const char *name)
{
    const hepcl_algorithm *algorithm = hepcl_settings_algorithm(step->settings);
    for (size_t i = 0; i < algorithm->preset_count; i++)
        if (!strcmp(algorithm->presets[i].name, name)) return true;
    return false;
}

/* One kind of change to a step's settings. */
typedef struct settings_change {
    const char *noun;
    char separator; /* after a step's name */
    bool (*is_for)(const step_recipe *step, const char *text);
    hepcl_status (*apply)(hepcl_settings *settings, const char *text, hepcl_error *err);
    json_t *value; /* if `apply` is null, the text is the name of a key with this value */
} settings_change;

static hepcl_status change_step(const chain_recipe *recipe, step_recipe *step,
                                const settings_change *change, const char *text, hepcl_error *err)
{
    return failed_in_step(recipe, step,
                          change->apply
                              ? change->apply(step->settings, text, err)
                              : settings_set_json(step->settings, text, change->value, err),
                          err);
}

static hepcl_status change_steps(chain_recipe *recipe, const settings_change *change,
                                 const char *text, hepcl_error *err)
{
    bool is_known = false;
    for (step_recipe *step = recipe->steps; step < recipe->steps + recipe->step_count; step++) {
        if (!change->is_for(step, text)) continue;
        HEPCL_TRY(change_step(recipe, step, change, text, err));
        is_known = true;
    }
    if (is_known) return HEPCL_OK;
    /* The settings of a single step can give the better message, with the nearest name. */
    const char *rest = NULL;
    step_recipe *named = recipe_step_before(recipe, text, change->separator, &rest);
    if (named || recipe->step_count == 1)
        return change_step(recipe, named ? named : recipe->steps, change, rest, err);
    hepcl_error_set(err, HEPCL_E_SETTINGS, "no step has the %s '%.*s'; the steps are", change->noun,
                    (int)strcspn(text, "="), text);
    for (size_t i = 0; err && i < recipe->step_count; i++)
        hepcl_error_set(err, HEPCL_E_SETTINGS, "%s%s %s", err->message, i ? "," : "",
                        recipe_step_name(&recipe->steps[i]));
    return HEPCL_E_SETTINGS;
}

hepcl_status recipe_assign(chain_recipe *recipe, const char *assignment, hepcl_error *err)
{
    return change_steps(recipe,
                        &(settings_change){"key", '.', has_key, hepcl_settings_assign, NULL},
                        assignment, err);
}

hepcl_status recipe_apply_preset(chain_recipe *recipe, const char *preset, hepcl_error *err)
{
    return change_steps(recipe,
                        &(settings_change){"preset", '=', has_preset, hepcl_settings_preset, NULL},
                        preset, err);
}

static hepcl_status set_member(chain_recipe *recipe, const char *name, json_t *value,
                               hepcl_error *err)
{
    const char *rest = NULL;
    step_recipe *step =
        json_is_object(value) ? recipe_step_before(recipe, name, '\0', &rest) : NULL;
    if (!step || has_key(step, name))
        return change_steps(recipe, &(settings_change){"key", '.', has_key, NULL, value}, name,
                            err);
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        HEPCL_TRY(change_step(recipe, step, &(settings_change){.value = json_object_iter_value(at)},
                              json_object_iter_key(at), err));
    return HEPCL_OK;
}

hepcl_status recipe_read_keys(chain_recipe *recipe, const char *path, hepcl_error *err)
{
    json_t *root = NULL;
    HEPCL_TRY(json_read_object(path, HEPCL_E_SETTINGS, &root, err));
    hepcl_status status = HEPCL_OK;
    for (void *at = json_object_iter(root); at && status == HEPCL_OK;
         at = json_object_iter_next(root, at))
        status = set_member(recipe, json_object_iter_key(at), json_object_iter_value(at), err);
    json_decref(root);
    return failed_in(status, err, "%s", path);
}

static hepcl_status build_step(const chain_recipe *recipe, const step_recipe *step,
                               hepcl_warning_handler *handler, void *data, hepcl_chain *chain,
                               hepcl_error *err)
{
    hepcl_step described = {.size = sizeof described,
                            .name = step->name,
                            .settings = step->settings,
                            .wires = step->wires,
                            .wire_count = step->wire_count};
    if (step->source_count) {
        const hepcl_status status =
            hepcl_conditions_read(hepcl_settings_algorithm(step->settings), step->sources,
                                  step->source_count, handler, data, &described.conditions, err);
        HEPCL_TRY(failed_in_step(recipe, step, status, err));
    }
    const hepcl_status status = hepcl_chain_add_step(chain, &described, err);
    hepcl_conditions_release(described.conditions);
    return status;
}

hepcl_status recipe_build(const chain_recipe *recipe, hepcl_warning_handler *handler, void *data,
                          hepcl_chain **out, hepcl_error *err)
{
    hepcl_chain *chain = NULL;
    hepcl_status status = hepcl_chain_create(&chain, err);
    for (size_t i = 0; status == HEPCL_OK && i < recipe->step_count; i++)
        status = build_step(recipe, &recipe->steps[i], handler, data, chain, err);
    for (size_t i = 0; status == HEPCL_OK && i < recipe->output_count; i++)
        status =
            hepcl_chain_name_output(chain, recipe->outputs[i].name, recipe->outputs[i].source, err);
    if (status == HEPCL_OK) *out = chain;
    else hepcl_chain_release(chain);
    return status;
}

hepcl_status hepcl_chain_read(const char *path, hepcl_warning_handler *handler, void *data,
                              hepcl_chain **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(path);
    chain_recipe recipe = {0};
    hepcl_status status = recipe_read(&recipe, path, err);
    if (status == HEPCL_OK)
        status = failed_in(recipe_build(&recipe, handler, data, out, err), err, "%s", path);
    recipe_clear(&recipe);
    return status;
}
