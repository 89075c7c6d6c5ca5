/* What a step's algorithm is shown when it is asked to review a run; see hepcl_review. */
#include "stream/step_review.h"

#include "base/array.h"
#include "base/identities.h"
#include "base/intervals.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Returns whether the text is new. Without the memory to note it, it may come again. */
static bool note_warning(warning_list *told, const char *text)
{
    const uint64_t hash = XXH3_64bits(text, strlen(text));
    for (size_t i = told->count; i--;)
        if (told->hashes[i] == hash) return false;
    if (ARRAY_RESERVE(told->hashes, told->capacity, told->count + 1, NULL) == HEPCL_OK)
        told->hashes[told->count++] = hash;
    return true;
}

void step_review_tell(step_review *review, warning_kind kind, const char *format, ...)
{
    char text[sizeof review->listener->first_doubt.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (review->listener && note_warning(&review->told, text))
        listener_tell(review->listener, kind, "%s%s", MESSAGE_PREFIX(review->chain, review->place),
                      text);
}

static void take_warning(const hepcl_review *shown, bool is_doubt, const char *text)
{
    step_review_tell((step_review *)shown, is_doubt ? WARNING_DOUBT : WARNING_REMARK, "%s", text);
}

hepcl_status step_review_open(const hepcl_chain *chain, size_t step, run_listener *listener,
                              step_review *out, hepcl_error *err)
{
    *out = (step_review){.shown = {.size = sizeof out->shown, .warn = take_warning},
                         .chain = chain,
                         .place = step,
                         .step = hepcl_chain_step(chain, step),
                         .listener = listener};
    const hepcl_algorithm *algorithm = algorithm_of(out->step);
    out->declaration = full_declaration(algorithm);
    out->shown.payloads = calloc(algorithm->record_count + 1, sizeof(hepcl_payload *));
    if (!out->shown.payloads) return FAIL_HOST_MEMORY(err);
    hepcl_settings *preset = NULL;
    HEPCL_TRY(hepcl_settings_create(algorithm, &preset, err));
    out->shown.preset = preset;
    const char *name = hepcl_settings_last_preset(out->step->settings);
    return name ? hepcl_settings_preset(preset, name, err) : HEPCL_OK;
}

static void unload(step_review *review)
{
    hepcl_payload **payloads = (hepcl_payload **)review->shown.payloads;
    for (size_t i = 0; payloads && i < review->declaration.record_count; i++) {
        hepcl_payload_release(payloads[i]);
        payloads[i] = NULL;
    }
    hepcl_settings_release((hepcl_settings *)review->shown.settings);
    review->shown.settings = NULL;
}

void step_review_close(step_review *review)
{
    unload(review);
    free((void *)review->shown.payloads);
    hepcl_settings_release((hepcl_settings *)review->shown.preset);
    free(review->told.hashes);
}

hepcl_status step_review_load(step_review *review, uint64_t key, hepcl_error *err)
{
    hepcl_conditions *conditions = review->step->conditions;
    hepcl_identity identity = {0};
    if (conditions)
        HEPCL_TRY(
            hepcl_conditions_identity(conditions, key, algorithm_of(review->step), &identity, err));
    if (review->shown.settings && identity_equal(identity, review->identity)) return HEPCL_OK;
    unload(review);
    review->identity = identity;
    /* The identity has shown that any record which is not found is an optional one. */
    for (size_t i = 0; conditions && i < review->declaration.record_count; i++)
        hepcl_conditions_find(conditions, review->declaration.records[i].name, key,
                              (hepcl_payload **)&review->shown.payloads[i], NULL);
    return settings_in_force(conditions, key, review->step->settings,
                             (hepcl_settings **)&review->shown.settings, err);
}

hepcl_status earliest_settings(const hepcl_step *step, hepcl_settings **out, hepcl_error *err)
{
    uint64_t start = 0;
    first_start_of(step->conditions, algorithm_of(step), &start);
    HEPCL_TRY(settings_in_force(step->conditions, start, step->settings, out, err));
    return hepcl_settings_check(*out, err);
}
