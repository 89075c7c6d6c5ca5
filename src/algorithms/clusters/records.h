/* The records of conditions that the clustering takes. */
#ifndef HEPCL_CLUSTERS_RECORDS_H
#define HEPCL_CLUSTERS_RECORDS_H

#include <hepcl/algorithm.h>

enum { MODULES, MASKED_CELLS, CLUSTERS_TABLES, CLUSTERS_RECORDS = CLUSTERS_TABLES + 1 };

extern const hepcl_record_spec clusters_records[CLUSTERS_RECORDS];

hepcl_status clusters_check_records(hepcl_payload *const *payloads, hepcl_error *err);

/* The rows of the two records. Their members are in the order of the columns, and 4 bytes each. */
typedef struct module_row {
    uint32_t ids[3];
    float u[3], v[3], centre[3], half_u, half_v, pitch_u, pitch_v;
} module_row;

typedef struct masked_cell {
    uint32_t ids[3], ch0, ch1;
} masked_cell;

typedef struct detector_rows {
    module_row *modules; /* sorted by their ids */
    masked_cell *masks;  /* sorted by their ids and channels */
    size_t module_count, mask_count;
} detector_rows;

/* Call detector_rows_free after a failure too. */
hepcl_status detector_rows_read(hepcl_payload *const *payloads, detector_rows *out,
                                hepcl_error *err);
void detector_rows_free(const detector_rows *rows);

/* Null if the mask lies on no module, or outside its own. */
const module_row *module_of_mask(const detector_rows *rows, const masked_cell *mask);

/* The cells along an axis whose centres lie within the module's half length. */
double channels_along(float half_length, float pitch);

#endif
