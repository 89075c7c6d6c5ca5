/* Lets Python compare results, event by event. */
#include "base/plain_locale.h"
#include "binding/reports.h"
#include "validation/compare.h"
#include "validation/held_report.h"

struct hepcl_binding_comparison {
    comparison_request request;
    comparison found;
    held_report report;
};

static hepcl_status plan(hepcl_binding_comparison *wrapper, const hepcl_binding_allowance *allowed,
                         const hepcl_table *const *tables, hepcl_error *err)
{
    comparison_request *request = &wrapper->request;
    *request = (comparison_request){.files = {allowed->names[0], allowed->names[1]},
                                    .columns = allowed->columns,
                                    .least_overlap = allowed->least_overlap,
                                    .most_outliers = allowed->most_outliers};
    for (size_t i = 0; i < allowed->tolerance_count; i++)
        HEPCL_TRY(add_tolerance(request, allowed->tolerances[2 * i], allowed->tolerances[2 * i + 1],
                                err));
    HEPCL_TRY(held_report_open(&wrapper->report, err));
    return plan_comparison(request, tables, &wrapper->found, err);
}

hepcl_status hepcl_binding_compare_create(const hepcl_binding_allowance *allowed,
                                          const hepcl_table *const *tables,
                                          hepcl_binding_comparison **out, hepcl_error *err)
{
    locale_t before;
    HEPCL_TRY(enter_plain_locale(&before, err));
    *out = calloc(1, sizeof **out);
    const hepcl_status status = *out ? plan(*out, allowed, tables, err) : FAIL_HOST_MEMORY(err);
    leave_plain_locale(before);
    if (status != HEPCL_OK && *out) hepcl_binding_compare_release(*out);
    return status;
}

void hepcl_binding_compare_release(hepcl_binding_comparison *wrapper)
{
    held_report_close(&wrapper->report);
    free(wrapper);
}

hepcl_status hepcl_binding_compare_event(hepcl_binding_comparison *wrapper,
                                         const hepcl_event_id *id, uint64_t place,
                                         const hepcl_table *const *tables, hepcl_error *err)
{
    return compare_event(&wrapper->found, id, place, tables, err);
}

hepcl_status hepcl_binding_compare_finish(hepcl_binding_comparison *wrapper, const uint64_t *events,
                                          hepcl_binding_report *out, hepcl_error *err)
{
    comparison *found = &wrapper->found;
    memcpy(found->events, events, sizeof found->events);
    HEPCL_TRY(compare_finish(&wrapper->request, found, err));
    locale_t before;
    HEPCL_TRY(enter_plain_locale(&before, err));
    print_comparison(wrapper->report.stream, found, &wrapper->request);
    const hepcl_status status =
        held_report_finish(&wrapper->report, comparison_json(found, &wrapper->request), err);
    leave_plain_locale(before);
    *out = (hepcl_binding_report){wrapper->report.text, wrapper->report.json};
    return status;
}
