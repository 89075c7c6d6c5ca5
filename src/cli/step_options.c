/* The options that give a chain's steps their settings and conditions, and the chain that results.
 */
#include "cli/step_options.h"

#include "base/array.h"
#include "base/intervals.h"
#include "stream/output_checks.h"
#include "stream/step_review.h"

#include <sys/stat.h>

/* In the order in which they are applied. */
typedef enum option_kind {
    PRESET,
    CONFIG,
    SET,
    FLAG_SHORTCUT,
    CONDITIONS,
    OPTION_KINDS
} option_kind;

typedef struct given_option {
    option_kind kind;
    char *text;
    const hepcl_shortcut *shortcut; /* null for any other option */
} given_option;

static hepcl_status note_option(step_options *options, given_option given, hepcl_error *err)
{
    HEPCL_TRY(
        ARRAY_RESERVE(options->given, options->given_capacity, options->given_count + 1, err));
    options->given[options->given_count++] = given;
    return HEPCL_OK;
}

static hepcl_status store_option(const option_row *row, char *text, hepcl_error *err)
{
    return note_option(row->to.data, (given_option){*(const option_kind *)row->detail, text, NULL},
                       err);
}

static hepcl_status store_shortcut(const option_row *row, char *text, hepcl_error *err)
{
    const hepcl_shortcut *shortcut = row->detail;
    return note_option(row->to.data,
                       (given_option){shortcut->key ? FLAG_SHORTCUT : CONDITIONS, text, shortcut},
                       err);
}

static const option_kind kinds[] = {PRESET, CONFIG, SET, FLAG_SHORTCUT, CONDITIONS};
#define TO_KIND(kind) TO_FUNCTION(store_option, options), .detail = &kinds[kind]

void add_conditions_options(command_line *line, step_options *options,
                            const hepcl_algorithm *algorithm)
{
    const hepcl_algorithm declaration =
        algorithm ? full_declaration(algorithm) : (hepcl_algorithm){0};
    options->has_shortcuts = declaration.shortcut_count;
    for (size_t i = 0; i < declaration.shortcut_count; i++) {
        const hepcl_shortcut *shortcut = &declaration.shortcuts[i];
        ADD_OPTIONS(line, {shortcut->option, shortcut->key ? NULL : "FILE",
                           shortcut->meaning ? shortcut->meaning : "",
                           TO_FUNCTION(store_shortcut, options), .detail = shortcut});
    }
    if (!algorithm || algorithm->record_count)
        ADD_OPTIONS(line, {"conditions", algorithm ? "DIR[@RUN[:LUMI]]" : "[STEP=]DIR[@RUN[:LUMI]]",
                           "a folder of conditions, valid from that run on; may be repeated",
                           TO_KIND(CONDITIONS)});
}

void add_settings_options(command_line *line, step_options *options,
                          const hepcl_algorithm *algorithm)
{
    const bool has_one_step = algorithm && !options->tracks;
    ADD_OPTIONS(
        line,
        {"preset", algorithm ? "NAME" : "[STEP=]NAME",
         algorithm ? "one of the algorithm's presets" : "a preset, for every step that has it",
         TO_KIND(PRESET), .heading = "Settings, each overriding the one before:"},
        {"config", "JSON",
         has_one_step ? "a file of keys" : "a file of keys, or of an object of keys for each step",
         TO_KIND(CONFIG)},
        {"set", has_one_step ? "KEY=VALUE" : "[STEP.]KEY=VALUE",
         has_one_step ? "one key" : "one key, for every step that has it", TO_KIND(SET)});
}

/* Cuts the text at its separators. A folder's own name may hold an @. */
static hepcl_status parse_folder(char *text, hepcl_conditions_source *out, hepcl_error *err)
{
    struct stat about;
    char *start = stat(text, &about) ? strrchr(text, '@') : NULL;
    uint64_t run = 0, block = 0;
    if (start && !strchr(start, '/')) {
        *start++ = '\0';
        HEPCL_TRY(parse_count("conditions DIR@RUN", strsep(&start, ":"), 0, UINT32_MAX, &run, err));
        if (start)
            HEPCL_TRY(parse_count("conditions DIR@RUN:LUMI", start, 0, UINT32_MAX, &block, err));
    }
    *out =
        (hepcl_conditions_source){text, hepcl_conditions_key((uint32_t)run, (uint32_t)block), NULL};
    return HEPCL_OK;
}

/* A folder has the records of one algorithm, so its step must be named unless only one has any. */
static hepcl_status add_folder(chain_recipe *recipe, char *text, hepcl_error *err)
{
    const char *folder = text;
    step_recipe *step =
        recipe->step_count > 1 ? recipe_step_before(recipe, text, '=', &folder) : NULL;
    size_t candidates = step != NULL;
    for (size_t i = 0; folder == text && i < recipe->step_count; i++)
        if (hepcl_settings_algorithm(recipe->steps[i].settings)->record_count)
            step = &recipe->steps[i], candidates++;
    if (candidates != 1)
        return FAIL_USAGE("--conditions %s: %s", text,
                          step ? "several steps take conditions, so name one, as in STEP=DIR"
                               : "no step takes conditions");
    hepcl_conditions_source source;
    HEPCL_TRY(parse_folder(text + (folder - text), &source, err));
    return recipe_add_conditions(step, source, err);
}

static hepcl_status apply_option(step_options *options, const given_option *given, hepcl_error *err)
{
    chain_recipe *recipe = &options->recipe;
    key_list *keys = options->tracks ? &options->tracks->keys : NULL;
    switch (given->kind) {
    case PRESET: return recipe_apply_preset(recipe, given->text, err);
    case CONFIG:
        return keys ? key_list_read(keys, hepcl_tracks(), given->text, err)
                    : recipe_read_keys(recipe, given->text, err);
    case SET:
        return keys ? key_list_assign(keys, hepcl_tracks(), given->text, err)
                    : recipe_assign(recipe, given->text, err);
    case FLAG_SHORTCUT:
        return hepcl_settings_set(recipe->steps->settings, given->shortcut->key, 1, err);
    default:
        if (!given->shortcut) return add_folder(recipe, given->text, err);
        return recipe_add_conditions(
            recipe->steps, (hepcl_conditions_source){given->text, 0, given->shortcut->record}, err);
    }
}

hepcl_status step_options_apply(step_options *options, hepcl_error *err)
{
    for (option_kind kind = 0; kind < OPTION_KINDS; kind++)
        for (size_t i = 0; i < options->given_count; i++)
            if (options->given[i].kind == kind)
                HEPCL_TRY(apply_option(options, &options->given[i], err));
    return HEPCL_OK;
}

hepcl_status step_options_protect(const step_options *options, const char *output, hepcl_error *err)
{
    for (size_t i = 0; i < options->given_count; i++)
        if (options->given[i].kind == CONFIG)
            HEPCL_TRY(check_not_overwritten((const char *const *)&options->given[i].text, 1, output,
                                            err));
    const chain_recipe *recipe = &options->recipe;
    for (const step_recipe *step = recipe->steps; step < recipe->steps + recipe->step_count; step++)
        for (size_t i = 0; i < step->source_count; i++) {
            const hepcl_conditions_source *source = &step->sources[i];
            HEPCL_TRY(source->record
                          ? check_not_overwritten(&source->path, 1, output, err)
                          : check_folder_not_overwritten(hepcl_settings_algorithm(step->settings),
                                                         source->path, output, err));
        }
    return HEPCL_OK;
}

hepcl_status step_options_build(step_options *options, hepcl_error *err)
{
    options->listener.handler = print_warning;
    options->listener.speaks_of_options = true;
    HEPCL_TRY(options->tracks ? tracks_request_build(options->tracks, options->recipe.steps,
                                                     &options->listener, &options->chain, err)
                              : recipe_build(&options->recipe, listener_take_doubt,
                                             &options->listener, &options->chain, err));
    return chain_review_conditions(options->chain, &options->listener, err);
}

hepcl_status step_options_check_runnable(const step_options *options, volume_list *volumes,
                                         hepcl_error *err)
{
    const hepcl_step *step = NULL;
    for (size_t i = 0; (step = hepcl_chain_step(options->chain, i)); i++) {
        if (step->conditions || !requires_records(algorithm_of(step))) continue;
        const hepcl_shortcut *shortcut = shortcut_for_conditions(algorithm_of(step));
        if (shortcut && options->has_shortcuts)
            return FAIL_USAGE("name the %s with --%s FILE, or a folder with --conditions DIR",
                              shortcut->record, shortcut->option);
        return FAIL_USAGE("name a folder of conditions with --conditions %sDIR",
                          prefix_of(options->chain, i, "", "=").text);
    }
    const hepcl_status status =
        chain_list_volumes(options->chain, volumes->at, MAX_VOLUMES, &volumes->count, err);
    return status == HEPCL_E_CONDITIONS ? FAIL_USAGE("%s", err->message) : status;
}

void step_options_free(step_options *options)
{
    hepcl_chain_release(options->chain);
    recipe_clear(&options->recipe);
    free(options->given);
}
