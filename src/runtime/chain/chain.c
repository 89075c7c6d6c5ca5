/* Builds a chain from its steps, and resolves the names of its tables. None of it needs a device.
 */
#include "runtime/chain/chain.h"

#include <stdlib.h>

hepcl_status hepcl_chain_create(hepcl_chain **out, hepcl_error *err)
{
    REQUIRE(out);
    *out = calloc(1, sizeof **out);
    if (!*out) return FAIL_HOST_MEMORY(err);
    (*out)->references = 1;
    return HEPCL_OK;
}

hepcl_chain *hepcl_chain_retain(hepcl_chain *chain)
{
    if (chain) chain->references++;
    return chain;
}

static void release_step(chain_step *step)
{
    for (size_t i = 0; i < HEPCL_MAX_TABLES; i++) {
        free(step->outputs[i].full_name);
        free(step->outputs[i].chosen_name);
    }
    hepcl_processor_release(step->processor);
    hepcl_settings_release((hepcl_settings *)step->shown.settings);
    hepcl_conditions_release(step->shown.conditions);
    free((char *)step->shown.name);
    free(step);
}

static void drop_inputs_from(hepcl_chain *chain, size_t first)
{
    while (chain->input_count > first) free((char *)chain->inputs[--chain->input_count].spec.name);
}

void hepcl_chain_release(hepcl_chain *chain)
{
    if (!chain || --chain->references) return;
    for (size_t i = 0; i < chain->step_count; i++) release_step(chain->steps[i]);
    drop_inputs_from(chain, 0);
    free(chain);
}

static const char *declared_name(const hepcl_chain *chain, const step_output *output)
{
    return chain->steps[output->shown.step]->algorithm->outputs[output->shown.index].name;
}

/* Whether the declared name leads to this output alone. A chosen name hides a declared one. */
static bool has_unique_name(const hepcl_chain *chain, const step_output *output)
{
    const char *name = declared_name(chain, output);
    for (size_t i = 0; i < chain->output_count; i++) {
        const step_output *other = chain->outputs[i];
        if (other != output && (!strcmp(declared_name(chain, other), name) ||
                                (other->chosen_name && !strcmp(other->chosen_name, name))))
            return false;
    }
    return true;
}

/* Puts the outputs without a chosen name in their order, and gives each output its shortest name.
 */
static void list_outputs(hepcl_chain *chain)
{
    chain->output_count = chain->chosen_count;
    for (size_t place = chain->step_count; place--;) {
        chain_step *step = chain->steps[place];
        for (size_t i = 0; i < step->algorithm->output_count; i++)
            if (!step->outputs[i].chosen_name)
                chain->outputs[chain->output_count++] = &step->outputs[i];
    }
    for (size_t i = 0; i < chain->output_count; i++) {
        step_output *output = chain->outputs[i];
        output->shown.spec.name = output->chosen_name              ? output->chosen_name
                                  : has_unique_name(chain, output) ? declared_name(chain, output)
                                                                   : output->full_name;
    }
}

static step_output *output_named(const hepcl_chain *chain, const char *name)
{
    for (size_t i = 0; i < chain->output_count; i++) {
        step_output *output = chain->outputs[i];
        if (!strcmp(output->shown.spec.name, name) || !strcmp(output->full_name, name) ||
            (!strcmp(declared_name(chain, output), name) && has_unique_name(chain, output)))
            return output;
    }
    return NULL;
}

/* Ends the message with the names of all outputs. */
static hepcl_status with_outputs_listed(const hepcl_chain *chain, bool in_full, hepcl_status status,
                                        hepcl_error *err)
{
    for (size_t i = 0; err && i < chain->output_count; i++)
        hepcl_error_set(err, status, "%s%s %s", err->message, i ? "," : ", only",
                        in_full ? chain->outputs[i]->full_name
                                : chain->outputs[i]->shown.spec.name);
    return status;
}

static const chain_step *step_named(const hepcl_chain *chain, const char *name)
{
    for (size_t i = 0; i < chain->step_count; i++)
        if (!strcmp(chain->steps[i]->shown.name, name)) return chain->steps[i];
    return NULL;
}

static const step_output *nearest_output_declared_as(const hepcl_chain *chain, const char *name)
{
    for (size_t place = chain->step_count; place--;) {
        const chain_step *step = chain->steps[place];
        const size_t count = step->algorithm->output_count,
                     index = table_named(step->algorithm->outputs, count, name);
        if (index < count) return &step->outputs[index];
    }
    return NULL;
}

/* Finds the chain's input of this name, or adds it. */
static hepcl_status place_input(hepcl_chain *chain, const char *name, size_t *place,
                                hepcl_error *err)
{
    for (*place = 0; *place < chain->input_count; ++*place)
        if (!strcmp(chain->inputs[*place].spec.name, name)) return HEPCL_OK;
    if (*place == HEPCL_MAX_CHAIN_INPUTS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT, "a chain has at most %d inputs",
                          HEPCL_MAX_CHAIN_INPUTS);
    chain_input *input = &chain->inputs[*place];
    input->spec = (hepcl_table_spec){strdup(name), input->columns, 0};
    if (!input->spec.name) return FAIL_HOST_MEMORY(err);
    chain->input_count++;
    return HEPCL_OK;
}

/* `source` is null for an input without a wire. */
static hepcl_status connect_input(hepcl_chain *chain, chain_step *step, size_t index,
                                  const char *source, hepcl_error *err)
{
    const char *name = step->algorithm->inputs[index].name;
    step_input *input = &step->inputs[index];
    const chain_step *namesake = source ? step_named(chain, source) : NULL;
    if (namesake)
        return FAIL_WIRING("%s is a step; name one of its outputs, such as %s", source,
                           namesake->outputs->full_name);
    if (source && strchr(source, '.') && !(input->producer = output_named(chain, source)))
        return with_outputs_listed(chain, true,
                                   FAIL_WIRING("no earlier step has an output %s", source), err);
    const char *unset_key = unset_key_of_input(step->shown.settings, index);
    if (source && unset_key) return FAIL_WIRING("it is used only if %s is set", unset_key);
    if (!source && !unset_key) input->producer = nearest_output_declared_as(chain, name);
    step->wires[index] = (hepcl_wire){name, NULL};
    if (!source && !input->producer && may_lack_input(step->shown.settings, index)) return HEPCL_OK;
    if (!input->producer)
        HEPCL_TRY(place_input(chain, source ? source : name, &input->chain_input, err));
    step->wires[index].source =
        input->producer ? input->producer->full_name : chain->inputs[input->chain_input].spec.name;
    return HEPCL_OK;
}

static hepcl_status connect_inputs(hepcl_chain *chain, chain_step *step, const hepcl_step *given,
                                   hepcl_error *err)
{
    const hepcl_table_spec *inputs = step->algorithm->inputs;
    const size_t count = step->algorithm->input_count;
    const char *sources[HEPCL_MAX_TABLES] = {0};
    if (given->wire_count) REQUIRE(given->wires);
    for (size_t i = 0; i < given->wire_count; i++) {
        const hepcl_wire *wire = &given->wires[i];
        REQUIRE(wire->input);
        const size_t index = table_named(inputs, count, wire->input);
        if (index == count) {
            hepcl_error_set(err, HEPCL_E_SETTINGS, "%s has no input %s", step->algorithm->name,
                            wire->input);
            for (size_t k = 0; err && k < count; k++)
                hepcl_error_set(err, HEPCL_E_SETTINGS, "%s%s %s", err->message, k ? "," : ", only",
                                inputs[k].name);
            return HEPCL_E_SETTINGS;
        }
        if (sources[index] || !wire->source || !*wire->source)
            return FAIL_WIRING("input %s must have one source", wire->input);
        sources[index] = wire->source;
    }
    for (size_t i = 0; i < count; i++)
        HEPCL_TRY(failed_in(connect_input(chain, step, i, sources[i], err), err, "input %s",
                            inputs[i].name));
    return HEPCL_OK;
}

/* "." ends a step's name in a source or a key, and "=" does so in an option. */
#define NAME_SEPARATORS ".="

static hepcl_status name_step(const hepcl_chain *chain, chain_step *step, const char *given,
                              hepcl_error *err)
{
    if (given && (!*given || strpbrk(given, NAME_SEPARATORS)))
        return FAIL_WIRING("'%s' cannot name a step, since it is empty or has . or =", given);
    char *name = strdup(given ? given : step->algorithm->name);
    if (!(step->shown.name = name)) return FAIL_HOST_MEMORY(err);
    for (char *separator = name; (separator = strpbrk(separator, NAME_SEPARATORS));)
        *separator = '_';
    if (step_named(chain, name))
        return FAIL_WIRING("two steps are named %s; give each a name of its own", name);
    for (size_t i = 0; i < step->algorithm->output_count; i++) {
        step_output *output = &step->outputs[i];
        output->shown = (hepcl_chain_output){{NULL, output->columns, 0}, chain->step_count, i};
        char *full_name = NULL;
        if (asprintf(&full_name, "%s.%s", name, step->algorithm->outputs[i].name) < 0)
            return FAIL_HOST_MEMORY(err);
        output->full_name = full_name;
    }
    return HEPCL_OK;
}

static hepcl_status fill_step(hepcl_chain *chain, chain_step *step, const hepcl_step *given,
                              hepcl_error *err)
{
    step->algorithm = hepcl_settings_algorithm(given->settings);
    step->shown = (hepcl_step){.size = sizeof step->shown,
                               .conditions = hepcl_conditions_retain(given->conditions),
                               .wires = step->wires,
                               .wire_count = step->algorithm->input_count};
    HEPCL_TRY(name_step(chain, step, given->name, err));
    HEPCL_TRY(hepcl_settings_copy(given->settings, (hepcl_settings **)&step->shown.settings, err));
    return failed_in(connect_inputs(chain, step, given, err), err, "step %s", step->shown.name);
}

static hepcl_status check_can_change(const hepcl_chain *chain, hepcl_error *err)
{
    return chain->context ? HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "a compiled chain cannot change")
                          : HEPCL_OK;
}

hepcl_status hepcl_chain_add_step(hepcl_chain *chain, const hepcl_step *step, hepcl_error *err)
{
    REQUIRE(chain);
    REQUIRE(step);
    hepcl_step given = {.size = sizeof given};
    TAKE_OPTIONS(given, step);
    REQUIRE(given.settings);
    HEPCL_TRY(check_can_change(chain, err));
    if (chain->step_count == HEPCL_MAX_STEPS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT, "a chain has at most %d steps", HEPCL_MAX_STEPS);
    chain_step *added = calloc(1, sizeof *added);
    if (!added) return FAIL_HOST_MEMORY(err);
    const size_t earlier_inputs = chain->input_count;
    const hepcl_status status = fill_step(chain, added, &given, err);
    if (status != HEPCL_OK) {
        release_step(added);
        drop_inputs_from(chain, earlier_inputs);
        return status;
    }
    chain->steps[chain->step_count++] = added;
    list_outputs(chain);
    return HEPCL_OK;
}

hepcl_status hepcl_chain_name_output(hepcl_chain *chain, const char *name, const char *source,
                                     hepcl_error *err)
{
    REQUIRE(chain);
    REQUIRE(name);
    REQUIRE(source);
    HEPCL_TRY(check_can_change(chain, err));
    if (!*name || strpbrk(name, NAME_SEPARATORS))
        return FAIL_WIRING("'%s' cannot name an output, since it is empty or has . or =", name);
    step_output *output = output_named(chain, source);
    if (!output)
        return with_outputs_listed(
            chain, true, FAIL_WIRING("output %s: no step has an output %s", name, source), err);
    if (output->chosen_name)
        return FAIL_WIRING("%s is named both %s and %s", output->full_name, output->chosen_name,
                           name);
    for (size_t i = 0; i < chain->chosen_count; i++)
        if (!strcmp(chain->outputs[i]->chosen_name, name))
            return FAIL_WIRING("two outputs are named %s", name);
    if (!(output->chosen_name = strdup(name))) return FAIL_HOST_MEMORY(err);
    chain->outputs[chain->chosen_count++] = output;
    list_outputs(chain);
    return HEPCL_OK;
}

hepcl_context *hepcl_chain_context(const hepcl_chain *chain)
{
    return chain->context;
}

const hepcl_step *hepcl_chain_step(const hepcl_chain *chain, size_t index)
{
    return index < chain->step_count ? &chain->steps[index]->shown : NULL;
}

const hepcl_processor *hepcl_chain_processor(const hepcl_chain *chain, size_t index)
{
    return index < chain->step_count ? chain->steps[index]->processor : NULL;
}

const hepcl_table_spec *hepcl_chain_input(const hepcl_chain *chain, size_t index)
{
    return index < chain->input_count ? &chain->inputs[index].spec : NULL;
}

const hepcl_chain_output *hepcl_chain_output_at(const hepcl_chain *chain, size_t index)
{
    return index < chain->output_count ? &chain->outputs[index]->shown : NULL;
}

hepcl_status hepcl_chain_find_output(const hepcl_chain *chain, const char *name,
                                     const hepcl_chain_output **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(chain);
    if (!chain->step_count) return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the chain has no step");
    const step_output *output = name ? output_named(chain, name) : chain->outputs[0];
    if (name && !output)
        return with_outputs_listed(
            chain, false, HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "there is no output %s", name), err);
    *out = &output->shown;
    return HEPCL_OK;
}
