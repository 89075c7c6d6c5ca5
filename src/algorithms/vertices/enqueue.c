/* The buffers and launches of one attempt. */
#include "algorithms/vertices/finder.h"
#include "model/job_arrays.h"

typedef struct vertex_attempt {
    hepcl_pass *pass;
    const vertex_finder *finder;
    const hepcl_bound_table *tracks;
    job_buffers buffers;
    vertex_layout layout;
} vertex_attempt;

static uint64_t least_of(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

/* A core takes a whole event. On a GPU every group repeats the update of the centres, so an event
   gets only as many as it takes to fill the device. */
static uint32_t groups_an_event(const vertex_attempt *attempt)
{
    enum { ITEMS_A_TRACK = 8, MOST_COPIED_CENTRES = 1 << 22 };
    const vertex_finder *finder = attempt->finder;
    const vertex_layout *layout = &attempt->layout;
    if (!finder->gpu_shape) return 1;
    const uint64_t for_tracks =
        (uint64_t)ITEMS_A_TRACK * attempt->tracks->rows / finder->group_size;
    const uint64_t groups = least_of(for_tracks, finder->most_groups - 1);
    return (uint32_t)least_of(groups / layout->events,
                              MOST_COPIED_CENTRES / (layout->slots + 1ULL)) +
           1;
}

static hepcl_status allocate(vertex_attempt *attempt, hepcl_error *err)
{
    vertex_layout *layout = &attempt->layout;
    const uint64_t rows = attempt->tracks->rows, events = layout->events, slots = layout->slots;
    const uint64_t word = sizeof(uint32_t), sum = sizeof(int64_t);
    const uint64_t bytes[ARRAYS] = {[AT_FIRST_VERTICES] = word * (events + 1),
                                    [AT_STATES] = events * sizeof(event_state),
                                    [AT_OCCUPIED_CELLS] =
                                        word * events * (attempt->finder->cuts.cells / 32 + 1),
                                    [AT_POINTS] = 8 * word * rows,
                                    [AT_DIRECTIONS] = 4 * word * rows,
                                    [AT_TRACK_ORDER] = word * rows,
                                    [AT_LINKS] = 2 * word * rows,
                                    [AT_CENTRES] = 4 * word * slots * layout->copies,
                                    [AT_SUMS] = sum * SETS_OF_SUMS * PASS_SUMS * slots,
                                    [AT_FITS] = sum * FIT_SUMS * slots,
                                    [AT_SOLUTIONS] = word * VERTEX_COLUMNS * slots,
                                    [AT_HARDNESS] = word * slots,
                                    [AT_RANKS] = word * slots};
    return allocate_arrays(attempt->pass, bytes, ARRAYS, ZEROED_ARRAYS, ARRAY_ALIGNMENT, layout->at,
                           &attempt->buffers, err);
}

/* Launches a stage with the JOB_PARAMETERS of job.cl, and then `count` more arguments. */
static void launch(const vertex_attempt *attempt, vertex_stage stage, const hepcl_argument *more,
                   size_t count)
{
    enum { SHARED = 7, MOST_FURTHER = 4 };
    const vertex_layout *layout = &attempt->layout;
    hepcl_argument arguments[SHARED + MOST_FURTHER] = {
        HEPCL_VALUE(attempt->finder->cuts),     HEPCL_VALUE(*layout),
        HEPCL_TABLE(attempt->tracks),           HEPCL_BUFFER(attempt->buffers.zeroed),
        HEPCL_BUFFER(attempt->buffers.scratch), HEPCL_BUFFER(hepcl_pass_report(attempt->pass))};
    for (size_t i = 0; i < count; i++) arguments[SHARED + i] = more[i];
    hepcl_pass_launch(attempt->pass, attempt->finder->kernels[stage],
                      stage == SOLVE ? 1 : layout->copies, layout->events, arguments,
                      SHARED + count);
}

static void write_outputs(const vertex_attempt *attempt)
{
    const vertex_layout *layout = &attempt->layout;
    const uint32_t rows = attempt->tracks->rows;
    const uint64_t most_vertices =
        least_of(layout->slots, rows / attempt->finder->cuts.least_tracks);
    if (layout->events > 1)
        hepcl_pass_scan(attempt->pass, attempt->buffers.zeroed, 0, layout->events + 1);
    const hepcl_bound_table *vertices =
        hepcl_pass_output(attempt->pass, OUT_VERTICES, (uint32_t)most_vertices);
    const hepcl_bound_table *links = hepcl_pass_output(attempt->pass, OUT_LINKS, rows);
    const hepcl_argument tables[] = {HEPCL_TABLE(vertices), HEPCL_TABLE(links)};
    launch(attempt, WRITE, tables, HEPCL_LENGTH(tables));
}

hepcl_status vertices_enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    vertex_attempt attempt = {.pass = pass, .finder = state, .tracks = hepcl_pass_input(pass, 0)};
    const vertex_cuts *cuts = &attempt.finder->cuts;
    const uint32_t events = attempt.tracks->events;
    attempt.layout = (vertex_layout){
        .most_work = hepcl_pass_max_work(pass),
        .events = events,
        .slots = (uint32_t)least_of(attempt.tracks->rows, (uint64_t)events * cuts->cells)};
    attempt.layout.copies = groups_an_event(&attempt);
    HEPCL_TRY(allocate(&attempt, err));
    launch(&attempt, PREPARE, NULL, 0);
    launch(&attempt, SEED, NULL, 0);
    for (uint32_t round = 1; round <= cuts->passes + 1; round++)
        launch(&attempt, round > cuts->passes ? ASSIGN : WEIGH, &(hepcl_argument)HEPCL_VALUE(round),
               1);
    launch(&attempt, SOLVE, NULL, 0);
    write_outputs(&attempt);
    return HEPCL_OK;
}
