/* hepcl compile: builds the programs of algorithms and chains, so that later runs find them in the
   caches. */
#include "base/checks.h"
#include "base/file_names.h"
#include "base/folders.h"
#include "cli/cli.h"
#include "stream/building.h"

#include <hepcl/stream.h>
#include <hepcl/tracks.h>

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static const char introduction[] =
    "usage: hepcl compile [ALGORITHM|tracks|CHAIN.json]... [--device SPEC]\n"
    "Fills the cache of compiled kernels, so that later runs on such a device compile nothing. An\n"
    "algorithm is compiled for its defaults and its presets, and a chain for its own settings.\n"
    "Without a name, all algorithms are. HEPCL_CACHE_DIR moves the cache.\n";

/* What one operand names. */
typedef struct subject {
    const char *name;
    const hepcl_algorithm *algorithm;
    hepcl_chain *chain; /* null for an algorithm */
} subject;

static hepcl_status find_subject(const char *name, subject *out, hepcl_error *err)
{
    *out = (subject){.name = name};
    if (ends_with(name, ".json"))
        return hepcl_chain_read(name, print_warning, NULL, &out->chain, err);
    if (strcmp(name, hepcl_tracks()->name) != 0)
        return hepcl_catalog_find(name, &out->algorithm, err) == HEPCL_OK
                   ? HEPCL_OK
                   : FAIL_USAGE("%s; or name tracks, or a chain's .json file", err->message);
    /* These passes include the others, and the detector does not change the programs. */
    const hepcl_tracks_options options = {.size = sizeof options,
                                          .preset = hepcl_tracks()->presets->name,
                                          .passes = HEPCL_PASSES_DISPLACED};
    return hepcl_tracks_chain(&options, &out->chain, err);
}

/* `preset` is null for the defaults. They are passed over if they are not valid by themselves, as
   a plugin's may not be. */
static hepcl_status compile_preset(hepcl_context *context, const hepcl_algorithm *algorithm,
                                   const char *preset, hepcl_error *err)
{
    hepcl_settings *settings = NULL;
    hepcl_processor *processor = NULL;
    HEPCL_TRY(hepcl_settings_create(algorithm, &settings, err));
    hepcl_status status = preset ? hepcl_settings_preset(settings, preset, err) : HEPCL_OK;
    const bool is_passed_over =
        !preset && algorithm->preset_count && hepcl_settings_check(settings, NULL) != HEPCL_OK;
    if (status == HEPCL_OK && !is_passed_over)
        status = hepcl_processor_create(context, settings, &processor, err);
    hepcl_processor_release(processor);
    hepcl_settings_release(settings);
    return status;
}

static hepcl_status compile_subject(hepcl_context *context, subject *wanted, hepcl_error *err)
{
    /* A chain serves one device, so each further device needs a new one. */
    if (wanted->chain && hepcl_chain_context(wanted->chain)) {
        hepcl_chain_release(wanted->chain);
        HEPCL_TRY(find_subject(wanted->name, wanted, err));
    }
    if (wanted->chain) return chain_compile_at_once(wanted->chain, context, 0, err);
    const hepcl_algorithm *algorithm = wanted->algorithm;
    HEPCL_TRY(compile_preset(context, algorithm, NULL, err));
    for (size_t i = 0; i < algorithm->preset_count; i++)
        HEPCL_TRY(compile_preset(context, algorithm, algorithm->presets[i].name, err));
    return HEPCL_OK;
}

static hepcl_status compile_subjects(hepcl_context *context, subject *subjects, size_t count,
                                     hepcl_error *err)
{
    const double start = seconds_now();
    for (size_t i = 0; i < count; i++) {
        show_progress("compiling %s, %zu of %zu", subjects[i].name, i + 1, count);
        HEPCL_TRY(
            failed_in(compile_subject(context, &subjects[i], err), err, "%s", subjects[i].name));
        /* PoCL's compiler may have replaced the handlers. */
        catch_interrupts();
        HEPCL_TRY(check_interrupt(err));
    }
    hepcl_context_counts counts = {.size = sizeof counts};
    hepcl_context_get_counts(context, &counts);
    say("%s: %" PRIu64 " programs in %.2f s", hepcl_context_device(context)->name,
        counts.programs_compiled + counts.programs_loaded, seconds_now() - start);
    return HEPCL_OK;
}

/* A run only warns of such a folder, but filling it is all that this command is for. */
static hepcl_status check_cache_folder(hepcl_error *err)
{
    const char *folder = getenv("HEPCL_CACHE_DIR");
    if (!folder || !*folder ||
        (make_folder(folder, NULL) == HEPCL_OK && !access(folder, W_OK | X_OK)))
        return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "HEPCL_CACHE_DIR: %s cannot be written", folder);
}

static hepcl_status open_and_compile(const char *device, subject *subjects, size_t count,
                                     hepcl_error *err)
{
    HEPCL_TRY(check_cache_folder(err));
    /* PoCL finishes a kernel at its first launch, for the launch's sizes. This makes it do so for
       the binary, with the sizes that the CPU shape launches. */
    setenv("POCL_BINARY_SPECIALIZE_WG", "1-1-1-goffs0-smallgrid", 0);
    const hepcl_context_options options = {
        .size = sizeof options, .device = device, .builds_ahead = true};
    hepcl_context *context = NULL;
    hepcl_status status = open_context(&options, &context, err);
    for (hepcl_context *next = context; status == HEPCL_OK && next;) {
        status = compile_subjects(next, subjects, count, err);
        if (status == HEPCL_OK) status = hepcl_context_next(next, &next, err);
    }
    hepcl_context_release(context);
    return status;
}

hepcl_status command_compile(int argc, char **argv, hepcl_error *err)
{
    const char *device = NULL;
    command_line line = {.introduction = introduction};
    ADD_OPTIONS(&line, device_option(&device));
    HEPCL_TRY(parse_options(&line, argc, argv, err));
    if (line.wants_help) return print_help(&line);

    size_t count = line.operand_count;
    while (!line.operand_count && hepcl_catalog_at(count)) count++;
    subject *subjects = calloc(count + 1, sizeof *subjects);
    if (!subjects) return FAIL_MEMORY();
    hepcl_status status = HEPCL_OK;
    for (size_t i = 0; status == HEPCL_OK && i < count; i++)
        status = find_subject(line.operand_count ? line.operands[i] : hepcl_catalog_at(i)->name,
                              &subjects[i], err);
    if (status == HEPCL_OK) status = open_and_compile(device, subjects, count, err);
    for (size_t i = 0; i < count; i++) hepcl_chain_release(subjects[i].chain);
    free(subjects);
    return status;
}
