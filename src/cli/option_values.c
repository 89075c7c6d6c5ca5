/* Turns the text of an option into a number, a size or a list, and stores it where its row says. */
#include "cli/cli.h"
#include "model/volumes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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

/* Reads VOLUME or VOLUME:LAYER, and cuts the text at its colon. */
static hepcl_status parse_volume(char *text, uint32_t *out, hepcl_error *err)
{
    const char *volume_text = strsep(&text, ":");
    uint64_t volume = 0, layer = 0;
    HEPCL_TRY(parse_count(text ? "volumes VOLUME:LAYER" : "volumes", volume_text, 0,
                          text ? MOST_VOLUME_OF_A_LAYER : MOST_CHOSEN_VOLUME, &volume, err));
    if (text) HEPCL_TRY(parse_count("volumes VOLUME:LAYER", text, 0, UINT16_MAX, &layer, err));
    *out = text ? HEPCL_LAYER(volume, layer) : (uint32_t)volume;
    return HEPCL_OK;
}

hepcl_status parse_volumes(const char *text, volume_list *out, hepcl_error *err)
{
    do {
        const size_t length = strcspn(text, ",");
        char *entry = strndup(text, length);
        uint32_t volume = 0;
        const hepcl_status status = entry ? parse_volume(entry, &volume, err) : FAIL_MEMORY();
        free(entry);
        HEPCL_TRY(status);
        if (out->count == MAX_VOLUMES)
            return FAIL_USAGE("--volumes takes at most %d volumes and layers", MAX_VOLUMES);
        out->at[out->count++] = volume;
        text += length;
    } while (*text++);
    return HEPCL_OK;
}

hepcl_status store_flag(const option_row *row, char *text, hepcl_error *err)
{
    (void)text, (void)err;
    *row->to.flag = true;
    return HEPCL_OK;
}

hepcl_status store_text(const option_row *row, char *text, hepcl_error *err)
{
    (void)err;
    *row->to.text = text;
    return HEPCL_OK;
}

hepcl_status store_count(const option_row *row, char *text, hepcl_error *err)
{
    return parse_count(row->name, text, row->least_count, row->most_count, row->to.count, err);
}

hepcl_status store_size(const option_row *row, char *text, hepcl_error *err)
{
    return parse_size(row->name, text, row->to.count, err);
}

hepcl_status store_real(const option_row *row, char *text, hepcl_error *err)
{
    return parse_real(row->name, text, row->least_real, row->most_real, row->to.real, err);
}
