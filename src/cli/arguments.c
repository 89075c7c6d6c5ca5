#include "cli/cli.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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
