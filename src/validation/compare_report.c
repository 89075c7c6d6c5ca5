/* Gives the differences between two sets of results as text or JSON. */
#include "validation/compare.h"

#include "base/json_file.h"
#include "base/printable.h"
#include "base/words.h"

#include <inttypes.h>
#include <stdarg.h>

/* As fprintf, for text that has names from the user's files in it. */
HEPCL_PRINTF(2, 3)
static void print_printable(FILE *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const printable_text message = format_printable(format, arguments);
    va_end(arguments);
    fputs(message.text, file);
}

static void print_side(FILE *file, const comparison *found, const comparison_request *request,
                       size_t side)
{
    const uint64_t lone = found->rows[side] - found->common;
    print_printable(file, "%c  %s: %" PRIu64 " event%s, %" PRIu64 " row%s, %" PRIu64 " only here\n",
                    side ? 'B' : 'A', request->files[side], found->events[side],
                    plural(found->events[side]), found->rows[side], plural(found->rows[side]),
                    lone);
    for (size_t i = 0; i < found->lone_count[side]; i++)
        fprintf(file, "     event %" PRIu64 ", %s %s\n", found->lone_rows[side][i].event,
                found->key, found->lone_rows[side][i].key);
    if (lone > found->lone_count[side]) fputs("     ...\n", file);
    if (*found->unshared[side])
        print_printable(file, "   columns only here: %s\n", found->unshared[side]);
}

static void print_value(FILE *file, const comparison *found, const compared_value *value)
{
    print_printable(file, "%-14s %9" PRIu64 " %9" PRIu64, value->name, value->differing,
                    value->beyond);
    if (value->differing)
        fprintf(file, " %10.3g  %.9g and %.9g in event %" PRIu64 ", %s %s", value->largest,
                value->values_at_largest[0], value->values_at_largest[1],
                value->place_of_largest.event, found->key, value->place_of_largest.key);
    fputc('\n', file);
}

void print_comparison(FILE *file, const comparison *found, const comparison_request *request)
{
    print_side(file, found, request, 0);
    print_side(file, found, request, 1);
    fprintf(file, "\n%" PRIu64 " row%s in both, an overlap of %.6g", found->common,
            plural(found->common), compare_overlap(found));
    if (found->moved && compare_overlap(found) == 1) fputs(", in another order", file);
    fputs("\n\n", file);
    if (found->value_count)
        fprintf(file, "%-14s %9s %9s %10s\n", "column", "differ", "too much", "at most");
    for (size_t i = 0; i < found->value_count; i++) print_value(file, found, &found->values[i]);
    if (found->value_count) fputc('\n', file);
    if (found->lacks_overlap)
        fprintf(file, "Different: the overlap is below %g.\n", request->least_overlap);
    if (found->has_outliers)
        fprintf(file, "Different: %" PRIu64 " of the common rows beyond the tolerance.\n",
                found->outliers);
    if (found->lacks_overlap || found->has_outliers) return;
    if (*found->unshared[0] || *found->unshared[1])
        fputs("The columns that only one file has were not compared.\n", file);
    fputs(are_identical(found) ? "The same.\n" : "Within the tolerance.\n", file);
}

static json_t *side_json(const comparison *found, const comparison_request *request, size_t side)
{
    return json_pack("{so? sI sI sI so?}", "file", json_string(request->files[side]), "events",
                     (json_int_t)found->events[side], "rows", (json_int_t)found->rows[side],
                     "only_here", (json_int_t)(found->rows[side] - found->common),
                     "columns_only_here", json_string(found->unshared[side]));
}

json_t *comparison_json(const comparison *found, const comparison_request *request)
{
    json_t *columns = json_array();
    for (const compared_value *value = found->values; value < found->values + found->value_count;
         value++)
        append_or_drop(&columns,
                       json_pack("{so? sI sI so?}", "name", json_string(value->name), "differing",
                                 (json_int_t)value->differing, "beyond", (json_int_t)value->beyond,
                                 "largest", json_real(value->largest)));
    return json_pack(
        "{sb sb so so sI sf sI so}", "agree", !found->lacks_overlap && !found->has_outliers,
        "identical", are_identical(found), "a", side_json(found, request, 0), "b",
        side_json(found, request, 1), "common", (json_int_t)found->common, "overlap",
        compare_overlap(found), "outliers", (json_int_t)found->outliers, "columns", columns);
}
