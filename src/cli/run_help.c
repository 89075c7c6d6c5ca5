/* Prints the help of hepcl run, and that of an algorithm from its declaration. */
#include "base/declarations.h"
#include "cli/run_options.h"
#include "model/table_match.h"

#include <ctype.h>

static const char chain_introduction[] =
    "usage: hepcl run CHAIN.json INPUT... [--plugin LIBRARY]... [OPTION]...\n"
    "Runs a chain of algorithms, whose tables stay on the device between its steps. INPUT are "
    "files\n"
    "of CSV or HDF5 for the chain's first input; - is standard input. A chain's file is like "
    "this:\n\n"
    "{\"steps\": [{\"name\": STEP, \"algorithm\": NAME, \"preset\": NAME, \"settings\": {KEY: "
    "VALUE},\n"
    "\"conditions\": DIR, \"inputs\": {INPUT: SOURCE}}, ...], \"outputs\": {NAME: STEP.OUTPUT}}\n\n"
    "A step needs only its algorithm. A SOURCE is STEP.OUTPUT, or else names an input of the "
    "chain.\n";

static void print_introduction(const hepcl_algorithm *algorithm)
{
    printf("usage: hepcl %s ", algorithm->name);
    for (const char *letter = algorithm->inputs->name; *letter; letter++)
        putchar(toupper((unsigned char)*letter));
    fputs("...", stdout);
    for (size_t i = 1; i < algorithm->input_count && !is_optional_input(algorithm, i); i++)
        printf(" --input %s=FILE", algorithm->inputs[i].name);
    const hepcl_shortcut *shortcut = shortcut_for_conditions(algorithm);
    if (shortcut) printf(" --%s FILE", shortcut->option);
    else if (requires_records(algorithm)) fputs(" --conditions DIR", stdout);
    puts(" [OPTION]...");
    const hepcl_algorithm full = full_declaration(algorithm);
    if (full.summary && *full.summary)
        printf("%c%s.\n", toupper((unsigned char)*full.summary), full.summary + 1);
    printf("Its inputs are files of CSV or HDF5; - is standard input.\n%s",
           full.help ? full.help : "");
}

/* Ends the line of a key or column with its unit, and puts its meaning below. */
static void print_unit_and_meaning(const char *unit, const char *meaning)
{
    if (unit && *unit) printf(" %s", unit);
    putchar('\n');
    if (meaning && *meaning) printf("      %s\n", meaning);
}

static void print_key(const hepcl_key *key)
{
    printf("  %s = ", key->name);
    if (key->fallback) {
        fputs(key->fallback, stdout);
    } else if (key->list_width) {
        putchar('[');
        for (size_t i = 0; i < key->initial_count; i++)
            printf("%s%.7g", i ? ", " : "", key->initial_list[i]);
        putchar(']');
    } else if (key->type == HEPCL_KEY_FLAG) {
        fputs(key->initial != 0 ? "true" : "false", stdout);
    } else {
        printf("%.7g", key->initial);
    }
    if (key->mode) printf(" (with %s, %.7g)", key->mode, key->mode_initial);
    print_unit_and_meaning(key->unit, key->meaning);
}

static void print_columns(const char *kind, const hepcl_table_spec *table)
{
    printf("\nColumns of the %s %s:\n", kind, table->name);
    for (const hepcl_column_spec *column = table->columns;
         column < table->columns + table->column_count; column++) {
        printf("  %s%s", column->name, has_numbered_values(table, column) ? "0, ..." : "");
        if (column->presence != HEPCL_REQUIRED)
            printf(" (%s)", column->presence == HEPCL_OPTIONAL ? "optional" : "with some settings");
        if (column->unit && *column->unit) fputs(" in", stdout);
        print_unit_and_meaning(column->unit, column->meaning);
    }
}

hepcl_status print_run_help(const hepcl_algorithm *algorithm, command_line *line)
{
    line->introduction = algorithm ? "" : chain_introduction;
    if (!algorithm) return print_help(line);
    print_introduction(algorithm);
    print_help(line);
    for (size_t i = 0; i < algorithm->input_count; i++)
        print_columns(key_of_input(algorithm, i)        ? "optional input"
                      : is_optional_input(algorithm, i) ? "optional input, for a step of a chain,"
                                                        : "input",
                      &algorithm->inputs[i]);
    for (const hepcl_table_spec *table = algorithm->outputs;
         table < algorithm->outputs + algorithm->output_count; table++)
        print_columns("output", table);
    for (size_t i = 0; i < algorithm->record_count; i++)
        printf("%s %s%s", i ? "," : "\nRecords of conditions:", algorithm->records[i].name,
               i + 1 < algorithm->record_count ? "" : "\n");
    if (algorithm->preset_count) fputs("\nPresets:", stdout);
    for (size_t i = 0; i < algorithm->preset_count; i++)
        printf(" %s%s", algorithm->presets[i].name, i + 1 < algorithm->preset_count ? "" : "\n");
    if (algorithm->key_count) puts("\nKeys, with their defaults:");
    for (size_t i = 0; i < algorithm->key_count; i++) print_key(&algorithm->keys[i]);
    return HEPCL_OK;
}
