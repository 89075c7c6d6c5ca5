/* Counts of particles, and of seeds or tracks, in total and in bins of pT and eta. */
#ifndef HEPCL_VALIDATION_SCORE_TABLE_H
#define HEPCL_VALIDATION_SCORE_TABLE_H

#include "validation/binning.h"

#include <stdint.h>

typedef struct score_counts {
    uint64_t particles, found, candidates, fakes, duplicates;
} score_counts;

/* The classes of particles whose efficiencies are quoted for tracks. */
typedef enum particle_class { CLASS_A, CLASS_B, CLASS_C, CLASS_SECONDARY, CLASSES } particle_class;

typedef struct score_table {
    score_counts total, by_pt[NO_BIN + 1], by_eta[NO_BIN + 1];
    score_counts by_class[CLASSES]; /* particles only, and only for tracks */
} score_table;

/* Adds to the total, and to a bin of either kind. */
void score_table_add(score_table *table, const score_bins *bins, double pt, double eta,
                     score_counts more);

#endif
