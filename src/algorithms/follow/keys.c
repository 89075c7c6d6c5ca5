/* Declares the follower's keys, checks them, and turns them into the kernels' cuts. */
#include "algorithms/follow/keys.h"

#include "model/declare.h"
#include "model/key_checks.h"

/* clang-format off */
const hepcl_key follow_keys[] = {
    REAL_KEY("bFieldInZ", 2, -1000, 1000, "T", "field along z, where there is no map; not 0", .record = "field",
             .mode = "useTrackmlTables", .mode_initial = TRACKML_CENTRAL_FIELD),
    SIGNED_KEY("fieldCentreX", 0, "mm", "position of the axis of the record fieldMap", .record = "trainedKeys"),
    SIGNED_KEY("fieldCentreY", 0, "mm", "position of the axis of the record fieldMap", .record = "trainedKeys"),
    SIGNED_KEY("beamPosX", 0, "mm", "position of the beam", .record = "beamSpot"),
    SIGNED_KEY("beamPosY", 0, "mm", "position of the beam", .record = "beamSpot"),
    REAL_KEY("beamSigma", 0.1, LEAST, 1000, "mm", "width of the beam; it guides the search, and does not enter the fit"),
    FLAG_KEY("useTrackmlTables", 0, "where the conditions give no layers, take TrackML's, and its field unless one is given"),
    REAL_KEY("mass", 0.1396, 0, 1000, "GeV", "of the particles, for scattering and loss of energy"),
    REAL_KEY("energyLoss", 0.03, 0, 1000, "GeV/X0", "mean loss of energy in material", .record = "trainedKeys"),
    REAL_KEY("lossSpread", 0.03, 0, 1000, "GeV/X0", "its standard deviation", .record = "trainedKeys"),

    REAL_KEY("chi2Max", 30, LEAST, LARGE, "", "a hit must stay below this chi2"),
    REAL_KEY("windowSigmas", 4, LEAST, 1000, "", "half the width of a search window, in standard deviations"),
    SIZE_KEY("holeCost", 3, "", "score lost on a layer that should have a hit, and has none"),
    SIZE_KEY("minGap", 0.05, "mm", "least distance between the planes of two hits on one layer"),
    INTEGER_KEY("minHits", 4, LEAST_SEED_HITS, MOST_TRACK_HITS, "fewest hits of a track"),
    SIGNED_KEY("minScore", 10, "", "a track's score must be above this"),
    REAL_KEY("maxSharedFollowed", 0.5, 0, 1, "", "share of its hits that a track may lose to better ones before the fit"),
    REAL_KEY("maxShared", 0.3, 0, 1, "", "the same after the fit"),
    FLAG_KEY("displaced", 0, "do not assume that tracks come from the beam"),
    FLAG_KEY("fitOnly", 0, "fit each seed's hits as they are, without search, cuts or votes"),
    INTEGER_KEY("pass", 1, 1, 1000, "the pass's number; above 1, the hits must be an earlier pass's output rest"),
};
/* clang-format on */

hepcl_status follow_check_keys(hepcl_settings *settings, hepcl_error *err)
{
    HEPCL_TRY(check_field_key(settings, err));
    return warn_of_energy_unit(settings, "mass", err);
}

follow_cuts follow_cuts_from(const hepcl_settings *settings)
{
#define KEY(name) hepcl_settings_get(settings, name)
    return (follow_cuts){.uniform_bend = (float)(-BEND_OF_A_TESLA * KEY("bFieldInZ")),
                         .field_centre_x = (float)KEY("fieldCentreX"),
                         .field_centre_y = (float)KEY("fieldCentreY"),
                         .beam_x = (float)KEY("beamPosX"),
                         .beam_y = (float)KEY("beamPosY"),
                         .beam_variance = (float)(KEY("beamSigma") * KEY("beamSigma")),
                         .mass2 = (float)(KEY("mass") * KEY("mass")),
                         .energy_loss = (float)KEY("energyLoss"),
                         .loss_spread = (float)KEY("lossSpread"),
                         .most_chi2 = (float)KEY("chi2Max"),
                         .window_sigmas = (float)KEY("windowSigmas"),
                         .hole_cost = (float)KEY("holeCost"),
                         .least_gap = (float)KEY("minGap"),
                         .least_score = (float)KEY("minScore"),
                         .most_shared = {(float)KEY("maxSharedFollowed"), (float)KEY("maxShared")},
                         .least_hits = (uint32_t)KEY("minHits"),
                         .is_displaced = KEY("displaced") != 0,
                         .fits_only = KEY("fitOnly") != 0,
                         .pass = (uint32_t)KEY("pass")};
#undef KEY
}
