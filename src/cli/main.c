#include "cli/cli.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
    const char *name, *summary;
    hepcl_status (*run)(int argc, char **argv, hepcl_error *err);
} commands[] = {
    {"devices", "list the OpenCL devices", command_devices},
    {"triplet", "find track seeds as Acts' triplet seeder does", command_triplet},
    {"gbts", "find track seeds as ATLAS's graph-based seeder does", command_gbts},
    {"mahi", "fit calorimeter pulses as CMS's MAHI does", command_mahi},
    {"convert", "join files, and convert between CSV and HDF5", command_convert},
    {"train-gbts", "make the tables of gbts for a detector", command_train_gbts},
    {"score", "rate seeds against truth", command_score},
    {"explain", "tell which cuts lose a track, or the most particles", command_explain},
    {"compare", "tell how two files of results differ", command_compare},
    {"simulate", "write simulated events with their truth", command_simulate},
    {"selftest", "check that a device gives the right bytes", command_selftest},
};

bool files_differ;

static void print_usage(FILE *stream)
{
    fputs("usage: hepcl COMMAND [OPTION]...\n"
          "LHC reconstruction algorithms on any OpenCL device.\n\n",
          stream);
    for (size_t i = 0; i < HEPCL_LENGTH(commands); i++)
        fprintf(stream, "  %-12s%s\n", commands[i].name, commands[i].summary);
    fputs(
        "\n'hepcl COMMAND --help' describes a command, and 'hepcl --version' prints the version.\n",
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

/* Else each event would get new pages from the kernel, which takes longer than filling them. */
static void keep_freed_memory(void)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 1 << 25);
    mallopt(M_TRIM_THRESHOLD, 1 << 26);
#endif
}

static hepcl_status dispatch(int argc, char **argv, const char **command, hepcl_error *err)
{
    for (size_t i = 0; i < HEPCL_LENGTH(commands); i++)
        if (!strcmp(argv[0], commands[i].name)) {
            *command = argv[0];
            return commands[i].run(argc, argv, err);
        }
    if (!strcmp(argv[0], "--version")) printf("hepcl %s\n", hepcl_version());
    else if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help"))
        print_usage(stdout);
    else return FAIL_USAGE("unknown command '%s'", argv[0]);
    return HEPCL_OK;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return exit_status(HEPCL_E_ARGUMENT);
    }
    keep_freed_memory();
    hepcl_error err;
    const char *command = "";
    hepcl_status status = dispatch(argc - 1, argv + 1, &command, &err);
    if (status == HEPCL_OK && (fflush(stdout) || ferror(stdout)))
        status = HEPCL_FAIL(&err, HEPCL_E_OUTPUT, "standard output: cannot write");
    if (status != HEPCL_OK) say("hepcl: error: %s", err.message);
    if (status == HEPCL_E_ARGUMENT) say("Try 'hepcl %s%s--help'.", command, *command ? " " : "");
    if (status != HEPCL_OK) pass_on_interrupt();
    /* HDF5's exit handler crashes on a file that it could not close. */
    if (status == HEPCL_E_OUTPUT) _Exit(exit_status(status));
    return status == HEPCL_OK && files_differ ? 1 : exit_status(status);
}
