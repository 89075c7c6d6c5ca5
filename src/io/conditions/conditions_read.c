/* Turns folders, each valid from a run on, into records with intervals. */
#include "base/checks.h"
#include "base/identities.h"
#include "io/conditions/folder.h"

#include <stdlib.h>

typedef struct history {
    interval_files files;
    hepcl_conditions *conditions;
    hepcl_conditions_source *folders; /* by their start */
    hepcl_payload **latest;           /* of each record */
} history;

static int compare_starts(const void *a, const void *b)
{
    const uint64_t first = ((const hepcl_conditions_source *)a)->since;
    const uint64_t second = ((const hepcl_conditions_source *)b)->since;
    return (first > second) - (first < second);
}

/* An optional record that only a later folder gives has no rows until then. */
static hepcl_status add_empty(history *own, const hepcl_record_spec *record, hepcl_error *err)
{
    hepcl_column columns[MAX_STORED_COLUMNS];
    size_t count = 0;
    for (; count < record->column_count && count < MAX_STORED_COLUMNS; count++) {
        const hepcl_column_spec *spec = &record->columns[count];
        columns[count] =
            (hepcl_column){.name = spec->name, .type = spec->type, .width = spec->width};
    }
    hepcl_table *view = NULL;
    hepcl_payload *payload = NULL;
    hepcl_status status = hepcl_table_view(columns, count, 0, &view, err);
    if (status == HEPCL_OK)
        status = hepcl_payload_create_with_origin(view, own->folders->path, NULL, &payload, err);
    if (status == HEPCL_OK)
        status = hepcl_conditions_add(own->conditions, record->name, own->folders->since,
                                      HEPCL_UNTIL_NEXT, payload, err);
    hepcl_payload_release(payload);
    hepcl_table_release(view);
    return status;
}

static hepcl_status add_record(history *own, size_t index, const hepcl_conditions_source *folder,
                               hepcl_error *err)
{
    const hepcl_record_spec *record = &own->files.algorithm->records[index];
    hepcl_payload *given = own->files.payloads[index], **latest = &own->latest[index];
    if (!given && !*latest && record->role == HEPCL_RECORD_REQUIRED)
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                          "%s: no file gives the record %s, with its column %s; the folder that "
                          "starts first must have every record",
                          folder->path, record->name,
                          record->columns[record->column_count > 1].name);
    /* Keeping the earlier one of two equal payloads saves memory. */
    if (!given || is_same_payload(given, *latest)) return HEPCL_OK;
    if (!*latest && folder->since != own->folders->since) HEPCL_TRY(add_empty(own, record, err));
    *latest = given;
    return hepcl_conditions_add(own->conditions, record->name, folder->since, HEPCL_UNTIL_NEXT,
                                given, err);
}

static void forget_payloads(interval_files *files)
{
    for (size_t i = 0; files->payloads && i < files->algorithm->record_count; i++) {
        hepcl_payload_release(files->payloads[i]);
        files->payloads[i] = NULL;
    }
}

static hepcl_status read_folders(history *own, size_t count, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = own->files.algorithm;
    HEPCL_TRY(hepcl_settings_create(algorithm, &own->files.keys, err));
    HEPCL_TRY(hepcl_conditions_create(&own->conditions, err));
    for (const hepcl_conditions_source *folder = own->folders; count--; folder++) {
        REQUIRE(folder->path);
        HEPCL_TRY(folder->record ? folder_read_as(&own->files, folder->path, folder->record, err)
                                 : folder_read(&own->files, folder->path, err));
        if (count && folder[1].since == folder->since) continue;
        for (size_t i = 0; i < algorithm->record_count; i++)
            HEPCL_TRY(add_record(own, i, folder, err));
        forget_payloads(&own->files);
        HEPCL_TRY(hepcl_conditions_check(own->conditions, folder->since, algorithm, err));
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
    history own = {.files = {.algorithm = algorithm, .warnings = {handler, data}}};
    own.files.payloads = calloc(algorithm->record_count + 1, sizeof(hepcl_payload *));
    own.latest = calloc(algorithm->record_count + 1, sizeof(hepcl_payload *));
    own.files.named = calloc(algorithm->key_count + 1, sizeof *own.files.named);
    own.folders = calloc(count + 1, sizeof *own.folders);
    hepcl_status status = HEPCL_OK;
    if (own.files.payloads && own.latest && own.files.named && own.folders) {
        for (size_t i = 0; i < count; i++) own.folders[i] = sources[i];
        qsort(own.folders, count, sizeof *own.folders, compare_starts);
        status = read_folders(&own, count, err);
    } else {
        status = FAIL_HOST_MEMORY(err);
    }
    if (status == HEPCL_OK) *out = own.conditions;
    else hepcl_conditions_release(own.conditions);
    forget_payloads(&own.files);
    hepcl_settings_release(own.files.keys);
    free(own.files.payloads);
    free(own.files.named);
    free(own.latest);
    free(own.folders);
    return status;
}
