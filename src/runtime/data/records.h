/* The payloads that one job uses: one for each of its algorithm's records. */
#ifndef HEPCL_RUNTIME_RECORDS_H
#define HEPCL_RUNTIME_RECORDS_H

#include <hepcl/algorithm.h>

#include <stdatomic.h>

typedef struct record_set {
    atomic_size_t references;
    const hepcl_algorithm *algorithm;
    hepcl_identity identity;
    hepcl_payload *payloads[]; /* null for an optional record that the conditions lack */
} record_set;

/* Looks up every record at the key, and fails if a required one is missing. conditions may be null,
   and then count as empty. */
hepcl_status records_find(const hepcl_algorithm *algorithm, hepcl_conditions *conditions,
                          uint64_t key, record_set **out, hepcl_error *err);
void records_release(record_set *records);

/* Checks the columns of every payload against the declaration, and then runs the algorithm's
   check_records. */
hepcl_status records_check(const record_set *records, hepcl_error *err);

/* Returns whether any payload gives keys to the settings. *out gets the identity of those that
   do. */
bool records_give_keys(const record_set *records, hepcl_identity *out);

/* Makes a copy of the settings with the keys that the payloads give. */
hepcl_status records_apply(const record_set *records, const hepcl_settings *settings,
                           hepcl_settings **out, hepcl_error *err);

/* Makes a job's output keep the payloads, for hepcl_table_record. */
void records_attach(record_set *records, hepcl_table *output);

#endif
