#include "algorithms/mahi/fitter.h"

#include "algorithms/mahi/keys.h"
#include "base/tuning.h"

#include "embedded/mahi.h"

#include <math.h>
#include <stdio.h>

/* A fit takes all the registers of an item, so a GPU holds this many times fewer items. A job with
   more digis than that gains from sorting; a smaller one would only pay for the launch. */
enum { FIT_CROWDING = 8 };
enum { LOCAL_BYTES_A_DIGI = 57 * sizeof(float) };

/* A gate that opens 25 ns before the shape starts holds nothing. */
static int lead_samples(const fit_settings *settings)
{
    const float earliest = settings->mean_time - fmaxf(settings->sigma_hpd, settings->sigma_sipm);
    return (int)fmaxf(1, ceilf((SHAPE_LEAD_NS - earliest) / SAMPLE_NS));
}

static const hepcl_kernel *compile(hepcl_setup *setup, size_t group_size, size_t chunk,
                                   const char *shared, int window, const char *stage)
{
    const hepcl_source *const sources[] = {
        &mahi_types_h, &mahi_adc_cl,         &mahi_job_cl,         &mahi_hits_cl,
        &mahi_digi_cl, &mahi_pulses_cl,      &mahi_nnls_cl,        &mahi_fit_cl,
        &mahi_time_cl, &mahi_correlation_cl, &mahi_reconstruct_cl, NULL};
    char defines[256];
    snprintf(defines, sizeof defines, "%s -DCHUNK=%zu -DN=%d -DSTAGE=%s", shared, chunk, window,
             stage);
    return hepcl_setup_kernel(setup, hepcl_setup_program(setup, sources, group_size, defines),
                              "mahi_reconstruct");
}

hepcl_status mahi_configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                            hepcl_error *err)
{
    (void)err;
    mahi_fitter *own = state;
    own->settings = mahi_fit_settings(settings);
    own->channels = mahi_compile_channels(setup);

    size_t offsets = 0;
    hepcl_settings_get_list(settings, "pulseOffsets", &offsets);
    const bool pedestal = hepcl_settings_get(settings, "dynamicPed") != 0;
    hepcl_column_spec *columns = hepcl_setup_output_columns(setup, 0);
    columns[HIT_AMP].width = offsets;
    if (pedestal) columns[HIT_AMP_PEDESTAL].presence = HEPCL_REQUIRED;

    const hepcl_context *context = hepcl_setup_context(setup);
    const bool gpu_shape = hepcl_context_shape(context) == HEPCL_SHAPE_GPU;
    const tuning sizes = tuning_for(context);
    own->chunk = sizes.fit_chunk;
    while (own->chunk > 16 && own->chunk * LOCAL_BYTES_A_DIGI >= sizes.local_bytes) own->chunk /= 2;
    const size_t group_size = hepcl_setup_group_size(setup, own->chunk);
    if (gpu_shape) own->chunk = group_size;
    char defines[128];
    snprintf(defines, sizeof defines, "-DOFFSETS=%zu -DPEDESTAL=%d -DLEAD=%d -DTIME_ALGO=%d",
             offsets, pedestal, lead_samples(&own->settings),
             (int)hepcl_settings_get(settings, "timeAlgo"));
    own->sorting_chunk = hepcl_setup_group_size(setup, 2 * own->chunk);
    own->least_rows_to_sort = resident_groups(context, 1) / FIT_CROWDING;
    const bool tries_one_pulse = own->settings.chi2_switch > 0;
    for (size_t ten = 0; ten < 2; ten++) {
        const int window = ten && hepcl_settings_get(settings, "use8ts") == 0 ? 10 : 8;
        own->stages[ten][0] = compile(setup, group_size, own->chunk, defines, window,
                                      tries_one_pulse ? "ONE_PULSE_FIT" : "ONLY_FIT");
        if (tries_one_pulse)
            own->stages[ten][1] =
                compile(setup, group_size, own->chunk, defines, window, "SECOND_FIT");
        if (gpu_shape)
            own->sorting[ten] =
                compile(setup, own->sorting_chunk, own->sorting_chunk, defines, window, "SORTING");
    }
    return HEPCL_OK;
}

hepcl_status mahi_enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    const mahi_fitter *own = state;
    const hepcl_bound_table *digis = hepcl_pass_input(pass, 0);
    const uint32_t samples = digis->widths[DIGI_ADC];
    if (samples != 8 && samples != 10 && digis->rows)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "a digi has 8 or 10 values of adc, not %u", samples);
    const hepcl_kernel *const *stages = own->stages[samples == 10];
    const uint64_t allowed = hepcl_pass_max_work(pass) / own->settings.most_passes;
    const uint32_t most_rows = allowed < UINT32_MAX ? (uint32_t)allowed : UINT32_MAX;

    const mahi_products tables = mahi_derive(pass, &own->channels);
    const bool sorts = own->sorting[samples == 10] && digis->rows > own->least_rows_to_sort &&
                       digis->rows < INT32_MAX;
    /* A later stage writes scattered rows. */
    const hepcl_bound_table *hits = sorts || stages[1]
                                        ? hepcl_pass_output(pass, 0, digis->rows)
                                        : hepcl_pass_streamed_output(pass, 0, digis->rows);
    const uint32_t undecided = stages[1] ? digis->rows : 0,
                   sorted_at = sorts ? undecided : UINT32_MAX;
    const hepcl_buffer *row_lists = hepcl_pass_scratch(
        pass, ((uint64_t)undecided + (sorts ? digis->rows : 0) + 1) * sizeof(uint32_t));
    const hepcl_argument arguments[] = {HEPCL_VALUE(own->settings),
                                        HEPCL_TABLE(digis),
                                        HEPCL_VALUE(samples),
                                        HEPCL_VALUE(most_rows),
                                        HEPCL_BUFFER(tables.lookup),
                                        HEPCL_VALUE(tables.slot_bits),
                                        HEPCL_BUFFER(tables.channels),
                                        HEPCL_BUFFER(tables.bins),
                                        HEPCL_BUFFER(tables.templates),
                                        HEPCL_TABLE(hits),
                                        HEPCL_BUFFER(row_lists),
                                        HEPCL_VALUE(sorted_at),
                                        HEPCL_BUFFER(hepcl_pass_report(pass))};
    if (sorts)
        hepcl_pass_launch(pass, own->sorting[samples == 10], digis->rows / own->sorting_chunk + 1,
                          1, arguments, HEPCL_LENGTH(arguments));
    for (size_t stage = 0; stage < 2 && stages[stage]; stage++)
        hepcl_pass_launch(pass, stages[stage], digis->rows / own->chunk + 1, 1, arguments,
                          HEPCL_LENGTH(arguments));
    return HEPCL_OK;
}
