/* Makes the chain "tracks" for some layers, without a device, and prints the keys of its last
   seeder. */
#include "training/starting_keys.h"

#include "algorithms/follow/records.h"
#include "base/checks.h"
#include "model/payloads.h"

#include <hepcl/follow.h>
#include <hepcl/tracks.h>
#include <hepcl/triplet.h>

#include <stdlib.h>

size_t count_seeding_barrels(const serial_layer *layers, size_t count)
{
    size_t barrels = 0;
    for (size_t i = 0; i < count; i++) barrels += layers[i].is_seeding && !layers[i].is_disc;
    return barrels;
}

/* A layer with one hit has no length, which the record does not allow. */
static track_layer row_of(const serial_layer *layer)
{
    return (track_layer){.volume = layer->volume_id,
                         .layer = layer->layer_id,
                         .is_disc = layer->is_disc,
                         .place = (float)layer->place,
                         .least = (float)layer->least,
                         .most = (float)fmax(layer->most, layer->least + 0.01),
                         .half_depth = (float)layer->half_depth,
                         .sigma_u = (float)layer->sigma_u,
                         .sigma_v = (float)layer->sigma_v,
                         .x_slant = (float)layer->x_slant,
                         .x_flat = (float)layer->x_flat,
                         .is_passive = layer->is_passive,
                         .is_seeding = layer->is_seeding};
}

static hepcl_status add_layers(hepcl_conditions *conditions, const serial_layer *layers,
                               size_t count, hepcl_error *err)
{
    track_layer *rows = calloc(count + 1, sizeof *rows);
    if (!rows) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < count; i++) rows[i] = row_of(&layers[i]);
    const hepcl_record_spec *record = &hepcl_follow()->records[TRACK_LAYERS];
    hepcl_payload *payload = NULL;
    hepcl_status status = payload_of_structs(record, rows, count, NULL, &payload, err);
    if (status == HEPCL_OK)
        status = hepcl_conditions_add(conditions, record->name, 0, HEPCL_UNTIL_NEXT, payload, err);
    hepcl_payload_release(payload);
    free(rows);
    return status;
}

static const hepcl_settings *last_triplet_settings(const hepcl_chain *chain)
{
    const hepcl_settings *found = NULL;
    const hepcl_step *step = NULL;
    for (size_t i = 0; (step = hepcl_chain_step(chain, i)); i++)
        if (hepcl_settings_algorithm(step->settings) == hepcl_triplet()) found = step->settings;
    return found;
}

/* Six digits are those of conditions.json, whose field and beam must not seem to differ. */
static void print_set_keys(FILE *file, const hepcl_settings *settings)
{
    const hepcl_key *key = NULL;
    for (size_t i = 0, printed = 0; (key = hepcl_settings_key(settings, i)); i++) {
        if (!hepcl_settings_is_set(settings, key->name)) continue;
        size_t count = 0;
        const double *values = hepcl_settings_get_list(settings, key->name, &count);
        fprintf(file, "%s\n  \"%s\": ", printed++ ? "," : "{", key->name);
        if (!key->list_width) fprintf(file, "%.6g", *values);
        /* The only list among them is that of the layers, which has pairs. */
        for (size_t k = 0; key->list_width && k < count; k += 2)
            fprintf(file, "%s[%g, %g]%s", k ? "" : "[", values[k], values[k + 1],
                    k + 2 < count ? ", " : "]");
    }
    fputs("\n}\n", file);
}

hepcl_status print_starting_keys(FILE *file, const serial_layer *layers, size_t count, double field,
                                 const double beam[2], hepcl_error *err)
{
    const hepcl_preset_value keys[] = {
        {"bFieldInZ", &field, 1}, {"beamPosX", &beam[0], 1}, {"beamPosY", &beam[1], 1}};
    hepcl_tracks_options options = {
        .size = sizeof options, .keys = keys, .key_count = HEPCL_LENGTH(keys)};
    hepcl_chain *chain = NULL;
    hepcl_status status = hepcl_conditions_create(&options.conditions, err);
    if (status == HEPCL_OK) status = add_layers(options.conditions, layers, count, err);
    if (status == HEPCL_OK) status = hepcl_tracks_chain(&options, &chain, err);
    if (status == HEPCL_OK) print_set_keys(file, last_triplet_settings(chain));
    hepcl_chain_release(chain);
    hepcl_conditions_release(options.conditions);
    return status;
}
