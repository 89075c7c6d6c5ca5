#include "cli/calendar.h"

#define IDS(payload, name) \
    ((const uint32_t *)hepcl_table_find(hepcl_payload_table(payload), name)->data)
#define ROWS(payload) hepcl_table_rows(hepcl_payload_table(payload))

static bool has_id(const uint32_t *ids, size_t count, uint32_t id)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i] == id) return true;
    return false;
}

/* Returns false if there are too many. */
static bool add_volumes(const hepcl_payload *layers, volume_list *volumes)
{
    for (size_t row = 0; row < ROWS(layers); row++) {
        if (has_id(volumes->at, volumes->count, IDS(layers, "volume_id")[row])) continue;
        if (volumes->count == MAX_VOLUMES) return false;
        volumes->at[volumes->count++] = IDS(layers, "volume_id")[row];
    }
    return true;
}

/* Hits of other volumes take no part, so they need not go to the device. */
static hepcl_status prepare(run_options *options, const calendar *conditions,
                            const hepcl_settings *settings, hepcl_error *err)
{
    volume_list volumes = {0};
    bool fits = true;
    for (size_t i = 0; !i || i < options->folder_count; i++) {
        const uint64_t key = options->folder_count ? options->folders[i].since : 0;
        hepcl_payload *layers = NULL, *connections = NULL;
        hepcl_status status =
            gbts_table_at(conditions->conditions, key, settings, "layers", &layers, err);
        if (status == HEPCL_OK)
            status = gbts_table_at(conditions->conditions, key, settings, "connections",
                                   &connections, err);
        if (status == HEPCL_OK) fits &= add_volumes(layers, &volumes);
        hepcl_payload_release(layers);
        hepcl_payload_release(connections);
        HEPCL_TRY(status);
    }
    if (fits && !options->volumes.count) options->volumes = volumes;
    return HEPCL_OK;
}

run_command gbts_command(void)
{
    return (run_command){
        .algorithm = hepcl_gbts(),
        .introduction =
            "usage: hepcl gbts HITS... [OPTION]...\n"
            "Finds track seeds as ATLAS's graph-based seeder does. HITS are files of CSV or HDF5,\n"
            "with x, y and z in mm, and volume_id and layer_id or geometry_id; - is standard "
            "input.\n"
            "The detector comes from --preset trackml, --conditions or the first two options.\n\n"
            "  --layers CSV         the detector's layers\n"
            "  --connections TXT    which layers follow each other, in the form of Acts and "
            "Athena\n"
            "  --lut TXT            the table of cluster widths, for useMl\n" SEEDER_HELP,
        .takes_tables = true,
        .prepare = prepare,
        .bad_row = "row",
        .fate = "left out",
    };
}

hepcl_status command_gbts(int argc, char **argv, hepcl_error *err)
{
    const run_command command = gbts_command();
    return run_algorithm(&command, argc, argv, err);
}
