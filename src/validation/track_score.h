/* The part of a score that is for tracks. */
#ifndef HEPCL_VALIDATION_TRACK_SCORE_H
#define HEPCL_VALIDATION_TRACK_SCORE_H

#include "validation/score.h"

enum { LONG_TRACK_HITS = 7 };

typedef struct class_definition {
    const char *name;
    double least_pt, most_eta;
} class_definition;

extern const class_definition particle_classes[CLASSES];

/* Adds an event whose particles have been chosen. `tracks` may be null. */
hepcl_status score_tracks(score_sheet *score, const true_event *event, const hepcl_table *tracks,
                          hepcl_error *err);

/* Settles which particles count, and measures the resolutions. */
hepcl_status finish_track_score(score_sheet *score, hepcl_error *err);

void warn_of_track_score(const track_sheet *sheet, warning_sink warnings);

#endif
