/* The cuts that something fails, each with its worst value. */
#ifndef HEPCL_PLAIN_OBJECTIONS_H
#define HEPCL_PLAIN_OBJECTIONS_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_CUTS = 56 };

/* An algorithm lists its cuts in the order of its cut flow. Where the name is a key's, the value is
   in that key's unit, and setting the key just beyond it passes the cut. */
typedef struct cut {
    const char *name, *quantity;
} cut;

typedef struct concerned_hits {
    uint32_t rows[3];
    uint32_t count;
} concerned_hits;

typedef struct objection {
    double value, limit; /* NaN where there is none */
    concerned_hits hits;
} objection;

typedef struct objections {
    uint64_t raised; /* a bit for each cut */
    objection at[MOST_CUTS];
    concerned_hits present; /* what the next objection is about */
} objections;

static inline double excess_of(const objection *own)
{
    return fabs(own->value - own->limit);
}

/* In all these functions, `list` may be null. */
static inline void turn_to(objections *list, concerned_hits hits)
{
    if (list) list->present = hits;
}

static inline void raise_objection(objections *list, int which, objection added)
{
    if (!list) return;
    if (!(list->raised >> which & 1) || excess_of(&added) > excess_of(&list->at[which]))
        list->at[which] = added;
    list->raised |= UINT64_C(1) << which;
}

/* Returns `passes`. */
static inline bool holds(objections *list, int which, bool passes, double value, double limit)
{
    if (!passes && list) raise_objection(list, which, (objection){value, limit, list->present});
    return passes;
}

/* For a cut on the least value, and the cut on the largest that follows it in the list. */
static inline bool holds_within(objections *list, int least, float value, float low, float high)
{
    return holds(list, least, value >= low, value, low) &&
           holds(list, least + 1, value <= high, value, high);
}

/* MOST_CUTS if there is none. */
static inline int first_objection(const objections *list)
{
    return list->raised ? __builtin_ctzll(list->raised) : MOST_CUTS;
}

#endif
