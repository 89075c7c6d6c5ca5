/* Runs the checks of the self-test, and words their findings. */
#include "validation/selftest.h"

#include "validation/arithmetic.h"
#include "validation/reference.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { TEXT_BYTES = 512 };

#define APPEND(text, ...) snprintf((text) + strlen(text), TEXT_BYTES - strlen(text), __VA_ARGS__)

static void end_check(selftest *test, bool passed, const char *findings)
{
    test->checks++;
    test->failures += !passed;
    test->on_end(passed, findings);
}

static void test_arithmetic(selftest *test, hepcl_context *context, hepcl_queue *queue)
{
    operation_check checks[OPERATIONS];
    hepcl_error failure;
    char text[TEXT_BYTES];
    test->on_begin("arithmetic", "a kernel runs");
    const bool ran = check_arithmetic(context, queue, checks, &failure) == HEPCL_OK;
    snprintf(text, sizeof text, "%d sets of operands", OPERAND_SETS);
    end_check(test, ran, ran ? text : failure.message);
    for (const operation_check *check = checks; ran && check < checks + OPERATIONS; check++) {
        test->on_begin("arithmetic", check->name);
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

static void test_answer(selftest *test, const hepcl_algorithm *algorithm, const known_answer *known,
                        hepcl_context *context, hepcl_queue *queue)
{
    test->on_begin(algorithm->name, known->preset ? known->preset : "defaults");
    known_answer got = {0};
    hepcl_error failure;
    if (find_answer(algorithm, known, context, queue, &got, &failure) != HEPCL_OK) {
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

hepcl_status run_selftest(selftest *test, hepcl_context *context, hepcl_error *err)
{
    hepcl_queue *queue = NULL;
    HEPCL_TRY(hepcl_queue_create(context, &queue, err));
    test_arithmetic(test, context, queue);
    const algorithm_reference *reference = NULL;
    for (size_t i = 0; (reference = reference_at(i)); i++)
        for (size_t k = 0; k < reference->answer_count; k++)
            test_answer(test, reference->algorithm(), &reference->answers[k], context, queue);
    hepcl_queue_release(queue);
    return HEPCL_OK;
}
