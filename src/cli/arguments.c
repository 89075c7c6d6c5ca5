#include "cli/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

hepcl_status parse_tolerance(const char *text, double *absolute, double *relative, hepcl_error *err)
{
    *absolute = *relative = 0;
    for (const char *part = text;; part++) {
        char *end = NULL;
        const double value = strtod(part, &end);
        if (end == part || !(value >= 0)) break;
        if (*end == '%') *relative += value / 100;
        else *absolute += value;
        part = end + (*end == '%');
        if (!*part) return HEPCL_OK;
        if (*part != '+') break;
    }
    return FAIL_USAGE("--tolerance takes a value such as 0.01, 0.1%% or 0.01+0.1%%, not '%s'",
                      text);
}

hepcl_status make_folder(const char *folder, hepcl_error *err)
{
    char *path = strdup(folder);
    if (!path) return FAIL_MEMORY();
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    free(path);
    if (!mkdir(folder, 0777) || errno == EEXIST) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: cannot make the folder: %s", folder,
                      strerror(errno));
}
