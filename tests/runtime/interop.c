/* Jobs on the caller's OpenCL context, queues, buffers and events. */
#include "support/repeater.h"
#include "support/shim.h"

#include "runtime/device/context.h"

typedef struct item {
    uint32_t origin, unrelated, value;
} item;

enum { ROOM = 100, UNTOUCHED = 0xABCD };

static const opencl_api *cl;
static cl_context context;
static cl_device_id device;
static cl_command_queue queue;
static cl_int code;

static repeater_rig adopt(hepcl_context_options options, const char *assignments)
{
    rig probe = rig_open((hepcl_context_options){0}), adopted_rig = {0};
    cl = shim_table();
    device = probe.context->driver.device.id;
    context = cl->CreateContext(NULL, 1, &device, NULL, NULL, &code);
    queue = cl->CreateCommandQueue(context, device, 0, &code);
    options.size = sizeof options;
    options.check_memory = true;
    OK(context_adopt_with(cl, context, device, &options, &adopted_rig.context, &error));
    OK(hepcl_queue_adopt(adopted_rig.context, queue, &adopted_rig.queue, &error));
    rig_close(&probe);
    return repeater_on(adopted_rig, assignments);
}

static cl_mem buffer_of(const void *contents, size_t bytes)
{
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, (void *)contents, NULL);
}

static cl_mem items_of(uint32_t value)
{
    item items[ROOM];
    for (size_t i = 0; i < ROOM; i++) items[i] = (item){UNTOUCHED, UNTOUCHED, value};
    return buffer_of(items, sizeof items);
}

static hepcl_table *table_of(const repeater_rig *adopted_rig, cl_mem items, size_t rows,
                             cl_mem ends, size_t events)
{
    const hepcl_buffer_column columns[] = {
        {"origin", HEPCL_U32, items, offsetof(item, origin), sizeof(item)},
        {"value", HEPCL_U32, items, offsetof(item, value), sizeof(item)}};
    hepcl_table *table = NULL;
    OK(hepcl_table_adopt(adopted_rig->of.context, columns, 2, rows, ends, events, &table, &error));
    return table;
}

static void read_after(cl_event event, cl_mem buffer, void *to, size_t bytes)
{
    cl_command_queue other = cl->CreateCommandQueue(context, device, 0, &code);
    cr_assert(!cl->EnqueueReadBuffer(other, buffer, CL_TRUE, 0, bytes, to, event != NULL,
                                     event ? &event : NULL, NULL));
    cl->ReleaseCommandQueue(other);
}

static hepcl_status submit_into(const repeater_rig *adopted_rig, hepcl_table *input,
                                hepcl_table *into, hepcl_job **out)
{
    hepcl_job_options options = adopted_rig->options;
    options.outputs = &(hepcl_output){.into = into};
    options.output_count = 1;
    return hepcl_job_submit(adopted_rig->of.queue, adopted_rig->of.processor, input, &options, out,
                            &error);
}

static cl_event event_of(hepcl_job *job)
{
    cl_event event = NULL;
    OK(hepcl_job_event(job, &event, &error));
    return event;
}

Test(interop, adopted_objects_outlive_the_callers_references_and_are_given_back)
{
    repeater_rig adopted_rig = adopt((hepcl_context_options){0}, "");
    cr_assert_eq(hepcl_queue_handle(adopted_rig.of.queue), queue);
    cl_mem items = items_of(3);
    hepcl_table *input = table_of(&adopted_rig, items, 10, NULL, 1);
    OK(hepcl_table_set_events(input, (uint32_t[]){0, 4, 10}, 2, &error));
    clReleaseMemObject(items);
    cl->ReleaseCommandQueue(queue);
    cl->ReleaseContext(context);
    hepcl_job *job = repeater_submit(&adopted_rig, NULL, input, 1);
    hepcl_table_release(input);
    expect_values(job, 30, 4);
    repeater_close(&adopted_rig);
    cr_assert_eq(strict.live_objects, 0);
}

TestShapes(interop, from_buffers_to_buffers_between_two_events_with_no_host_wait)
{
    const repeater_rig adopted_rig = adopt((hepcl_context_options){.shape = shape}, "");
    cl_mem in_ends = buffer_of((cl_uint[3]){0}, 12), out_ends = buffer_of((cl_uint[3]){0}, 12),
           results = items_of(0);
    hepcl_table *input = table_of(&adopted_rig, items_of(2), ROOM, in_ends, 3),
                *into = table_of(&adopted_rig, results, ROOM, out_ends, 3);
    hepcl_job *job = NULL;
    OK(submit_into(&adopted_rig, input, into, &job));
    OK(hepcl_job_wait(job, &error));

    cl_event gate = clCreateUserEvent(context, NULL), written = NULL;
    cl_command_queue producer = cl->CreateCommandQueue(context, device, 0, &code);
    const cl_uint given_ends[] = {2, 2, 5};
    cl->EnqueueWriteBuffer(producer, in_ends, CL_FALSE, 0, sizeof given_ends, given_ends, 1, &gate,
                           &written);
    shim.waits = 0;
    OK(hepcl_queue_wait_for(adopted_rig.of.queue, (cl_event[]){written, gate}, 2, &error));
    OK(submit_into(&adopted_rig, input, into, &job));
    cl_event done = event_of(job);
    cr_assert(shim.waits == 0 && opencl_event_state(cl, done) > CL_COMPLETE);
    clSetUserEventStatus(gate, CL_COMPLETE);

    cl_uint ends[3];
    item items[ROOM];
    read_after(done, out_ends, ends, sizeof ends);
    read_after(done, results, items, sizeof items);
    cr_assert(ends[0] == 4 && ends[1] == 4 && ends[2] == 10);
    const uint32_t origins[] = {0, 0, 1, 1, 0, 0, 1, 1, 2, 2};
    for (size_t i = 0; i < ROOM; i++)
        cr_assert(items[i].unrelated == UNTOUCHED && items[i].value == (i < 10 ? 2 : 0) &&
                  items[i].origin == (i < 10 ? origins[i] : UNTOUCHED));
    size_t rows = 0;
    OK(hepcl_job_rows(job, NULL, &rows, &error));
    cr_assert_eq(rows, 10);
}

TestShapes(interop, an_overflow_early_in_a_chain_shows_in_the_ends)
{
    const repeater_rig tight = adopt((hepcl_context_options){.shape = shape}, "capacity=1");
    const repeater_rig roomy = repeater_on((rig){tight.of.context, tight.of.queue}, "");
    cl_mem ends = buffer_of(&(cl_uint){0}, sizeof(cl_uint));
    hepcl_table *middle =
        repeater_on_device(roomy, NULL, repeater_on_device(tight, NULL, equal_values(5, 2)));
    hepcl_job *job = NULL;
    OK(submit_into(&roomy, middle, table_of(&roomy, items_of(0), ROOM, ends, 1), &job));
    cl_uint end = 0;
    read_after(event_of(job), ends, &end, sizeof end);
    cr_assert_eq(end, HEPCL_NO_RESULT);
    OK(hepcl_job_wait(job, &error));
    read_after(event_of(job), ends, &end, sizeof end);
    cr_assert_eq(end, 40);
}

TestShapes(interop, too_little_room_gives_the_size_needed_and_no_row)
{
    const repeater_rig adopted_rig = adopt((hepcl_context_options){.shape = shape}, "");
    cl_mem ends = buffer_of(&(cl_uint){0}, sizeof(cl_uint)), results = items_of(0);
    hepcl_job *job = NULL;
    OK(submit_into(&adopted_rig, equal_values(5, 2), table_of(&adopted_rig, results, 9, ends, 1),
                   &job));
    FAILS(hepcl_job_wait(job, &error), HEPCL_E_LIMIT,
          "has 10 rows, and its buffers have room for 9");
    cl_uint end = 0;
    item first;
    read_after(NULL, ends, &end, sizeof end);
    read_after(NULL, results, &first, sizeof first);
    cr_assert(end == HEPCL_NO_RESULT && first.value == 0);
    OK(submit_into(&adopted_rig, equal_values(5, 2), table_of(&adopted_rig, results, 10, NULL, 1),
                   &job));
    OK(hepcl_job_wait(job, &error));
}

TestShapes(interop, ends_that_fall_or_pass_the_room_are_an_error)
{
    const repeater_rig adopted_rig = adopt((hepcl_context_options){.shape = shape}, "");
    const cl_uint wrong[][2] = {{5, 4}, {5, ROOM + 1}, {HEPCL_NO_RESULT, HEPCL_NO_RESULT}};
    for (size_t i = 0; i < HEPCL_LENGTH(wrong); i++) {
        hepcl_table *input =
            table_of(&adopted_rig, items_of(1), ROOM, buffer_of(wrong[i], sizeof *wrong), 2);
        FAILS(hepcl_job_wait(repeater_submit(&adopted_rig, NULL, input, 0), &error), HEPCL_E_INPUT,
              "the ends of input values");
    }
}

Test(interop, wrong_buffers_are_named)
{
    const repeater_rig adopted_rig = adopt((hepcl_context_options){0}, ""),
                       other = repeater_open((hepcl_context_options){0}, "");
    cl_mem items = items_of(1);
    hepcl_table *table = NULL;
    hepcl_job *job = NULL;
#define ADOPT(rig, rows, ...)                                                                  \
    hepcl_table_adopt((rig).of.context, &(hepcl_buffer_column){"value", __VA_ARGS__}, 1, rows, \
                      NULL, 1, &table, &error)
    FAILS(ADOPT(adopted_rig, ROOM, HEPCL_U32, items, 9, 12), HEPCL_E_ARGUMENT,
          "column value: the buffer has 1200 bytes, and needs 1201");
    FAILS(ADOPT(adopted_rig, 3, HEPCL_U32, items, 0, SIZE_MAX / 2 + 1), HEPCL_E_ARGUMENT,
          "and needs");
    FAILS(ADOPT(adopted_rig, 3, HEPCL_U32, items, 0, 2), HEPCL_E_ARGUMENT, "stride is 2");
    FAILS(ADOPT(adopted_rig, 3, HEPCL_U32, NULL), HEPCL_E_ARGUMENT, "null");
    FAILS(ADOPT(other, 3, HEPCL_U32, items), HEPCL_E_ARGUMENT, "another context");
    OK(ADOPT(adopted_rig, 3, HEPCL_F64, items));
    FAILS(submit_into(&adopted_rig, table, NULL, &job), HEPCL_E_INPUT,
          "is HEPCL_F64; on the device it must be HEPCL_U32");
    FAILS(submit_into(&adopted_rig, equal_values(1, 1), table, &job), HEPCL_E_ARGUMENT,
          "its buffer 1 of HEPCL_F64");
    FAILS(hepcl_payload_create(table, &(hepcl_payload *){NULL}, &error), HEPCL_E_ARGUMENT,
          "on a device");
    OK(ADOPT(adopted_rig, 3, HEPCL_U32, clCreateBuffer(context, CL_MEM_READ_ONLY, 12, NULL, NULL)));
    FAILS(submit_into(&adopted_rig, equal_values(1, 1), table, &job), HEPCL_E_ARGUMENT,
          "read-only");
    OK(ADOPT(adopted_rig, 3, HEPCL_U32,
             clCreateBuffer(context, CL_MEM_WRITE_ONLY, 12, NULL, NULL)));
    FAILS(submit_into(&adopted_rig, table, NULL, &job), HEPCL_E_ARGUMENT, "write-only");
    FAILS(submit_into(&adopted_rig, equal_values(1, 1), equal_values(1, 1), &job), HEPCL_E_ARGUMENT,
          "hepcl_table_adopt");
    FAILS(submit_into(&adopted_rig, equal_values(1, 1), table_of(&adopted_rig, items, 3, items, 2),
                      &job),
          HEPCL_E_ARGUMENT, "has 2 events");
#undef ADOPT
}

Test(interop, wrong_queues_events_and_options_are_named)
{
    const repeater_rig adopted_rig = adopt((hepcl_context_options){0}, ""),
                       other = repeater_open((hepcl_context_options){0}, "");
    hepcl_queue *adopted = NULL;
    FAILS(hepcl_queue_adopt(other.of.context, queue, &adopted, &error), HEPCL_E_ARGUMENT,
          "another context");
    cl_command_queue loose =
        clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    FAILS(hepcl_queue_adopt(adopted_rig.of.context, loose, &adopted, &error), HEPCL_E_ARGUMENT,
          "out of order");
    FAILS(hepcl_queue_wait_for(other.of.queue, (cl_event[]){clCreateUserEvent(context, NULL)}, 1,
                               &error),
          HEPCL_E_ARGUMENT, "another context");
    const hepcl_context_options options = {.size = sizeof options, .threads = 1};
    FAILS(hepcl_context_adopt(context, device, &options, &(hepcl_context *){NULL}, &error),
          HEPCL_E_ARGUMENT, "threads");
}

Test(interop, a_queue_without_profiling_gives_host_times_alone)
{
    const repeater_rig adopted_rig = adopt((hepcl_context_options){.trace_limit = 1000}, "");
    expect_values(repeater_submit(&adopted_rig, NULL, equal_values(5, 2), 0), 10, 2);
    size_t commands = 0;
    for (hepcl_span span = {.size = sizeof span};
         hepcl_trace_take(adopted_rig.of.context, &span);) {
        commands += span.kind == HEPCL_SPAN_COMMAND;
        cr_assert(span.host_end && !span.device_end);
    }
    cr_assert_gt(commands, 0);
}
