/* Ranks an algorithm's cuts by the particles that they lose. */
#ifndef HEPCL_VALIDATION_CUT_RANKING_H
#define HEPCL_VALIDATION_CUT_RANKING_H

#include "validation/objections.h"

#include <hepcl/status.h>

/* A lost particle, with the first cut that objects to it. */
typedef struct loss {
    uint64_t event, particle;
    double value, limit, excess;
    int cut;
    bool is_alone; /* no other cut objects */
} loss;

/* It starts as zeros. The caller frees `losses`. */
typedef struct loss_list {
    uint64_t tracks; /* found or lost */
    loss *losses;
    size_t count, capacity;
} loss_list;

hepcl_status note_verdict(loss_list *list, uint64_t event, uint64_t particle, const objections *why,
                          hepcl_error *err);

typedef struct ranked_cut {
    size_t lost, alone;
    const loss *median; /* of its losses, by how far they miss the limit; it points into the list */
} ranked_cut;

/* Gives the cuts that lose any particle, the worst first, and returns their number. */
size_t rank_cuts(loss_list *list, ranked_cut out[MOST_CUTS]);

#endif
