#include "validation/known_answers.h"

#include "base/checks.h"
#include "simulation/hcal.h"
#include "simulation/tracker.h"

#include <hepcl/algorithm.h>
#include <hepcl/hepcl.h>

#include <stdlib.h>

enum { SEED = 1, TRACKER_PILEUP = 10, HCAL_PILEUP = 60 };

const known_answer *known_answer_at(size_t index)
{
    /* tests/analysis/known_answers.c holds these results to the serial references and the truth. */
    static const known_answer answers[] = {
        {hepcl_triplet, "generic", {3418, 0x47a007461559cba5}, {1138, 0xa5151e904c85735d}},
        {hepcl_triplet, "itk-pixel", {3418, 0x47a007461559cba5}, {500, 0x356c0c4245a526f6}},
        {hepcl_gbts, "trackml", {3418, 0x47a007461559cba5}, {219, 0x93b0c17e7c25ea9a}},
        {hepcl_mahi, "run3", {15840, 0xd4706b048a5956f1}, {15840, 0xa5eca79442aafd5b}}};
    return index < HEPCL_LENGTH(answers) ? &answers[index] : NULL;
}

static hepcl_status simulate_hits(known_case *out, hepcl_error *err)
{
    tracker_event event;
    hepcl_table *view = NULL;
    hepcl_status status = tracker_simulate(SEED, 0, TRACKER_PILEUP, &event, err);
    if (status == HEPCL_OK) status = tracker_view(&event, TRACKER_HITS, &view, err);
    if (status == HEPCL_OK) status = hepcl_payload_create(view, &out->event, err);
    hepcl_table_release(view);
    tracker_event_free(&event);
    return status;
}

static hepcl_status simulate_digis(known_case *out, hepcl_error *err)
{
    struct {
        hcal_detector detector;
        hcal_digi digis[HCAL_CHANNELS];
    } *own = malloc(sizeof *own);
    if (!own) return FAIL_HOST_MEMORY(err);
    hcal_build(SEED, &own->detector);
    hcal_simulate(&own->detector, SEED, 0, HCAL_PILEUP, own->digis);
    hepcl_table *view = NULL;
    hepcl_status status = hcal_digis_view(own->digis, HCAL_CHANNELS, HCAL_DIGIS, &view, err);
    if (status == HEPCL_OK) status = hepcl_payload_create(view, &out->event, err);
    if (status == HEPCL_OK) status = hcal_conditions(&own->detector, &out->conditions, err);
    hepcl_table_release(view);
    free(own);
    return status;
}

hepcl_status known_case_open(const known_answer *answer, known_case *out, hepcl_error *err)
{
    *out = (known_case){0};
    HEPCL_TRY(hepcl_settings_create(answer->algorithm(), &out->settings, err));
    HEPCL_TRY(hepcl_settings_preset(out->settings, answer->preset, err));
    return answer->algorithm == hepcl_mahi ? simulate_digis(out, err) : simulate_hits(out, err);
}

hepcl_status known_case_run(const known_case *own, hepcl_context *context, hepcl_queue *queue,
                            hepcl_table **out, hepcl_error *err)
{
    const hepcl_job_options options = {.size = sizeof options, .conditions = own->conditions};
    hepcl_processor *processor = NULL;
    HEPCL_TRY(hepcl_processor_create(context, own->settings, &processor, err));
    const hepcl_status status = hepcl_run(
        queue, processor, (hepcl_table *)hepcl_payload_table(own->event), &options, out, err);
    hepcl_processor_release(processor);
    return status;
}

void known_case_close(const known_case *own)
{
    hepcl_settings_release(own->settings);
    hepcl_payload_release(own->event);
    hepcl_conditions_release(own->conditions);
}

hepcl_status fingerprint_of(const hepcl_table *table, fingerprint *out, hepcl_error *err)
{
    hepcl_payload *copy = NULL;
    HEPCL_TRY(hepcl_payload_create(table, &copy, err));
    *out = (fingerprint){hepcl_table_rows(table), hepcl_payload_identity(copy).low};
    hepcl_payload_release(copy);
    return HEPCL_OK;
}
