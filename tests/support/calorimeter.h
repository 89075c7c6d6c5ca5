/* Conditions and digis for the tests of MAHI. Nothing here needs to be released. */
#ifndef HEPCL_TESTS_CALORIMETER_H
#define HEPCL_TESTS_CALORIMETER_H

#include "reference/mahi.h"
#include "simulation/random.h"
#include "support/fixture.h"

/* The conditions of tests/data/mahi/mixed, which has 48 channels with HPDs and SiPMs. Its records
   of keys and its list of bad channels are left out. */
hepcl_conditions *mixed_conditions(void);

/* Copies a record's payload of run 0, which a test can then change through hepcl_table_data and
   pass to add_record. */
hepcl_table *copy_record(hepcl_conditions *conditions, const char *record);
void add_record(hepcl_conditions *conditions, const char *record, uint32_t run,
                const hepcl_table *table);

/* Adds, from a run on, the record with one column multiplied by a factor. */
void add_scaled(hepcl_conditions *conditions, const char *record, const char *column, uint32_t run,
                float factor);

/* Pulses of all sizes on random channels, with noise. Each digi's sample of interest lies from
   least_soi to most_soi. */
hepcl_table *random_digis(random_source *random, hepcl_conditions *conditions, size_t rows,
                          size_t samples, int least_soi, int most_soi);

/* Submits a job that asks for every column of the rec hits. A null queue means the rig's. */
hepcl_job *submit_digis(const rig *test_rig, hepcl_queue *queue, hepcl_conditions *conditions,
                        uint32_t run, hepcl_table *digis);
/* Waits for the job, releases it and returns its rec hits. */
hepcl_table *hits_of(hepcl_job *job);
hepcl_table *fit_digis(const rig *test_rig, hepcl_conditions *conditions, uint32_t run,
                       hepcl_table *digis);

#define CELL(table, type, name, row) ((type *)hepcl_table_data(table, name))[row]

reference_hit hit_at(hepcl_table *hits, size_t row);

/* Returns the name of the first column in which the hits differ by more than `share` times the
   tolerance that docs/mahi.md gives, or null if they agree. */
const char *hit_difference(const reference_hit *got, const reference_hit *wanted, double share);

#endif
