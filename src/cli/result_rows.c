#include "cli/result_rows.h"

#include <stdlib.h>
#include <string.h>

/* A list is filled up with UINT32_MAX, which becomes 0. */
static void name_rows(const uint32_t *rows, size_t count, const hepcl_table *input, hepcl_type type,
                      void *to)
{
    const uint64_t *names = hepcl_table_find(input, "row_name")->data;
    const size_t last = hepcl_table_rows(input) - 1;
    /* Unless rows were left out, each has its own number, and the look-ups would miss the cache. */
    if (count && type == HEPCL_U32 && names[last] == last) {
        for (size_t i = 0; i < count; i++)
            ((uint32_t *)to)[i] = rows[i] == UINT32_MAX ? 0 : rows[i];
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const uint64_t name = rows[i] == UINT32_MAX ? 0 : names[rows[i]];
        if (type == HEPCL_U32) ((uint32_t *)to)[i] = (uint32_t)name;
        else ((uint64_t *)to)[i] = name;
    }
}

/* Points the column at its values. What the job did not give as it is goes to `spare`. */
static void find_values(const file_column *wanted, const event_result *result, uint64_t *spare,
                        hepcl_column *column)
{
    const hepcl_column *given = hepcl_table_find(result->table, wanted->result_column);
    const char *values = given ? (const char *)given->data + result->first * given->stride : NULL;
    column->data = spare;
    if (wanted->source == FROM_INPUT_ID) {
        column->data = hepcl_table_find(result->event->rows, "row_name")->data;
    } else if (given && wanted->source == FROM_INPUT_ROW) {
        name_rows((const uint32_t *)values, result->rows * wanted->width, result->event->rows,
                  wanted->type, spare);
    } else if (wanted->source == FROM_CONDITIONS) {
        for (size_t row = 0; row < result->rows; row++)
            ((uint32_t *)spare)[row] = (uint32_t)result->payload_set;
    } else if (wanted->source == FROM_PLACE) {
        for (size_t row = 0; row < result->rows; row++) spare[row] = result->event->place;
    } else if (given && wanted->index < given->width) {
        column->data = values + wanted->index * hepcl_type_size(given->type);
        column->stride = given->stride;
    } else {
        memset(spare, 0, result->rows * sizeof *spare);
    }
}

/* Without a result, the columns have no values. */
static hepcl_status write_rows(hepcl_writer *writer, const file_columns *wanted,
                               const event_result *result, uint64_t *spare, hepcl_error *err)
{
    hepcl_column columns[2 * MAX_FILE_COLUMNS];
    size_t count = 0;
    for (const file_column *own = wanted->at; own < wanted->at + wanted->count; own++) {
        if (own->source == FROM_EVENT) continue;
        columns[count++] =
            (hepcl_column){.name = own->name, .type = own->type, .width = own->width};
        if (result) {
            find_values(own, result, spare, &columns[count - 1]);
            spare += result->rows * own->width;
        }
        if (!own->count_column) continue;
        const uint8_t *counts =
            result ? (const uint8_t *)hepcl_table_find(result->table, own->count_column)->data +
                         result->first
                   : NULL;
        columns[count++] = (hepcl_column){own->count_column, HEPCL_U8, counts, 0, 1};
    }
    hepcl_table *view = NULL;
    HEPCL_TRY(hepcl_table_view(columns, count, result ? result->rows : 0, &view, err));
    const hepcl_status status =
        hepcl_writer_write(writer, view, result ? &result->event->id : NULL, err);
    hepcl_table_release(view);
    return status;
}

hepcl_status write_event(hepcl_writer *writer, const file_columns *wanted,
                         const event_result *result, hepcl_error *err)
{
    size_t values = 0;
    for (size_t i = 0; i < wanted->count; i++) values += wanted->at[i].width;
    uint64_t *spare = malloc((result->rows * values + 1) * sizeof *spare);
    const hepcl_status status =
        spare ? write_rows(writer, wanted, result, spare, err) : FAIL_MEMORY();
    free(spare);
    return status;
}

hepcl_status write_no_event(hepcl_writer *writer, const file_columns *wanted, hepcl_error *err)
{
    return write_rows(writer, wanted, NULL, NULL, err);
}
