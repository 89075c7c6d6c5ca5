/* Finds or makes the variant of a processor for conditions that give keys to its settings. */
#include "base/checks.h"
#include "runtime/device/identity.h"
#include "runtime/job/processor.h"

/* Takes the variant for these keys off the parent's list and returns it. If there is none, it
   returns null, and drops the least recently used variant if the list is full. The caller holds the
   family's lock. */
static hepcl_processor *take_variant(hepcl_processor *parent, hepcl_identity keys)
{
    enum { MOST_VARIANTS = 256 };
    hepcl_processor **link = &parent->next_variant;
    for (size_t seen = 1; *link && !identity_equal((*link)->keys, keys); seen++) {
        if (seen < MOST_VARIANTS) {
            link = &(*link)->next_variant;
            continue;
        }
        hepcl_processor_release(*link);
        *link = NULL;
    }
    hepcl_processor *found = *link;
    if (found) *link = found->next_variant;
    return found;
}

static hepcl_status make_variant(const hepcl_processor *parent, const record_set *records,
                                 hepcl_identity keys, hepcl_processor **out, hepcl_error *err)
{
    hepcl_settings *settings = NULL;
    HEPCL_TRY(records_apply(records, parent->family->settings, &settings, err));
    const hepcl_status status =
        processor_create_in(parent->family, parent->context, settings, out, err);
    hepcl_settings_release(settings);
    if (status != HEPCL_OK) return status;
    (*out)->is_variant = true;
    (*out)->keys = keys;
    return HEPCL_OK;
}

hepcl_status processor_for_records(hepcl_processor *processor, const record_set *records,
                                   hepcl_processor **out, hepcl_error *err)
{
    hepcl_identity keys;
    if (!records_give_keys(records, &keys) || identity_equal(keys, processor->keys)) {
        *out = processor_retain(processor);
        return HEPCL_OK;
    }
    if (processor->is_variant)
        return HEPCL_FAIL(
            err, HEPCL_E_ARGUMENT,
            "a processor from hepcl_processor_at serves only the keys of its interval");
    pthread_mutex_lock(&processor->family->lock);
    hepcl_processor *variant = take_variant(processor, keys);
    const hepcl_status status =
        variant ? HEPCL_OK : make_variant(processor, records, keys, &variant, err);
    if (status == HEPCL_OK) {
        variant->next_variant = processor->next_variant;
        processor->next_variant = variant;
        *out = processor_retain(variant);
    }
    pthread_mutex_unlock(&processor->family->lock);
    return status;
}

hepcl_status hepcl_processor_at(hepcl_processor *processor, hepcl_conditions *conditions,
                                uint64_t key, hepcl_processor **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(processor);
    HEPCL_TRY(context_check(processor->context, err));
    record_set *records = NULL;
    HEPCL_TRY(records_find(processor->algorithm, conditions, key, &records, err));
    const hepcl_status status = processor_for_records(processor, records, out, err);
    records_release(records);
    return status;
}
