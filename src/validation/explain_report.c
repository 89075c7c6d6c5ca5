/* Prints the verdicts on tracks, and the ranking of the cuts. */
#include "validation/explain_report.h"

#include "base/json_file.h"
#include "base/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *unit_of(const explain_report *report, int which)
{
    const hepcl_key *key = NULL;
    hepcl_settings_find(report->settings, report->cuts[which].name, &key, NULL);
    return key && key->unit ? key->unit : "";
}

typedef struct amount {
    char text[48];
} amount;

/* The value gets enough digits to be told from the other number. */
static amount amount_of(double value, double other, const char *unit)
{
    amount shown = {"-"};
    const int digits = fabs(value - other) < 1e-3 * fabs(value) ? 8 : 4;
    if (!isnan(value))
        snprintf(shown.text, sizeof shown.text, "%.*g%s%s", digits, value, *unit ? " " : "", unit);
    return shown;
}

static uint64_t name_of_row(const hepcl_table *hits, uint32_t row)
{
    return ((const uint64_t *)hepcl_table_find(hits, "row_name")->data)[row];
}

static void print_hits(FILE *file, const char *before, const hepcl_table *hits,
                       const uint32_t *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fprintf(file, "%s%" PRIu64, i ? "," : before, name_of_row(hits, rows[i]));
}

static void print_track(const explain_report *report, const hepcl_table *hits, uint64_t event,
                        const true_particle *particle, const verdict *outcome)
{
    FILE *file = report->text;
    fprintf(file, "Event %" PRIu64, event);
    if (particle) fprintf(file, ", particle %" PRIu64, particle->id);
    if (particle && particle->is_listed)
        fprintf(file, " (pT %.3g GeV, eta %.2f)", particle->pt, particle->eta);
    const objections *why = &outcome->why;
    if (why->raised) fprintf(file, ": lost to %s", report->cuts[first_objection(why)].name);
    else fputs(": found", file);
    print_hits(file, why->raised ? ". Nearest to a seed: hits " : ", as the seed of hits ", hits,
               outcome->hits.rows, outcome->hits.count);
    fputc('\n', file);
    for (int i = 0; i < MOST_CUTS; i++) {
        if (!(why->raised >> i & 1)) continue;
        const objection *raised = &why->at[i];
        fprintf(file, "  %s: %s", report->cuts[i].name, report->cuts[i].quantity);
        if (!isnan(raised->value))
            fprintf(file, ": %s", amount_of(raised->value, raised->limit, unit_of(report, i)).text);
        if (!isnan(raised->limit))
            fprintf(file, ", limit %s",
                    amount_of(raised->limit, raised->value, unit_of(report, i)).text);
        print_hits(file, raised->hits.count > 1 ? "; hits " : "; hit ", hits, raised->hits.rows,
                   raised->hits.count);
        fputc('\n', file);
    }
}

/* This and the other json_of functions return null if memory runs out. */
static json_t *json_of_hits(const hepcl_table *hits, const uint32_t *rows, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        append_or_drop(&list, json_integer((json_int_t)name_of_row(hits, rows[i])));
    return list;
}

/* An id is given as text, since many readers of JSON round numbers of 64 bits. */
static json_t *json_of_id(uint64_t id)
{
    return json_sprintf("%" PRIu64, id);
}

static json_t *json_of_track(const explain_report *report, const hepcl_table *hits, uint64_t event,
                             const true_particle *particle, const verdict *outcome)
{
    json_t *list = json_array();
    for (int i = 0; i < MOST_CUTS; i++) {
        const objection *raised = &outcome->why.at[i];
        if (outcome->why.raised >> i & 1)
            append_or_drop(&list,
                           json_pack("{ss ss ss so? so? so}", "cut", report->cuts[i].name,
                                     "quantity", report->cuts[i].quantity, "unit",
                                     unit_of(report, i), "value", json_real(raised->value), "limit",
                                     json_real(raised->limit), "hits",
                                     json_of_hits(hits, raised->hits.rows, raised->hits.count)));
    }
    const bool is_listed = particle && particle->is_listed;
    return json_pack("{sI so? so? so? sb so so}", "event", (json_int_t)event, "particle",
                     particle ? json_of_id(particle->id) : NULL, "pt",
                     is_listed ? json_real(particle->pt) : NULL, "eta",
                     is_listed ? json_real(particle->eta) : NULL, "found", !outcome->why.raised,
                     "hits", json_of_hits(hits, outcome->hits.rows, outcome->hits.count),
                     "objections", list);
}

hepcl_status report_track(explain_report *report, const hepcl_table *hits, uint64_t event,
                          const true_particle *particle, const verdict *outcome, hepcl_error *err)
{
    const objections *why = &outcome->why;
    if (!report->seen.tracks) report->described = json_array();
    if (report->text && !report->ranks) print_track(report, hits, event, particle, outcome);
    if (report->wants_json && (why->raised || !report->ranks))
        append_or_drop(&report->described, json_of_track(report, hits, event, particle, outcome));
    return note_verdict(&report->seen, event, particle ? particle->id : 0, why, err);
}

void report_end_text(explain_report *report)
{
    FILE *file = report->text;
    if (!report->ranks) return;
    ranked_cut ranked[MOST_CUTS];
    const size_t count = rank_cuts(&report->seen, ranked);
    const uint64_t found = report->seen.tracks - report->seen.count;
    fprintf(file, "%" PRIu64 " particle%s: %" PRIu64 " found", report->seen.tracks,
            plural(report->seen.tracks), found);
    if (report->seen.tracks)
        fprintf(file, " (%.2f %%)", 100.0 * (double)found / (double)report->seen.tracks);
    fprintf(file, ", %zu lost\n", report->seen.count);
    int width = 3;
    for (size_t i = 0; i < count; i++)
        width = (int)fmax(width, (double)strlen(report->cuts[ranked[i].median->cut].name));
    if (count)
        fprintf(file, "\n  lost  alone  %-*s  %-14s %-14s its event and particle\n", width, "cut",
                "limit", "median");
    for (const ranked_cut *entry = ranked; entry < ranked + count; entry++) {
        const loss *median = entry->median;
        const char *unit = unit_of(report, median->cut);
        fprintf(file, "%6zu %6zu  %-*s  %-14s %-14s %" PRIu64 ", %" PRIu64 "\n%17s(%s)\n",
                entry->lost, entry->alone, width, report->cuts[median->cut].name,
                amount_of(median->limit, median->value, unit).text,
                amount_of(median->value, median->limit, unit).text, median->event, median->particle,
                "", report->cuts[median->cut].quantity);
    }
}

json_t *report_json(explain_report *report)
{
    ranked_cut ranked[MOST_CUTS];
    const size_t count = rank_cuts(&report->seen, ranked);
    json_t *list = json_array();
    for (const ranked_cut *entry = ranked; entry < ranked + count; entry++) {
        const cut *which = &report->cuts[entry->median->cut];
        append_or_drop(&list,
                       json_pack("{ss ss ss sI sI so? so? sI so}", "cut", which->name, "quantity",
                                 which->quantity, "unit", unit_of(report, entry->median->cut),
                                 "lost", (json_int_t)entry->lost, "alone", (json_int_t)entry->alone,
                                 "median", json_real(entry->median->value), "limit",
                                 json_real(entry->median->limit), "event",
                                 (json_int_t)entry->median->event, "particle",
                                 json_of_id(entry->median->particle)));
    }
    return json_pack("{sI sI so so}", "particles", (json_int_t)report->seen.tracks, "found",
                     (json_int_t)(report->seen.tracks - report->seen.count), "cuts", list, "tracks",
                     report->seen.tracks ? json_incref(report->described) : json_array());
}

void report_free(explain_report *report)
{
    free(report->seen.losses);
    json_decref(report->described);
}
