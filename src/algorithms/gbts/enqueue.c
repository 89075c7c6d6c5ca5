/* The buffers and launches of one attempt. Counts stay on the device, so the grids are sized by the
   input and the capacities. */
#include "algorithms/gbts/geometry.h"
#include "algorithms/gbts/seeder.h"
#include "base/tuning.h"

#include <math.h>

/* Eight items for each candidate must stay countable in 32 bits. */
#define LARGEST_CAPACITY (UINT32_C(1) << 29)

typedef struct attempt {
    hepcl_pass *pass;
    const gbts_seeder *seeder;
    const hepcl_bound_table *input;
    const hepcl_buffer *geometry, *zeroed, *scratch;
    gbts_layout layout;
    uint32_t launches;
    bool wants_graph, has_own_cores;
} attempt;

static hepcl_status find_geometry(attempt *own, hepcl_error *err)
{
    hepcl_payload *tables[GBTS_TABLES];
    for (size_t record = 0; record < GBTS_TABLES; record++) {
        hepcl_payload *given = hepcl_pass_payloads(own->pass)[record];
        tables[record] = gbts_rows(given) ? given : own->seeder->preset_tables[record];
        if (!tables[record] && record != CLUSTER_WIDTHS)
            return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                              "gbts needs conditions with the record %s, or the preset trackml",
                              gbts_records[record].name);
    }
    geometry_keys keys = own->seeder->geometry;
    if (own->wants_graph) keys.least_chain = 0;
    const hepcl_recipe recipe = {.name = "bins and bin pairs",
                                 .inputs = tables,
                                 .input_count = GBTS_TABLES,
                                 .parameters = &keys,
                                 .parameter_bytes = sizeof keys};
    hepcl_payload *geometry = hepcl_pass_derive(own->pass, gbts_make_geometry, &recipe);
    if (geometry) own->layout.sizes = *VALUES_OF(gbts_sizes, geometry, "sizes");
    own->geometry = hepcl_pass_upload(own->pass, geometry);
    return HEPCL_OK;
}

/* The first guesses suit TrackML at pile-up 200. */
static hepcl_status choose_capacities(attempt *own, hepcl_error *err)
{
    gbts_layout *layout = &own->layout;
    const double guess =
        fmin(6.0 * layout->rows / layout->events + 4096, own->seeder->most_first_edges);
    const uint64_t edges = (uint64_t)guess;
    layout->edges = hepcl_pass_capacity(
        own->pass, NEED_EDGES,
        own->wants_graph || !own->seeder->geometry.least_chain ? edges : edges / 2);
    layout->links = hepcl_pass_capacity(own->pass, NEED_LINKS, edges / 4);
    layout->heads = hepcl_pass_capacity(own->pass, NEED_HEADS, edges / 24);
    layout->seeds = hepcl_pass_capacity(own->pass, NEED_SEEDS, edges / 100 * layout->events);
    layout->levels = hepcl_pass_capacity(own->pass, NEED_LEVELS, 8);
    if (layout->levels > layout->sizes.longest_chain) layout->levels = layout->sizes.longest_chain;
    if (layout->edges < LARGEST_CAPACITY && layout->links < LARGEST_CAPACITY &&
        layout->heads < LARGEST_CAPACITY)
        return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                      "an event is past the limit of %u edges, links or candidates",
                      LARGEST_CAPACITY);
}

static hepcl_status allocate(attempt *own, hepcl_error *err)
{
    gbts_layout *layout = &own->layout;
    const uint64_t rows = layout->rows, events = layout->events, bins = layout->sizes.bins;
    const uint64_t padded = rows + NODE_PADDING, edges = events * layout->edges,
                   word = sizeof(uint32_t);
    layout->graph_stride = own->wants_graph ? layout->rows / 4 * 4 + 4 : 0;
    const uint64_t bytes[ARRAYS] = {
        [AT_STATES] = events * sizeof(event_state),
        [AT_CELLS] = events * bins * CELL_STRIDE * word,
        [AT_BUCKETS] = events * QUALITY_BUCKETS * 2 * word,
        [AT_RUN_SEEDS] = events * BUCKET_RUNS * word,
        [AT_OWNERS] = rows * word,
        [AT_FIRST_TWINS] = events * layout->heads * word,
        [AT_OPEN_GATES] = (rows / 32 + 2 * events) * word,
        [AT_GRAPH_STARTS] = 2 * word * layout->graph_stride,
        [AT_STAGED] = 4 * word * rows,
        [AT_NODES] = 4 * word * padded,
        [AT_TAU_RANGES] = own->seeder->cuts.uses_widths ? 2 * word * padded : 0,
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
        [AT_BRANCHES] = events * layout->links * sizeof(gbts_branch),
        [AT_HEADS] = events * layout->heads * layout->levels * word,
        [AT_CANDIDATES] = events * layout->heads * sizeof(gbts_candidate),
        [AT_SEEDS] = events * layout->heads * 2 * word};
    uint64_t units[2] = {0};
    for (size_t array = 0; array < ARRAYS; array++) {
        uint64_t *used = &units[array >= ZEROED_ARRAYS];
        layout->at[array] = (uint32_t)*used;
        *used += (bytes[array] + ARRAY_ALIGNMENT - 1) / ARRAY_ALIGNMENT;
        if (*used > UINT32_MAX)
            return HEPCL_FAIL(err, HEPCL_E_MEMORY,
                              "out of device memory: the job needs more than 512 GiB");
    }
    own->scratch = hepcl_pass_scratch(own->pass, units[1] * ARRAY_ALIGNMENT);
    own->zeroed = hepcl_pass_zeroed(own->pass, units[0] * ARRAY_ALIGNMENT);
    return HEPCL_OK;
}

/* For each event, to take about so many things, `each` to an item if the device has room. */
static size_t groups_for(const attempt *own, uint64_t things, uint64_t each)
{
    const gbts_seeder *seeder = own->seeder;
    if (own->has_own_cores) return 1;
    const uint64_t most =
        (seeder->gpu_shape ? 2 : 1) * seeder->resident_groups / own->layout.events;
    const uint64_t wanted = things / (each * (seeder->gpu_shape ? seeder->group_size : 256));
    return (wanted < most ? wanted : most) + 1;
}

static void launch(attempt *own, gbts_stage stage, size_t groups, const hepcl_argument *more,
                   size_t count)
{
    enum { SHARED = 9 };
    hepcl_argument arguments[SHARED + 3] = {HEPCL_VALUE(own->seeder->cuts),
                                            HEPCL_VALUE(own->layout),
                                            HEPCL_TABLE(own->input),
                                            HEPCL_BUFFER(own->geometry),
                                            HEPCL_BUFFER(own->zeroed),
                                            HEPCL_BUFFER(own->scratch),
                                            HEPCL_BUFFER(hepcl_pass_report(own->pass)),
                                            HEPCL_VALUE(own->launches)};
    for (size_t i = 0; i < count; i++) arguments[SHARED + i] = more[i];
    hepcl_pass_launch(own->pass, own->seeder->kernels[stage], groups, own->layout.events, arguments,
                      SHARED + count);
    own->launches++;
}

#define LAUNCH(stage, groups, ...)                            \
    do {                                                      \
        const hepcl_argument more[] = {__VA_ARGS__};          \
        launch(own, stage, groups, more, HEPCL_LENGTH(more)); \
    } while (0)

static void build_graph(attempt *own)
{
    const gbts_layout *layout = &own->layout;
    const uint64_t rows = layout->rows / layout->events;
    launch(own, STAGE_HITS, groups_for(own, rows, 1), NULL, 0);
    launch(own, PLACE_NODES, own->has_own_cores ? 1 : layout->sizes.bins, NULL, 0);
    for (uint32_t pass = 0; pass < layout->sizes.passes; pass++) {
        LAUNCH(MAKE_EDGES, groups_for(own, (pass ? 3 : 8) * rows, 1), HEPCL_VALUE(pass));
        LAUNCH(MAKE_LINKS, groups_for(own, layout->edges, pass ? 6 : 1), HEPCL_VALUE(pass));
    }
    launch(own, FIND_LEVELS, groups_for(own, layout->links, 1), NULL, 0);
}

static void find_seeds(attempt *own)
{
    const gbts_layout *layout = &own->layout;
    const gbts_cuts *cuts = &own->seeder->cuts;
    const gbts_seeder *seeder = own->seeder;
    /* Without masks the rounds are independent. */
    const bool at_once = isinf(cuts->most_unmasking) || seeder->groups_may_wait;
    /* On a GPU, no more than it holds: their local memory lets in half the usual number. */
    const size_t resident = seeder->resident_groups / 2 / layout->events + 1;
    size_t groups = groups_for(own, 8 * (uint64_t)layout->heads, 1);
    if (seeder->gpu_shape && groups > resident) groups = resident;
    for (uint32_t round = layout->levels, last = 0; round >= cuts->least_level; round = last - 1) {
        last = at_once ? cuts->least_level : round;
        LAUNCH(FOLLOW_PATHS, groups, HEPCL_VALUE(round), HEPCL_VALUE(last));
    }
    launch(own, DROP_CLONES, groups_for(own, layout->heads, 2), NULL, 0);
}

static void order_graph(attempt *own)
{
    const gbts_layout *layout = &own->layout;
    launch(own, COUNT_GRAPH, groups_for(own, layout->edges, 2), NULL, 0);
    const uint32_t first =
        layout->at[AT_GRAPH_STARTS] * (uint32_t)(ARRAY_ALIGNMENT / sizeof(uint32_t));
    hepcl_pass_scan(own->pass, own->zeroed, first, layout->graph_stride);
    hepcl_pass_scan(own->pass, own->zeroed, first + layout->graph_stride, layout->graph_stride);
}

hepcl_status gbts_enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    attempt begun = {.pass = pass, .seeder = state, .input = hepcl_pass_input(pass, 0)},
            *own = &begun;
    gbts_layout *layout = &own->layout;
    *layout = (gbts_layout){.most_work = hepcl_pass_max_work(pass),
                            .rows = own->input->rows,
                            .events = own->input->events};
    own->has_own_cores = !own->seeder->gpu_shape &&
                         has_an_event_a_core(pass, layout->events, own->seeder->compute_units);
    own->wants_graph = hepcl_pass_wants(pass, OUT_EDGES) || hepcl_pass_wants(pass, OUT_LINKS);
    /* One event wants short tasks and has all its groups running at once. Many want neither. */
    const bool fills_device =
        layout->rows > own->seeder->resident_groups * own->seeder->group_size / 2;
    layout->task_windows = own->seeder->task_windows * (fills_device ? 4 : 1);
    layout->most_looks = fills_device ? 8 : 24;
    HEPCL_TRY(find_geometry(own, err));
    HEPCL_TRY(choose_capacities(own, err));
    /* A link joins two edges. */
    const uint64_t links = (uint64_t)layout->links * layout->events;
    const hepcl_bound_table *outputs[] = {
        [OUT_SEEDS] = hepcl_pass_output(pass, OUT_SEEDS, layout->seeds),
        [OUT_EDGES] = hepcl_pass_output(pass, OUT_EDGES, (uint32_t)(2 * links)),
        [OUT_LINKS] = hepcl_pass_output(pass, OUT_LINKS, (uint32_t)links)};
    const uint32_t wants_seeds = hepcl_pass_wants(pass, OUT_SEEDS);
    HEPCL_TRY(allocate(own, err));
    if (own->wants_graph && (links > INT32_MAX || layout->at[AT_GRAPH_STARTS] > 1U << 25))
        return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                          "the graph of so large a batch cannot be handed back");

    build_graph(own);
    if (wants_seeds) find_seeds(own);
    if (own->wants_graph) order_graph(own);
    LAUNCH(WRITE_SEEDS, groups_for(own, layout->heads, own->seeder->gpu_shape ? 2 : 4) + 1,
           HEPCL_TABLE(outputs[OUT_SEEDS]), HEPCL_VALUE(wants_seeds));
    for (uint32_t which = OUT_EDGES; which <= OUT_LINKS; which++)
        if (outputs[which]->buffer)
            LAUNCH(WRITE_GRAPH, groups_for(own, layout->edges, 2), HEPCL_TABLE(outputs[which]),
                   HEPCL_VALUE(which));
    return HEPCL_OK;
}
