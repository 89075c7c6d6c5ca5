/* Writes GBTS's tables, and the starting keys of the triplet seeder, as a folder of conditions. */
#include "training/gbts_tables.h"

#include "algorithms/follow/records.h"
#include "base/checks.h"
#include "training/starting_keys.h"
#include "training/table_folder.h"
#include "training/track_fit.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static int by_id(const void *a, const void *b)
{
    const uint32_t first = (*(const surveyed_layer *const *)a)->id,
                   second = (*(const surveyed_layer *const *)b)->id;
    return (first > second) - (first < second);
}

void gbts_print_layers(FILE *file, const gbts_tables *tables)
{
    const survey *detector = tables->detector;
    const surveyed_layer *sorted[MOST_SURVEYED];
    for (size_t i = 0; i < detector->layer_count; i++) sorted[i] = &detector->layers[i];
    qsort((void *)sorted, detector->layer_count, sizeof(surveyed_layer *), by_id);
    fputs("volume_id,layer_id,gbts_id,type,ref_coord,min_bound,max_bound\n", file);
    for (size_t i = 0; i < detector->layer_count; i++) {
        const surveyed_layer *layer = sorted[i];
        fprintf(file, "%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%s,%.6g,%.6g,%.6g\n", layer->key >> 16,
                layer->key & UINT16_MAX, layer->id, layer->is_endcap ? "endcap" : "barrel",
                layer->place, layer->least, layer->most);
    }
}

/* The format gives each connection a stage and a matrix. No reader uses them, so they are 1 and a
   single 100. */
void gbts_print_connections(FILE *file, const gbts_tables *tables)
{
    const surveyed_layer *layers = tables->detector->layers;
    fprintf(file, "%zu %g\n", tables->kept_count, tables->wanted.eta_bin_width);
    for (size_t i = 0, index = 0; i < tables->connection_count; i++) {
        const trained_connection *connection = &tables->connections[i];
        if (!connection->closes_cycle)
            fprintf(file, "%zu 1 %" PRIu32 " %" PRIu32 " 1 1 100\n100\n", index++,
                    layers[connection->outer].id, layers[connection->inner].id);
    }
}

/* In tesla. It is the default of the seeders. */
enum { ASSUMED_FIELD = 2 };

static bool knows_field(const gbts_tables *tables)
{
    return fabs(tables->field.value) > 0.01 && fabs(tables->field.value) < 20;
}

static bool has_starting_keys(const gbts_tables *tables)
{
    const survey *detector = tables->detector;
    size_t barrels = 0;
    for (size_t i = 0; i < detector->layer_count; i++) barrels += !detector->layers[i].is_endcap;
    return barrels >= LEAST_SEEDING_BARRELS && detector->layer_count <= MOST_TRACK_LAYERS;
}

/* No errors or material are fitted here, so the layers have those with which a fit would start. */
static hepcl_status print_triplet_keys(FILE *file, const gbts_tables *tables, hepcl_error *err)
{
    const survey *detector = tables->detector;
    serial_layer *layers = calloc(detector->layer_count + 1, sizeof *layers);
    if (!layers) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < detector->layer_count; i++)
        layers[i] = unfitted_layer(&detector->layers[i], true);
    const double beam[] = {tables->beam_x.value, tables->beam_y.value};
    const double field = knows_field(tables) ? tables->field.value : ASSUMED_FIELD;
    const hepcl_status status =
        print_starting_keys(file, layers, detector->layer_count, field, beam, err);
    free(layers);
    return status;
}

enum { LAYERS_FILE, CONNECTIONS_FILE, TRIPLET_FILE, FILES };

static hepcl_status print_file(const void *tables, size_t file, FILE *stream, hepcl_error *err)
{
    if (file == TRIPLET_FILE) return print_triplet_keys(stream, tables, err);
    (file == LAYERS_FILE ? gbts_print_layers : gbts_print_connections)(stream, tables);
    return HEPCL_OK;
}

static hepcl_status decide_fate(const void *tables, size_t file, const char *path, file_fate *fate,
                                hepcl_error *err)
{
    (void)path, (void)err;
    if (file == TRIPLET_FILE && !has_starting_keys(tables)) *fate = UNWANTED;
    return HEPCL_OK;
}

static const char *const file_names[FILES] = {"layers.csv", "connections.txt", STARTING_KEYS_FILE};
static const trained_files files = {file_names, FILES, decide_fate, print_file};

hepcl_status gbts_check_folder(const char *folder, const char *const *inputs, size_t count,
                               hepcl_error *err)
{
    return check_table_folder(&files, folder, inputs, count, err);
}

hepcl_status gbts_tables_write(const gbts_tables *tables, const char *folder, warning_sink warnings,
                               hepcl_error *err)
{
    if (!has_starting_keys(tables))
        WARN(warnings,
             "there is no %s, since those keys are derived for %d or more barrels, among at most "
             "%d layers",
             STARTING_KEYS_FILE, LEAST_SEEDING_BARRELS, MOST_TRACK_LAYERS);
    else if (!knows_field(tables) && !tables->lacks_particles)
        WARN(warnings, "the particles show no field, so %s assumes %d T", STARTING_KEYS_FILE,
             ASSUMED_FIELD);
    return write_table_folder(&files, tables, folder, warnings, err);
}
