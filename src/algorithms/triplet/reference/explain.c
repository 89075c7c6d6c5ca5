/* Explains a lost track by trying every three of its hits. For those that pass the cuts on the
   three alone, it repeats the middle's search, to see which rivals displace them. */
#include "algorithms/triplet/reference/triplet.h"
#include "base/checks.h"
#include "validation/inquiry.h"

#include <hepcl/algorithm.h>
#include <hepcl/triplet.h>

#include <stdlib.h>
#include <string.h>

static const cut cuts[] = {TRIPLET_CUTS(CUT_ENTRY)};
_Static_assert((int)TRIPLET_CUT_COUNT <= (int)MOST_CUTS, "each cut has its bit");

/* Hits that seedingLayers does not list count as bad ones. */
static void leave_out_other_layers(const inquiry *asked)
{
    size_t count = 0;
    const double *pairs = hepcl_settings_get_list(asked->settings, "seedingLayers", &count);
    for (size_t row = 0; count && row < asked->rows; row++) {
        const uint16_t volume = COLUMN_OF(asked->event->hits, uint16_t, "volume_id")[row],
                       layer = COLUMN_OF(asked->event->hits, uint16_t, "layer_id")[row];
        bool is_listed = false;
        for (size_t i = 0; i < count; i += 2)
            is_listed |= pairs[i] == volume && pairs[i + 1] == layer;
        asked->is_left_out[row] |= !is_listed;
    }
}

/* They are the job's only further input, if it has one. The caller frees the list. */
static hepcl_status list_vertices(const hepcl_job_options *options, vertex_list *out,
                                  hepcl_error *err)
{
    if (!options->input_count) return HEPCL_OK;
    const hepcl_table *table = options->inputs->table;
    const hepcl_column *variances = hepcl_table_find(table, "var_z");
    *out = (vertex_list){calloc(hepcl_table_rows(table) + 1, sizeof *out->at),
                         hepcl_table_rows(table)};
    if (!out->at) return FAIL_HOST_MEMORY(err);
    for (size_t row = 0; row < out->count; row++)
        out->at[row] = (known_vertex){COLUMN_OF(table, float, "z")[row],
                                      variances ? ((const float *)variances->data)[row] : 0};
    return HEPCL_OK;
}

static hepcl_status make_model(const inquiry *asked, triplet_model *model, hepcl_error *err)
{
    space_point *points = calloc(asked->rows + 1, sizeof *points);
    if (!points) return FAIL_HOST_MEMORY(err);
    const hepcl_table_spec *spec = hepcl_triplet()->inputs;
    for (size_t row = 0; row < asked->rows; row++) {
        points[row].var_r = (float)hepcl_settings_get(asked->settings, "defaultVarR");
        points[row].var_z = (float)hepcl_settings_get(asked->settings, "defaultVarZ");
        points[row].var_t = (float)hepcl_settings_get(asked->settings, "defaultVarT");
    }
    leave_out_other_layers(asked);
    for (size_t i = 0; i < sizeof *points / sizeof(float); i++) {
        const hepcl_column *column = hepcl_table_find(asked->event->hits, spec->columns[i].name);
        for (size_t row = 0; column && row < asked->rows; row++)
            memcpy((char *)&points[row] + i * sizeof(float), (const float *)column->data + row,
                   sizeof(float));
    }
    const hepcl_status status =
        triplet_model_make(asked->settings, points, asked->is_left_out, asked->rows, model, err);
    free(points);
    return status == HEPCL_OK ? list_vertices(&asked->event->options, &model->vertices, err)
                              : status;
}

static void test_alone(const triplet_model *model, verdict *out)
{
    point *bottom = &model->points[out->hits.rows[0]], *middle = &model->points[out->hits.rows[1]],
          *top = &model->points[out->hits.rows[2]];
    objections *why = &out->why;
    for (size_t i = 0; i < 3; i++) is_in_grid(model, &model->points[out->hits.rows[i]], why);
    if (middle->kept) may_be_middle(model, middle, why);
    doublet below, above;
    make_doublet(model, middle, bottom, false, &below, why);
    if (middle->kept && bottom->kept) are_neighbours(model, middle, bottom, false, why);
    make_doublet(model, middle, top, true, &above, why);
    if (middle->kept && top->kept) are_neighbours(model, middle, top, true, why);
    classify_pair(model, middle, &(candidate){.bottom = &below, .top = &above, .why = why});
}

/* Sets each point's best weight to what it is when the seeder's search reaches this middle. */
static void restore_weights(const triplet_model *model, const hepcl_table *seeds,
                            const point *middle)
{
    const uint32_t *members[] = {COLUMN_OF(seeds, uint32_t, "bottom"),
                                 COLUMN_OF(seeds, uint32_t, "middle"),
                                 COLUMN_OF(seeds, uint32_t, "top")};
    const float *weights = COLUMN_OF(seeds, float, "quality");
    for (size_t row = 0; row < model->count; row++) model->points[row].best_weight = -INFINITY;
    for (size_t i = 0; i < hepcl_table_rows(seeds); i++) {
        if (compare_middles(&model->points[members[1][i]], middle) >= 0) continue;
        for (size_t k = 0; k < 3; k++) {
            point *member = &model->points[members[k][i]];
            member->best_weight = fmaxf(member->best_weight, weights[i]);
        }
    }
}

static hepcl_status test_against_rivals(const inquiry *asked, const triplet_model *model,
                                        verdict *out, hepcl_error *err)
{
    const uint32_t *rows = out->hits.rows;
    middle_search search = {.middle = &model->points[rows[1]],
                            .watched_bottom = &model->points[rows[0]],
                            .watched_top = &model->points[rows[2]],
                            .why = &out->why};
    if (model->seedConfirmation != 0) restore_weights(model, asked->seeds, search.middle);
    const hepcl_status status = seed_middle(model, &search, err);
    middle_search_free(&search);
    holds(&out->why, TRIPLET_ROUNDING, out->why.raised, NAN, NAN);
    return status;
}

static hepcl_status explain_track(const inquiry *asked, const triplet_model *model, track *lost,
                                  hepcl_error *err)
{
    uint32_t rows[MOST_TRACK_HITS], *end = rows;
    for (size_t i = 0; i < lost->count; i++)
        if (!asked->is_left_out[lost->rows[i]]) *end++ = lost->rows[i];
    holds(&lost->outcome.why, TRIPLET_HITS, end - rows >= 3, (double)(end - rows), 3);
    for (const uint32_t *bottom = rows; bottom < end; bottom++)
        for (const uint32_t *middle = bottom + 1; middle < end; middle++)
            for (const uint32_t *top = middle + 1; top < end; top++) {
                verdict tried = {.hits = {{*bottom, *middle, *top}, 3}};
                test_alone(model, &tried);
                if (!tried.why.raised) HEPCL_TRY(test_against_rivals(asked, model, &tried, err));
                offer_verdict(lost, &tried);
            }
    return HEPCL_OK;
}

static hepcl_status explain(const explained_event *event, hepcl_error *err)
{
    inquiry asked;
    triplet_model model = {0};
    hepcl_status status = inquiry_open(event, NULL, 0, &asked, err);
    if (status == HEPCL_OK) status = make_model(&asked, &model, err);
    for (size_t i = 0; status == HEPCL_OK && i < event->track_count; i++)
        if (is_undecided(&event->tracks[i]))
            status = explain_track(&asked, &model, &event->tracks[i], err);
    free(model.points);
    free(model.vertices.at);
    inquiry_close(&asked);
    return status;
}

const explainer triplet_explainer = {explain, cuts};
