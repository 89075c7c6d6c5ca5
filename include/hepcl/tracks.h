/* From hits to fitted tracks: a chain of passes, each of which seeds on the hits that are left, and
   follows its seeds. docs/tracks.md has the passes, and the keys that are derived for them.

   Input "hits", and outputs "tracks" and "rest": as in <hepcl/follow.h>. The tracks are those of
   all passes, and their hits are rows of the input.
   Outputs "vertices" and "links": as in <hepcl/vertices.h>.
   Steps: seeds1, follow1, seeds2, follow2, and so on; then vertices, which runs only if one of its
   outputs is asked for.
   Preset: "trackml", which needs no conditions. */
#ifndef HEPCL_TRACKS_H
#define HEPCL_TRACKS_H

#include <hepcl/algorithm.h>
#include <hepcl/chain.h>

typedef enum hepcl_passes {
    HEPCL_PASSES_FULL = 0,     /* four passes, down to 0.15 GeV */
    HEPCL_PASSES_FAST = 1,     /* two passes, down to 0.9 GeV */
    HEPCL_PASSES_DISPLACED = 2 /* full, and a fifth for tracks that do not come from the beam */
} hepcl_passes;

/* Zero means the default in every field. */
typedef struct hepcl_tracks_options {
    size_t size;
    const char *preset;
    /* With the records of hepcl_tracks(). Add all their intervals before the call. */
    hepcl_conditions *conditions;
    hepcl_passes passes;
    /* They are applied in this order, and nothing is derived over them. KEY reaches every step that
       has it, and STEP.KEY one step. Null values restore the default. */
    const hepcl_preset_value *keys;
    size_t key_count;
} hepcl_tracks_options;

/* Declares the chain as a whole, for help and for hepcl_conditions_read. It has the records of all
   steps, and the keys of the chain and its followers. No processor can be made of it. Static.
   Threads: any. */
HEPCL_API const hepcl_algorithm *hepcl_tracks(void);

/* Makes the chain, which is not yet compiled and may get further steps. It needs no device.
   Threads: any. Errors: HEPCL_E_SETTINGS, HEPCL_E_CONDITIONS. */
HEPCL_API hepcl_status hepcl_tracks_chain(const hepcl_tracks_options *options, hepcl_chain **out,
                                          hepcl_error *err);

#endif
