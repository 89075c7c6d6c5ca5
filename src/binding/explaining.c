/* Lets Python explain a seeder's losses, event by event. */
#include "base/plain_locale.h"
#include "binding/reports.h"
#include "stream/step_review.h"
#include "validation/explanation.h"
#include "validation/held_report.h"

struct hepcl_binding_explanation {
    explanation task;
    run_listener listener;
    held_report report;
    uint32_t volumes[256];
    size_t volume_count;
};

static hepcl_status start(hepcl_binding_explanation *wrapper,
                          const hepcl_binding_question *question, const hepcl_chain *chain,
                          hepcl_context *context, hepcl_error *err)
{
    explanation *task = &wrapper->task;
    for (size_t i = 0; i < question->hit_count; i++)
        HEPCL_TRY(explanation_name_hit(task, question->hits[i], "track", err));
    task->has_particle = question->particle != NULL;
    task->particle = question->particle ? *question->particle : 0;
    task->has_event = question->event != NULL;
    task->event = question->event ? *question->event : 0;
    task->choice = choice_of(question->least_pt, question->most_vertex_r, question->beam);
    task->choice.least_layers = question->least_layers;
    task->max_work = question->max_work;
    HEPCL_TRY(held_report_open(&wrapper->report, err));
    task->report = (explain_report){wrapper->report.stream, .wants_json = true};
    HEPCL_TRY(explanation_open(task, chain, &wrapper->listener, err));
    HEPCL_TRY(chain_list_volumes(chain, wrapper->volumes, HEPCL_LENGTH(wrapper->volumes),
                                 &wrapper->volume_count, err));
    return explanation_start(task, context, err);
}

hepcl_status hepcl_binding_explain_create(const hepcl_binding_question *question,
                                          const hepcl_chain *chain, hepcl_context *context,
                                          hepcl_warning_handler *handler,
                                          hepcl_binding_explanation **out, hepcl_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out) return FAIL_HOST_MEMORY(err);
    (*out)->listener.handler = handler;
    const hepcl_status status = start(*out, question, chain, context, err);
    if (status != HEPCL_OK) hepcl_binding_explain_release(*out);
    return status;
}

void hepcl_binding_explain_release(hepcl_binding_explanation *wrapper)
{
    explanation_close(&wrapper->task);
    held_report_close(&wrapper->report);
    free(wrapper);
}

const hepcl_table_spec *hepcl_binding_explain_spec(const hepcl_binding_explanation *wrapper)
{
    return &wrapper->task.hits_spec;
}

const uint32_t *hepcl_binding_explain_volumes(const hepcl_binding_explanation *wrapper,
                                              size_t *count)
{
    *count = wrapper->volume_count;
    return wrapper->volumes;
}

const hepcl_table_spec *hepcl_binding_explain_further_spec(const hepcl_binding_explanation *wrapper)
{
    return wrapper->task.further_spec;
}

hepcl_status hepcl_binding_explain_further(hepcl_binding_explanation *wrapper, hepcl_table *rows,
                                           hepcl_error *err)
{
    return explanation_set_further(&wrapper->task, rows, err);
}

hepcl_status hepcl_binding_explain_hits(hepcl_binding_explanation *wrapper, const char *path,
                                        const hepcl_event_id *id, hepcl_table *hits, bool *is_kept,
                                        hepcl_error *err)
{
    const hit_event event = {path, .id = *id, .hits = hits};
    HEPCL_TRY(explanation_add_hits(&event, &wrapper->task, err));
    *is_kept = wrapper->task.named.hits == hits;
    return HEPCL_OK;
}

hepcl_status hepcl_binding_explain_truth(hepcl_binding_explanation *wrapper, const char *path,
                                         const hepcl_event_id *id, hepcl_table *hits,
                                         const hepcl_table *links, const hepcl_table *particles,
                                         hepcl_error *err)
{
    locale_t before;
    HEPCL_TRY(enter_plain_locale(&before, err));
    const hit_event event = {path, .id = *id, .hits = hits};
    true_event truth;
    hepcl_status status =
        failed_in(truth_join(hits, links, particles, &truth, err), err, "%s", path);
    if (status == HEPCL_OK) status = explanation_add_truth(&event, &truth, &wrapper->task, err);
    truth_free(&truth);
    leave_plain_locale(before);
    return status;
}

hepcl_status hepcl_binding_explain_finish(hepcl_binding_explanation *wrapper,
                                          hepcl_binding_report *out, hepcl_error *err)
{
    locale_t before;
    HEPCL_TRY(enter_plain_locale(&before, err));
    explanation *task = &wrapper->task;
    hepcl_status status =
        explanation_finish(task, (warning_sink){wrapper->listener.handler, NULL}, err);
    if (status == HEPCL_OK) {
        report_end_text(&task->report);
        status = held_report_finish(&wrapper->report, report_json(&task->report), err);
    }
    leave_plain_locale(before);
    *out = (hepcl_binding_report){wrapper->report.text, wrapper->report.json};
    return status;
}
