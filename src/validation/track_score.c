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
    vote->particle = NOISE;
    for (size_t i = 0; i < vote->hit_count && vote->particle == NOISE; i++) {
        const size_t particle = vote->hits[i]->particle;
        size_t shared = 0;
        for (size_t k = i; k < vote->hit_count; k++) shared += vote->hits[k]->particle == particle;
        if (particle == NOISE || 2 * shared <= vote->hit_count) continue;
        vote->particle = particle;
        vote->is_particle_found = 2 * shared > event->particles[particle].hits;
    }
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

static void judge_track(judging *judge, const candidate *track)
{
    track_sheet *sheet = &judge->score->tracks;
    majority vote = {0};
    for (size_t i = 0; i < track->hit_count; i++) add_voter(&vote, track->hits[i]);
    if (!vote.hit_count) {
        sheet->unjudged++;
        return;
    }
    count_votes(judge->event, &vote);
    particle_fate *fate = vote.particle == NOISE ? NULL : &judge->fates[vote.particle];
    const double theta = track->values[THETA];
    const double pt = fabs(sin(theta) / track->values[QOP]), eta = asinh(1 / tan(theta));
    const score_counts counts = {
        .candidates = 1, .fakes = !fate, .duplicates = fate && fate->has_track};
    score_table_add(&sheet->on_layers.table, pt, eta, counts);
    score_table_add(&sheet->with_many_hits.table, pt, eta, counts);
    if (!fate) {
        judge->score->astray += is_astray(track, judge->field);
        return;
    }
    if (vote.is_particle_found && !fate->is_found)
        fate->deviation =
            deviation_of(track, &judge->event->particles[vote.particle], judge->field);
    fate->has_track = true;
    fate->is_found |= vote.is_particle_found;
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

static hepcl_status add_particle(particle_sample *sample, const true_particle *particle,
                                 const particle_fate *fate, hepcl_error *err)
{
    for (particle_class kind = CLASS_A; kind < CLASSES; kind++) {
        if (!is_in_class(particle, kind)) continue;
        sample->table.by_class[kind].particles++;
        sample->table.by_class[kind].found += fate->is_found;
    }
    if (!particle->is_primary) return HEPCL_OK;
    score_table_add(&sample->table, particle->pt, particle->eta,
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
    track_sheet *sheet = &judge->score->tracks;
    for (size_t i = 0; i < judge->event->particle_count; i++) {
        const true_particle *particle = &judge->event->particles[i];
        const particle_fate *fate = &judge->fates[i];
        if (!particle->is_listed || !(particle->pt > choice->least_pt)) continue;
        sheet->without_charge += fate->is_found && isnan(particle->charge);
        if (particle->layers >= choice->least_layers)
            HEPCL_TRY(add_particle(&sheet->on_layers, particle, fate, err));
        if (sheet->counts_hits && particle->layers >= LEAST_LAYERS_OF_LONG_TRACK &&
            hits_made_by(judge->event, particle) >= LONG_TRACK_HITS)
            HEPCL_TRY(add_particle(&sheet->with_many_hits, particle, fate, err));
    }
    return HEPCL_OK;
}

/* An event that lacks the value has NaN. */
static void add_to_mean(event_mean *mean, double value)
{
    if (!isfinite(value)) return;
    mean->sum += value;
    mean->events++;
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
        judge_track(judge, &track);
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
    return measure_resolutions(sample->deviations, sample->deviation_count, &sheet->resolutions,
                               err);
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
