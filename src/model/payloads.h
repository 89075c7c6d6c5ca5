/* How the algorithms read their payloads, and make them from arrays. libhepcl links no objects of
   this folder, so all of it is inline. */
#ifndef HEPCL_MODEL_PAYLOADS_H
#define HEPCL_MODEL_PAYLOADS_H

#include <hepcl/algorithm.h>

#include <math.h>

/* A payload's column as an array. */
#define VALUES_OF(type, payload, name) \
    ((const type *)hepcl_table_find(hepcl_payload_table(payload), name)->data)

/* With `err` in scope, gives an error of the conditions that names the place of a payload's row. */
#define FAIL_PAYLOAD_ROW(payload, record_name, row, ...)    \
    (hepcl_error_set(err, HEPCL_E_CONDITIONS, __VA_ARGS__), \
     hepcl_payload_blame(payload, record_name, row, err))

/* 0 for an absent payload, which is treated like one without rows. */
static inline size_t payload_rows(const hepcl_payload *payload)
{
    return payload ? hepcl_table_rows(hepcl_payload_table(payload)) : 0;
}

/* `origin` may be null. */
static inline hepcl_status payload_of_columns(const hepcl_column *columns, size_t column_count,
                                              size_t rows, const char *origin, hepcl_payload **out,
                                              hepcl_error *err)
{
    hepcl_table *view = NULL;
    HEPCL_TRY(hepcl_table_view(columns, column_count, rows, &view, err));
    const hepcl_status status = origin
                                    ? hepcl_payload_create_with_origin(view, origin, NULL, out, err)
                                    : hepcl_payload_create(view, out, err);
    hepcl_table_release(view);
    return status;
}

/* Takes an array of structs whose members are the record's columns, in order and 4 bytes each. */
static inline hepcl_status payload_of_structs(const hepcl_record_spec *record, const void *first,
                                              size_t rows, const char *origin, hepcl_payload **out,
                                              hepcl_error *err)
{
    hepcl_column columns[HEPCL_MAX_SPEC_COLUMNS];
    for (size_t i = 0; i < record->column_count; i++)
        columns[i] =
            (hepcl_column){record->columns[i].name, record->columns[i].type,
                           (const uint32_t *)first + i, record->column_count * sizeof(uint32_t), 1};
    return payload_of_columns(columns, record->column_count, rows, origin, out, err);
}

/* Refuses the first value of a required column that is not finite, and names its place. */
static inline hepcl_status payload_check_finite(const hepcl_record_spec *record,
                                                const hepcl_payload *payload, hepcl_error *err)
{
    const size_t rows = payload_rows(payload);
    for (size_t i = 0; rows && i < record->column_count; i++) {
        const hepcl_column_spec *column = &record->columns[i];
        if (column->type != HEPCL_F32 || column->presence != HEPCL_REQUIRED) continue;
        const float *values = VALUES_OF(float, payload, column->name);
        for (size_t row = 0; row < rows; row++)
            if (!isfinite(values[row]))
                return FAIL_PAYLOAD_ROW(payload, record->name, row, "%s must be a finite number",
                                        column->name);
    }
    return HEPCL_OK;
}

#endif
