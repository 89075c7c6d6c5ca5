/* Makes and runs the job of a known answer. */
#include "validation/known_answers.h"

#include "simulation/tracker.h"

#include <hepcl/algorithm.h>

static hepcl_status simulate_hits(uint32_t number, uint32_t pileup, known_case *out,
                                  hepcl_error *err)
{
    enum { SEED = 1 };
    tracker_event event;
    hepcl_table *view = NULL;
    hepcl_status status = tracker_simulate(SEED, number, pileup, &event, err);
    if (status == HEPCL_OK) status = tracker_view(&event, TRACKER_HITS, &view, err);
    if (status == HEPCL_OK) status = hepcl_payload_create(view, &out->event, err);
    hepcl_table_release(view);
    tracker_event_free(&event);
    return status;
}

hepcl_status simulate_known_hits(known_case *out, hepcl_error *err)
{
    return simulate_hits(0, 10, out, err);
}

hepcl_status simulate_full_hits(uint32_t event, known_case *out, hepcl_error *err)
{
    return simulate_hits(event, FULL_PILEUP, out, err);
}

hepcl_status known_case_open(const hepcl_algorithm *algorithm, const known_answer *answer,
                             known_case *out, hepcl_error *err)
{
    *out = (known_case){0};
    HEPCL_TRY(hepcl_settings_create(algorithm, &out->settings, err));
    if (answer->preset) HEPCL_TRY(hepcl_settings_preset(out->settings, answer->preset, err));
    return answer->simulate(out, err);
}

hepcl_status known_case_run(const known_case *job, hepcl_context *context, hepcl_queue *queue,
                            hepcl_table **out, hepcl_error *err)
{
    hepcl_job_options options = {.size = sizeof options, .conditions = job->conditions};
    hepcl_input second = {0};
    if (job->second_input) {
        second = (hepcl_input){hepcl_settings_algorithm(job->settings)->inputs[1].name,
                               (hepcl_table *)hepcl_payload_table(job->second_input)};
        options.inputs = &second, options.input_count = 1;
    }
    hepcl_processor *processor = NULL;
    HEPCL_TRY(hepcl_processor_create(context, job->settings, &processor, err));
    const hepcl_status status = hepcl_run(
        queue, processor, (hepcl_table *)hepcl_payload_table(job->event), &options, out, err);
    hepcl_processor_release(processor);
    return status;
}

void known_case_close(const known_case *job)
{
    hepcl_settings_release(job->settings);
    hepcl_payload_release(job->event);
    hepcl_payload_release(job->second_input);
    hepcl_conditions_release(job->conditions);
}

hepcl_status fingerprint_of(const hepcl_table *table, fingerprint *out, hepcl_error *err)
{
    hepcl_payload *copy = NULL;
    HEPCL_TRY(hepcl_payload_create(table, &copy, err));
    *out = (fingerprint){hepcl_table_rows(table), hepcl_payload_identity(copy).low};
    hepcl_payload_release(copy);
    return HEPCL_OK;
}
