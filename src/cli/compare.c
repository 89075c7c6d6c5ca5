/* hepcl compare: its options. */
#include "validation/compare.h"
#include "base/json_file.h"
#include "cli/feedback.h"

static const char introduction[] =
    "usage: hepcl compare A B [OPTION]...\n"
    "Tells how two files of an algorithm's results differ, ours or a peer's. Rows are matched in "
    "any\n"
    "order, by event and by what identifies them, such as a seed's hits or a channel's id. The "
    "exit\n"
    "status is 1 if they differ by more than is allowed, which by default is nothing.\n";

static const char closing[] = "--rename and --units describe B alone.\n"
                              "For the results of a plugin's algorithm, add --plugin LIBRARY.\n";

static hepcl_status store_tolerance(const option_row *row, char *text, hepcl_error *err)
{
    const char *column = strchr(text, '=') ? strsep(&text, "=") : NULL;
    return add_tolerance(row->to.data, column, text, err);
}

hepcl_status command_compare(int argc, char **argv, hepcl_error *err)
{
    comparison_request request = {
        .least_overlap = 1, .caller = terminal_feedback(), .speaks_of_options = true};
    bool wants_json = false;
    command_line line = {.introduction = introduction, .closing = closing};
    ADD_OPTIONS(&line,
                {"tolerance", "[COLUMN=]T",
                 "how far values may differ: 0.01, 0.1%, 2sigma (by the columns var_ or sigma_), "
                 "or a sum such as 0.01+0.1%. Without a column, it is for all real "
                 "numbers. May be repeated",
                 TO_FUNCTION(store_tolerance, &request)},
                {"min-overlap", "SHARE", "of all rows, those that both files must have (1)",
                 TO_REAL(&request.least_overlap, 0, 1)},
                {"max-outliers", "SHARE",
                 "of the common rows, those that may be beyond the tolerance (0)",
                 TO_REAL(&request.most_outliers, 0, 1)},
                {"columns", "A,B,...", "compare only the values of these columns",
                 TO_TEXT(&request.columns)},
                event_column_option(&request.event_column), rename_option(&request.rename),
                units_option(&request.units), json_option(&wants_json));
    HEPCL_TRY(parse_options(&line, argc, argv, err));
    if (line.wants_help) return print_help(&line);
    if (line.operand_count != 2) return FAIL_USAGE("name two files");
    request.files[0] = line.operands[0];
    request.files[1] = line.operands[1];
    if (!strcmp(request.files[0], "-") && !strcmp(request.files[1], "-"))
        return FAIL_USAGE("only one file can be standard input");

    comparison found = {0};
    HEPCL_TRY(compare_files(&request, &found, err));
    files_differ = found.lacks_overlap || found.has_outliers;
    end_progress();
    if (wants_json)
        return write_json(comparison_json(&found, &request),
                          JSON_INDENT(2) | JSON_REAL_PRECISION(9), "-", err);
    print_comparison(stdout, &found, &request);
    return HEPCL_OK;
}
