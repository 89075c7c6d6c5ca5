#include "cli/compare_report.h"
#include "cli/event_pairs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: hepcl compare A B [OPTION]...\n"
    "Tells how two files of seeds or rec hits differ, ours or a peer's. Rows are matched by event "
    "and by\n"
    "their hits or id, in any order. The exit status is 1 if they differ by more than is allowed, "
    "which\n"
    "by default is nothing.\n\n"
    "  --tolerance [COLUMN=]T  how far values may differ: 0.01, 0.1% or 0.01+0.1%. Without a "
    "column,\n"
    "                          it is for all real numbers. May be repeated\n"
    "  --min-overlap SHARE     of all rows, those that both files must have (1)\n"
    "  --max-outliers SHARE    of the common rows, those that may be beyond the tolerance (0)\n"
    "  --columns A,B,...       compare only the values of these columns\n"
    "  --event-column NAME     the column that numbers the events, in a file that has it\n"
    "  --json                  print JSON, not a table\n";

typedef struct tolerance_option {
    const char *column; /* null for all real numbers */
    tolerance allowed;
} tolerance_option;

typedef struct comparing {
    judgement verdict;
    tolerance_option tolerances[MOST_COMPARED];
    size_t tolerance_count;
    char *columns;
    const char *event_column;
    bool wants_json, wants_help;
    paired_file files[2];
    comparison found;
} comparing;

static hepcl_status add_tolerance(comparing *own, char *text, hepcl_error *err)
{
    if (own->tolerance_count == MOST_COMPARED)
        return FAIL_USAGE("--tolerance may be given %d times", MOST_COMPARED);
    tolerance_option *added = &own->tolerances[own->tolerance_count++];
    if (strchr(text, '=')) added->column = strsep(&text, "=");
    return parse_tolerance(text, &added->allowed.absolute, &added->allowed.relative, err);
}

static hepcl_status parse(int argc, char **argv, comparing *own, hepcl_error *err)
{
    enum { TOLERANCE = 256, MIN_OVERLAP, MAX_OUTLIERS, COLUMNS, JSON };
    static const struct option options[] = {{"tolerance", 1, NULL, TOLERANCE},
                                            {"min-overlap", 1, NULL, MIN_OVERLAP},
                                            {"max-outliers", 1, NULL, MAX_OUTLIERS},
                                            {"columns", 1, NULL, COLUMNS},
                                            EVENT_COLUMN_OPTION,
                                            {"json", 0, NULL, JSON},
                                            {"help", 0, NULL, 'h'},
                                            {0}};
    judgement *verdict = &own->verdict;
    verdict->least_overlap = 1;
    for (int code = 0; code != -1;) {
        const char *name = NULL;
        HEPCL_TRY(next_option(argc, argv, options, &code, &name, err));
        if (code == TOLERANCE) HEPCL_TRY(add_tolerance(own, optarg, err));
        if (code == MIN_OVERLAP)
            HEPCL_TRY(parse_real(name, optarg, 0, 1, &verdict->least_overlap, err));
        if (code == MAX_OUTLIERS)
            HEPCL_TRY(parse_real(name, optarg, 0, 1, &verdict->most_outliers, err));
        if (code == COLUMNS) own->columns = optarg;
        if (code == EVENT_COLUMN) own->event_column = optarg;
        own->wants_json |= code == JSON;
        own->wants_help |= code == 'h';
    }
    if (own->wants_help) return HEPCL_OK;
    if (argc - optind != 2) return FAIL_USAGE("name two files");
    verdict->files[0] = argv[optind];
    verdict->files[1] = argv[optind + 1];
    return strcmp(argv[optind], "-") != 0 || strcmp(argv[optind + 1], "-") != 0
               ? HEPCL_OK
               : FAIL_USAGE("only one file can be standard input");
}

/* A name without a number, such as amp, stands for all those with one. */
static bool is_named(const compared_value *value, const char *name)
{
    char stem[sizeof value->name];
    memcpy(stem, value->name, sizeof stem);
    for (size_t end = strlen(stem); end && strchr("0123456789", stem[end - 1]);) stem[--end] = '\0';
    return is_same_name(value->name, name) || is_same_name(stem, name);
}

static hepcl_status check_name(const comparison *found, const char *option, const char *name,
                               hepcl_error *err)
{
    for (size_t i = 0; i < found->value_count; i++)
        if (is_named(&found->values[i], name)) return HEPCL_OK;
    hepcl_error_set(err, HEPCL_E_ARGUMENT, "--%s: the files share no values named '%s'", option,
                    name);
    for (size_t i = 0; i < found->value_count; i++)
        hepcl_error_set(err, HEPCL_E_ARGUMENT, "%s%s %s", err->message, i ? "," : "; they share",
                        found->values[i].name);
    return HEPCL_E_ARGUMENT;
}

/* One for a column counts before one for all, wherever it stands. */
static hepcl_status apply_tolerances(comparing *own, hepcl_error *err)
{
    comparison *found = &own->found;
    for (int named = 0; named < 2; named++)
        for (size_t k = 0; k < own->tolerance_count; k++) {
            const tolerance_option *given = &own->tolerances[k];
            if (named != (given->column != NULL)) continue;
            if (named) HEPCL_TRY(check_name(found, "tolerance", given->column, err));
            for (compared_value *value = found->values; value < found->values + found->value_count;
                 value++)
                if (named ? is_named(value, given->column) : !value->is_whole)
                    value->allowed = given->allowed;
        }
    return HEPCL_OK;
}

static hepcl_status choose_columns(comparison *found, char *names, hepcl_error *err)
{
    bool is_chosen[MOST_COMPARED] = {0};
    while (names) {
        const char *name = strsep(&names, ",");
        HEPCL_TRY(check_name(found, "columns", name, err));
        for (size_t i = 0; i < found->value_count; i++)
            is_chosen[i] |= is_named(&found->values[i], name);
    }
    size_t kept = 0;
    for (size_t i = 0; i < found->value_count; i++)
        if (is_chosen[i]) found->values[kept++] = found->values[i];
    found->value_count = kept;
    return HEPCL_OK;
}

static hepcl_status start(comparing *own, hepcl_error *err)
{
    hepcl_table *columns[2] = {0};
    hepcl_status status = HEPCL_OK;
    for (size_t side = 0; status == HEPCL_OK && side < 2; side++) {
        status =
            paired_file_open(&own->files[side], own->verdict.files[side], own->event_column, err);
        if (status == HEPCL_OK)
            status = hepcl_reader_columns(own->files[side].reader, &columns[side], err);
    }
    if (status == HEPCL_OK)
        status = compare_start(&own->found, (const hepcl_table *const *)columns, own->verdict.files,
                               err);
    hepcl_table_release(columns[0]);
    hepcl_table_release(columns[1]);
    HEPCL_TRY(status);
    HEPCL_TRY(apply_tolerances(own, err));
    return own->columns ? choose_columns(&own->found, own->columns, err) : HEPCL_OK;
}

static hepcl_status visit(void *found, uint64_t event, const hepcl_table *const tables[2],
                          hepcl_error *err)
{
    show_progress("%ju events", (uintmax_t)((comparison *)found)->events[0]);
    return compare_event(found, event, tables, err);
}

static hepcl_status run(comparing *own, hepcl_error *err)
{
    HEPCL_TRY(start(own, err));
    HEPCL_TRY(visit_event_pairs(own->files, visit, &own->found, err));
    judgement *verdict = &own->verdict;
    verdict->lacks_overlap = compare_overlap(&own->found) < verdict->least_overlap;
    if (!own->found.common && !verdict->lacks_overlap)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "no row is in both files, so nothing was compared");
    verdict->has_outliers =
        (double)own->found.outliers > verdict->most_outliers * (double)own->found.common;
    files_differ = verdict->lacks_overlap || verdict->has_outliers;
    end_progress();
    if (own->wants_json) return print_comparison_json(&own->found, verdict, err);
    print_comparison(&own->found, verdict);
    return HEPCL_OK;
}

hepcl_status command_compare(int argc, char **argv, hepcl_error *err)
{
    comparing *own = calloc(1, sizeof *own);
    if (!own) return FAIL_MEMORY();
    hepcl_status status = parse(argc, argv, own, err);
    if (status == HEPCL_OK && own->wants_help) fputs(help, stdout);
    else if (status == HEPCL_OK) status = run(own, err);
    paired_file_close(&own->files[0]);
    paired_file_close(&own->files[1]);
    free(own);
    return status;
}
