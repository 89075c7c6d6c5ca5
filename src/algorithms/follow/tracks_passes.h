/* The passes of the chain "tracks", and the keys that they derive from the detector. */
#ifndef HEPCL_FOLLOW_TRACKS_PASSES_H
#define HEPCL_FOLLOW_TRACKS_PASSES_H

#include <hepcl/tracks.h>

enum { MOST_PASSES = 5 };

typedef struct pass_plan {
    bool uses_graph; /* GBTS seeds, and not the triplet seeder */
    bool is_displaced;
    double least_pt; /* 0: as low as the field allows */
    /* GBTS's cuts on links; 0 for its default. */
    double tau_ratio, most_dphi, most_dcurvature;
    double work_factor; /* the wide windows of soft tracks need more than GBTS's usual budget */
    double seeds_a_middle;
    double least_score;
} pass_plan;

/* Returns their number. */
size_t plan_passes(hepcl_passes passes, bool has_graph_tables, pass_plan plans[MOST_PASSES]);

/* Both set those keys of a step that `settings` has not set. `follower` has the settings in force
   of the pass's follower, and `tables` are what follow_choose_tables gives. */
hepcl_status derive_follower_keys(const pass_plan *plan, hepcl_payload *const *tables,
                                  hepcl_settings *settings, hepcl_error *err);
hepcl_status derive_seeder_keys(const pass_plan *plan, hepcl_payload *const *tables,
                                const hepcl_settings *follower, double z_range,
                                hepcl_settings *settings, hepcl_error *err);

#endif
