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

hepcl_status parse_count(const char *option, const char *text, uint64_t least, uint64_t most,
                         uint64_t *out, hepcl_error *err)
{
    char *end = NULL;
    const long double value = strtold(text, &end);
    if (end == text || *end || value != floorl(value) || value < least || value > most)
        return FAIL_USAGE("--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                          option, least, most, text);
    *out = (uint64_t)value;
    return HEPCL_OK;
}

hepcl_status parse_size(const char *option, const char *text, uint64_t *out, hepcl_error *err)
{
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"", 1},       {"B", 1},        {"K", 0x1p10},   {"KiB", 0x1p10}, {"KB", 1e3},
                 {"M", 0x1p20}, {"MiB", 0x1p20}, {"MB", 1e6},     {"G", 0x1p30},   {"GiB", 0x1p30},
                 {"GB", 1e9},   {"T", 0x1p40},   {"TiB", 0x1p40}, {"TB", 1e12}};
    char *end = NULL;
    const double value = strtod(text, &end);
    for (size_t i = 0; i < HEPCL_LENGTH(units); i++) {
        const double bytes = value * units[i].bytes;
        if (!strcasecmp(end + (*end == ' '), units[i].name) && bytes >= 1 && bytes < 0x1p63) {
            *out = (uint64_t)bytes;
            return HEPCL_OK;
        }
    }
    return FAIL_USAGE("--%s takes a size such as 500M or 2GiB, not '%s'", option, text);
}

hepcl_status parse_real(const char *option, const char *text, double least, double most,
                        double *out, hepcl_error *err)
{
    char *end = NULL;
    *out = strtod(text, &end);
    if (end != text && !*end && *out >= least && *out <= most) return HEPCL_OK;
    return FAIL_USAGE("--%s takes a number from %g to %g, not '%s'", option, least, most, text);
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

hepcl_status parse_volumes(const char *text, volume_list *out, hepcl_error *err)
{
    do {
        const size_t length = strcspn(text, ",");
        char *entry = strndup(text, length);
        uint64_t volume = 0;
        const hepcl_status status =
            entry ? parse_count("volumes", entry, 0, UINT32_MAX, &volume, err) : FAIL_MEMORY();
        free(entry);
        HEPCL_TRY(status);
        if (out->count == MAX_VOLUMES)
            return FAIL_USAGE("--volumes takes at most %d volumes", MAX_VOLUMES);
        out->at[out->count++] = (uint32_t)volume;
        text += length;
    } while (*text++);
    return HEPCL_OK;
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
