/* The buffers and launches of one attempt at a job of the triplet seeder. */
#include "algorithms/triplet/seeder.h"

#include "base/tuning.h"

#include <inttypes.h>

enum {
    FIRST_ROUNDS = 6,
    FIRST_LIST_CAPACITY = 4096,
    LEAST_ROWS_FOR_A_LIST = 64,
    MAX_LAYERS = 32768, /* of a launch, one for each event; NVIDIA allows 65535 */

    PICK_LINK_BYTES = 32 /* of the lists in confirm.cl, for two rounds */
};
#define WORD sizeof(uint32_t)
/* The kernels keep flags in the high bits of rows and picks, and of places among the tops. */
#define MAX_INDEXED (UINT64_C(1) << 30)
#define MAX_LISTED (UINT64_C(1) << 28)
#define GLOBAL_LIST_BYTES (UINT64_C(16) << 20)

typedef struct triplet_attempt {
    hepcl_pass *pass;
    const triplet_seeder *seeder;
    const triplet_cuts *cuts;
    const hepcl_bound_table *input, *vertices;
    triplet_layout layout;
    uint32_t cell_words;
    const hepcl_buffer *zeroed, *points, *index, *middles, *lists, *picks, *seed_places;
} triplet_attempt;

/* The JOB_PARAMETERS of job.cl. */
#define JOB_ARGUMENTS(attempt)                                                                    \
    HEPCL_VALUE(*(attempt)->cuts), HEPCL_VALUE((attempt)->layout), HEPCL_TABLE((attempt)->input), \
        HEPCL_BUFFER(hepcl_pass_report((attempt)->pass)), HEPCL_BUFFER((attempt)->zeroed),        \
        HEPCL_BUFFER((attempt)->points), HEPCL_BUFFER((attempt)->index),                          \
        HEPCL_BUFFER((attempt)->middles), HEPCL_BUFFER((attempt)->lists),                         \
        HEPCL_BUFFER((attempt)->picks), HEPCL_BUFFER((attempt)->seed_places)

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Takes words from a block, and returns where they start. That is a multiple of 4, for vector
 * loads. */
static uint32_t carve(uint64_t *used, uint64_t words)
{
    const uint64_t start = *used;
    *used += (words + 3) / 4 * 4;
    return (uint32_t)start;
}

static uint32_t multiple_of_4(uint64_t count)
{
    return (uint32_t)least((count + 3) / 4 * 4, MAX_LISTED);
}

static bool has_variances(const triplet_attempt *attempt)
{
    return attempt->input->widths[IN_VAR_R] || attempt->input->widths[IN_VAR_Z] ||
           attempt->cuts->var_r != 0 || attempt->cuts->var_z != 0;
}

static void choose_list_sizes(triplet_attempt *attempt)
{
    const triplet_seeder *seeder = attempt->seeder;
    triplet_layout *layout = &attempt->layout;
    const bool shorter = seeder->gpu_shape && has_variances(attempt);
    for (uint32_t list = 0; list <= LIST_LARGE; list++) {
        const search_tier *tier = &seeder->tiers[list < LIST_LARGE ? TIER_PACKED : TIER_LARGE];
        const uint32_t middles = list < LIST_LARGE ? MIDDLES_A_PACK(list) : 1;
        const uint32_t tops = shorter ? TOPS_WITH_ERRORS(tier->tops) : tier->tops;
        layout->most_tops[list] =
            tier->tops && middles <= PACK_OF(tier->group_size) ? tops / middles : 0;
    }
    /* A GPU launches the later tiers only once a job has needed them. */
    layout->large_tier = hepcl_pass_capacity(attempt->pass, NEED_LARGE_TIER, 0);
    layout->global_tops =
        hepcl_pass_capacity(attempt->pass, NEED_TOPS, seeder->gpu_shape ? 0 : FIRST_LIST_CAPACITY);
    layout->global_list_tops =
        multiple_of_4(shorter ? layout->global_tops / 2 * UINT64_C(3) + 3 : layout->global_tops);
    layout->global_candidates =
        multiple_of_4(hepcl_pass_capacity(attempt->pass, NEED_CANDIDATES, FIRST_LIST_CAPACITY));
}

static void choose_capacities(triplet_attempt *attempt)
{
    triplet_layout *layout = &attempt->layout;
    const uint64_t seeds_per_row =
        least(least(attempt->cuts->most_seeds, attempt->cuts->most_ordinary), 2);
    layout->pick_capacity =
        hepcl_pass_capacity(attempt->pass, NEED_PICKS,
                            (attempt->cuts->confirmation ? 1 : seeds_per_row) * layout->rows + 256);
    layout->rounds = hepcl_pass_capacity(attempt->pass, NEED_ROUNDS, FIRST_ROUNDS);
    choose_list_sizes(attempt);
    layout->work_limit =
        (uint32_t)least(hepcl_pass_max_work(attempt->pass) / WORK_UNIT, UINT32_MAX);
}

static void choose_gpu_launches(triplet_attempt *attempt)
{
    const triplet_seeder *seeder = attempt->seeder;
    triplet_layout *layout = &attempt->layout;
    /* Longer tiles make less work for the sort, so a batch has few beyond those that fill a GPU. */
    const uint32_t most_tiles =
        MOST_TILES(seeder->local_cells) / (uint32_t)least(layout->events, 4);
    layout->tiles =
        (uint32_t)least(layout->rows / layout->events / seeder->group_size + 1, most_tiles);
    while (UINT64_C(1) << layout->write_shift < seeder->group_size ||
           layout->rows >> layout->write_shift >= seeder->most_groups)
        layout->write_shift++;
}

static hepcl_status allocate(triplet_attempt *attempt, hepcl_error *err)
{
    const triplet_cuts *cuts = attempt->cuts;
    triplet_layout *layout = &attempt->layout;
    const bool gpu = attempt->seeder->gpu_shape;
    const uint64_t rows = layout->rows, events = layout->events;
    const uint64_t entries = rows * (cuts->copies + 1);
    const uint64_t order_cells =
        events * (cuts->phi_bins * cuts->middle_z_bins + 1) + ORDER_CELLS_PER_ROW * rows;
    const uint64_t partner_cells =
        events * (cuts->neighbourhoods * SLICES + 1) + PARTNER_CELLS_PER_ROW * rows;

    uint64_t words = 0;
    carve(&words, (sizeof(triplet_state) + events * sizeof(event_state)) / WORD);
    layout->seed_counts = carve(&words, rows + 1);
    layout->seeds_by_group = carve(&words, gpu ? (rows >> layout->write_shift) + 1 : 0);
    layout->searched = carve(&words, 4 * (rows + 1));
    layout->innermost =
        carve(&words, cuts->middles_by_z_bin ? events * cuts->phi_bins * cuts->z_bins : 0);
    layout->pick_runs = carve(&words, cuts->confirmation ? PICK_RUN_WORDS * rows : 0);
    layout->point_marks = carve(&words, cuts->confirmation ? (gpu ? 3 : 1) * rows : 0);
    layout->round_changed = carve(&words, layout->rounds);
    layout->windows_of_event = carve(&words, cuts->vertex_cut ? 2 * events : 0);
    layout->window_lows = carve(&words, attempt->vertices->rows);
    layout->window_highs = carve(&words, attempt->vertices->rows);
    layout->cell_bounds = carve(&words, order_cells + partner_cells + 1);
    if (words > UINT32_MAX || entries >= MAX_INDEXED || layout->pick_capacity >= MAX_INDEXED)
        return HEPCL_FAIL(err, HEPCL_E_MEMORY,
                          "%" PRIu64 " points in %" PRIu64 " events are past the limit of 2^30 "
                          "index entries or seeds in one job; use smaller batches",
                          rows, events);
    if (layout->global_list_tops >= MAX_LISTED || layout->global_candidates >= MAX_LISTED)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                          "one middle is past the limit of 2^28 tops or candidates");
    layout->first_partner_cell = (uint32_t)order_cells;
    layout->index_stride = (uint32_t)(entries + PADDING + 31) / 32 * 32;
    attempt->cell_words = (uint32_t)words - layout->cell_bounds;

    hepcl_pass *pass = attempt->pass;
    /* In the GPU shape the first kernel does the zeroing, which saves a command. */
    attempt->zeroed = (gpu ? hepcl_pass_scratch : hepcl_pass_zeroed)(pass, words * WORD);
    attempt->points = hepcl_pass_scratch(pass, rows * 4 * sizeof(float));
    attempt->index = hepcl_pass_scratch(pass, WORD * layout->index_stride * (gpu ? 4 : 5));
    const uint64_t dealt_bytes = gpu ? entries * 2 * WORD : 0;
    attempt->middles = hepcl_pass_scratch(pass, LARGER(rows * MIDDLE_BYTES, dealt_bytes));
    attempt->lists = hepcl_pass_scratch(pass, rows * LISTS * WORD);
    attempt->picks = hepcl_pass_scratch(pass, (uint64_t)layout->pick_capacity * PICK_BYTES);
    attempt->seed_places =
        hepcl_pass_scratch(pass, cuts->confirmation ? layout->pick_capacity * WORD : 0);

    return HEPCL_OK;
}

static size_t groups_for(const triplet_attempt *attempt, uint64_t items)
{
    if (!attempt->seeder->gpu_shape &&
        has_an_event_a_core(attempt->pass, attempt->layout.events, attempt->seeder->compute_units))
        return 1;
    const uint64_t per_group = attempt->seeder->gpu_shape ? attempt->seeder->group_size : 1024;
    return least(items / per_group + 1, attempt->seeder->most_groups);
}

/* What the kernels of the index take beside the job. Only `deal` and `sort` have the notes. */
typedef struct index_buffers {
    const hepcl_buffer *grid, *bins, *notes;
} index_buffers;

static void launch_by_event(const triplet_attempt *attempt, const hepcl_kernel *kernel,
                            size_t groups, index_buffers buffers)
{
    const uint32_t events = attempt->layout.events;
    for (uint32_t first = 0; first < events; first += MAX_LAYERS) {
        const hepcl_argument arguments[] = {JOB_ARGUMENTS(attempt), HEPCL_BUFFER(buffers.grid),
                                            HEPCL_BUFFER(buffers.bins), HEPCL_VALUE(first),
                                            HEPCL_BUFFER(buffers.notes)};
        hepcl_pass_launch(attempt->pass, kernel, groups, least(events - first, MAX_LAYERS),
                          arguments, HEPCL_LENGTH(arguments) - !buffers.notes);
    }
}

/* An event that has more only keeps the groups of `sort` busy for longer. */
static size_t expected_piles(const triplet_attempt *attempt, uint64_t rows)
{
    const triplet_cuts *cuts = attempt->cuts;
    const uint64_t least_cells =
        cuts->neighbourhoods * SLICES + cuts->phi_bins * cuts->middle_z_bins;
    return least(rows * (cuts->copies + 1) / ENTRIES_A_PILE +
                     least_cells / attempt->seeder->local_cells + 2,
                 MOST_PILES);
}

static void index_points(const triplet_attempt *attempt)
{
    const triplet_seeder *seeder = attempt->seeder;
    const triplet_layout *layout = &attempt->layout;
    hepcl_pass *pass = attempt->pass;
    const uint64_t rows_an_event = layout->rows / layout->events;
    const size_t groups = groups_for(attempt, rows_an_event);
    index_buffers buffers = {.grid = hepcl_pass_upload(pass, seeder->grid)};
    buffers.bins = hepcl_pass_scratch(pass, (uint64_t)layout->rows * 2 * WORD);
    if (seeder->gpu_shape) {
        index_buffers noted = buffers;
        noted.notes =
            hepcl_pass_scratch(pass, WORD * TILE_NOTE_WORDS * layout->tiles * layout->events);
        launch_by_event(attempt, seeder->deal, layout->tiles, noted);
        launch_by_event(attempt, seeder->sort, expected_piles(attempt, rows_an_event), noted);
    } else {
        launch_by_event(attempt, seeder->count, groups, buffers);
        hepcl_pass_scan(pass, attempt->zeroed, layout->cell_bounds, attempt->cell_words);
        launch_by_event(attempt, seeder->scatter, groups, buffers);
    }
    launch_by_event(attempt, seeder->plan, groups, buffers);
}

static void make_windows(const triplet_attempt *attempt)
{
    const hepcl_buffer *unsorted =
        hepcl_pass_scratch(attempt->pass, (uint64_t)attempt->vertices->rows * 2 * WORD);
    HEPCL_LAUNCH(attempt->pass, attempt->seeder->windows,
                 least(attempt->layout.events, attempt->seeder->most_groups), 1,
                 HEPCL_VALUE(*attempt->cuts), HEPCL_VALUE(attempt->layout),
                 HEPCL_TABLE(attempt->vertices), HEPCL_BUFFER(hepcl_pass_report(attempt->pass)),
                 HEPCL_BUFFER(attempt->zeroed), HEPCL_BUFFER(unsorted));
}

static void search_in_local_memory(const triplet_attempt *attempt, const search_tier *tier)
{
    HEPCL_LAUNCH(attempt->pass, tier->find, least(tier->groups, attempt->layout.rows), 1,
                 JOB_ARGUMENTS(attempt), HEPCL_BUFFER(NULL));
}

static void search_in_global_memory(const triplet_attempt *attempt, const search_tier *tier)
{
    const bool gpu = attempt->seeder->gpu_shape;
    const uint64_t tops = attempt->layout.global_list_tops,
                   candidates = attempt->layout.global_candidates;
    const uint64_t slot_bytes =
        WORD * (LIST_WORDS(gpu, tops, candidates) + (gpu ? 0 : BOTTOM_BATCH_WORDS));
    /* The lists take memory in proportion to the input, so long ones get fewer groups. */
    const uint64_t allowed = GLOBAL_LIST_BYTES + UINT64_C(128) * attempt->layout.rows;
    const uint64_t useful = attempt->layout.rows / LEAST_ROWS_FOR_A_LIST;
    const size_t groups = least(tier->groups, least(useful, allowed / slot_bytes) + 1);
    const hepcl_buffer *slots = hepcl_pass_scratch(attempt->pass, groups * slot_bytes);
    /* Where a group takes only one middle, there are not enough lists for all, so several launches
     * use them in turn. */
    const size_t launches = tier->groups == SIZE_MAX ? attempt->layout.rows / groups + 1 : 1;
    for (size_t i = 0; i < launches; i++)
        HEPCL_LAUNCH(attempt->pass, tier->find, groups, 1, JOB_ARGUMENTS(attempt),
                     HEPCL_BUFFER(slots));
}

static void confirm(const triplet_attempt *attempt)
{
    const triplet_seeder *seeder = attempt->seeder;
    const uint64_t picks = attempt->layout.pick_capacity;
    const hepcl_buffer *beaten = hepcl_pass_scratch(attempt->pass, picks * WORD);
    if (!seeder->gpu_shape) {
        HEPCL_LAUNCH(attempt->pass, seeder->confirm,
                     least(attempt->layout.events, seeder->most_groups), 1, JOB_ARGUMENTS(attempt),
                     HEPCL_BUFFER(beaten));
        return;
    }
    const hepcl_buffer *contends = hepcl_pass_scratch(attempt->pass, picks);
    const hepcl_buffer *links = hepcl_pass_scratch(attempt->pass, picks * PICK_LINK_BYTES);
    const size_t groups = least(picks / PICKS_A_GROUP(seeder->group_size) + 1, seeder->most_groups);
    for (uint32_t round = 0; round < attempt->layout.rounds; round++)
        HEPCL_LAUNCH(attempt->pass, seeder->confirm, groups, 1, JOB_ARGUMENTS(attempt),
                     HEPCL_BUFFER(beaten), HEPCL_BUFFER(contends), HEPCL_BUFFER(links),
                     HEPCL_VALUE(round));
}

static void write_seeds(const triplet_attempt *attempt)
{
    const triplet_layout *layout = &attempt->layout;
    const bool gpu = attempt->seeder->gpu_shape;
    if (!gpu)
        hepcl_pass_scan(attempt->pass, attempt->zeroed, layout->seed_counts, layout->rows + 1);
    const hepcl_bound_table *seeds =
        hepcl_pass_streamed_output(attempt->pass, 0, layout->pick_capacity);
    const size_t groups = gpu ? (layout->rows >> layout->write_shift) + 1
                              : layout->events * groups_for(attempt, layout->rows / layout->events);
    HEPCL_LAUNCH(attempt->pass, attempt->seeder->write, groups, 1, JOB_ARGUMENTS(attempt),
                 HEPCL_TABLE(seeds));
}

hepcl_status triplet_enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    const triplet_seeder *seeder = state;
    triplet_attempt attempt = {
        .pass = pass,
        .seeder = seeder,
        .cuts = hepcl_table_column(hepcl_payload_table(seeder->grid), GRID_CUTS)->data,
        .input = hepcl_pass_input(pass, INPUT_POINTS),
        .vertices = hepcl_pass_input(pass, INPUT_VERTICES),
    };
    if (seeder->windows && !attempt.vertices->buffer)
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                          "the conditions set inputVertices, and the job has no vertices");
    attempt.layout.rows = attempt.input->rows;
    attempt.layout.events = attempt.input->events;
    choose_capacities(&attempt);
    if (seeder->gpu_shape) choose_gpu_launches(&attempt);
    HEPCL_TRY(allocate(&attempt, err));

    index_points(&attempt);
    if (seeder->windows) make_windows(&attempt);
    if (seeder->gpu_shape)
        search_in_local_memory(&attempt, has_variances(&attempt)
                                             ? &seeder->tiers[TIER_PACKED]
                                             : &seeder->packed_without_variances);
    if (attempt.layout.large_tier) search_in_local_memory(&attempt, &seeder->tiers[TIER_LARGE]);
    if (attempt.layout.global_tops) search_in_global_memory(&attempt, &seeder->tiers[TIER_GLOBAL]);
    if (attempt.cuts->confirmation) confirm(&attempt);
    write_seeds(&attempt);
    return HEPCL_OK;
}
