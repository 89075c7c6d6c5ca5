/* Builds the JSON of the trained keys, and of the report on a training. */
#include "training/track_tables.h"

#include "base/json_file.h"

/* Null, which becomes JSON's null, for NaN. */
static json_t *number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : NULL;
}

json_t *trained_keys_json(const track_tables *tables)
{
    const serial_detector *detector = &tables->fit.detector;
    const serial_field *field = &detector->field;
    const particle_choice *choice = &tables->sample.choice;
    json_t *keys =
        json_pack("{sf sf sf sf sf}", "bFieldInZ", serial_field_at(field, (vector){0}).bz,
                  "energyLoss", detector->energy_loss, "lossSpread", detector->loss_spread,
                  "fieldCentreX", field->centre.x, "fieldCentreY", field->centre.y);
    if (choice->beam_x == 0 && choice->beam_y == 0) return keys;
    if (!json_object_update_new(
            keys, json_pack("{sf sf}", "beamPosX", choice->beam_x, "beamPosY", choice->beam_y)))
        return keys;
    json_decref(keys);
    return NULL;
}

static json_t *field_json(const track_fit *fit)
{
    const bool has_map = fit->detector.field.map;
    if (!has_map || fit->is_field_given)
        return json_pack("{ss sb}", "shape", has_map ? "map" : "uniform", "given",
                         fit->is_field_given);
    json_t *terms = json_array();
    for (size_t i = 0; i < SOLENOID_TERMS; i++)
        append_or_drop(&terms, json_real(fit->magnet.terms[i]));
    return json_pack("{ss sb sf so}", "shape", "solenoid", "given", false, "length",
                     fit->magnet.length, "terms", terms);
}

static json_t *layer_json(const serial_layer *layer, const layer_notes *notes)
{
    return json_pack("{sI sI ss sf sI sf sf sf sf so? so?}", "volume_id",
                     (json_int_t)layer->volume_id, "layer_id", (json_int_t)layer->layer_id, "type",
                     kind_of_layer(layer), "ref_coord", layer->place, "hits",
                     (json_int_t)notes->hits, "sigma_u", layer->sigma_u, "sigma_v", layer->sigma_v,
                     "x_slant", layer->x_slant, "x_flat", layer->x_flat, "pull_u",
                     number_or_null(notes->widths.u), "pull_v", number_or_null(notes->widths.v));
}

json_t *track_report_json(const track_tables *tables)
{
    const track_fit *fit = &tables->fit;
    json_t *layers = json_array();
    for (size_t i = 0; i < fit->detector.layer_count; i++)
        append_or_drop(&layers, layer_json(&fit->detector.layers[i], &fit->notes[i]));
    return json_pack("{sI sI sI so? so? sf so so so}", "particles", (json_int_t)fit->track_count,
                     "hits", (json_int_t)fit->hit_count, "lent_hits", (json_int_t)lent_hits_of(fit),
                     "pull_u", number_or_null(tables->pulls.widths.u), "pull_v",
                     number_or_null(tables->pulls.widths.v), "outliers", tables->pulls.outliers,
                     "keys", trained_keys_json(tables), "field", field_json(fit), "layers", layers);
}

const char *kind_of_layer(const serial_layer *layer)
{
    return layer->is_passive ? "pipe" : layer->is_disc ? "endcap" : "barrel";
}

size_t lent_hits_of(const track_fit *fit)
{
    size_t lent = fit->hit_count;
    for (size_t i = 0; i < fit->track_count; i++) lent -= fit->tracks[i].particle->hit_count;
    return lent;
}
