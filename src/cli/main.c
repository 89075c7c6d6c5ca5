/* The program's entry: loads the plugins, finds the subcommand, and turns its status into an exit.
 */
#include "base/declarations.h"
#include "cli/cli.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
    const char *name, *summary;
    hepcl_status (*run)(int argc, char **argv, hepcl_error *err);
} commands[] = {
    {"tracks", "find the tracks among hits, and fit them", command_tracks},
    {"devices", "list the OpenCL devices", command_devices},
    {"run", "run a chain of algorithms", command_run},
    {"convert", "join files, and convert between CSV and HDF5", command_convert},
    {"train-tracks", "make the tables for finding tracks in a detector", command_train_tracks},
    {"train-gbts", "make the tables of gbts for a detector", command_train_gbts},
    {"train-beamspot", "measure the beam spot of each run from its tracks", command_train_beamspot},
    {"score", "rate seeds, tracks or vertices against truth", command_score},
    {"explain", "tell which cuts lose a track, or the most particles", command_explain},
    {"compare", "tell how two files of results differ", command_compare},
    {"simulate", "write simulated events with their truth", command_simulate},
    {"compile", "fill the cache of compiled kernels ahead of the first run", command_compile},
    {"tune-device", "find and store the fastest launch sizes for a device", command_tune_device},
    {"selftest", "check that a device gives the right bytes", command_selftest},
};

bool files_differ;
struct plugin_paths loaded_plugins;

static void print_usage(FILE *stream)
{
    fputs("usage: hepcl COMMAND [OPTION]...\n"
          "LHC reconstruction algorithms on any OpenCL device.\n\n",
          stream);
    const hepcl_algorithm *algorithm = NULL;
    for (size_t i = 0; (algorithm = hepcl_catalog_at(i)); i++) {
        const char *summary = full_declaration(algorithm).summary;
        fprintf(stream, "  %-14s  %s\n", algorithm->name, summary ? summary : "run this algorithm");
    }
    for (size_t i = 0; i < HEPCL_LENGTH(commands); i++)
        fprintf(stream, "  %-14s  %s\n", commands[i].name, commands[i].summary);
    fputs(
        "\n'hepcl COMMAND --help' describes a command, and 'hepcl --version' prints the version.\n"
        "With --plugin LIBRARY, the algorithms of a shared library are commands and steps too.\n",
        stream);
}

static int exit_status(hepcl_status status)
{
    switch (status) {
    case HEPCL_OK: return 0;
    case HEPCL_E_ARGUMENT: return 2;
    case HEPCL_E_DEVICE:
    case HEPCL_E_LOST:
    case HEPCL_E_MEMORY: return 4;
    case HEPCL_E_OUTPUT: return 5;
    default: return 3;
    }
}

/* Keeps freed memory for the next event, which would otherwise get new pages from the kernel, which
 * takes longer than filling them. */
static void keep_freed_memory(void)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 1 << 25);
    mallopt(M_TRIM_THRESHOLD, 1 << 26);
#endif
}

static const struct command *command_named(const char *name)
{
    for (size_t i = 0; i < HEPCL_LENGTH(commands); i++)
        if (!strcmp(name, commands[i].name)) return &commands[i];
    return NULL;
}

static hepcl_status load_plugin(const char *path, hepcl_error *err)
{
    if (!path || !*path) return FAIL_USAGE("--plugin needs a value");
    if (loaded_plugins.count == MOST_PLUGINS)
        return FAIL_USAGE("there may be at most %d plugins", MOST_PLUGINS);
    loaded_plugins.paths[loaded_plugins.count++] = path;
    size_t first = 0, count = 0;
    HEPCL_TRY(hepcl_catalog_load(path, &first, &count, err));
    for (size_t i = first; i < first + count; i++)
        if (command_named(hepcl_catalog_at(i)->name))
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "the plugin %s: a command is already named %s",
                              path, hepcl_catalog_at(i)->name);
    return HEPCL_OK;
}

/* Takes each --plugin out of the arguments. Plugins decide which commands and options there are, so
   they are loaded before anything else is parsed. */
static hepcl_status load_plugins(int *argc, char **argv, hepcl_error *err)
{
    static const char option[] = "--plugin=";
    int kept = 1;
    bool has_options = true;
    for (int i = 1; i < *argc; i++) {
        has_options &= strcmp(argv[i], "--") != 0;
        if (has_options && !strcmp(argv[i], "--plugin")) HEPCL_TRY(load_plugin(argv[++i], err));
        else if (has_options && !strncmp(argv[i], option, strlen(option)))
            HEPCL_TRY(load_plugin(argv[i] + strlen(option), err));
        else argv[kept++] = argv[i];
    }
    argv[ *argc = kept] = NULL;
    return HEPCL_OK;
}

/* *name becomes that of the command, if there is one. */
static hepcl_status dispatch(int argc, char **argv, const char **name, hepcl_error *err)
{
    const struct command *command = command_named(argv[0]);
    const hepcl_algorithm *algorithm = NULL;
    if (command || hepcl_catalog_find(argv[0], &algorithm, NULL) == HEPCL_OK) {
        *name = argv[0];
        return command ? command->run(argc, argv, err)
                       : command_algorithm(algorithm, argc, argv, err);
    }
    if (!strcmp(argv[0], "--version")) printf("hepcl %s\n", hepcl_version());
    else if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help"))
        print_usage(stdout);
    else return FAIL_USAGE("unknown command '%s'", argv[0]);
    return HEPCL_OK;
}

int main(int argc, char **argv)
{
    keep_freed_memory();
    hepcl_error err;
    const char *command = "";
    hepcl_status status = load_plugins(&argc, argv, &err);
    if (status == HEPCL_OK && argc < 2) {
        print_usage(stderr);
        return exit_status(HEPCL_E_ARGUMENT);
    }
    if (status == HEPCL_OK) status = dispatch(argc - 1, argv + 1, &command, &err);
    if (status == HEPCL_OK && (fflush(stdout) || ferror(stdout)))
        status = HEPCL_FAIL(&err, HEPCL_E_OUTPUT, "standard output: cannot write");
    if (status != HEPCL_OK) say("hepcl: error: %s", err.message);
    if (status == HEPCL_E_ARGUMENT) say("Try 'hepcl %s%s--help'.", command, *command ? " " : "");
    if (status != HEPCL_OK) pass_on_interrupt();
    /* HDF5's exit handler crashes on a file that it could not close. */
    if (status == HEPCL_E_OUTPUT) _Exit(exit_status(status));
    return status == HEPCL_OK && files_differ ? 1 : exit_status(status);
}
