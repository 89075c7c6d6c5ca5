/* hepcl train-gbts: its options, and the files that it writes. */
#include "cli/cli.h"
#include "cli/truth_options.h"
#include "training/gbts_tables.h"

#include <inttypes.h>
#include <math.h>

static const char introduction[] =
    "usage: hepcl train-gbts HITS... [OPTION]... -o DIR\n"
    "Measures a detector's layers, and learns from hits with truth which of them follow each "
    "other.\n"
    "Writes layers.csv and connections.txt, for hepcl gbts --conditions DIR, and starting keys\n"
    "for hepcl triplet --conditions DIR.\n";

static hepcl_status write_tables(const gbts_tables *tables, const char *folder,
                                 warning_sink warnings, hepcl_error *err)
{
    catch_interrupts();
    HEPCL_TRY(gbts_tables_write(tables, folder, warnings, err));
    say("%zu layers and %zu connections, from %" PRIu64 " particles, in %s",
        tables->detector->layer_count, tables->kept_count, tables->detector->particles, folder);
    return HEPCL_OK;
}

hepcl_status command_train_gbts(int argc, char **argv, hepcl_error *err)
{
    truth_options truth = {.choice = usual_gbts_training.choice};
    gbts_training wanted = usual_gbts_training;
    const char *folder = "";
    command_line line = {.introduction = introduction};
    ADD_OPTIONS(&line, folder_option(&folder));
    add_truth_options(&line, &truth);
    ADD_OPTIONS(&line,
                {"min-pt", "GEV", "count only particles above this (0.5)",
                 TO_REAL(&truth.choice.least_pt, 0, INFINITY)},
                {"threshold", "SHARE",
                 "keep a connection with this share of the steps from its layer (0.002)",
                 TO_REAL(&wanted.threshold, -1, 1)},
                {"no-mirror", NULL, "do not add the mirror image in z of each connection",
                 TO_FLAG(&wanted.omits_mirrors)},
                {"eta-bin-width", "W", "of the bins that layers are cut into (0.2)",
                 TO_REAL(&wanted.eta_bin_width, 0.001, 100)});
    HEPCL_TRY(parse_options(&line, argc, argv, err));
    if (line.wants_help) return print_help(&line);
    if (!line.operand_count) return FAIL_USAGE("name at least one file of hits");
    if (!*folder) return FAIL_USAGE("name a folder with -o DIR");

    wanted.choice = truth.choice;
    const hit_files hits = hit_files_of(&truth, line.operands, line.operand_count);
    HEPCL_TRY(gbts_check_folder(folder, hits.paths, hits.count, err));
    if (hits.truth) HEPCL_TRY(gbts_check_folder(folder, &hits.truth, 1, err));
    if (hits.particles) HEPCL_TRY(gbts_check_folder(folder, &hits.particles, 1, err));
    gbts_tables tables;
    hepcl_status status = gbts_tables_train(&hits, &wanted, &tables, err);
    if (status == HEPCL_OK) status = write_tables(&tables, folder, hits.caller.warnings, err);
    gbts_tables_free(&tables);
    return status;
}
