/* Counts of particles, and of seeds or tracks, in total and in bins of pT and eta. */
#ifndef HEPCL_VALIDATION_SCORE_TABLE_H
#define HEPCL_VALIDATION_SCORE_TABLE_H

#include <stddef.h>
#include <stdint.h>

/* Bin i is from edges[i] up to edges[i + 1]. */
typedef struct binning {
    const double *edges;
    size_t count;
} binning;

enum { PT_BINS = 8, ETA_BINS = 10, ABS_ETA_BINS = 5 };
extern const binning pt_bins, eta_bins, abs_eta_bins;

size_t bin_of(binning bins, double value);

typedef struct score_counts {
    uint64_t particles, found, candidates, fakes, duplicates;
} score_counts;

/* The classes of particles whose efficiencies are quoted for tracks. */
typedef enum particle_class { CLASS_A, CLASS_B, CLASS_C, CLASS_SECONDARY, CLASSES } particle_class;

typedef struct score_table {
    score_counts total, by_pt[PT_BINS], by_eta[ETA_BINS];
    score_counts by_class[CLASSES]; /* particles only, and only for tracks */
} score_table;

/* Adds to the total, and to a bin of either kind. */
void score_table_add(score_table *table, double pt, double eta, score_counts more);

#endif
