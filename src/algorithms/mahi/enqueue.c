/* The buffers and launches of one attempt at a job of MAHI. */
#include "algorithms/mahi/fitter.h"

/* A kernel's arguments start with these, the JOB_PARAMETERS of job.cl. */
#define JOB_ARGUMENTS(output)                                                                      \
    HEPCL_VALUE(fitter->settings), HEPCL_TABLE(digis), HEPCL_VALUE(sample_count),                  \
        HEPCL_BUFFER(tables.lookup), HEPCL_VALUE(tables.slot_bits), HEPCL_BUFFER(tables.channels), \
        HEPCL_BUFFER(tables.bins), HEPCL_BUFFER(tables.templates), HEPCL_TABLE(output),            \
        HEPCL_BUFFER(kept_amplitudes), HEPCL_BUFFER(hepcl_pass_report(pass))

/* The most digis that the budget of work allows an event. */
static uint32_t most_rows_of_an_event(const hepcl_pass *pass, const mahi_fitter *fitter)
{
    const uint64_t allowed = hepcl_pass_max_work(pass) / fitter->settings.most_passes;
    return allowed < UINT32_MAX ? (uint32_t)allowed : UINT32_MAX;
}

hepcl_status mahi_enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    const mahi_fitter *fitter = state;
    const hepcl_bound_table *digis = hepcl_pass_input(pass, 0);
    const uint32_t sample_count = digis->widths[DIGI_ADC], rows = digis->rows;
    if (sample_count != 8 && sample_count != 10 && rows)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "a digi has 8 or 10 values of adc, not %u",
                          sample_count);
    const fit_kernels *kernels =
        sample_count == 10 ? &fitter->for_10_samples : &fitter->for_8_samples;
    const mahi_products tables = mahi_derive(pass, &fitter->channels);
    const bool sorts = kernels->sort && rows > fitter->least_rows_to_sort && rows < INT32_MAX;
    const bool switches = fitter->settings.chi2_switch > 0;
    /* Both fits at once take two items for each digi, so they suit a job that leaves a GPU room. */
    const bool at_once =
        switches && kernels->sort && fitter->chunk > 1 && rows <= fitter->least_rows_to_sort / 2;
    const bool in_turn = switches && !at_once;

    /* A stage that works from a list writes scattered rows, which a streamed output forbids. */
    const hepcl_bound_table *hits = sorts || in_turn
                                        ? hepcl_pass_output(pass, OUT_RECHITS, rows)
                                        : hepcl_pass_streamed_output(pass, OUT_RECHITS, rows);
    const uint32_t undecided = in_turn ? rows : 0, sorted_at = sorts ? undecided : UINT32_MAX,
                   most_rows = most_rows_of_an_event(pass, fitter);
    const hepcl_buffer *row_lists =
        hepcl_pass_scratch(pass, ((uint64_t)undecided + (sorts ? rows : 0) + 1) * sizeof(uint32_t));
    const bool wants_samples = hepcl_pass_wants(pass, OUT_SAMPLES);
    const hepcl_buffer *kept_amplitudes =
        wants_samples ? hepcl_pass_zeroed(pass, sizeof(float) * (fitter->offsets + 1) * rows)
                      : NULL;

    uint32_t stage = at_once ? BOTH_FITS : in_turn ? ONE_PULSE_FIT : ONLY_FIT;
    const hepcl_argument arguments[] = {JOB_ARGUMENTS(hits), HEPCL_VALUE(most_rows),
                                        HEPCL_BUFFER(row_lists), HEPCL_VALUE(sorted_at),
                                        HEPCL_VALUE(stage)};
    const size_t count = HEPCL_LENGTH(arguments), groups = rows / fitter->chunk + 1;
    if (sorts)
        hepcl_pass_launch(pass, kernels->sort, rows / fitter->sorting_chunk + 1, 1, arguments,
                          count);
    hepcl_pass_launch(pass, in_turn ? kernels->one_pulse_fit : kernels->fit,
                      at_once ? 2 * groups : groups, 1, arguments, count);
    if (in_turn) {
        stage = SECOND_FIT; /* the arguments point to it */
        hepcl_pass_launch(pass, kernels->fit, groups, 1, arguments, count);
    }
    if (wants_samples) {
        const hepcl_bound_table *samples = hepcl_pass_output(pass, OUT_SAMPLES, rows);
        HEPCL_LAUNCH(pass, kernels->write_samples, groups, 1, JOB_ARGUMENTS(samples));
    }
    return HEPCL_OK;
}
