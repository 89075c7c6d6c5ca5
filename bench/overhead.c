/* Times what the runtime itself costs, and prints the medians as JSON: a bare launch and read-back
   in plain OpenCL, and jobs without rows, from submit to result.

   usage: hepcl-overhead REPEATS     $HEPCL_DEVICE chooses the device */
#include "clock.h"

#include <hepcl/algorithm.h>
#include <hepcl/hepcl.h>
#include <hepcl/opencl.h>

#include <stdio.h>

/* The algorithm "empty" is the smallest possible: one launch, which publishes an output of no rows.
 */
static hepcl_status configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                              hepcl_error *err)
{
    (void)settings, (void)err;
    static const hepcl_source source = {
        "empty.cl",
        "KERNEL empty(global uchar *table, hepcl_map map, global hepcl_report *report) {\n"
        "    hepcl_output_end_event(hepcl_output_of(table, &map, 0), 0, 0);\n"
        "    hepcl_output_publish(hepcl_output_of(table, &map, 0), report);\n"
        "}\n"};
    hepcl_program *program =
        hepcl_setup_program(setup, (const hepcl_source *[]){&source, NULL}, 1, NULL);
    *(const hepcl_kernel **)state = hepcl_setup_kernel(setup, program, "empty");
    return HEPCL_OK;
}

static hepcl_status enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    (void)err;
    const hepcl_bound_table *output = hepcl_pass_output(pass, 0, 0);
    HEPCL_LAUNCH(pass, *(const hepcl_kernel *const *)state, 1, 1, HEPCL_TABLE(output),
                 HEPCL_BUFFER(hepcl_pass_report(pass)));
    return HEPCL_OK;
}

static const hepcl_table_spec table = {"table",
                                       &(hepcl_column_spec){.name = "x", .type = HEPCL_F32}, 1};
static const hepcl_algorithm empty = {.size = sizeof empty,
                                      .name = "empty",
                                      .inputs = &table,
                                      .input_count = 1,
                                      .outputs = &table,
                                      .output_count = 1,
                                      .state_size = sizeof(hepcl_kernel *),
                                      .configure = configure,
                                      .enqueue = enqueue};

enum { WARM_UP_RUNS = 20, MAX_REPEATS = 100000 };
static double times[WARM_UP_RUNS + MAX_REPEATS];

static double time_bare_launch(cl_command_queue queue, size_t repeats)
{
    const char *source = "kernel void bare(global uint *word) { *word = 1; }";
    cl_context context = NULL;
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "bare", NULL);
    cl_mem word = clCreateBuffer(context, 0, sizeof(cl_uint), NULL, NULL);
    cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, sizeof(cl_uint), NULL, NULL);
    cl_uint *result = clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_WRITE, 0, sizeof(cl_uint),
                                         0, NULL, NULL, NULL);
    const size_t one = 1;
    for (size_t i = 0; i < WARM_UP_RUNS + repeats; i++) {
        const double start = microseconds_now();
        if (clSetKernelArg(kernel, 0, sizeof(cl_mem), &word) ||
            clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL) ||
            clEnqueueReadBuffer(queue, word, CL_TRUE, 0, sizeof *result, result, 0, NULL, NULL))
            abort();
        times[i] = microseconds_now() - start;
    }
    return median(times + WARM_UP_RUNS, repeats);
}

typedef struct trial {
    const char *name;
    const hepcl_algorithm *algorithm;
    hepcl_context_options options;
} trial;

static hepcl_status run_trial(trial timed, size_t repeats, bool is_first, hepcl_error *err)
{
    hepcl_context *context = NULL;
    hepcl_queue *queue = NULL;
    hepcl_settings *settings = NULL;
    hepcl_processor *processor = NULL;
    hepcl_table *input = NULL;
    const hepcl_column columns[] = {{"x", HEPCL_F32}, {"y", HEPCL_F32}, {"z", HEPCL_F32}};
    timed.options.size = sizeof timed.options;
    HEPCL_TRY(hepcl_context_create(&timed.options, &context, err));
    HEPCL_TRY(hepcl_queue_create(context, &queue, err));
    HEPCL_TRY(hepcl_settings_create(timed.algorithm, &settings, err));
    HEPCL_TRY(hepcl_processor_create(context, settings, &processor, err));
    HEPCL_TRY(hepcl_table_view(columns, HEPCL_LENGTH(columns), 0, &input, err));
    if (is_first)
        printf("{\"bare launch\": %.2f", time_bare_launch(hepcl_queue_handle(queue), repeats));
    for (size_t i = 0; i < WARM_UP_RUNS + repeats; i++) {
        const double start = microseconds_now();
        hepcl_table *result = NULL;
        HEPCL_TRY(hepcl_run(queue, processor, input, NULL, &result, err));
        hepcl_table_release(result);
        times[i] = microseconds_now() - start;
    }
    printf(", \"%s\": %.2f", timed.name, median(times + WARM_UP_RUNS, repeats));
    hepcl_table_release(input);
    hepcl_processor_release(processor);
    hepcl_settings_release(settings);
    hepcl_queue_release(queue);
    hepcl_context_release(context);
    return HEPCL_OK;
}

int main(int argc, char **argv)
{
    const size_t repeats = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    const trial trials[] = {{"empty job", &empty},
                            {"traced", &empty, {.trace_limit = UINT64_MAX}},
                            {"waiting asleep", &empty, {.waiting = HEPCL_WAIT_ASLEEP}},
                            {"triplet, no hits", hepcl_triplet()}};
    hepcl_error err = {.message = "usage: REPEATS"};
    bool failed = !repeats || repeats > MAX_REPEATS;
    for (size_t i = 0; !failed && i < HEPCL_LENGTH(trials); i++)
        failed = run_trial(trials[i], repeats, !i, &err);
    if (failed) fprintf(stderr, "hepcl-overhead: %s\n", err.message);
    else puts("}");
    return failed;
}
