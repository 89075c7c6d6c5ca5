/* Makes small random events and random settings for the tests of the triplet seeder. */
#include "support/events.h"

#include "simulation/helix.h"

#include <math.h>

#define UNIFORM(low, high) random_uniform(random, low, high)
#define CHANCE(share) (UNIFORM(0, 1) < (share))
#define WHOLE(low, high) floor(UNIFORM(low, (high) + 1))

enum { Z_EDGE_STEP = 50 };

static const double radii[] = {33, 42, 58, 75, 80, 105, 130, 160, 195, 240};

/* Gives the point two crossed strips, 2 mm apart, which a track in the helix's direction hits. */
static void add_strips(random_source *random, const helix *at, space_point *point)
{
    const double phi = atan2(at->y, at->x), stereo = 0.02, half = 24;
    const double across[] = {-sin(phi) * stereo, cos(phi) * stereo, 0};
    const double direction[] = {cos(at->phi), sin(at->phi), at->cot_theta};
    const double hit[] = {point->x, point->y, point->z};
    const double outer_share = UNIFORM(-1, 1), inner_share = UNIFORM(-1, 1);
    for (int k = 0; k < 3; k++) {
        point->top_half[k] = (float)(half * ((k == 2) + across[k]));
        point->bottom_half[k] = (float)(half * ((k == 2) - across[k]));
        point->top_centre[k] = (float)(hit[k] - outer_share * point->top_half[k]);
        const double inner_centre = hit[k] - 2 * direction[k] - inner_share * point->bottom_half[k];
        point->separation[k] = (float)(point->top_centre[k] - inner_centre);
    }
}

static void add_point(random_source *random, const helix *at, double variance, point_list *out)
{
    cr_assert(out->count < MAX_POINTS);
    space_point *point = &out->at[out->count++];
    point->x = (float)(at->x + random_normal(random, 0.03));
    point->y = (float)(at->y + random_normal(random, 0.03));
    point->z = (float)(at->z + random_normal(random, 0.05));
    point->var_r = (float)(variance * UNIFORM(0, 1));
    point->var_z = (float)(variance * UNIFORM(0, 2));
    add_strips(random, at, point);
}

void random_event(random_source *random, size_t tracks, point_list *out)
{
    const double centre = CHANCE(0.4) ? M_PI : UNIFORM(-M_PI, M_PI);
    const double spread = CHANCE(0.2) ? M_PI : UNIFORM(0.05, 0.5), eta = UNIFORM(0.3, 3);
    const double variance = CHANCE(0.5) ? 0 : pow(10, UNIFORM(-4, -0.5));
    out->count = 0;
    out->vertices = (vertex_list){0};
    for (size_t i = 0; i < tracks; i++) {
        helix track = {.x = random_normal(random, CHANCE(0.2) ? 3 : 0.02),
                       .z = random_normal(random, 70)};
        track.phi = centre + UNIFORM(-spread, spread);
        track.cot_theta = sinh(UNIFORM(-eta, eta));
        track.pt = 0.3 / UNIFORM(0.03, 1);
        track.charge_field = CHANCE(0.5) ? 6e-4 : -6e-4;
        const bool is_noise = CHANCE(0.2);
        for (size_t layer = 0; layer < HEPCL_LENGTH(radii); layer++) {
            if (CHANCE(0.15)) continue;
            helix at = helix_moved(&track,
                                   helix_path_to_radius(&track, radii[layer] + UNIFORM(-1.5, 1.5)));
            if (is_noise) at.z += UNIFORM(-100, 100);
            add_point(random, &at, variance, out);
            track.cot_theta += random_normal(random, 5e-4 / track.pt);
        }
    }
}

void add_soft_and_displaced_tracks(random_source *random, size_t tracks, point_list *points)
{
    const double variance = points->at[0].var_z;
    for (size_t i = 0; i < tracks; i++) {
        const double impact = CHANCE(0.5) ? UNIFORM(-150, 150) : UNIFORM(-3, 3);
        helix track = {.z = random_normal(random, 50), .phi = UNIFORM(-M_PI, M_PI)};
        track.x = -impact * sin(track.phi);
        track.y = impact * cos(track.phi);
        track.cot_theta = CHANCE(0.5) ? UNIFORM(-0.1, 0.1) : UNIFORM(-2, 2);
        track.pt = pow(10, UNIFORM(-2.3, 0));
        track.charge_field = CHANCE(0.5) ? 6e-4 : -6e-4;
        const double full_turn = 2 * M_PI * track.pt / fabs(track.charge_field);
        for (size_t hit = 0; hit < 2 * HEPCL_LENGTH(radii); hit++) {
            const double path = helix_path_to_radius(&track, radii[hit / 2] + UNIFORM(-1.5, 1.5));
            const bool returns = hit % 2;
            if (path > full_turn / 2 || (returns && full_turn > 1500)) continue;
            const helix at = helix_moved(&track, returns ? full_turn - path : path);
            add_point(random, &at, variance, points);
        }
    }
}

void add_ties(random_source *random, point_list *points)
{
    for (size_t i = 0, count = points->count; i < count && points->count < MAX_POINTS; i++) {
        space_point *point = &points->at[i];
        if (CHANCE(0.05)) point->z = Z_EDGE_STEP * roundf(point->z / Z_EDGE_STEP);
        if (CHANCE(0.08)) points->at[points->count++] = *point;
        else if (CHANCE(0.03)) {
            points->at[points->count] = *point;
            points->at[points->count++].z += 0.25F;
        }
    }
}

static void set(hepcl_settings *settings, const char *key, double value)
{
    OK(hepcl_settings_set(settings, key, value, &error));
}

/* Sets the key with the probability `share`; otherwise it keeps its value. */
#define MAYBE(share, key, value) \
    if (CHANCE(share)) set(settings, key, value)

static void random_z_bins(random_source *random, hepcl_settings *settings)
{
    enum { MOST = 6 };
    const size_t bins = (size_t)WHOLE(1, MOST);
    double edges[MOST + 1], looping[MOST], pairs[3][2 * MOST];
    edges[0] = -Z_EDGE_STEP * WHOLE(2, 12);
    for (size_t k = 0; k < bins; k++) {
        edges[k + 1] = edges[k] + Z_EDGE_STEP * WHOLE(1, 24.0 / (double)bins);
        for (int side = 0; side < 2; side++) {
            pairs[side][2 * k] = CHANCE(0.1) ? 1 : WHOLE(-2, 0);
            /* Acts loops without end on a range that ends two bins before the first. */
            pairs[side][2 * k + 1] = fmax(pairs[side][2 * k] + WHOLE(0, 3), -1);
        }
        pairs[2][2 * k] = UNIFORM(30, 90);
        pairs[2][2 * k + 1] = UNIFORM(90, 220);
        const size_t other = (size_t)WHOLE(0, (double)k);
        looping[k] = other < k ? looping[other] : 0;
        looping[other] = (double)k + 1;
    }
    OK(hepcl_settings_set_list(settings, "zBinEdges", edges, bins + 1, &error));
    const char *const keys[] = {"zBinNeighborsBottom", "zBinNeighborsTop", "rRangeMiddleSP"};
    for (size_t i = 0; i < HEPCL_LENGTH(keys); i++)
        if (CHANCE(0.5)) OK(hepcl_settings_set_list(settings, keys[i], pairs[i], 2 * bins, &error));
    if (CHANCE(0.5))
        OK(hepcl_settings_set_list(settings, "zBinsCustomLooping", looping,
                                   bins - (bins > 1 && CHANCE(0.3)), &error));
}

static void random_grid(random_source *random, hepcl_settings *settings)
{
    MAYBE(0.7, "bFieldInZ", UNIFORM(1.5, 2.5));
    MAYBE(0.3, "beamPosX", UNIFORM(-1, 1));
    MAYBE(0.3, "beamPosY", UNIFORM(-1, 1));
    MAYBE(0.9, "minPt", UNIFORM(0.15, 1.2));
    MAYBE(0.7, "cotThetaMax", UNIFORM(1, 30));
    MAYBE(0.9, "impactMax", UNIFORM(0.5, 20));
    MAYBE(0.8, "deltaRMin", UNIFORM(1, 25));
    MAYBE(0.9, "deltaRMax", UNIFORM(50, 350));
    MAYBE(0.3, "rMin", UNIFORM(0, 100));
    MAYBE(0.9, "rMax", UNIFORM(150, 400));
    MAYBE(0.6, "zMin", UNIFORM(-1500, -100));
    MAYBE(0.6, "zMax", UNIFORM(100, 1500));
    MAYBE(0.2, "phiMin", UNIFORM(-3.14, -1));
    MAYBE(0.2, "phiMax", UNIFORM(1, 3.14));
    MAYBE(0.4, "phiBinDeflectionCoverage", WHOLE(1, 4));
    MAYBE(0.3, "maxPhiBins", CHANCE(0.5) ? WHOLE(1, 6) : WHOLE(7, 100));
    MAYBE(0.5, "numPhiNeighbors", WHOLE(0, 4));
    if (CHANCE(0.5)) random_z_bins(random, settings);
    MAYBE(0.4, "useVariableMiddleSPRange", 1);
    MAYBE(0.7, "deltaRMiddleMinSPRange", UNIFORM(0, 50));
    MAYBE(0.7, "deltaRMiddleMaxSPRange", UNIFORM(0, 70));
    MAYBE(0.7, "rMinMiddle", UNIFORM(30, 90));
    MAYBE(0.7, "rMaxMiddle", UNIFORM(100, 220));
}

static void random_cuts(random_source *random, hepcl_settings *settings)
{
    MAYBE(0.4, "deltaRMinBottom", UNIFORM(1, 25));
    MAYBE(0.4, "deltaRMaxBottom", UNIFORM(40, 200));
    MAYBE(0.4, "deltaRMinTop", UNIFORM(1, 25));
    MAYBE(0.4, "deltaRMaxTop", UNIFORM(40, 200));
    MAYBE(0.3, "deltaZMin", UNIFORM(-400, 0));
    MAYBE(0.3, "deltaZMax", UNIFORM(20, 400));
    MAYBE(0.7, "collisionRegionMin", UNIFORM(-300, -20));
    MAYBE(0.7, "collisionRegionMax", UNIFORM(20, 300));
    MAYBE(0.4, "interactionPointCut", 1);
    MAYBE(0.4, "helixCutTolerance", UNIFORM(0.3, 1.5));
    /* sigmaScattering is sometimes so large that the limit on a kink grows faster than cot(theta).
     */
    MAYBE(0.8, "sigmaScattering", CHANCE(0.1) ? UNIFORM(50, 200) : UNIFORM(0.5, 8));
    MAYBE(0.7, "radLengthPerSeed", UNIFORM(0.01, 0.3));
    MAYBE(0.7, "toleranceParam", UNIFORM(0.7, 3));
    MAYBE(0.25, "useExtraCuts", 1);
}

static void random_region(random_source *random, hepcl_settings *settings, const char *side)
{
#define MEMBER(name) text_of("%sSeedConfirmationRange.%s", side, name)
    MAYBE(0.8, MEMBER("zMinSeedConf"), UNIFORM(-200, 0));
    MAYBE(0.8, MEMBER("zMaxSeedConf"), UNIFORM(0, 200));
    MAYBE(0.9, MEMBER("rMaxSeedConf"), UNIFORM(35, 120));
    MAYBE(0.9, MEMBER("nTopForSmallR"), WHOLE(0, 3));
    MAYBE(0.9, MEMBER("nTopForLargeR"), WHOLE(0, 3));
    MAYBE(0.8, MEMBER("seedConfMinBottomRadius"), UNIFORM(30, 90));
    MAYBE(0.8, MEMBER("seedConfMaxZOrigin"), UNIFORM(10, 150));
    MAYBE(0.8, MEMBER("minImpactSeedConf"), UNIFORM(0.02, 2));
}

static void random_selection(random_source *random, hepcl_settings *settings)
{
    MAYBE(0.7, "deltaInvHelixDiameter", pow(10, UNIFORM(-5.5, -3.5)));
    MAYBE(0.7, "compatSeedWeight", UNIFORM(1, 300));
    MAYBE(0.7, "compatSeedLimit", WHOLE(0, 4));
    MAYBE(0.7, "impactWeightFactor", UNIFORM(0.5, 100));
    MAYBE(0.7, "zOriginWeightFactor", UNIFORM(0, 3));
    MAYBE(0.5, "numSeedIncrement", WHOLE(0, 2));
    MAYBE(0.6, "seedWeightIncrement", UNIFORM(-50, 500));
    MAYBE(0.4, "useDeltaRinsteadOfTopRadius", 1);
    MAYBE(0.8, "maxSeedsPerSpM", CHANCE(0.1) ? 1000 : WHOLE(0, 7));
    MAYBE(0.7, "maxSeedsPerSpMConf", CHANCE(0.1) ? 1000 : WHOLE(0, 8));
    MAYBE(0.7, "maxQualitySeedsPerSpMConf", WHOLE(0, 8));
    MAYBE(0.5, "seedConfirmation", 1);
    random_region(random, settings, "central");
    random_region(random, settings, "forward");
}

hepcl_settings *random_settings(random_source *random, bool strips)
{
    for (;;) {
        hepcl_settings *settings =
            settings_from(hepcl_triplet(), strips ? "useStripInfo=true" : "");
        random_grid(random, settings);
        random_cuts(random, settings);
        random_selection(random, settings);
        if (hepcl_settings_check(settings, NULL) == HEPCL_OK) return settings;
        hepcl_settings_release(settings);
    }
}

void admit_soft_and_displaced_tracks(random_source *random, hepcl_settings *settings)
{
    MAYBE(0.5, "bFieldInZ", -hepcl_settings_get(settings, "bFieldInZ"));
    MAYBE(0.6, "minPt", pow(10, UNIFORM(-2.7, -1)));
    MAYBE(0.6, "impactMax", UNIFORM(20, 500));
}

void add_further_cuts(random_source *random, hepcl_settings *settings, point_list *points)
{
    const unsigned cuts = (unsigned)WHOLE(1, 7);
    set(settings, "useTimeDoubletCut", cuts & 1);
    set(settings, "useTimeTripletCut", cuts >> 1 & 1);
    set(settings, "inputVertices", cuts >> 2);
    MAYBE(0.8, "doubletTimeCutNSigma", UNIFORM(1, 4));
    MAYBE(0.8, "tripletTimeChi2Max", UNIFORM(1, 10));
    MAYBE(0.8, "vertexZNSigma", UNIFORM(0, 5));
    MAYBE(0.8, "vertexZMargin", UNIFORM(0, 10));
    const double resolution = UNIFORM(0.01, 0.1), start = UNIFORM(-25, 25);
    for (space_point *p = points->at; p < points->at + points->count; p++) {
        p->t = (float)(start + hypotf(hypotf(p->x, p->y), p->z) / 300 +
                       random_normal(random, resolution));
        p->var_t = CHANCE(0.05) ? 0 : (float)(resolution * resolution * UNIFORM(0.3, 2));
        if (!(cuts & 2) && CHANCE(0.05)) p->t = p->var_t = NAN;
    }
    /* Some windows are so wide that they hold others, and some are the same. */
    static known_vertex vertices[200];
    points->vertices = (vertex_list){cuts & 4 ? vertices : NULL,
                                     (size_t)(CHANCE(0.1) ? WHOLE(0, 1) * 200 : WHOLE(1, 20))};
    for (size_t i = 0; i < points->vertices.count; i++)
        vertices[i] = i && CHANCE(0.1) ? vertices[i - 1]
                                       : (known_vertex){(float)random_normal(random, 70),
                                                        (float)pow(10, UNIFORM(-3, 2))};
}

hepcl_table *points_view(const point_list *points, size_t columns)
{
    hepcl_column all[TIME_COLUMNS];
    for (size_t i = 0; i < columns; i++)
        all[i] =
            (hepcl_column){hepcl_triplet()->inputs->columns[i].name, HEPCL_F32,
                           (const char *)points->at + i * sizeof(float), sizeof(space_point), 1};
    hepcl_table *view = NULL;
    OK(hepcl_table_view(all, columns, points->count, &view, &error));
    return view;
}

hepcl_table *seed_points(const rig *test_rig, const point_list *points, size_t columns)
{
    hepcl_table *view = points_view(points, columns), *seeds = NULL;
    hepcl_input vertices = {"vertices", NULL};
    const known_vertex *first = points->vertices.at;
    if (first) {
        const hepcl_column both[] = {{"z", HEPCL_F32, &first->z, sizeof *first, 1},
                                     {"var_z", HEPCL_F32, &first->var_z, sizeof *first, 1}};
        OK(hepcl_table_view(both, HEPCL_LENGTH(both), points->vertices.count, &vertices.table,
                            &error));
    }
    const hepcl_job_options options = {
        .size = sizeof options, .inputs = &vertices, .input_count = first != NULL};
    OK(hepcl_run(test_rig->queue, test_rig->processor, view, &options, &seeds, &error));
    hepcl_table_release(vertices.table);
    hepcl_table_release(view);
    return seeds;
}
