/* Makes the chain "tracks": lays out its steps, gives them the user's keys, and wires them. */
#include "algorithms/follow/tracks_steps.h"
#include "base/checks.h"

#include <hepcl/follow.h>
#include <hepcl/gbts.h>
#include <hepcl/triplet.h>
#include <hepcl/vertices.h>

#include <stdio.h>

static bool has_key(const hepcl_settings *settings, const char *name)
{
    const hepcl_key *key = NULL;
    return hepcl_settings_find(settings, name, &key, NULL) == HEPCL_OK;
}

static hepcl_status set_key(hepcl_settings *settings, const char *name,
                            const hepcl_preset_value *value, hepcl_error *err)
{
    return value->values ? hepcl_settings_set_list(settings, name, value->values, value->count, err)
                         : hepcl_settings_reset(settings, name, err);
}

/* The seeders must not miss a field map, or a measured beam spot, that overrides these keys in the
   follower. So they take the follower's values, unless a key is meant for one step. */
static bool reaches_seeders_through_follower(const char *name)
{
    return !strcmp(name, "bFieldInZ") || !strcmp(name, "beamPosX") || !strcmp(name, "beamPosY");
}

static bool suggests_nearest_key(const hepcl_settings *settings, const char *name, hepcl_error *err)
{
    const hepcl_key *key = NULL;
    hepcl_settings_find(settings, name, &key, err);
    return strstr(err->message, "the nearest");
}

static hepcl_status fail_unknown_key(const tracks_plan *plan, const char *name, hepcl_error *err)
{
    if (!err) return HEPCL_E_SETTINGS;
    const size_t step_count = 2 * plan->pass_count;
    /* The settings that have a key of nearly this name can give the better message. */
    if (suggests_nearest_key(plan->settings, name, err)) return HEPCL_E_SETTINGS;
    for (size_t i = 0; i < step_count; i++)
        if (suggests_nearest_key(plan->steps[i].given, name, err)) return HEPCL_E_SETTINGS;
    if (suggests_nearest_key(plan->vertex_keys, name, err)) return HEPCL_E_SETTINGS;
    hepcl_error_set(err, HEPCL_E_SETTINGS, "no step has the key '%s'; the steps are", name);
    for (size_t i = 0; i < step_count; i++)
        hepcl_error_set(err, HEPCL_E_SETTINGS, "%s%s %s (%s)", err->message, i ? "," : "",
                        plan->steps[i].name, hepcl_settings_algorithm(plan->steps[i].given)->name);
    return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "%s, vertices", err->message);
}

/* Returns the key that STEP.KEY names in this step, or null. */
static const char *key_of_step(const char *name, const char *step)
{
    const size_t length = strlen(step);
    return !strncmp(name, step, length) && name[length] == '.' ? name + length + 1 : NULL;
}

static hepcl_status give_key_to_vertices(tracks_plan *plan, hepcl_preset_value value,
                                         bool *is_known, hepcl_error *err)
{
    const char *name = key_of_step(value.key, "vertices");
    if (!name && !has_key(plan->vertex_keys, value.key)) return HEPCL_OK;
    /* The followers allow a far larger chi2Max, which must not fail a run that wants no vertex. */
    const hepcl_key *key = NULL;
    if (!name && *is_known && value.values && value.count == 1 &&
        hepcl_settings_find(plan->vertex_keys, value.key, &key, NULL) == HEPCL_OK &&
        *value.values > key->maximum)
        value.values = &key->maximum;
    *is_known = true;
    return failed_in(set_key(plan->vertex_keys, name ? name : value.key, &value, err), err,
                     "step vertices");
}

static hepcl_status give_key_to_steps(tracks_plan *plan, const hepcl_preset_value *value,
                                      hepcl_error *err)
{
    bool is_known = has_key(plan->settings, value->key);
    for (size_t i = 0; i < 2 * plan->pass_count; i++) {
        planned_step *step = &plan->steps[i];
        const char *named = key_of_step(value->key, step->name);
        const bool is_seeder = i % 2 == 0;
        if (!named && (!has_key(step->given, value->key) ||
                       (is_seeder && reaches_seeders_through_follower(value->key))))
            continue;
        const char *name = named ? named : value->key;
        HEPCL_TRY(failed_in(set_key(step->given, name, value, err), err, "step %s", step->name));
        is_known = true;
    }
    HEPCL_TRY(give_key_to_vertices(plan, *value, &is_known, err));
    return is_known ? HEPCL_OK : fail_unknown_key(plan, value->key, err);
}

static hepcl_status create_settings(const hepcl_algorithm *algorithm, const char *preset,
                                    hepcl_settings **out, hepcl_error *err)
{
    HEPCL_TRY(hepcl_settings_create(algorithm, out, err));
    return preset ? hepcl_settings_preset(*out, preset, err) : HEPCL_OK;
}

/* GBTS does not get the preset itself, whose minPt would count as the user's. */
static hepcl_status create_pass(tracks_plan *plan, size_t pass, const char *preset,
                                hepcl_error *err)
{
    planned_step *seeder = &plan->steps[2 * pass], *follower = seeder + 1;
    const bool uses_graph = plan->passes[pass].uses_graph;
    snprintf(seeder->name, sizeof seeder->name, "seeds%d", (int)pass + 1);
    snprintf(follower->name, sizeof follower->name, "follow%d", (int)pass + 1);
    HEPCL_TRY(
        hepcl_settings_create(uses_graph ? hepcl_gbts() : hepcl_triplet(), &seeder->given, err));
    if (uses_graph && hepcl_settings_get(plan->settings, "useTrackmlTables") != 0)
        HEPCL_TRY(hepcl_settings_set(seeder->given, "useTrackmlTables", 1, err));
    HEPCL_TRY(create_settings(hepcl_follow(), preset, &follower->given, err));
    return hepcl_settings_set(follower->given, "pass", (double)pass + 1, err);
}

static hepcl_status plan_steps(tracks_plan *plan, const hepcl_tracks_options *options,
                               hepcl_error *err)
{
    HEPCL_TRY(create_settings(hepcl_tracks(), options->preset, &plan->settings, err));
    HEPCL_TRY(hepcl_settings_create(hepcl_vertices(), &plan->vertex_keys, err));
    if (options->conditions)
        HEPCL_TRY(conditions_for_passes(options->conditions, &plan->conditions, err));
    for (size_t i = 0; i < options->key_count; i++) {
        const hepcl_preset_value *value = &options->keys[i];
        REQUIRE(value->key);
        if (has_key(plan->settings, value->key))
            HEPCL_TRY(set_key(plan->settings, value->key, value, err));
    }
    bool has_graph_tables = false;
    HEPCL_TRY(find_graph_tables(plan, &has_graph_tables, err));
    plan->pass_count = plan_passes(options->passes, has_graph_tables, plan->passes);
    for (size_t pass = 0; pass < plan->pass_count; pass++)
        HEPCL_TRY(create_pass(plan, pass, options->preset, err));
    for (size_t i = 0; i < options->key_count; i++)
        HEPCL_TRY(give_key_to_steps(plan, &options->keys[i], err));
    for (size_t pass = 0; pass < plan->pass_count; pass++)
        if (hepcl_settings_get(plan->steps[2 * pass + 1].given, "pass") != (double)pass + 1)
            return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "the key pass is the chain's to set");
    return derive_for_each_interval(plan, err);
}

typedef struct output_name {
    char text[32];
} output_name;

static output_name output_of(const planned_step *step, const char *output)
{
    output_name name;
    snprintf(name.text, sizeof name.text, "%s.%s", step->name, output);
    return name;
}

static hepcl_status add_step(const tracks_plan *plan, size_t place, hepcl_chain *chain,
                             hepcl_error *err)
{
    const planned_step *step = &plan->steps[place];
    const bool is_follower = place % 2, is_in_first_pass = place < 2;
    const planned_step *earlier = is_in_first_pass ? step : step - 1 - is_follower;
    const output_name rest = output_of(earlier, "rest"), tracks = output_of(earlier, "tracks");
    /* A follower takes the nearest seeds without a wire. */
    const hepcl_wire wires[] = {{hepcl_settings_algorithm(step->given)->inputs->name,
                                 is_in_first_pass ? "hits" : rest.text},
                                {"earlier", tracks.text}};
    /* Only the user's own conditions know of gaps between their intervals. */
    const bool takes_users_conditions = is_follower && !step->has_varying_keys;
    const hepcl_step described = {.size = sizeof described,
                                  .name = step->name,
                                  .settings = step->has_varying_keys ? step->given : step->first,
                                  .conditions =
                                      takes_users_conditions ? plan->conditions : step->conditions,
                                  .wires = wires,
                                  .wire_count = is_follower && !is_in_first_pass ? 2 : 1};
    return hepcl_chain_add_step(chain, &described, err);
}

static hepcl_status add_steps(const tracks_plan *plan, hepcl_conditions *given, hepcl_chain *chain,
                              hepcl_error *err)
{
    for (size_t place = 0; place < 2 * plan->pass_count; place++)
        HEPCL_TRY(add_step(plan, place, chain, err));
    const planned_step *last = &plan->steps[2 * plan->pass_count - 1];
    HEPCL_TRY(hepcl_chain_name_output(chain, "tracks", output_of(last, "tracks").text, err));
    HEPCL_TRY(hepcl_chain_name_output(chain, "rest", output_of(last, "rest").text, err));
    const hepcl_step vertices = {
        .size = sizeof vertices, .settings = plan->vertex_keys, .conditions = given};
    HEPCL_TRY(hepcl_chain_add_step(chain, &vertices, err));
    HEPCL_TRY(hepcl_chain_name_output(chain, "vertices", "vertices.vertices", err));
    return hepcl_chain_name_output(chain, "links", "vertices.links", err);
}

static void free_plan(tracks_plan *plan)
{
    for (planned_step *step = plan->steps; step < plan->steps + HEPCL_LENGTH(plan->steps); step++) {
        hepcl_settings_release(step->given);
        hepcl_settings_release(step->first);
        hepcl_settings_release(step->current);
        hepcl_conditions_release(step->derived);
        hepcl_conditions_release(step->conditions);
    }
    hepcl_settings_release(plan->settings);
    hepcl_settings_release(plan->vertex_keys);
    hepcl_conditions_release(plan->conditions);
}

hepcl_status hepcl_tracks_chain(const hepcl_tracks_options *options, hepcl_chain **out,
                                hepcl_error *err)
{
    REQUIRE_OUT(out);
    hepcl_tracks_options given = {.size = sizeof given};
    TAKE_OPTIONS(given, options);
    if (given.key_count) REQUIRE(given.keys);
    if ((unsigned)given.passes > HEPCL_PASSES_DISPLACED)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "passes is no value of hepcl_passes");
    tracks_plan plan = {0};
    hepcl_chain *chain = NULL;
    hepcl_status status = plan_steps(&plan, &given, err);
    if (status == HEPCL_OK) status = hepcl_chain_create(&chain, err);
    if (status == HEPCL_OK) status = add_steps(&plan, given.conditions, chain, err);
    free_plan(&plan);
    if (status == HEPCL_OK) *out = chain;
    else hepcl_chain_release(chain);
    return status;
}
