/* The buffers and launches of one attempt. Counts stay on the device, so the grids are sized by the
   input and the capacities. */
#include "algorithms/gbts/geometry.h"
#include "algorithms/gbts/seeder.h"
#include "base/tuning.h"
#include "model/job_arrays.h"

#include <math.h>

/* Eight items for each candidate must stay countable in 32 bits. */
#define LARGEST_CAPACITY (UINT32_C(1) << 29)

_Static_assert(offsetof(gbts_layout, at[ARRAYS]) == sizeof(gbts_layout),
               "Mesa takes no argument with padding at its end");

typedef struct gbts_attempt {
    hepcl_pass *pass;
    const gbts_seeder *seeder;
    const hepcl_bound_table *input;
    const hepcl_buffer *geometry;
    job_buffers buffers;
    gbts_layout layout;
    uint32_t launches;
    bool wants_graph, has_a_core_an_event;
} gbts_attempt;

static hepcl_status find_geometry(gbts_attempt *attempt, hepcl_error *err)
{
    hepcl_payload *tables[GBTS_TABLES];
    for (size_t record = 0; record < GBTS_TABLES; record++) {
        hepcl_payload *given = hepcl_pass_payloads(attempt->pass)[record];
        tables[record] = payload_rows(given) ? given : attempt->seeder->preset_tables[record];
        if (!tables[record] && record != CLUSTER_WIDTHS)
            return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                              "gbts needs conditions with the record %s, or the preset trackml",
                              gbts_records[record].name);
    }
    geometry_keys keys = attempt->seeder->geometry;
    if (attempt->wants_graph) keys.least_chain = 0;
    const hepcl_recipe recipe = {.name = "bins and bin pairs",
                                 .inputs = tables,
                                 .input_count = GBTS_TABLES,
                                 .parameters = &keys,
                                 .parameter_bytes = sizeof keys};
    hepcl_payload *geometry = hepcl_pass_derive(attempt->pass, gbts_make_geometry, &recipe);
    if (geometry) attempt->layout.sizes = *VALUES_OF(gbts_sizes, geometry, "sizes");
    attempt->geometry = hepcl_pass_upload(attempt->pass, geometry);
    return HEPCL_OK;
}

/* The first guesses suit TrackML at pile-up 200. */
static hepcl_status choose_capacities(gbts_attempt *attempt, hepcl_error *err)
{
    gbts_layout *layout = &attempt->layout;
    const double guess =
        fmin(6.0 * layout->rows / layout->events + 4096, attempt->seeder->most_first_edges);
    const uint64_t edges = (uint64_t)guess;
    layout->edges = hepcl_pass_capacity(
        attempt->pass, NEED_EDGES,
        attempt->wants_graph || !attempt->seeder->geometry.least_chain ? edges : edges / 2);
    layout->links = hepcl_pass_capacity(attempt->pass, NEED_LINKS, edges / 4);
    layout->slots = hepcl_pass_capacity(attempt->pass, NEED_SLOTS, edges / 16);
    layout->candidates = hepcl_pass_capacity(attempt->pass, NEED_CANDIDATES, edges / 24);
    layout->seeds = hepcl_pass_capacity(attempt->pass, NEED_SEEDS, edges / 100 * layout->events);
    layout->levels = hepcl_pass_capacity(attempt->pass, NEED_LEVELS, 8);
    if (layout->levels > layout->sizes.longest_chain) layout->levels = layout->sizes.longest_chain;
    if (layout->edges < LARGEST_CAPACITY && layout->links < LARGEST_CAPACITY &&
        layout->slots < LARGEST_CAPACITY && layout->candidates < LARGEST_CAPACITY)
        return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                      "an event is past the limit of %u edges, links or candidates",
                      LARGEST_CAPACITY);
}

static hepcl_status allocate(gbts_attempt *attempt, hepcl_error *err)
{
    gbts_layout *layout = &attempt->layout;
    const uint64_t rows = layout->rows, events = layout->events, bins = layout->sizes.bins;
    const uint64_t padded = rows + NODE_PADDING, edges = events * layout->edges,
                   word = sizeof(uint32_t);
    layout->graph_stride = attempt->wants_graph ? layout->rows / 4 * 4 + 4 : 0;
    const uint64_t bytes[ARRAYS] = {
        [AT_STATES] = events * sizeof(event_state),
        [AT_CELLS] = events * bins * CELL_STRIDE * word,
        [AT_BUCKETS] = events * QUALITY_BUCKETS * 2 * word,
        [AT_RUN_SEEDS] = events * BUCKET_RUNS * word,
        [AT_OWNERS] = rows * word,
        [AT_FIRST_TIES] = events * layout->candidates * word,
        [AT_OPEN_GATES] = (rows / 32 + 2 * events) * word,
        [AT_GRAPH_STARTS] = 2 * word * layout->graph_stride,
        [AT_STAGED] = 4 * word * rows,
        [AT_NODES] = 4 * word * padded,
        [AT_TAU_RANGES] = attempt->seeder->cuts.uses_widths ? 2 * word * padded : 0,
        [AT_POINTS] = 4 * word * rows,
        [AT_ROWS] = word * rows,
        [AT_OUTGOING] = 2 * word * rows,
        [AT_EXTENTS] = 2 * word * events * bins,
        [AT_TASKS] = layout->sizes.passes * (rows / LEAST_TASK_NODES + events * (bins + 1)) *
                     sizeof(edge_task),
        [AT_ENDS] = 2 * word * edges,
        [AT_SLOPES] = word * (edges + NODE_PADDING),
        [AT_EDGE_STATES] = 2 * word * edges,
        [AT_LINKS] = events * layout->links * sizeof(gbts_link),
        [AT_CONTINUED] = attempt->seeder->gpu_shape ? events * layout->links * word : 0,
        [AT_BRANCHES] = events * layout->links * sizeof(gbts_branch),
        [AT_HEADS] = events * layout->slots * layout->levels * word,
        [AT_CANDIDATES] = events * layout->candidates * sizeof(gbts_candidate),
        [AT_SEEDS] = events * layout->candidates * 2 * word};
    return allocate_arrays(attempt->pass, bytes, ARRAYS, ZEROED_ARRAYS, ARRAY_ALIGNMENT, layout->at,
                           &attempt->buffers, err);
}

/* The groups that an event gets for about `count` pieces of work: enough for each item to take
 * `per_item` of them, unless the device holds fewer. */
static size_t groups_for(const gbts_attempt *attempt, uint64_t count, uint64_t per_item)
{
    const gbts_seeder *seeder = attempt->seeder;
    if (attempt->has_a_core_an_event) return 1;
    const uint64_t most =
        (seeder->gpu_shape ? 2 : 1) * seeder->resident_groups / attempt->layout.events;
    const uint64_t wanted = count / (per_item * (seeder->gpu_shape ? seeder->group_size : 256));
    return (wanted < most ? wanted : most) + 1;
}

/* Launches a stage with the JOB_PARAMETERS of job.cl, and then `count` more arguments. */
static void launch(gbts_attempt *attempt, gbts_stage stage, size_t groups,
                   const hepcl_argument *more, size_t count)
{
    enum { SHARED = 9 };
    hepcl_argument arguments[SHARED + 3] = {HEPCL_VALUE(attempt->seeder->cuts),
                                            HEPCL_VALUE(attempt->layout),
                                            HEPCL_TABLE(attempt->input),
                                            HEPCL_BUFFER(attempt->geometry),
                                            HEPCL_BUFFER(attempt->buffers.zeroed),
                                            HEPCL_BUFFER(attempt->buffers.scratch),
                                            HEPCL_BUFFER(hepcl_pass_report(attempt->pass)),
                                            HEPCL_VALUE(attempt->launches)};
    for (size_t i = 0; i < count; i++) arguments[SHARED + i] = more[i];
    hepcl_pass_launch(attempt->pass, attempt->seeder->kernels[stage], groups,
                      attempt->layout.events, arguments, SHARED + count);
    attempt->launches++;
}

#define LAUNCH(stage, groups, ...)                                \
    do {                                                          \
        const hepcl_argument more[] = {__VA_ARGS__};              \
        launch(attempt, stage, groups, more, HEPCL_LENGTH(more)); \
    } while (0)

static void build_graph(gbts_attempt *attempt)
{
    const gbts_layout *layout = &attempt->layout;
    const uint64_t rows = layout->rows / layout->events;
    const bool gpu_shape = attempt->seeder->gpu_shape,
               has_large_teams = gpu_shape && layout->events == 1;
    launch(attempt, STAGE_HITS, groups_for(attempt, rows, 1), NULL, 0);
    launch(attempt, PLACE_NODES, attempt->has_a_core_an_event ? 1 : layout->sizes.bins, NULL, 0);
    for (uint32_t pass = 0; pass < layout->sizes.passes; pass++) {
        LAUNCH(MAKE_EDGES, groups_for(attempt, (pass ? 3 : 8) * rows, 1), HEPCL_VALUE(pass));
        LAUNCH(MAKE_LINKS, groups_for(attempt, layout->edges, pass && !has_large_teams ? 6 : 1),
               HEPCL_VALUE(pass));
    }
    /* A GPU's items wait for each other, so none should have a second edge to settle. There are
     * seldom more such edges than half the room for links. */
    const size_t all_at_once = layout->links / 2 / attempt->seeder->group_size + 1;
    launch(attempt, FIND_LEVELS, gpu_shape ? all_at_once : groups_for(attempt, layout->links, 1),
           NULL, 0);
}

static void find_seeds(gbts_attempt *attempt)
{
    const gbts_layout *layout = &attempt->layout;
    const gbts_cuts *cuts = &attempt->seeder->cuts;
    const gbts_seeder *seeder = attempt->seeder;
    /* Without masks the rounds are independent. */
    const bool at_once = isinf(cuts->most_unmasking) || seeder->groups_may_wait;
    size_t groups = groups_for(attempt, 8 * (uint64_t)layout->slots, 1);
    if (seeder->gpu_shape && groups > layout->event_groups) groups = layout->event_groups;
    for (uint32_t round = layout->levels, last = 0; round >= cuts->least_level; round = last - 1) {
        last = at_once ? cuts->least_level : round;
        LAUNCH(FOLLOW_PATHS, groups, HEPCL_VALUE(round), HEPCL_VALUE(last));
    }
    launch(attempt, DROP_CLONES, groups_for(attempt, layout->candidates, 2), NULL, 0);
}

static void order_graph(gbts_attempt *attempt)
{
    const gbts_layout *layout = &attempt->layout;
    launch(attempt, COUNT_GRAPH, groups_for(attempt, layout->edges, 2), NULL, 0);
    const uint32_t first =
        layout->at[AT_GRAPH_STARTS] * (uint32_t)(ARRAY_ALIGNMENT / sizeof(uint32_t));
    hepcl_pass_scan(attempt->pass, attempt->buffers.zeroed, first, layout->graph_stride);
    hepcl_pass_scan(attempt->pass, attempt->buffers.zeroed, first + layout->graph_stride,
                    layout->graph_stride);
}

hepcl_status gbts_enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    gbts_attempt begun = {.pass = pass, .seeder = state, .input = hepcl_pass_input(pass, 0)};
    gbts_attempt *attempt = &begun;
    gbts_layout *layout = &attempt->layout;
    const double budget = attempt->seeder->work_factor * (double)hepcl_pass_max_work(pass);
    *layout = (gbts_layout){.most_work = (uint64_t)fmin(budget, 0x1p63),
                            .rows = attempt->input->rows,
                            .events = attempt->input->events};
    attempt->has_a_core_an_event =
        !attempt->seeder->gpu_shape &&
        has_an_event_a_core(pass, layout->events, attempt->seeder->compute_units);
    attempt->wants_graph = hepcl_pass_wants(pass, OUT_EDGES) || hepcl_pass_wants(pass, OUT_LINKS);
    /* A job that leaves the device partly idle is fastest with short tasks, and since all its
     * groups run at once, it pays for them to wait for each other. A job that fills the device gets
     * longer tasks and less patience. */
    const bool fills_device =
        layout->rows > attempt->seeder->resident_groups * attempt->seeder->group_size / 2;
    layout->task_windows = attempt->seeder->task_windows * (fills_device ? 4 : 1);
    layout->most_looks = fills_device ? 8 : 24;
    /* The larger kernels take so many registers that a GPU holds half the usual number of groups.
     */
    layout->event_groups = (uint32_t)(attempt->seeder->resident_groups / 2 / layout->events + 1);
    HEPCL_TRY(find_geometry(attempt, err));
    HEPCL_TRY(choose_capacities(attempt, err));
    /* A link joins two edges, so the linked edges are at most twice as many as the links. */
    const uint64_t links = (uint64_t)layout->links * layout->events;
    const hepcl_bound_table *outputs[] = {
        [OUT_SEEDS] = hepcl_pass_output(pass, OUT_SEEDS, layout->seeds),
        [OUT_EDGES] = hepcl_pass_output(pass, OUT_EDGES, (uint32_t)(2 * links)),
        [OUT_LINKS] = hepcl_pass_output(pass, OUT_LINKS, (uint32_t)links)};
    const uint32_t wants_seeds = hepcl_pass_wants(pass, OUT_SEEDS);
    HEPCL_TRY(allocate(attempt, err));
    if (attempt->wants_graph && (links > INT32_MAX || layout->at[AT_GRAPH_STARTS] > 1U << 25))
        return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                          "the graph of so large a batch cannot be handed back");

    build_graph(attempt);
    if (wants_seeds) find_seeds(attempt);
    if (attempt->wants_graph) order_graph(attempt);
    LAUNCH(WRITE_SEEDS,
           groups_for(attempt, layout->candidates, attempt->seeder->gpu_shape ? 2 : 4) + 1,
           HEPCL_TABLE(outputs[OUT_SEEDS]), HEPCL_VALUE(wants_seeds));
    for (uint32_t which = OUT_EDGES; which <= OUT_LINKS; which++)
        if (outputs[which]->buffer)
            LAUNCH(WRITE_GRAPH, groups_for(attempt, layout->edges, 2), HEPCL_TABLE(outputs[which]),
                   HEPCL_VALUE(which));
    return HEPCL_OK;
}
