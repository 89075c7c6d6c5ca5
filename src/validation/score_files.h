/* Rates a file of seeds or tracks against the truth of the files of hits that they were found in.
 */
#ifndef HEPCL_VALIDATION_SCORE_FILES_H
#define HEPCL_VALIDATION_SCORE_FILES_H

#include "validation/score.h"
#include "validation/truth_files.h"

/* The score must be as score_start expects it. Where the hits' id_column is left open, it is the
   one that the file of candidates records. Call score_free after a failure too. */
hepcl_status score_files(const char *candidates, hit_files hits, score_sheet *score,
                         hepcl_error *err);

#endif
