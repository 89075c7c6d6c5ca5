/* Declares the chain "tracks" as a whole, from the declarations of its steps. */
#include "algorithms/follow/keys.h"
#include "algorithms/follow/records.h"
#include "base/column_specs.h"
#include "base/declarations.h"
#include "model/declare.h"

#include <hepcl/follow.h>
#include <hepcl/gbts.h>
#include <hepcl/tracks.h>
#include <hepcl/vertices.h>

#include <pthread.h>
#include <string.h>

enum { MOST_SEEDER_TABLES = 4, MOST_BEAM_KEYS = 4 };

static hepcl_key keys[1 + FOLLOW_KEYS + MOST_BEAM_KEYS] = {
    REAL_KEY("zRange", 200, LEAST, 1e6, "mm", "largest |z| of a collision")};
static hepcl_record_spec records[FOLLOW_RECORDS + MOST_SEEDER_TABLES];
static hepcl_table_spec outputs[HEPCL_MAX_TABLES];
static hepcl_algorithm declaration;

static hepcl_status refuse_processor(hepcl_setup *setup, const hepcl_settings *settings,
                                     void *state, hepcl_error *err)
{
    (void)setup, (void)settings, (void)state;
    return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "tracks is a chain; make it with hepcl_tracks_chain");
}

static void declare(void)
{
    const hepcl_algorithm *follower = hepcl_follow(), *seeder = hepcl_gbts(),
                          *finder = hepcl_vertices();
    size_t key_count = 1, record_count = 0;
    for (size_t i = 0; i < FOLLOW_KEYS; i++)
        if (strcmp(follow_keys[i].name, "pass") != 0) keys[key_count++] = follow_keys[i];
    for (size_t i = 0; i < finder->key_count && key_count < HEPCL_LENGTH(keys); i++)
        if (finder->keys[i].record && !declared_key(follower, finder->keys[i].name))
            keys[key_count++] = finder->keys[i];
    memcpy(outputs, follower->outputs, follower->output_count * sizeof *outputs);
    memcpy(outputs + follower->output_count, finder->outputs,
           finder->output_count * sizeof *outputs);
    for (size_t i = 0; i < FOLLOW_RECORDS; i++)
        if (strcmp(follow_records[i].name, DERIVED_KEYS) != 0)
            records[record_count++] = follow_records[i];
    for (size_t i = 0; i < seeder->record_count && record_count < HEPCL_LENGTH(records); i++)
        if (!record_has_keys(&seeder->records[i])) records[record_count++] = seeder->records[i];
    declaration = (hepcl_algorithm){
        .size = sizeof declaration,
        .name = "tracks",
        .keys = keys,
        .key_count = key_count,
        .presets = follower->presets,
        .preset_count = follower->preset_count,
        .inputs = follower->inputs,
        .input_count = 1,
        .outputs = outputs,
        .output_count = follower->output_count + finder->output_count,
        .records = records,
        .record_count = record_count,
        .configure = refuse_processor,
        .enqueue = follower->enqueue,
        .summary = "find the tracks among hits, and fit them",
        .help = "Hits have x, y and z in mm, and either volume_id and layer_id, or geometry_id.\n"
                "The detector comes from the preset trackml, or from hepcl train-tracks.\n"
                "The steps are seeds1, follow1, seeds2 and so on, and then vertices. Beside the "
                "keys below,\nthose of gbts, triplet and vertices may be set. The seeders' and "
                "minScore are otherwise\nderived for each pass.\n",
        .shortcuts = follower->shortcuts,
        .shortcut_count = follower->shortcut_count};
}

const hepcl_algorithm *hepcl_tracks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, declare);
    return &declaration;
}
