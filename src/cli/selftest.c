#include "cli/cli.h"
#include "validation/arithmetic.h"
#include "validation/known_answers.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static const char help[] =
    "usage: hepcl selftest [--device SPEC]\n"
    "Checks a device's arithmetic, and that each algorithm gives the known bytes on it. The report "
    "has\n"
    "what a bug report needs. The exit status is 4 if a check fails.\n\n"
    "  --device SPEC        gpu, cpu, an index from 'hepcl devices', or part of a name\n";

typedef struct selftest {
    hepcl_context *context;
    hepcl_queue *queue;
    size_t checks, failures;
} selftest;

static void print_host(void)
{
    static const char *const prefixes[] = {"HEPCL_", "OCL_ICD_", "POCL_", "RUSTICL_",
                                           "CUDA_VISIBLE"};
    struct utsname system = {0};
    uname(&system);
    printf("hepcl      %s\nsystem     %s %s, %s\n", hepcl_version(), system.sysname, system.release,
           system.machine);
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < HEPCL_LENGTH(prefixes); i++)
            if (!strncmp(*variable, prefixes[i], strlen(prefixes[i])))
                printf("variable   %s\n", *variable);
}

static void print_device(const hepcl_context *context)
{
    const hepcl_device *device = hepcl_context_device(context);
    printf("device     %s\ndriver     %s, %s\n", device->name, device->platform, device->driver);
    printf("sizes      %u compute units, groups of %u, %u lanes, %" PRIu64 " KiB local, %.1f GiB\n",
           device->compute_units, device->max_group_size, device->float_lanes,
           device->local_bytes >> 10, (double)device->memory_bytes / 0x1p30);
    printf("rounding   %s\nshape      %s\n\n",
           device->rounds_correctly ? "promised" : "not promised",
           hepcl_context_shape(context) == HEPCL_SHAPE_GPU ? "gpu" : "cpu");
}

/* Flushed, so that a driver's crash leaves the name of the check. */
static void begin_check(const char *group, const char *name)
{
    printf("%-10s %-22s ", group, name);
    fflush(stdout);
}

static void give_verdict(selftest *own, bool passed)
{
    own->checks++;
    own->failures += !passed;
    fputs(passed ? "ok      " : "FAILED  ", stdout);
}

static void test_arithmetic(selftest *own)
{
    operation_check checks[OPERATIONS];
    hepcl_error err;
    begin_check("arithmetic", "a kernel runs");
    const bool ran = check_arithmetic(own->context, own->queue, checks, &err) == HEPCL_OK;
    give_verdict(own, ran);
    if (ran) printf("%d sets of operands\n", OPERAND_SETS);
    else puts(err.message);
    for (const operation_check *check = checks; ran && check < checks + OPERATIONS; check++) {
        begin_check("arithmetic", check->name);
        give_verdict(own, !check->wrong);
        printf("%u wrong", check->wrong);
        if (check->wrong)
            printf("; a = %a, b = %a, c = %a give %a, not %a", check->operands[0],
                   check->operands[1], check->operands[2], check->got, check->expected);
        putchar('\n');
    }
}

static bool is_same(fingerprint a, fingerprint b)
{
    return a.rows == b.rows && a.hash == b.hash;
}

static hepcl_status find_answer(const selftest *own, const known_answer *known, known_answer *got,
                                hepcl_error *err)
{
    known_case job;
    hepcl_table *result = NULL;
    hepcl_status status = known_case_open(known, &job, err);
    if (status == HEPCL_OK)
        status = fingerprint_of(hepcl_payload_table(job.event), &got->input, err);
    if (status == HEPCL_OK) status = known_case_run(&job, own->context, own->queue, &result, err);
    if (status == HEPCL_OK) status = fingerprint_of(result, &got->result, err);
    hepcl_table_release(result);
    known_case_close(&job);
    return status;
}

static void test_algorithm(selftest *own, const known_answer *known)
{
    begin_check(known->algorithm()->name, known->preset);
    known_answer got = {0};
    hepcl_error err;
    const bool ran = find_answer(own, known, &got, &err) == HEPCL_OK;
    give_verdict(own, ran && is_same(got.result, known->result));
    if (!ran) {
        puts(err.message);
        return;
    }
    printf("%zu %s, checksum %016" PRIx64, got.result.rows, known->algorithm()->outputs->name,
           got.result.hash);
    if (!is_same(got.result, known->result))
        printf("; expected %zu and %016" PRIx64, known->result.rows, known->result.hash);
    if (!is_same(got.input, known->input))
        printf("; the host simulated another event, of %zu rows and %016" PRIx64, got.input.rows,
               got.input.hash);
    putchar('\n');
}

static hepcl_status run(selftest *own, const char *device, hepcl_error *err)
{
    const hepcl_context_options options = {
        .size = sizeof options, .device = device, .check_memory = true, .junk_byte = 0xA5};
    print_host();
    fflush(stdout);
    move_driver_caches();
    limit_pocl_threads(0);
    HEPCL_TRY(hepcl_context_create(&options, &own->context, err));
    print_device(own->context);
    HEPCL_TRY(hepcl_queue_create(own->context, &own->queue, err));
    test_arithmetic(own);
    for (size_t i = 0; known_answer_at(i); i++) test_algorithm(own, known_answer_at(i));
    printf("\n%zu of %zu checks passed\n", own->checks - own->failures, own->checks);
    fflush(stdout);
    return own->failures
               ? HEPCL_FAIL(err, HEPCL_E_DEVICE, "%s does not give the bytes of other devices",
                            hepcl_context_device(own->context)->name)
               : HEPCL_OK;
}

hepcl_status command_selftest(int argc, char **argv, hepcl_error *err)
{
    enum { DEVICE = 256 };
    static const struct option options[] = {
        {"device", 1, NULL, DEVICE}, {"help", 0, NULL, 'h'}, {0}};
    const char *device = NULL;
    for (int code = 0; code != -1;) {
        const char *name = NULL;
        HEPCL_TRY(next_option(argc, argv, options, &code, &name, err));
        if (code == DEVICE) device = optarg;
        if (code != 'h') continue;
        fputs(help, stdout);
        return HEPCL_OK;
    }
    if (optind < argc) return FAIL_USAGE("unexpected argument '%s'", argv[optind]);
    selftest own = {0};
    const hepcl_status status = run(&own, device, err);
    hepcl_queue_release(own.queue);
    hepcl_context_release(own.context);
    return status;
}
