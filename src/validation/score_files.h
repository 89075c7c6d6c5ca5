/* Rates a file of seeds against the truth of the files of hits that they were found in. */
#ifndef HEPCL_VALIDATION_SCORE_FILES_H
#define HEPCL_VALIDATION_SCORE_FILES_H

#include "validation/score.h"
#include "validation/truth_files.h"

/* The caller sets the score's choice and field, and zeroes the rest. Where the field, the beam or
   the hits' id_column are left open, they are those that the file of seeds records. */
hepcl_status score_files(const char *seeds, hit_files hits, seed_score *score, hepcl_error *err);

#endif
