/* Algorithms of a user's own: what their author is told about a faulty kernel, and that files serve
   them as they serve ours. */
#include "support/repeater.h"

static const char *body;
static size_t argument_count, releases;

static hepcl_status configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                              hepcl_error *err)
{
    (void)settings, (void)err;
    const char *text = text_of(
        "KERNEL faulty(global uchar *table, hepcl_map map, global hepcl_report *report) { %s; }",
        body);
    return set_up_kernel(setup, "faulty", text, NULL, state);
}

static hepcl_status enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    (void)err;
    const hepcl_bound_table *output = hepcl_pass_output(pass, 0, 10);
    const hepcl_argument arguments[] = {HEPCL_TABLE(output), HEPCL_BUFFER(hepcl_pass_report(pass))};
    hepcl_pass_launch(pass, *(const hepcl_kernel *const *)state, 1, 1, arguments, argument_count);
    return HEPCL_OK;
}

static void count_release(void *state)
{
    releases += state != NULL;
}

/* Runs a job whose one kernel has these statements, and is launched with so many arguments. */
static hepcl_status run_body(const rig *test_rig, const char *statements, size_t arguments)
{
    static hepcl_algorithm algorithm;
    algorithm = *repeater();
    algorithm.record_count = 0;
    algorithm.configure = configure;
    algorithm.enqueue = enqueue;
    algorithm.release = count_release;
    body = statements;
    argument_count = arguments;
    hepcl_processor *processor = NULL;
    hepcl_table *result = NULL;
    HEPCL_TRY(hepcl_processor_create(test_rig->context, settings_from(&algorithm, ""), &processor,
                                     &error));
    const hepcl_status status =
        hepcl_run(test_rig->queue, processor, equal_values(1, 1), NULL, &result, &error);
    hepcl_table_release(result);
    hepcl_processor_release(processor);
    return status;
}

#define PUBLISH(rows) "hepcl_output_publish(hepcl_output_of(table, &map, " #rows "), report)"
#define END_EVENT(end) "; hepcl_output_end_event(hepcl_output_of(table, &map, 0), 0, " #end ")"

Test(own_algorithms, a_fault_in_a_kernel_is_named_and_the_state_is_released)
{
    const rig test_rig = rig_open((hepcl_context_options){0});
    OK(run_body(&test_rig, PUBLISH(10) END_EVENT(10), 3));
    FAILS(run_body(&test_rig, "", 3), HEPCL_E_DEVICE, "did not publish its output repeats");
    FAILS(run_body(&test_rig, PUBLISH(11), 3), HEPCL_E_DEVICE,
          "published 11 rows of repeats, but made room for 10");
    FAILS(run_body(&test_rig, PUBLISH(9) END_EVENT(10), 3), HEPCL_E_DEVICE,
          "did not end the events of repeats");
    FAILS(run_body(&test_rig, "hepcl_fail_attempt(report)", 3), HEPCL_E_DEVICE,
          "neither needed a capacity nor logged");
    FAILS(run_body(&test_rig, "hepcl_log(report, 1, 0, 0, 0)", 3), HEPCL_E_DEVICE,
          "undeclared code");
    FAILS(run_body(&test_rig, "hepcl_need(report, 0, 2, 1)", 3), HEPCL_E_LIMIT,
          "still lacks capacity");
    FAILS(run_body(&test_rig, "", 2), HEPCL_E_ARGUMENT,
          "kernel faulty: it takes 3 arguments, not 2");
    FAILS(run_body(&test_rig, "nonsense", 3), HEPCL_E_DEVICE, "nonsense");
    cr_assert_eq(releases, 9);
}

Test(own_algorithms, files_serve_their_columns_and_records_of_any_name)
{
    const char *const names[] = {"shift", "layers", "connections", "gains", "effectivePedestals"};
    rig test_rig = rig_open((hepcl_context_options){0});
    for (size_t i = 0; i < HEPCL_LENGTH(names); i++) {
        static hepcl_algorithm algorithms[HEPCL_LENGTH(names)];
        static hepcl_record_spec records[HEPCL_LENGTH(names)];
        records[i] = *repeater()->records;
        records[i].name = names[i];
        algorithms[i] = *repeater();
        algorithms[i].records = &records[i];
        rig_configure(&test_rig, settings_from(&algorithms[i], ""));
        repeater_rig jobs = {test_rig, {.size = sizeof jobs.options}};
        scratch_file(text_of("%s.csv", names[i]), text_of("value\n%zu\n", 40 + i));
        OK(hepcl_conditions_read(&algorithms[i], &(hepcl_conditions_source){scratch_path("")}, 1,
                                 NULL, NULL, &jobs.options.conditions, &error));
        hepcl_reader *reader = NULL;
        hepcl_table *event = NULL;
        OK(hepcl_reader_open(scratch_file("values.csv", "value\n2\n2\n"), algorithms[i].inputs,
                             NULL, &reader, &error));
        OK(hepcl_reader_next(reader, &event, &(hepcl_event_id){0}, &error));
        expect_values(repeater_submit(&jobs, NULL, event, 0), 4, 42 + i);
    }
}
