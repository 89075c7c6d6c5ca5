/* The insides of a chain. chain.c builds it, wiring.c compiles it, and chain_job.c runs it. */
#ifndef HEPCL_RUNTIME_CHAIN_CHAIN_H
#define HEPCL_RUNTIME_CHAIN_CHAIN_H

#include "base/declarations.h"

#include <hepcl/chain.h>

#include <stdatomic.h>

#define FAIL_WIRING(...) HEPCL_FAIL(err, HEPCL_E_SETTINGS, __VA_ARGS__)

/* A set of a table's declared columns, with a bit for each place. */
typedef uint32_t column_set;
_Static_assert(HEPCL_MAX_SPEC_COLUMNS <= 32, "a column_set has a bit for each column");

typedef struct step_output {
    hepcl_chain_output shown;
    hepcl_column_spec columns[HEPCL_MAX_SPEC_COLUMNS];
    char *full_name;   /* STEP.OUTPUT */
    char *chosen_name; /* from hepcl_chain_name_output, or null */
} step_output;

typedef struct step_input {
    const step_output *producer; /* null if it takes an input of the chain */
    size_t chain_input;
    column_set taken_columns; /* of the producer's */
} step_input;

typedef struct chain_step {
    hepcl_step shown;
    hepcl_wire wires[HEPCL_MAX_TABLES];
    const hepcl_algorithm *algorithm;
    hepcl_processor *processor;
    step_input inputs[HEPCL_MAX_TABLES];
    step_output outputs[HEPCL_MAX_TABLES];
} chain_step;

typedef struct chain_input {
    hepcl_table_spec spec;
    hepcl_column_spec columns[HEPCL_MAX_SPEC_COLUMNS];
} chain_input;

enum { MOST_CHAIN_OUTPUTS = HEPCL_MAX_STEPS * HEPCL_MAX_TABLES };

struct hepcl_chain {
    atomic_size_t references;
    hepcl_context *context; /* kept alive by the processors */
    chain_step *steps[HEPCL_MAX_STEPS];
    size_t step_count;
    chain_input inputs[HEPCL_MAX_CHAIN_INPUTS];
    size_t input_count;
    /* Those with a chosen name come first, and then the others from the last step to the first. */
    step_output *outputs[MOST_CHAIN_OUTPUTS];
    size_t output_count, chosen_count;
};

/* Puts the step's name before the message of a failure, unless it is the chain's only step. */
static inline hepcl_status failed_in_step(const hepcl_chain *chain, size_t step,
                                          hepcl_status status, hepcl_error *err)
{
    return chain->step_count == 1
               ? status
               : failed_in(status, err, "step %s", chain->steps[step]->shown.name);
}

#endif
