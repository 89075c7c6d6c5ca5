/* Builds the JSON of a score. Jansson makes no real of NaN or infinity, so those become null. */
#include "validation/score_json.h"

#include "base/json_file.h"
#include "validation/track_score.h"

static json_t *share_of(uint64_t part, uint64_t whole)
{
    return whole ? json_real((double)part / (double)whole) : NULL;
}

static json_t *particles_json(const score_counts *counts)
{
    return json_pack("{sI sI so?}", "particles", (json_int_t)counts->particles, "found",
                     (json_int_t)counts->found, "efficiency",
                     share_of(counts->found, counts->particles));
}

/* Moves the members of `more` into the object. If memory has run out, it releases both and gives
   null. */
static json_t *joined(json_t *object, json_t *more)
{
    if (!json_object_update_new(object, more)) return object;
    json_decref(object);
    return NULL;
}

static json_t *counts_json(const score_sheet *score, const score_counts *counts)
{
    return joined(particles_json(counts),
                  json_pack("{sI sI so? sI so?}", score->is_of_tracks ? "tracks" : "seeds",
                            (json_int_t)counts->candidates, "fakes", (json_int_t)counts->fakes,
                            "fake_rate", share_of(counts->fakes, counts->candidates), "duplicates",
                            (json_int_t)counts->duplicates, "duplicate_rate",
                            share_of(counts->duplicates, counts->candidates)));
}

static void append_bin(json_t **list, const binning *bins, size_t bin, json_t *contents)
{
    json_t *edges = json_pack("{so? so?}", "from", json_real(bins->edges[bin]), "to",
                              json_real(bins->edges[bin + 1]));
    append_or_drop(list, joined(edges, contents));
}

static json_t *binned_counts_json(const score_sheet *score, const binning *bins,
                                  const score_counts *counts)
{
    json_t *list = json_array();
    for (size_t bin = 0; bin < bins->count; bin++)
        append_bin(&list, bins, bin, counts_json(score, &counts[bin]));
    return list;
}

static json_t *resolution_json(const resolution *measured)
{
    json_t *object = json_pack("{sI}", "tracks", (json_int_t)measured->tracks);
    for (size_t i = 0; i < PARAMETERS; i++)
        object =
            joined(object, json_pack("{so}", parameter_names[i],
                                     spreads_json(measured->residuals[i], measured->pulls[i])));
    return object;
}

static json_t *binned_resolutions_json(const binning *bins, const resolution *measured)
{
    json_t *list = json_array();
    for (size_t bin = 0; bin < bins->count; bin++)
        append_bin(&list, bins, bin, resolution_json(&measured[bin]));
    return list;
}

static json_t *tracks_json(const score_sheet *score)
{
    const track_sheet *sheet = &score->tracks;
    json_t *classes = json_object();
    for (size_t i = 0; i < CLASSES; i++)
        classes = joined(classes, json_pack("{so}", particle_classes[i].name,
                                            particles_json(&score->table.by_class[i])));
    const resolution_table *measured = &sheet->resolutions;
    json_t *resolutions =
        joined(resolution_json(&measured->total),
               json_pack("{so so}", "by_pt",
                         binned_resolutions_json(&score->bins.pt, measured->by_pt), "by_abs_eta",
                         binned_resolutions_json(&score->bins.abs_eta, measured->by_abs_eta)));
    return json_pack(
        "{so? so? sI sI so? so so}", "event_score", json_real(mean_of(sheet->event_score)),
        "trackml_score", json_real(mean_of(sheet->trackml_score)), "tracks_without_truth",
        (json_int_t)sheet->unjudged, sheet->counts_hits ? "min_hits" : "min_layers",
        (json_int_t)(sheet->counts_hits ? LONG_TRACK_HITS : score->choice.least_layers), "field",
        json_real(mean_of(sheet->field)), "by_class", classes, "resolutions", resolutions);
}

json_t *score_json(const score_sheet *score)
{
    const score_table *table = &score->table;
    json_t *root = joined(json_pack("{sI}", "events", (json_int_t)score->events),
                          counts_json(score, &table->total));
    if (score->is_of_tracks) root = joined(root, tracks_json(score));
    return joined(root,
                  json_pack("{so so}", "by_pt",
                            binned_counts_json(score, &score->bins.pt, table->by_pt), "by_eta",
                            binned_counts_json(score, &score->bins.eta, table->by_eta)));
}
