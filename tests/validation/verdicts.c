/* Each verdict is put to the device: the key, set just beyond the value, must pass the cut. */
#include "simulation/tracker.h"
#include "support/fixture.h"
#include "validation/reference.h"

enum { MOST_TRACKS = 2000 };

static track tracks[MOST_TRACKS];
static uint32_t track_rows[MOST_TRACKS][20];

static explained_event simulated_event(void)
{
    tracker_event made;
    OK(tracker_simulate(3, 0, 20, &made, &error));
    cr_assert_leq(made.particle_count, MOST_TRACKS);
    const hepcl_column columns[] = {{.name = "x", .type = HEPCL_F32},
                                    {.name = "y", .type = HEPCL_F32},
                                    {.name = "z", .type = HEPCL_F32},
                                    {.name = "volume_id", .type = HEPCL_U16},
                                    {.name = "layer_id", .type = HEPCL_U16}};
    const rig device = rig_open((hepcl_context_options){0});
    explained_event event = {device.context, device.queue, .options.size = sizeof event.options,
                             .tracks = tracks, .track_count = made.particle_count};
    OK(hepcl_conditions_create(&event.options.conditions, &error));
    OK(hepcl_table_create(NULL, columns, HEPCL_LENGTH(columns), made.hit_count, 1, &event.hits,
                          &error));
    for (uint32_t row = 0; row < made.hit_count; row++) {
        const tracker_hit *hit = &made.hits[row];
        const float position[] = {hit->x, hit->y, hit->z};
        for (size_t i = 0; i < 3; i++)
            ((float *)hepcl_table_data(event.hits, columns[i].name))[row] = position[i];
        ((uint16_t *)hepcl_table_data(event.hits, "volume_id"))[row] = (uint16_t)hit->volume_id;
        ((uint16_t *)hepcl_table_data(event.hits, "layer_id"))[row] = (uint16_t)hit->layer_id;
        for (size_t i = 0; i < made.particle_count; i++) {
            tracks[i].rows = track_rows[i];
            if (made.particles[i].particle_id == hit->particle_id)
                tracks[i].rows[tracks[i].count++] = row;
        }
    }
    tracker_event_free(&made);
    return event;
}

static verdict verdict_on(const explainer *seeder, explained_event event, hit_chain hits)
{
    track alone = {.rows = hits.rows, .count = hits.count};
    event.tracks = &alone;
    event.track_count = 1;
    OK(seeder->explain(&event, &error));
    return alone.outcome;
}

/* Returns whether the track then has a seed. */
static bool check_value(const explainer *seeder, explained_event event, hepcl_settings *settings,
                        const verdict *lost)
{
    const int which = first_objection(&lost->why);
    const objection *said = &lost->why.at[which];
    const hepcl_key *key = NULL;
    OK(hepcl_settings_find(settings, seeder->cuts[which].name, &key, &error));
    const double before = hepcl_settings_get(settings, key->name), step = said->value - said->limit;
    cr_assert_float_eq(said->limit, before, 1e-6 * fabs(before), "%s", key->name);
    const double margin = key->type == HEPCL_KEY_INTEGER ? 0 : 0.05 * step;
    if (margin != 0 && strcmp(key->name, "z0Resolution") != 0) {
        OK(hepcl_settings_set(settings, key->name, said->value - margin, &error));
        cr_assert(verdict_on(seeder, event, lost->hits).why.raised, "%s short of %g", key->name,
                  said->value);
    }
    OK(hepcl_settings_set(settings, key->name, said->value + margin, &error));
    const verdict after = verdict_on(seeder, event, lost->hits);
    cr_assert(!(after.why.raised >> which & 1), "%s beyond %g", key->name, said->value);
    OK(hepcl_settings_set(settings, key->name, before, &error));
    return !after.why.raised;
}

typedef struct tightening {
    const char *keys, *cut;
} tightening;

static void check_cuts(const hepcl_algorithm *algorithm, const char *base, const tightening *cases,
                       size_t count)
{
    const explainer *seeder = reference_named(algorithm->name)->explainer;
    explained_event event = simulated_event();
    for (const tightening *tightened = cases; tightened < cases + count; tightened++) {
        hepcl_settings *settings =
            settings_from(algorithm, text_of("%s %s", base, tightened->keys));
        event.settings = settings;
        for (size_t i = 0; i < event.track_count; i++) tracks[i].outcome = (verdict){0};
        OK(seeder->explain(&event, &error));
        size_t tried = 0, recovered = 0;
        for (const track *lost = tracks; lost < tracks + event.track_count; lost++) {
            const objections *why = &lost->outcome.why;
            if (!why->raised) continue;
            const objection *first = &why->at[first_objection(why)];
            const char *name = seeder->cuts[first_objection(why)].name;
            cr_assert_str_neq(name, "rounding", "%s", tightened->keys);
            if (strcmp(name, tightened->cut) != 0 || why->raised & (why->raised - 1) ||
                tried == 3 || excess_of(first) < 0.02 * fabs(first->limit))
                continue;
            tried++;
            recovered += !strcmp(name, "seedConfirmation") ||
                         check_value(seeder, event, settings, &lost->outcome);
        }
        cr_expect(recovered, "%s: %zu lost to %s alone, and none recovered", tightened->keys, tried,
                  tightened->cut);
    }
}

#define KEY(name, value)      \
    {                         \
        name "=" #value, name \
    }

Test(verdicts, a_triplet_key_set_just_beyond_the_value_passes_its_cut)
{
    static const tightening cases[] = {
        KEY("rMax", 110),
        KEY("zMax", 100),
        KEY("zMin", -100),
        KEY("deltaRMinBottom", 45),
        KEY("deltaRMaxTop", 30),
        KEY("rMinMiddle", 100),
        KEY("rMaxMiddle", 65),
        KEY("deltaZMax", 50),
        KEY("collisionRegionMax", 20),
        KEY("cotThetaMax", 2),
        KEY("minPt", 1),
        KEY("impactMax", 0.2),
        KEY("sigmaScattering", 0.3),
        {"numPhiNeighbors=0", "numPhiNeighbors"},
        {"useVariableMiddleSPRange=true deltaRMiddleMinSPRange=100", "deltaRMiddleMinSPRange"},
        {"impactMax=30 sigmaScattering=50 impactWeightFactor=-1 maxSeedsPerSpM=0 "
         "maxSeedsPerSpMConf=999",
         "maxSeedsPerSpM"},
        {"impactMax=30 sigmaScattering=50 impactWeightFactor=-1 maxSeedsPerSpM=999 "
         "maxSeedsPerSpMConf=1",
         "maxSeedsPerSpMConf"},
        {"seedConfirmation=true", "seedConfirmation"},
        {"seedConfirmation=true centralSeedConfirmationRange.rMaxSeedConf=0 "
         "centralSeedConfirmationRange.nTopForLargeR=3",
         "centralSeedConfirmationRange.nTopForLargeR"}};
    check_cuts(hepcl_triplet(), "rMax=200 deltaRMax=100 impactMax=3", cases, HEPCL_LENGTH(cases));
}

Test(verdicts, triplet_values_hold_for_soft_and_displaced_tracks_in_a_reversed_field)
{
    static const tightening cases[] = {
        {"impactMax=150 minPt=1", "minPt"},
        {"minPt=0.02 impactMax=0.2", "impactMax"},
        {"minPt=0.02 impactMax=3 sigmaScattering=0.3", "sigmaScattering"},
        {"minPt=0.02 impactMax=3 phiBinDeflectionCoverage=30 numPhiNeighbors=0",
         "numPhiNeighbors"}};
    check_cuts(hepcl_triplet(), "bFieldInZ=-2 rMax=200 deltaRMax=100", cases, HEPCL_LENGTH(cases));
}

Test(verdicts, a_gbts_key_set_just_beyond_the_value_passes_its_cut)
{
    static const tightening cases[] = {
        KEY("minPt", 1),
        KEY("minLevel", 4),
        KEY("minDeltaRadius", 20),
        KEY("maxAbsTau", 3),
        KEY("zMax", 20),
        KEY("etaMin", -1),
        KEY("tauRatioCut", 0.001),
        KEY("cutDPhiMax", 0.001),
        KEY("cutDCurvMax", 1e-5),
        KEY("maxDChi2X", 0.002),
        KEY("maxDChi2Y", 0.01),
        KEY("maxCurvature", 0.0004),
        KEY("maxZ0", 30),
        {"z0Resolution=0", "z0Resolution"},
        {"minPt=0.2 tauRatioCut=0.1 cutDPhiMax=0.2 maxDChi2X=999 maxDChi2Y=999 "
         "hitShareThreshold=0.1",
         "hitShareThreshold"},
        {"minPt=0.2 tauRatioCut=0.1 cutDPhiMax=0.2 addHit=14", "maxDChi2Y"}};
    check_cuts(hepcl_gbts(), "useTrackmlTables=true minPt=0.7", cases, HEPCL_LENGTH(cases));
}
