/* hepcl score: its options. */
#include "base/json_file.h"
#include "cli/cli.h"
#include "cli/score_report.h"
#include "cli/truth_options.h"
#include "validation/score_files.h"
#include "validation/score_json.h"

#include <math.h>
#include <string.h>

static const char introduction[] = "usage: hepcl score TRACKS|SEEDS HITS... [OPTION]...\n"
                                   "Rates tracks or seeds, ours or another program's, against the "
                                   "truth of the hits that they were\n"
                                   "found in. A track finds a particle if each has over half of "
                                   "the other's hits. A seed matches a\n"
                                   "particle that made at least 3/4 of its hits.\n";

static const char closing[] =
    "Tracks have the columns d0, z0, phi, theta and qop. For them, primaries of any pT count by\n"
    "default if they have 7 hits, or 4 layers in a detector that gives most particles fewer "
    "hits.\n";

/* Reads a list such as 0,1,2.5,inf into a binning. */
static hepcl_status store_bins(const option_row *row, char *text, hepcl_error *err)
{
    double edges[MOST_BINS + 2];
    size_t count = 0;
    while (text && count < HEPCL_LENGTH(edges))
        HEPCL_TRY(
            parse_real(row->name, strsep(&text, ","), -INFINITY, INFINITY, &edges[count++], err));
    return binning_set(row->to.data, row->detail, edges, count, err);
}

static hepcl_status report(const score_sheet *score, bool wants_json, hepcl_error *err)
{
    end_progress();
    if (wants_json)
        return write_json(score_json(score), JSON_INDENT(2) | JSON_REAL_PRECISION(6), "-", err);
    print_score(score);
    return HEPCL_OK;
}

hepcl_status command_score(int argc, char **argv, hepcl_error *err)
{
    truth_options truth = {0};
    score_sheet score = {.field = NAN};
    bool wants_json = false;
    command_line line = {.introduction = introduction, .closing = closing};
    add_truth_options(&line, &truth);
    add_counting_options(&line, &truth.choice);
    ADD_OPTIONS(&line,
                {"id-column", "NAME",
                 "the hits are named by this column, not by their row (as HDF5 records)",
                 TO_TEXT(&truth.files.reading.id_column)},
                {"field", "TESLA",
                 "for the true perigees of tracks (as the truth shows), and to bin "
                 "seeds without qop by pT (as HDF5 records, else 2)",
                 TO_REAL(&score.field, -100, 100)},
                {"pt-bins", "EDGES", "of the bins of pT in GeV (0,0.5,1,1.5,2,3,5,10,inf)",
                 TO_FUNCTION(store_bins, &score.bins.pt), .detail = "--pt-bins"},
                {"eta-bins", "EDGES", "of the bins of eta (-inf, -4 to 4 in steps of 1, inf)",
                 TO_FUNCTION(store_bins, &score.bins.eta), .detail = "--eta-bins"},
                json_option(&wants_json));
    /* The defaults of these cuts are left to the score, which knows whether it has tracks. */
    truth.choice = (particle_choice){.least_pt = NAN, .most_vertex_r = NAN};
    HEPCL_TRY(parse_options(&line, argc, argv, err));
    if (line.wants_help) return print_help(&line);
    if (line.operand_count < 2)
        return FAIL_USAGE("name the tracks or seeds, and then the files of hits");

    score.choice = truth.choice;
    const hit_files hits = hit_files_of(&truth, line.operands + 1, line.operand_count - 1);
    hepcl_status status = score_files(line.operands[0], hits, &score, err);
    if (status == HEPCL_OK) status = report(&score, wants_json, err);
    score_free(&score);
    return status;
}
