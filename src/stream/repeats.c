/* Looks through the inputs for two events that an output would show alike. */
#include "stream/repeats.h"

#include "base/file_names.h"
#include "base/output_target.h"
#include "base/words.h"
#include "io/formats.h"
#include "model/event_columns.h"
#include "model/event_identity.h"

typedef struct repeat_search {
    const event_source *source;
    bool shows_run, shows_lumi; /* whether the output has these columns */
    series_counter counter;
} repeat_search;

/* Returns whether the search goes on, as it does until an event repeats. */
static bool note_event(repeat_search *search, hepcl_event_id id)
{
    event_identity event = {id.number, search->shows_run ? id.run : 0,
                            search->shows_lumi ? id.lumi : 0, 0};
    return series_assign(&search->counter, &event, NULL) == HEPCL_OK && !event.series &&
           events_check_interrupt(search->source, NULL) == HEPCL_OK;
}

static bool has_series_column(const char *path, const hepcl_reader_options *reading)
{
    hepcl_reader *reader = NULL;
    hepcl_table *columns = NULL;
    if (hepcl_reader_open(path, NULL, reading, &reader, NULL) == HEPCL_OK)
        hepcl_reader_columns(reader, &columns, NULL);
    const bool has_it = columns && hepcl_table_find(columns, SERIES_COLUMN);
    hepcl_table_release(columns);
    hepcl_reader_release(reader);
    return has_it;
}

/* The reader refuses an event that comes back in one CSV file, so most such files need no search.
 */
static bool search_events(repeat_search *search, hepcl_reader *reader, bool is_sole_csv_file)
{
    for (;;) {
        hepcl_table *rows = NULL;
        hepcl_event_id id;
        if (hepcl_reader_next(reader, &rows, &id, NULL) != HEPCL_OK) return false;
        if (!rows) return true;
        hepcl_table_release(rows);
        const bool shows_all = id.has_run <= search->shows_run && id.has_lumi <= search->shows_lumi;
        if ((is_sole_csv_file && shows_all) || !note_event(search, id)) return false;
    }
}

/* Returns whether the search goes on. */
static bool search_file(repeat_search *search, size_t index)
{
    const event_source *source = search->source;
    const char *path = source->files[index];
    struct stat about;
    if (!is_regular_input(path, &about)) return true;
    hepcl_reader_options reading = source->reading;
    reading.event = index;
    hepcl_reader *reader = NULL;
    if (hepcl_reader_open(path, source->spec, &reading, &reader, NULL) != HEPCL_OK) return false;
    const size_t events = hepcl_reader_events(reader);
    const bool is_sole_csv_file =
        events == SIZE_MAX && source->file_count == 1 && !has_series_column(path, &reading);
    const bool goes_on =
        events == 1 && !format_of_input(path)->lists_events
            ? note_event(search, (hepcl_event_id){.number = event_in_file_name(path, index)})
            : search_events(search, reader, is_sole_csv_file);
    hepcl_reader_release(reader);
    return goes_on;
}

void add_series_for_stream(const event_source *source, const char *output, const char **columns)
{
    output_target target;
    if (output_target_find(output, &target, NULL) != HEPCL_OK || output_is_renamed(&target) ||
        output_is_discarded(&target) || source->shard.count || !is_among("event", columns) ||
        is_among(SERIES_COLUMN, columns))
        return;
    repeat_search search = {.source = source,
                            .shows_run = is_among("run", columns),
                            .shows_lumi = is_among("lumi", columns)};
    size_t index = 0;
    while (index < source->file_count && search_file(&search, index)) index++;
    event_set_clear(&search.counter.seen);
    while (*columns) columns++;
    if (search.counter.series) *columns = SERIES_COLUMN;
}
