/* Tries every three hits of a track, and for those that pass their own cuts repeats the middle's
 * search. */
#include "algorithms/triplet/reference/triplet.h"
#include "base/checks.h"
#include "validation/inquiry.h"

#include <hepcl/algorithm.h>
#include <hepcl/triplet.h>

#include <stdlib.h>
#include <string.h>

static const cut cuts[] = {TRIPLET_CUTS(CUT_ENTRY)};
_Static_assert((int)TRIPLET_CUT_COUNT <= (int)MOST_CUTS, "each cut has its bit");

static hepcl_status make_model(const inquiry *own, triplet_model *m, hepcl_error *err)
{
    space_point *points = calloc(own->rows + 1, sizeof *points);
    if (!points) return FAIL_HOST_MEMORY(err);
    const hepcl_table_spec *spec = hepcl_triplet()->inputs;
    for (size_t i = 0; i < spec->column_count; i++) {
        const hepcl_column *column = hepcl_table_find(own->event->hits, spec->columns[i].name);
        for (size_t row = 0; column && row < own->rows; row++)
            memcpy((char *)&points[row] + i * sizeof(float), (const float *)column->data + row,
                   sizeof(float));
    }
    const hepcl_status status =
        triplet_model_make(own->settings, points, own->is_left_out, own->rows, m, err);
    free(points);
    return status;
}

static void test_own_cuts(const triplet_model *m, verdict *out)
{
    point *bottom = &m->points[out->hits.rows[0]], *middle = &m->points[out->hits.rows[1]],
          *top = &m->points[out->hits.rows[2]];
    objections *why = &out->why;
    for (size_t i = 0; i < 3; i++) is_in_grid(m, &m->points[out->hits.rows[i]], why);
    if (middle->kept) may_be_middle(m, middle, why);
    doublet below, above;
    make_doublet(m, middle, bottom, false, &below, why);
    if (middle->kept && bottom->kept) are_neighbours(m, middle, bottom, false, why);
    make_doublet(m, middle, top, true, &above, why);
    if (middle->kept && top->kept) are_neighbours(m, middle, top, true, why);
    classify_pair(m, middle, &(candidate){.bottom = &below, .top = &above, .why = why});
}

/* As they are when the search reaches this middle. */
static void restore_weights(const triplet_model *m, const hepcl_table *seeds, const point *middle)
{
    const uint32_t *members[] = {COLUMN_OF(seeds, uint32_t, "bottom"),
                                 COLUMN_OF(seeds, uint32_t, "middle"),
                                 COLUMN_OF(seeds, uint32_t, "top")};
    const float *weights = COLUMN_OF(seeds, float, "quality");
    for (size_t row = 0; row < m->count; row++) m->points[row].best_weight = -INFINITY;
    for (size_t i = 0; i < hepcl_table_rows(seeds); i++) {
        if (compare_middles(&m->points[members[1][i]], middle) >= 0) continue;
        for (size_t k = 0; k < 3; k++) {
            point *member = &m->points[members[k][i]];
            member->best_weight = fmaxf(member->best_weight, weights[i]);
        }
    }
}

static hepcl_status test_against_rivals(const inquiry *own, const triplet_model *m, verdict *out,
                                        hepcl_error *err)
{
    const uint32_t *rows = out->hits.rows;
    middle_search search = {.middle = &m->points[rows[1]],
                            .watched_bottom = &m->points[rows[0]],
                            .watched_top = &m->points[rows[2]],
                            .why = &out->why};
    if (m->seedConfirmation != 0) restore_weights(m, own->seeds, search.middle);
    const hepcl_status status = seed_middle(m, &search, err);
    middle_search_free(&search);
    holds(&out->why, TRIPLET_ROUNDING, out->why.raised, NAN, NAN);
    return status;
}

static hepcl_status explain_track(const inquiry *own, const triplet_model *m, track *lost,
                                  hepcl_error *err)
{
    const uint32_t *rows = lost->rows, *end = rows + lost->count;
    while (rows < end && own->is_left_out[*rows]) rows++;
    holds(&lost->outcome.why, TRIPLET_HITS, end - rows >= 3, (double)(end - rows), 3);
    for (const uint32_t *bottom = rows; bottom < end; bottom++)
        for (const uint32_t *middle = bottom + 1; middle < end; middle++)
            for (const uint32_t *top = middle + 1; top < end; top++) {
                verdict tried = {.hits = {{*bottom, *middle, *top}, 3}};
                test_own_cuts(m, &tried);
                if (!tried.why.raised) HEPCL_TRY(test_against_rivals(own, m, &tried, err));
                offer_verdict(lost, &tried);
            }
    return HEPCL_OK;
}

static hepcl_status explain(const explained_event *event, hepcl_error *err)
{
    inquiry own;
    triplet_model m = {0};
    hepcl_status status = inquiry_open(event, NULL, 0, &own, err);
    if (status == HEPCL_OK) status = make_model(&own, &m, err);
    for (size_t i = 0; status == HEPCL_OK && i < event->track_count; i++)
        if (is_undecided(&event->tracks[i]))
            status = explain_track(&own, &m, &event->tracks[i], err);
    free(m.points);
    inquiry_close(&own);
    return status;
}

const explainer triplet_explainer = {explain, cuts};
