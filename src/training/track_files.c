/* Writes the trained tables as a folder of conditions. */
#include "training/track_tables.h"

#include "algorithms/follow/records.h"
#include "base/checks.h"
#include "io/numbers.h"
#include "model/payloads.h"
#include "stream/output_checks.h"
#include "training/starting_keys.h"
#include "training/table_folder.h"

#include <hepcl/follow.h>

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    LAYERS_FILE,
    KEYS_FILE,
    GBTS_LAYERS_FILE,
    CONNECTIONS_FILE,
    MODULES_FILE,
    MAP_FILE,
    TRIPLET_FILE,
    FILES
};

static const char *const file_names[FILES] = {"trackLayers.csv", "conditions.json", "layers.csv",
                                              "connections.txt", "modules.csv",     "fieldMap.csv",
                                              STARTING_KEYS_FILE};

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

static hepcl_status print_triplet_keys(FILE *file, const track_tables *tables, hepcl_error *err)
{
    const serial_detector *detector = &tables->fit.detector;
    const double beam[] = {tables->sample.choice.beam_x, tables->sample.choice.beam_y};
    return print_starting_keys(file, detector->layers, detector->layer_count,
                               serial_field_at(&detector->field, (vector){0}).bz, beam, err);
}

static hepcl_status print_file(const void *trained, size_t file, FILE *stream, hepcl_error *err)
{
    const track_tables *tables = trained;
    if (file == TRIPLET_FILE) return print_triplet_keys(stream, tables, err);
    if (file == KEYS_FILE) return print_keys(stream, tables, err);
    if (file == LAYERS_FILE) print_layers(stream, &tables->fit.detector);
    else if (file == GBTS_LAYERS_FILE) gbts_print_layers(stream, &tables->seeding);
    else if (file == CONNECTIONS_FILE) gbts_print_connections(stream, &tables->seeding);
    else if (file == MODULES_FILE) print_given(stream, MODULES, tables->modules);
    else if (tables->field_map) print_given(stream, FIELD_MAP, tables->field_map);
    else print_learnt_map(stream, &tables->fit.detector.field);
    return HEPCL_OK;
}

static bool is_same_path(const char *first, const char *second)
{
    struct stat a, b;
    return !stat(first, &a) && !stat(second, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* A given table that already lies in its place stays as it is, with any further columns. */
static hepcl_status decide_fate(const void *trained, size_t file, const char *path, file_fate *fate,
                                hepcl_error *err)
{
    const track_tables *tables = trained;
    const serial_detector *detector = &tables->fit.detector;
    const hepcl_payload *const given[FILES] = {
        [MODULES_FILE] = tables->modules, [MAP_FILE] = tables->field_map};
    if ((file == MODULES_FILE && !tables->modules) || (file == MAP_FILE && !detector->field.map) ||
        (file == TRIPLET_FILE &&
         count_seeding_barrels(detector->layers, detector->layer_count) < LEAST_SEEDING_BARRELS))
        *fate = UNWANTED;
    for (size_t other = 0; other < FILES; other++) {
        const char *input = given[other] ? hepcl_payload_origin(given[other]) : NULL;
        if (!input) continue;
        if (other != file) HEPCL_TRY(check_not_overwritten(&input, 1, path, err));
        else if (is_same_path(input, path)) *fate = KEPT;
    }
    return HEPCL_OK;
}

static const trained_files files = {file_names, FILES, decide_fate, print_file};

hepcl_status check_training_folder(const char *folder, const char *const *inputs, size_t count,
                                   hepcl_error *err)
{
    return check_table_folder(&files, folder, inputs, count, err);
}

hepcl_status track_tables_write(const track_tables *tables, const char *folder,
                                warning_sink warnings, hepcl_error *err)
{
    return write_table_folder(&files, tables, folder, warnings, err);
}
