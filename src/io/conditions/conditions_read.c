/* Turns folders, each valid from a run on, into records with intervals. */
#include "base/checks.h"
#include "base/identities.h"
#include "io/conditions/folder.h"
#include "io/conditions/subfolders.h"

#include <stdlib.h>

typedef struct record_history {
    interval_files files;
    hepcl_conditions *conditions;
    hepcl_conditions_source *folders; /* by their start */
    hepcl_payload **latest;           /* of each record */
} record_history;

static int compare_starts(const void *a, const void *b)
{
    const uint64_t first = ((const hepcl_conditions_source *)a)->since;
    const uint64_t second = ((const hepcl_conditions_source *)b)->since;
    return (first > second) - (first < second);
}

/* An optional record that only a later folder gives has no rows until then. */
static hepcl_status add_empty(record_history *history, const hepcl_record_spec *record,
                              hepcl_error *err)
{
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    size_t count = 0;
    for (; count < record->column_count && count < HEPCL_MAX_COLUMNS; count++) {
        const hepcl_column_spec *spec = &record->columns[count];
        columns[count] =
            (hepcl_column){.name = spec->name, .type = spec->type, .width = spec->width};
    }
    hepcl_table *view = NULL;
    hepcl_payload *payload = NULL;
    hepcl_status status = hepcl_table_view(columns, count, 0, &view, err);
    if (status == HEPCL_OK)
        status =
            hepcl_payload_create_with_origin(view, history->folders->path, NULL, &payload, err);
    if (status == HEPCL_OK)
        status = hepcl_conditions_add(history->conditions, record->name, history->folders->since,
                                      HEPCL_UNTIL_NEXT, payload, err);
    hepcl_payload_release(payload);
    hepcl_table_release(view);
    return status;
}

static hepcl_status add_record(record_history *history, size_t index,
                               const hepcl_conditions_source *folder, hepcl_error *err)
{
    const hepcl_record_spec *record = &history->files.algorithm->records[index];
    hepcl_payload *given = history->files.payloads[index], **latest = &history->latest[index];
    if (!given && !*latest && record->role == HEPCL_RECORD_REQUIRED)
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                          "%s: no file gives the record %s, with its column %s; the folder that "
                          "starts first must have every record",
                          folder->path, record->name,
                          record->columns[record->column_count > 1].name);
    /* Keeping the earlier one of two equal payloads saves memory. */
    if (!given || is_same_payload(given, *latest)) return HEPCL_OK;
    if (!*latest && folder->since != history->folders->since)
        HEPCL_TRY(add_empty(history, record, err));
    *latest = given;
    return hepcl_conditions_add(history->conditions, record->name, folder->since, HEPCL_UNTIL_NEXT,
                                given, err);
}

static void forget_payloads(interval_files *files)
{
    for (size_t i = 0; files->payloads && i < files->algorithm->record_count; i++) {
        hepcl_payload_release(files->payloads[i]);
        files->payloads[i] = NULL;
    }
}

static hepcl_status read_folders(record_history *history, size_t count, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = history->files.algorithm;
    HEPCL_TRY(hepcl_settings_create(algorithm, &history->files.keys, err));
    HEPCL_TRY(hepcl_conditions_create(&history->conditions, err));
    for (const hepcl_conditions_source *folder = history->folders; count--; folder++) {
        HEPCL_TRY(folder->record
                      ? folder_read_as(&history->files, folder->path, folder->record, err)
                      : folder_read(&history->files, folder->path, err));
        if (count && folder[1].since == folder->since) continue;
        for (size_t i = 0; i < algorithm->record_count; i++)
            HEPCL_TRY(add_record(history, i, folder, err));
        forget_payloads(&history->files);
        HEPCL_TRY(hepcl_conditions_check(history->conditions, folder->since, algorithm, err));
    }
    return HEPCL_OK;
}

hepcl_status hepcl_conditions_read(const hepcl_algorithm *algorithm,
                                   const hepcl_conditions_source *sources, size_t count,
                                   hepcl_warning_handler *handler, void *data,
                                   hepcl_conditions **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(algorithm);
    if (count) REQUIRE(sources);
    record_history history = {.files = {.algorithm = algorithm, .warnings = {handler, data}}};
    history.files.payloads = calloc(algorithm->record_count + 1, sizeof(hepcl_payload *));
    history.latest = calloc(algorithm->record_count + 1, sizeof(hepcl_payload *));
    history.files.named = calloc(algorithm->key_count + 1, sizeof *history.files.named);
    source_list all = {0};
    hepcl_status status = history.files.payloads && history.latest && history.files.named
                              ? HEPCL_OK
                              : FAIL_HOST_MEMORY(err);
    for (size_t i = 0; status == HEPCL_OK && i < count; i++)
        status = source_list_add(&all, algorithm, sources[i], err);
    if (all.count) qsort(all.at, all.count, sizeof *all.at, compare_starts);
    history.folders = all.at;
    if (status == HEPCL_OK) status = read_folders(&history, all.count, err);
    if (status == HEPCL_OK) *out = history.conditions;
    else hepcl_conditions_release(history.conditions);
    forget_payloads(&history.files);
    hepcl_settings_release(history.files.keys);
    free(history.files.payloads);
    free(history.files.named);
    free(history.latest);
    source_list_free(&all);
    return status;
}
