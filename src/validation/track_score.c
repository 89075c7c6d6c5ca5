/* Matches tracks to particles by the majority of their hits, and counts both. */
#include "validation/track_score.h"

#include "base/array.h"
#include "base/checks.h"
#include "validation/hit_weights.h"

#include <inttypes.h>
#include <math.h>

const class_definition particle_classes[CLASSES] = {
    [CLASS_A] = {"A", 1, 2.5},
    [CLASS_B] = {"B", 0.5, 3},
    [CLASS_C] = {"C", 0, INFINITY},
    [CLASS_SECONDARY] = {"secondaries", 0.15, INFINITY},
};

typedef struct particle_fate {
    bool has_track, is_found;
    deviation deviation; /* of the first track that found it */
} particle_fate;

/* The state of one event. */
typedef struct judging {
    score_sheet *score;
    const true_event *event;
    double field;
    particle_fate *fates;
    bool *is_taken;  /* for each hit, whether an earlier track has it */
    double *weights; /* for each hit, in the event score */
    double won_event_weight, won_trackml_weight;
} judging;

/* Some hits of a track, and the particle that made over half of them. */
typedef struct majority {
    const true_hit *hits[MOST_CANDIDATE_HITS];
    size_t hit_count;
    size_t shared;          /* the most that one particle made */
    size_t particle;        /* NOISE if there is none */
    bool is_particle_found; /* those hits are also over half of the particle's */
} majority;

/* Hits without truth take no part, and one that is named twice counts once. */
static void add_voter(majority *vote, const true_hit *hit)
{
    for (size_t i = 0; i < vote->hit_count; i++)
        if (vote->hits[i] == hit) return;
    if (hit->particle != NO_TRUTH) vote->hits[vote->hit_count++] = hit;
}

static void count_votes(const true_event *event, majority *vote)
{
    const size_t leader = leading_particle(vote->hits, vote->hit_count, &vote->shared);
    vote->particle = 2 * vote->shared > vote->hit_count ? leader : NOISE;
    vote->is_particle_found =
        vote->particle != NOISE && 2 * vote->shared > event->particles[leader].hits;
}

/* For both scores, a hit that tracks share belongs to the first of them. */
static void add_weights(judging *judge, const candidate *track)
{
    const true_hit *first = judge->event->hits;
    majority vote = {0};
    for (size_t i = 0; i < track->hit_count; i++) {
        if (!judge->is_taken[track->hits[i] - first]) add_voter(&vote, track->hits[i]);
        judge->is_taken[track->hits[i] - first] = true;
    }
    count_votes(judge->event, &vote);
    for (size_t i = 0; vote.is_particle_found && i < vote.hit_count; i++) {
        if (vote.hits[i]->particle != vote.particle) continue;
        judge->won_event_weight += judge->weights[vote.hits[i] - first];
        judge->won_trackml_weight += vote.hits[i]->weight;
    }
}

/* Whether the track misses its innermost hit by more than scattering explains. */
static bool is_astray(const candidate *track, double field)
{
    const double most_angle = 0.005, *values = track->values;
    const double perigee_x = -values[D0] * sin(values[PHI]),
                 perigee_y = values[D0] * cos(values[PHI]);
    const true_hit *hit = track->hits[0];
    for (size_t i = 1; i < track->hit_count; i++)
        if (hypot(track->hits[i]->x, track->hits[i]->y) < hypot(hit->x, hit->y))
            hit = track->hits[i];
    const double x = hit->x - perigee_x, y = hit->y - perigee_y, chord = hypot(x, y);
    const double half_turn =
        asin(-GEV_PER_TESLA_MM * field * values[QOP] / sin(values[THETA]) * chord / 2);
    return fabs(remainder(atan2(y, x) - values[PHI] - half_turn, 2 * M_PI)) > most_angle ||
           fabs(atan2(chord, hit->z - values[Z0]) - values[THETA]) > most_angle;
}

static candidate_verdict judge_track(judging *judge, const candidate *track)
{
    track_sheet *sheet = &judge->score->tracks;
    const score_bins *bins = &judge->score->bins;
    candidate_verdict verdict = {.particle_id = UINT64_MAX, .purity = NAN};
    majority vote = {0};
    for (size_t i = 0; i < track->hit_count; i++) add_voter(&vote, track->hits[i]);
    if (!vote.hit_count) {
        sheet->unjudged++;
        return verdict;
    }
    count_votes(judge->event, &vote);
    particle_fate *fate = vote.particle == NOISE ? NULL : &judge->fates[vote.particle];
    const double theta = track->values[THETA];
    const double pt = fabs(sin(theta) / track->values[QOP]), eta = asinh(1 / tan(theta));
    verdict.purity = (double)vote.shared / (double)vote.hit_count;
    verdict.is_fake = !fate;
    verdict.is_duplicate = fate && fate->has_track;
    const score_counts counts = {
        .candidates = 1, .fakes = verdict.is_fake, .duplicates = verdict.is_duplicate};
    score_table_add(&sheet->on_layers.table, bins, pt, eta, counts);
    score_table_add(&sheet->with_many_hits.table, bins, pt, eta, counts);
    if (!fate) {
        judge->score->astray += is_astray(track, judge->field);
        return verdict;
    }
    const true_particle *particle = &judge->event->particles[vote.particle];
    verdict.particle_id = particle->id;
    if (vote.is_particle_found && !fate->is_found)
        fate->deviation = deviation_of(track, particle, judge->field, bins);
    fate->has_track = true;
    fate->is_found |= vote.is_particle_found;
    return verdict;
}

static bool is_in_class(const true_particle *particle, particle_class kind)
{
    const double farthest_secondary = 150; /* mm from the z axis */
    const bool has_origin =
        kind == CLASS_SECONDARY
            ? !particle->is_primary && hypot(particle->vx, particle->vy) < farthest_secondary
            : particle->is_primary;
    return has_origin && particle->pt > particle_classes[kind].least_pt &&
           fabs(particle->eta) < particle_classes[kind].most_eta;
}

static hepcl_status add_particle(particle_sample *sample, const score_bins *bins,
                                 const true_particle *particle, const particle_fate *fate,
                                 hepcl_error *err)
{
    for (particle_class kind = CLASS_A; kind < CLASSES; kind++) {
        if (!is_in_class(particle, kind)) continue;
        sample->table.by_class[kind].particles++;
        sample->table.by_class[kind].found += fate->is_found;
    }
    if (!particle->is_primary) return HEPCL_OK;
    score_table_add(&sample->table, bins, particle->pt, particle->eta,
                    (score_counts){.particles = 1, .found = fate->is_found});
    if (!fate->is_found) return HEPCL_OK;
    HEPCL_TRY(
        ARRAY_RESERVE(sample->deviations, sample->capacity, sample->deviation_count + 1, err));
    sample->deviations[sample->deviation_count++] = fate->deviation;
    return HEPCL_OK;
}

static hepcl_status add_particles(const judging *judge, hepcl_error *err)
{
    enum { LEAST_LAYERS_OF_LONG_TRACK = 3 };
    const particle_choice *choice = &judge->score->choice;
    const score_bins *bins = &judge->score->bins;
    track_sheet *sheet = &judge->score->tracks;
    for (size_t i = 0; i < judge->event->particle_count; i++) {
        const true_particle *particle = &judge->event->particles[i];
        const particle_fate *fate = &judge->fates[i];
        const bool is_hard = particle->is_listed && particle->pt > choice->least_pt;
        const bool is_on_layers = is_hard && particle->layers >= choice->least_layers;
        const bool has_many_hits = is_hard && sheet->counts_hits &&
                                   particle->layers >= LEAST_LAYERS_OF_LONG_TRACK &&
                                   hits_made_by(judge->event, particle) >= LONG_TRACK_HITS;
        sheet->without_charge += is_hard && fate->is_found && isnan(particle->charge);
        if (is_on_layers) HEPCL_TRY(add_particle(&sheet->on_layers, bins, particle, fate, err));
        if (has_many_hits)
            HEPCL_TRY(add_particle(&sheet->with_many_hits, bins, particle, fate, err));
        if (judge->score->verdicts)
            judge->score->verdicts->particles[i] = (particle_verdict){
                particle->id, fate->is_found, is_on_layers && particle->is_primary,
                has_many_hits && particle->is_primary};
    }
    return HEPCL_OK;
}

static bool has_parameters(const candidate *track)
{
    bool are_finite = true;
    for (size_t i = 0; i < PARAMETERS; i++) are_finite &= isfinite(track->values[i]) != 0;
    return are_finite;
}

static hepcl_status judge_event(judging *judge, const hepcl_table *tracks, hepcl_error *err)
{
    const true_event *event = judge->event;
    track_sheet *sheet = &judge->score->tracks;
    if (isnan(judge->field)) HEPCL_TRY(measure_true_field(event, &judge->field, err));
    add_to_mean(&sheet->field, judge->field);
    /* Particles that get no farther than that have next to no way back to their perigees. */
    if (isnan(judge->field)) judge->field = 0;
    HEPCL_TRY(weigh_by_order_and_pt(event, judge->weights, err));

    const candidate_table table = tracks ? candidate_table_of(tracks) : (candidate_table){0};
    for (size_t row = 0; row < table.rows; row++) {
        candidate track;
        HEPCL_TRY(read_candidate(&table, row, event, &track, err));
        sheet->without_parameters += !has_parameters(&track);
        const candidate_verdict verdict = judge_track(judge, &track);
        if (judge->score->verdicts) judge->score->verdicts->candidates[row] = verdict;
        add_weights(judge, &track);
    }
    double event_weight = 0, trackml_weight = 0;
    for (size_t i = 0; i < event->hit_count; i++) {
        event_weight += judge->weights[i];
        trackml_weight += event->hits[i].weight;
    }
    add_to_mean(&sheet->event_score, judge->won_event_weight / event_weight);
    add_to_mean(&sheet->trackml_score, judge->won_trackml_weight / trackml_weight);
    sheet->hits += event->hit_count;
    sheet->hits_without_truth += event->hits_without_truth;
    return add_particles(judge, err);
}

hepcl_status score_tracks(score_sheet *score, const true_event *event, const hepcl_table *tracks,
                          hepcl_error *err)
{
    judging judge = {.score = score,
                     .event = event,
                     .field = score->field,
                     .fates = calloc(event->particle_count + 1, sizeof *judge.fates),
                     .is_taken = calloc(event->hit_count + 1, sizeof *judge.is_taken),
                     .weights = calloc(event->hit_count + 1, sizeof *judge.weights)};
    const hepcl_status status = judge.fates && judge.is_taken && judge.weights
                                    ? judge_event(&judge, tracks, err)
                                    : FAIL_HOST_MEMORY(err);
    free(judge.fates);
    free(judge.is_taken);
    free(judge.weights);
    return status;
}

/* Whether most particles leave LONG_TRACK_HITS. The central ones decide if there are any, since
   even a detector with few barrels may have many discs. */
static bool is_detector_deep(const score_table *on_layers, const score_table *with_many_hits)
{
    particle_class kind = CLASS_A;
    while (kind < CLASS_C && !on_layers->by_class[kind].particles) kind++;
    return 2 * with_many_hits->by_class[kind].particles > on_layers->by_class[kind].particles;
}

hepcl_status finish_track_score(score_sheet *score, hepcl_error *err)
{
    track_sheet *sheet = &score->tracks;
    sheet->counts_hits &= is_detector_deep(&sheet->on_layers.table, &sheet->with_many_hits.table);
    const particle_sample *sample = sheet->counts_hits ? &sheet->with_many_hits : &sheet->on_layers;
    score->table = sample->table;
    return measure_resolutions(sample->deviations, sample->deviation_count, &score->bins,
                               &sheet->resolutions, err);
}

void warn_of_track_score(const track_sheet *sheet, warning_sink warnings)
{
    if (sheet->hits_without_truth)
        WARN(warnings,
             "the truth covers %" PRIu64 " of the %" PRIu64
             " hits, so the tracks are scored on those alone",
             sheet->hits - sheet->hits_without_truth, sheet->hits);
    if (sheet->unjudged)
        WARN(warnings, "%" PRIu64 " tracks have no hit with truth, and are left out",
             sheet->unjudged);
    if (sheet->without_parameters)
        WARN(warnings,
             "%" PRIu64
             " tracks have a parameter that is missing or not finite; the resolutions leave it out",
             sheet->without_parameters);
    if (sheet->without_charge)
        WARN(warnings,
             "%" PRIu64 " found particles have no charge, and are missing from the resolutions; "
             "the file of particles needs the column q",
             sheet->without_charge);
}
