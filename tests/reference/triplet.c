#include "reference/triplet.h"

#include <stdlib.h>

void seed_list_add(seed_list *list, seed added)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 64;
        seed *grown = realloc(list->at, list->capacity * sizeof *grown);
        if (!grown) abort();
        list->at = grown;
    }
    list->at[list->count++] = added;
}

static seed seed_of(const triplet_model *m, const point *middle, const candidate *own)
{
    const point *b = own->bottom->other, *t = own->top->other;
    const double x1 = (double)middle->x - b->x, y1 = (double)middle->y - b->y;
    const double x2 = (double)t->x - b->x, y2 = (double)t->y - b->y;
    const double cross = x1 * y2 - y1 * x2, along = (x2 - x1) * x2 + (y2 - y1) * y2;
    const double cot = ((double)t->z - b->z) / hypot(x2, y2);
    const double lengths = hypot(x1, y1) * hypot(x2, y2) * hypot(x2 - x1, y2 - y1);
    return (seed){b->row,
                  middle->row,
                  t->row,
                  own->weight,
                  z_origin(middle, own),
                  remainder(atan2(y1, x1) - atan(cross / along), 2 * M_PI),
                  atan2(1, cot),
                  -2 * cross / (lengths * m->field * hypot(1, cot))};
}

static int in_loop_order(const void *left, const void *right)
{
    return compare_middles(left, right);
}

seed_list reference_triplet(const hepcl_settings *settings, const space_point *points, size_t count)
{
    triplet_model m;
    if (triplet_model_make(settings, points, NULL, count, &m, NULL) != HEPCL_OK) abort();
    qsort(m.points, count, sizeof *m.points, in_loop_order);
    seed_list seeds = {0};
    for (point *middle = m.points; middle < m.points + count; middle++) {
        if (middle->z_order < 0) continue;
        middle_search search = {.middle = middle};
        if (seed_middle(&m, &search, NULL) != HEPCL_OK) abort();
        for (size_t i = 0; i < search.candidates.count; i++)
            seed_list_add(&seeds, seed_of(&m, middle, &search.candidates.at[i]));
        middle_search_free(&search);
    }
    free(m.points);
    return seeds;
}
