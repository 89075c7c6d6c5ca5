/* hepcl explain: its options, and the setup of the seeder whose losses it explains. */
#include "base/array.h"
#include "base/json_file.h"
#include "cli/cli.h"
#include "cli/step_options.h"
#include "cli/truth_options.h"
#include "stream/steps.h"
#include "validation/explanation.h"
#include "validation/reference.h"

#include <string.h>

static const char introduction[] =
    "usage: hepcl explain SEEDER HITS... [OPTION]...\n"
    "Tells which cut loses a track, with the value and the limit. Without --hits or --particle,\n"
    "ranks the cuts by the particles that they lose, of those that hepcl score counts.\n";

static const char closing[] =
    "As for the seeder: --preset, --config, --set, --conditions and the options that stand for "
    "them,\n"
    "--input, --id-column, --device, --threads and --max-work. SEEDER is ";

typedef struct explain_command {
    command_line line;
    truth_options truth;
    explanation task;
    /* The seeder's options, and what they lead to. */
    step_options seeder;
    const char *device, *id_column;
    const char **inputs; /* of --input, as NAME=FILE and later as FILE */
    size_t input_count, input_capacity;
    uint64_t threads;
    hepcl_context *context;
} explain_command;

static hepcl_status print_explain_help(const command_line *line)
{
    print_help(line);
    printf("%s.\n", explained_seeders().text);
    return HEPCL_OK;
}

static hepcl_status store_hits(const option_row *row, char *text, hepcl_error *err)
{
    explanation *task = row->to.data;
    for (const char *word = NULL; (word = strsep(&text, ", "));) {
        if (!*word) continue;
        uint64_t name = 0;
        HEPCL_TRY(parse_count("hits", word, 0, UINT64_MAX, &name, err));
        HEPCL_TRY(explanation_name_hit(task, name, "--hits", err));
    }
    return task->hit_count ? HEPCL_OK : FAIL_USAGE("--hits names none");
}

static void add_explain_options(explain_command *command)
{
    explanation *task = &command->task;
    ADD_OPTIONS(&command->line,
                {"hits", "A,B,...",
                 "one track, by the names that its hits have in seeds; needs no truth",
                 TO_FUNCTION(store_hits, task)},
                {"particle", "ID", "one particle", TO_COUNT(&task->particle, 0, UINT64_MAX),
                 .given = &task->has_particle},
                {"event", "N", "only this event", TO_COUNT(&task->event, 0, UINT64_MAX),
                 .given = &task->has_event},
                {"json", NULL, "print JSON, with every particle that is lost",
                 TO_FLAG(&task->report.wants_json)});
    add_truth_options(&command->line, &command->truth);
    add_counting_options(&command->line, &command->truth.choice);
}

static hepcl_status store_input(const option_row *row, char *text, hepcl_error *err)
{
    explain_command *command = row->to.data;
    HEPCL_TRY(
        ARRAY_RESERVE(command->inputs, command->input_capacity, command->input_count + 1, err));
    command->inputs[command->input_count++] = text;
    return HEPCL_OK;
}

/* Checks that --input names the seeder's further input, and leaves the paths. */
static hepcl_status take_input_paths(explain_command *command, hepcl_error *err)
{
    const hepcl_chain *chain = command->seeder.chain;
    for (size_t i = 0; i < command->input_count; i++) {
        char *path = (char *)command->inputs[i];
        const char *name = strsep(&path, "=");
        size_t place = 0;
        if (path) HEPCL_TRY(find_chain_input(chain, name, &place, err));
        if (!place)
            return FAIL_USAGE("--input takes NAME=FILE for a further input, not '%s'", name);
        command->inputs[i] = path;
    }
    const hepcl_table_spec *further = hepcl_chain_input(chain, 1);
    return further && !command->input_count
               ? FAIL_USAGE("name a file for the input %s with --input %s=FILE", further->name,
                            further->name)
               : HEPCL_OK;
}

/* The help refers to the seeder's own for these. */
static void add_seeder_options(explain_command *command, const hepcl_algorithm *algorithm)
{
    command_line *line = &command->line;
    const size_t first = line->row_count;
    add_conditions_options(line, &command->seeder, algorithm);
    add_settings_options(line, &command->seeder, algorithm);
    ADD_OPTIONS(line, {"input", "NAME=FILE", NULL, TO_FUNCTION(store_input, command)},
                id_column_option(&command->id_column), device_option(&command->device),
                threads_option(&command->threads), max_work_option(&command->task.max_work));
    for (size_t i = first; i < line->row_count; i++)
        line->rows[i].help = line->rows[i].heading = NULL;
}

/* Reads the seeder's conditions, opens the device, and starts the task. */
static hepcl_status set_up_seeder(explain_command *command, const hepcl_algorithm *algorithm,
                                  hit_files *files, hepcl_error *err)
{
    if (!command->line.operand_count) return FAIL_USAGE("name at least one input file");
    step_options *seeder = &command->seeder;
    step_recipe *only_step = NULL;
    volume_list used_volumes = {0};
    HEPCL_TRY(recipe_add_step(&seeder->recipe, algorithm, &only_step, err));
    HEPCL_TRY(step_options_apply(seeder, err));
    HEPCL_TRY(step_options_build(seeder, err));
    HEPCL_TRY(step_options_check_runnable(seeder, &used_volumes, err));
    HEPCL_TRY(take_input_paths(command, err));
    command->task.choice = command->truth.choice;
    HEPCL_TRY(explanation_open(&command->task, seeder->chain, &seeder->listener, err));
    if (!command->truth.volumes.count) command->truth.volumes = used_volumes;

    *files = hit_files_of(&command->truth, command->line.operands, command->line.operand_count);
    files->reading.id_column = command->id_column;
    const hepcl_context_options device = {
        .size = sizeof device, .device = command->device, .threads = (uint32_t)command->threads};
    HEPCL_TRY(open_context(&device, &command->context, err));
    return explanation_start(&command->task, command->context, err);
}

static hepcl_status run(explain_command *command, const algorithm_reference *reference, int argc,
                        char **argv, hepcl_error *err)
{
    explanation *task = &command->task;
    hit_files files;
    add_seeder_options(command, reference->algorithm());
    HEPCL_TRY(parse_options(&command->line, argc, argv, err));
    if (command->line.wants_help) return print_explain_help(&command->line);
    if (task->hit_count && task->has_particle)
        return FAIL_USAGE("give --hits or --particle, not both");
    HEPCL_TRY(set_up_seeder(command, reference->algorithm(), &files, err));

    if (!task->report.wants_json) task->report.text = stdout;
    HEPCL_TRY(explain_files(task, files, command->inputs, command->input_count, err));
    end_progress();
    if (task->report.wants_json)
        return write_json(report_json(&task->report), JSON_INDENT(2) | JSON_REAL_PRECISION(9), "-",
                          err);
    report_end_text(&task->report);
    return HEPCL_OK;
}

hepcl_status command_explain(int argc, char **argv, hepcl_error *err)
{
    explain_command command = {.line = {.introduction = introduction, .closing = closing}};
    add_explain_options(&command);
    const char *name = argc > 1 ? argv[1] : "";
    if (!strcmp(name, "--help") || !strcmp(name, "-h")) return print_explain_help(&command.line);
    const algorithm_reference *reference = reference_named(name);
    if (!reference || !reference->explainer)
        return FAIL_USAGE("name the seeder first: %s", explained_seeders().text);

    const hepcl_status status = run(&command, reference, argc - 1, argv + 1, err);
    explanation_close(&command.task);
    hepcl_context_release(command.context);
    step_options_free(&command.seeder);
    free((void *)command.inputs);
    return status;
}
