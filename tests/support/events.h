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
    vertex_list vertices; /* `at` is null unless the settings take them */
} point_list;

/* Makes the points of tracks and noise in a wedge of phi. All points have strips, and in half of
   the events they have variances. */
void random_event(random_source *random, size_t tracks, point_list *out);

/* Adds tracks down to 5 MeV and from up to 150 mm off the beam, at any phi, with the hits that they
   leave as they curl back inward. The new points have variances if the event's first point has. */
void add_soft_and_displaced_tracks(random_source *random, size_t tracks, point_list *points);

/* Repeats some points, exactly or at the same radius, and moves others onto the edges of z bins, so
   that the rules for ties decide the result. */
void add_ties(random_source *random, point_list *points);

/* Returns settings that pass the seeder's check, in which any key may have a random value. */
hepcl_settings *random_settings(random_source *random, bool strips);

/* Changes the settings so that they may have a field of either sign, and mostly a minPt or an
   impactMax that admits the tracks of add_soft_and_displaced_tracks. They remain valid. */
void admit_soft_and_displaced_tracks(random_source *random, hepcl_settings *settings);

/* Turns on at least one of the cuts on time and vertices, and gives the points times and vertices
   of which those cuts pass a good share. */
void add_further_cuts(random_source *random, hepcl_settings *settings, point_list *points);

/* Returns a view of the points with the first `columns` columns of the seeder's input. The
   constants below are the useful numbers. */
hepcl_table *points_view(const point_list *points, size_t columns);

enum { POSITION_COLUMNS = 3, VARIANCE_COLUMNS = 5, STRIP_COLUMNS = 17, TIME_COLUMNS = 19 };

/* Runs the rig on those columns, with the vertices if there is a list of them. */
hepcl_table *seed_points(const rig *test_rig, const point_list *points, size_t columns);

#endif
