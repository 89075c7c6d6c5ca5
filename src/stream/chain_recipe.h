/* A chain before it is built: its steps' settings can still change, and their conditions are still
   paths. Python parses this header, so it has nothing but declarations. */
#ifndef HEPCL_STREAM_CHAIN_RECIPE_H
#define HEPCL_STREAM_CHAIN_RECIPE_H

#include <hepcl/algorithm.h>
#include <hepcl/stream.h>

typedef struct step_recipe {
    const char *name; /* null for that of the algorithm */
    hepcl_settings *settings;
    const char *keys_json; /* the keys that a file gave it, beyond its preset; else null */
    hepcl_conditions_source *sources;
    size_t source_count, source_capacity;
    hepcl_wire wires[HEPCL_MAX_TABLES];
    size_t wire_count;
} step_recipe;

typedef struct output_recipe {
    const char *name, *source;
} output_recipe;

/* It starts as zeros. */
typedef struct chain_recipe {
    step_recipe steps[HEPCL_MAX_STEPS];
    size_t step_count;
    output_recipe *outputs;
    size_t output_count, output_capacity;
    char **texts; /* that it owns */
    size_t text_count, text_capacity;
} chain_recipe;

void recipe_clear(chain_recipe *recipe);

/* With the default settings. */
hepcl_status recipe_add_step(chain_recipe *recipe, const hepcl_algorithm *algorithm,
                             step_recipe **out, hepcl_error *err);

/* The source's texts must outlive the recipe. */
hepcl_status recipe_add_conditions(step_recipe *step, hepcl_conditions_source source,
                                   hepcl_error *err);

const char *recipe_step_name(const step_recipe *step);

/* The step whose name the text begins with, followed by `separator`; else null. *rest gets what
   follows that, or else the whole text. */
step_recipe *recipe_step_before(chain_recipe *recipe, const char *text, char separator,
                                const char **rest);

/* These three reach every step that has the key or preset, or only the one that is named first, as
   in STEP.KEY=VALUE and STEP=PRESET. A file may have an object of keys for each step. */
hepcl_status recipe_assign(chain_recipe *recipe, const char *assignment, hepcl_error *err);
hepcl_status recipe_apply_preset(chain_recipe *recipe, const char *preset, hepcl_error *err);
hepcl_status recipe_read_keys(chain_recipe *recipe, const char *path, hepcl_error *err);

/* Reads the conditions and joins the steps. handler, unless null, gets the doubts about files. */
hepcl_status recipe_build(const chain_recipe *recipe, hepcl_warning_handler *handler, void *data,
                          hepcl_chain **out, hepcl_error *err);

/* chain_file.c. Clear the recipe after a failure too. */
hepcl_status recipe_read(chain_recipe *recipe, const char *path, hepcl_error *err);

#endif
