/* Conditions are records of immutable payloads, each with an interval of validity. A context
   uploads a payload when a job first uses it, once, however many threads and queues ask. Payloads
   and conditions need no device, and may serve several contexts. */
#ifndef HEPCL_CONDITIONS_H
#define HEPCL_CONDITIONS_H

#include <hepcl/queue.h>
#include <hepcl/settings.h>
#include <hepcl/table.h>

typedef struct hepcl_payload hepcl_payload;
typedef struct hepcl_conditions hepcl_conditions;

/* A hash of a payload's layout and contents. Equal payloads share one device copy. */
typedef struct hepcl_identity {
    uint64_t high, low;
} hepcl_identity;

/* Copies a table that is on the host. Threads: any. Errors: HEPCL_E_LIMIT. */
HEPCL_API hepcl_status hepcl_payload_create(const hepcl_table *table, hepcl_payload **out,
                                            hepcl_error *err);

/* Does the same, and notes the file or other place that the table came from and, unless `lines` is
   null, the line of each row. Messages name them; they are no part of the identity. Threads: any.
   Errors: HEPCL_E_LIMIT. */
HEPCL_API hepcl_status hepcl_payload_create_with_origin(const hepcl_table *table,
                                                        const char *origin, const uint64_t *lines,
                                                        hepcl_payload **out, hepcl_error *err);

/* Returns payload, as one more reference to release. Threads: any. */
HEPCL_API hepcl_payload *hepcl_payload_retain(hepcl_payload *payload);

/* Threads: any. */
HEPCL_API void hepcl_payload_release(hepcl_payload *payload);

/* Returns the contents, as a table on the host that the payload owns. Threads: any. */
HEPCL_API const hepcl_table *hepcl_payload_table(const hepcl_payload *payload);

/* Threads: any. */
HEPCL_API hepcl_identity hepcl_payload_identity(const hepcl_payload *payload);

/* Returns the origin, which the payload owns, or null if it was given none. Threads: any. */
HEPCL_API const char *hepcl_payload_origin(const hepcl_payload *payload);

/* Starts the upload now, if the queue's context lacks the payload, and does not wait for it.
   Threads: queue. Errors: HEPCL_E_DEVICE, HEPCL_E_LOST. */
HEPCL_API hepcl_status hepcl_payload_prefetch(hepcl_payload *payload, hepcl_queue *queue,
                                              hepcl_error *err);

/* Returns the key of a luminosity block, which is run * 2^32 + block. Threads: any. */
HEPCL_API uint64_t hepcl_conditions_key(uint32_t run, uint32_t block);

/* Creates conditions that have no record yet. Threads: any. */
HEPCL_API hepcl_status hepcl_conditions_create(hepcl_conditions **out, hepcl_error *err);

/* Returns conditions, which may be null, as one more reference to release. Threads: any. */
HEPCL_API hepcl_conditions *hepcl_conditions_retain(hepcl_conditions *conditions);

/* Jobs keep the payloads that they use. Threads: any. */
HEPCL_API void hepcl_conditions_release(hepcl_conditions *conditions);

#define HEPCL_UNTIL_NEXT UINT64_MAX

/* Makes payload valid from the key `since` to `last` or until the record's next interval, whichever
   comes first, and takes a reference of its own. Intervals may be added in any order, and while
   jobs run. Threads: any. Errors: HEPCL_E_CONDITIONS for a second interval with one start. */
HEPCL_API hepcl_status hepcl_conditions_add(hepcl_conditions *conditions, const char *record,
                                            uint64_t since, uint64_t last, hepcl_payload *payload,
                                            hepcl_error *err);

/* Gives the record's payload that is valid at the key. Threads: any. Errors: HEPCL_E_CONDITIONS for
   a key in no interval. */
HEPCL_API hepcl_status hepcl_conditions_find(hepcl_conditions *conditions, const char *record,
                                             uint64_t key, hepcl_payload **out, hepcl_error *err);

/* Finds the record's first interval that starts at or after the key, and returns whether there is
   one. Threads: any. */
HEPCL_API bool hepcl_conditions_next_start(hepcl_conditions *conditions, const char *record,
                                           uint64_t key, uint64_t *start);

/* Checks the payloads at this key as a job of the algorithm would, without a device. Threads: any.
   Errors: HEPCL_E_CONDITIONS. */
HEPCL_API hepcl_status hepcl_conditions_check(hepcl_conditions *conditions, uint64_t key,
                                              const hepcl_algorithm *algorithm, hepcl_error *err);

/* Hashes all the payloads that a job of the algorithm would get at this key. Events with equal
   hashes may share a job. conditions may be null. Threads: any. Errors: HEPCL_E_CONDITIONS. */
HEPCL_API hepcl_status hepcl_conditions_identity(hepcl_conditions *conditions, uint64_t key,
                                                 const hepcl_algorithm *algorithm,
                                                 hepcl_identity *identity, hepcl_error *err);

/* Makes a copy of the settings, with the keys that the conditions give at this key. Threads: any.
   Errors: HEPCL_E_CONDITIONS, HEPCL_E_SETTINGS. */
HEPCL_API hepcl_status hepcl_conditions_settings(hepcl_conditions *conditions, uint64_t key,
                                                 const hepcl_settings *settings,
                                                 hepcl_settings **out, hepcl_error *err);

/* Names the payloads that a job's output was made with: returns a record's name, or null past the
   last. *payload, unless null, gets a payload that the table owns. Threads: any. */
HEPCL_API const char *hepcl_table_record(const hepcl_table *table, size_t index,
                                         hepcl_payload **payload);

#endif
