/* Conditions and digis for the tests of MAHI. Nothing here needs to be released. */
#ifndef HEPCL_TESTS_CALORIMETER_H
#define HEPCL_TESTS_CALORIMETER_H

#include "reference/mahi.h"
#include "simulation/random.h"
#include "support/fixture.h"

/* The 48 channels of the case "mixed", HPDs and SiPMs, without its keys. */
hepcl_conditions *mixed_conditions(void);

/* A copy of a record at run 0, to change through hepcl_table_data and then to add. */
hepcl_table *copy_record(hepcl_conditions *conditions, const char *record);
void add_record(hepcl_conditions *conditions, const char *record, uint32_t run,
                const hepcl_table *table);

/* Adds, from a run on, the record with one column multiplied by a factor. */
void add_scaled(hepcl_conditions *conditions, const char *record, const char *column, uint32_t run,
                float factor);

/* Pulses of all sizes on random channels, with noise. Each soi is one of those given. */
hepcl_table *random_digis(random_source *random, hepcl_conditions *conditions, size_t rows,
                          size_t samples, int least_soi, int most_soi);

/* With every column. */
hepcl_job *submit_digis(const rig *own, hepcl_queue *queue, hepcl_conditions *conditions,
                        uint32_t run, hepcl_table *digis);
hepcl_table *hits_of(hepcl_job *job);
hepcl_table *fit_digis(const rig *own, hepcl_conditions *conditions, uint32_t run,
                       hepcl_table *digis);

#define CELL(table, type, name, row) ((type *)hepcl_table_data(table, name))[row]

plain_hit hit_at(hepcl_table *hits, size_t row);

/* The name of a value that is outside `share` of the tolerance that docs/mahi.md gives, or null. */
const char *hit_difference(const plain_hit *got, const plain_hit *wanted, double share);

#endif
