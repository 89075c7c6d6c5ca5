#include "cli/compare_report.h"

#include "cli/json_file.h"

#include <inttypes.h>

static void print_side(const comparison *own, const judgement *verdict, size_t side)
{
    const uint64_t lone = own->rows[side] - own->common;
    print_text("%c  %s: %" PRIu64 " event%s, %" PRIu64 " row%s, %" PRIu64 " only here\n",
               "AB"[side], verdict -> files[side], own -> events[side], plural(own->events[side]),
               own -> rows[side], plural(own->rows[side]), lone);
    for (size_t i = 0; i < own->lone_count[side]; i++)
        printf("     event %" PRIu64 ", %s %s\n", own->lone_rows[side][i].event, own->key,
               own->lone_rows[side][i].key);
    if (lone > own->lone_count[side]) puts("     ...");
    if (*own->unshared[side]) print_text("   columns only here: %s\n", own->unshared[side]);
}

static void print_value(const comparison *own, const compared_value *value)
{
    print_text("%-14s %9" PRIu64 " %9" PRIu64, value->name, value->differing, value->beyond);
    if (value->differing)
        printf(" %10.3g  %.9g and %.9g in event %" PRIu64 ", %s %s", value->largest,
               value->values_at_largest[0], value->values_at_largest[1],
               value->place_of_largest.event, own->key, value->place_of_largest.key);
    putchar('\n');
}

static bool is_identical(const comparison *own)
{
    bool same = own->common == own->rows[0] && own->common == own->rows[1];
    for (size_t i = 0; i < own->value_count; i++) same &= !own->values[i].differing;
    return same;
}

void print_comparison(const comparison *own, const judgement *verdict)
{
    print_side(own, verdict, 0);
    print_side(own, verdict, 1);
    printf("\n%" PRIu64 " row%s in both, an overlap of %.6g", own->common, plural(own->common),
           compare_overlap(own));
    if (own->moved && compare_overlap(own) == 1) fputs(", in another order", stdout);
    fputs("\n\n", stdout);
    if (own->value_count) printf("%-14s %9s %9s %10s\n", "column", "differ", "too much", "at most");
    for (size_t i = 0; i < own->value_count; i++) print_value(own, &own->values[i]);
    if (own->value_count) putchar('\n');
    if (verdict->lacks_overlap)
        printf("Different: the overlap is below %g.\n", verdict->least_overlap);
    if (verdict->has_outliers)
        printf("Different: %" PRIu64 " of the common rows beyond the tolerance.\n", own->outliers);
    if (verdict->lacks_overlap || verdict->has_outliers) return;
    if (*own->unshared[0] || *own->unshared[1])
        puts("The columns that only one file has were not compared.");
    puts(is_identical(own) ? "The same." : "Within the tolerance.");
}

static json_t *side_json(const comparison *own, const judgement *verdict, size_t side)
{
    return json_pack("{so? sI sI sI so?}", "file", json_string(verdict->files[side]), "events",
                     (json_int_t)own->events[side], "rows", (json_int_t)own->rows[side],
                     "only_here", (json_int_t)(own->rows[side] - own->common), "columns_only_here",
                     json_string(own->unshared[side]));
}

hepcl_status print_comparison_json(const comparison *own, const judgement *verdict,
                                   hepcl_error *err)
{
    json_t *root = json_pack(
        "{sb sb so so sI sf sI s[]}", "agree", !verdict->lacks_overlap && !verdict->has_outliers,
        "identical", is_identical(own), "a", side_json(own, verdict, 0), "b",
        side_json(own, verdict, 1), "common", (json_int_t)own->common, "overlap",
        compare_overlap(own), "outliers", (json_int_t)own->outliers, "columns");
    int failed = 0;
    for (const compared_value *value = own->values; value < own->values + own->value_count; value++)
        failed |= json_array_append_new(
            json_object_get(root, "columns"),
            json_pack("{so? sI sI so?}", "name", json_string(value->name), "differing",
                      (json_int_t)value->differing, "beyond", (json_int_t)value->beyond, "largest",
                      json_real(value->largest)));
    if (failed) json_decref(root);
    return write_json(failed ? NULL : root, JSON_INDENT(2) | JSON_REAL_PRECISION(9), "-", err);
}
