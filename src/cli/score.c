/* hepcl score: its options, and the score as a table. */
#include "base/json_file.h"
#include "cli/cli.h"
#include "cli/truth_options.h"
#include "validation/score_files.h"
#include "validation/score_json.h"

#include <inttypes.h>
#include <math.h>

static const char introduction[] =
    "usage: hepcl score SEEDS HITS... [OPTION]...\n"
    "Rates the seeds of any seeder against the truth of the hits that they were found in. A seed\n"
    "matches a particle that made at least 3/4 of its hits.\n";

static void print_share(uint64_t part, uint64_t whole)
{
    if (whole) printf(" %9.2f %%", 100.0 * (double)part / (double)whole);
    else printf(" %11s", "-");
}

static void print_row(const char *label, const score_counts *counts)
{
    printf("%-18s %9" PRIu64 " %7" PRIu64, label, counts->particles, counts->found);
    print_share(counts->found, counts->particles);
    printf(" %9" PRIu64, counts->seeds);
    print_share(counts->fakes, counts->seeds);
    print_share(counts->duplicates, counts->seeds);
    putchar('\n');
}

static void print_bins(const char *name, const char *unit, const double *edges,
                       const score_counts *bins, size_t count)
{
    putchar('\n');
    for (size_t i = 0; i < count; i++) {
        char label[64];
        if (isinf(edges[i]))
            snprintf(label, sizeof label, "%s below %g%s", name, edges[i + 1], unit);
        else if (isinf(edges[i + 1]))
            snprintf(label, sizeof label, "%s from %g%s", name, edges[i], unit);
        else snprintf(label, sizeof label, "%s %g to %g%s", name, edges[i], edges[i + 1], unit);
        if (bins[i].particles || bins[i].seeds) print_row(label, &bins[i]);
    }
}

static void print_table(const seed_score *score)
{
    printf("%-18s %9s %7s %11s %9s %11s %11s\n", "", "particles", "found", "efficiency", "seeds",
           "fakes", "duplicates");
    print_row("all", &score->total);
    print_bins("pT", " GeV", score_pt_edges, score->by_pt, PT_BINS);
    print_bins("eta", "", score_eta_edges, score->by_eta, ETA_BINS);
}

hepcl_status command_score(int argc, char **argv, hepcl_error *err)
{
    truth_options truth = {0};
    seed_score score = {.field = NAN};
    bool wants_json = false;
    command_line line = {.introduction = introduction};
    add_truth_options(&line, &truth);
    add_counting_options(&line, &truth.choice);
    ADD_OPTIONS(&line,
                {"id-column", "NAME",
                 "the seeds name hits by this column, not by their row (as HDF5 records)",
                 TO_TEXT(&truth.files.reading.id_column)},
                {"field", "TESLA", "to bin seeds without qop by pT (as HDF5 records, else 2)",
                 TO_REAL(&score.field, -100, 100)},
                json_option(&wants_json));
    HEPCL_TRY(parse_options(&line, argc, argv, err));
    if (line.wants_help) return print_help(&line);
    if (line.operand_count < 2) return FAIL_USAGE("name the seeds, and then the files of hits");

    score.choice = truth.choice;
    const hit_files hits = hit_files_of(&truth, line.operands + 1, line.operand_count - 1);
    HEPCL_TRY(score_files(line.operands[0], hits, &score, err));
    end_progress();
    if (wants_json)
        return write_json(score_json(&score), JSON_INDENT(2) | JSON_REAL_PRECISION(6), "-", err);
    print_table(&score);
    return HEPCL_OK;
}
