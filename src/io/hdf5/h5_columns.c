/* Reads one event of an HDF5 input into a table. */
#include "base/checks.h"
#include "io/hdf5/h5_input.h"
#include "io/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Where the values of a field go. */
typedef struct destination {
    char *at;
    size_t stride;
    hepcl_type type;
    uint64_t most;  /* of the size of a whole number */
    uint8_t *marks; /* if not null, one that does not fit marks its row here and is no error */
    bool is_label;  /* see is_label_column */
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
static inline size_t convert_from(hepcl_type type, const void *values, h5_field field, size_t rows,
                                  destination to)
{
    const size_t width = field.dataset->width, bytes = hepcl_type_size(to.type);
    const bool is_signed = is_signed_whole(to.type) || to.is_label;
#define VALUE number_at(values, row *width + field.index, type)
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

static hepcl_status convert(const h5_input *own, h5_field field, row_range rows, const void *values,
                            destination to, hepcl_error *err)
{
    const hepcl_type type = field.dataset->type;
    /* A constant type gives the usual ones loops of their own. */
    const size_t row = type == HEPCL_U16   ? convert_from(HEPCL_U16, values, field, rows.count, to)
                       : type == HEPCL_I64 ? convert_from(HEPCL_I64, values, field, rows.count, to)
                       : type == HEPCL_F64 ? convert_from(HEPCL_F64, values, field, rows.count, to)
                                           : convert_from(type, values, field, rows.count, to);
    if (row == rows.count) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%s:%" PRIu64 ": column %s: %.17g is not an exact whole number %s %" PRIu64,
                      own->file.path, rows.first + row + 1, field.dataset->name,
                      number_at(values, row * field.dataset->width + field.index, type).real,
                      is_signed_whole(to.type) ? "of a size up to" : "from 0 to", to.most);
}

/* `count` values of the dataset's rows, from the field's on, go next to each other. */
static hepcl_status read_values(const h5_input *own, h5_field field, size_t count, row_range rows,
                                destination to, hepcl_error *err)
{
    const h5_dataset *dataset = field.dataset;
    const size_t stride = dataset->width * hepcl_type_size(dataset->type);
    if (to.type == dataset->type && count == dataset->width && to.stride == stride &&
        to.most == largest_of(to.type))
        return h5_file_read(&own->file, dataset, rows.first, rows.count, to.at, err);
    void *values = malloc(rows.count * stride + 1);
    hepcl_status status =
        values ? h5_file_read(&own->file, dataset, rows.first, rows.count, values, err)
               : FAIL_HOST_MEMORY(err);
    for (size_t i = 0; status == HEPCL_OK && i < count;
         i++, field.index++, to.at += hepcl_type_size(to.type))
        status = convert(own, field, rows, values, to, err);
    free(values);
    return status;
}

hepcl_status h5_read_wholes(const h5_input *own, h5_field field, row_range rows, hepcl_type type,
                            uint64_t most, uint64_t *to, hepcl_error *err)
{
    return read_values(own, field, 1, rows,
                       (destination){(char *)to, sizeof *to, type, most, NULL, false}, err);
}

/* One event on its way. The table's row_line serves as room for whole numbers until the end. */
typedef struct event_reading {
    const hepcl_reader *reader;
    hepcl_table *table;
    row_range rows;
    uint64_t *spare;
} event_reading;

static void *values_of(const event_reading *own, size_t column)
{
    return (void *)hepcl_table_column(own->table, column)->data;
}

static h5_field field_of(const event_reading *own, const column_source *source, size_t part)
{
    return own->reader->h5->fields[own->reader->event.fields[source->first_field + part]];
}

static hepcl_status read_alias(const event_reading *own, const column_source *source, size_t width,
                               destination to, hepcl_error *err)
{
    const size_t bytes = hepcl_type_size(to.type);
    for (size_t part = 0; part < source->field_count && (!source->count_column || part < width);
         part++) {
        HEPCL_TRY(h5_read_wholes(own->reader->h5, field_of(own, source, part), own->rows, HEPCL_U64,
                                 UINT64_MAX, own->spare, err));
        for (size_t row = 0; row < own->rows.count; row++) {
            char *place = to.at + row * to.stride + (source->count_column ? part * bytes : 0);
            uint64_t hash = 0;
            if (part && !source->count_column) memcpy(&hash, place, bytes);
            put_whole(place, bytes, alias_extended(source->made_from, hash, own->spare[row]));
        }
    }
    if (source->count_column)
        memset(values_of(own, source->count_column), (int)source->field_count, own->rows.count);
    return HEPCL_OK;
}

static hepcl_status read_product(const event_reading *event, const column_source *source, float *to,
                                 hepcl_error *err)
{
    const size_t rows = event->rows.count;
    double *factors = malloc((source->field_count * rows + 1) * sizeof *factors);
    hepcl_status status = factors ? HEPCL_OK : FAIL_HOST_MEMORY(err);
    for (size_t part = 0; status == HEPCL_OK && part < source->field_count; part++)
        status = read_values(event->reader->h5, field_of(event, source, part), 1, event->rows,
                             (destination){.at = (char *)(factors + part * rows),
                                           .stride = sizeof *factors,
                                           .type = HEPCL_F64},
                             err);
    for (size_t row = 0; status == HEPCL_OK && row < rows; row++) {
        double product = 1;
        for (size_t part = 0; part < source->field_count; part++)
            product *= factors[part * rows + row];
        to[row] = (float)product;
    }
    free(factors);
    return status;
}

static hepcl_status read_list(const event_reading *own, const column_source *source, size_t width,
                              destination to, hepcl_error *err)
{
    const h5_input *input = own->reader->h5;
    const h5_field field = field_of(own, source, 0);
    if (field.dataset->width < width) width = field.dataset->width;
    const h5_field counts = {
        h5_file_find(&input->file, hepcl_table_column(own->table, source->count_column)->name), 0};
    HEPCL_TRY(read_values(
        input, counts, 1, own->rows,
        (destination){values_of(own, source->count_column), 1, HEPCL_U8, width, NULL, false}, err));
    return read_values(input, field, width, own->rows, to, err);
}

static hepcl_status read_column(const event_reading *own, size_t index, hepcl_error *err)
{
    const column_reader *columns = &own->reader->event;
    const column_source *source = &columns->sources[index];
    const hepcl_column *column = hepcl_table_column(own->table, index);
    destination to = {values_of(own, index),    column->stride, column->type,
                      largest_of(column->type), NULL,           source->is_label};
    if (source->made_from && source->made_from->kind == ALIAS_PRODUCT)
        return read_product(own, source, values_of(own, index), err);
    if (source->made_from) return read_alias(own, source, column->width, to, err);
    if (source->count_column) return read_list(own, source, column->width, to, err);
    if (columns->marks_rows && !is_signed_whole(column->type))
        to.marks = values_of(own, columns->mark_column);
    for (size_t part = 0, count = 0; part < source->field_count; part += count) {
        const h5_field field = field_of(own, source, part);
        for (count = 1; part + count < source->field_count &&
                        field_of(own, source, part + count).dataset == field.dataset;)
            count++;
        HEPCL_TRY(read_values(own->reader->h5, field, count, own->rows, to, err));
        to.at += count * hepcl_type_size(to.type);
    }
    return HEPCL_OK;
}

/* Leaves in `spare` the places of the rows that are selected, and gives their number. */
static hepcl_status select_rows(const event_reading *own, size_t *selected, hepcl_error *err)
{
    const hepcl_reader *reader = own->reader;
    const bool by_geometry = reader->fields[FIELD_GEOMETRY] != NO_FIELD;
    const size_t field = reader->fields[by_geometry ? FIELD_GEOMETRY : FIELD_VOLUME];
    if (reader->volume_count)
        HEPCL_TRY(h5_read_wholes(reader->h5, reader->h5->fields[field], own->rows, HEPCL_U64,
                                 UINT64_MAX, own->spare, err));
    size_t count = 0;
    uint64_t last = 0;
    bool is_selected = reader_selects(reader, last);
    for (size_t row = 0; row < own->rows.count; row++) {
        const uint64_t volume = own->spare[row] >> (by_geometry ? GEOMETRY_VOLUME_SHIFT : 0);
        if (volume != last) is_selected = reader_selects(reader, last = volume);
        own->spare[count] = row;
        count += is_selected;
    }
    *selected = count;
    return HEPCL_OK;
}

static hepcl_status keep_selected(event_reading *own, size_t count, hepcl_error *err)
{
    hepcl_table *fewer = NULL;
    HEPCL_TRY(reader_make_table(own->reader, count, &fewer, err));
    for (size_t i = 0; i <= own->reader->name_column; i++) {
        const hepcl_column *from = hepcl_table_column(own->table, i);
        char *to = hepcl_table_data(fewer, from->name);
        for (size_t row = 0, run = 0; row < count; row += run) {
            for (run = 1; row + run < count && own->spare[row + run] == own->spare[row] + run;)
                run++;
            memcpy(to + row * from->stride,
                   (const char *)from->data + own->spare[row] * from->stride, run * from->stride);
        }
    }
    own->spare =
        memcpy(hepcl_table_data(fewer, "row_line"), own->spare, count * sizeof *own->spare);
    hepcl_table_release(own->table);
    own->table = fewer;
    return HEPCL_OK;
}

static hepcl_status check_one_event(const event_reading *event, hepcl_error *err)
{
    const h5_input *input = event->reader->h5;
    const h5_dataset *rival = input->rival_of_offsets.dataset;
    if (!rival || rival->rows < event->rows.first + event->rows.count) return HEPCL_OK;
    HEPCL_TRY(read_values(
        input, input->rival_of_offsets, 1, event->rows,
        (destination){.at = (char *)event->spare, .stride = sizeof(double), .type = HEPCL_F64},
        err));
    for (size_t row = 1; row < event->rows.count; row++)
        if (event->spare[row] != event->spare[0])
            return failed_in(event_columns_fail_doubt(rival->name, err), err, "%s:%" PRIu64,
                             input->file.path, event->rows.first + row + 1);
    return HEPCL_OK;
}

static hepcl_status fill_table(event_reading *own, hepcl_error *err)
{
    const hepcl_reader *reader = own->reader;
    HEPCL_TRY(check_one_event(own, err));
    /* The marks are last among the columns, and the others add to them. */
    for (size_t i = reader->name_column; i-- > 0;) HEPCL_TRY(read_column(own, i, err));
    const hepcl_type type = hepcl_table_column(own->table, reader->name_column)->type;
    const size_t id = reader->fields[FIELD_ID];
    if (id != NO_FIELD)
        HEPCL_TRY(h5_read_wholes(reader->h5, reader->h5->fields[id], own->rows, type,
                                 largest_of(type), values_of(own, reader->name_column), err));
    size_t count = 0;
    HEPCL_TRY(select_rows(own, &count, err));
    if (count < own->rows.count) HEPCL_TRY(keep_selected(own, count, err));
    if (id == NO_FIELD)
        memcpy(values_of(own, reader->name_column), own->spare, count * sizeof *own->spare);
    for (uint64_t *line = own->spare, first = own->rows.first + 1; line < own->spare + count;
         line++)
        *line += first;
    return HEPCL_OK;
}

hepcl_status h5_events_read(hepcl_reader *reader, size_t index, hepcl_table **out,
                            hepcl_event_id *event, hepcl_error *err)
{
    const h5_input *input = reader->h5;
#define OF_EVENT(which) ((const uint64_t *)input->events.columns[which].data + index)
    const uint64_t *offsets = OF_EVENT(EVENT_OFFSETS);
    *event = (hepcl_event_id){*OF_EVENT(EVENT_NUMBERS), (uint32_t)*OF_EVENT(EVENT_RUNS),
                              (uint32_t)*OF_EVENT(EVENT_LUMIS), input->has_runs, input->has_lumis};
#undef OF_EVENT
    event_reading own = {.reader = reader, .rows = {offsets[0], offsets[1] - offsets[0]}};
    if (own.rows.count > reader->max_rows)
        return reader_fail_max_rows(reader, offsets[0] + reader->max_rows + 1, event->number, err);
    HEPCL_TRY(reader_make_table(reader, own.rows.count, &own.table, err));
    own.spare = hepcl_table_data(own.table, "row_line");
    const hepcl_status status = fill_table(&own, err);
    if (status != HEPCL_OK) {
        hepcl_table_release(own.table);
        return status;
    }
    reader->file_rows += own.rows.count;
    reader->selected_rows += hepcl_table_rows(own.table);
    *out = own.table;
    return HEPCL_OK;
}
