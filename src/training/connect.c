/* Chooses the connections of a surveyed detector. */
#include "training/survey.h"

#include <stdlib.h>

typedef struct selection {
    uint64_t steps[MOST_SURVEYED][MOST_SURVEYED]; /* 0 if the pair is not kept */
    bool leads_to[MOST_SURVEYED][MOST_SURVEYED];  /* by the connections accepted so far */
} selection;

static void keep(selection *chosen, size_t inner, size_t outer, uint64_t steps)
{
    if (inner != NO_LAYER && outer != NO_LAYER && steps > chosen->steps[inner][outer])
        chosen->steps[inner][outer] = steps;
}

static void select_pairs(const survey *from, double threshold, selection *chosen)
{
    for (size_t inner = 0; inner < from->layer_count; inner++) {
        uint64_t all = 0;
        for (size_t outer = 0; outer < from->layer_count; outer++) all += from->steps[inner][outer];
        for (size_t outer = 0; outer < from->layer_count; outer++) {
            const uint64_t steps = from->steps[inner][outer];
            if (!steps || (double)steps / (double)all < threshold) continue;
            keep(chosen, inner, outer, steps);
            keep(chosen, from->layers[inner].mirror, from->layers[outer].mirror, steps);
        }
    }
}

static int compare_use(const void *left, const void *right)
{
    const trained_connection *a = left, *b = right;
    if (a->steps != b->steps) return a->steps > b->steps ? -1 : 1;
    if (a->inner != b->inner) return a->inner < b->inner ? -1 : 1;
    return (a->outer > b->outer) - (a->outer < b->outer);
}

/* Keeps leads_to closed under chaining, so that one look-up tells whether a connection loops. */
static void accept_unless_cyclic(selection *chosen, size_t layers, trained_connection *next)
{
    next->closes_cycle = chosen->leads_to[next->outer][next->inner];
    if (next->closes_cycle || chosen->leads_to[next->inner][next->outer]) return;
    for (size_t from = 0; from < layers; from++) {
        if (from != next->inner && !chosen->leads_to[from][next->inner]) continue;
        chosen->leads_to[from][next->outer] = true;
        for (size_t to = 0; to < layers; to++)
            chosen->leads_to[from][to] |= chosen->leads_to[next->outer][to];
    }
}

hepcl_status connect_layers(const survey *detector, double threshold, trained_connection **out,
                            size_t *count, hepcl_error *err)
{
    const size_t layers = detector->layer_count;
    selection *chosen = calloc(1, sizeof *chosen);
    *out = chosen ? calloc(layers * layers + 1, sizeof **out) : NULL;
    *count = 0;
    if (*out) {
        select_pairs(detector, threshold, chosen);
        for (size_t inner = 0; inner < layers; inner++)
            for (size_t outer = 0; outer < layers; outer++)
                if (chosen->steps[inner][outer])
                    (*out)[(*count)++] =
                        (trained_connection){inner, outer, chosen->steps[inner][outer], false};
        qsort(*out, *count, sizeof **out, compare_use);
        for (size_t i = 0; i < *count; i++) accept_unless_cyclic(chosen, layers, &(*out)[i]);
    }
    free(chosen);
    return *out ? HEPCL_OK : HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of host memory");
}
