/* Searches the middles in Acts' order, and works out the track parameters of their seeds. */
#include "reference/triplet.h"

#include "base/array.h"

void seed_list_add(seed_list *list, seed added)
{
    if (ARRAY_RESERVE(list->at, list->capacity, list->count + 1, NULL) != HEPCL_OK) abort();
    list->at[list->count++] = added;
}

static seed seed_of(const triplet_model *model, const point *middle, const candidate *pair)
{
    const point *b = pair->bottom->other, *t = pair->top->other;
    const double x1 = (double)middle->x - b->x, y1 = (double)middle->y - b->y;
    const double x2 = (double)t->x - b->x, y2 = (double)t->y - b->y;
    const double cross = x1 * y2 - y1 * x2, along = (x2 - x1) * x2 + (y2 - y1) * y2;
    const double cot = ((double)t->z - b->z) / hypot(x2, y2);
    const double lengths = hypot(x1, y1) * hypot(x2, y2) * hypot(x2 - x1, y2 - y1);
    return (seed){b->row,
                  middle->row,
                  t->row,
                  pair->weight,
                  z_origin(middle, pair),
                  remainder(atan2(y1, x1) - atan(cross / along), 2 * M_PI),
                  atan2(1, cot),
                  -2 * cross / (lengths * model->field * hypot(1, cot))};
}

static int in_loop_order(const void *left, const void *right)
{
    return compare_middles(left, right);
}

seed_list reference_triplet(const hepcl_settings *settings, const space_point *points, size_t count,
                            vertex_list vertices)
{
    triplet_model model;
    if (triplet_model_make(settings, points, NULL, count, &model, NULL) != HEPCL_OK) abort();
    model.vertices = vertices;
    qsort(model.points, count, sizeof *model.points, in_loop_order);
    seed_list seeds = {0};
    for (point *middle = model.points; middle < model.points + count; middle++) {
        if (middle->z_order < 0) continue;
        middle_search search = {.middle = middle};
        if (seed_middle(&model, &search, NULL) != HEPCL_OK) abort();
        for (size_t i = 0; i < search.candidates.count; i++)
            seed_list_add(&seeds, seed_of(&model, middle, &search.candidates.at[i]));
        middle_search_free(&search);
    }
    free(model.points);
    return seeds;
}
