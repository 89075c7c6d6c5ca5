/* What a file must change after its first rows: the sign of its ids, and a column that tells its
   events apart. */
#include "io/writer.h"

#include "base/types.h"
#include "model/event_columns.h"
#include "model/shard.h"

#include <inttypes.h>

/* A reader learns only from the values whether a column of ids is signed, and may learn it late.
   Until some value has needed one of the two types, the file can still take the other. */
hepcl_status writer_settle_signs(hepcl_writer *writer, const hepcl_table *table, hepcl_error *err)
{
    const bool is_fixed = writer->format->writing->stores_types && writer->has_sent_block;
    for (written_column *column = writer->columns; column < writer->columns + writer->column_count;
         column++) {
        if (column->part || !is_64_bit_whole(column->type)) continue;
        const hepcl_column *given = hepcl_table_find(table, column->name);
        const bool is_other_type = given->type != column->type;
        if ((column->has_sure_sign && !is_other_type) ||
            !any_has_top_bit(given, hepcl_table_rows(table)))
            continue;
        if (is_other_type && (column->has_sure_sign || is_fixed))
            return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: column %s has %s here, and %s",
                              writer->file.path, column->name,
                              given->type == HEPCL_I64 ? "a negative number"
                                                       : "a number from 2^63 on",
                              column->has_sure_sign
                                  ? "no type holds both that and the earlier values"
                                  : "its type in this format was fixed by the earlier rows; put "
                                    "these rows first, or write CSV");
        if (is_other_type) {
            HEPCL_TRY(writer_await_background(writer, err));
            column->type = given->type;
        }
        column->has_sure_sign = true;
    }
    return HEPCL_OK;
}

/* Whether two events could look like one in the file. Those of a shard cannot, since they differ in
   their places, and in /dev/null it does not matter. */
bool writer_could_join_events(const hepcl_writer *writer)
{
    bool has_numbers = false, has_places = false;
    for (size_t i = 0; i < writer->column_count; i++) {
        has_numbers |= writer->columns[i].part == PART_NUMBER;
        has_places |= shard_of_column(writer->columns[i].name).count != 0;
    }
    return !writer->format->lists_events && has_numbers && !has_places &&
           !writer->file.is_discarded;
}

static hepcl_status add_series_column(hepcl_writer *writer, uint64_t number, hepcl_error *err)
{
    if (writer->has_sent_block && !writer->file.temporary)
        return HEPCL_FAIL(err, HEPCL_E_OUTPUT,
                          "%s: there is a second event %" PRIu64
                          ", and it is too late to add the column " SERIES_COLUMN
                          " that would tell the two apart; write to a regular file",
                          writer->file.path, number);
    HEPCL_TRY(writer_await_background(writer, err));
    if (writer->has_sent_block)
        HEPCL_TRY(writer->format->writing->add_column(writer, SERIES_COLUMN, err));
    HEPCL_TRY(writer_add_column(writer, SERIES_COLUMN, err));
    written_column *column = writer_column_named(writer, SERIES_COLUMN);
    *column = (written_column){column->name, HEPCL_U64, .width = 1, .stride = sizeof(uint64_t),
                               .part = PART_SERIES};
    HEPCL_TRY(writer_allocate_blocks(writer, column, err));
    memset(column->next_values, 0, writer->next_rows * column->stride);
    return HEPCL_OK;
}

/* A reader would join two events that have the same number, run and block in their rows. So when
   the second comes, the file gets the column of the series. */
hepcl_status writer_keep_event_apart(hepcl_writer *writer, const hepcl_event_id *event,
                                     hepcl_error *err)
{
    uint64_t parts[PART_SERIES + 1] = {0};
    for (size_t i = 0; i < writer->column_count; i++) {
        const id_part part = writer->columns[i].part;
        parts[part] = part_of(event, part);
    }
    event_identity identity = {parts[PART_NUMBER], parts[PART_RUN], parts[PART_LUMI], 0};
    HEPCL_TRY(series_assign(&writer->events, &identity, err));
    return identity.series && !writer_column_named(writer, SERIES_COLUMN)
               ? add_series_column(writer, event->number, err)
               : HEPCL_OK;
}
