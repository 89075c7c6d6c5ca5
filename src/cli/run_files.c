/* Sorts the files of a command line to the inputs and outputs of its chain. */
#include "cli/run_files.h"

#include "base/output_target.h"
#include "io/formats.h"
#include "stream/output_checks.h"
#include "stream/steps.h"

#include <stdlib.h>
#include <unistd.h>

/* Cuts NAME=VALUE apart, and returns the name. It is null if the text is only a value, as a path
   with an = in a folder's name is. */
static const char *cut_name(char *text, char **value)
{
    const size_t length = strcspn(text, "=/");
    const bool has_name = length && text[length] == '=';
    if (has_name) text[length] = '\0';
    *value = has_name ? text + length + 1 : text;
    return has_name ? text : NULL;
}

static hepcl_status choose_inputs(const run_options *options, run_files *files, hepcl_error *err)
{
    const hepcl_chain *chain = options->steps.chain;
    for (; hepcl_chain_input(chain, files->input_count); files->input_count++) {
        const char **paths = calloc(options->file_count + options->inputs.count + 1, sizeof *paths);
        if (!paths) return FAIL_HOST_MEMORY(err);
        files->inputs[files->input_count] = (hepcl_stream_input){
            .name = hepcl_chain_input(chain, files->input_count)->name, .files = paths};
    }
    for (size_t i = 0; i < options->file_count + options->inputs.count; i++) {
        char *path = i < options->file_count ? options->files[i] : NULL;
        const char *name = path ? files->inputs->name
                                : cut_name(options->inputs.texts[i - options->file_count], &path);
        if (!name) return FAIL_USAGE("--input takes NAME=FILE, not '%s'", path);
        size_t place = 0;
        HEPCL_TRY(find_chain_input(chain, name, &place, err));
        ((const char **)files->inputs[place].files)[files->inputs[place].file_count++] = path;
    }
    for (const hepcl_stream_input *input = files->inputs;
         input < files->inputs + files->input_count; input++)
        if (!input->file_count)
            return FAIL_USAGE(
                "name a file for the input %s with --input %s=FILE%s", input->name, input->name,
                options->chain_file ? ", or give the steps that take it another source" : "");
    return HEPCL_OK;
}

/* The place of an output among those chosen, or their number if it is not there. */
static hepcl_status find_output(const hepcl_chain *chain, const run_files *files, const char **name,
                                size_t *place, hepcl_error *err)
{
    const hepcl_chain_output *output = NULL;
    HEPCL_TRY(hepcl_chain_find_output(chain, *name, &output, err));
    *name = output->spec.name;
    for (*place = 0; *place < files->output_count && files->outputs[*place].name != *name;)
        ++*place;
    return HEPCL_OK;
}

/* The first output goes to standard output unless it, or that, is given another use. */
static hepcl_status choose_outputs(const run_options *options, run_files *files, hepcl_error *err)
{
    const hepcl_chain *chain = options->steps.chain;
    files->outputs[0].name = hepcl_chain_output_at(chain, 0)->spec.name;
    files->paths[files->output_count++] = options->first_output;
    bool is_stdout_taken = false;
    for (size_t i = 0; i < options->outputs.count; i++) {
        char *path = NULL;
        const char *name = cut_name(options->outputs.texts[i], &path);
        size_t place = 0;
        HEPCL_TRY(find_output(chain, files, &name, &place, err));
        if (files->paths[place]) return FAIL_USAGE("the output %s is given two files", name);
        if (!*path) return FAIL_USAGE("--output %s= names no file", name);
        files->output_count += place == files->output_count;
        files->outputs[place].name = name;
        files->paths[place] = path;
        output_target target;
        HEPCL_TRY(output_target_find(path, &target, err));
        is_stdout_taken |= target.descriptor == STDOUT_FILENO;
    }
    if (files->paths[0]) return HEPCL_OK;
    files->paths[0] = "-";
    if (!is_stdout_taken) return HEPCL_OK;
    files->output_count--;
    memmove(files->outputs, files->outputs + 1, files->output_count * sizeof *files->outputs);
    memmove((void *)files->paths, (void *)(files->paths + 1),
            files->output_count * sizeof *files->paths);
    return HEPCL_OK;
}

static hepcl_status choose_columns(const hepcl_chain *chain, char *text, run_files *files,
                                   hepcl_error *err)
{
    char *list = NULL;
    const char *name = cut_name(text, &list);
    size_t place = 0;
    HEPCL_TRY(find_output(chain, files, &name, &place, err));
    if (place == files->output_count)
        return FAIL_USAGE("--columns is for %s, which no --output names", name);
    const char **columns = calloc(strlen(list) + 2, sizeof *columns);
    if (!columns) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; list; i++) columns[i] = strsep(&list, ",");
    free((void *)files->outputs[place].columns);
    files->outputs[place].columns = columns;
    return HEPCL_OK;
}

static hepcl_status check_is_no_input(const run_options *options, const run_files *files,
                                      const char *path, hepcl_error *err)
{
    /* The chain knows the columns of its inputs only once it is compiled. */
    const hepcl_table_spec *declared =
        hepcl_settings_algorithm(hepcl_chain_step(options->steps.chain, 0)->settings)->inputs;
    for (size_t i = 0; i < files->input_count; i++)
        HEPCL_TRY(check_input_not_overwritten(&files->inputs[i], declared, NULL, path, err));
    HEPCL_TRY(check_not_overwritten(&options->chain_file, options->chain_file != NULL, path, err));
    HEPCL_TRY(check_not_overwritten(loaded_plugins.paths, loaded_plugins.count, path, err));
    return step_options_protect(&options->steps, path, err);
}

static hepcl_status check_outputs(const run_options *options, const run_files *files,
                                  hepcl_error *err)
{
    const char *names[MOST_OUTPUTS + 2], *paths[MOST_OUTPUTS + 2];
    size_t count = 0;
    for (; count < files->output_count; count++) {
        names[count] = count || files->outputs->name !=
                                    hepcl_chain_output_at(options->steps.chain, 0)->spec.name
                           ? files->outputs[count].name
                           : "-o";
        paths[count] = files->paths[count];
        HEPCL_TRY(check_table_file_name(paths[count], err));
    }
    HEPCL_TRY(check_tables_apart(names, paths, count, err));
    names[count] = "--stats";
    paths[count++] = options->stats;
    names[count] = "--trace";
    paths[count++] = options->trace;
    for (size_t i = 0; i < count; i++)
        if (paths[i]) HEPCL_TRY(check_is_no_input(options, files, paths[i], err));
    return check_outputs_apart(names, paths, count, err);
}

hepcl_status run_files_choose(const run_options *options, run_files *out, hepcl_error *err)
{
    HEPCL_TRY(choose_inputs(options, out, err));
    HEPCL_TRY(choose_outputs(options, out, err));
    for (size_t i = 0; i < options->columns.count; i++)
        HEPCL_TRY(choose_columns(options->steps.chain, options->columns.texts[i], out, err));
    return check_outputs(options, out, err);
}

void run_files_free(run_files *files)
{
    for (size_t i = 0; i < files->input_count; i++) free((void *)files->inputs[i].files);
    for (size_t i = 0; i < files->output_count; i++) free((void *)files->outputs[i].columns);
}
