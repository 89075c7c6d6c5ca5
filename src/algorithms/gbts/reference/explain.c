/* Works backwards: runs without the removal of clones, and then without masks, show which tracks
   those two lose. The graph and the cuts explain the rest. */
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
    plain_point *points;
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

static hepcl_status make_model(gbts_inquiry *own, hepcl_error *err)
{
    const inquiry *asked = &own->asked;
    const hepcl_table *hits = asked->event->hits;
    hepcl_conditions *conditions = asked->event->options.conditions;
    const uint64_t key = asked->event->options.key;
    HEPCL_TRY(table_in_use(asked->event, "layers", &own->layers, err));
    HEPCL_TRY(table_in_use(asked->event, "connections", &own->connections, err));
    hepcl_conditions_find(conditions, "clusterWidths", key, &own->widths, NULL);
    own->points = calloc(asked->rows + 1, sizeof *own->points);
    if (!own->points) return FAIL_HOST_MEMORY(err);
    for (size_t row = 0; row < asked->rows; row++)
        own->points[row] = (plain_point){
            COLUMN_OF(hits, float, "x")[row],           COLUMN_OF(hits, float, "y")[row],
            COLUMN_OF(hits, float, "z")[row],           optional_at(hits, "cluster_width", row),
            optional_at(hits, "local_position_y", row), COLUMN_OF(hits, uint16_t, "volume_id")[row],
            COLUMN_OF(hits, uint16_t, "layer_id")[row]};
    own->model = (gbts_model){.settings = asked->settings,
                              .layer_table = hepcl_payload_table(own->layers),
                              .connections = hepcl_payload_table(own->connections),
                              .widths = own->widths ? hepcl_payload_table(own->widths) : NULL};
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the caller frees the points */
    return gbts_model_fill(&own->model, own->points, asked->is_left_out, asked->rows, err);
}

/* Each call keeps the changes of those before. */
static hepcl_status run_looser(gbts_inquiry *own, const char *key, double value, hepcl_table **out,
                               hepcl_error *err)
{
    const hepcl_job_options *options = &own->asked.event->options;
    if (!own->looser)
        HEPCL_TRY(hepcl_conditions_settings(options->conditions, options->key, own->asked.settings,
                                            &own->looser, err));
    HEPCL_TRY(hepcl_settings_set(own->looser, key, value, err));
    return inquiry_rerun(&own->asked, own->looser, out, err);
}

/* The candidates come best first, and each takes the hits that are still free. */
static hepcl_status blame_clone_removal(gbts_inquiry *own, hepcl_error *err)
{
    HEPCL_TRY(run_looser(own, "hitShareThreshold", 1, &own->candidates, err));
    own->is_taken = calloc(own->asked.rows + 1, sizeof *own->is_taken);
    if (!own->is_taken) return FAIL_HOST_MEMORY(err);
    const row_key seed_hits = hits_of_seeds(&own->asked, own->candidates);
    for (size_t row = 0; row < hepcl_table_rows(own->candidates); row++) {
        verdict clone = {.hits = seed_at(&seed_hits, row)};
        double lost = 0;
        for (size_t i = 0; i < clone.hits.count; i++) {
            lost += own->is_taken[clone.hits.rows[i]];
            own->is_taken[clone.hits.rows[i]] = true;
        }
        const size_t owner = matched_track(&own->asked, &clone.hits);
        holds(&clone.why, GBTS_SHARED, false, lost / (double)clone.hits.count,
              own->model.hitShareThreshold);
        if (owner != NONE) offer_verdict(&own->asked.event->tracks[owner], &clone);
    }
    return HEPCL_OK;
}

static hepcl_status blame_masks(gbts_inquiry *own, hepcl_error *err)
{
    HEPCL_TRY(run_looser(own, "edgeMaskMinEta", 99, &own->unmasked, err));
    const row_key seed_hits = hits_of_seeds(&own->asked, own->unmasked);
    for (size_t row = 0; row < hepcl_table_rows(own->unmasked); row++) {
        verdict masked = {.hits = seed_at(&seed_hits, row)};
        const size_t owner = matched_track(&own->asked, &masked.hits);
        if (owner == NONE) continue;
        const uint32_t *head = &masked.hits.rows[masked.hits.count - 2];
        plain_edge edge;
        make_edge(&own->model, head[0], head[1], &edge, NULL);
        holds(&masked.why, GBTS_MASKED, false, fabs(log(edge.slope)), own->model.edgeMaskMinEta);
        offer_verdict(&own->asked.event->tracks[owner], &masked);
    }
    return HEPCL_OK;
}

static hepcl_status blame_graph(gbts_inquiry *own, hepcl_error *err)
{
    HEPCL_TRY(hepcl_job_result(own->asked.job, "edges", &own->edges, err));
    HEPCL_TRY(hepcl_job_result(own->asked.job, "links", &own->links, err));
    const linked_graph graph = {COLUMN_OF(own->edges, uint32_t, "inner"),
                                COLUMN_OF(own->edges, uint32_t, "outer"),
                                COLUMN_OF(own->links, uint32_t, "outer_edge"),
                                COLUMN_OF(own->links, uint32_t, "inner_edge"),
                                COLUMN_OF(own->edges, uint8_t, "level"),
                                hepcl_table_rows(own->edges),
                                hepcl_table_rows(own->links)};
    const explained_event *event = own->asked.event;
    for (track *each = event->tracks; each < event->tracks + event->track_count; each++) {
        hit_chain linked = {0};
        if (is_undecided(each))
            HEPCL_TRY(explain_by_chains(&own->model, &graph, each, &linked, err));
        if (linked.count) explain_by_paths(&own->asked, &own->model, &graph, each, &linked);
    }
    return HEPCL_OK;
}

static hepcl_status explain(const explained_event *event, hepcl_error *err)
{
    static const hepcl_output outputs[] = {{.name = "seeds"}, {.name = "edges"}, {.name = "links"}};
    gbts_inquiry own = {0};
    hepcl_status status = inquiry_open(event, outputs, HEPCL_LENGTH(outputs), &own.asked, err);
    if (status == HEPCL_OK) status = make_model(&own, err);
    if (status == HEPCL_OK) status = blame_clone_removal(&own, err);
    if (status == HEPCL_OK) status = blame_masks(&own, err);
    if (status == HEPCL_OK) status = blame_graph(&own, err);
    hepcl_table *const tables[] = {own.edges, own.links, own.candidates, own.unmasked};
    for (size_t i = 0; i < HEPCL_LENGTH(tables); i++) hepcl_table_release(tables[i]);
    hepcl_payload_release(own.layers);
    hepcl_payload_release(own.connections);
    hepcl_payload_release(own.widths);
    hepcl_settings_release(own.looser);
    gbts_model_free(&own.model);
    free(own.points);
    free(own.is_taken);
    inquiry_close(&own.asked);
    return status;
}

const explainer gbts_explainer = {explain, cuts};
