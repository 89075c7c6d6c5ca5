/* Configures MAHI: chooses its launch sizes, which change speed and never results, and compiles its
   programs. */
#include "algorithms/mahi/fitter.h"
#include "algorithms/mahi/keys.h"
#include "base/tuning.h"

#include "embedded/mahi.h"

#include <math.h>
#include <stdio.h>

enum { SIZE_DIGIS, SIZE_CROWDING, SIZE_HELD_SHIFTS };

/* clang-format off */
const hepcl_launch_size mahi_launch_sizes[] = {
    /* The digis of a group. */
    [SIZE_DIGIS] = {"digis", true, {512, 128, 128, 64, 64}, {32, 64, 128}, {128, 256, 512, 1024}},
    /* A fit takes all the registers of an item, so a GPU holds this many times fewer items. A job
       with more digis than that gains from sorting; a smaller one would only pay for the launch. */
    [SIZE_CROWDING] = {"crowding", false, {8, 8, 8, 8, 8}, {2, 8, 32}, {0}},
    /* A fit holds each pulse on time, late and early, or else only the first; see SPARING. */
    [SIZE_HELD_SHIFTS] = {"held_shifts", true, {3, 3, 1, 3, 3}, {1, 3}, {0}},
    BATCH_SIZE,
    {0}};
/* clang-format on */

enum { LOCAL_BYTES_A_DIGI = 58 * sizeof(float) };

/* How many samples before its peak a pulse can leave charge. A gate that opens 25 ns before the
   shape starts holds nothing. */
static int lead_samples(const fit_settings *settings)
{
    const float earliest = settings->mean_time - fmaxf(settings->sigma_hpd, settings->sigma_sipm);
    return (int)fmaxf(1, ceilf((SHAPE_LEAD_NS - earliest) / SAMPLE_NS));
}

#define FIT_SOURCES &mahi_pulses_cl, &mahi_nnls_cl, &mahi_fit_cl, &mahi_time_cl, &mahi_pack_cl

/* job.cl explains the defines, and one_pulse.cl why the fit may come twice. */
static hepcl_program *compile_program(hepcl_setup *setup, const char *shared_defines, bool switches,
                                      bool sorting, size_t chunk)
{
#define FIRST_SOURCES                                                                     \
    &mahi_types_h, &mahi_adc_cl, &mahi_job_cl, &mahi_hits_cl, &mahi_digi_cl, FIT_SOURCES, \
        &mahi_one_pulse_cl
#define LAST_SOURCES &mahi_correlation_cl, &mahi_reconstruct_cl, &mahi_samples_cl, NULL
    const hepcl_source *const one_fit[] = {FIRST_SOURCES, LAST_SOURCES};
    const hepcl_source *const two_fits[] = {FIRST_SOURCES, FIT_SOURCES, LAST_SOURCES};
    char defines[256];
    const bool spares = launch_size(setup, &mahi_launch_sizes[SIZE_HELD_SHIFTS]) == 1;
    snprintf(defines, sizeof defines, "%s -DCHUNK=%zu -DSWITCHES=%d -DSORTING=%d -DSPARING=%d%s",
             shared_defines, chunk, switches, sorting, spares,
             sorting ? "" : " -DHEPCL_MANY_REGISTERS");
    return hepcl_setup_program(setup, switches ? two_fits : one_fit,
                               hepcl_setup_group_size(setup, chunk), defines);
}

static fit_kernels compile_for_window(hepcl_setup *setup, const hepcl_settings *settings,
                                      const mahi_fitter *fitter, int window)
{
    char defines[128];
    snprintf(defines, sizeof defines, "-DN=%d -DOFFSETS=%zu -DPEDESTAL=%d -DLEAD=%d -DTIME_ALGO=%d",
             window, fitter->offsets, hepcl_settings_get(settings, "dynamicPed") != 0,
             lead_samples(&fitter->settings), (int)hepcl_settings_get(settings, "timeAlgo"));
    hepcl_program *program =
        compile_program(setup, defines, fitter->settings.chi2_switch > 0, false, fitter->chunk);
    fit_kernels kernels = {.fit = hepcl_setup_kernel(setup, program, "mahi_reconstruct")};
    kernels.write_samples = hepcl_setup_kernel(setup, program, "mahi_samples");
    kernels.one_pulse_fit = kernels.fit;
    if (hepcl_context_shape(hepcl_setup_context(setup)) != HEPCL_SHAPE_GPU) return kernels;
    kernels.sort = hepcl_setup_kernel(
        setup, compile_program(setup, defines, false, true, fitter->sorting_chunk),
        "mahi_reconstruct");
    /* Only large jobs need what follows, and only some digis a second window. */
    hepcl_setup_defer(setup);
    if (fitter->settings.chi2_switch <= 0) return kernels;
    char alone[sizeof defines + 32];
    snprintf(alone, sizeof alone, "%s -DONE_PULSE_ALONE", defines);
    kernels.one_pulse_fit = hepcl_setup_kernel(
        setup, compile_program(setup, alone, true, false, fitter->chunk), "mahi_reconstruct");
    return kernels;
}

static void choose_sizes(hepcl_setup *setup, mahi_fitter *fitter)
{
    const hepcl_context *context = hepcl_setup_context(setup);
    const tuning device = tuning_for(context);
    size_t chunk = launch_size(setup, &mahi_launch_sizes[SIZE_DIGIS]);
    while (chunk > 16 && chunk * LOCAL_BYTES_A_DIGI >= device.local_bytes) chunk /= 2;
    /* In the GPU shape, a group has an item for each of its digis. */
    fitter->chunk = device.kind == KIND_CPU ? chunk : hepcl_setup_group_size(setup, chunk);
    fitter->sorting_chunk = hepcl_setup_group_size(setup, 2 * fitter->chunk);
    fitter->least_rows_to_sort =
        resident_groups(context, 1) / launch_size(setup, &mahi_launch_sizes[SIZE_CROWDING]);
}

hepcl_status mahi_configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                            hepcl_error *err)
{
    (void)err;
    mahi_fitter *fitter = state;
    fitter->settings = mahi_fit_settings(settings);
    hepcl_settings_get_list(settings, "pulseOffsets", &fitter->offsets);

    hepcl_column_spec *hit_columns = hepcl_setup_output_columns(setup, OUT_RECHITS);
    hit_columns[HIT_AMP].width = fitter->offsets;
    if (hepcl_settings_get(settings, "dynamicPed") != 0)
        hit_columns[HIT_AMP_PEDESTAL].presence = HEPCL_REQUIRED;
    hepcl_setup_output_columns(setup, OUT_SAMPLES)[SAMPLES_PULSE].width =
        fitter->offsets * MOST_SAMPLES;

    choose_sizes(setup, fitter);
    fitter->channels = mahi_compile_channels(setup);
    const bool cuts_to_8 = hepcl_settings_get(settings, "use8ts") != 0;
    fitter->for_10_samples = compile_for_window(setup, settings, fitter, cuts_to_8 ? 8 : 10);
    fitter->for_8_samples =
        cuts_to_8 ? fitter->for_10_samples : compile_for_window(setup, settings, fitter, 8);
    return HEPCL_OK;
}
