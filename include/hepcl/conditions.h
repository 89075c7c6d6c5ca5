/* Conditions are records of immutable payloads, each with an interval of validity. A context
   uploads a payload when a job first uses it, once, however many threads and queues ask.
   Everything here may be shared by threads and contexts. */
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

/* Copies a table. Needs no device. */
HEPCL_API hepcl_status hepcl_payload_create(const hepcl_table *table, hepcl_payload **out,
                                            hepcl_error *err);
/* The same, with the file or other place that the table came from and, unless null, the line of
   each row. Messages name them; they are no part of the identity. */
HEPCL_API hepcl_status hepcl_payload_create_from(const hepcl_table *table, const char *origin,
                                                 const uint64_t *lines, hepcl_payload **out,
                                                 hepcl_error *err);
/* Payloads are counted references. Returns payload. */
HEPCL_API hepcl_payload *hepcl_payload_retain(hepcl_payload *payload);
HEPCL_API void hepcl_payload_release(hepcl_payload *payload);

/* The contents, on the host, valid as long as the payload is. */
HEPCL_API const hepcl_table *hepcl_payload_table(const hepcl_payload *payload);
HEPCL_API hepcl_identity hepcl_payload_identity(const hepcl_payload *payload);
/* Null if it was given none. */
HEPCL_API const char *hepcl_payload_origin(const hepcl_payload *payload);

/* Starts the upload now, if the queue's context lacks the payload, and does not wait for it. */
HEPCL_API hepcl_status hepcl_payload_prefetch(hepcl_payload *payload, hepcl_queue *queue,
                                              hepcl_error *err);

/* The key of a luminosity block: run * 2^32 + block. */
HEPCL_API uint64_t hepcl_conditions_key(uint32_t run, uint32_t block);

HEPCL_API hepcl_status hepcl_conditions_create(hepcl_conditions **out, hepcl_error *err);
HEPCL_API void hepcl_conditions_release(hepcl_conditions *conditions);

#define HEPCL_UNTIL_NEXT UINT64_MAX

/* Makes payload valid from the key `since` to `last` or until the record's next interval,
   whichever comes first. Intervals may be added in any order, but not two with one start. */
HEPCL_API hepcl_status hepcl_conditions_add(hepcl_conditions *conditions, const char *record,
                                            uint64_t since, uint64_t last, hepcl_payload *payload,
                                            hepcl_error *err);

/* The caller releases *out. A key in no interval is an error. */
HEPCL_API hepcl_status hepcl_conditions_find(hepcl_conditions *conditions, const char *record,
                                             uint64_t key, hepcl_payload **out, hepcl_error *err);

/* These three take the payloads that an algorithm's job would get at the key. */

/* Refuses bad ones now, as that job would. */
HEPCL_API hepcl_status hepcl_conditions_check(hepcl_conditions *conditions, uint64_t key,
                                              const hepcl_algorithm *algorithm, hepcl_error *err);

/* A hash of them all. Events with equal ones may share a job. conditions may be null. */
HEPCL_API hepcl_status hepcl_conditions_identity(hepcl_conditions *conditions, uint64_t key,
                                                 const hepcl_algorithm *algorithm,
                                                 hepcl_identity *out, hepcl_error *err);

/* A copy of the settings, with the keys that they give. The caller releases it. */
HEPCL_API hepcl_status hepcl_conditions_settings(hepcl_conditions *conditions, uint64_t key,
                                                 const hepcl_settings *settings,
                                                 hepcl_settings **out, hepcl_error *err);

#endif
