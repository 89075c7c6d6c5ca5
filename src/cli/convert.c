#include "base/column_specs.h"
#include "base/cores.h"
#include "base/file_names.h"
#include "cli/outputs.h"
#include "cli/shards.h"
#include "model/known_tables.h"
#include "stream/provenance.h"
#include "stream/repeats.h"
#include "stream/review.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "usage: hepcl convert FILE... [OPTION]... -o FILE\n"
    "Joins files of hits, digis or results, of CSV or HDF5, into one of either format. Events\n"
    "keep their numbers, and rows their places. The files of --shard, in any order, become what\n"
    "one run would have written.\n\n"
    "  -o FILE              .h5, .csv or .csv.gz; - is CSV on standard output\n"
    "  --columns A,B,...    write only these columns, in this order\n" EVENT_COLUMN_HELP
    "  --threads N          the most threads that read, and that write (the cores of the affinity "
    "mask)\n"
    "  --max-rows N         limit on the rows of an event (16e6)\n";

static const char *const attribute_names[] = {"algorithm", "id_column", "settings", "conditions"};
enum { ALGORITHM, ID_COLUMN, SETTINGS, CONDITIONS, ATTRIBUTES };

typedef struct conversion {
    const char *output, *event_column;
    char *columns;
    uint64_t threads, max_rows;
    bool wants_help;
    workers crew;
    event_source source;
    shard_set shards;     /* read in its place, if the first file is one */
    hepcl_reader *reader; /* of the present event */
    hepcl_writer *writer;
    char *attributes[ATTRIBUTES];
    file_event first; /* its rows are kept to compare other files' columns with */
    const char *checked_file;
    uint64_t events, rows, empty_events;
} conversion;

static hepcl_status parse(int argc, char **argv, conversion *own, hepcl_error *err)
{
    enum { COLUMNS = 256, THREADS, MAX_ROWS };
    static const struct option options[] = {{"output", 1, NULL, 'o'},
                                            {"columns", 1, NULL, COLUMNS},
                                            {"threads", 1, NULL, THREADS},
                                            {"max-rows", 1, NULL, MAX_ROWS},
                                            EVENT_COLUMN_OPTION,
                                            {"help", 0, NULL, 'h'},
                                            {0}};
    for (int code = 0; code != -1;) {
        const char *name = NULL;
        HEPCL_TRY(next_option(argc, argv, options, &code, &name, err));
        if (code == 'o') own->output = optarg;
        if (code == EVENT_COLUMN) own->event_column = optarg;
        if (code == COLUMNS) own->columns = optarg;
        if (code == THREADS) HEPCL_TRY(parse_count(name, optarg, 1, 1000000, &own->threads, err));
        if (code == MAX_ROWS)
            HEPCL_TRY(parse_count(name, optarg, 1, UINT64_MAX, &own->max_rows, err));
        own->wants_help |= code == 'h';
    }
    if (own->wants_help) return HEPCL_OK;
    if (optind == argc) return FAIL_USAGE("name at least one input file");
    if (!own->output) return FAIL_USAGE("name the output with -o FILE");
    return check_not_overwritten((const char *const *)argv + optind, (size_t)(argc - optind),
                                 own->output, err);
}

/* The reader adds the last two. */
static size_t file_columns_of(const hepcl_table *table)
{
    size_t count = 0;
    while (hepcl_table_column(table, count + 2)) count++;
    return count;
}

static hepcl_status choose_columns(conversion *own, const char **names, hepcl_error *err)
{
    const file_event *first = &own->first;
    size_t count = 0;
    for (char *rest = own->columns; rest && count <= HEPCL_MAX_COLUMNS;)
        names[count++] = strsep(&rest, ",");
    if (count)
        return count > HEPCL_MAX_COLUMNS
                   ? FAIL_USAGE("--columns names more than %d", HEPCL_MAX_COLUMNS)
                   : HEPCL_OK;
    names[count++] = "event";
    for (size_t i = 0; i < file_columns_of(first->rows); i++) {
        const hepcl_column *column = hepcl_table_column(first->rows, i);
        /* The writer adds a list's count, at the end as in the algorithms' own files. */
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
    return HEPCL_OK;
}

static hepcl_status read_attributes(const hepcl_reader *reader, char *texts[ATTRIBUTES],
                                    hepcl_error *err)
{
    for (size_t i = 0; i < ATTRIBUTES; i++)
        HEPCL_TRY(hepcl_reader_attribute(reader, attribute_names[i], &texts[i], err));
    return HEPCL_OK;
}

static hepcl_status open_output(conversion *own, hepcl_error *err)
{
    const char *names[HEPCL_MAX_COLUMNS + 3] = {0};
    HEPCL_TRY(choose_columns(own, names, err));
    add_series_for_stream(&own->source, own->output, names);
    HEPCL_TRY(read_attributes(own->reader, own->attributes, err));
    const hepcl_writer_options options = {
        .size = sizeof options, .columns = names, .threads = own->source.reading.threads};
    return hepcl_writer_open(own->output, &options, &own->writer, err);
}

/* Gives the name of an attribute that does not fit the earlier files', or null. */
static hepcl_status join_texts(char *whole[ATTRIBUTES], char *const part[ATTRIBUTES],
                               const char **misfit, hepcl_error *err)
{
    for (size_t i = ALGORITHM; i <= ID_COLUMN && !*misfit; i++)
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

static hepcl_status join_attributes(conversion *own, const file_event *event, hepcl_error *err)
{
    char *texts[ATTRIBUTES] = {0};
    const char *misfit = NULL;
    hepcl_status status = read_attributes(own->reader, texts, err);
    if (status == HEPCL_OK) status = join_texts(own->attributes, texts, &misfit, err);
    for (size_t i = 0; i < ATTRIBUTES; i++) free(texts[i]);
    HEPCL_TRY(status);
    if (misfit && own->shards.count)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "the shards %s and %s differ in their %s",
                          own->first.file, event->file, misfit);
    if (misfit && names_hdf5(own->output))
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "%s: its attribute %s is not that of %s, and the output has room for one",
                          event->file, misfit, own->first.file);
    return HEPCL_OK;
}

/* The writer notices a column that is missing or has another type. */
static hepcl_status check_later_file(conversion *own, const file_event *event, hepcl_error *err)
{
    const char *further = event->id.has_run != own->first.id.has_run     ? "run"
                          : event->id.has_lumi != own->first.id.has_lumi ? "lumi"
                                                                         : NULL;
    const char *mark = shard_column_of(event->rows);
    if (mark && !own->shards.count)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s is a shard, and %s is none", event->file,
                          own->first.file);
    for (size_t i = 0; i < file_columns_of(event->rows); i++) {
        const char *name = hepcl_table_column(event->rows, i)->name;
        if (!is_bookkeeping_column(name) && !hepcl_table_find(own->first.rows, name))
            further = name;
    }
    if (further && !own->columns)
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "only one of %s and %s has the column %s; choose with --columns",
                          own->first.file, event->file, further);
    return join_attributes(own, event, err);
}

static hepcl_status take_event(conversion *own, const file_event *event, hepcl_error *err)
{
    if (!own->writer) {
        own->first = *event;
        hepcl_table_retain(event->rows);
        HEPCL_TRY(open_output(own, err));
    } else if (own->shards.count ? event->is_first_of_file : own->checked_file != event->file) {
        HEPCL_TRY(check_later_file(own, event, err));
    }
    own->checked_file = event->file;
    own->empty_events +=
        !names_hdf5(own->output) && !own->shards.count && !hepcl_table_rows(event->rows);
    const hepcl_status status = hepcl_writer_write(own->writer, event->rows, &event->id, err);
    if (status == HEPCL_E_ARGUMENT)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: %s", event->file, err->message);
    own->events++;
    own->rows += hepcl_table_rows(event->rows);
    return status;
}

/* The output still gets the last file's columns. */
static hepcl_status write_no_event(conversion *own, hepcl_error *err)
{
    HEPCL_TRY(hepcl_reader_columns(own->reader, &own->first.rows, err));
    HEPCL_TRY(open_output(own, err));
    return hepcl_writer_write(own->writer, own->first.rows, NULL, err);
}

/* If the first file turns out to be a shard, all are opened anew. Its first event, or else the last
   file's columns, tell. */
static hepcl_status next_event(conversion *own, file_event *out, hepcl_error *err)
{
    if (own->shards.count) return shards_next(&own->shards, out, &own->reader, err);
    HEPCL_TRY(events_next(&own->source, out, err));
    own->reader = own->source.reader;
    if (own->writer) return HEPCL_OK;
    hepcl_table *columns = NULL;
    HEPCL_TRY(hepcl_reader_columns(own->reader, &columns, err));
    const bool is_shard = shard_column_of(columns);
    hepcl_table_release(columns);
    if (!is_shard) return HEPCL_OK;
    hepcl_table_release(out->rows);
    out->rows = NULL;
    HEPCL_TRY(shards_open(&own->source, &own->shards, err));
    return shards_next(&own->shards, out, &own->reader, err);
}

static hepcl_status convert(conversion *own, hepcl_error *err)
{
    for (bool more = true; more;) {
        show_progress("%" PRIu64 " events", own->events);
        file_event event = {0};
        hepcl_status status = next_event(own, &event, err);
        more = event.rows;
        if (status == HEPCL_OK && more) status = take_event(own, &event, err);
        hepcl_table_release(event.rows);
        HEPCL_TRY(status);
    }
    if (!own->writer) HEPCL_TRY(write_no_event(own, err));
    HEPCL_TRY(check_interrupt(err));
    for (size_t i = 0; i < ATTRIBUTES; i++)
        HEPCL_TRY(hepcl_writer_attribute(own->writer, attribute_names[i], own->attributes[i], err));
    HEPCL_TRY(hepcl_writer_finish(own->writer, err));
    if (own->empty_events)
        say("hepcl: warning: %" PRIu64 " event%s without rows, which CSV cannot show",
            own->empty_events, plural(own->empty_events));
    say("%" PRIu64 " event%s, %" PRIu64 " row%s", own->events, plural(own->events), own->rows,
        plural(own->rows));
    return HEPCL_OK;
}

hepcl_status command_convert(int argc, char **argv, hepcl_error *err)
{
    conversion own = {0};
    HEPCL_TRY(parse(argc, argv, &own, err));
    if (own.wants_help) {
        fputs(help, stdout);
        return HEPCL_OK;
    }
    const uint32_t cores = allowed_cores((uint32_t)own.threads);
    catch_interrupts();
    workers_start(&own.crew, cores > 1 ? cores : 0);
    own.source = (event_source){.files = (const char *const *)argv + optind,
                                .file_count = (size_t)(argc - optind),
                                .workers = &own.crew,
                                .doubts = {to_terminal.doubt, NULL},
                                .check_interrupt = check_interrupt,
                                .reading = {.size = sizeof own.source.reading,
                                            .max_rows = own.max_rows,
                                            .threads = cores,
                                            .event_column = own.event_column}};
    const hepcl_status status = convert(&own, err);
    hepcl_writer_release(own.writer);
    hepcl_table_release(own.first.rows);
    shards_close(&own.shards);
    events_close(&own.source);
    workers_stop(&own.crew);
    for (size_t i = 0; i < ATTRIBUTES; i++) free(own.attributes[i]);
    return status;
}
