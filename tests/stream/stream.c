/* Streams in C, over chains of the repeater: batches, conditions, warnings, files and faults. */
#include "support/repeater.h"
#include "support/sweep.h"

#include <hepcl/stream.h>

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
