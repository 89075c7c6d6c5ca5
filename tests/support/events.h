/* Small random events and settings for the triplet seeder. */
#ifndef HEPCL_TESTS_EVENTS_H
#define HEPCL_TESTS_EVENTS_H

#include "reference/triplet.h"
#include "simulation/random.h"
#include "support/fixture.h"

enum { MAX_POINTS = 20000 };

typedef struct point_list {
    space_point at[MAX_POINTS];
    size_t count;
} point_list;

/* Tracks and noise in a wedge of phi, with strips, and in half of the events with variances. */
void random_event(random_source *random, size_t tracks, point_list *out);

/* Adds tracks down to 5 MeV and from up to 150 mm off the beam, at any phi, with the hits of their
   way back in too. They have variances if the first point has. */
void add_soft_and_displaced_tracks(random_source *random, size_t tracks, point_list *points);

/* Copies some points, and moves others to one radius or to z bin edges, so that tie rules matter.
 */
void add_ties(random_source *random, point_list *points);

/* Valid values for every key. */
hepcl_settings *random_settings(random_source *random, bool strips);

/* Gives valid settings a field of either sign, and mostly a minPt or an impactMax for such tracks.
 */
void admit_soft_and_displaced_tracks(random_source *random, hepcl_settings *settings);

/* A view of the array of structs, with the first `columns` of the seeder's input. */
hepcl_table *points_view(const point_list *points, size_t columns);

enum { POSITION_COLUMNS = 3, VARIANCE_COLUMNS = 5, STRIP_COLUMNS = 17 };

#endif
