/* Holds the follower's output against the tracks of the serial reference. */
#ifndef HEPCL_TESTS_TRACKS_H
#define HEPCL_TESTS_TRACKS_H

#include "reference/follow.h"

typedef struct track_tally {
    size_t same;      /* tracks with the same seed and hits on both sides */
    size_t different; /* those that only one side has */
    size_t most_hits, holes;
} track_tally;

/* Adds to the tally, and asserts that the same tracks agree in all their numbers. Rounding may
   decide a cut or a vote, so a different track is no failure by itself. */
void compare_tracks(const hepcl_table *tracks, const reference_track *wanted, size_t count,
                    track_tally *tally, const char *label);

#endif
