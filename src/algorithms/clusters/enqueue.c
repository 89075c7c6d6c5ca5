/* The buffers and launches of one attempt. */
#include "algorithms/clusters/finder.h"

#include "base/tuning.h"
#include "model/job_arrays.h"
#include "model/payloads.h"

typedef struct clusters_attempt {
    hepcl_pass *pass;
    const cluster_finder *finder;
    const hepcl_bound_table *cells;
    const hepcl_buffer *detector;
    job_buffers buffers;
    clusters_layout layout;
    size_t groups; /* for each event */
} clusters_attempt;

static void find_detector(clusters_attempt *attempt)
{
    const hepcl_recipe recipe = {.name = "modules and masked cells",
                                 .inputs = hepcl_pass_payloads(attempt->pass),
                                 .input_count = CLUSTERS_TABLES};
    hepcl_payload *detector = hepcl_pass_derive(attempt->pass, clusters_make_detector, &recipe);
    if (detector) attempt->layout.detector = *VALUES_OF(detector_sizes, detector, "sizes");
    attempt->detector = hepcl_pass_upload(attempt->pass, detector);
}

/* Modules share a bin until the bins are no more than the cells, so that a small event in a large
   detector is a small job. */
static void choose_bins(clusters_attempt *attempt)
{
    clusters_layout *layout = &attempt->layout;
    const uint32_t mean_cells = attempt->cells->rows / attempt->cells->events;
    const uint64_t keys = (uint64_t)layout->detector.modules << MODULE_SHIFT;
    layout->bin_shift = MODULE_SHIFT - attempt->finder->most_split_bits;
    while (keys >> layout->bin_shift > mean_cells) layout->bin_shift++;
    layout->bins = (uint32_t)(keys >> layout->bin_shift) + 1;
}

static size_t groups_of_an_event(const clusters_attempt *attempt)
{
    const cluster_finder *finder = attempt->finder;
    const uint32_t events = attempt->cells->events;
    if (!finder->gpu_shape && has_an_event_a_core(attempt->pass, events, finder->compute_units))
        return 1;
    const size_t most = (finder->gpu_shape ? 2 : 1) * finder->resident_groups;
    const size_t wanted = attempt->cells->rows / finder->group_cells;
    return (wanted < most ? wanted : most) / events + 1;
}

/* The words of an array that is scanned: so many for each event, and one for the total. */
static uint64_t scanned_words(const clusters_attempt *attempt, uint64_t words_an_event)
{
    return words_an_event * attempt->cells->events + 1;
}

static hepcl_status allocate(clusters_attempt *attempt, hepcl_error *err)
{
    clusters_layout *layout = &attempt->layout;
    const uint64_t rows = attempt->cells->rows, word = sizeof(uint32_t);
    const uint64_t bytes[ARRAYS] = {
        [AT_BIN_STARTS] = word * scanned_words(attempt, layout->bins),
        [AT_SHARE_STARTS] = word * scanned_words(attempt, attempt->groups),
        [AT_BINNED] = rows * CELL_BYTES,
        [AT_WORK] = rows * WORK_BYTES + attempt->groups * attempt->cells->events * SPARE_WORK_BYTES,
        [AT_FOUND] = rows * FOUND_BYTES,
        [AT_LABELS] = layout->wants_labels ? rows * word : 0};
    return allocate_arrays(attempt->pass, bytes, ARRAYS, ZEROED_ARRAYS, ARRAY_ALIGNMENT, layout->at,
                           &attempt->buffers, err);
}

static void scan(const clusters_attempt *attempt, size_t array, uint64_t words_an_event)
{
    hepcl_pass_scan(attempt->pass, attempt->buffers.zeroed,
                    attempt->layout.at[array] * (uint32_t)(ARRAY_ALIGNMENT / sizeof(uint32_t)),
                    (uint32_t)scanned_words(attempt, words_an_event));
}

/* Launches a stage with the JOB_PARAMETERS of job.cl, and then its output unless that is null. */
static void launch(const clusters_attempt *attempt, clusters_stage stage,
                   const hepcl_bound_table *output)
{
    const hepcl_argument arguments[] = {HEPCL_VALUE(attempt->finder->cuts),
                                        HEPCL_VALUE(attempt->layout),
                                        HEPCL_TABLE(attempt->cells),
                                        HEPCL_BUFFER(attempt->detector),
                                        HEPCL_BUFFER(attempt->buffers.zeroed),
                                        HEPCL_BUFFER(attempt->buffers.scratch),
                                        HEPCL_BUFFER(hepcl_pass_report(attempt->pass)),
                                        HEPCL_TABLE(output ? output : attempt->cells)};
    hepcl_pass_launch(attempt->pass, attempt->finder->kernels[stage], attempt->groups,
                      attempt->cells->events, arguments,
                      HEPCL_LENGTH(arguments) - (output ? 0 : 2));
}

/* Later steps size their buffers and launches by this room, so it is kept tight. A pixel cluster
   has some four cells. */
static const hepcl_bound_table *room_for_hits(clusters_attempt *attempt)
{
    enum { LEAST_HITS_A_PART = 128 };
    clusters_layout *layout = &attempt->layout;
    const uint32_t rows = attempt->cells->rows;
    layout->hits_a_part = rows / HIT_PARTS + LEAST_HITS_A_PART;
    layout->hit_parts = hepcl_pass_capacity(attempt->pass, NEED_HITS, HIT_PARTS / 3);
    const uint64_t room = (uint64_t)layout->hit_parts * layout->hits_a_part;
    const hepcl_bound_table *hits =
        hepcl_pass_streamed_output(attempt->pass, OUT_HITS, room < rows ? (uint32_t)room : rows);
    layout->wants_widths =
        hits->widths[HIT_WIDTH_U] || hits->widths[HIT_WIDTH_V] || hits->widths[HIT_CLUSTER_WIDTH];
    return hits;
}

hepcl_status clusters_enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    clusters_attempt attempt = {.pass = pass, .finder = state, .cells = hepcl_pass_input(pass, 0)};
    attempt.layout.tile_cells = attempt.finder->tile_cells;
    attempt.layout.wants_labels = hepcl_pass_wants(pass, OUT_LABELS);
    const hepcl_bound_table *hits = room_for_hits(&attempt);
    attempt.groups = groups_of_an_event(&attempt);
    find_detector(&attempt);
    choose_bins(&attempt);
    HEPCL_TRY(allocate(&attempt, err));
    launch(&attempt, COUNT, NULL);
    scan(&attempt, AT_BIN_STARTS, attempt.layout.bins);
    launch(&attempt, SCATTER, NULL);
    launch(&attempt, FIND, NULL);
    scan(&attempt, AT_SHARE_STARTS, attempt.groups);
    launch(&attempt, WRITE_HITS, hits);
    if (attempt.layout.wants_labels)
        launch(&attempt, WRITE_LABELS,
               hepcl_pass_streamed_output(pass, OUT_LABELS, attempt.cells->rows));
    return HEPCL_OK;
}
