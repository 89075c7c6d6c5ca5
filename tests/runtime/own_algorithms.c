/* What the author of an algorithm is told about their mistakes. */
#include "support/repeater.h"

static void expect_fault(hepcl_algorithm algorithm, const char *words)
{
    FAILS(hepcl_settings_create(&algorithm, &(hepcl_settings *){NULL}, &error), HEPCL_E_ARGUMENT,
          words);
}

#define WITH(words, ...)                   \
    do {                                   \
        hepcl_algorithm own = *repeater(); \
        __VA_ARGS__;                       \
        expect_fault(own, words);          \
    } while (0)

Test(own_algorithms, a_fault_in_the_declaration_is_named)
{
    WITH("size is not", own.size = 0);
    WITH("no name", own.name = NULL);
    WITH("repeater: it needs both configure and enqueue", own.enqueue = NULL);
    WITH("it has 0 outputs, and may have 1 to 4", own.output_count = 0);
    WITH("it has 17 counters", own.counter_count = 17);
    WITH("its records are counted, but null", own.records = NULL);
    WITH("log code 0 has no text", own.codes = NULL);
    const hepcl_column_spec columns[] = {{"a", HEPCL_U8}, {"a", HEPCL_U8}, {"b"}};
    const hepcl_table_spec tables[] = {{"twins", columns, 2}, {"untyped", columns + 1, 2}};
    WITH("table twins: two of its columns are named a", own.inputs = &tables[0]);
    WITH("table untyped: column b has no type", own.outputs = &tables[1]);
    const hepcl_key keys[] = {
        {"cut", .initial = 5}, {"loop", .fallback = "loop"}, {"moody", .mode = "absent"}};
    WITH("key cut: its default 5 is outside its range, 0 to 0", own.keys = &keys[0],
         own.key_count = 1);
    WITH("key loop: its fallback", own.keys = &keys[1], own.key_count = 1);
    WITH("key moody: its mode", own.keys = &keys[2], own.key_count = 1);
}

static const char *body;
static size_t argument_count, releases;

static hepcl_status configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                              hepcl_error *err)
{
    (void)settings, (void)err;
    const char *text = text_of(
        "KERNEL own(global uchar *table, hepcl_map map, global hepcl_report *report) { %s; }",
        body);
    return set_up_kernel(setup, "own", text, NULL, state);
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

static hepcl_status run_body(const rig *own, const char *statements, size_t arguments)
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
    HEPCL_TRY(
        hepcl_processor_create(own->context, settings_from(&algorithm, ""), &processor, &error));
    const hepcl_status status =
        hepcl_run(own->queue, processor, equal_values(1, 1), NULL, &result, &error);
    hepcl_table_release(result);
    hepcl_processor_release(processor);
    return status;
}

#define PUBLISH(rows) "hepcl_output_publish(hepcl_output_of(table, &map, " #rows "), report)"
#define END_EVENT(end) "; hepcl_output_end_event(hepcl_output_of(table, &map, 0), 0, " #end ")"

Test(own_algorithms, a_fault_in_a_kernel_is_named_and_the_state_is_released)
{
    const rig own = rig_open((hepcl_context_options){0});
    OK(run_body(&own, PUBLISH(10) END_EVENT(10), 3));
    FAILS(run_body(&own, "", 3), HEPCL_E_DEVICE, "did not publish its output repeats");
    FAILS(run_body(&own, PUBLISH(11), 3), HEPCL_E_DEVICE,
          "published 11 rows of repeats, but made room for 10");
    FAILS(run_body(&own, PUBLISH(9) END_EVENT(10), 3), HEPCL_E_DEVICE,
          "did not end the events of repeats");
    FAILS(run_body(&own, "hepcl_fail_attempt(report)", 3), HEPCL_E_DEVICE,
          "neither needed a capacity nor logged");
    FAILS(run_body(&own, "hepcl_log(report, 1, 0, 0, 0)", 3), HEPCL_E_DEVICE, "undeclared code");
    FAILS(run_body(&own, "hepcl_need(report, 0, 2, 1)", 3), HEPCL_E_LIMIT, "still lacks capacity");
    FAILS(run_body(&own, "", 2), HEPCL_E_ARGUMENT, "kernel own: it takes 3 arguments, not 2");
    FAILS(run_body(&own, "nonsense", 3), HEPCL_E_DEVICE, "nonsense");
    cr_assert_eq(releases, 9);
}

Test(own_algorithms, files_serve_their_columns_and_records_of_any_name)
{
    const char *const names[] = {"shift", "layers", "connections", "gains", "effectivePedestals"};
    rig own = rig_open((hepcl_context_options){0});
    for (size_t i = 0; i < HEPCL_LENGTH(names); i++) {
        static hepcl_algorithm algorithms[HEPCL_LENGTH(names)];
        static hepcl_record_spec records[HEPCL_LENGTH(names)];
        records[i] = *repeater()->records;
        records[i].name = names[i];
        algorithms[i] = *repeater();
        algorithms[i].records = &records[i];
        rig_configure(&own, settings_from(&algorithms[i], ""));
        repeater_rig jobs = {own, {.size = sizeof jobs.options}};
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

Test(own_algorithms, aliases_are_read_only_from_a_declaration_that_has_room_for_them)
{
    hepcl_algorithm own = *repeater();
    const hepcl_key key = {"cut", .maximum = 9};
    own.keys = &key;
    own.key_count = 1;
    own.presets = NULL;
    own.preset_count = 0;
    own.check = NULL;
    own.key_aliases = (const char *const[]){"threshold", "cut", NULL};
    hepcl_settings *settings = settings_from(&own, "threshold=3");
    cr_assert(hepcl_settings_get(settings, "cut") == 3);
    hepcl_settings_release(settings);

    own.size = offsetof(hepcl_algorithm, key_aliases);
    settings = settings_from(&own, "cut=3");
    FAILS(hepcl_settings_assign(settings, "threshold=3", &error), HEPCL_E_SETTINGS, "unknown key");
    hepcl_settings_release(settings);
}
