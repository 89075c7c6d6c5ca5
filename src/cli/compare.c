/* hepcl compare: its options, and the differences as text or JSON. */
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

static const char closing[] = "For the results of a plugin's algorithm, add --plugin LIBRARY.\n";

static void print_side(const comparison *found, const comparison_request *request, size_t side)
{
    const uint64_t lone = found->rows[side] - found->common;
    print_text("%c  %s: %" PRIu64 " event%s, %" PRIu64 " row%s, %" PRIu64 " only here\n",
               side ? 'B' : 'A', request->files[side], found->events[side],
               plural(found->events[side]), found->rows[side], plural(found->rows[side]), lone);
    for (size_t i = 0; i < found->lone_count[side]; i++)
        printf("     event %" PRIu64 ", %s %s\n", found->lone_rows[side][i].event, found->key,
               found->lone_rows[side][i].key);
    if (lone > found->lone_count[side]) puts("     ...");
    if (*found->unshared[side]) print_text("   columns only here: %s\n", found->unshared[side]);
}

static void print_value(const comparison *found, const compared_value *value)
{
    print_text("%-14s %9" PRIu64 " %9" PRIu64, value->name, value->differing, value->beyond);
    if (value->differing)
        printf(" %10.3g  %.9g and %.9g in event %" PRIu64 ", %s %s", value->largest,
               value->values_at_largest[0], value->values_at_largest[1],
               value->place_of_largest.event, found->key, value->place_of_largest.key);
    putchar('\n');
}

static void print_comparison(const comparison *found, const comparison_request *request)
{
    print_side(found, request, 0);
    print_side(found, request, 1);
    printf("\n%" PRIu64 " row%s in both, an overlap of %.6g", found->common, plural(found->common),
           compare_overlap(found));
    if (found->moved && compare_overlap(found) == 1) fputs(", in another order", stdout);
    fputs("\n\n", stdout);
    if (found->value_count)
        printf("%-14s %9s %9s %10s\n", "column", "differ", "too much", "at most");
    for (size_t i = 0; i < found->value_count; i++) print_value(found, &found->values[i]);
    if (found->value_count) putchar('\n');
    if (found->lacks_overlap)
        printf("Different: the overlap is below %g.\n", request->least_overlap);
    if (found->has_outliers)
        printf("Different: %" PRIu64 " of the common rows beyond the tolerance.\n",
               found->outliers);
    if (found->lacks_overlap || found->has_outliers) return;
    if (*found->unshared[0] || *found->unshared[1])
        puts("The columns that only one file has were not compared.");
    puts(are_identical(found) ? "The same." : "Within the tolerance.");
}

static json_t *side_json(const comparison *found, const comparison_request *request, size_t side)
{
    return json_pack("{so? sI sI sI so?}", "file", json_string(request->files[side]), "events",
                     (json_int_t)found->events[side], "rows", (json_int_t)found->rows[side],
                     "only_here", (json_int_t)(found->rows[side] - found->common),
                     "columns_only_here", json_string(found->unshared[side]));
}

static hepcl_status print_comparison_json(const comparison *found,
                                          const comparison_request *request, hepcl_error *err)
{
    json_t *columns = json_array();
    for (const compared_value *value = found->values; value < found->values + found->value_count;
         value++)
        append_or_drop(&columns,
                       json_pack("{so? sI sI so?}", "name", json_string(value->name), "differing",
                                 (json_int_t)value->differing, "beyond", (json_int_t)value->beyond,
                                 "largest", json_real(value->largest)));
    json_t *root = json_pack(
        "{sb sb so so sI sf sI so}", "agree", !found->lacks_overlap && !found->has_outliers,
        "identical", are_identical(found), "a", side_json(found, request, 0), "b",
        side_json(found, request, 1), "common", (json_int_t)found->common, "overlap",
        compare_overlap(found), "outliers", (json_int_t)found->outliers, "columns", columns);
    return write_json(root, JSON_INDENT(2) | JSON_REAL_PRECISION(9), "-", err);
}

static hepcl_status store_tolerance(const option_row *row, char *text, hepcl_error *err)
{
    comparison_request *request = row->to.data;
    if (request->tolerance_count == MOST_COMPARED)
        return FAIL_USAGE("--tolerance may be given %d times", MOST_COMPARED);
    column_tolerance *added = &request->tolerances[request->tolerance_count++];
    if (strchr(text, '=')) added->column = strsep(&text, "=");
    return parse_tolerance(text, &added->allowed, err);
}

hepcl_status command_compare(int argc, char **argv, hepcl_error *err)
{
    comparison_request request = {.least_overlap = 1, .caller = terminal_feedback()};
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
                event_column_option(&request.event_column), json_option(&wants_json));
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
    if (wants_json) return print_comparison_json(&found, &request, err);
    print_comparison(&found, &request);
    return HEPCL_OK;
}
