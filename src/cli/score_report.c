#include "cli/score_report.h"

#include "cli/json_file.h"
#include "validation/score_json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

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

void print_score_table(const seed_score *score)
{
    printf("%-18s %9s %7s %11s %9s %11s %11s\n", "", "particles", "found", "efficiency", "seeds",
           "fakes", "duplicates");
    print_row("all", &score->total);
    print_bins("pT", " GeV", score_pt_edges, score->by_pt, PT_BINS);
    print_bins("eta", "", score_eta_edges, score->by_eta, ETA_BINS);
}

hepcl_status print_score_json(const seed_score *score, hepcl_error *err)
{
    return write_json(score_json(score), JSON_INDENT(2) | JSON_REAL_PRECISION(6), "-", err);
}
