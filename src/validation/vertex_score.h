/* Rates primary vertices against the true collisions; docs/score.md defines the measures. */
#ifndef HEPCL_VALIDATION_VERTEX_SCORE_H
#define HEPCL_VALIDATION_VERTEX_SCORE_H

#include "validation/collisions.h"
#include "validation/resolution.h"

#include <jansson.h>

extern const hepcl_table_spec scored_vertices_spec, vertex_links_spec;

#define UNEQUAL_LINKS "the links need a row for each track, in the same order of events and tracks"

typedef enum vertex_count {
    SCORED_EVENTS,
    VISIBLE_COLLISIONS,
    ALL_VERTICES,
    CLEAN_VERTICES,
    MERGED_VERTICES,
    SPLIT_VERTICES,
    FAKE_VERTICES,
    NEAR_VERTICES,
    PRIMARY_TRACKS,
    RIGHT_TRACKS,
    WRONG_TRACKS,
    HARD_SCATTERS_FIRST,
    VERTEX_COUNTS
} vertex_count;

enum { AXES = 3 };

/* Of a vertex that found a collision: fitted less true, in mm and in its own errors. */
typedef struct vertex_deviation {
    float residuals[AXES], pulls[AXES];
} vertex_deviation;

/* It starts as zeros. The counts and deviations of several sheets may be joined. */
typedef struct vertex_sheet {
    uint64_t counts[VERTEX_COUNTS];
    vertex_deviation *deviations;
    size_t deviation_count, capacity;
} vertex_sheet;

/* The tables are as a reader gives them, and `vertices` is null if the event has none. The links of
   the event's tracks begin at the row first_link, and `links` may be null if there are no tracks.
 */
hepcl_status score_vertex_event(vertex_sheet *sheet, const collision_truth *truth,
                                const hepcl_table *vertices, const hepcl_table *links,
                                size_t first_link, hepcl_error *err);

typedef struct vertex_widths {
    spread residuals[AXES], pulls[AXES];
} vertex_widths;

hepcl_status measure_vertex_widths(const vertex_sheet *sheet, vertex_widths *out, hepcl_error *err);

/* Null if memory runs out. */
json_t *vertex_score_json(const vertex_sheet *sheet);

void vertex_sheet_free(vertex_sheet *sheet);

#endif
