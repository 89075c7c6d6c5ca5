/* Streams in C, over chains of the repeater: batches, conditions, warnings, files and faults. */
#include "stream/stream.h"

#include "runtime/device/context.h"
#include "support/repeater.h"
#include "support/shim.h"
#include "support/sweep.h"

#include <unistd.h>

enum { EVENTS = 9, ROWS = 4 };

/* Two repeaters, one behind the other. */
static hepcl_status make_chain(hepcl_context *context, hepcl_conditions *conditions,
                               const hepcl_settings *settings, hepcl_chain **chain,
                               hepcl_error *err)
{
    const hepcl_wire wire = {"values", "first.repeats"};
    HEPCL_TRY(hepcl_chain_create(chain, err));
    HEPCL_TRY(hepcl_chain_add_step(
        *chain, &(hepcl_step){sizeof(hepcl_step), "first", settings, conditions}, err));
    HEPCL_TRY(hepcl_chain_add_step(
        *chain, &(hepcl_step){sizeof(hepcl_step), "second", settings, conditions, &wire, 1}, err));
    return hepcl_chain_compile(*chain, context, err);
}

static hepcl_stream *stream_with(hepcl_context_options device, hepcl_stream_options options)
{
    repeater_rig test_rig = repeater_open(device, "");
    hepcl_chain *chain = NULL;
    hepcl_stream *stream = NULL;
    hepcl_settings *settings = settings_from(repeater(), "capacity=10");
    OK(make_chain(test_rig.of.context, test_rig.options.conditions, settings, &chain, &error));
    options.size = sizeof options;
    OK(hepcl_stream_create(chain, &options, &stream, &error));
    hepcl_chain_release(chain);
    hepcl_settings_release(settings);
    repeater_close(&test_rig);
    return stream;
}

/* Nine events of `rows` twos, numbered from 100. The first five are of run 0, and the rest of
 * run 1.
 */
static hepcl_stream_input nine_events(uint32_t rows)
{
    static hepcl_event_id ids[EVENTS];
    uint32_t offsets[EVENTS + 1] = {0};
    for (uint32_t i = 0; i < EVENTS; i++) {
        ids[i] = (hepcl_event_id){.number = 100 + i, .run = i >= 5, .has_run = true};
        offsets[i + 1] = (i + 1) * rows;
    }
    hepcl_table *table = equal_values(EVENTS * rows, 2);
    OK(hepcl_table_set_events(table, offsets, EVENTS, &error));
    return (hepcl_stream_input){.table = table, .events = ids};
}

/* Checks the events that come next against nine_events, and counts the batches. */
static hepcl_status check_results(hepcl_stream *stream, uint32_t rows, size_t *batches,
                                  hepcl_error *err)
{
    size_t seen = 0;
    for (*batches = 0;; ++*batches) {
        hepcl_results *results = NULL;
        HEPCL_TRY(hepcl_stream_next(stream, &results, err));
        if (!results) break;
        size_t count = 0;
        const hepcl_event_id *ids = hepcl_results_events(results, &count);
        const hepcl_table *table = hepcl_results_table(results, 0);
        const uint32_t *offsets = hepcl_table_offsets(table),
                       *values = hepcl_table_find(table, "value")->data;
        for (size_t i = 0; i < count; i++, seen++) {
            const uint32_t shift = seen >= 5;
            cr_assert_eq(ids[i].number, 100 + seen);
            cr_assert_eq(offsets[i + 1] - offsets[i], rows * 2 * (2 + shift));
            cr_assert_eq(values[offsets[i + 1] - 1], 2 + 2 * shift);
        }
        hepcl_results_release(results);
    }
    cr_assert_eq(seen, EVENTS);
    return HEPCL_OK;
}

Test(stream, a_batch_ends_at_its_size_and_where_the_conditions_change)
{
    const hepcl_stream_input input = nine_events(ROWS);
    const struct {
        uint32_t batch_events, threads, batches;
    } cases[] = {{0, 0, 2}, {1, 0, 9}, {2, 1, 5}, {4, 2, 3}};
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++) {
        hepcl_stream *stream =
            stream_with((hepcl_context_options){0},
                        (hepcl_stream_options){.batch_events = cases[i].batch_events,
                                               .threads = cases[i].threads});
        /* The second run shows that a start forgets the first. */
        for (int run = 0; run < 2; run++) {
            size_t batches = 0;
            uint64_t counted = 0;
            OK(hepcl_stream_start(stream, &input, 1, &error));
            OK(check_results(stream, ROWS, &batches, &error));
            cr_assert_eq(batches, cases[i].batches);
            cr_assert_str_eq(hepcl_stream_counter(stream, 0, &counted), "first.rows_times_2_to_32");
            cr_assert_eq(counted >> 32, EVENTS * ROWS * 2);
            cr_assert_null(hepcl_stream_counter(stream, 2, NULL));
        }
        hepcl_stream_release(stream);
    }
}

Test(stream, a_batch_that_lacks_memory_runs_an_event_at_a_time)
{
    enum { MANY_ROWS = 20000 };
    const hepcl_stream_input input = nine_events(MANY_ROWS);
    hepcl_stream *stream = stream_with((hepcl_context_options){.memory_limit = 4000000},
                                       (hepcl_stream_options){.batch_events = 5});
    size_t batches = 0;
    OK(hepcl_stream_start(stream, &input, 1, &error));
    OK(check_results(stream, MANY_ROWS, &batches, &error));
    cr_assert_eq(batches, EVENTS);
    hepcl_stream_release(stream);

    stream = stream_with((hepcl_context_options){.memory_limit = 200000},
                         (hepcl_stream_options){.batch_events = 5});
    OK(hepcl_stream_start(stream, &input, 1, &error));
    for (int again = 0; again < 2; again++)
        FAILS(check_results(stream, MANY_ROWS, &batches, &error), HEPCL_E_MEMORY,
              "event 100: step ");
    hepcl_stream_release(stream);
}

static void append_line(const char *text, void *lines)
{
    *(const char **)lines = text_of("%s%s\n", *(const char **)lines, text);
}

Test(stream, a_bad_row_is_named_by_its_file_or_its_step)
{
    /* The first step leaves out 5000, and the second each 1001 that the first makes of the 1000. */
    const char *path = scratch_file("values.csv", "event,run,value\n7,1,2\n7,1,5000\n8,1,1000\n"),
               *warnings = "";
    const hepcl_stream_input input = {.name = "values", .files = &path, .file_count = 1};
    hepcl_stream *stream = stream_with(
        (hepcl_context_options){0},
        (hepcl_stream_options){.handler = append_line, .handler_data = (void *)&warnings});
    OK(hepcl_stream_start(stream, &input, 1, &error));
    OK(hepcl_stream_write(stream, (const char *[]){scratch_path("out.csv")}, 1, &error));
    cr_assert(strstr(warnings, "values.csv:3: step first: row left out: the value is too large\n"),
              "%s", warnings);
    cr_assert(strstr(warnings, "event 8, row 9 of first.repeats: step second: row left out"), "%s",
              warnings);
    cr_assert(strstr(warnings,
                     "step first: 1 row left out in all\nstep second: 1000 rows left out in all\n"),
              "%s", warnings);
    cr_assert_str_eq(
        file_contents(scratch_path("out.csv")),
        "event,value,origin,run\n7,4,0,1\n7,4,0,1\n7,4,0,1\n7,4,1,1\n7,4,1,1\n7,4,1,1\n");
    hepcl_stream_release(stream);

    stream = stream_with((hepcl_context_options){0}, (hepcl_stream_options){.strict = true});
    OK(hepcl_stream_start(stream, &input, 1, &error));
    FAILS(hepcl_stream_write(stream, (const char *[]){scratch_path("strict.csv")}, 1, &error),
          HEPCL_E_INPUT, "values.csv:3: step first: the value");
    cr_assert_null(file_contents(scratch_path("strict.csv")));
    hepcl_stream_release(stream);
}

Test(stream, wrong_use_is_refused)
{
    hepcl_stream *stream = stream_with((hepcl_context_options){0}, (hepcl_stream_options){0});
    const char *path = scratch_file("values.csv", "value\n2\n");
    const hepcl_stream_input input = {.files = &path, .file_count = 1};
    hepcl_results *results = NULL;
    FAILS(hepcl_stream_next(stream, &results, &error), HEPCL_E_ARGUMENT, "start the stream first");
    FAILS(hepcl_stream_start(stream, &input, 0, &error), HEPCL_E_ARGUMENT,
          "nothing is given for the input values");
    FAILS(hepcl_stream_start(stream, &(hepcl_stream_input){.name = "hits"}, 1, &error),
          HEPCL_E_ARGUMENT, "no input hits, only values");
    FAILS(hepcl_stream_start(stream, &(hepcl_stream_input){0}, 1, &error), HEPCL_E_ARGUMENT,
          "either files or a table");
    OK(hepcl_stream_start(stream, &input, 1, &error));
    FAILS(hepcl_stream_write(stream, &path, 1, &error), HEPCL_E_ARGUMENT, "would be overwritten");
    OK(hepcl_stream_next(stream, &results, &error));
    FAILS(hepcl_stream_write(stream, (const char *[]){"/dev/null"}, 1, &error), HEPCL_E_ARGUMENT,
          "the files would lack them");
    hepcl_stream_release(stream);
    cr_assert_eq(hepcl_table_rows(hepcl_results_table(results, 0)), 4,
                 "results outlive their stream");
    hepcl_results_release(results);
}

/* PoCL then shows two devices, unless OpenCL is in use already. */
static hepcl_context_options on_two_devices(uint64_t memory_limit)
{
    setenv("POCL_DEVICES", "pthread pthread", 1);
    size_t first = 0;
    for (hepcl_device device = {.size = sizeof device};; first++) {
        OK(hepcl_device_describe(first, &device, &error));
        if (strstr(device.platform, "Portable Computing")) break;
    }
    return (hepcl_context_options){.device = text_of("%zu,%zu", first, first + 1),
                                   .memory_limit = memory_limit};
}

Test(stream, several_devices_give_the_results_of_one)
{
    const hepcl_stream_input input = nine_events(ROWS);
    /* With one thread, reading and computing take turns. */
    for (uint32_t threads = 0; threads < 2; threads++) {
        hepcl_stream *stream = stream_with(
            on_two_devices(0), (hepcl_stream_options){.batch_events = 1, .threads = threads});
        /* This run is dropped while both devices have batches. */
        hepcl_results *results = NULL;
        OK(hepcl_stream_start(stream, &input, 1, &error));
        OK(hepcl_stream_next(stream, &results, &error));
        hepcl_results_release(results);

        size_t batches = 0;
        uint64_t counted = 0;
        OK(hepcl_stream_start(stream, &input, 1, &error));
        OK(check_results(stream, ROWS, &batches, &error));
        hepcl_stream_counter(stream, 0, &counted);
        cr_assert_eq(counted >> 32, EVENTS * ROWS * 2);
        const team_member *first = &stream->team.first;
        cr_assert(first->events && first->next->events);
        cr_assert_eq(first->events + first->next->events, EVENTS);
        hepcl_stream_release(stream);
    }
}

Test(stream, each_of_several_devices_runs_an_event_at_a_time_if_it_lacks_memory)
{
    enum { MANY_ROWS = 20000 };
    const hepcl_stream_input input = nine_events(MANY_ROWS);
    const hepcl_stream_options options = {.batch_events = 5};
    hepcl_stream *stream = stream_with(on_two_devices(4000000), options);
    size_t batches = 0;
    OK(hepcl_stream_start(stream, &input, 1, &error));
    OK(check_results(stream, MANY_ROWS, &batches, &error));
    cr_assert_eq(batches, EVENTS);
    hepcl_stream_release(stream);

    stream = stream_with(on_two_devices(200000), options);
    OK(hepcl_stream_start(stream, &input, 1, &error));
    FAILS(check_results(stream, MANY_ROWS, &batches, &error), HEPCL_E_MEMORY, "event 100: step ");
    hepcl_stream_release(stream);
}

Test(stream, the_loss_of_one_of_several_devices_ends_the_run)
{
    const hepcl_stream_input input = nine_events(ROWS);
    hepcl_stream *stream =
        stream_with(on_two_devices(0), (hepcl_stream_options){.batch_events = 1});
    size_t batches = 0;
    OK(hepcl_stream_start(stream, &input, 1, &error));
    stream->team.first.next->context->driver.lost = CL_OUT_OF_RESOURCES;
    FAILS(check_results(stream, ROWS, &batches, &error), HEPCL_E_LOST, "the context is lost on");
    cr_assert_geq(batches, 1, "the first device's first batch comes before the error");
    hepcl_stream_release(stream);
}

/* Opens the shim's gate once the team holds all that it may, and a device's allowance is cut. */
static void *release_stalled_device(void *data)
{
    device_team *team = data;
    for (bool is_cut = false; !is_cut || !shim.gate; usleep(1000)) {
        pthread_mutex_lock(&team->lock);
        for (team_member *member = &team->first; member; member = member->next)
            is_cut |= team->ticket_count == team->ticket_capacity && member->allowance == 1;
        pthread_mutex_unlock(&team->lock);
    }
    shim_open_gate();
    return NULL;
}

static void run_to_end(hepcl_stream *stream, size_t events)
{
    for (size_t i = 0; i <= events; i++) {
        hepcl_results *results = NULL;
        OK(hepcl_stream_next(stream, &results, &error));
        if (i < events) cr_assert_eq(hepcl_results_events(results, NULL)->number, i);
        else cr_assert_null(results);
        hepcl_results_release(results);
    }
}

Test(stream, a_stalled_device_is_overtaken_up_to_a_bound_and_then_gets_less)
{
    enum { MANY_EVENTS = 20 };
    uint32_t offsets[MANY_EVENTS + 1];
    for (uint32_t i = 0; i <= MANY_EVENTS; i++) offsets[i] = i * SHIFT_ROWS;
    const hepcl_stream_input input = {.table = equal_values(offsets[MANY_EVENTS], 1)};
    OK(hepcl_table_set_events(input.table, offsets, MANY_EVENTS, &error));
    hepcl_stream *stream =
        stream_with(on_two_devices(0), (hepcl_stream_options){.batch_events = 1, .queues = 1});
    /* On PoCL, a kernel's first launch would make the other device wait too. */
    OK(hepcl_stream_start(stream, &input, 1, &error));
    run_to_end(stream, MANY_EVENTS);

    /* An event has the size of a payload, so this holds the upload of one. */
    shim.held_write_bytes = SHIFT_BYTES;
    OK(hepcl_stream_start(stream, &input, 1, &error));
    stream->takes_turns = false;
    pthread_t releaser;
    cr_assert(!pthread_create(&releaser, NULL, release_stalled_device, &stream->team));
    run_to_end(stream, MANY_EVENTS);
    pthread_join(releaser, NULL);
    hepcl_stream_release(stream);
}

Test(stream, warnings_and_the_first_error_keep_the_order_of_the_input)
{
    /* The second file has a bad row, and the third lacks the run that would choose its conditions.
     */
    const char *paths[] = {scratch_file("a.csv", "event,run,value\n1,1,2\n"),
                           scratch_file("b.csv", "event,run,value\n2,1,5000\n"),
                           scratch_file("c.csv", "event,value\n3,2\n")};
    const hepcl_stream_input input = {.files = paths, .file_count = HEPCL_LENGTH(paths)};
    const hepcl_context_options devices[] = {on_two_devices(0), {0}};
    const char *const nowhere = "/dev/null";
    for (size_t i = 0; i < HEPCL_LENGTH(devices); i++) {
        const char *warnings = "";
        hepcl_stream_options options = {
            .batch_events = 1, .handler = append_line, .handler_data = (void *)&warnings};
        hepcl_stream *stream = stream_with(devices[i], options);
        OK(hepcl_stream_start(stream, &input, 1, &error));
        OK(hepcl_stream_write(stream, &nowhere, 1, &error));
        const char *bad_row = strstr(warnings, "b.csv:2: step first: row left out");
        cr_assert(bad_row && strstr(bad_row, "c.csv has no column run"), "%s", warnings);
        hepcl_stream_release(stream);

        options.strict = true;
        stream = stream_with(devices[i], options);
        OK(hepcl_stream_start(stream, &input, 1, &error));
        FAILS(hepcl_stream_write(stream, &nowhere, 1, &error), HEPCL_E_INPUT,
              "b.csv:2: step first");
        hepcl_stream_release(stream);
    }
}

static hepcl_stream_input swept_input;

/* With one thread, every allocation is the caller's, and so is counted. */
static hepcl_status stream_events(const life *objects, const sample *job,
                                  const hepcl_table *expected, hepcl_error *err)
{
    (void)expected;
    hepcl_chain *chain = NULL;
    hepcl_stream *stream = NULL;
    const hepcl_stream_options options = {.size = sizeof options, .threads = 1, .queues = 2};
    size_t batches = 0;
    hepcl_status status =
        make_chain(objects->of.context, job->options.conditions, job->settings, &chain, err);
    if (status == HEPCL_OK) status = hepcl_stream_create(chain, &options, &stream, err);
    if (status == HEPCL_OK) status = hepcl_stream_start(stream, &swept_input, 1, err);
    if (status == HEPCL_OK) status = check_results(stream, ROWS, &batches, err);
    hepcl_stream_release(stream);
    hepcl_chain_release(chain);
    return status;
}

Test(stream_faults, any_call_or_allocation_may_fail)
{
    repeater_rig source = repeater_open((hepcl_context_options){0}, "");
    rig_close(&source.of);
    swept_input = nine_events(ROWS);
    sweep_work(&(scenario){{settings_from(repeater(), ""), swept_input.table, source.options},
                           HEPCL_SHAPE_CPU,
                           stream_events});
}
