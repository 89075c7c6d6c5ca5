/* Lays out the counts of a score, and the classes, scores and resolutions of tracks. */
#include "cli/score_report.h"

#include "validation/track_score.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct row_label {
    char text[64];
} row_label;

static row_label label_of(const char *name, const char *unit, const binning *bins, size_t bin)
{
    const double from = bins->edges[bin], to = bins->edges[bin + 1];
    row_label label;
    if (isinf(from) && isinf(to)) snprintf(label.text, sizeof label.text, "any %s", name);
    else if (isinf(from)) snprintf(label.text, sizeof label.text, "%s below %g%s", name, to, unit);
    else if (isinf(to)) snprintf(label.text, sizeof label.text, "%s from %g%s", name, from, unit);
    else snprintf(label.text, sizeof label.text, "%s %g to %g%s", name, from, to, unit);
    return label;
}

static void print_share(uint64_t part, uint64_t whole)
{
    if (whole) printf(" %9.2f %%", 100.0 * (double)part / (double)whole);
    else printf(" %11s", "-");
}

static void print_particles(const char *label, const score_counts *counts)
{
    printf("%-18s %9" PRIu64 " %7" PRIu64, label, counts->particles, counts->found);
    print_share(counts->found, counts->particles);
}

static void print_counts(const char *label, const score_counts *counts)
{
    print_particles(label, counts);
    printf(" %9" PRIu64, counts->candidates);
    print_share(counts->fakes, counts->candidates);
    print_share(counts->duplicates, counts->candidates);
    putchar('\n');
}

static void print_binned_counts(const char *name, const char *unit, const binning *bins,
                                const score_counts *counts)
{
    putchar('\n');
    for (size_t bin = 0; bin < bins->count; bin++)
        if (counts[bin].particles || counts[bin].candidates)
            print_counts(label_of(name, unit, bins, bin).text, &counts[bin]);
}

static void print_classes(const score_table *table)
{
    putchar('\n');
    for (size_t i = 0; i < CLASSES; i++) {
        const class_definition *definition = &particle_classes[i];
        if (i == CLASS_SECONDARY && !table->by_class[i].particles) continue;
        print_particles(definition->name, &table->by_class[i]);
        if (isfinite(definition->most_eta))
            printf("   pT above %g GeV, |eta| below %g", definition->least_pt,
                   definition->most_eta);
        puts(i == CLASS_C ? "   all primaries" : "");
    }
}

static void print_number(double value, int width, int decimals)
{
    if (isnan(value)) printf(" %*s", width, "-");
    else printf(" %*.*f", width, decimals, value);
}

static void print_resolution(const char *label, const resolution *measured)
{
    static const double scales[PARAMETERS] = {1e3, 1e3, 1e3, 1e3, 100};
    printf("%-18s %7" PRIu64, label, measured->tracks);
    for (size_t i = 0; i < PARAMETERS; i++)
        print_number(scales[i] * measured->residuals[i].width, 7, i == D0 || i == Z0 ? 1 : 3);
    putchar(' ');
    for (size_t i = 0; i < PARAMETERS; i++) print_number(measured->pulls[i].width, 5, 2);
    putchar('\n');
}

static void print_binned_resolutions(const char *name, const char *unit, const binning *bins,
                                     const resolution *measured)
{
    putchar('\n');
    for (size_t bin = 0; bin < bins->count; bin++)
        if (measured[bin].tracks)
            print_resolution(label_of(name, unit, bins, bin).text, &measured[bin]);
}

static void print_resolutions(const resolution_table *table, const score_bins *bins)
{
    puts("\nWidths                          d0      z0     phi   theta     q/p  Pulls");
    puts("                    tracks      um      um    mrad    mrad       %     d0    z0   phi "
         "theta   q/p");
    print_resolution("all", &table->total);
    print_binned_resolutions("pT", " GeV", &bins->pt, table->by_pt);
    print_binned_resolutions("|eta|", "", &bins->abs_eta, table->by_abs_eta);
}

static void print_track_summary(const score_sheet *score)
{
    const track_sheet *sheet = &score->tracks;
    if (sheet->counts_hits) printf("\nParticles count if they have %d hits", LONG_TRACK_HITS);
    else
        printf("\nParticles count if they have hits on %" PRIu64 " layers",
               score->choice.least_layers);
    if (score->choice.least_pt > 0) printf(" and are above %g GeV", score->choice.least_pt);
    putchar('.');
    if (sheet->event_score.events) printf(" The event score is %.4f.", mean_of(sheet->event_score));
    if (sheet->trackml_score.events)
        printf(" TrackML's score is %.4f.", mean_of(sheet->trackml_score));
    putchar('\n');
}

void print_score(const score_sheet *score)
{
    const score_table *table = &score->table;
    printf("%-18s %9s %7s %11s %9s %11s %11s\n", "", "particles", "found", "efficiency",
           score->is_of_tracks ? "tracks" : "seeds", "fakes", "duplicates");
    print_counts("all", &table->total);
    if (score->is_of_tracks) {
        print_classes(table);
        print_track_summary(score);
    }
    print_binned_counts("pT", " GeV", &score->bins.pt, table->by_pt);
    print_binned_counts("eta", "", &score->bins.eta, table->by_eta);
    if (score->tracks.resolutions.total.tracks)
        print_resolutions(&score->tracks.resolutions, &score->bins);
}

hepcl_status print_vertex_score(const vertex_sheet *sheet, hepcl_error *err)
{
    const uint64_t *counts = sheet->counts, events = counts[SCORED_EVENTS];
    vertex_widths widths;
    HEPCL_TRY(measure_vertex_widths(sheet, &widths, err));
    printf("%-18s  visible vertices    found    clean   merged    split     fake     near\n", "");
    const uint64_t shown[] = {counts[VISIBLE_COLLISIONS],
                              counts[ALL_VERTICES],
                              counts[CLEAN_VERTICES] + counts[MERGED_VERTICES],
                              counts[CLEAN_VERTICES],
                              counts[MERGED_VERTICES],
                              counts[SPLIT_VERTICES],
                              counts[FAKE_VERTICES],
                              counts[NEAR_VERTICES]};
    printf("%-18s", "in an event");
    for (size_t i = 0; i < sizeof shown / sizeof *shown; i++)
        print_number(events ? (double)shown[i] / (double)events : NAN, 8, 2);
    printf("\n\nprimary tracks in the right vertex");
    print_share(counts[RIGHT_TRACKS], counts[PRIMARY_TRACKS]);
    printf("\nprimary tracks in a wrong vertex  ");
    print_share(counts[WRONG_TRACKS], counts[PRIMARY_TRACKS]);
    printf("\nthe hard scatter is first in %" PRIu64 " of %" PRIu64 " events\n\n",
           counts[HARD_SCATTERS_FIRST], events);
    printf("%-18s        x        y        z\n%-18s", "", "width, um");
    for (size_t axis = 0; axis < AXES; axis++)
        print_number(1e3 * widths.residuals[axis].width, 8, 1);
    printf("\n%-18s", "width of the pulls");
    for (size_t axis = 0; axis < AXES; axis++) print_number(widths.pulls[axis].width, 8, 2);
    putchar('\n');
    return HEPCL_OK;
}
