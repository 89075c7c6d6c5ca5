/* hepcl score: its options. */
#include "base/json_file.h"
#include "cli/cli.h"
#include "cli/score_report.h"
#include "cli/truth_options.h"
#include "validation/score_files.h"
#include "validation/score_json.h"
#include "validation/vertex_score_files.h"

#include <math.h>
#include <string.h>

static const char introduction[] =
    "usage: hepcl score TRACKS|SEEDS HITS... [OPTION]...\n"
    "       hepcl score VERTICES HITS... --links FILE --tracks FILE [OPTION]...\n"
    "       hepcl score VERTICES TRACKS... --links FILE [OPTION]...\n"
    "Rates tracks or seeds, ours or another program's, against the "
    "truth of the hits that they were\n"
    "found in. A track finds a particle if each has over half of "
    "the other's hits. A seed matches a\n"
    "particle that made at least 3/4 of its hits.\n";

static const char closing[] =
    "Tracks have the columns d0, z0, phi, theta and qop. For them, primaries of any pT count by\n"
    "default if they have 7 hits, or 4 layers in a detector that gives most particles fewer "
    "hits.\n"
    "Vertices are rated by the collisions that their tracks come from. In the third form, the "
    "tracks\n"
    "have true_vertex and primary, and their truth has vertex, x, y and z for each collision.\n";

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

static hepcl_status print_json(json_t *root, hepcl_error *err)
{
    return write_json(root, JSON_INDENT(2) | JSON_REAL_PRECISION(6), "-", err);
}

static hepcl_status report(const score_sheet *score, bool wants_json, hepcl_error *err)
{
    end_progress();
    if (wants_json) return print_json(score_json(score), err);
    print_score(score);
    return HEPCL_OK;
}

static hepcl_status score_vertices(const vertex_files *files, const score_sheet *options,
                                   bool wants_json, hepcl_error *err)
{
    if (!files->links) return FAIL_USAGE("--tracks is for vertices, which need --links too");
    if (!isnan(options->field) || !isnan(files->choice.least_pt) || files->choice.least_layers ||
        options->bins.pt.count || options->bins.eta.count)
        return FAIL_USAGE("--field, --min-pt, --min-layers and bins are not for vertices");
    vertex_sheet sheet = {0};
    hepcl_status status = score_vertex_files(files, &sheet, err);
    end_progress();
    if (status == HEPCL_OK)
        status = wants_json ? print_json(vertex_score_json(&sheet), err)
                            : print_vertex_score(&sheet, err);
    vertex_sheet_free(&sheet);
    return status;
}

hepcl_status command_score(int argc, char **argv, hepcl_error *err)
{
    truth_options truth = {0};
    score_sheet score = {.field = NAN};
    vertex_files of_vertices = {0};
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
                {"links", "FILE", "each track's vertex; with it, the first file has vertices",
                 TO_TEXT(&of_vertices.links)},
                {"tracks", "FILE", "those that the vertices were found among",
                 TO_TEXT(&of_vertices.tracks)},
                json_option(&wants_json));
    /* The defaults of these cuts are left to the score, which knows whether it has tracks. */
    truth.choice = (particle_choice){.least_pt = NAN, .most_vertex_r = NAN};
    HEPCL_TRY(parse_options(&line, argc, argv, err));
    if (line.wants_help) return print_help(&line);
    if (line.operand_count < 2)
        return FAIL_USAGE("name the tracks or seeds, and then the files of hits");

    score.choice = truth.choice;
    const hit_files hits = hit_files_of(&truth, line.operands + 1, line.operand_count - 1);
    if (of_vertices.links || of_vertices.tracks) {
        of_vertices.vertices = line.operands[0], of_vertices.sources = hits;
        of_vertices.choice = truth.choice;
        return score_vertices(&of_vertices, &score, wants_json, err);
    }
    hepcl_status status = score_files(line.operands[0], hits, &score, err);
    if (status == HEPCL_E_INPUT && strstr(err->message, "columns hits"))
        hepcl_error_set(err, status, "%s; if it has vertices, give their --links", err->message);
    if (status == HEPCL_OK) status = report(&score, wants_json, err);
    score_free(&score);
    return status;
}
