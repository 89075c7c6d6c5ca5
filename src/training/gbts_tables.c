/* Surveys the events, warns of what makes the result doubtful, and writes the tables. */
#include "training/gbts_tables.h"

#include "base/atomic_file.h"
#include "base/checks.h"
#include "base/folders.h"
#include "base/plain_locale.h"
#include "stream/output_checks.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

const gbts_training usual_gbts_training = {
    .choice.least_pt = 0.5, .threshold = 0.002, .eta_bin_width = 0.2};

hepcl_status gbts_tables_begin(const gbts_training *wanted, gbts_tables *out, hepcl_error *err)
{
    *out = (gbts_tables){.wanted = *wanted, .detector = calloc(1, sizeof *out->detector)};
    HEPCL_TRY(check_particle_choice(wanted->choice, err));
    if (!(fabs(wanted->threshold) <= 1))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "threshold must be from -1 to 1, not %g",
                          wanted->threshold);
    if (!(wanted->eta_bin_width >= 0.001 && wanted->eta_bin_width <= 100))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "eta_bin_width must be from 0.001 to 100, not %g",
                          wanted->eta_bin_width);
    return out->detector ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

hepcl_status gbts_tables_add(gbts_tables *tables, true_event *event, hepcl_error *err)
{
    tables->lacks_particles |= !event->has_particle_file;
    HEPCL_TRY(choose_particles(event, tables->wanted.choice, &tables->tally, err));
    return survey_event(tables->detector, event, err);
}

static void warn_of_doubts(const gbts_tables *tables, warning_sink warnings)
{
    const survey *detector = tables->detector;
    warn_of_lost_particles(&tables->tally, tables->wanted.choice, warnings);
    if (tables->lacks_particles)
        WARN(warnings, "without a file of particles, all count, however soft");
    if (detector->bad_hits)
        WARN(warnings, "%" PRIu64 " hit%s left out, not finite or on the beam line",
             detector->bad_hits, detector->bad_hits == 1 ? "" : "s");
    for (size_t i = 0; i < detector->layer_count; i++)
        warn_if_not_thin(&detector->layers[i], warnings);
    for (size_t i = 0; i < tables->connection_count; i++) {
        const trained_connection *connection = &tables->connections[i];
        if (connection->closes_cycle)
            WARN(warnings,
                 "the connection from layer %" PRIu32 " to %" PRIu32 ", with %" PRIu64
                 " step%s, is left out to break a cycle",
                 detector->layers[connection->inner].id, detector->layers[connection->outer].id,
                 connection->steps, connection->steps == 1 ? "" : "s");
    }
}

hepcl_status gbts_tables_finish(gbts_tables *tables, warning_sink warnings, hepcl_error *err)
{
    survey_finish(tables->detector, !tables->wanted.omits_mirrors);
    HEPCL_TRY(connect_layers(tables->detector, tables->wanted.threshold, &tables->connections,
                             &tables->connection_count, err));
    for (size_t i = 0; i < tables->connection_count; i++)
        tables->kept_count += !tables->connections[i].closes_cycle;
    warn_of_doubts(tables, warnings);
    if (tables->kept_count) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%" PRIu64
                      " particles pass --min-pt and --max-vertex-r, and they make no connection",
                      tables->detector->particles);
}

static hepcl_status add_event(const hit_event *event, true_event *truth, void *data,
                              hepcl_error *err)
{
    return failed_in(gbts_tables_add(data, truth, err), err, "%s", event->path);
}

hepcl_status gbts_tables_train(const hit_files *hits, const gbts_training *wanted, gbts_tables *out,
                               hepcl_error *err)
{
    HEPCL_TRY(gbts_tables_begin(wanted, out, err));
    HEPCL_TRY(visit_true_events(hits, add_event, out, err));
    return gbts_tables_finish(out, hits->caller.warnings, err);
}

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

enum { LAYERS_FILE, CONNECTIONS_FILE, FILES };

static const char *const file_names[FILES] = {"layers.csv", "connections.txt"};

hepcl_status gbts_check_folder(const char *folder, const char *const *inputs, size_t count,
                               hepcl_error *err)
{
    for (size_t file = 0; file < FILES; file++) {
        char *path = NULL;
        HEPCL_TRY(path_in_folder(folder, file_names[file], &path, err));
        const hepcl_status status = check_not_overwritten(inputs, count, path, err);
        free(path);
        HEPCL_TRY(status);
    }
    return HEPCL_OK;
}

static hepcl_status write_files(const gbts_tables *tables, const char *folder, char *paths[FILES],
                                atomic_file files[FILES], hepcl_error *err)
{
    HEPCL_TRY(make_folder(folder, err));
    for (size_t i = 0; i < FILES; i++) {
        HEPCL_TRY(path_in_folder(folder, file_names[i], &paths[i], err));
        HEPCL_TRY(atomic_file_open_text(&files[i], paths[i], err));
    }
    gbts_print_layers(files[LAYERS_FILE].stream, tables);
    gbts_print_connections(files[CONNECTIONS_FILE].stream, tables);
    for (size_t i = 0; i < FILES; i++) HEPCL_TRY(atomic_file_flush(&files[i], err));
    for (size_t i = 0; i < FILES; i++) HEPCL_TRY(atomic_file_finish(&files[i], err));
    return HEPCL_OK;
}

hepcl_status gbts_tables_write(const gbts_tables *tables, const char *folder, hepcl_error *err)
{
    locale_t before;
    HEPCL_TRY(enter_plain_locale(&before, err));
    char *paths[FILES] = {0};
    atomic_file files[FILES];
    for (size_t i = 0; i < FILES; i++) files[i] = (atomic_file){.descriptor = -1};
    const hepcl_status status = write_files(tables, folder, paths, files, err);
    for (size_t i = 0; i < FILES; i++) {
        atomic_file_close(&files[i]);
        free(paths[i]);
    }
    leave_plain_locale(before);
    return status;
}

void gbts_tables_free(gbts_tables *tables)
{
    free(tables->connections);
    free(tables->detector);
}
