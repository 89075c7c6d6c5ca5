/* hepcl explain: its options, and the setup of the seeder whose losses it explains. */
#include "cli/explain_report.h"
#include "cli/step_options.h"
#include "cli/truth_options.h"
#include "stream/run_conditions.h"
#include "validation/reference.h"

#include <inttypes.h>
#include <string.h>

static const char introduction[] =
    "usage: hepcl explain SEEDER HITS... [OPTION]...\n"
    "Tells which cut loses a track, with the value and the limit. Without --hits or --particle,\n"
    "ranks the cuts by the particles that they lose, of those that hepcl score counts.\n";

static const char closing[] =
    "As for the seeder: --preset, --config, --set, --conditions and the options that stand for "
    "them,\n"
    "--id-column, --device, --threads and --max-work. SEEDER is ";

typedef struct explain_command {
    command_line line;
    truth_options truth;
    explanation task;
    explain_report report;
    /* The seeder's options, and what they lead to. */
    step_options seeder;
    const char *device, *id_column;
    uint64_t threads;
    hepcl_settings *settings;
    run_conditions conditions;
} explain_command;

typedef struct name_list {
    char text[256];
} name_list;

static name_list seeder_names(void)
{
    name_list names = {""};
    const algorithm_reference *reference = NULL;
    for (size_t i = 0; (reference = reference_at(i)); i++) {
        const size_t used = strlen(names.text);
        if (reference->explainer)
            snprintf(names.text + used, sizeof names.text - used, "%s%s", used ? " or " : "",
                     reference->algorithm()->name);
    }
    return names;
}

static hepcl_status print_explain_help(const command_line *line)
{
    print_help(line);
    printf("%s.\n", seeder_names().text);
    return HEPCL_OK;
}

static hepcl_status store_hits(const option_row *row, char *text, hepcl_error *err)
{
    explanation *task = row->to.data;
    for (const char *word = NULL; (word = strsep(&text, ", "));) {
        if (!*word) continue;
        if (task->hit_count == MOST_TRACK_HITS)
            return FAIL_USAGE("--hits names more than %d", MOST_TRACK_HITS);
        uint64_t *name = &task->hits[task->hit_count++];
        HEPCL_TRY(parse_count("hits", word, 0, UINT64_MAX, name, err));
        for (const uint64_t *other = task->hits; other < name; other++)
            if (*other == *name) return FAIL_USAGE("--hits names %" PRIu64 " twice", *name);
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
                 TO_FLAG(&command->report.wants_json)});
    add_truth_options(&command->line, &command->truth);
    add_counting_options(&command->line, &command->truth.choice);
}

/* The help refers to the seeder's own for these. */
static void add_seeder_options(explain_command *command, const hepcl_algorithm *algorithm)
{
    command_line *line = &command->line;
    const size_t first = line->row_count;
    add_conditions_options(line, &command->seeder, algorithm);
    add_settings_options(line, &command->seeder, algorithm);
    ADD_OPTIONS(line, id_column_option(&command->id_column), device_option(&command->device),
                threads_option(&command->threads),
                max_work_option(&command->task.job.options.max_work));
    for (size_t i = first; i < line->row_count; i++)
        line->rows[i].help = line->rows[i].heading = NULL;
}

/* Reads the seeder's conditions, opens the device, and sets the task's job and the files. */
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
    HEPCL_TRY(run_conditions_open(seeder->chain, &command->conditions, err));
    const hepcl_step *step = hepcl_chain_step(seeder->chain, 0);
    HEPCL_TRY(earliest_settings(step, &command->settings, err));
    if (!command->truth.volumes.count) command->truth.volumes = used_volumes;

    *files = hit_files_of(&command->truth, command->line.operands, command->line.operand_count);
    files->reading.id_column = command->id_column;
    explained_event *job = &command->task.job;
    job->settings = command->settings;
    job->options.conditions = step->conditions;
    const hepcl_context_options device = {
        .size = sizeof device, .device = command->device, .threads = (uint32_t)command->threads};
    return open_context(&device, &job->context, err);
}

static hepcl_status check_conditions(void *data, const hit_event *event, hepcl_error *err)
{
    explain_command *command = data;
    conditions_place place;
    return run_conditions_place(&command->conditions, event->path, &event->id,
                                &command->seeder.listener, &place, err);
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

    task->seeder = reference->explainer;
    task->choice = command->truth.choice;
    task->on_verdict = report_track;
    task->verdict_data = &command->report;
    task->check_event = check_conditions;
    task->check_data = command;
    command->report.cuts = task->seeder->cuts;
    command->report.settings = task->job.settings;
    command->report.ranks = !task->hit_count && !task->has_particle;
    HEPCL_TRY(explain_files(task, &files, err));
    return report_finish(&command->report, err);
}

hepcl_status command_explain(int argc, char **argv, hepcl_error *err)
{
    explain_command command = {.line = {.introduction = introduction, .closing = closing}};
    add_explain_options(&command);
    const char *name = argc > 1 ? argv[1] : "";
    if (!strcmp(name, "--help") || !strcmp(name, "-h")) return print_explain_help(&command.line);
    const algorithm_reference *reference = reference_named(name);
    if (!reference || !reference->explainer)
        return FAIL_USAGE("name the seeder first: %s", seeder_names().text);

    const hepcl_status status = run(&command, reference, argc - 1, argv + 1, err);
    report_free(&command.report);
    hepcl_context_release(command.task.job.context);
    run_conditions_close(&command.conditions);
    hepcl_settings_release(command.settings);
    step_options_free(&command.seeder);
    return status;
}
