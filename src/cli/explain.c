/* hepcl explain: its options, and the setup of the seeder whose losses it explains. */
#include "cli/calendar.h"
#include "cli/explain_report.h"
#include "cli/truth_options.h"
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
    run_options seeder;
    hepcl_settings *settings;
    calendar conditions;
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

/* The next three functions are all that explain shares with the algorithms' commands. */

enum { FIRST_ROW = 2048 };

static hepcl_status take_row(int code, const char *name, void *data, hepcl_error *err)
{
    (void)name;
    if (code < FIRST_ROW) return HEPCL_OK;
    const option_row *row = &((command_line *)data)->rows[code - FIRST_ROW];
    if (row->given) *row->given = true;
    return row->parse(row, optarg, err);
}

/* Parses the command line with the seeder's options added, and sets the task's job and the files.
   With --help, it only parses. */
static hepcl_status set_up_seeder(explain_command *command, const hepcl_algorithm *algorithm,
                                  int argc, char **argv, hit_files *files, hepcl_error *err)
{
    static run_command seeder;
    seeder = algorithm == gbts_command().algorithm ? gbts_command() : triplet_command();
    struct option table[MAX_OPTIONS] = {SEEDING_OPTIONS}, *next = table;
    while (next->name && next->val != EVENT_COLUMN) next++;
    for (size_t i = 0; i < command->line.row_count; i++)
        *next++ = (struct option){command->line.rows[i].name, command->line.rows[i].value != NULL,
                                  NULL, FIRST_ROW + (int)i};
    run_options *options = &command->seeder;
    HEPCL_TRY(hepcl_settings_create(algorithm, &command->settings, err));
    HEPCL_TRY(parse_run_options(&seeder, &(other_options){table, take_row, &command->line}, argc,
                                argv, command->settings, options, err));
    command->line.wants_help = options->wants_help;
    if (options->wants_help) return HEPCL_OK;
    HEPCL_TRY(calendar_open(options, &command->settings, &command->conditions, err));
    options->volumes = command->truth.volumes;
    if (seeder.prepare)
        HEPCL_TRY(seeder.prepare(options, &command->conditions, command->settings, err));
    command->truth.volumes = options->volumes;

    *files = hit_files_of(&command->truth, options->files, options->file_count);
    files->reading.id_column = options->id_column;
    explained_event *job = &command->task.job;
    job->settings = command->settings;
    job->options.conditions = command->conditions.conditions;
    job->options.max_work = options->max_work;
    return open_context(&(hepcl_context_options){.size = sizeof(hepcl_context_options),
                                                 .device = options->device,
                                                 .threads = (uint32_t)options->threads},
                        &job->context, err);
}

static hepcl_status check_conditions(void *conditions, const hit_event *event, hepcl_error *err)
{
    uint64_t key = 0;
    hepcl_identity identity;
    return calendar_place(conditions, event->path, &event->id, &key, &identity, err);
}

static hepcl_status run(explain_command *command, const algorithm_reference *reference, int argc,
                        char **argv, hepcl_error *err)
{
    explanation *task = &command->task;
    hit_files files;
    HEPCL_TRY(set_up_seeder(command, reference->algorithm(), argc, argv, &files, err));
    if (command->line.wants_help) return print_explain_help(&command->line);
    if (task->hit_count && task->has_particle)
        return FAIL_USAGE("give --hits or --particle, not both");

    task->seeder = reference->explainer;
    task->choice = command->truth.choice;
    task->on_verdict = report_track;
    task->verdict_data = &command->report;
    task->check_event = check_conditions;
    task->check_data = &command->conditions;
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
    calendar_close(&command.conditions);
    hepcl_settings_release(command.settings);
    free_run_options(&command.seeder);
    return status;
}
