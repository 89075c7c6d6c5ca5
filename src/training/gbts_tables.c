/* Surveys the events, warns of what makes the result doubtful, and writes the tables. */
#include "training/gbts_tables.h"

#include "base/atomic_file.h"
#include "base/checks.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct survey_task {
    survey *detector;
    particle_choice choice;
    particle_tally tally;
    bool lacks_particles;
} survey_task;

static hepcl_status add_event(const hit_event *event, true_event *truth, void *data,
                              hepcl_error *err)
{
    survey_task *task = data;
    task->lacks_particles |= !truth->has_particle_file;
    HEPCL_TRY(choose_particles(truth, task->choice, &task->tally, err));
    return failed_in(survey_event(task->detector, truth, err), err, "%s", event->path);
}

static void warn_of_doubts(const survey_task *task, const gbts_tables *tables,
                           warning_sink warnings)
{
    const survey *detector = tables->detector;
    warn_of_lost_particles(&task->tally, task->choice, warnings);
    if (task->lacks_particles)
        WARN(warnings, "without a file of particles, all count, however soft");
    if (detector->bad_hits)
        WARN(warnings, "%" PRIu64 " hit%s left out, not finite or on the beam line",
             detector->bad_hits, detector->bad_hits == 1 ? "" : "s");
    for (size_t i = 0; i < detector->layer_count; i++) {
        const surveyed_layer *layer = &detector->layers[i];
        const spread across = layer->is_endcap ? layer->z : layer->r;
        if (across.most - across.least > 0.25 * fabs(layer->place))
            WARN(warnings,
                 "volume %" PRIu32 ", layer %" PRIu32 " is neither a thin cylinder nor a thin disc",
                 layer->key >> 16, layer->key & UINT16_MAX);
    }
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

hepcl_status gbts_tables_train(const hit_files *hits, const gbts_training *wanted, gbts_tables *out,
                               hepcl_error *err)
{
    *out = (gbts_tables){.detector = calloc(1, sizeof *out->detector),
                         .eta_bin_width = wanted->eta_bin_width};
    if (!out->detector) return FAIL_HOST_MEMORY(err);
    survey_task task = {out->detector, .choice = wanted->choice};
    HEPCL_TRY(visit_true_events(hits, add_event, &task, err));
    survey_finish(out->detector, !wanted->omits_mirrors);
    HEPCL_TRY(connect_layers(out->detector, wanted->threshold, &out->connections,
                             &out->connection_count, err));
    for (size_t i = 0; i < out->connection_count; i++)
        out->kept_count += !out->connections[i].closes_cycle;
    warn_of_doubts(&task, out, hits->caller.warnings);
    if (out->kept_count) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%" PRIu64
                      " particles pass --min-pt and --max-vertex-r, and they make no connection",
                      out->detector->particles);
}

static int by_id(const void *a, const void *b)
{
    const uint32_t first = (*(const surveyed_layer *const *)a)->id,
                   second = (*(const surveyed_layer *const *)b)->id;
    return (first > second) - (first < second);
}

static void print_layers(FILE *file, const survey *detector)
{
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
static void print_connections(FILE *file, const gbts_tables *tables)
{
    const surveyed_layer *layers = tables->detector->layers;
    fprintf(file, "%zu %g\n", tables->kept_count, tables->eta_bin_width);
    for (size_t i = 0, index = 0; i < tables->connection_count; i++) {
        const trained_connection *connection = &tables->connections[i];
        if (!connection->closes_cycle)
            fprintf(file, "%zu 1 %" PRIu32 " %" PRIu32 " 1 1 100\n100\n", index++,
                    layers[connection->outer].id, layers[connection->inner].id);
    }
}

hepcl_status gbts_tables_write(const gbts_tables *tables, const char *layers_path,
                               const char *connections_path, hepcl_error *err)
{
    atomic_file layers, connections = {.descriptor = -1};
    hepcl_status status = atomic_file_open_text(&layers, layers_path, err);
    if (status == HEPCL_OK) status = atomic_file_open_text(&connections, connections_path, err);
    if (status == HEPCL_OK) {
        print_layers(layers.stream, tables->detector);
        print_connections(connections.stream, tables);
        status = atomic_file_flush(&connections, err);
    }
    if (status == HEPCL_OK) status = atomic_file_finish(&layers, err);
    if (status == HEPCL_OK) status = atomic_file_finish(&connections, err);
    atomic_file_close(&layers);
    atomic_file_close(&connections);
    return status;
}

void gbts_tables_free(gbts_tables *tables)
{
    free(tables->connections);
    free(tables->detector);
}
