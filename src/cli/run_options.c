#include "cli/run_options.h"

#include "cli/outputs.h"
#include "io/formats.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const struct option known_options[] = {SEEDING_OPTIONS,
                                              {"output", 1, NULL, 'o'},
                                              {"print-config", 0, NULL, PRINT_CONFIG},
                                              {"volumes", 1, NULL, VOLUMES},
                                              {"columns", 1, NULL, COLUMNS},
                                              {"queues", 1, NULL, QUEUES},
                                              {"batch", 1, NULL, BATCH},
                                              {"wait", 1, NULL, WAIT},
                                              {"memory-limit", 1, NULL, MEMORY_LIMIT},
                                              {"strict", 0, NULL, STRICT},
                                              {"max-rows", 1, NULL, MAX_ROWS},
                                              {"shard", 1, NULL, SHARD},
                                              {"repeat", 1, NULL, REPEAT},
                                              {"stats", 1, NULL, STATS},
                                              {"trace", 1, NULL, TRACE},
                                              {"conditions-limit", 1, NULL, CONDITIONS_LIMIT},
                                              {0}};

static const char shared_help[] =
    "  -o FILE              .csv, .csv.gz or .h5; the default, -, is CSV on standard output\n"
    "  --columns A,B,...    write only these columns\n" EVENT_COLUMN_HELP
    "  --conditions DIR[@RUN[:LUMI]]\n"
    "                       a folder of conditions, valid from that run on; may be repeated\n"
    "  --shard I/N          only every Nth event, from place I, which counts from 0;\n"
    "                       hepcl convert merges the N files\n"
    "\nSettings, each overriding the one before:\n"
    "  --preset NAME        one of the presets below\n"
    "  --config JSON        a file of keys\n"
    "  --set KEY=VALUE      one key\n"
    "  --print-config       print the settings as JSON, and stop\n"
    "\nSpeed, which never changes a result:\n"
    "  --device SPEC        gpu, cpu, an index or part of a name ($HEPCL_DEVICE, else the best)\n"
    "  --queues N           jobs in flight (to suit the device)\n"
    "  --batch N            events in a job (to suit the device and the events)\n"
    "  --threads N          the most cores for files and a CPU device (those of the affinity "
    "mask)\n"
    "  --wait driver|sleep  for the device; a GPU's driver is quicker, but spins on a core\n"
    "  --memory-limit SIZE  of device memory, such as 500M\n"
    "  --conditions-limit SIZE\n"
    "                       of the conditions kept on the device (1G)\n"
    "  --repeat N           hold the input in memory and run it N more times\n"
    "  --stats JSON         write times, memory and counts to this file\n"
    "  --trace JSON         write a Chrome trace of the host and the device to this file\n"
    "\nBad input:\n"
    "  --strict             make every doubt about the input or the conditions an error\n"
    "  --max-rows N         limit on the rows of an event (16e6)\n"
    "  --max-work N         limit on the steps of an event (4e9)\n";

static void print_list(const double *values, size_t count)
{
    putchar('[');
    for (size_t i = 0; i < count; i++) printf("%s%.7g", i ? ", " : "", values[i]);
    putchar(']');
}

void print_run_help(const run_command *command)
{
    const hepcl_algorithm *algorithm = command->algorithm;
    printf("%s%s\nPresets:", command->introduction, shared_help);
    for (size_t i = 0; i < algorithm->preset_count; i++) printf(" %s", algorithm->presets[i].name);
    puts("\n\nKeys, with their defaults:");
    for (size_t i = 0; i < algorithm->key_count; i++) {
        const hepcl_key *key = &algorithm->keys[i];
        printf("  %s = ", key->name);
        if (key->fallback) fputs(key->fallback, stdout);
        else if (key->list_width) print_list(key->initial_list, key->initial_count);
        else if (key->type == HEPCL_KEY_FLAG) fputs(key->initial != 0 ? "true" : "false", stdout);
        else printf("%.7g", key->initial);
        if (key->mode) printf(" (with %s, %.7g)", key->mode, key->mode_initial);
        printf("%s%s\n      %s\n", *key->unit ? " " : "", key->unit, key->meaning);
    }
}

/* Cuts the text at its separators. A folder's own name may hold an @. */
static hepcl_status parse_folder(char *text, run_options *out, hepcl_error *err)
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
    out->folders[out->folder_count++] =
        (hepcl_conditions_source){text, hepcl_conditions_key((uint32_t)run, (uint32_t)block), NULL};
    return HEPCL_OK;
}

static hepcl_status parse_shard(const char *text, shard *out, hepcl_error *err)
{
    char index[16], count[16], rest = 0;
    if (sscanf(text, "%15[0-9]/%15[0-9]%c", index, count, &rest) != 2)
        return FAIL_USAGE("--shard takes I/N, such as 0/4, not '%s'", text);
    *out = (shard){strtoul(index, NULL, 10), strtoul(count, NULL, 10)};
    if (out->index < out->count && out->count <= MOST_SHARDS) return HEPCL_OK;
    return FAIL_USAGE("--shard %s: I counts from 0 to N - 1, and N is at most %d", text,
                      MOST_SHARDS);
}

static hepcl_status parse_waiting(const char *text, hepcl_waiting *out, hepcl_error *err)
{
    if (!strcmp(text, "driver")) *out = HEPCL_WAIT_IN_DRIVER;
    else if (!strcmp(text, "sleep")) *out = HEPCL_WAIT_ASLEEP;
    else return FAIL_USAGE("--wait takes driver or sleep, not '%s'", text);
    return HEPCL_OK;
}

static void add_table(run_options *out, const char *record)
{
    out->folders[out->folder_count++] = (hepcl_conditions_source){optarg, 0, record};
}

static bool applies(const run_command *command, int code)
{
    if (code == STRIPS) return command->strips_key;
    if (code == LAYERS || code == CONNECTIONS || code == LUT) return command->takes_tables;
    return !command->id_column || (code != VOLUMES && code != ID_COLUMN);
}

static hepcl_status take_option(int code, const char *name, run_options *out, hepcl_error *err)
{
    if (!applies(out->command, code))
        return FAIL_USAGE("%s has no option --%s", out->command->algorithm->name, name);
    switch (code) {
    case 'h': out->wants_help = true; break;
    case 'o': out->output = optarg; break;
    case PRINT_CONFIG: out->wants_config = true; break;
    case COLUMNS: out->columns = optarg; break;
    case ID_COLUMN: out->id_column = optarg; break;
    case EVENT_COLUMN: out->event_column = optarg; break;
    case CONFIG: out->configs[out->config_count++] = optarg; break;
    case DEVICE: out->device = optarg; break;
    case STATS: out->stats = optarg; break;
    case TRACE: out->trace = optarg; break;
    case WAIT: return parse_waiting(optarg, &out->waiting, err);
    case THREADS: return parse_count(name, optarg, 1, 1000000, &out->threads, err);
    case STRICT: out->strict = true; break;
    case VOLUMES: return parse_volumes(optarg, &out->volumes, err);
    case QUEUES: return parse_count(name, optarg, 1, 256, &out->queues, err);
    case BATCH: return parse_count(name, optarg, 1, 1000000, &out->batch, err);
    case SHARD: return parse_shard(optarg, &out->shard, err);
    case REPEAT: return parse_count(name, optarg, 0, 10000000, &out->repeat, err);
    case MAX_ROWS: return parse_count(name, optarg, 1, UINT64_MAX, &out->max_rows, err);
    case MAX_WORK: return parse_count(name, optarg, 1, UINT64_MAX, &out->max_work, err);
    case MEMORY_LIMIT: return parse_size(name, optarg, &out->memory_limit, err);
    case CONDITIONS_LIMIT: return parse_size(name, optarg, &out->conditions_limit, err);
    case CONDITIONS: return parse_folder(optarg, out, err);
    case LAYERS:
    case CONNECTIONS: add_table(out, name); break;
    case LUT: add_table(out, "clusterWidths"); break;
    default: break;
    }
    return HEPCL_OK;
}

/* Goes through the arguments once more, for one kind of option. */
static hepcl_status apply(const run_command *command, const struct option *table, int argc,
                          char **argv, int kind, hepcl_settings *settings, hepcl_error *err)
{
    optind = 0;
    for (int code = 0; code != -1;) {
        const char *name = NULL;
        HEPCL_TRY(next_option(argc, argv, table, &code, &name, err));
        if (code != kind) continue;
        if (kind == PRESET) HEPCL_TRY(hepcl_settings_preset(settings, optarg, err));
        if (kind == CONFIG) HEPCL_TRY(hepcl_settings_read_json(settings, optarg, err));
        if (kind == SET) HEPCL_TRY(hepcl_settings_assign(settings, optarg, err));
        if (kind == STRIPS) HEPCL_TRY(hepcl_settings_set(settings, command->strips_key, 1, err));
    }
    return HEPCL_OK;
}

static hepcl_status check_not_an_input(const run_options *options, const char *path,
                                       hepcl_error *err)
{
    HEPCL_TRY(
        check_not_overwritten((const char *const *)options->files, options->file_count, path, err));
    HEPCL_TRY(check_not_overwritten(options->configs, options->config_count, path, err));
    for (const hepcl_conditions_source *source = options->folders;
         source < options->folders + options->folder_count; source++)
        HEPCL_TRY(source->record ? check_not_overwritten(&source->path, 1, path, err)
                                 : check_folder_not_overwritten(options->command->algorithm,
                                                                source->path, path, err));
    return HEPCL_OK;
}

static hepcl_status check_outputs(const run_options *options, hepcl_error *err)
{
    const char *const names[] = {"-o", "--stats", "--trace"};
    const char *const paths[] = {options->output, options->stats, options->trace};
    HEPCL_TRY(check_table_file_name(options->output, err));
    for (size_t i = 0; i < HEPCL_LENGTH(paths); i++)
        if (paths[i]) HEPCL_TRY(check_not_an_input(options, paths[i], err));
    return check_outputs_apart(names, paths, HEPCL_LENGTH(paths), err);
}

hepcl_status parse_run_options(const run_command *command, const other_options *others, int argc,
                               char **argv, hepcl_settings *settings, run_options *out,
                               hepcl_error *err)
{
    *out = (run_options){.command = command, .output = "-", .id_column = command->id_column};
    const struct option *table = others ? others->table : known_options;
    out->folders = calloc((size_t)argc, sizeof *out->folders);
    out->configs = calloc((size_t)argc, sizeof *out->configs);
    if (!out->folders || !out->configs) return FAIL_MEMORY();
    for (int code = 0; code != -1;) {
        const char *name = NULL;
        HEPCL_TRY(next_option(argc, argv, table, &code, &name, err));
        HEPCL_TRY(take_option(code, name, out, err));
        if (others) HEPCL_TRY(others->take(code, name, others->data, err));
    }
    out->files = argv + optind;
    out->file_count = (size_t)(argc - optind);
    if (out->wants_help) return HEPCL_OK;
    if (!out->file_count && !out->wants_config) return FAIL_USAGE("name at least one input file");
    if (!out->folder_count && !out->wants_config &&
        command->algorithm->records->role == HEPCL_RECORD_REQUIRED)
        return FAIL_USAGE("name a folder of conditions with --conditions DIR");
    HEPCL_TRY(check_outputs(out, err));
    HEPCL_TRY(hepcl_settings_create(command->algorithm, &out->preset, err));
    HEPCL_TRY(apply(command, table, argc, argv, PRESET, out->preset, err));
    HEPCL_TRY(apply(command, table, argc, argv, PRESET, settings, err));
    const int order[] = {CONFIG, SET, STRIPS};
    for (size_t i = 0; i < HEPCL_LENGTH(order); i++)
        HEPCL_TRY(apply(command, table, argc, argv, order[i], settings, err));
    return HEPCL_OK;
}

void free_run_options(run_options *options)
{
    hepcl_settings_release(options->preset);
    free(options->folders);
    free((void *)options->configs);
}
