/* hepcl train-tracks: its options, and its report. */
#include "base/json_file.h"
#include "cli/cli.h"
#include "cli/truth_options.h"
#include "training/track_tables.h"

#include <hepcl/follow.h>

#include <inttypes.h>

static const char introduction[] =
    "usage: hepcl train-tracks HITS... --volumes 7,8,9 [OPTION]... -o DIR\n"
    "Learns a tracker's layers, errors, material and field from hits with truth.\n"
    "Writes all the tables for hepcl tracks --conditions DIR, those of gbts too.\n";

typedef struct training_options {
    truth_options truth;
    track_training wanted;
    const char *folder, *modules, *field_map;
    uint64_t threads;
    bool wants_json;
} training_options;

static void print_pull(double width)
{
    if (isnan(width)) printf(" %7s", "-");
    else printf(" %7.2f", width);
}

static void print_layers(const track_fit *fit)
{
    printf("volume layer type   ref_coord   hits  sigma_u  sigma_v  x_slant   x_flat  pull_u  "
           "pull_v\n");
    for (size_t i = 0; i < fit->detector.layer_count; i++) {
        const serial_layer *layer = &fit->detector.layers[i];
        printf("%6" PRIu32 " %5" PRIu32 " %-6s %9.1f %6zu %8.4f %8.4f %8.4f %8.4f",
               layer->volume_id, layer->layer_id, kind_of_layer(layer), layer->place,
               fit->notes[i].hits, layer->sigma_u, layer->sigma_v, layer->x_slant, layer->x_flat);
        print_pull(fit->notes[i].widths.u);
        print_pull(fit->notes[i].widths.v);
        putchar('\n');
    }
}

static void print_report(const track_tables *tables)
{
    const track_fit *fit = &tables->fit;
    const serial_field *field = &fit->detector.field;
    print_layers(fit);
    printf("\nfield   %.4f T %s, %s", serial_field_at(field, (vector){0}).bz,
           field->map ? "at the origin" : "everywhere",
           fit->is_field_given ? "as given" : "learnt");
    if (field->map && !fit->is_field_given)
        printf(" as a solenoid's with its axis at (%.1f, %.1f) mm", field->centre.x,
               field->centre.y);
    printf("\nbeam    at (%.3g, %.3g) mm\n", tables->sample.choice.beam_x,
           tables->sample.choice.beam_y);
    printf("loss    %.4f GeV in a radiation length, with a spread of %.4f\n",
           fit->detector.energy_loss, fit->detector.loss_spread);
    printf("pulls   %.2f in u and %.2f in v; %.1f %% of the hits are outliers\n",
           tables->pulls.widths.u, tables->pulls.widths.v, 100 * tables->pulls.outliers);
    printf("sample  %zu particles with %zu hits", fit->track_count, fit->hit_count);
    if (lent_hits_of(fit)) printf(", of which %zu lack truth and were found", lent_hits_of(fit));
    putchar('\n');
}

static hepcl_status read_known_tables(training_options *options, hepcl_error *err)
{
    hepcl_conditions_source files[2];
    size_t count = 0;
    if (options->modules)
        files[count++] = (hepcl_conditions_source){options->modules, 0, "modules"};
    if (options->field_map)
        files[count++] = (hepcl_conditions_source){options->field_map, 0, "fieldMap"};
    return count ? hepcl_conditions_read(hepcl_follow(), files, count, print_warning, NULL,
                                         &options->wanted.known, err)
                 : HEPCL_OK;
}

static hepcl_status train(training_options *options, hit_files hits, track_tables **tables,
                          hepcl_error *err)
{
    /* Here the volumes are those that seed, and the hits of all are read. */
    track_training *wanted = &options->wanted;
    _Static_assert(sizeof wanted->seeding_volumes == sizeof options->truth.volumes.at, "one size");
    memcpy(wanted->seeding_volumes, options->truth.volumes.at, sizeof wanted->seeding_volumes);
    wanted->volume_count = hits.reading.volume_count;
    hits.reading.volumes = NULL, hits.reading.volume_count = 0;
    wanted->choice = options->truth.choice;
    wanted->threads = (uint32_t)options->threads;

    HEPCL_TRY(check_training_folder(options->folder, hits.paths, hits.count, err));
    if (hits.truth) HEPCL_TRY(check_training_folder(options->folder, &hits.truth, 1, err));
    if (hits.particles) HEPCL_TRY(check_training_folder(options->folder, &hits.particles, 1, err));
    HEPCL_TRY(read_known_tables(options, err));
    HEPCL_TRY(track_tables_train(&hits, wanted, tables, err));
    catch_interrupts();
    HEPCL_TRY(track_tables_write(*tables, options->folder, hits.caller.warnings, err));
    end_progress();
    if (options->wants_json)
        return write_json(track_report_json(*tables), JSON_INDENT(2) | JSON_REAL_PRECISION(6), "-",
                          err);
    print_report(*tables);
    return HEPCL_OK;
}

hepcl_status command_train_tracks(int argc, char **argv, hepcl_error *err)
{
    training_options options = {
        .truth.choice.least_pt = 0.3, .wanted = {.pipe_radius = NAN, .field = NAN}, .folder = ""};
    command_line line = {.introduction = introduction};
    ADD_OPTIONS(&line, folder_option(&options.folder));
    add_truth_options(&line, &options.truth);
    for (size_t i = 0; i < line.row_count; i++)
        if (!strcmp(line.rows[i].name, "volumes"))
            line.rows[i].help =
                "the volumes or layers whose hits make the seeds, such as the pixels'; required";
    ADD_OPTIONS(&line,
                {"min-pt", "GEV", "count only particles above this (0.3)",
                 TO_REAL(&options.truth.choice.least_pt, 0, INFINITY)},
                {"beam-pipe", "R", "its radius in mm, or 0 for none (one is assumed, and fitted)",
                 TO_REAL(&options.wanted.pipe_radius, 0, 1e6)},
                {"modules", "CSV", "the modules' axes, in the columns of TrackML's detectors.csv",
                 TO_TEXT(&options.modules)},
                {"field", "T", "a known uniform field along z, of either sign (it is learnt)",
                 TO_REAL(&options.wanted.field, -1e6, 1e6)},
                {"field-map", "CSV", "a known field on a regular grid, with r, z, br and bz",
                 TO_TEXT(&options.field_map)},
                {"no-mirror", NULL, "do not assume that mirror images in z are alike",
                 TO_FLAG(&options.wanted.omits_mirrors)},
                {"threads", "N", "the most cores to use (those of the affinity mask)",
                 TO_COUNT(&options.threads, 1, 1000000)},
                json_option(&options.wants_json));
    HEPCL_TRY(parse_options(&line, argc, argv, err));
    if (line.wants_help) return print_help(&line);
    if (!line.operand_count) return FAIL_USAGE("name at least one file of hits");
    if (!*options.folder) return FAIL_USAGE("name a folder with -o DIR");

    track_tables *tables = NULL;
    const hepcl_status status = train(
        &options, hit_files_of(&options.truth, line.operands, line.operand_count), &tables, err);
    track_tables_release(tables);
    hepcl_conditions_release(options.wanted.known);
    return status;
}
