/* Walks through the counters of a score in a fixed order. */
#include "validation/score_tally.h"

#include <string.h>

typedef struct counter_walk {
    const uint64_t *source; /* if not null, the score's counters are set from it */
    uint64_t *target;       /* if not null, they are written to it */
    size_t count;
} counter_walk;

/* `members` is a uint64_t, or an array or struct of nothing else. */
static void visit(counter_walk *walk, void *members, size_t bytes)
{
    if (walk->source) memcpy(members, walk->source + walk->count, bytes);
    if (walk->target) memcpy(walk->target + walk->count, members, bytes);
    walk->count += bytes / sizeof(uint64_t);
}

#define VISIT(members) visit(walk, &(members), sizeof(members))

static void visit_table(counter_walk *walk, score_table *table, const score_bins *bins)
{
    VISIT(table->total);
    VISIT(table->by_class);
    visit(walk, table->by_pt, bins->pt.count * sizeof *table->by_pt);
    visit(walk, table->by_eta, bins->eta.count * sizeof *table->by_eta);
}

/* What only leads to a warning is left out, since each part has given its warnings. */
static void visit_score(counter_walk *walk, score_sheet *score)
{
    VISIT(score->events);
    if (!score->is_of_tracks) {
        visit_table(walk, &score->table, &score->bins);
        return;
    }
    track_sheet *sheet = &score->tracks;
    visit_table(walk, &sheet->on_layers.table, &score->bins);
    visit_table(walk, &sheet->with_many_hits.table, &score->bins);
    VISIT(sheet->event_score);
    VISIT(sheet->trackml_score);
    VISIT(sheet->field);
    VISIT(sheet->unjudged);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the walk writes to the counters */
size_t score_get_counters(score_sheet *score, uint64_t *counters)
{
    counter_walk walk = {.target = counters};
    visit_score(&walk, score);
    return walk.count;
}

void score_set_counters(score_sheet *score, const uint64_t *counters)
{
    visit_score(&(counter_walk){.source = counters}, score);
}
