/* Joins all results of a run into one. Workers copy, since one thread copies more slowly than a GPU
   makes rows. */
#include "stream/gathering.h"

#include "base/array.h"
#include "base/huge_pages.h"

#include <math.h>

enum { MOST_COPIES = 8, MOST_GROWTH = 32 };

typedef struct growing_table {
    size_t rows, room;
    uint32_t *offsets;
    size_t offset_capacity;
} growing_table;

typedef struct part_copy {
    task copying;
    const gathering *joined;
    hepcl_results *part;  /* null while the slot is free */
    uint32_t *first_rows; /* for each table */
} part_copy;

struct gathering {
    hepcl_stream *stream;
    hepcl_results *only_part; /* while there has been just one */
    hepcl_results *whole;
    size_t id_capacity, parts;
    part_copy copies[MOST_COPIES];
    growing_table tables[];
};

static size_t row_bytes(const planned_column *column)
{
    return column->width * hepcl_type_size(column->type);
}

hepcl_status gathering_create(hepcl_stream *stream, gathering **out, hepcl_error *err)
{
    *out = calloc(1, sizeof **out + stream->output_count * sizeof(growing_table));
    if (!*out) return FAIL_HOST_MEMORY(err);
    (*out)->stream = stream;
    return HEPCL_OK;
}

static hepcl_status copy_part(void *data, hepcl_error *err)
{
    (void)err;
    const part_copy *copy = data;
    results_copy_into(copy->part, copy->joined->whole, copy->first_rows,
                      copy->joined->stream->workers);
    return HEPCL_OK;
}

static void finish_copy(gathering *joined, part_copy *copy)
{
    if (!copy->part) return;
    task_finish(joined->stream->workers, &copy->copying, NULL);
    hepcl_results_release(copy->part);
    copy->part = NULL;
}

static void finish_copies(gathering *joined)
{
    for (size_t i = 0; i < MOST_COPIES; i++) finish_copy(joined, &joined->copies[i]);
}

/* The rows that the whole run will give, if so many events have given these. A good guess spares
   most reallocations, each of which has to wait for the workers. */
static size_t expected_rows(const hepcl_stream *stream, size_t events, size_t rows)
{
    const input_events *source = &stream->source.events;
    const hepcl_table *table = source->inputs[0].table;
    const uint64_t in_all = table ? hepcl_table_events(table) : events_expected(&source->files);
    /* Files give only an estimate, or none. */
    const double least = table ? 1 : 2, growth = (double)in_all / (double)events;
    return (size_t)((double)rows * fmin(fmax(growth, least), MOST_GROWTH));
}

/* Gives a column `bytes` at least, and a quarter more if it needs new memory. */
static hepcl_status enlarge(memory_block *column, size_t bytes, hepcl_error *err)
{
    if (!column->address) *column = spare_memory_take(bytes, 2 * bytes);
    if (column->bytes >= bytes) return HEPCL_OK;
    bytes += bytes / 4;
    void *grown = realloc(column->address, bytes);
    if (!grown) return FAIL_HOST_MEMORY(err);
    *column = (memory_block){grown, bytes};
    ask_for_huge_pages(grown, bytes);
    return HEPCL_OK;
}

static hepcl_status make_room(gathering *joined, size_t index, size_t events, size_t rows,
                              hepcl_error *err)
{
    const output_plan *plan = &joined->stream->plans[index];
    growing_table *table = &joined->tables[index];
    if (rows > INT32_MAX)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                          "output %s has more rows than one table holds; iterate over the results",
                          plan->output->spec.name);
    if (rows <= table->room) return HEPCL_OK;
    finish_copies(joined);
    const size_t expected = expected_rows(joined->stream, events, rows);
    size_t room = SIZE_MAX;
    for (size_t i = 0; i < plan->column_count; i++) {
        memory_block *column = &joined->whole->tables[index].gathered[i];
        const size_t stride = row_bytes(&plan->columns[i]);
        HEPCL_TRY(enlarge(column, expected * stride, err));
        if (column->bytes / stride < room) room = column->bytes / stride;
    }
    table->room = room;
    return HEPCL_OK;
}

static hepcl_status reserve_for(gathering *joined, const hepcl_results *part, part_copy *copy,
                                hepcl_error *err)
{
    hepcl_results *whole = joined->whole;
    const size_t events = whole->event_count + part->event_count;
    if (!copy->first_rows &&
        !(copy->first_rows = calloc(part->table_count, sizeof *copy->first_rows)))
        return FAIL_HOST_MEMORY(err);
    HEPCL_TRY(ARRAY_RESERVE(whole->ids, joined->id_capacity, events, err));
    memcpy(whole->ids + whole->event_count, part->ids, part->event_count * sizeof *part->ids);
    for (size_t i = 0; i < part->table_count; i++) {
        growing_table *table = &joined->tables[i];
        const hepcl_table *added = part->tables[i].view;
        HEPCL_TRY(make_room(joined, i, events, table->rows + hepcl_table_rows(added), err));
        HEPCL_TRY(ARRAY_RESERVE(table->offsets, table->offset_capacity, events + 1, err));
        for (size_t k = 0; k <= part->event_count; k++)
            table->offsets[whole->event_count + k] =
                (uint32_t)table->rows + hepcl_table_offsets(added)[k];
        copy->first_rows[i] = (uint32_t)table->rows;
        table->rows += hepcl_table_rows(added);
    }
    whole->event_count = events;
    return HEPCL_OK;
}

/* Takes the part over. */
static hepcl_status append_part(gathering *joined, hepcl_results *part, hepcl_error *err)
{
    hepcl_stream *stream = joined->stream;
    /* Each part that waits holds pinned memory, so no more wait than there are workers. */
    const size_t threads = stream->workers->count,
                 slots = threads < MOST_COPIES ? threads + 1 : MOST_COPIES;
    part_copy *copy = &joined->copies[joined->parts++ % slots];
    finish_copy(joined, copy);
    hepcl_status status = joined->whole
                              ? HEPCL_OK
                              : results_allocate(stream->output_count, 0,
                                                 stream->totals.counter_count, &joined->whole, err);
    if (status == HEPCL_OK) status = reserve_for(joined, part, copy, err);
    if (status != HEPCL_OK) {
        hepcl_results_release(part);
        return status;
    }
    copy->copying = (task){.run = copy_part, .data = copy};
    copy->joined = joined;
    copy->part = part;
    task_queue(stream->workers, &copy->copying, false);
    return HEPCL_OK;
}

static hepcl_status show_buffers(const output_plan *plan, result_table *table, size_t rows,
                                 hepcl_error *err)
{
    hepcl_column columns[MOST_PLANNED_COLUMNS];
    for (size_t i = 0; i < plan->column_count; i++) {
        const planned_column *column = &plan->columns[i];
        /* Spare room is not given back. Untouched, it takes no memory, and the next run may need
         * it. */
        void **values = &table->gathered[i].address;
        if (!*values && !(*values = malloc(1))) return FAIL_HOST_MEMORY(err);
        columns[i] = (hepcl_column){column->name, column->type, *values, 0, column->width};
    }
    return hepcl_table_view(columns, plan->column_count, rows, &table->view, err);
}

hepcl_status results_without_events(const hepcl_stream *stream, hepcl_results **out,
                                    hepcl_error *err)
{
    hepcl_status status =
        results_allocate(stream->output_count, 0, stream->totals.counter_count, out, err);
    for (size_t i = 0; status == HEPCL_OK && i < stream->output_count; i++)
        status = show_buffers(&stream->plans[i], &(*out)->tables[i], 0, err);
    if (status == HEPCL_OK) return status;
    hepcl_results_release(*out);
    *out = NULL;
    return status;
}

static hepcl_status give_whole(gathering *joined, hepcl_results **out, hepcl_error *err)
{
    const hepcl_stream *stream = joined->stream;
    if (joined->only_part) {
        results_complete(*out = joined->only_part, stream->workers);
        joined->only_part = NULL;
        return HEPCL_OK;
    }
    hepcl_results *whole = joined->whole;
    if (!whole) return results_without_events(stream, out, err);
    finish_copies(joined);
    for (size_t i = 0; i < stream->output_count; i++) {
        HEPCL_TRY(show_buffers(&stream->plans[i], &whole->tables[i], joined->tables[i].rows, err));
        HEPCL_TRY(hepcl_table_set_events(whole->tables[i].view, joined->tables[i].offsets,
                                         whole->event_count, err));
    }
    memcpy(whole->counters, stream->totals.counters,
           stream->totals.counter_count * sizeof *whole->counters);
    *out = whole;
    joined->whole = NULL;
    return HEPCL_OK;
}

hepcl_status gathering_step(gathering *joined, hepcl_results **out, hepcl_error *err)
{
    *out = NULL;
    hepcl_results *part = NULL, *first = joined->only_part;
    HEPCL_TRY(stream_take(joined->stream, &part, err));
    if (!part) return give_whole(joined, out, err);
    joined->only_part = first || joined->whole ? NULL : part;
    if (joined->only_part) return HEPCL_OK;
    const hepcl_status status = first ? append_part(joined, first, err) : HEPCL_OK;
    if (status == HEPCL_OK) return append_part(joined, part, err);
    hepcl_results_release(part);
    return status;
}

void gathering_release(gathering *joined)
{
    if (!joined) return;
    finish_copies(joined);
    for (size_t i = 0; i < MOST_COPIES; i++) free(joined->copies[i].first_rows);
    for (size_t i = 0; i < joined->stream->output_count; i++) free(joined->tables[i].offsets);
    hepcl_results_release(joined->only_part);
    hepcl_results_release(joined->whole);
    free(joined);
}
