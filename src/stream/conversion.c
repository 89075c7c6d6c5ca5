/* Copies events from readers to a writer, and checks that the files fit together. */
#include "stream/conversion.h"

#include "base/column_specs.h"
#include "base/words.h"
#include "io/formats.h"
#include "model/known_tables.h"
#include "stream/provenance.h"
#include "stream/repeats.h"
#include "stream/shards.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const attribute_names[] = {"algorithm", "id_column", "rename",
                                              "units",     "settings",  "conditions"};
enum { ALGORITHM, ID_COLUMN, RENAME, UNITS, SETTINGS, CONDITIONS, ATTRIBUTES };

typedef struct conversion_state {
    const conversion_request *request;
    bool output_lists_events; /* such a format also has attributes */
    workers pool;
    event_source source;
    shard_set shards;     /* are read in place of the source, if the first file is a shard */
    hepcl_reader *reader; /* of the present event */
    hepcl_writer *writer;
    char *attributes[ATTRIBUTES];
    file_event first; /* its rows are kept to compare other files' columns with */
    const char *checked_file;
    conversion_totals totals;
    uint64_t lost_events; /* without rows, in a format that cannot show those */
} conversion_state;

/* The number of a table's columns without row_name and row_line, which the reader adds last. */
static size_t file_columns_of(const hepcl_table *table)
{
    size_t count = 0;
    while (hepcl_table_column(table, count + 2)) count++;
    return count;
}

/* Lists all the first file's columns, in the order that the algorithms' own files have. */
static void list_columns(const file_event *first, const char **names)
{
    size_t count = 0;
    names[count++] = "event";
    for (size_t i = 0; i < file_columns_of(first->rows); i++) {
        const hepcl_column *column = hepcl_table_column(first->rows, i);
        /* The writer adds a list's count, behind all other columns. */
        const bool is_count =
            column->type == HEPCL_U8 && is_count_of(column->name, names[count - 1]);
        if (!is_count && !is_bookkeeping_column(column->name)) names[count++] = column->name;
    }
    const size_t parts = (size_t)first->id.has_run + first->id.has_lumi;
    const char **place = names_cover_a_result(names, count) ? names + count : names + 1;
    memmove((void *)(place + parts), (const void *)place,
            (size_t)(names + count - place) * sizeof *names);
    if (first->id.has_run) *place++ = "run";
    if (first->id.has_lumi) *place = "lumi";
}

static hepcl_status read_attributes(const hepcl_reader *reader, char *texts[ATTRIBUTES],
                                    hepcl_error *err)
{
    for (size_t i = 0; i < ATTRIBUTES; i++)
        HEPCL_TRY(hepcl_reader_attribute(reader, attribute_names[i], &texts[i], err));
    return HEPCL_OK;
}

static hepcl_status open_output(conversion_state *conversion, hepcl_error *err)
{
    const char *names[HEPCL_MAX_COLUMNS + 3] = {0};
    const char *const *chosen = conversion->request->columns;
    for (size_t i = 0; chosen && chosen[i]; i++) names[i] = chosen[i];
    if (!chosen) list_columns(&conversion->first, names);
    add_series_for_stream(&conversion->source, conversion->request->output, names);
    HEPCL_TRY(read_attributes(conversion->reader, conversion->attributes, err));
    const hepcl_writer_options options = {
        .size = sizeof options, .columns = names, .threads = conversion->source.reading.threads};
    return hepcl_writer_open(conversion->request->output, &options, &conversion->writer, err);
}

/* Gives the name of an attribute that does not fit the earlier files', or null. */
static hepcl_status join_texts(char *whole[ATTRIBUTES], char *const part[ATTRIBUTES],
                               const char **misfit, hepcl_error *err)
{
    for (size_t i = ALGORITHM; i < SETTINGS && !*misfit; i++)
        if (!is_same_attribute(whole[i], part[i])) *misfit = attribute_names[i];
    if (*misfit) return HEPCL_OK;
    provenance joined = {whole[SETTINGS], whole[CONDITIONS]};
    bool fits = false;
    const hepcl_status status =
        provenance_join(&joined, &(provenance){part[SETTINGS], part[CONDITIONS]}, &fits, err);
    whole[SETTINGS] = joined.settings;
    whole[CONDITIONS] = joined.conditions;
    if (!fits) *misfit = attribute_names[SETTINGS];
    return status;
}

static hepcl_status join_attributes(conversion_state *conversion, const file_event *event,
                                    hepcl_error *err)
{
    char *texts[ATTRIBUTES] = {0};
    const char *misfit = NULL;
    hepcl_status status = read_attributes(conversion->reader, texts, err);
    if (status == HEPCL_OK) status = join_texts(conversion->attributes, texts, &misfit, err);
    for (size_t i = 0; i < ATTRIBUTES; i++) free(texts[i]);
    HEPCL_TRY(status);
    if (misfit && conversion->shards.count)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "the shards %s and %s differ in their %s",
                          conversion->first.file, event->file, misfit);
    if (misfit && conversion->output_lists_events)
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "%s: its attribute %s is not that of %s, and the output has room for one",
                          event->file, misfit, conversion->first.file);
    return HEPCL_OK;
}

/* Refuses a file with more columns than the first. The writer itself notices a column that is
   missing or has another type. */
static hepcl_status check_later_file(conversion_state *conversion, const file_event *event,
                                     hepcl_error *err)
{
    const char *further = event->id.has_run != conversion->first.id.has_run     ? "run"
                          : event->id.has_lumi != conversion->first.id.has_lumi ? "lumi"
                                                                                : NULL;
    const char *mark = shard_column_of(event->rows);
    if (mark && !conversion->shards.count)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s is a shard, and %s is none", event->file,
                          conversion->first.file);
    for (size_t i = 0; i < file_columns_of(event->rows); i++) {
        const char *name = hepcl_table_column(event->rows, i)->name;
        if (!is_bookkeeping_column(name) && !hepcl_table_find(conversion->first.rows, name))
            further = name;
    }
    if (further && !conversion->request->columns)
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "only one of %s and %s has the column %s; choose with --columns",
                          conversion->first.file, event->file, further);
    return join_attributes(conversion, event, err);
}

static hepcl_status take_event(conversion_state *conversion, const file_event *event,
                               hepcl_error *err)
{
    if (!conversion->writer) {
        conversion->first = *event;
        hepcl_table_retain(event->rows);
        HEPCL_TRY(open_output(conversion, err));
    } else if (conversion->shards.count ? event->is_first_of_file
                                        : conversion->checked_file != event->file) {
        HEPCL_TRY(check_later_file(conversion, event, err));
    }
    conversion->checked_file = event->file;
    conversion->lost_events += !conversion->output_lists_events && !conversion->shards.count &&
                               !hepcl_table_rows(event->rows);
    const hepcl_status status =
        hepcl_writer_write(conversion->writer, event->rows, &event->id, err);
    if (status == HEPCL_E_ARGUMENT)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: %s", event->file, err->message);
    conversion->totals.events++;
    conversion->totals.rows += hepcl_table_rows(event->rows);
    return status;
}

/* Even if no file has an event, the output gets the last file's columns. */
static hepcl_status write_no_event(conversion_state *conversion, hepcl_error *err)
{
    HEPCL_TRY(hepcl_reader_columns(conversion->reader, &conversion->first.rows, err));
    HEPCL_TRY(open_output(conversion, err));
    return hepcl_writer_write(conversion->writer, conversion->first.rows, NULL, err);
}

/* The columns of the first file that has an event, or else of the last file, tell whether the files
   are shards. If so, all are opened anew as such. */
static hepcl_status next_event(conversion_state *conversion, file_event *out, hepcl_error *err)
{
    if (conversion->shards.count)
        return shards_next(&conversion->shards, out, &conversion->reader, err);
    HEPCL_TRY(events_next(&conversion->source, out, err));
    conversion->reader = conversion->source.reader;
    if (conversion->writer) return HEPCL_OK;
    hepcl_table *columns = NULL;
    HEPCL_TRY(hepcl_reader_columns(conversion->reader, &columns, err));
    const bool is_shard = shard_column_of(columns);
    hepcl_table_release(columns);
    if (!is_shard) return HEPCL_OK;
    hepcl_table_release(out->rows);
    out->rows = NULL;
    HEPCL_TRY(shards_open(&conversion->source, &conversion->shards, err));
    return shards_next(&conversion->shards, out, &conversion->reader, err);
}

static hepcl_status convert(conversion_state *conversion, hepcl_error *err)
{
    const feedback caller = conversion->request->caller;
    for (bool more = true; more;) {
        HEPCL_TRY(report_progress(caller, "event", conversion->totals.events + 1, 0, err));
        file_event event = {0};
        hepcl_status status = next_event(conversion, &event, err);
        more = event.rows;
        if (status == HEPCL_OK && more) status = take_event(conversion, &event, err);
        hepcl_table_release(event.rows);
        HEPCL_TRY(status);
    }
    if (!conversion->writer) HEPCL_TRY(write_no_event(conversion, err));
    HEPCL_TRY(events_check_interrupt(&conversion->source, err));
    for (size_t i = 0; i < ATTRIBUTES; i++)
        HEPCL_TRY(hepcl_writer_attribute(conversion->writer, attribute_names[i],
                                         conversion->attributes[i], err));
    HEPCL_TRY(hepcl_writer_finish(conversion->writer, err));
    if (conversion->lost_events)
        WARN(caller.warnings, "%" PRIu64 " event%s without rows, which %s cannot show",
             conversion->lost_events, plural(conversion->lost_events),
             format_of_output(conversion->request->output)->name);
    return HEPCL_OK;
}

hepcl_status convert_files(const conversion_request *request, conversion_totals *out,
                           hepcl_error *err)
{
    conversion_state conversion = {
        .request = request, .output_lists_events = format_of_output(request->output)->lists_events};
    workers_start(&conversion.pool, request->reading.threads > 1 ? request->reading.threads : 0);
    conversion.source = (event_source){.files = request->files,
                                       .file_count = request->file_count,
                                       .reading = request->reading,
                                       .workers = &conversion.pool,
                                       .doubts = request->caller.warnings,
                                       .check_interrupt = request->check_interrupt};
    const hepcl_status status = convert(&conversion, err);
    *out = conversion.totals;
    hepcl_writer_release(conversion.writer);
    hepcl_table_release(conversion.first.rows);
    shards_close(&conversion.shards);
    events_close(&conversion.source);
    workers_stop(&conversion.pool);
    for (size_t i = 0; i < ATTRIBUTES; i++) free(conversion.attributes[i]);
    return status;
}
