/* Collects the lost particles, and groups them by the first cut that objects to each. */
#include "validation/cut_ranking.h"

#include "base/array.h"

hepcl_status note_verdict(loss_list *list, uint64_t event, uint64_t particle, const objections *why,
                          hepcl_error *err)
{
    list->tracks++;
    if (!why->raised) return HEPCL_OK;
    HEPCL_TRY(ARRAY_RESERVE(list->losses, list->capacity, list->count + 1, err));
    const objection *first = &why->at[first_objection(why)];
    list->losses[list->count++] = (loss){.event = event,
                                         .particle = particle,
                                         .value = first->value,
                                         .limit = first->limit,
                                         .excess = fmax(excess_of(first), 0),
                                         .cut = first_objection(why),
                                         .is_alone = __builtin_popcountll(why->raised) == 1};
    return HEPCL_OK;
}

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

size_t rank_cuts(loss_list *list, ranked_cut out[MOST_CUTS])
{
    if (!list->count) return 0;
    qsort(list->losses, list->count, sizeof *list->losses, by_cut_and_excess);
    size_t count = 0;
    for (const loss *first = list->losses, *end = first + list->count; first < end;
         first += out[count++].lost) {
        out[count] = (ranked_cut){0};
        for (const loss *next = first; next < end && next->cut == first->cut;
             next++, out[count].lost++)
            out[count].alone += next->is_alone;
        out[count].median = first + (out[count].lost - 1) / 2;
    }
    qsort(out, count, sizeof *out, most_lost_first);
    return count;
}
