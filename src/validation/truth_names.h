#ifndef HEPCL_ANALYSIS_TRUTH_NAMES_H
#define HEPCL_ANALYSIS_TRUTH_NAMES_H

#include "validation/truth.h"

/* The file of links or of particles whose name differs from that of the hits only in its last word,
   or null. The caller frees it. */
char *truth_file_beside(const char *hits, const hepcl_table_spec *spec);

#endif
