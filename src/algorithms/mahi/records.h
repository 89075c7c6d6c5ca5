/* The records of conditions that MAHI takes. */
#ifndef HEPCL_MAHI_RECORDS_H
#define HEPCL_MAHI_RECORDS_H

#include "mahi/types.h"

#include <hepcl/algorithm.h>

/* The records of keys follow the tables, which types.h numbers. */
enum { PULSE_OFFSETS = TABLE_RECORDS, FIT_SETTINGS, MAHI_RECORDS };

extern const hepcl_record_spec mahi_records[MAHI_RECORDS];

/* A column by its place in the record's spec; null if the payload lacks it or is absent. */
const hepcl_column *record_column(const hepcl_payload *payload, size_t record, size_t column);
size_t record_rows(const hepcl_payload *payload);

/* A hash table of a record's keys. The caller frees the slots, after a failure too. */
typedef struct id_index {
    id_slot *slots;
    uint32_t bits;
} id_index;

uint32_t id_index_bits(size_t rows);
/* A key that occurs twice is an error. */
hepcl_status id_index_make(const hepcl_payload *payload, size_t record, id_index *out,
                           hepcl_error *err);

/* check.c */
hepcl_status mahi_check_records(hepcl_payload *const *payloads, hepcl_error *err);

#endif
