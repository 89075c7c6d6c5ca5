/* Chooses a score's defaults, hands each event to the code for seeds or for tracks, and reviews the
   result. */
#include "validation/score.h"

#include "validation/seed_score.h"
#include "validation/track_score.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

/* A chain records the settings of each step. The last step that has the key counts. */
static double recorded_key(json_t *settings, const char *key, double fallback)
{
    const json_t *found = json_object_get(settings, key);
    const char *name = NULL;
    json_t *step = NULL;
    json_object_foreach(settings, name, step)
    {
        const json_t *of_step = json_object_get(json_object_get(step, "settings"), key);
        if (of_step) found = of_step;
    }
    return json_is_number(found) ? json_number_value(found) : fallback;
}

void score_start(score_sheet *score, const hepcl_table *columns, const char *settings)
{
    particle_choice *choice = &score->choice;
    const bool has_tracks = score->is_of_tracks = candidate_table_of(columns).has_tracks;
    score->tracks.counts_hits = has_tracks && !choice->least_layers;
    choice->trusts_primary_marks = has_tracks && isnan(choice->most_vertex_r);
    if (isnan(choice->least_pt)) choice->least_pt = has_tracks ? 0 : 1;
    if (isnan(choice->most_vertex_r)) choice->most_vertex_r = 1;
    if (!choice->least_layers) choice->least_layers = has_tracks ? 4 : 3;
    score_bins_complete(&score->bins);

    json_t *keys = settings ? json_loads(settings, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    /* The truth tells tracks their field, since the one that the fit had may be wrong, or a map. */
    if (isnan(score->field) && !has_tracks) score->field = recorded_key(keys, "bFieldInZ", 2);
    if (!choice->is_beam_given) {
        choice->beam_x = recorded_key(keys, "beamPosX", 0);
        choice->beam_y = recorded_key(keys, "beamPosY", 0);
    }
    json_decref(keys);
}

hepcl_status score_event(score_sheet *score, true_event *event, const hepcl_table *candidates,
                         hepcl_error *err)
{
    HEPCL_TRY(choose_particles(event, score->choice, &score->particles, err));
    score->lacks_layers |= !event->has_layers;
    score->events++;
    if (score->verdicts) score->verdicts->particle_count = event->particle_count;
    return (score->is_of_tracks ? score_tracks : score_seeds)(score, event, candidates, err);
}

/* A wrong id column seldom gives an unknown name: ids are often rows plus one, so the candidates
   merely name other hits. Only their directions give that away. */
static hepcl_status check_directions(const score_sheet *score, hepcl_error *err)
{
    const uint64_t candidates = score->table.total.candidates;
    if (2 * score->astray <= candidates) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%" PRIu64 " of %" PRIu64
                      " %s do not point along the hits that they name; give the files and the "
                      "--id-column (id_column) that the %s had",
                      score->astray, candidates, score->is_of_tracks ? "tracks" : "seeds",
                      score->is_of_tracks ? "track finder" : "seeder");
}

hepcl_status score_finish(score_sheet *score, warning_sink warnings, hepcl_error *err)
{
    if (score->is_of_tracks) HEPCL_TRY(finish_track_score(score, err));
    HEPCL_TRY(check_directions(score, err));
    if (score->lacks_layers)
        WARN(warnings,
             "the hits have no layers, so --min-layers (min_layers) counts a particle's hits");
    if (score->seeds_without_truth)
        WARN(warnings, "%" PRIu64 " seeds have hits that the truth lacks, which count as noise",
             score->seeds_without_truth);
    if (score->is_of_tracks) warn_of_track_score(&score->tracks, warnings);
    warn_of_lost_particles(&score->particles, score->choice, warnings);
    return HEPCL_OK;
}

void score_free(score_sheet *score)
{
    free(score->tracks.on_layers.deviations);
    free(score->tracks.with_many_hits.deviations);
}
