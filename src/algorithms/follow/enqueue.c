/* The buffers and launches of one attempt. Counts stay on the device, so the grids are sized by the
   inputs' upper bounds. */
#include "algorithms/follow/follower.h"

#include "base/tuning.h"
#include "model/job_arrays.h"
#include "model/payloads.h"

typedef struct follow_attempt {
    hepcl_pass *pass;
    const follower *follower;
    const hepcl_bound_table *hits, *seeds, *earlier;
    const hepcl_buffer *detector;
    job_buffers buffers;
    follow_cuts cuts;
    follow_layout layout;
    bool has_a_core_an_event;
} follow_attempt;

static hepcl_status find_detector(follow_attempt *attempt, hepcl_error *err)
{
    hepcl_payload *tables[FOLLOW_TABLES];
    HEPCL_TRY(follow_choose_tables(hepcl_pass_payloads(attempt->pass),
                                   attempt->follower->preset_tables, tables, err));
    attempt->cuts = attempt->follower->cuts;
    if (tables[FIELD_MAP] == attempt->follower->preset_tables[FIELD_MAP]) {
        attempt->cuts.field_centre_x = trackml_field_centre[0];
        attempt->cuts.field_centre_y = trackml_field_centre[1];
    }
    const hepcl_recipe recipe = {
        .name = "layers, modules and field", .inputs = tables, .input_count = FOLLOW_TABLES};
    hepcl_payload *detector = hepcl_pass_derive(attempt->pass, follow_make_detector, &recipe);
    if (detector) attempt->layout.detector = *VALUES_OF(detector_sizes, detector, "sizes");
    attempt->detector = hepcl_pass_upload(attempt->pass, detector);
    return HEPCL_OK;
}

static hepcl_status measure_seeds(follow_attempt *attempt, hepcl_error *err)
{
    follow_layout *layout = &attempt->layout;
    const uint32_t *widths = attempt->seeds->widths;
    layout->seed_width = widths[SEED_HITS];
    const bool has_triples = widths[SEED_BOTTOM] && widths[SEED_MIDDLE] && widths[SEED_TOP];
    if (!layout->seed_width && !has_triples && attempt->seeds->rows)
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "seeds need the column hits, or else bottom, middle and top");
    /* A seeder's bound on its rows can be far above the truth, and a seed takes much room here. */
    const uint32_t room = hepcl_pass_capacity(attempt->pass, NEED_SEEDS,
                                              layout->rows / 20 + (uint64_t)256 * layout->events);
    layout->seed_room = room < attempt->seeds->rows ? room : attempt->seeds->rows;
    return HEPCL_OK;
}

static uint64_t count_places(const follow_layout *layout)
{
    return (uint64_t)layout->seed_room + layout->rows + 1;
}

static hepcl_status allocate(follow_attempt *attempt, hepcl_error *err)
{
    follow_layout *layout = &attempt->layout;
    const uint64_t rows = layout->rows, seeds = layout->seed_room, word = sizeof(uint32_t);
    const uint64_t lines = (uint64_t)layout->events * layout->detector.layers * BANDS;
    const uint64_t bytes[ARRAYS] = {[AT_PLACES] = word * count_places(layout),
                                    [AT_STATES] = layout->events * sizeof(event_state),
                                    [AT_CELLS] =
                                        word * (lines * (LEAST_CELLS + 1) + CELLS_A_HIT * rows),
                                    [AT_BUCKETS] = word * seeds,
                                    [AT_HITS] = 16 * word * rows,
                                    [AT_NOTES] = 4 * word * (rows + seeds),
                                    [AT_BIDS] = 4 * word * rows,
                                    [AT_ENTRIES] = 4 * word * rows,
                                    [AT_SEED_ORDER] = word * seeds,
                                    [AT_SURVIVORS] = word * seeds,
                                    [AT_CANDIDATES] = seeds * sizeof(candidate)};
    return allocate_arrays(attempt->pass, bytes, ARRAYS, ZEROED_ARRAYS, ARRAY_ALIGNMENT, layout->at,
                           &attempt->buffers, err);
}

/* The groups that each event gets for its share of `count` pieces of work in the job. A group on a
   CPU should have `per_cpu_group` of them. */
static size_t groups_for(const follow_attempt *attempt, uint64_t count, uint64_t per_cpu_group)
{
    const follower *follower = attempt->follower;
    if (attempt->has_a_core_an_event) return 1;
    const uint64_t most = (follower->gpu_shape ? 2 : 1) * follower->resident_groups;
    const uint64_t wanted = count / (follower->gpu_shape ? follower->group_size : per_cpu_group);
    return (wanted < most ? wanted : most) / attempt->layout.events + 1;
}

/* Launches a stage with the JOB_PARAMETERS of job.cl, and then `count` more arguments. */
static void launch(const follow_attempt *attempt, follow_stage stage, size_t groups,
                   const hepcl_argument *more, size_t count)
{
    enum { SHARED = 10, MOST_FURTHER = 7 };
    hepcl_argument arguments[SHARED + MOST_FURTHER] = {
        HEPCL_VALUE(attempt->cuts),
        HEPCL_VALUE(attempt->layout),
        HEPCL_TABLE(attempt->hits),
        HEPCL_TABLE(attempt->seeds),
        HEPCL_BUFFER(attempt->detector),
        HEPCL_BUFFER(attempt->buffers.zeroed),
        HEPCL_BUFFER(attempt->buffers.scratch),
        HEPCL_BUFFER(hepcl_pass_report(attempt->pass))};
    for (size_t i = 0; i < count; i++) arguments[SHARED + i] = more[i];
    hepcl_pass_launch(attempt->pass, attempt->follower->kernels[stage], groups,
                      attempt->layout.events, arguments, SHARED + count);
}

static void index_hits(const follow_attempt *attempt)
{
    const follow_layout *layout = &attempt->layout;
    const size_t groups = groups_for(attempt, (uint64_t)layout->rows + layout->seed_room, 2048);
    const size_t line_groups = (size_t)layout->detector.layers * BANDS / LINES_A_GROUP;
    launch(attempt, COUNT_CELLS, groups, NULL, 0);
    launch(attempt, START_CELLS, attempt->follower->gpu_shape ? line_groups : groups, NULL, 0);
    launch(attempt, FILL_CELLS, groups, NULL, 0);
}

static void sweep_and_vote(const follow_attempt *attempt, uint32_t vote)
{
    const follow_layout *layout = &attempt->layout;
    const uint64_t seeds = layout->seed_room, spread = layout->most_spread_items;
    const uint64_t items = seeds > spread ? seeds : 8 * seeds < spread ? 8 * seeds : spread;
    const hepcl_argument which = HEPCL_VALUE(vote);
    launch(attempt, vote ? SWEEP_INWARDS : SWEEP_OUTWARDS, groups_for(attempt, items, 64), NULL, 0);
    if (!attempt->cuts.fits_only && attempt->follower->kernels[BREAK_TIES])
        launch(attempt, BREAK_TIES, groups_for(attempt, seeds, 1024), &which, 1);
    launch(attempt, JUDGE, groups_for(attempt, seeds, 1024), &which, 1);
}

/* The next pass sizes its buffers and launches by the room of this output, so that is kept tight.
   The first pass looks only for stiff tracks and leaves most hits. */
static const hepcl_bound_table *make_rest(const follow_attempt *attempt, write_plan *plan)
{
    const uint32_t rows = attempt->layout.rows;
    plan->rest_parts = hepcl_pass_capacity(
        attempt->pass, NEED_REST, attempt->cuts.pass == 1 ? REST_PARTS : REST_PARTS * 5 / 8);
    const uint64_t room = (uint64_t)plan->rest_parts * (rows / REST_PARTS + 1);
    if (hepcl_pass_wants(attempt->pass, OUT_REST))
        plan->rest_groups = (uint32_t)groups_for(attempt, rows / 2, 2048);
    return hepcl_pass_output(attempt->pass, OUT_REST, room < rows ? (uint32_t)room : rows);
}

static hepcl_status write_outputs(const follow_attempt *attempt, hepcl_error *err)
{
    const uint64_t seeds = attempt->layout.seed_room;
    const uint64_t copied = attempt->earlier ? attempt->earlier->rows : 0;
    write_plan plan = {.has_earlier = attempt->earlier != NULL};
    if (hepcl_pass_wants(attempt->pass, OUT_TRACKS)) {
        if (seeds + copied > UINT32_MAX)
            return HEPCL_FAIL(err, HEPCL_E_LIMIT, "a job has at most %u tracks", UINT32_MAX);
        /* A GPU has several items for each track; see TRACK_WRITERS in write.cl. */
        const uint64_t items = attempt->follower->gpu_shape ? 8 : 1;
        plan.track_groups = (uint32_t)groups_for(attempt, items * seeds, 1024);
        plan.copy_groups = copied ? (uint32_t)groups_for(attempt, items * copied / 2, 4096) : 0;
    }
    const hepcl_bound_table *rest = make_rest(attempt, &plan);
    const hepcl_bound_table *tracks =
        hepcl_pass_output(attempt->pass, OUT_TRACKS, (uint32_t)(seeds + copied));
    /* On NVIDIA a load from a null table has faulted even behind a test for it. So without earlier
       tracks, the kernel is given the hits in their place, and does not use them. */
    const hepcl_bound_table *earlier = attempt->earlier ? attempt->earlier : attempt->hits;
    const hepcl_argument more[] = {HEPCL_TABLE(tracks), HEPCL_TABLE(rest), HEPCL_TABLE(earlier),
                                   HEPCL_VALUE(plan)};
    launch(attempt, WRITE, (size_t)1 + plan.track_groups + plan.copy_groups + plan.rest_groups,
           more, HEPCL_LENGTH(more));
    return HEPCL_OK;
}

hepcl_status follow_enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    follow_attempt attempt = {.pass = pass,
                              .follower = state,
                              .hits = hepcl_pass_input(pass, IN_HITS),
                              .seeds = hepcl_pass_input(pass, IN_SEEDS)};
    const hepcl_bound_table *earlier = hepcl_pass_input(pass, IN_EARLIER);
    if (earlier->buffer) attempt.earlier = earlier;
    const uint64_t most_work = hepcl_pass_max_work(pass) / WORK_UNIT;
    /* Idle items would only be in the way of the other jobs that come with batches. */
    const uint32_t spread = attempt.hits->events == 1 ? attempt.follower->most_spread_items : 0;
    attempt.layout =
        (follow_layout){.rows = attempt.hits->rows,
                        .events = attempt.hits->events,
                        .most_spread_items = spread,
                        .most_work = most_work < INT32_MAX ? (uint32_t)most_work : INT32_MAX};
    attempt.has_a_core_an_event =
        !attempt.follower->gpu_shape &&
        has_an_event_a_core(pass, attempt.layout.events, attempt.follower->compute_units);
    HEPCL_TRY(find_detector(&attempt, err));
    HEPCL_TRY(measure_seeds(&attempt, err));
    HEPCL_TRY(allocate(&attempt, err));
    index_hits(&attempt);
    for (uint32_t vote = 0; vote < 2; vote++) sweep_and_vote(&attempt, vote);
    hepcl_pass_scan(pass, attempt.buffers.zeroed, 0, (uint32_t)count_places(&attempt.layout));
    return write_outputs(&attempt, err);
}
