#include "analysis/gbts_tables.h"
#include "cli/calendar.h"

#include <inttypes.h>

#define IDS(payload, name) \
    ((const uint32_t *)hepcl_table_find(hepcl_payload_table(payload), name)->data)
#define ROWS(payload) hepcl_table_rows(hepcl_payload_table(payload))

static bool has_id(const uint32_t *ids, size_t count, uint32_t id)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i] == id) return true;
    return false;
}

static bool is_in_use(const hepcl_settings *settings, uint32_t id)
{
    size_t count = 0;
    const double *strips = hepcl_settings_get_list(settings, "stripVolumes", &count);
    const uint32_t volume = id / 1000;
    bool is_strip = false;
    for (size_t i = 0; i < count; i++) is_strip |= strips[i] == volume;
    return is_strip == (hepcl_settings_get(settings, "lrtMode") != 0);
}

static void warn_of_skipped_connections(const hepcl_settings *settings, const hepcl_payload *layers,
                                        const hepcl_payload *connections)
{
    size_t usable = 0, skipped = 0;
    uint32_t example = 0;
    for (size_t row = 0; row < ROWS(connections); row++) {
        const uint32_t outer = IDS(connections, "src")[row], inner = IDS(connections, "dst")[row];
        if (!is_in_use(settings, outer) || !is_in_use(settings, inner)) continue;
        const uint32_t doubted =
            has_id(IDS(layers, "gbts_id"), ROWS(layers), outer) ? inner : outer;
        if (has_id(IDS(layers, "gbts_id"), ROWS(layers), doubted)) usable++;
        else if (!skipped++) example = doubted;
    }
    if (skipped)
        say("hepcl: warning: %s: %zu connection%s skipped, for naming a layer such as %" PRIu32
            " that %s lacks",
            hepcl_payload_origin(connections), skipped, plural(skipped), example,
            hepcl_payload_origin(layers));
    else if (!usable)
        say("hepcl: warning: %s: with this lrtMode and these stripVolumes, no connection is in use",
            hepcl_payload_origin(connections));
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

static void warn_of_unused_widths(const calendar *conditions, const hepcl_settings *settings)
{
    hepcl_payload *widths = NULL;
    if (conditions->conditions)
        hepcl_conditions_find(conditions->conditions, "clusterWidths", UINT64_MAX, &widths, NULL);
    if (widths && hepcl_settings_get(settings, "useMl") == 0)
        say("hepcl: warning: %s has no effect without useMl", hepcl_payload_origin(widths));
    hepcl_payload_release(widths);
}

/* Hits of other volumes take no part, so they need not go to the device. */
static hepcl_status prepare(run_options *options, const calendar *conditions,
                            const hepcl_settings *settings, hepcl_error *err)
{
    volume_list volumes = {0};
    bool fits = true;
    hepcl_identity seen[2] = {0};
    for (size_t i = 0; !i || i < options->folder_count; i++) {
        const uint64_t key = options->folder_count ? options->folders[i].since : 0;
        hepcl_payload *layers = NULL, *connections = NULL;
        hepcl_status status =
            gbts_table_at(conditions->conditions, key, settings, "layers", &layers, err);
        if (status == HEPCL_OK)
            status = gbts_table_at(conditions->conditions, key, settings, "connections",
                                   &connections, err);
        if (status == HEPCL_OK && !(same_identity(seen[0], hepcl_payload_identity(layers)) &&
                                    same_identity(seen[1], hepcl_payload_identity(connections)))) {
            warn_of_skipped_connections(settings, layers, connections);
            fits &= add_volumes(layers, &volumes);
            seen[0] = hepcl_payload_identity(layers);
            seen[1] = hepcl_payload_identity(connections);
        }
        hepcl_payload_release(layers);
        hepcl_payload_release(connections);
        HEPCL_TRY(status);
    }
    if (fits && !options->volumes.count) options->volumes = volumes;
    warn_of_unused_widths(conditions, settings);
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
