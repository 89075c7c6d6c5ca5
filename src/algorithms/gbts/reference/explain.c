/* Explains lost tracks from the seeder's last step backwards. A run without the removal of clones,
   and one without masks too, show which tracks those two steps lose. The device's graph and the
   serial cuts explain the rest. */
#include "algorithms/gbts/reference/explain.h"

#include "base/checks.h"

#include <hepcl/gbts.h>

#include <stdlib.h>

static const cut cuts[] = {GBTS_CUTS(CUT_ENTRY)};
_Static_assert((int)GBTS_CUT_COUNT <= (int)MOST_CUTS, "each cut has its bit");

typedef struct gbts_inquiry {
    inquiry asked;
    gbts_model model;
    hepcl_payload *layers, *connections, *widths;
    hepcl_settings *looser;
    hepcl_table *edges, *links, *candidates, *unmasked;
    reference_point *points;
    bool *is_taken; /* by row */
} gbts_inquiry;

static float optional_at(const hepcl_table *hits, const char *name, size_t row)
{
    return hepcl_table_find(hits, name) ? COLUMN_OF(hits, float, name)[row] : 0;
}

/* The job has succeeded, so where the conditions lack a table, it has used that of TrackML. */
static hepcl_status table_in_use(const explained_event *event, const char *record,
                                 hepcl_payload **out, hepcl_error *err)
{
    hepcl_conditions_find(event->options.conditions, record, event->options.key, out, NULL);
    if (*out && hepcl_table_rows(hepcl_payload_table(*out))) return HEPCL_OK;
    hepcl_payload_release(*out);
    return hepcl_gbts_trackml_payload(record, out, err);
}

static hepcl_status make_model(gbts_inquiry *state, hepcl_error *err)
{
    const inquiry *asked = &state->asked;
    const hepcl_table *hits = asked->event->hits;
    hepcl_conditions *conditions = asked->event->options.conditions;
    const uint64_t key = asked->event->options.key;
    HEPCL_TRY(table_in_use(asked->event, "layers", &state->layers, err));
    HEPCL_TRY(table_in_use(asked->event, "connections", &state->connections, err));
    hepcl_conditions_find(conditions, "clusterWidths", key, &state->widths, NULL);
    state->points = calloc(asked->rows + 1, sizeof *state->points);
    if (!state->points) return FAIL_HOST_MEMORY(err);
    for (size_t row = 0; row < asked->rows; row++)
        state->points[row] = (reference_point){
            COLUMN_OF(hits, float, "x")[row],           COLUMN_OF(hits, float, "y")[row],
            COLUMN_OF(hits, float, "z")[row],           optional_at(hits, "cluster_width", row),
            optional_at(hits, "local_position_y", row), COLUMN_OF(hits, uint16_t, "volume_id")[row],
            COLUMN_OF(hits, uint16_t, "layer_id")[row]};
    state->model =
        (gbts_model){.settings = asked->settings,
                     .layer_table = hepcl_payload_table(state->layers),
                     .connections = hepcl_payload_table(state->connections),
                     .widths = state->widths ? hepcl_payload_table(state->widths) : NULL};
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the caller frees the points */
    return gbts_model_fill(&state->model, state->points, asked->is_left_out, asked->rows, err);
}

/* Runs the seeder with one more key loosened. The keys of earlier calls stay loose. */
static hepcl_status run_looser(gbts_inquiry *state, const char *key, double value,
                               hepcl_table **out, hepcl_error *err)
{
    const hepcl_job_options *options = &state->asked.event->options;
    if (!state->looser)
        HEPCL_TRY(hepcl_conditions_settings(options->conditions, options->key,
                                            state->asked.settings, &state->looser, err));
    HEPCL_TRY(hepcl_settings_set(state->looser, key, value, err));
    return inquiry_rerun(&state->asked, state->looser, out, err);
}

/* The candidates come best first, and each takes the hits that are still free. */
static hepcl_status blame_clone_removal(gbts_inquiry *state, hepcl_error *err)
{
    HEPCL_TRY(run_looser(state, "hitShareThreshold", 1, &state->candidates, err));
    state->is_taken = calloc(state->asked.rows + 1, sizeof *state->is_taken);
    if (!state->is_taken) return FAIL_HOST_MEMORY(err);
    const row_key seed_hits = hits_of_seeds(&state->asked, state->candidates);
    for (size_t row = 0; row < hepcl_table_rows(state->candidates); row++) {
        verdict clone = {.hits = seed_at(&seed_hits, row)};
        double lost = 0;
        for (size_t i = 0; i < clone.hits.count; i++) {
            lost += state->is_taken[clone.hits.rows[i]];
            state->is_taken[clone.hits.rows[i]] = true;
        }
        const size_t owner = matched_track(&state->asked, &clone.hits);
        holds(&clone.why, GBTS_SHARED, false, lost / (double)clone.hits.count,
              state->model.hitShareThreshold);
        if (owner != NONE) offer_verdict(&state->asked.event->tracks[owner], &clone);
    }
    return HEPCL_OK;
}

static hepcl_status blame_masks(gbts_inquiry *state, hepcl_error *err)
{
    HEPCL_TRY(run_looser(state, "edgeMaskMinEta", 99, &state->unmasked, err));
    const row_key seed_hits = hits_of_seeds(&state->asked, state->unmasked);
    for (size_t row = 0; row < hepcl_table_rows(state->unmasked); row++) {
        verdict masked = {.hits = seed_at(&seed_hits, row)};
        const size_t owner = matched_track(&state->asked, &masked.hits);
        if (owner == NONE) continue;
        const uint32_t *head = &masked.hits.rows[masked.hits.count - 2];
        reference_edge edge;
        make_edge(&state->model, head[0], head[1], &edge, NULL);
        holds(&masked.why, GBTS_MASKED, false, fabs(log(edge.slope)), state->model.edgeMaskMinEta);
        offer_verdict(&state->asked.event->tracks[owner], &masked);
    }
    return HEPCL_OK;
}

static hepcl_status blame_graph(gbts_inquiry *state, hepcl_error *err)
{
    HEPCL_TRY(hepcl_job_result(state->asked.job, "edges", &state->edges, err));
    HEPCL_TRY(hepcl_job_result(state->asked.job, "links", &state->links, err));
    const linked_graph graph = {COLUMN_OF(state->edges, uint32_t, "inner"),
                                COLUMN_OF(state->edges, uint32_t, "outer"),
                                COLUMN_OF(state->links, uint32_t, "outer_edge"),
                                COLUMN_OF(state->links, uint32_t, "inner_edge"),
                                COLUMN_OF(state->edges, uint8_t, "level"),
                                hepcl_table_rows(state->edges),
                                hepcl_table_rows(state->links)};
    const explained_event *event = state->asked.event;
    for (track *lost = event->tracks; lost < event->tracks + event->track_count; lost++) {
        hit_chain linked = {0};
        if (is_undecided(lost))
            HEPCL_TRY(explain_by_chains(&state->model, &graph, lost, &linked, err));
        if (linked.count) explain_by_paths(&state->asked, &state->model, &graph, lost, &linked);
    }
    return HEPCL_OK;
}

static hepcl_status explain(const explained_event *event, hepcl_error *err)
{
    static const hepcl_output outputs[] = {{.name = "seeds"}, {.name = "edges"}, {.name = "links"}};
    gbts_inquiry state = {0};
    hepcl_status status = inquiry_open(event, outputs, HEPCL_LENGTH(outputs), &state.asked, err);
    if (status == HEPCL_OK) status = make_model(&state, err);
    if (status == HEPCL_OK) status = blame_clone_removal(&state, err);
    if (status == HEPCL_OK) status = blame_masks(&state, err);
    if (status == HEPCL_OK) status = blame_graph(&state, err);
    hepcl_table *const tables[] = {state.edges, state.links, state.candidates, state.unmasked};
    for (size_t i = 0; i < HEPCL_LENGTH(tables); i++) hepcl_table_release(tables[i]);
    hepcl_payload_release(state.layers);
    hepcl_payload_release(state.connections);
    hepcl_payload_release(state.widths);
    hepcl_settings_release(state.looser);
    gbts_model_free(&state.model);
    free(state.points);
    free(state.is_taken);
    inquiry_close(&state.asked);
    return status;
}

const explainer gbts_explainer = {explain, cuts};
