/* Reads the follower's inputs, sweeps each seed, and holds the two votes. */
#include "reference/follow.h"

#include "base/types.h"
#include "support/fixture.h"

#define KEY(name) hepcl_settings_get(settings, name)

/* NaN if the table lacks the column. */
static double value_at(const hepcl_table *table, const char *name, size_t row)
{
    const hepcl_column *column = hepcl_table_find(table, name);
    return column ? (double)column_value(column, row, 0) : NAN;
}

/* The conditions keep the payload alive. Null if they lack it. */
static const hepcl_payload *record_in(hepcl_conditions *conditions, const char *name)
{
    hepcl_payload *payload = NULL;
    hepcl_conditions_find(conditions, name, 0, &payload, NULL);
    hepcl_payload_release(payload);
    return payload;
}

serial_detector reference_tracker(const hepcl_settings *settings, hepcl_conditions *conditions)
{
    const hepcl_table *table = hepcl_payload_table(record_in(conditions, "trackLayers"));
    serial_detector detector = {
        .layers = calloc(hepcl_table_rows(table), sizeof *detector.layers),
        .layer_count = hepcl_table_rows(table),
        .field = {KEY("bFieldInZ"), .centre = {KEY("fieldCentreX"), KEY("fieldCentreY"), 0}},
        .mass = KEY("mass"),
        .energy_loss = KEY("energyLoss"),
        .loss_spread = KEY("lossSpread")};
#define AT(name) value_at(table, name, row)
    for (size_t row = 0; row < detector.layer_count; row++)
        detector.layers[row] = (serial_layer){.volume_id = (uint32_t)AT("volume_id"),
                                              .layer_id = (uint32_t)AT("layer_id"),
                                              .is_disc = AT("type"),
                                              .is_passive = AT("passive"),
                                              .place = AT("ref_coord"),
                                              .least = AT("min_bound"),
                                              .most = AT("max_bound"),
                                              .half_depth = AT("half_depth"),
                                              .sigma_u = AT("sigma_u"),
                                              .sigma_v = AT("sigma_v"),
                                              .x_slant = AT("x_slant"),
                                              .x_flat = AT("x_flat"),
                                              .x_depth = AT("x_depth"),
                                              .blur = AT("blur")};
    sort_serial_layers(&detector);
    const hepcl_payload *map = record_in(conditions, "fieldMap");
    if (map) OK(serial_field_take_map(&detector.field, map, &error));
    return detector;
}

/* The table is that of the modules. */
static void take_module_axes(serial_hit *hit, const serial_layer *layer, double id,
                             const hepcl_table *table)
{
    const hepcl_column *ids = hepcl_table_find(table, "module_id");
    for (size_t row = 0; row < hepcl_table_rows(table); row++)
        if (column_value(ids, row, 0) == id && AT("volume_id") == layer->volume_id &&
            AT("layer_id") == layer->layer_id) {
            hit->u = (vector){AT("rot_xu"), AT("rot_yu"), AT("rot_zu")};
            hit->v = (vector){AT("rot_xv"), AT("rot_yv"), AT("rot_zv")};
        }
}

/* A hit that takes no part gets the layer SIZE_MAX. */
static serial_hit hit_of_row(const serial_detector *detector, const hepcl_payload *modules,
                             const hepcl_table *table, size_t row)
{
    const size_t layer =
        serial_layer_named(detector, (uint32_t)AT("volume_id"), (uint32_t)AT("layer_id"));
    const vector point = {AT("x"), AT("y"), AT("z")};
    const bool has_bad_variance =
        hepcl_table_find(table, "var_u") && !(AT("var_u") >= 0 && AT("var_v") >= 0);
    if (layer == SIZE_MAX || !isfinite(dot(point, point)) || has_bad_variance)
        return (serial_hit){.layer = SIZE_MAX};
    serial_hit hit = serial_hit_at(detector, layer, point);
    hit.var_u = AT("var_u"), hit.var_v = AT("var_v");
    if (modules)
        take_module_axes(&hit, &detector->layers[layer], AT("module_id"),
                         hepcl_payload_table(modules));
    return hit;
}

static bool is_usable(const reference_pass *pass, const hit_rows *seed, size_t hit_count)
{
    const serial_hit *hits = pass->search.index->hits;
    for (size_t i = 0; i < seed->count; i++) {
        if (seed->rows[i] >= hit_count || hits[seed->rows[i]].layer == SIZE_MAX) return false;
        size_t on_layer = 1;
        for (size_t k = 0; k < i; k++) {
            if (seed->rows[k] == seed->rows[i]) return false;
            on_layer += hits[seed->rows[k]].layer == hits[seed->rows[i]].layer;
        }
        if (pass->fits_only && on_layer > HITS_ON_A_LAYER) return false;
    }
    return seed->count >= 3;
}

static int by_merit(const void *first, const void *second)
{
    const reference_track *a = first, *b = second;
    if (a->score != b->score) return a->score > b->score ? -1 : 1;
    return (a->seed > b->seed) - (a->seed < b->seed);
}

/* Puts the best tracks first, drops the clones, and returns how many are left. A clone still takes
   its hits from worse tracks. */
static size_t vote(reference_track *tracks, size_t count, size_t hit_count, double share)
{
    qsort(tracks, count, sizeof *tracks, by_merit);
    bool *is_taken = calloc(hit_count + 1, sizeof *is_taken);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const hit_rows *hits = &tracks[i].hits;
        size_t lost = 0;
        for (size_t k = 0; k < hits->count; k++) {
            lost += is_taken[hits->rows[k]];
            is_taken[hits->rows[k]] = true;
        }
        if ((double)lost <= share * hits->count + 1e-9) tracks[kept++] = tracks[i];
    }
    free(is_taken);
    return kept;
}

static reference_track voter_for(const followed_track *track, size_t seed)
{
    reference_track voter = {.seed = seed, .score = track->score};
    for (const track_step *step = track->steps; step < track->steps + track->step_count; step++)
        for (size_t i = 0; i < step->hits.count; i++)
            voter.hits.rows[voter.hits.count++] = (uint32_t)step->hits.rows[i];
    return voter;
}

static size_t run_pass(const reference_pass *pass, const hepcl_settings *settings, size_t hit_count,
                       const hit_rows *seeds, size_t seed_count, reference_track *tracks)
{
    followed_track *followed = calloc(seed_count + 1, sizeof *followed);
    size_t count = 0, kept = 0;
    for (size_t seed = 0; seed < seed_count; seed++)
        if (is_usable(pass, &seeds[seed], hit_count) &&
            reference_sweep_outwards(pass, &seeds[seed], &followed[seed]))
            tracks[count++] = voter_for(&followed[seed], seed);
    if (!pass->fits_only) count = vote(tracks, count, hit_count, KEY("maxSharedFollowed"));
    for (reference_track *track = tracks; track < tracks + count; track++)
        if (reference_sweep_inwards(pass, &followed[track->seed], track) &&
            (pass->fits_only ||
             (track->hits.count >= KEY("minHits") && track->score > KEY("minScore"))))
            tracks[kept++] = *track;
    free(followed);
    return pass->fits_only ? kept : vote(tracks, kept, hit_count, KEY("maxShared"));
}

size_t reference_follow(const hepcl_settings *settings, hepcl_conditions *conditions,
                        const hepcl_table *hits, const hit_rows *seeds, size_t seed_count,
                        reference_track *tracks)
{
    const serial_detector detector = reference_tracker(settings, conditions);
    const size_t hit_count = hepcl_table_rows(hits);
    serial_hit *placed = calloc(hit_count + 1, sizeof *placed);
    for (size_t row = 0; row < hit_count; row++)
        placed[row] = hit_of_row(&detector, record_in(conditions, "modules"), hits, row);
    hit_index index;
    OK(hit_index_make(&detector, placed, hit_count, &index, &error));
    const search_rules rules = {KEY("chi2Max"), KEY("windowSigmas"), KEY("holeCost"),
                                KEY("minGap")};
    const reference_pass pass = {{&detector, &index, rules},
                                 {KEY("beamPosX"), KEY("beamPosY"), 0},
                                 KEY("beamSigma"),
                                 KEY("displaced"),
                                 KEY("fitOnly")};
    const size_t count = run_pass(&pass, settings, hit_count, seeds, seed_count, tracks);
    hit_index_free(&index);
    free(placed);
    free(detector.layers);
    free(detector.field.map);
    return count;
}
