/* Makes a team's members: one for each device of a context, with its copy of the chain. */
#include "stream/device_team.h"

#include "stream/steps.h"

#include <stdlib.h>

void team_open(device_team *team, const pipeline *line)
{
    *team = (device_team){.first = {.team = team,
                                    .context = hepcl_chain_context(line->chain),
                                    .limits = *line->limits,
                                    .line = *line,
                                    .has_work = PTHREAD_COND_INITIALIZER},
                          .queues = line->limits->queues,
                          .rows_in_flight = line->limits->rows_in_flight,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .has_progressed = PTHREAD_COND_INITIALIZER};
    hepcl_chain_retain(line->chain);
}

static void close_member(team_member *member)
{
    pipeline_close(&member->line);
    hepcl_chain_release(member->line.chain);
}

static void drop_further_members(device_team *team)
{
    for (team_member *member = NULL; (member = team->first.next);) {
        team->first.next = member->next;
        close_member(member);
        free(member);
    }
}

void team_close(device_team *team)
{
    drop_further_members(team);
    close_member(&team->first);
}

static bool has_step_named(const hepcl_chain *chain, const char *name)
{
    for (size_t i = 0; hepcl_chain_step(chain, i); i++)
        if (!strcmp(hepcl_chain_step(chain, i)->name, name)) return true;
    return false;
}

/* No wire may name an earlier step, so an input of the chain with such a name was found without a
   wire, and is found so again. */
static hepcl_status copy_step(const hepcl_step *step, hepcl_chain *copy, hepcl_error *err)
{
    hepcl_wire wires[HEPCL_MAX_TABLES];
    hepcl_step copied = *step;
    copied.wires = wires;
    copied.wire_count = 0;
    for (const hepcl_wire *wire = step->wires; wire < step->wires + step->wire_count; wire++)
        if (wire->source && !has_step_named(copy, wire->source)) wires[copied.wire_count++] = *wire;
    return hepcl_chain_add_step(copy, &copied, err);
}

/* The copy is not compiled. Its outputs answer to the same shortest names. */
static hepcl_status copy_chain(const hepcl_chain *chain, hepcl_chain **out, hepcl_error *err)
{
    HEPCL_TRY(hepcl_chain_create(out, err));
    for (size_t i = 0; hepcl_chain_step(chain, i); i++)
        HEPCL_TRY(copy_step(hepcl_chain_step(chain, i), *out, err));
    const hepcl_chain_output *output = NULL;
    for (size_t i = 0; (output = hepcl_chain_output_at(chain, i)); i++) {
        if (strchr(output->spec.name, '.')) continue;
        const hepcl_step *step = hepcl_chain_step(chain, output->step);
        char *source = NULL;
        if (asprintf(&source, "%s.%s", step->name,
                     algorithm_of(step)->outputs[output->index].name) < 0)
            return FAIL_HOST_MEMORY(err);
        const hepcl_status status = hepcl_chain_name_output(*out, output->spec.name, source, err);
        free(source);
        HEPCL_TRY(status);
    }
    return HEPCL_OK;
}

static hepcl_status add_members(device_team *team, hepcl_error *err)
{
    const pipeline *model = &team->first.line;
    for (team_member *last = &team->first;; last = last->next) {
        hepcl_context *context = NULL;
        HEPCL_TRY(hepcl_context_next(last->context, &context, err));
        if (!context) return HEPCL_OK;
        team_member *member = last->next = malloc(sizeof *member);
        if (!member) return FAIL_HOST_MEMORY(err);
        *member = (team_member){.team = team,
                                .context = context,
                                .line = {.job_options = model->job_options,
                                         .limits = &member->limits,
                                         .speaks_of_options = model->speaks_of_options},
                                .has_work = PTHREAD_COND_INITIALIZER};
        HEPCL_TRY(copy_chain(model->chain, &member->line.chain, err));
    }
}

static hepcl_status compile_for_member(void *data, hepcl_error *err)
{
    const team_member *member = data;
    return failed_in(hepcl_chain_compile(member->line.chain, member->context, err), err, "%s",
                     hepcl_context_device(member->context)->name);
}

static hepcl_status compile_at_once(team_member *members, hepcl_error *err)
{
    workers compilers = {0};
    for (team_member *member = members; member; member = member->next) {
        member->driving = (task){.run = compile_for_member, .data = member};
        workers_start(&compilers, member == members ? 0 : compilers.count + 1);
        if (member != members) task_queue(&compilers, &member->driving, false);
    }
    hepcl_status status = HEPCL_OK;
    for (team_member *member = members; member; member = member->next) {
        if (status == HEPCL_OK) status = task_finish(&compilers, &member->driving, err);
        else task_cancel(&compilers, &member->driving);
    }
    workers_stop(&compilers);
    return status;
}

hepcl_status team_complete(device_team *team, const hepcl_stream_options *options, hepcl_error *err)
{
    if (team->is_complete) return HEPCL_OK;
    hepcl_status status = add_members(team, err);
    if (status == HEPCL_OK) status = compile_at_once(team->first.next, err);
    if (status != HEPCL_OK) {
        drop_further_members(team);
        return status;
    }
    for (team_member *member = team->first.next; member; member = member->next) {
        member->limits = choose_load(member->line.chain, options);
        team->queues += member->limits.queues;
        /* Where the caller has chosen the queues, the rows have no limit. */
        if (!options->queues) team->rows_in_flight += member->limits.rows_in_flight;
    }
    team->is_complete = true;
    return HEPCL_OK;
}
