/* Collects the events, runs the rounds of the fit, and warns of what makes the result doubtful. */
#include "training/track_tables.h"

#include "algorithms/follow/records.h"
#include "base/checks.h"
#include "base/cores.h"
#include "base/words.h"
#include "model/payloads.h"
#include "model/volumes.h"
#include "training/starting_keys.h"

#include <hepcl/follow.h>

#include <inttypes.h>
#include <stdlib.h>

static hepcl_status check_wishes(const track_training *wanted, hepcl_error *err)
{
    if (!wanted->volume_count)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "name the volumes whose hits make the seeds, such as those of the pixels "
                          "(--volumes, volumes)");
    if (fabs(wanted->field) < 1e-6 || fabs(wanted->field) > 1000)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "the field must be between 1e-06 and 1000 T, of either sign, not %g",
                          wanted->field);
    if (wanted->pipe_radius < 0)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the beam pipe's radius may not be negative");
    return wanted->known ? hepcl_conditions_check(wanted->known, 0, hepcl_follow(), err) : HEPCL_OK;
}

/* Leaves the payload null if the record is not known. */
static hepcl_status take_record(hepcl_conditions *known, size_t record, hepcl_payload **out,
                                hepcl_error *err)
{
    const char *name = hepcl_follow()->records[record].name;
    if (!known || hepcl_conditions_find(known, name, 0, out, NULL) != HEPCL_OK) return HEPCL_OK;
    if (payload_rows(*out)) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "the given table %s has no rows", name);
}

hepcl_status track_tables_create(const track_training *wanted, track_tables **out, hepcl_error *err)
{
    track_tables *tables = *out = calloc(1, sizeof **out);
    if (!tables) return FAIL_HOST_MEMORY(err);
    HEPCL_TRY(check_wishes(wanted, err));
    tables->wanted = *wanted;
    tables->wanted.known = NULL;
    tables->sample.choice = wanted->choice;
    HEPCL_TRY(take_record(wanted->known, MODULES, &tables->modules, err));
    HEPCL_TRY(take_record(wanted->known, FIELD_MAP, &tables->field_map, err));
    if (tables->field_map && !isnan(wanted->field))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "give a uniform field or a map, but not both");
    gbts_training seeding = usual_gbts_training;
    seeding.choice = wanted->choice;
    seeding.choice.least_pt = fmax(wanted->choice.least_pt, usual_gbts_training.choice.least_pt);
    seeding.omits_mirrors = wanted->omits_mirrors;
    HEPCL_TRY(gbts_tables_begin(&seeding, &tables->seeding, err));
    tables->detector = calloc(1, sizeof *tables->detector);
    return tables->detector ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

static hepcl_status add_seeding_hits(track_tables *tables, const true_event *event,
                                     hepcl_error *err)
{
    true_event part = *event;
    part.hits = calloc(event->hit_count + 1, sizeof *part.hits);
    if (!part.hits) return FAIL_HOST_MEMORY(err);
    part.hit_count = 0;
    for (const true_hit *hit = event->hits; hit < event->hits + event->hit_count; hit++)
        if (is_in_volumes(hit->layer, tables->wanted.seeding_volumes, tables->wanted.volume_count))
            part.hits[part.hit_count++] = *hit;
    particle_choice *choice = &tables->seeding.wanted.choice;
    choice->beam_x = tables->sample.choice.beam_x, choice->beam_y = tables->sample.choice.beam_y;
    const hepcl_status status = gbts_tables_add(&tables->seeding, &part, err);
    free(part.hits);
    return status;
}

hepcl_status track_tables_add(track_tables *tables, true_event *event, const hepcl_table *hits,
                              hepcl_error *err)
{
    HEPCL_TRY(survey_event(tables->detector, event, err));
    if (tables->detector->layer_count >= MOST_TRACK_LAYERS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT, "the hits are on more than %d layers",
                          MOST_TRACK_LAYERS - 1);
    for (size_t i = 0; i < event->particle_count; i++)
        if (event->particles[i].is_listed && !isfinite(event->particles[i].charge))
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "each particle needs its charge, in a column q");
    if (tables->modules && !hepcl_table_find(hits, "module_id"))
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "with a table of modules, the hits need module_id");
    HEPCL_TRY(track_sample_add(&tables->sample, tables->detector, event, hits, err));
    return add_seeding_hits(tables, event, err);
}

static hepcl_status check_seeding_layers(const track_tables *tables, warning_sink warnings,
                                         hepcl_error *err)
{
    const survey *seeding = tables->seeding.detector;
    for (size_t i = 0; i < tables->wanted.volume_count; i++) {
        const uint32_t *volume = &tables->wanted.seeding_volumes[i];
        size_t layer = 0;
        while (layer < seeding->layer_count &&
               !is_in_volumes(seeding->layers[layer].key, volume, 1))
            layer++;
        if (layer < seeding->layer_count) continue;
        return is_single_layer(*volume)
                   ? HEPCL_FAIL(err, HEPCL_E_INPUT, "no hit is on the seeding layer %" PRIu32 ":%u",
                                volume_of_entry(*volume), (uint16_t)*volume)
                   : HEPCL_FAIL(err, HEPCL_E_INPUT, "no hit is in the seeding volume %" PRIu32,
                                *volume);
    }
    size_t barrels = 0;
    for (size_t i = 0; i < tables->detector->layer_count; i++) {
        const surveyed_layer *layer = &tables->detector->layers[i];
        if (surveyed_place(seeding, layer->key) != NO_LAYER) barrels += !layer->is_endcap;
        else warn_if_not_thin(layer, warnings);
    }
    if (barrels < LEAST_SEEDING_BARRELS)
        WARN(warnings, "the seeding volumes have %zu of the 3 barrels that hepcl tracks needs",
             barrels);
    return HEPCL_OK;
}

static hepcl_status start_field(track_fit *fit, warning_sink warnings, hepcl_error *err)
{
    double seen = 0;
    HEPCL_TRY(estimate_field(fit, &seen, err));
    const double given = serial_field_at(&fit->detector.field, (vector){0}).bz;
    if (fit->is_field_given && !(fabs(seen / given - 1) < 0.1))
        WARN(warnings, "the field is given as %.4g T, but the particles bend as in %.4g T", given,
             seen);
    if (fit->is_field_given) return HEPCL_OK;
    fit->detector.field.uniform = seen;
    /* Lengths in cm make the field of any collider's tracker seem ten times as strong. */
    if (fabs(seen) > 5.5 && fabs(seen) < 20)
        WARN(warnings,
             "the particles bend as in %.3g T; if the lengths are in cm, give that as --units "
             "(units in Python)",
             seen);
    if (fabs(seen) > 0.01 && fabs(seen) < 20) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "the particles bend as in a field of %.3g T; are lengths in mm, momenta in "
                      "GeV, and the truth that of these hits?",
                      seen);
}

/* Hits without truth are lent from the third round on, and the rounds then go on for longer. */
enum { TUNING_ROUNDS = 8, ROUNDS_BEFORE_LENDING = 2 };

static hepcl_status start_fit(track_tables *tables, warning_sink warnings, hepcl_error *err)
{
    enum { LEAST_PARTICLES = 20 };
    const track_training *wanted = &tables->wanted;
    track_sample *sample = &tables->sample;
    survey_finish(tables->detector, !wanted->omits_mirrors);
    HEPCL_TRY(check_seeding_layers(tables, warnings, err));
    track_sample_finish(sample);
    if (sample->count < LEAST_PARTICLES) {
        warn_of_lost_particles(&sample->tally, sample->choice, warnings);
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "training needs %d charged particles that pass --min-pt and "
                          "--max-vertex-r and have hits on four layers, and there are %zu",
                          LEAST_PARTICLES, sample->count);
    }
    tables->seeding.detector->bad_hits = tables->detector->bad_hits;
    HEPCL_TRY(gbts_tables_finish(&tables->seeding, warnings, err));
    const fit_givens given = {
        wanted->seeding_volumes, wanted->volume_count, wanted->pipe_radius,           wanted->field,
        tables->modules,         tables->field_map,    allowed_cores(wanted->threads)};
    HEPCL_TRY(track_fit_start(&tables->fit, tables->detector, sample, &given, err));
    tables->rounds = TUNING_ROUNDS + (sample->loose_count ? ROUNDS_BEFORE_LENDING : 0);
    return start_field(&tables->fit, warnings, err);
}

static void warn_of_unknown_modules(const track_fit *fit, warning_sink warnings)
{
    size_t unknown = 0, hits = 0;
    for (size_t i = 0; fit->modules.count && i < fit->track_count; i++)
        for (size_t k = 0; k < fit->tracks[i].particle->hit_count; k++, hits++)
            unknown += !module_of(&fit->modules, &fit->tracks[i].particle->hits[k]);
    if (unknown)
        WARN(warnings, "the table of modules lacks those of %zu of the %zu hits trained on",
             unknown, hits);
}

static hepcl_status review_fit(track_tables *tables, warning_sink warnings, hepcl_error *err)
{
    const track_fit *fit = &tables->fit;
    HEPCL_TRY(track_fit_measure_pulls(&tables->fit, &tables->pulls, err));
    warn_of_unknown_modules(fit, warnings);
    size_t untuned = 0;
    const serial_layer *example = NULL;
    for (size_t i = 0; i < fit->detector.layer_count; i++)
        if (!can_be_tuned(fit, i) && !untuned++) example = &fit->detector.layers[i];
    if (example)
        WARN(warnings,
             "the errors and material of %zu layer%s are guesses, since under %d hits were trained "
             "on there, as in volume %" PRIu32 ", layer %" PRIu32 "; more events would help",
             untuned, plural(untuned), LEAST_HITS_TO_TUNE, example->volume_id, example->layer_id);
    if (tables->pulls.outliers > 0.2)
        WARN(warnings,
             "%.0f %% of the hits do not fit their particle; check the truth, the units and the "
             "field",
             100 * tables->pulls.outliers);
    return HEPCL_OK;
}

hepcl_status track_tables_train_round(track_tables *tables, warning_sink warnings, hepcl_error *err)
{
    track_fit *fit = &tables->fit;
    const size_t round = tables->rounds_done;
    if (!round) HEPCL_TRY(start_fit(tables, warnings, err));
    const bool lends = tables->sample.loose_count && round >= ROUNDS_BEFORE_LENDING;
    if (lends) HEPCL_TRY(track_fit_lend(fit, err));
    if (!round || (lends && round == ROUNDS_BEFORE_LENDING)) HEPCL_TRY(scan_errors(fit, err));
    /* The field's shape is decided anew as the layers improve, but not in the last rounds. */
    const bool chooses = round % 2 && round + 2 < tables->rounds;
    HEPCL_TRY(chooses ? choose_field(fit, err) : tune_field(fit, err));
    HEPCL_TRY(tune_layers(fit, err));
    return ++tables->rounds_done == tables->rounds ? review_fit(tables, warnings, err) : HEPCL_OK;
}

void track_tables_release(track_tables *tables)
{
    if (!tables) return;
    track_fit_free(&tables->fit);
    track_sample_free(&tables->sample);
    free(tables->detector);
    gbts_tables_free(&tables->seeding);
    hepcl_payload_release(tables->modules);
    hepcl_payload_release(tables->field_map);
    free(tables);
}

static hepcl_status add_event(const hit_event *event, true_event *truth, void *data,
                              hepcl_error *err)
{
    return failed_in(track_tables_add(data, truth, event->hits, err), err, "%s", event->path);
}

hepcl_status track_tables_train(const hit_files *hits, const track_training *wanted,
                                track_tables **out, hepcl_error *err)
{
    HEPCL_TRY(track_tables_create(wanted, out, err));
    track_tables *tables = *out;
    hit_files files = *hits;
    files.spec = training_hits_spec();
    files.particles_spec = &particles_for_training_spec;
    files.needs_particles = true;
    HEPCL_TRY(visit_true_events(&files, add_event, tables, err));
    do {
        HEPCL_TRY(
            report_progress(hits->caller, "round", tables->rounds_done + 1, tables->rounds, err));
        HEPCL_TRY(track_tables_train_round(tables, hits->caller.warnings, err));
    } while (tables->rounds_done < tables->rounds);
    return HEPCL_OK;
}
