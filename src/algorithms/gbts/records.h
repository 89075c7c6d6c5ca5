/* The records of conditions that GBTS takes. */
#ifndef HEPCL_GBTS_RECORDS_H
#define HEPCL_GBTS_RECORDS_H

#include "model/payloads.h"

enum { LAYERS, CONNECTIONS, CLUSTER_WIDTHS, GBTS_TABLES, GBTS_RECORDS = GBTS_TABLES + 3 };
enum { MOST_LAYERS = 4096 };

extern const hepcl_record_spec gbts_records[GBTS_RECORDS];

hepcl_status gbts_check_records(hepcl_payload *const *payloads, hepcl_error *err);

/* A row of the record layers. place, least and most are its ref_coord and its bounds. */
typedef struct detector_layer {
    uint32_t volume, layer, id;
    bool is_endcap;
    double place, least, most;
} detector_layer;

detector_layer gbts_layer_at(const hepcl_payload *layers, size_t row);

#endif
