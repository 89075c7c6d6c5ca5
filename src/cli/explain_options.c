#include "cli/explain_options.h"

#include <inttypes.h>
#include <string.h>

const char explain_help[] =
    "usage: hepcl explain triplet|gbts HITS... [OPTION]...\n"
    "Tells which cut loses a track, with the value and the limit. Without --hits or --particle,\n"
    "ranks the cuts by the particles that they lose, of those that hepcl score counts.\n\n"
    "  --hits A,B,...       one track, by the names that its hits have in seeds; needs no truth\n"
    "  --particle ID        one particle\n"
    "  --event N            only this event\n"
    "  --json               print JSON, with every particle that is lost\n" TRUTH_HELP COUNTING_HELP
    "\nAs for the seeder: --preset, --config, --set, --strips, --conditions, --layers,\n"
    "--connections, --lut, --id-column, --device, --threads and --max-work.\n";

enum { HITS = FIRST_OWN_OPTION, PARTICLE, EVENT, MIN_LAYERS, JSON };

static hepcl_status parse_hits(char *text, explain_options *out, hepcl_error *err)
{
    for (const char *each = NULL; (each = strsep(&text, ", "));) {
        if (!*each) continue;
        if (out->hit_count == MOST_TRACK_HITS)
            return FAIL_USAGE("--hits names more than %d", MOST_TRACK_HITS);
        uint64_t *name = &out->hits[out->hit_count++];
        HEPCL_TRY(parse_count("hits", each, 0, UINT64_MAX, name, err));
        for (const uint64_t *other = out->hits; other < name; other++)
            if (*other == *name) return FAIL_USAGE("--hits names %" PRIu64 " twice", *name);
    }
    return out->hit_count ? HEPCL_OK : FAIL_USAGE("--hits names none");
}

static hepcl_status take_option(int code, const char *name, void *data, hepcl_error *err)
{
    explain_options *out = data;
    out->wants_json |= code == JSON;
    out->has_particle |= code == PARTICLE;
    out->has_event |= code == EVENT;
    switch (code) {
    case HITS: return parse_hits(optarg, out, err);
    case PARTICLE: return parse_count(name, optarg, 0, UINT64_MAX, &out->particle, err);
    case EVENT: return parse_count(name, optarg, 0, UINT64_MAX, &out->event, err);
    case MIN_LAYERS:
        return parse_count(name, optarg, 1, 1000, &out->truth.choice.least_layers, err);
    default: return take_truth_option(code, name, &out->truth, err);
    }
}

hepcl_status parse_explain_options(const run_command *command, int argc, char **argv,
                                   hepcl_settings *settings, explain_options *out, hepcl_error *err)
{
    static const struct option table[] = {
        SEEDING_OPTIONS,           TRUTH_OPTIONS,
        {"hits", 1, NULL, HITS},   {"particle", 1, NULL, PARTICLE},
        {"event", 1, NULL, EVENT}, {"min-layers", 1, NULL, MIN_LAYERS},
        {"json", 0, NULL, JSON},   {0}};
    *out =
        (explain_options){.truth.choice = {.least_pt = 1, .most_vertex_r = 1, .least_layers = 3}};
    const other_options others = {table, take_option, out};
    HEPCL_TRY(parse_run_options(command, &others, argc, argv, settings, &out->seeder, err));
    if (out->hit_count && out->has_particle)
        return FAIL_USAGE("give --hits or --particle, not both");
    out->seeder.volumes = out->truth.volumes;
    out->truth.files = out->seeder.files;
    out->truth.file_count = out->seeder.file_count;
    out->truth.id_column = out->seeder.id_column;
    return HEPCL_OK;
}
