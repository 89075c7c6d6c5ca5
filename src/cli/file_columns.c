#include "cli/file_columns.h"

#include "base/column_specs.h"
#include "cli/job_hash.h"

#include <stdio.h>
#include <string.h>

static void widen(hepcl_column_spec *columns, const hepcl_table_spec *other)
{
    for (size_t i = 0; i < other->column_count; i++) {
        if (other->columns[i].width > columns[i].width) columns[i].width = other->columns[i].width;
        if (other->columns[i].presence < columns[i].presence)
            columns[i].presence = other->columns[i].presence;
    }
}

static hepcl_status append(file_columns *list, file_column column, hepcl_error *err)
{
    for (size_t i = 0; i < list->count; i++)
        if (!strcmp(list->at[i].name, column.name))
            return FAIL_USAGE("--columns names %s twice", column.name);
    if (list->count == MAX_FILE_COLUMNS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT, "a file has at most %d columns", MAX_FILE_COLUMNS);
    list->at[list->count++] = column;
    return HEPCL_OK;
}

static hepcl_status offer(file_columns *known, const hepcl_column_spec *spec,
                          const char *count_column, const run_options *options, hepcl_error *err)
{
    file_column column = {.source = spec->names_input_row ? FROM_INPUT_ROW : FROM_DEVICE,
                          .type =
                              spec->names_input_row && options->id_column ? HEPCL_U64 : spec->type,
                          .result_column = spec->name,
                          .count_column = count_column,
                          .width = count_column ? spec->width : 1,
                          .is_default = spec->presence == HEPCL_REQUIRED};
    const char *id_column = options->command->id_column;
    if (id_column && !strcmp(spec->name, id_column)) {
        column.source = FROM_INPUT_ID;
        column.type = HEPCL_I64;
    }
    for (; spec->presence != HEPCL_UNUSED && column.index < spec->width;
         column.index += column.width) {
        snprintf(column.name, sizeof column.name, spec->numbered ? "%s%zu" : "%s", spec->name,
                 column.index);
        HEPCL_TRY(append(known, column, err));
    }
    return HEPCL_OK;
}

static hepcl_status find_known(const calendar *conditions, hepcl_processor *processor,
                               file_columns *known, hepcl_error *err)
{
    const run_options *options = conditions->options;
    const hepcl_table_spec *first = hepcl_processor_output(processor, 0);
    hepcl_column_spec specs[HEPCL_MAX_SPEC_COLUMNS];
    memcpy(specs, first->columns, first->column_count * sizeof *specs);
    for (size_t i = 0; i < options->folder_count; i++) {
        hepcl_processor *twin = NULL;
        HEPCL_TRY(hepcl_processor_at(processor, conditions->conditions, options->folders[i].since,
                                     &twin, err));
        widen(specs, hepcl_processor_output(twin, 0));
        hepcl_processor_release(twin);
    }
    *known =
        (file_columns){.at = {{.name = "event", .source = FROM_EVENT, .is_default = true},
                              {.name = "run", .source = FROM_EVENT},
                              {.name = "lumi", .source = FROM_EVENT},
                              {.name = "conditions", .source = FROM_CONDITIONS, .type = HEPCL_U32}},
                       .count = 4};
    for (size_t i = 0; i < known->count; i++) known->at[i].width = 1;
    for (size_t i = 0; i < first->column_count; i++) {
        /* A list's count follows it. */
        const bool is_list =
            i + 1 < first->column_count && is_count_of(specs[i + 1].name, specs[i].name);
        HEPCL_TRY(offer(known, &specs[i], is_list ? specs[i + 1].name : NULL, options, err));
        i += is_list;
    }
    return HEPCL_OK;
}

/* A numbered column's name without a number stands for all its values. */
static hepcl_status append_named(file_columns *out, const file_columns *known, const char *name,
                                 hepcl_error *err)
{
    const size_t before = out->count;
    for (size_t i = 0; i < known->count; i++) {
        const file_column *column = &known->at[i];
        if (!strcmp(column->name, name) ||
            (column->result_column && !strcmp(column->result_column, name)))
            HEPCL_TRY(append(out, *column, err));
    }
    if (out->count > before) return HEPCL_OK;
    hepcl_error_set(err, HEPCL_E_ARGUMENT, "--columns: there is no column '%s', only", name);
    for (size_t i = 0; i < known->count; i++)
        hepcl_error_set(err, HEPCL_E_ARGUMENT, "%s%s %s", err->message, i ? "," : "",
                        known->at[i].name);
    return HEPCL_E_ARGUMENT;
}

/* hepcl convert writes the event's columns first, and each shard would number its conditions apart.
 */
static hepcl_status check_can_merge(const file_columns *out, hepcl_error *err)
{
    bool can_merge = !strcmp(out->at[0].name, "event");
    for (size_t i = 1; i < out->count; i++) {
        const file_column *own = &out->at[i], *before = own - 1;
        can_merge &= own->source != FROM_CONDITIONS &&
                     (own->source != FROM_EVENT ||
                      (before->source == FROM_EVENT && strcmp(before->name, "lumi") != 0));
    }
    if (!can_merge)
        return FAIL_USAGE(
            "with --shard, --columns must begin with event, then any of run and lumi in "
            "this order, and cannot have conditions");
    return HEPCL_OK;
}

static hepcl_status mark_as_shard(file_columns *out, const calendar *conditions, hepcl_error *err)
{
    if (conditions->options->columns) HEPCL_TRY(check_can_merge(out, err));
    file_column place = {.source = FROM_PLACE, .type = HEPCL_U64, .width = 1},
                job = {.source = FROM_NOTHING, .type = HEPCL_U8, .width = 1};
    uint64_t hash = 0;
    HEPCL_TRY(job_hash(conditions, &hash, err));
    name_shard_column(conditions->options->shard, place.name, sizeof place.name);
    name_job_column(hash, job.name, sizeof job.name);
    HEPCL_TRY(append(out, place, err));
    return append(out, job, err);
}

static void ask_device(file_columns *out, const char *name)
{
    const char **place = out->from_device;
    while (*place && *place != name) place++;
    *place = name;
}

hepcl_status file_columns_choose(const calendar *conditions, hepcl_processor *processor,
                                 const hepcl_event_id *first, file_columns *out, hepcl_error *err)
{
    file_columns known;
    HEPCL_TRY(find_known(conditions, processor, &known, err));
    *out = (file_columns){0};
    for (char *rest = conditions->options->columns; rest;)
        HEPCL_TRY(append_named(out, &known, strsep(&rest, ","), err));
    for (size_t i = 0; !conditions->options->columns && i < known.count; i++)
        if (known.at[i].is_default) HEPCL_TRY(append(out, known.at[i], err));
    if (!conditions->options->columns && first->has_run)
        HEPCL_TRY(append_named(out, &known, "run", err));
    if (!conditions->options->columns && first->has_lumi)
        HEPCL_TRY(append_named(out, &known, "lumi", err));
    for (size_t i = 0; i < out->count; i++) {
        if (out->at[i].source >= FROM_INPUT_ROW) ask_device(out, out->at[i].result_column);
        if (out->at[i].count_column) ask_device(out, out->at[i].count_column);
    }
    return conditions->options->shard.count ? mark_as_shard(out, conditions, err) : HEPCL_OK;
}
