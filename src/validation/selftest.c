/* Runs the checks of the self-test, and words their findings. */
#include "validation/selftest.h"

#include "base/json_file.h"
#include "validation/arithmetic.h"
#include "validation/reference.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { TEXT_BYTES = 512 };

#define APPEND(text, ...) snprintf((text) + strlen(text), TEXT_BYTES - strlen(text), __VA_ARGS__)

static void print_host(FILE *file)
{
    static const char *const prefixes[] = {"HEPCL_", "OCL_ICD_", "POCL_", "RUSTICL_",
                                           "CUDA_VISIBLE"};
    struct utsname system = {0};
    uname(&system);
    fprintf(file, "hepcl      %s\nsystem     %s %s, %s\n", hepcl_version(), system.sysname,
            system.release, system.machine);
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < HEPCL_LENGTH(prefixes); i++)
            if (!strncmp(*variable, prefixes[i], strlen(prefixes[i])))
                fprintf(file, "variable   %s\n", *variable);
}

void print_device_and_shape(FILE *file, const hepcl_device *device, hepcl_shape shape)
{
    fprintf(file, "device     %s\ndriver     %s, %s\n", device->name, device->platform,
            device->driver);
    fprintf(file,
            "sizes      %u compute units, groups of %u, %u lanes, %" PRIu64
            " KiB local, %.1f GiB\n",
            device->compute_units, device->max_group_size, device->float_lanes,
            device->local_bytes >> 10, (double)device->memory_bytes / 0x1p30);
    fprintf(file, "rounding   %s\nshape      %s\n\n",
            device->rounds_correctly ? "promised" : "not promised",
            shape == HEPCL_SHAPE_GPU ? "gpu" : "cpu");
}

hepcl_status selftest_open(selftest *test, const char *device, hepcl_error *err)
{
    test->findings = json_array();
    print_host(test->text);
    fflush(test->text);
    const hepcl_context_options options = {
        .size = sizeof options, .device = device, .check_memory = true, .junk_byte = 0xA5};
    HEPCL_TRY(hepcl_context_create(&options, &test->context, err));
    const hepcl_device *opened = hepcl_context_device(test->context);
    if (*opened->tuning_file) fprintf(test->text, "tuning     %s\n", opened->tuning_file);
    if (*opened->tuning_warning) fprintf(test->text, "warning    %s\n", opened->tuning_warning);
    print_device_and_shape(test->text, opened, hepcl_context_shape(test->context));
    return hepcl_queue_create(test->context, &test->queue, err);
}

/* The line is flushed, so that a driver's crash leaves the name of the check. */
static void begin_check(selftest *test, const char *group, const char *name)
{
    test->group = group, test->name = name;
    fprintf(test->text, "%-10s %-22s ", group, name);
    fflush(test->text);
}

static void end_check(selftest *test, bool passed, const char *findings)
{
    test->checks++;
    test->failures += !passed;
    fprintf(test->text, "%-8s%s\n", passed ? "ok" : "FAILED", findings);
    append_or_drop(&test->findings,
                   json_pack("{ss ss sb so?}", "group", test->group, "name", test->name, "passed",
                             passed, "findings", json_string(findings)));
}

static void test_arithmetic(selftest *test)
{
    operation_check checks[OPERATIONS];
    hepcl_error failure;
    char text[TEXT_BYTES];
    begin_check(test, "arithmetic", "a kernel runs");
    const bool ran = check_arithmetic(test->context, test->queue, checks, &failure) == HEPCL_OK;
    snprintf(text, sizeof text, "%d sets of operands", OPERAND_SETS);
    end_check(test, ran, ran ? text : failure.message);
    for (const operation_check *check = checks; ran && check < checks + OPERATIONS; check++) {
        begin_check(test, "arithmetic", check->name);
        snprintf(text, sizeof text, "%u wrong", check->wrong);
        if (check->wrong)
            APPEND(text, "; a = %a, b = %a, c = %a give %a, not %a", check->operands[0],
                   check->operands[1], check->operands[2], check->got, check->expected);
        end_check(test, !check->wrong, text);
    }
}

static bool is_same(fingerprint a, fingerprint b)
{
    return a.rows == b.rows && a.hash == b.hash;
}

static hepcl_status find_answer(const hepcl_algorithm *algorithm, const known_answer *known,
                                hepcl_context *context, hepcl_queue *queue, known_answer *got,
                                hepcl_error *err)
{
    known_case job;
    hepcl_table *result = NULL;
    hepcl_status status = known_case_open(algorithm, known, &job, err);
    if (status == HEPCL_OK)
        status = fingerprint_of(hepcl_payload_table(job.event), &got->input, err);
    if (status == HEPCL_OK) status = known_case_run(&job, context, queue, &result, err);
    if (status == HEPCL_OK) status = fingerprint_of(result, &got->result, err);
    hepcl_table_release(result);
    known_case_close(&job);
    return status;
}

static void test_answer(selftest *test, const hepcl_algorithm *algorithm, const known_answer *known)
{
    begin_check(test, algorithm->name, known->preset ? known->preset : "defaults");
    known_answer got = {0};
    hepcl_error failure;
    if (find_answer(algorithm, known, test->context, test->queue, &got, &failure) != HEPCL_OK) {
        end_check(test, false, failure.message);
        return;
    }
    char text[TEXT_BYTES];
    snprintf(text, sizeof text, "%zu %s, checksum %016" PRIx64, got.result.rows,
             algorithm->outputs->name, got.result.hash);
    if (!is_same(got.result, known->result))
        APPEND(text, "; expected %zu and %016" PRIx64, known->result.rows, known->result.hash);
    if (!is_same(got.input, known->input))
        APPEND(text, "; the host simulated another event, of %zu rows and %016" PRIx64,
               got.input.rows, got.input.hash);
    end_check(test, is_same(got.result, known->result), text);
}

bool selftest_next(selftest *test)
{
    if (!test->checks) {
        test_arithmetic(test);
        return true;
    }
    const algorithm_reference *reference = NULL;
    while ((reference = reference_at(test->algorithm)) && test->answer == reference->answer_count)
        test->algorithm++, test->answer = 0;
    if (reference) test_answer(test, reference->algorithm(), &reference->answers[test->answer++]);
    return reference;
}

hepcl_status selftest_finish(selftest *test, hepcl_error *err)
{
    fprintf(test->text, "\n%zu of %zu checks passed\n", test->checks - test->failures,
            test->checks);
    fflush(test->text);
    if (!test->failures) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_DEVICE, "%s does not give the bytes of other devices",
                      hepcl_context_device(test->context)->name);
}

void selftest_close(selftest *test)
{
    json_decref(test->findings);
    hepcl_queue_release(test->queue);
    hepcl_context_release(test->context);
}
