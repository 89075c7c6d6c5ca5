/* Small questions about a chain's steps, answered from the chain's public face. */
#ifndef HEPCL_STREAM_STEPS_H
#define HEPCL_STREAM_STEPS_H

#include "base/declarations.h"

#include <hepcl/chain.h>

/* Stands for the place of a chain's input where a table comes from a step. */
#define FROM_A_STEP SIZE_MAX

static inline size_t count_steps(const hepcl_chain *chain)
{
    size_t count = 0;
    while (hepcl_chain_step(chain, count)) count++;
    return count;
}

static inline const hepcl_algorithm *algorithm_of(const hepcl_step *step)
{
    return hepcl_settings_algorithm(step->settings);
}

/* The place of the chain's input with this name, or FROM_A_STEP. */
static inline size_t chain_input_named(const hepcl_chain *chain, const char *name)
{
    const hepcl_table_spec *spec = NULL;
    for (size_t place = 0; (spec = hepcl_chain_input(chain, place)); place++)
        if (!strcmp(spec->name, name)) return place;
    return FROM_A_STEP;
}

/* For a name that is no input of the chain: fails if a key of some step would make it one. */
static inline hepcl_status check_for_unset_key(const hepcl_chain *chain, const char *name,
                                               hepcl_error *err)
{
    const hepcl_step *step = NULL;
    for (size_t i = 0; (step = hepcl_chain_step(chain, i)); i++) {
        const hepcl_algorithm *algorithm = algorithm_of(step);
        const size_t input = table_named(algorithm->inputs, algorithm->input_count, name);
        if (input < algorithm->input_count && unset_key_of_input(step->settings, input))
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the input %s is used only if %s is set", name,
                              key_of_input(algorithm, input));
    }
    return HEPCL_OK;
}

/* As chain_input_named for a name from the user, which is an error if the chain lacks it. */
static inline hepcl_status find_chain_input(const hepcl_chain *chain, const char *name,
                                            size_t *place, hepcl_error *err)
{
    if ((*place = chain_input_named(chain, name)) != FROM_A_STEP) return HEPCL_OK;
    HEPCL_TRY(check_for_unset_key(chain, name, err));
    hepcl_error_set(err, HEPCL_E_ARGUMENT, "there is no input %s", name);
    for (size_t i = 0; err && hepcl_chain_input(chain, i); i++)
        hepcl_error_set(err, HEPCL_E_ARGUMENT, "%s%s %s", err->message, i ? "," : ", only",
                        hepcl_chain_input(chain, i)->name);
    return HEPCL_E_ARGUMENT;
}

/* The place of the chain's input that one input of a step takes, or FROM_A_STEP, which an absent
 * input gives too. */
static inline size_t source_of(const hepcl_chain *chain, const hepcl_step *step, size_t input)
{
    const char *source = step->wires[input].source;
    return source ? chain_input_named(chain, source) : FROM_A_STEP;
}

/* The output of an earlier step that one input of a step takes, or null. */
static inline const hepcl_chain_output *producer_of(const hepcl_chain *chain,
                                                    const hepcl_step *step, size_t input)
{
    const hepcl_chain_output *output = NULL;
    if (step->wires[input].source && source_of(chain, step, input) == FROM_A_STEP)
        hepcl_chain_find_output(chain, step->wires[input].source, &output, NULL);
    return output;
}

typedef struct step_prefix {
    char text[256];
} step_prefix;

/* What sets a step's message or name apart from those of the other steps. It is empty for a chain's
   only step, so that a lone algorithm speaks as itself. */
static inline step_prefix prefix_of(const hepcl_chain *chain, size_t step, const char *before,
                                    const char *after)
{
    step_prefix prefix = {""};
    if (hepcl_chain_step(chain, 1))
        snprintf(prefix.text, sizeof prefix.text, "%s%s%s", before,
                 hepcl_chain_step(chain, step)->name, after);
    return prefix;
}

#define MESSAGE_PREFIX(chain, step) prefix_of(chain, step, "step ", ": ").text
#define NAME_PREFIX(chain, step) prefix_of(chain, step, "", ".").text

#endif
