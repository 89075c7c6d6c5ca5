/* Lets Python run the self-test, check by check. */
#include "base/plain_locale.h"
#include "binding/reports.h"
#include "validation/held_report.h"
#include "validation/selftest.h"

struct hepcl_binding_selftest {
    selftest test;
    held_report report;
};

static hepcl_status start(hepcl_binding_selftest *wrapper, const char *device, hepcl_error *err)
{
    HEPCL_TRY(held_report_open(&wrapper->report, err));
    wrapper->test.text = wrapper->report.stream;
    locale_t before;
    HEPCL_TRY(enter_plain_locale(&before, err));
    const hepcl_status status = selftest_open(&wrapper->test, device, err);
    leave_plain_locale(before);
    return status;
}

hepcl_status hepcl_binding_selftest_create(const char *device, hepcl_binding_selftest **out,
                                           hepcl_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out) return FAIL_HOST_MEMORY(err);
    const hepcl_status status = start(*out, device, err);
    if (status != HEPCL_OK) hepcl_binding_selftest_release(*out);
    return status;
}

void hepcl_binding_selftest_release(hepcl_binding_selftest *wrapper)
{
    selftest_close(&wrapper->test);
    held_report_close(&wrapper->report);
    free(wrapper);
}

bool hepcl_binding_selftest_next(hepcl_binding_selftest *wrapper)
{
    return selftest_next(&wrapper->test);
}

hepcl_status hepcl_binding_selftest_finish(hepcl_binding_selftest *wrapper,
                                           hepcl_warning_handler *handler,
                                           hepcl_binding_report *out, hepcl_error *err)
{
    selftest *test = &wrapper->test;
    hepcl_error failure;
    const bool passed = selftest_finish(test, &failure) == HEPCL_OK;
    if (!passed) handler(failure.message, NULL);
    json_t *root =
        json_pack("{sb so? sO}", "passed", passed, "device",
                  json_string(hepcl_context_device(test->context)->name), "checks", test->findings);
    HEPCL_TRY(held_report_finish(&wrapper->report, root, err));
    *out = (hepcl_binding_report){wrapper->report.text, wrapper->report.json};
    return HEPCL_OK;
}
