#include "cli/explain_report.h"

#include "cli/json_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *unit_of(const explain_report *own, int which)
{
    const hepcl_key *key = NULL;
    hepcl_settings_find(own->settings, own->cuts[which].name, &key, NULL);
    return key && key->unit ? key->unit : "";
}

typedef struct amount {
    char text[48];
} amount;

/* With enough digits to tell it from the other number. */
static amount amount_of(double value, double other, const char *unit)
{
    amount own = {"-"};
    const int digits = fabs(value - other) < 1e-3 * fabs(value) ? 8 : 4;
    if (!isnan(value))
        snprintf(own.text, sizeof own.text, "%.*g%s%s", digits, value, *unit ? " " : "", unit);
    return own;
}

static uint64_t name_of_row(const hepcl_table *hits, uint32_t row)
{
    return ((const uint64_t *)hepcl_table_find(hits, "row_name")->data)[row];
}

static void print_hits(const char *before, const hepcl_table *hits, const uint32_t *rows,
                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf("%s%" PRIu64, i ? "," : before, name_of_row(hits, rows[i]));
}

static void print_track(const explain_report *own, const hepcl_table *hits, uint64_t event,
                        const true_particle *particle, const verdict *outcome)
{
    printf("Event %" PRIu64, event);
    if (particle) printf(", particle %" PRIu64, particle->id);
    if (particle && particle->is_listed)
        printf(" (pT %.3g GeV, eta %.2f)", particle->pt, particle->eta);
    const objections *why = &outcome->why;
    if (why->raised) printf(": lost to %s", own->cuts[first_objection(why)].name);
    else fputs(": found", stdout);
    print_hits(why->raised ? ". Nearest to a seed: hits " : ", as the seed of hits ", hits,
               outcome->hits.rows, outcome->hits.count);
    putchar('\n');
    for (int i = 0; i < MOST_CUTS; i++) {
        if (!(why->raised >> i & 1)) continue;
        const objection *each = &why->at[i];
        printf("  %s: %s", own->cuts[i].name, own->cuts[i].quantity);
        if (!isnan(each->value))
            printf(": %s", amount_of(each->value, each->limit, unit_of(own, i)).text);
        if (!isnan(each->limit))
            printf(", limit %s", amount_of(each->limit, each->value, unit_of(own, i)).text);
        print_hits(each->hits.count > 1 ? "; hits " : "; hit ", hits, each->hits.rows,
                   each->hits.count);
        putchar('\n');
    }
}

/* Null if memory runs out, here and below. */
static json_t *json_of_hits(const hepcl_table *hits, const uint32_t *rows, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        append_or_drop(&list, json_integer((json_int_t)name_of_row(hits, rows[i])));
    return list;
}

/* As text, since many readers of JSON round numbers of 64 bits. */
static json_t *json_of_id(uint64_t id)
{
    return json_sprintf("%" PRIu64, id);
}

static json_t *json_of_track(const explain_report *own, const hepcl_table *hits, uint64_t event,
                             const true_particle *particle, const verdict *outcome)
{
    json_t *list = json_array();
    for (int i = 0; i < MOST_CUTS; i++) {
        const objection *each = &outcome->why.at[i];
        if (outcome->why.raised >> i & 1)
            append_or_drop(&list, json_pack("{ss ss ss so? so? so}", "cut", own->cuts[i].name,
                                            "quantity", own->cuts[i].quantity, "unit",
                                            unit_of(own, i), "value", json_real(each->value),
                                            "limit", json_real(each->limit), "hits",
                                            json_of_hits(hits, each->hits.rows, each->hits.count)));
    }
    const bool is_listed = particle && particle->is_listed;
    return json_pack("{sI so? so? so? sb so so}", "event", (json_int_t)event, "particle",
                     particle ? json_of_id(particle->id) : NULL, "pt",
                     is_listed ? json_real(particle->pt) : NULL, "eta",
                     is_listed ? json_real(particle->eta) : NULL, "found", !outcome->why.raised,
                     "hits", json_of_hits(hits, outcome->hits.rows, outcome->hits.count),
                     "objections", list);
}

hepcl_status report_track(explain_report *own, const hepcl_table *hits, uint64_t event,
                          const true_particle *particle, const verdict *outcome, hepcl_error *err)
{
    const objections *why = &outcome->why;
    if (!own->tracks++) own->described = json_array();
    if (!own->wants_json && !own->ranks) print_track(own, hits, event, particle, outcome);
    if (own->wants_json && (why->raised || !own->ranks))
        append_or_drop(&own->described, json_of_track(own, hits, event, particle, outcome));
    if (!why->raised) return HEPCL_OK;
    loss *grown = realloc(own->losses, (own->loss_count + 1) * sizeof *grown);
    if (!grown) return FAIL_MEMORY();
    own->losses = grown;
    const objection *first = &why->at[first_objection(why)];
    grown[own->loss_count++] = (loss){event,
                                      particle ? particle->id : 0,
                                      first->value,
                                      first->limit,
                                      fmax(excess_of(first), 0),
                                      first_objection(why),
                                      !(why->raised & (why->raised - 1))};
    return HEPCL_OK;
}

typedef struct ranked_cut {
    size_t lost, alone;
    const loss *median;
} ranked_cut;

static int by_cut_and_excess(const void *left, const void *right)
{
    const loss *a = left, *b = right;
    if (a->cut != b->cut) return a->cut - b->cut;
    if (a->excess != b->excess) return a->excess < b->excess ? -1 : 1;
    if (a->event != b->event) return a->event < b->event ? -1 : 1;
    return (a->particle > b->particle) - (a->particle < b->particle);
}

static int most_lost_first(const void *left, const void *right)
{
    const ranked_cut *a = left, *b = right;
    if (a->lost != b->lost) return a->lost > b->lost ? -1 : 1;
    return a->median->cut - b->median->cut;
}

/* Returns the number of cuts that lose any. */
static size_t rank_cuts(explain_report *own, ranked_cut *out)
{
    if (!own->loss_count) return 0;
    qsort(own->losses, own->loss_count, sizeof *own->losses, by_cut_and_excess);
    size_t count = 0;
    for (const loss *first = own->losses, *end = first + own->loss_count; first < end;
         first += out[count++].lost) {
        out[count] = (ranked_cut){0};
        for (const loss *each = first; each < end && each->cut == first->cut;
             each++, out[count].lost++)
            out[count].alone += each->is_alone;
        out[count].median = first + (out[count].lost - 1) / 2;
    }
    qsort(out, count, sizeof *out, most_lost_first);
    return count;
}

static void print_ranking(const explain_report *own, const ranked_cut *ranked, size_t count)
{
    const uint64_t found = own->tracks - own->loss_count;
    printf("%" PRIu64 " particle%s: %" PRIu64 " found", own->tracks, plural(own->tracks), found);
    if (own->tracks) printf(" (%.2f %%)", 100.0 * (double)found / (double)own->tracks);
    printf(", %zu lost\n", own->loss_count);
    int width = 3;
    for (size_t i = 0; i < count; i++)
        width = (int)fmax(width, (double)strlen(own->cuts[ranked[i].median->cut].name));
    if (count)
        printf("\n  lost  alone  %-*s  %-14s %-14s its event and particle\n", width, "cut", "limit",
               "median");
    for (const ranked_cut *each = ranked; each < ranked + count; each++) {
        const loss *median = each->median;
        const char *unit = unit_of(own, median->cut);
        printf("%6zu %6zu  %-*s  %-14s %-14s %" PRIu64 ", %" PRIu64 "\n%17s(%s)\n", each->lost,
               each->alone, width, own->cuts[median->cut].name,
               amount_of(median->limit, median->value, unit).text,
               amount_of(median->value, median->limit, unit).text, median->event, median->particle,
               "", own->cuts[median->cut].quantity);
    }
}

hepcl_status report_finish(explain_report *own, hepcl_error *err)
{
    ranked_cut ranked[MOST_CUTS];
    const size_t count = rank_cuts(own, ranked);
    end_progress();
    if (!own->wants_json) {
        if (own->ranks) print_ranking(own, ranked, count);
        return HEPCL_OK;
    }
    json_t *list = json_array();
    for (const ranked_cut *each = ranked; each < ranked + count; each++) {
        const cut *which = &own->cuts[each->median->cut];
        append_or_drop(&list,
                       json_pack("{ss ss ss sI sI so? so?}", "cut", which->name, "quantity",
                                 which->quantity, "unit", unit_of(own, each->median->cut), "lost",
                                 (json_int_t)each->lost, "alone", (json_int_t)each->alone, "median",
                                 json_real(each->median->value), "limit",
                                 json_real(each->median->limit)));
    }
    return write_json(json_pack("{sI sI so so}", "particles", (json_int_t)own->tracks, "found",
                                (json_int_t)(own->tracks - own->loss_count), "cuts", list, "tracks",
                                own->tracks ? json_incref(own->described) : json_array()),
                      JSON_INDENT(2) | JSON_REAL_PRECISION(9), "-", err);
}

void report_free(explain_report *own)
{
    free(own->losses);
    json_decref(own->described);
}
