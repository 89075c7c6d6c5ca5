/* What the algorithms' hooks for hepcl_review share: the wording of warnings, and the seeders'
   search for the reason why a run gave next to no seeds. libhepcl links no objects of this folder,
   so all of it is inline. */
#ifndef HEPCL_MODEL_REVIEW_H
#define HEPCL_MODEL_REVIEW_H

#include "base/types.h"

#include <hepcl/algorithm.h>

#include <math.h>

#define REVIEW_WARNING(review, is_doubt, ...)              \
    do {                                                   \
        hepcl_error warning;                               \
        hepcl_error_set(&warning, HEPCL_OK, __VA_ARGS__);  \
        (review)->warn(review, is_doubt, warning.message); \
    } while (0)

/* A doubt about the input or the conditions is an error in a strict run. A remark never is. */
#define REVIEW_DOUBT(review, ...) REVIEW_WARNING(review, true, __VA_ARGS__)
#define REVIEW_REMARK(review, ...) REVIEW_WARNING(review, false, __VA_ARGS__)

/* Sound settings give a seed for every few dozen hits, so one in a thousand is suspect. */
static inline bool has_too_few_seeds(const hepcl_review *review)
{
    return 1000 * review->output_rows < review->input_rows;
}

/* A walk over the hits of the review's event, which notes where they lie. */
typedef struct hit_survey {
    const hepcl_column *x_column, *y_column, *z_column;
    double beam_x, beam_y;
    size_t rows, next_row;
    /* The current hit. Its radius is the distance from the beam. */
    size_t row;
    double r, z;
    /* The hits so far. */
    uint64_t hits;
    double least_r, most_r, least_z, most_z;
} hit_survey;

/* The review must have an event, and the algorithm the keys beamPosX and beamPosY. */
static inline hit_survey survey_start(const hepcl_review *review)
{
    /* The first hits of a large event tell as much as all of them. */
    enum { MOST_SURVEYED_ROWS = 200000 };
    const size_t rows = hepcl_table_rows(review->event);
    return (hit_survey){.x_column = hepcl_table_find(review->event, "x"),
                        .y_column = hepcl_table_find(review->event, "y"),
                        .z_column = hepcl_table_find(review->event, "z"),
                        .beam_x = hepcl_settings_get(review->settings, "beamPosX"),
                        .beam_y = hepcl_settings_get(review->settings, "beamPosY"),
                        .rows = rows < MOST_SURVEYED_ROWS ? rows : MOST_SURVEYED_ROWS,
                        .least_r = INFINITY,
                        .most_r = -INFINITY,
                        .least_z = INFINITY,
                        .most_z = -INFINITY};
}

/* The current hit's value in a column of the event. */
static inline double surveyed_value(const hit_survey *survey, const hepcl_column *column)
{
    return (double)column_value(column, survey->row, 0);
}

/* Moves on to the next hit with a finite position. Returns false if there is none. */
static inline bool survey_next(hit_survey *survey)
{
    while (survey->next_row < survey->rows) {
        survey->row = survey->next_row++;
        survey->r = hypot(surveyed_value(survey, survey->x_column) - survey->beam_x,
                          surveyed_value(survey, survey->y_column) - survey->beam_y);
        survey->z = surveyed_value(survey, survey->z_column);
        if (!isfinite(survey->r + survey->z)) continue;
        survey->hits++;
        survey->least_r = fmin(survey->least_r, survey->r);
        survey->most_r = fmax(survey->most_r, survey->r);
        survey->least_z = fmin(survey->least_z, survey->z);
        survey->most_z = fmax(survey->most_z, survey->z);
        return true;
    }
    return false;
}

/* The end of a warning about the hits' radii; empty if they are plausible in mm. Few trackers begin
   within 12 mm of the beam. */
static inline const char *unit_hint(const hit_survey *survey)
{
    if (survey->most_r < 2) return ", so the input may be in m and not in mm";
    if (survey->least_r < 12) return ", so the input may be in cm and not in mm";
    return survey->least_r > 5000 ? ", so the input may be in micrometres and not in mm" : "";
}

typedef struct seeding_stage {
    size_t counter;              /* of what passes the stage */
    const char *why_it_is_empty; /* with the keys to look at */
} seeding_stage;

/* If there is no seed at all, names the first of the stages that let nothing pass. `survey` is null
   if the review has no event. */
static inline void remark_on_empty_stage(const hepcl_review *review, const seeding_stage *stages,
                                         size_t stage_count, const hit_survey *survey)
{
    if (review->output_rows) return;
    const seeding_stage *stage = stages;
    while (stage < stages + stage_count - 1 && review->counters[stage->counter]) stage++;
    REVIEW_REMARK(review, "no seed: %s, so the counter %s is 0%s", stage->why_it_is_empty,
                  hepcl_settings_algorithm(review->settings)->counters[stage->counter],
                  survey && *unit_hint(survey) ? "; mind that lengths must be in mm" : "");
}

#endif
