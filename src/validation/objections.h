/* A list of the cuts that a candidate fails, each with its worst value. The serial references test
   their cuts through it, so the code that decides also gives the reasons. */
#ifndef HEPCL_VALIDATION_OBJECTIONS_H
#define HEPCL_VALIDATION_OBJECTIONS_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_CUTS = 56 };

/* An algorithm lists its cuts in the order of their blame. Where the name is a key's, the value is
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

static inline double excess_of(const objection *failed)
{
    return fabs(failed->value - failed->limit);
}

/* Names the hits that the following objections are about. Here and below, the list is null for a
   caller that wants no reasons. */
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

/* Objects with cut number `which` unless it passes. Returns `passes`. */
static inline bool holds(objections *list, int which, bool passes, double value, double limit)
{
    if (!passes && list) raise_objection(list, which, (objection){value, limit, list->present});
    return passes;
}

/* Tests a lower limit, which is cut number `least`, and an upper one, which is the next cut. */
static inline bool holds_within(objections *list, int least, float value, float low, float high)
{
    return holds(list, least, value >= low, value, low) &&
           holds(list, least + 1, value <= high, value, high);
}

/* The number of the earliest cut that objects; MOST_CUTS if none does. */
static inline int first_objection(const objections *list)
{
    return list->raised ? __builtin_ctzll(list->raised) : MOST_CUTS;
}

#endif
