/* The command line of hepcl run and of the algorithms' commands. */
#include "cli/run_options.h"

#include "base/array.h"
#include "base/declarations.h"

static hepcl_status store_shard(const option_row *row, char *text, hepcl_error *err)
{
    shard *out = row->to.data;
    char index[16], count[16], rest = 0;
    if (sscanf(text, "%15[0-9]/%15[0-9]%c", index, count, &rest) != 2)
        return FAIL_USAGE("--shard takes I/N, such as 0/4, not '%s'", text);
    *out = (shard){strtoul(index, NULL, 10), strtoul(count, NULL, 10)};
    if (out->index < out->count && out->count <= MOST_SHARDS) return HEPCL_OK;
    return FAIL_USAGE("--shard %s: I counts from 0 to N - 1, and N is at most %d", text,
                      MOST_SHARDS);
}

static hepcl_status store_waiting(const option_row *row, char *text, hepcl_error *err)
{
    hepcl_waiting *out = row->to.data;
    if (!strcmp(text, "driver")) *out = HEPCL_WAIT_IN_DRIVER;
    else if (!strcmp(text, "sleep")) *out = HEPCL_WAIT_ASLEEP;
    else return FAIL_USAGE("--wait takes driver or sleep, not '%s'", text);
    return HEPCL_OK;
}

static hepcl_status append_text(const option_row *row, char *text, hepcl_error *err)
{
    text_list *list = row->to.data;
    HEPCL_TRY(ARRAY_RESERVE(list->texts, list->capacity, list->count + 1, err));
    list->texts[list->count++] = text;
    return HEPCL_OK;
}

/* The help leaves out the options that make no sense for an algorithm. */
static void add_file_options(const hepcl_algorithm *algorithm, run_options *options)
{
    const bool has_more_inputs = !algorithm || algorithm->input_count > 1,
               has_more_outputs = !algorithm || algorithm->output_count > 1;
    ADD_OPTIONS(
        &options->line,
        {NULL, "FILE",
         "the first output: .csv, .csv.gz or .h5; the default, -, is CSV on standard output",
         TO_TEXT(&options->first_output), .letter = 'o'},
        {"output", "NAME=FILE", has_more_outputs ? "another output; may be repeated" : NULL,
         TO_FUNCTION(append_text, &options->outputs)},
        {"input", "NAME=FILE", has_more_inputs ? "a file of another input; may be repeated" : NULL,
         TO_FUNCTION(append_text, &options->inputs)},
        {"columns", "[NAME=]A,B,...",
         "write only these columns of the first output, or of the one named",
         TO_FUNCTION(append_text, &options->columns)},
        event_column_option(&options->event_column), rename_option(&options->rename),
        units_option(&options->units));
    if (!algorithm || !full_declaration(algorithm).id_column)
        ADD_OPTIONS(&options->line, volumes_option(&options->volumes),
                    id_column_option(&options->id_column));
    ADD_OPTIONS(&options->line, {"shard", "I/N",
                                 "only every Nth event, from place I, which counts from 0; hepcl "
                                 "convert merges the N files",
                                 TO_FUNCTION(store_shard, &options->shard)});
}

static void add_speed_options(run_options *options)
{
    ADD_OPTIONS(
        &options->line,
        {"device", "SPEC",
         "gpu, cpu, an index, part of a name, all, or 0,2 ($HEPCL_DEVICE, else the best)",
         TO_TEXT(&options->device), .heading = "Speed, which never changes a result:"},
        {"queues", "N", "jobs in flight (to suit the device)", TO_COUNT(&options->queues, 1, 256)},
        {"batch", "N", "events in a job (to suit the device and the events)",
         TO_COUNT(&options->batch, 1, 1000000)},
        threads_option(&options->threads),
        {"wait", "driver|sleep", "for the device; a GPU's driver is quicker, but spins on a core",
         TO_FUNCTION(store_waiting, &options->waiting)},
        {"memory-limit", "SIZE", "of device memory, such as 500M", TO_SIZE(&options->memory_limit)},
        {"conditions-limit", "SIZE", "of the conditions kept on the device (1G)",
         TO_SIZE(&options->conditions_limit)},
        {"repeat", "N", "hold the input in memory and run it N more times",
         TO_COUNT(&options->repeat, 0, 10000000)},
        {"stats", "JSON", "write times, memory and counts to this file", TO_TEXT(&options->stats)},
        {"trace", "JSON", "write a Chrome trace of the host and the device to this file",
         TO_TEXT(&options->trace)});
}

hepcl_status parse_run_options(const hepcl_algorithm *algorithm, int argc, char **argv,
                               run_options *out, hepcl_error *err)
{
    command_line *line = &out->line;
    add_file_options(algorithm, out);
    if (algorithm == hepcl_tracks()) {
        out->steps.tracks = &out->tracks;
        add_tracks_options(line, &out->tracks);
    }
    add_conditions_options(line, &out->steps, algorithm);
    add_settings_options(line, &out->steps, algorithm);
    ADD_OPTIONS(line, {"print-config", NULL, "print the settings as JSON, and stop",
                       TO_FLAG(&out->wants_config)});
    add_speed_options(out);
    ADD_OPTIONS(line,
                {"strict", NULL, "make every doubt about the input or the conditions an error",
                 TO_FLAG(&out->steps.listener.is_strict), .heading = "Bad input:"},
                max_rows_option(&out->max_rows), max_work_option(&out->max_work));
    HEPCL_TRY(parse_options(line, argc, argv, err));
    if (line->wants_help) return HEPCL_OK;

    out->files = line->operands;
    out->file_count = line->operand_count;
    if (!algorithm) {
        if (!out->file_count) return FAIL_USAGE("name the file of a chain first");
        out->chain_file = *out->files++;
        out->file_count--;
    }
    if (!out->file_count && !out->inputs.count && !out->wants_config && !out->tracks.wants_chain)
        return FAIL_USAGE("name at least one input file");
    step_recipe *only_step = NULL;
    HEPCL_TRY(algorithm ? recipe_add_step(&out->steps.recipe, algorithm, &only_step, err)
                        : recipe_read(&out->steps.recipe, out->chain_file, err));
    return step_options_apply(&out->steps, err);
}

void free_run_options(run_options *options)
{
    step_options_free(&options->steps);
    key_list_clear(&options->tracks.keys);
    free((void *)options->inputs.texts);
    free((void *)options->outputs.texts);
    free((void *)options->columns.texts);
}
