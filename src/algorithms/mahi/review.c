/* Warns if MAHI had to fit other pulse offsets than the user expects. */
#include "model/review.h"

#include "algorithms/mahi/fitter.h"
#include "algorithms/mahi/records.h"

static bool has_offsets(const hepcl_settings *settings, const double *offsets, size_t count)
{
    size_t count_in_force = 0;
    const double *in_force = hepcl_settings_get_list(settings, "pulseOffsets", &count_in_force);
    bool is_same = count == count_in_force;
    for (size_t i = 0; is_same && i < count; i++) is_same = offsets[i] == in_force[i];
    return is_same;
}

/* The offsets in force are the user's if neither the preset nor the conditions have them. */
static bool has_users_offsets(const hepcl_review *review)
{
    size_t count = 0;
    const double *of_preset = hepcl_settings_get_list(review->preset, "pulseOffsets", &count);
    if (has_offsets(review->settings, of_preset, count)) return false;
    const hepcl_payload *record = review->payloads[PULSE_OFFSETS];
    const hepcl_column *suggested =
        record ? hepcl_table_find(hepcl_payload_table(record), "pulseOffsets") : NULL;
    return !suggested || !has_offsets(review->settings, suggested->data, suggested->width);
}

/* CMS expects a shift for the few digis with an early soi. So it is worth a warning only if it
   meets all digis, or offsets that the user chose. */
void mahi_review_results(const hepcl_review *review)
{
    const uint64_t *counters = review->counters;
    if (!counters[TALLY_SHIFTED]) return;
    const uint64_t good = counters[TALLY_DIGIS] - counters[TALLY_CORRUPT] - counters[TALLY_MASKED];
    const bool meets_all = counters[TALLY_SHIFTED] >= good;
    if (meets_all || has_users_offsets(review))
        REVIEW_DOUBT(review,
                     "pulseOffsets were shifted up for %s digis, since with their soi the first "
                     "offset would peak before the window; amp0 is then that of a later offset",
                     meets_all ? "all" : "some");
}
