/* The rows of a calibration table in the text form of CMSSW's HcalDbASCIIIO. */
#ifndef HEPCL_MAHI_CMS_ROW_H
#define HEPCL_MAHI_CMS_ROW_H

#include "io/text_fields.h"

typedef enum cms_unit { UNIT_UNSTATED, UNIT_FC, UNIT_ADC } cms_unit;

typedef struct cms_rows {
    line_source source;
    field_list fields;
    bool has_no_channels; /* set by the caller, for a table whose rows are all values */
    cms_unit unit;        /* of the last #U line */
    /* Of the present row. The values follow det; the id that may end the row is not one. */
    uint32_t id;
    size_t value_count;
    bool ends_in_id;
} cms_rows;

/* Moves to the next row of the barrel or endcap, if there is one. */
hepcl_status cms_next(cms_rows *rows, bool *found, hepcl_error *err);

text_span cms_value(const cms_rows *rows, size_t index);
hepcl_status cms_real(const cms_rows *rows, size_t index, double *out, hepcl_error *err);
/* Reads a number in the base given, unless it starts with 0x. */
hepcl_status cms_whole(const cms_rows *rows, size_t index, int base, uint32_t *out,
                       hepcl_error *err);

hepcl_status cms_fail_value(const cms_rows *rows, size_t index, const char *problem,
                            hepcl_error *err);

#endif
