/* Reads one event of an HDF5 input into a table. */
#include "base/checks.h"
#include "io/hdf5/h5_input.h"
#include "io/numbers.h"
#include "model/alias_hash.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Where the values of a field go. */
typedef struct destination {
    char *at;
    size_t stride;
    hepcl_type type;
    uint64_t most; /* the largest size of a whole number */
    uint8_t
        *marks;    /* if not null, a value that does not fit marks its row here, without an error */
    bool is_label; /* see is_label_column */
} destination;

typedef struct number {
    double real;
    uint64_t size;
    bool is_whole, is_negative;
} number;

static inline number signed_number(int64_t value)
{
    return (number){(double)value, value < 0 ? -(uint64_t)value : (uint64_t)value, true, value < 0};
}

static inline number real_number(double value)
{
    const uint64_t size = fabs(value) < LEAST_INEXACT_WHOLE ? (uint64_t)fabs(value) : 0;
    return (number){value, size, (double)size == fabs(value), value < 0};
}

static inline number number_at(const void *values, size_t index, hepcl_type type)
{
    switch (type) {
    case HEPCL_F32: return real_number(((const float *)values)[index]);
    case HEPCL_F64: return real_number(((const double *)values)[index]);
    case HEPCL_U8: return signed_number(((const uint8_t *)values)[index]);
    case HEPCL_U16: return signed_number(((const uint16_t *)values)[index]);
    case HEPCL_U32: return signed_number(((const uint32_t *)values)[index]);
    case HEPCL_I32: return signed_number(((const int32_t *)values)[index]);
    case HEPCL_I64: return signed_number(((const int64_t *)values)[index]);
    case HEPCL_U64: break;
    }
    return (number){(double)((const uint64_t *)values)[index], ((const uint64_t *)values)[index],
                    true, false};
}

/* Returns the first row that does not fit, or their number. */
static inline size_t convert_from(hepcl_type type, const void *values, size_t width, size_t index,
                                  size_t rows, destination to)
{
    const size_t bytes = hepcl_type_size(to.type);
    const bool is_signed = is_signed_whole(to.type) || to.is_label;
#define VALUE number_at(values, index + width * row, type)
    for (size_t row = 0; to.type == HEPCL_F32 && row < rows; row++)
        *(float *)(to.at + row * to.stride) = (float)VALUE.real;
    for (size_t row = 0; to.type == HEPCL_F64 && row < rows; row++)
        *(double *)(to.at + row * to.stride) = VALUE.real;
    for (size_t row = 0; !is_real(to.type) && row < rows; row++) {
        const number value = VALUE;
        if (value.is_whole && value.size <= to.most && (is_signed || !value.is_negative))
            put_whole(to.at + row * to.stride, bytes, value.is_negative ? -value.size : value.size);
        else if (to.is_label && isnan(value.real))
            put_whole(to.at + row * to.stride, bytes, UINT64_MAX);
        else if (to.marks) to.marks[row] = 1;
        else return row;
    }
#undef VALUE
    return rows;
}

static hepcl_status convert(const h5_input *input, field_value value, row_range rows,
                            const void *values, destination to, hepcl_error *err)
{
    const h5_dataset *dataset = &input->file.datasets[value.field];
    const hepcl_type type = dataset->type;
    /* With a constant type, the compiler makes a separate, fast loop for each of the usual ones. */
#define CONVERT(type) convert_from(type, values, dataset->width, value.index, rows.count, to)
    const size_t row = type == HEPCL_U16   ? CONVERT(HEPCL_U16)
                       : type == HEPCL_I64 ? CONVERT(HEPCL_I64)
                       : type == HEPCL_F64 ? CONVERT(HEPCL_F64)
                                           : CONVERT(type);
#undef CONVERT
    if (row == rows.count) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%s:%" PRIu64 ": column %s: %.17g is not an exact whole number %s %" PRIu64,
                      input->path, rows.first + row + 1, dataset->name,
                      number_at(values, row * dataset->width + value.index, type).real,
                      is_signed_whole(to.type) ? "of a size up to" : "from 0 to", to.most);
}

/* Reads `count` adjacent values of each row, from `value` on. */
static hepcl_status read_values(const h5_input *input, field_value value, size_t count,
                                row_range rows, destination to, hepcl_error *err)
{
    const h5_dataset *dataset = &input->file.datasets[value.field];
    const size_t stride = dataset->width * hepcl_type_size(dataset->type);
    if (to.type == dataset->type && count == dataset->width && to.stride == stride &&
        to.most == largest_of(to.type))
        return h5_file_read(&input->file, dataset, rows.first, rows.count, to.at, err);
    void *values = malloc(rows.count * stride + 1);
    hepcl_status status =
        values ? h5_file_read(&input->file, dataset, rows.first, rows.count, values, err)
               : FAIL_HOST_MEMORY(err);
    for (size_t i = 0; status == HEPCL_OK && i < count;
         i++, value.index++, to.at += hepcl_type_size(to.type))
        status = convert(input, value, rows, values, to, err);
    free(values);
    return status;
}

hepcl_status h5_read_wholes(const h5_input *input, field_value value, row_range rows,
                            hepcl_type type, uint64_t most, uint64_t *to, hepcl_error *err)
{
    return read_values(input, value, 1, rows,
                       (destination){(char *)to, sizeof *to, type, most, NULL, false}, err);
}

typedef struct event_reading {
    const hepcl_reader *reader;
    const h5_input *input;
    hepcl_table *table;
    row_range rows;
    uint64_t *spare; /* the table's row_line, which is room for whole numbers until the end */
} event_reading;

static void *values_of(const event_reading *event, size_t column)
{
    return (void *)hepcl_table_column(event->table, column)->data;
}

static field_value source_of(const event_reading *event, const matched_column *column, size_t part)
{
    return event->reader->match.values[column->first_value + part];
}

static hepcl_status read_bits(const event_reading *event, const matched_column *column,
                              destination to, hepcl_error *err)
{
    const size_t bytes = hepcl_type_size(to.type);
    const alias bits = *column->made_from;
    for (size_t part = 0; part < column->value_count; part++) {
        HEPCL_TRY(h5_read_wholes(event->input, source_of(event, column, part), event->rows,
                                 HEPCL_U64, UINT64_MAX, event->spare, err));
        for (size_t row = 0; row < event->rows.count; row++) {
            char *place = to.at + row * to.stride;
            uint64_t hash = 0;
            if (part) memcpy(&hash, place, bytes);
            put_whole(place, bytes, alias_hash(&bits, hash, event->spare[row]));
        }
    }
    return HEPCL_OK;
}

static hepcl_status read_product(const event_reading *event, const matched_column *column,
                                 float *to, hepcl_error *err)
{
    const size_t rows = event->rows.count;
    double *factors = malloc((column->value_count * rows + 1) * sizeof *factors);
    hepcl_status status = factors ? HEPCL_OK : FAIL_HOST_MEMORY(err);
    for (size_t part = 0; status == HEPCL_OK && part < column->value_count; part++)
        status = read_values(event->input, source_of(event, column, part), 1, event->rows,
                             (destination){.at = (char *)(factors + part * rows),
                                           .stride = sizeof *factors,
                                           .type = HEPCL_F64},
                             err);
    for (size_t row = 0; status == HEPCL_OK && row < rows; row++) {
        double product = 1;
        for (size_t part = 0; part < column->value_count; part++)
            product *= factors[part * rows + row];
        to[row] = (float)product;
    }
    free(factors);
    return status;
}

/* The dataset may be narrower or wider than the list, as long as each row's count fits both. */
static hepcl_status read_list(const event_reading *event, const matched_column *list,
                              uint8_t *counts, destination to, hepcl_error *err)
{
    const field_value source = source_of(event, list, 0);
    const size_t given_width = event->input->shapes[source.field].width,
                 width = given_width < list->width ? given_width : list->width;
    HEPCL_TRY(read_values(event->input, source_of(event, list + 1, 0), 1, event->rows,
                          (destination){(char *)counts, 1, HEPCL_U8, width, NULL, false}, err));
    return read_values(event->input, source, width, event->rows, to, err);
}

static hepcl_status read_column(const event_reading *event, size_t index, hepcl_error *err)
{
    const table_match *match = &event->reader->match;
    const matched_column *column = &match->columns[index];
    const alias *other = column->made_from;
    destination to = {.at = values_of(event, index),
                      .stride = hepcl_table_column(event->table, index)->stride,
                      .type = column->type,
                      .most = largest_of(column->type),
                      .is_label = column->is_label};
    if (column->is_count) return HEPCL_OK;
    if (column->is_list) {
        uint8_t *counts = values_of(event, index + 1);
        if (!other) return read_list(event, column, counts, to, err);
        memset(counts, (int)column->value_count, event->rows.count);
    } else if (other && other->kind == ALIAS_PRODUCT) {
        return read_product(event, column, values_of(event, index), err);
    } else if (other) {
        return read_bits(event, column, to, err);
    }
    if (match->marks_rows && !is_signed_whole(column->type))
        to.marks = values_of(event, match->column_count - 1);
    /* Adjacent values of one dataset are read together. */
    for (size_t part = 0, count = 0; part < column->value_count; part += count) {
        const field_value first = source_of(event, column, part);
        for (count = 1; part + count < column->value_count &&
                        source_of(event, column, part + count).field == first.field;)
            count++;
        HEPCL_TRY(read_values(event->input, first, count, event->rows, to, err));
        to.at += count * hepcl_type_size(to.type);
    }
    return HEPCL_OK;
}

static hepcl_status read_selecting(const event_reading *event, placing_role role, uint64_t *to,
                                   hepcl_error *err)
{
    return reader_has(event->reader, role)
               ? h5_read_wholes(event->input, event->reader->placing[role], event->rows, HEPCL_U64,
                                UINT64_MAX, to, err)
               : HEPCL_OK;
}

/* Leaves in `spare` the places of the rows that are selected, and gives their number. */
static hepcl_status select_rows(const event_reading *event, size_t *selected, hepcl_error *err)
{
    uint64_t *layers = NULL;
    if (reader_has(event->reader, PLACING_LAYER) &&
        !(layers = calloc(event->rows.count + 1, sizeof *layers)))
        return FAIL_HOST_MEMORY(err);
    hepcl_status status = read_selecting(event, PLACING_VOLUME, event->spare, err);
    if (status == HEPCL_OK) status = read_selecting(event, PLACING_LAYER, layers, err);
    size_t count = 0;
    uint64_t last_volume = 0, last_layer = 0;
    bool is_selected = reader_selects(event->reader, last_volume, last_layer);
    for (size_t row = 0; status == HEPCL_OK && row < event->rows.count; row++) {
        const uint64_t volume = event->spare[row], layer = layers ? layers[row] : 0;
        if (volume != last_volume || layer != last_layer)
            is_selected = reader_selects(event->reader, last_volume = volume, last_layer = layer);
        event->spare[count] = row;
        count += is_selected;
    }
    free(layers);
    *selected = count;
    return status;
}

static hepcl_status keep_selected(event_reading *event, size_t count, hepcl_error *err)
{
    hepcl_table *fewer = NULL;
    HEPCL_TRY(reader_make_table(event->reader, count, &fewer, err));
    for (size_t i = 0; i <= event->reader->match.column_count; i++) {
        const hepcl_column *from = hepcl_table_column(event->table, i);
        char *to = hepcl_table_data(fewer, from->name);
        for (size_t row = 0, run = 0; row < count; row += run) {
            for (run = 1; row + run < count && event->spare[row + run] == event->spare[row] + run;)
                run++;
            memcpy(to + row * from->stride,
                   (const char *)from->data + event->spare[row] * from->stride, run * from->stride);
        }
    }
    event->spare =
        memcpy(hepcl_table_data(fewer, "row_line"), event->spare, count * sizeof *event->spare);
    hepcl_table_release(event->table);
    event->table = fewer;
    return HEPCL_OK;
}

/* Refuses an event in which the rival of the offsets has two values. */
static hepcl_status check_one_event(const event_reading *event, hepcl_error *err)
{
    const h5_input *input = event->input;
    if (input->rival_of_offsets == NO_FIELD) return HEPCL_OK;
    const h5_dataset *rival = &input->file.datasets[input->rival_of_offsets];
    if (rival->rows < event->rows.first + event->rows.count) return HEPCL_OK;
    HEPCL_TRY(read_values(
        input, (field_value){input->rival_of_offsets, 0}, 1, event->rows,
        (destination){.at = (char *)event->spare, .stride = sizeof(double), .type = HEPCL_F64},
        err));
    for (size_t row = 1; row < event->rows.count; row++)
        if (event->spare[row] != event->spare[0])
            return failed_in(event_columns_fail_doubt(rival->name, err), err, "%s:%" PRIu64,
                             input->file.path, event->rows.first + row + 1);
    return HEPCL_OK;
}

/* For an event whose rows are all in use. `names` is null if they come from a column. */
static void number_rows(const event_reading *event, uint64_t *names)
{
    uint64_t *lines = event->spare;
    const row_range rows = event->rows;
    for (size_t row = 0; names && row < rows.count; row++) names[row] = row;
    for (size_t row = 0; row < rows.count; row++) lines[row] = rows.first + 1 + row;
}

static hepcl_status fill_table(event_reading *event, hepcl_error *err)
{
    const hepcl_reader *reader = event->reader;
    HEPCL_TRY(check_one_event(event, err));
    /* The marks are the last column. They are read first, since the others add to them. */
    const size_t name_column = reader->match.column_count;
    for (size_t i = name_column; i-- > 0;) HEPCL_TRY(read_column(event, i, err));
    if (reader_has(reader, PLACING_ID))
        HEPCL_TRY(h5_read_wholes(event->input, reader->placing[PLACING_ID], event->rows,
                                 row_name_type(reader), largest_in_role(reader, PLACING_ID),
                                 values_of(event, name_column), err));
    if (!reader->volume_count) {
        number_rows(event, reader_has(reader, PLACING_ID) ? NULL : values_of(event, name_column));
        return HEPCL_OK;
    }
    size_t count = 0;
    HEPCL_TRY(select_rows(event, &count, err));
    if (count < event->rows.count) HEPCL_TRY(keep_selected(event, count, err));
    if (!reader_has(reader, PLACING_ID))
        memcpy(values_of(event, name_column), event->spare, count * sizeof *event->spare);
    for (uint64_t *line = event->spare, first = event->rows.first + 1; line < event->spare + count;
         line++)
        *line += first;
    return HEPCL_OK;
}

hepcl_status h5_read_event(hepcl_reader *reader, size_t index, hepcl_table **out,
                           hepcl_event_id *event, hepcl_error *err)
{
    const h5_input *input = reader->state;
#define OF_EVENT(which) ((const uint64_t *)input->events.columns[which].data + index)
    const uint64_t *offsets = OF_EVENT(EVENT_OFFSETS);
    *event = (hepcl_event_id){*OF_EVENT(EVENT_NUMBERS), (uint32_t)*OF_EVENT(EVENT_RUNS),
                              (uint32_t)*OF_EVENT(EVENT_LUMIS), input->has_runs, input->has_lumis};
#undef OF_EVENT
    event_reading reading = {
        .reader = reader, .input = input, .rows = {offsets[0], offsets[1] - offsets[0]}};
    if (reading.rows.count > reader->max_rows)
        return reader_fail_max_rows(reader, offsets[0] + reader->max_rows + 1, event->number, err);
    HEPCL_TRY(reader_make_table(reader, reading.rows.count, &reading.table, err));
    reading.spare = hepcl_table_data(reading.table, "row_line");
    const hepcl_status status = fill_table(&reading, err);
    if (status != HEPCL_OK) {
        hepcl_table_release(reading.table);
        return status;
    }
    reader->file_rows += reading.rows.count;
    reader->selected_rows += hepcl_table_rows(reading.table);
    *out = reading.table;
    return HEPCL_OK;
}
