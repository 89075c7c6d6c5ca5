/* hepcl convert: the options of a conversion, and its summary. */
#include "base/cores.h"
#include "cli/feedback.h"
#include "cli/options.h"
#include "stream/conversion.h"
#include "stream/output_checks.h"

#include <inttypes.h>
#include <string.h>
#include <sys/resource.h>

static const char introduction[] =
    "usage: hepcl convert FILE... [OPTION]... -o FILE\n"
    "Joins files of hits, digis or results, of CSV or HDF5, into one of either format. Events\n"
    "keep their numbers, and rows their places. The files of --shard, in any order, become what\n"
    "one run would have written.\n";

/* The row's data has room for HEPCL_MAX_COLUMNS names and a null. */
static hepcl_status store_columns(const option_row *row, char *text, hepcl_error *err)
{
    const char **names = (const char **)row->to.data;
    size_t count = 0;
    while (text && count < HEPCL_MAX_COLUMNS) names[count++] = strsep(&text, ",");
    names[count] = NULL;
    return text ? FAIL_USAGE("--columns names more than %d", HEPCL_MAX_COLUMNS) : HEPCL_OK;
}

/* Merging has every shard open at once, and there may be thousands. */
static void allow_many_open_files(void)
{
    struct rlimit limit;
    if (!getrlimit(RLIMIT_NOFILE, &limit))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

hepcl_status command_convert(int argc, char **argv, hepcl_error *err)
{
    conversion_request request = {.reading.size = sizeof request.reading,
                                  .caller = terminal_feedback(),
                                  .check_interrupt = check_interrupt};
    const char *columns[HEPCL_MAX_COLUMNS + 1] = {0};
    uint64_t threads = 0;
    command_line line = {.introduction = introduction};
    ADD_OPTIONS(&line,
                {"output", "FILE", ".h5, .csv or .csv.gz; - is CSV on standard output",
                 TO_TEXT(&request.output), .letter = 'o'},
                {"columns", "A,B,...", "write only these columns, in this order",
                 TO_FUNCTION(store_columns, (void *)columns)},
                event_column_option(&request.reading.event_column),
                rename_option(&request.reading.rename), units_option(&request.reading.units),
                {"threads", "N",
                 "the most threads that read, and that write (the cores of the affinity mask)",
                 TO_COUNT(&threads, 1, 1000000)},
                max_rows_option(&request.reading.max_rows));
    HEPCL_TRY(parse_options(&line, argc, argv, err));
    if (line.wants_help) return print_help(&line);
    if (!line.operand_count) return FAIL_USAGE("name at least one input file");
    if (!request.output) return FAIL_USAGE("name the output with -o FILE");
    request.files = (const char *const *)line.operands;
    request.file_count = line.operand_count;
    request.columns = *columns ? columns : NULL;
    request.reading.threads = allowed_cores((uint32_t)threads);
    HEPCL_TRY(check_not_overwritten(request.files, request.file_count, request.output, err));

    catch_interrupts();
    allow_many_open_files();
    conversion_totals totals;
    HEPCL_TRY(convert_files(&request, &totals, err));
    say("%" PRIu64 " event%s, %" PRIu64 " row%s", totals.events, plural(totals.events), totals.rows,
        plural(totals.rows));
    return HEPCL_OK;
}
