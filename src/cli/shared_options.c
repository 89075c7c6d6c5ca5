/* The options that several commands have, so that each is spelt and described in one way. */
#include "cli/options.h"

#include "cli/cli.h"
#include "model/column_mapping.h"

#include <stdio.h>
#include <string.h>

option_row event_column_option(const char **name)
{
    return (option_row){"event-column", "NAME",
                        "the column that numbers the events, or none (one with a usual name)",
                        TO_TEXT(name)};
}

static hepcl_status append_pairs(const option_row *row, char *text, hepcl_error *err)
{
    static char pairs[1 << 13];
    const size_t used = *row->to.text ? strlen(pairs) : 0, room = sizeof pairs - used;
    if ((size_t)snprintf(pairs + used, room, "%s%s", used ? "," : "", text) >= room)
        return FAIL_USAGE("--rename is past the limit of %zu bytes", sizeof pairs - 1);
    *row->to.text = pairs;
    return mapping_check(pairs, NULL, err);
}

option_row rename_option(const char **pairs)
{
    return (option_row){"rename", "OLD=NEW,...",
                        "read the input's columns under other names; may be repeated",
                        .parse = append_pairs, .to.text = pairs};
}

static hepcl_status store_units(const option_row *row, char *text, hepcl_error *err)
{
    *row->to.text = text;
    return mapping_check(NULL, text, err);
}

option_row units_option(const char **unit)
{
    return (option_row){"units", "um|mm|cm|m", "of the input's lengths; results are in mm (mm)",
                        .parse = store_units, .to.text = unit};
}

static hepcl_status store_volumes(const option_row *row, char *text, hepcl_error *err)
{
    return parse_volumes(text, row->to.data, err);
}

option_row volumes_option(volume_list *volumes)
{
    return (option_row){"volumes", "7,8:2,8:4",
                        "use only the hits of these volumes, or of single layers as VOLUME:LAYER",
                        TO_FUNCTION(store_volumes, volumes)};
}

option_row device_option(const char **spec)
{
    return (option_row){"device", "SPEC",
                        "gpu, cpu, an index or part of a name ($HEPCL_DEVICE, else the best)",
                        TO_TEXT(spec)};
}

option_row max_rows_option(uint64_t *rows)
{
    return (option_row){"max-rows", "N", "limit on the rows of an event (16e6)",
                        TO_COUNT(rows, 1, UINT64_MAX)};
}

option_row max_work_option(uint64_t *steps)
{
    return (option_row){"max-work", "N", "limit on the steps of an event (4e9)",
                        TO_COUNT(steps, 1, UINT64_MAX)};
}

option_row id_column_option(const char **name)
{
    return (option_row){"id-column", "NAME",
                        "name hits by this input column, not by their row in the event",
                        TO_TEXT(name)};
}

option_row threads_option(uint64_t *threads)
{
    return (option_row){"threads", "N",
                        "the most cores for files and a CPU device (those of the affinity mask)",
                        TO_COUNT(threads, 1, 1000000)};
}

option_row json_option(bool *wants_json)
{
    return (option_row){"json", NULL, "print JSON, not a table", TO_FLAG(wants_json)};
}

option_row folder_option(const char **folder)
{
    return (option_row){"output", "DIR", "the folder, which is made if need be", TO_TEXT(folder),
                        .letter = 'o'};
}

option_row under_heading(const char *heading, option_row row)
{
    row.heading = heading;
    return row;
}
