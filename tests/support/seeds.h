/* Compares seeds with the reference's and with Acts'. */
#ifndef HEPCL_TESTS_SEEDS_H
#define HEPCL_TESTS_SEEDS_H

#include "support/events.h"

seed_list seeds_of_table(hepcl_table *table);

/* Reads the CSV of hepcl or of bench/peers/acts_triplet.cpp. Columns that the file lacks are NaN.
 */
seed_list seeds_of_file(const char *path);

/* Asserts that the rig finds the reference's seeds, in the same order and with the same bits in
   quality and vertex_z. Returns the number of seeds. */
size_t expect_as_reference(const rig *test_rig, const hepcl_settings *settings,
                           const point_list *points, size_t columns, const char *label);

typedef struct agreement {
    size_t common, missing, extra;
    size_t untied;    /* missing or extra seeds with no rival of the same middle and quality */
    size_t imprecise; /* common seeds with a value outside its tolerance */
} agreement;

/* Matches the seeds by their three hits. It sorts both lists in place. */
agreement compare_with_acts(seed_list ours, seed_list acts);

#endif
