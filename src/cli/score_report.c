#include "cli/score_report.h"

#include "cli/json_file.h"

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

static json_t *share_of(uint64_t part, uint64_t whole)
{
    return whole ? json_real((double)part / (double)whole) : NULL;
}

static json_t *json_of(const score_counts *counts)
{
    return json_pack(
        "{sI sI so? sI sI so? sI so?}", "particles", (json_int_t)counts->particles, "found",
        (json_int_t)counts->found, "efficiency", share_of(counts->found, counts->particles),
        "seeds", (json_int_t)counts->seeds, "fakes", (json_int_t)counts->fakes, "fake_rate",
        share_of(counts->fakes, counts->seeds), "duplicates", (json_int_t)counts->duplicates,
        "duplicate_rate", share_of(counts->duplicates, counts->seeds));
}

/* Returns non-zero if memory ran out. */
static int put_bins(json_t *root, const char *key, const double *edges, const score_counts *bins,
                    size_t count)
{
    int failed = json_object_set_new(root, key, json_array());
    for (size_t i = 0; i < count; i++) {
        json_t *bin =
            json_pack("{so? so?}", "from", json_real(edges[i]), "to", json_real(edges[i + 1]));
        failed |= json_object_update_new(bin, json_of(&bins[i]));
        failed |= json_array_append_new(json_object_get(root, key), bin);
    }
    return failed;
}

hepcl_status print_score_json(const seed_score *score, hepcl_error *err)
{
    json_t *root = json_pack("{sI}", "events", (json_int_t)score->events);
    int failed = json_object_update_new(root, json_of(&score->total));
    failed |= put_bins(root, "by_pt", score_pt_edges, score->by_pt, PT_BINS);
    failed |= put_bins(root, "by_eta", score_eta_edges, score->by_eta, ETA_BINS);
    if (failed) json_decref(root);
    return write_json(failed ? NULL : root, JSON_INDENT(2) | JSON_REAL_PRECISION(6), "-", err);
}
