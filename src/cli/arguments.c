/* Parses the options of the commands that have a table for getopt_long. */
#include "cli/cli.h"

hepcl_status next_option(int argc, char **argv, const struct option *options, int *code,
                         const char **name, hepcl_error *err)
{
    *code = getopt_long(argc, argv, ":ho:", options, NULL);
    if (*code == ':') return FAIL_USAGE("%s needs a value", argv[optind - 1]);
    if (*code == -1) return HEPCL_OK;
    for (; options->name; options++)
        if (options->val == *code) {
            *name = options->name;
            return HEPCL_OK;
        }
    const int letter = *code == '?' ? optopt : *code;
    if (letter > ' ' && letter < 127) return FAIL_USAGE("unknown option -%c", letter);
    return FAIL_USAGE("unknown option %s", argv[optind - 1]);
}
