#include "base/atomic_file.h"
#include "cli/outputs.h"
#include "cli/truth_files.h"
#include "training/survey.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: hepcl train-gbts HITS... [OPTION]... -o DIR\n"
    "Measures a detector's layers, and learns from hits with truth which of them follow each "
    "other.\n"
    "Writes layers.csv and connections.txt, for hepcl gbts --conditions DIR.\n\n"
    "  -o DIR               the folder, which is made if need be\n" TRUTH_HELP
    "  --min-pt GEV         count only particles above this (0.5)\n"
    "  --threshold SHARE    keep a connection with this share of the steps from its layer (0.002)\n"
    "  --no-mirror          do not add the mirror image in z of each connection\n"
    "  --eta-bin-width W    of the bins that layers are cut into (0.2)\n";

typedef struct training {
    truth_options truth;
    const char *folder;
    double threshold, bin_width;
    bool mirrors, wants_help, lacks_particles;
    particle_tally tally;
    survey *detector;
    trained_connection *connections;
    size_t connection_count, kept;
    atomic_file layer_file, connection_file;
} training;

static hepcl_status parse(int argc, char **argv, training *own, hepcl_error *err)
{
    enum { THRESHOLD = FIRST_OWN_OPTION, NO_MIRROR, BIN_WIDTH };
    static const struct option options[] = {TRUTH_OPTIONS,
                                            EVENT_COLUMN_OPTION,
                                            {"threshold", 1, NULL, THRESHOLD},
                                            {"no-mirror", 0, NULL, NO_MIRROR},
                                            {"eta-bin-width", 1, NULL, BIN_WIDTH},
                                            {"output", 1, NULL, 'o'},
                                            {"help", 0, NULL, 'h'},
                                            {0}};
    for (int code = 0; code != -1;) {
        const char *name = NULL;
        HEPCL_TRY(next_option(argc, argv, options, &code, &name, err));
        HEPCL_TRY(take_truth_option(code, name, &own->truth, err));
        if (code == THRESHOLD) HEPCL_TRY(parse_real(name, optarg, -1, 1, &own->threshold, err));
        if (code == BIN_WIDTH)
            HEPCL_TRY(parse_real(name, optarg, 0.001, 100, &own->bin_width, err));
        if (code == 'o') own->folder = optarg;
        own->mirrors &= code != NO_MIRROR;
        own->wants_help |= code == 'h';
    }
    own->truth.files = argv + optind;
    own->truth.file_count = (size_t)(argc - optind);
    if (own->wants_help) return HEPCL_OK;
    if (!own->truth.file_count) return FAIL_USAGE("name at least one file of hits");
    return own->folder && *own->folder ? HEPCL_OK : FAIL_USAGE("name a folder with -o DIR");
}

static hepcl_status visit(true_event *event, hepcl_table *hits, const hepcl_event_id *id,
                          void *data, hepcl_error *err)
{
    (void)hits;
    (void)id;
    training *own = data;
    own->lacks_particles |= !event->has_particle_file;
    HEPCL_TRY(choose_particles(event, own->truth.choice, &own->tally, err));
    return survey_event(own->detector, event, err);
}

static int compare_ids(const void *a, const void *b)
{
    const uint32_t first = ((const surveyed_layer *)a)->id,
                   second = ((const surveyed_layer *)b)->id;
    return (first > second) - (first < second);
}

static void print_layers(FILE *file, const training *own)
{
    static surveyed_layer sorted[MOST_SURVEYED];
    memcpy(sorted, own->detector->layers, sizeof sorted);
    qsort(sorted, own->detector->layer_count, sizeof *sorted, compare_ids);
    fputs("volume_id,layer_id,gbts_id,type,ref_coord,min_bound,max_bound\n", file);
    for (const surveyed_layer *layer = sorted; layer < sorted + own->detector->layer_count; layer++)
        fprintf(file, "%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%s,%.6g,%.6g,%.6g\n", layer->key >> 16,
                layer->key & UINT16_MAX, layer->id, layer->is_endcap ? "endcap" : "barrel",
                layer->place, layer->least, layer->most);
}

/* The stage and the matrix are placeholders, which no reader uses. */
static void print_connections(FILE *file, const training *own)
{
    fprintf(file, "%zu %g\n", own->kept, own->bin_width);
    for (size_t i = 0, index = 0; i < own->connection_count; i++)
        if (!own->connections[i].closes_cycle)
            fprintf(file, "%zu 1 %" PRIu32 " %" PRIu32 " 1 1 100\n100\n", index++,
                    own->detector->layers[own->connections[i].outer].id,
                    own->detector->layers[own->connections[i].inner].id);
}

static hepcl_status open_file(const training *own, const char *name, atomic_file *out,
                              hepcl_error *err)
{
    char *path = NULL;
    if (asprintf(&path, "%s/%s", own->folder, name) < 0) return FAIL_MEMORY();
    const truth_options *inputs = &own->truth;
    hepcl_status status =
        check_not_overwritten((const char *const *)inputs->files, inputs->file_count, path, err);
    if (status == HEPCL_OK) status = atomic_file_open_text(out, path, err);
    free(path);
    return status;
}

/* The two belong together, so neither replaces an earlier file until both are on the disk. */
static hepcl_status write_tables(training *own, hepcl_error *err)
{
    HEPCL_TRY(make_folder(own->folder, err));
    HEPCL_TRY(open_file(own, "layers.csv", &own->layer_file, err));
    HEPCL_TRY(open_file(own, "connections.txt", &own->connection_file, err));
    print_layers(own->layer_file.stream, own);
    print_connections(own->connection_file.stream, own);
    HEPCL_TRY(atomic_file_flush(&own->connection_file, err));
    HEPCL_TRY(atomic_file_finish(&own->layer_file, err));
    return atomic_file_finish(&own->connection_file, err);
}

static void warn_of_doubts(const training *own)
{
    const survey *detector = own->detector;
    warn_of_lost_particles(&own->tally, own->truth.choice,
                           (warning_sink){to_terminal.remark, NULL});
    if (own->lacks_particles)
        say("hepcl: warning: without a file of particles, all count, however soft");
    if (detector->bad_hits)
        say("hepcl: warning: %" PRIu64 " hit%s left out, not finite or on the beam line",
            detector->bad_hits, plural(detector->bad_hits));
    for (const surveyed_layer *layer = detector->layers;
         layer < detector->layers + detector->layer_count; layer++) {
        const spread across = layer->is_endcap ? layer->z : layer->r;
        if (across.most - across.least > 0.25 * fabs(layer->place))
            say("hepcl: warning: volume %" PRIu32 ", layer %" PRIu32
                " is neither a thin cylinder nor a thin disc",
                layer->key >> 16, layer->key & UINT16_MAX);
    }
    for (const trained_connection *each = own->connections;
         each < own->connections + own->connection_count; each++)
        if (each->closes_cycle)
            say("hepcl: warning: the connection from layer %" PRIu32 " to %" PRIu32
                ", with %" PRIu64 " step%s, is left out to break a cycle",
                detector->layers[each->inner].id, detector->layers[each->outer].id, each->steps,
                plural(each->steps));
}

static hepcl_status train(training *own, hepcl_error *err)
{
    own->detector = calloc(1, sizeof *own->detector);
    if (!own->detector) return FAIL_MEMORY();
    HEPCL_TRY(visit_true_events(&own->truth, visit, own, err));
    survey_finish(own->detector, own->mirrors);
    HEPCL_TRY(connect_layers(own->detector, own->threshold, &own->connections,
                             &own->connection_count, err));
    for (size_t i = 0; i < own->connection_count; i++)
        own->kept += !own->connections[i].closes_cycle;
    warn_of_doubts(own);
    if (!own->kept)
        return HEPCL_FAIL(
            err, HEPCL_E_INPUT,
            "%" PRIu64 " particles pass --min-pt and --max-vertex-r, and they make no connection",
            own->detector->particles);
    catch_interrupts();
    HEPCL_TRY(write_tables(own, err));
    say("%zu layers and %zu connections, from %" PRIu64 " particles, in %s",
        own->detector->layer_count, own->kept, own->detector->particles, own->folder);
    return HEPCL_OK;
}

hepcl_status command_train_gbts(int argc, char **argv, hepcl_error *err)
{
    training own = {.truth = {.choice = {.least_pt = 0.5, .most_vertex_r = 1}},
                    .threshold = 0.002,
                    .bin_width = 0.2,
                    .mirrors = true,
                    .layer_file.descriptor = -1,
                    .connection_file.descriptor = -1};
    hepcl_status status = parse(argc, argv, &own, err);
    if (status == HEPCL_OK && own.wants_help) fputs(help, stdout);
    else if (status == HEPCL_OK) status = train(&own, err);
    atomic_file_close(&own.layer_file);
    atomic_file_close(&own.connection_file);
    free(own.connections);
    free(own.detector);
    return status;
}
