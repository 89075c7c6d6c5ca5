/* Writes the trained tables as a folder of conditions. */
#include "training/track_tables.h"

#include "algorithms/follow/records.h"
#include "base/atomic_file.h"
#include "base/checks.h"
#include "base/folders.h"
#include "io/numbers.h"
#include "model/payloads.h"
#include "stream/output_checks.h"

#include <hepcl/follow.h>

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { LAYERS_FILE, KEYS_FILE, GBTS_LAYERS_FILE, CONNECTIONS_FILE, MODULES_FILE, MAP_FILE, FILES };

static const char *const file_names[FILES] = {"trackLayers.csv", "conditions.json", "layers.csv",
                                              "connections.txt", "modules.csv",     "fieldMap.csv"};

static hepcl_status check_file(const char *folder, size_t file, const char *const *inputs,
                               size_t count, hepcl_error *err)
{
    char *path = NULL;
    HEPCL_TRY(path_in_folder(folder, file_names[file], &path, err));
    const hepcl_status status = check_not_overwritten(inputs, count, path, err);
    free(path);
    return status;
}

hepcl_status check_training_folder(const char *folder, const char *const *inputs, size_t count,
                                   hepcl_error *err)
{
    struct stat about;
    if (stat(folder, &about)) return HEPCL_OK;
    if (!S_ISDIR(about.st_mode))
        return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s is a file, and the tables need a folder",
                          folder);
    for (size_t file = 0; file < FILES; file++)
        HEPCL_TRY(check_file(folder, file, inputs, count, err));
    return HEPCL_OK;
}

static void print_header(FILE *file, size_t record)
{
    const hepcl_record_spec *spec = &hepcl_follow()->records[record];
    for (size_t i = 0; i < spec->column_count; i++)
        fprintf(file, "%s%c", spec->columns[i].name, i + 1 < spec->column_count ? ',' : '\n');
}

static void print_layers(FILE *file, const serial_detector *detector)
{
    print_header(file, TRACK_LAYERS);
    for (size_t i = 0; i < detector->layer_count; i++) {
        const serial_layer *layer = &detector->layers[i];
        fprintf(file, "%" PRIu32 ",%" PRIu32 ",%s,%.7g,%.7g,%.7g,%.5g,", layer->volume_id,
                layer->layer_id, layer->is_disc ? "endcap" : "barrel", layer->place, layer->least,
                layer->most, layer->half_depth);
        fprintf(file, "%.4g,%.4g,%.4g,%.4g,%.4g,%.4g,%d,%d\n", layer->sigma_u, layer->sigma_v,
                layer->x_slant, layer->x_flat, layer->x_depth, layer->blur, layer->is_passive,
                layer->is_seeding);
    }
}

/* The optional columns are passed on too, so that the folder serves all who share the record. */
static void print_given(FILE *file, size_t record, const hepcl_payload *payload)
{
    const hepcl_record_spec *spec = &hepcl_follow()->records[record];
    const hepcl_column *columns[HEPCL_MAX_SPEC_COLUMNS];
    size_t count = 0;
    for (size_t i = 0; i < spec->column_count; i++)
        if ((columns[count] =
                 hepcl_table_find(hepcl_payload_table(payload), spec->columns[i].name)))
            count++;
    for (size_t i = 0; i < count; i++)
        fprintf(file, "%s%c", columns[i]->name, i + 1 < count ? ',' : '\n');
    for (size_t row = 0; row < payload_rows(payload); row++)
        for (size_t i = 0; i < count; i++) {
            const hepcl_column *column = columns[i];
            char text[NUMBER_TEXT_MAX + 1];
            char *end = format_number(text, (const char *)column->data + row * column->stride,
                                      column->type);
            *end++ = i + 1 < count ? ',' : '\n';
            fwrite(text, 1, (size_t)(end - text), file);
        }
}

static void print_learnt_map(FILE *file, const serial_field *field)
{
    print_header(file, FIELD_MAP);
    const field_value_rz *value = field->map;
    for (size_t z = 0; z < field->z.points; z++)
        for (size_t r = 0; r < field->r.points; r++, value++)
            fprintf(file, "%.9g,%.9g,%.6g,%.6g\n", field->r.start + field->r.step * (double)r,
                    field->z.start + field->z.step * (double)z, value->br, value->bz);
}

static hepcl_status print_keys(FILE *file, const track_tables *tables, hepcl_error *err)
{
    json_t *keys = trained_keys_json(tables);
    char *text = keys ? json_dumps(keys, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) : NULL;
    const hepcl_status status = text ? HEPCL_OK : FAIL_HOST_MEMORY(err);
    if (text) fprintf(file, "%s\n", text);
    json_decref(keys);
    free(text);
    return status;
}

static hepcl_status print_file(FILE *stream, size_t file, const track_tables *tables,
                               hepcl_error *err)
{
    if (file == KEYS_FILE) return print_keys(stream, tables, err);
    if (file == LAYERS_FILE) print_layers(stream, &tables->fit.detector);
    else if (file == GBTS_LAYERS_FILE) gbts_print_layers(stream, &tables->seeding);
    else if (file == CONNECTIONS_FILE) gbts_print_connections(stream, &tables->seeding);
    else if (file == MODULES_FILE) print_given(stream, MODULES, tables->modules);
    else if (tables->field_map) print_given(stream, FIELD_MAP, tables->field_map);
    else print_learnt_map(stream, &tables->fit.detector.field);
    return HEPCL_OK;
}

typedef struct folder_file {
    char *path;
    enum { WRITTEN, KEPT, UNWANTED } fate;
    atomic_file output;
} folder_file;

static bool is_same_path(const char *first, const char *second)
{
    struct stat a, b;
    return !stat(first, &a) && !stat(second, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* A given table that already lies in its place stays as it is, with any further columns. */
static hepcl_status plan_file(folder_file *plan, size_t file, const track_tables *tables,
                              hepcl_error *err)
{
    const hepcl_payload *const given[FILES] = {
        [MODULES_FILE] = tables->modules, [MAP_FILE] = tables->field_map};
    if ((file == MODULES_FILE && !tables->modules) ||
        (file == MAP_FILE && !tables->fit.detector.field.map))
        plan->fate = UNWANTED;
    for (size_t other = 0; other < FILES; other++) {
        const char *input = given[other] ? hepcl_payload_origin(given[other]) : NULL;
        if (!input) continue;
        if (other != file) HEPCL_TRY(check_not_overwritten(&input, 1, plan->path, err));
        else if (is_same_path(input, plan->path)) plan->fate = KEPT;
    }
    return HEPCL_OK;
}

/* An earlier table would stay in force beside the new ones. It may be the user's only copy, so it
   gets a name that the folder's readers pass over. */
static hepcl_status set_aside(const char *path, warning_sink warnings, hepcl_error *err)
{
    struct stat about;
    if (lstat(path, &about)) return HEPCL_OK;
    char *aside = NULL;
    for (unsigned number = 1; !aside || !lstat(aside, &about); number++) {
        free(aside);
        if (asprintf(&aside, "%s.old%u", path, number) < 0) return FAIL_HOST_MEMORY(err);
    }
    const hepcl_status status =
        rename(path, aside)
            ? HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: cannot rename: %s", path, strerror(errno))
            : HEPCL_OK;
    if (status == HEPCL_OK)
        WARN(warnings, "%s is no part of this training, and is now %s", path, aside);
    free(aside);
    return status;
}

static hepcl_status write_files(folder_file *files, const track_tables *tables, const char *folder,
                                warning_sink warnings, hepcl_error *err)
{
    HEPCL_TRY(make_folder(folder, err));
    for (size_t i = 0; i < FILES; i++) {
        HEPCL_TRY(path_in_folder(folder, file_names[i], &files[i].path, err));
        HEPCL_TRY(plan_file(&files[i], i, tables, err));
        if (files[i].fate != WRITTEN) continue;
        HEPCL_TRY(atomic_file_open_text(&files[i].output, files[i].path, err));
        HEPCL_TRY(print_file(files[i].output.stream, i, tables, err));
        HEPCL_TRY(atomic_file_flush(&files[i].output, err));
    }
    for (size_t i = 0; i < FILES; i++)
        if (files[i].fate == UNWANTED) HEPCL_TRY(set_aside(files[i].path, warnings, err));
    for (size_t i = 0; i < FILES; i++)
        if (files[i].fate == WRITTEN) HEPCL_TRY(atomic_file_finish(&files[i].output, err));
    return HEPCL_OK;
}

hepcl_status track_tables_write(const track_tables *tables, const char *folder,
                                warning_sink warnings, hepcl_error *err)
{
    /* A Python program may have chosen a locale with a decimal comma. */
    const locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain) return FAIL_HOST_MEMORY(err);
    const locale_t before = uselocale(plain);
    folder_file files[FILES];
    for (size_t i = 0; i < FILES; i++) files[i] = (folder_file){.output.descriptor = -1};
    const hepcl_status status = write_files(files, tables, folder, warnings, err);
    for (size_t i = 0; i < FILES; i++) {
        atomic_file_close(&files[i].output);
        free(files[i].path);
    }
    uselocale(before);
    freelocale(plain);
    return status;
}
