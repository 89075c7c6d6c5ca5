/* Tests the options that all algorithms share, mostly through `hepcl triplet`, as a user runs it.
 */
#include "support/fixture.h"

#include <jansson.h>
#include <sched.h>

/* Three hits that give exactly one seed. */
#define TRACK "x,y,z\n40,1,4\n90,2.25,9\n140,3.5,14\n"

Test(commands, devices_lists_what_device_selects)
{
    const json_t *first =
        json_array_get(json_loads(succeed("hepcl devices --json").output, 0, NULL), 0);
    const char *name = json_string_value(json_object_get(first, "name"));
    cr_assert(name && strstr(succeed("hepcl devices").output, name));
    scratch_file("a.csv", TRACK);
    cr_assert(strstr(succeed("hepcl triplet a.csv --device 0").messages,
                     text_of("%s: 1 event, 1 seed in", name)));
    cr_assert_str_eq(succeed("mkdir none; OCL_ICD_VENDORS=$PWD/none hepcl devices --json").output,
                     "[]\n");
    expect_failure("OCL_ICD_VENDORS=$PWD/none hepcl triplet a.csv -o out.csv", 4,
                   "no OpenCL device");
}

Test(commands, options_choose_the_columns_and_name_the_hits)
{
    scratch_file("a.csv", TRACK);
    scratch_file("event000000042-hits.csv",
                 "hit_id,x,y,z,volume_id\n5,9,9,9,1\n6,140,3.5,14,8\n7,90,2.25,9,8\n8,40,1,4,8\n");
    cr_assert_str_eq(succeed("hepcl triplet a.csv | head -1").output,
                     "event,bottom,middle,top,quality,vertex_z,phi,theta,qop\n");
    cr_assert_str_eq(
        succeed("hepcl triplet a.csv event* - --columns top,event,bottom <a.csv").output,
        "top,event,bottom\n2,0,0\n1,42,3\n2,2,0\n");
    cr_assert_str_eq(succeed("hepcl triplet event* --volumes 7,8 --columns bottom,top").output,
                     "bottom,top\n3,1\n");
    cr_assert_str_eq(succeed("hepcl triplet event* --id-column hit_id --columns bottom,top").output,
                     "bottom,top\n8,6\n");
    cr_assert_str_eq(succeed("hepcl triplet a.csv --columns event").output, "event\n0\n");
    cr_assert_str_eq(succeed("echo event,x,y,z | hepcl triplet - --columns event,qop").output,
                     "event,qop\n");
}

Test(commands, each_source_of_settings_overrides_the_one_before)
{
    scratch_file("c.json", "{\"minPt\": 0.6, \"impactMax\": 4}");
    const command_result run =
        succeed("hepcl triplet --set minPt=0.7 --config c.json --preset generic --print-config");
    const json_t *config = json_loads(run.output, 0, NULL);
    cr_assert_eq(json_number_value(json_object_get(config, "minPt")), 0.7);
    cr_assert_eq(json_number_value(json_object_get(config, "impactMax")), 4);
    cr_assert_eq(json_number_value(json_object_get(config, "rMax")), 200);
    cr_assert(strstr(run.messages, "phi bins"));
}

Test(commands, queues_batches_and_memory_never_change_the_file)
{
    succeed("hepcl simulate tracker --events 7 --pileup 15 -o events/new && test $(ls events/new | "
            "wc -l) = 21");
    const char *command = "hepcl triplet events/new/*-hits.csv --preset itk-pixel";
    succeed(text_of("%s --batch 1 --queues 1 -o first.csv --stats first.json && test $(wc -l "
                    "<first.csv) -gt 1000",
                    command));
    const json_int_t peak = json_integer_value(
        json_object_get(json_load_file(scratch_path("first.json"), 0, NULL), "peak_device_bytes"));
    const char *const variants[] = {"",
                                    "--threads 1",
                                    "--batch 3",
                                    "--queues 3",
                                    "--queues 2 --batch 100 --repeat 2",
                                    text_of("--queues 4 --batch 2 --memory-limit %lld", peak)};
    for (size_t i = 0; i < HEPCL_LENGTH(variants); i++)
        succeed(text_of("%s %s -o other.csv.gz && gzip -dc other.csv.gz | cmp - first.csv", command,
                        variants[i]));
}

Test(commands, stats_reports_device_events_time_memory_and_counts)
{
    scratch_file("a.csv", TRACK);
    succeed("hepcl triplet a.csv a.csv --repeat 3 --stats s.json");
    const json_t *stats = json_load_file(scratch_path("s.json"), 0, NULL);
    cr_assert(json_string_length(json_object_get(stats, "device")));
    cr_assert_eq(json_integer_value(json_object_get(stats, "events")), 2);
    cr_assert_gt(json_real_value(json_object_get(stats, "ms_per_event")), 0);
    cr_assert_gt(json_integer_value(json_object_get(stats, "peak_device_bytes")), 0);
    cr_assert_eq(json_integer_value(json_object_get(json_object_get(stats, "counts"), "seeds")), 2);
}

Test(commands, bad_rows_are_left_out_with_a_warning_or_refused)
{
    scratch_file("a.csv", TRACK "\nnan,1,1\n0,0,5\n");
    const command_result run = succeed("hepcl triplet a.csv --columns bottom,middle,top");
    cr_assert_str_eq(run.output, "bottom,middle,top\n0,1,2\n");
    cr_assert(strstr(run.messages, "a.csv:6: row left out") &&
              strstr(run.messages, "a.csv:7: row left out: the point lies on the beam line"));
    cr_assert(strstr(run.messages, "2 rows left out"));
    expect_failure("hepcl triplet a.csv --strict -o out.csv", 3,
                   "a.csv:6: a value is missing or not finite");
}

Test(commands, each_kind_of_error_has_its_status_and_leaves_no_file)
{
    scratch_file("a.csv", TRACK);
    scratch_file("bad.csv", TRACK "1,b,3\n");
    static const struct {
        const char *arguments;
        int status;
        const char *words;
    } cases[] = {
        {"", 2, "input file"},
        {"a.csv --colour", 2, "unknown option --colour"},
        {"a.csv --batch 0", 2, "--batch"},
        {"a.csv --volumes 7,,9", 2, "--volumes"},
        {"a.csv --memory-limit lots", 2, "--memory-limit"},
        {"a.csv --columns pt", 2, "no column 'pt'"},
        {"a.csv --set minPt", 2, "KEY=VALUE"},
        {"a.csv -o ./a.csv", 2, "would be overwritten"},
        {"a.csv bad.csv", 3, "bad.csv:5: column 2 (y)"},
        {"a.csv --set minPT=1", 3, "the nearest is 'minPt'"},
        {"a.csv --set impact=1", 3, "the nearest is 'impactMax'"},
        {"a.csv --set deltaPhiMax=0.085", 3, "triplet has no such cut"},
        {"a.csv --set maxPtScattering=10", 3, "triplet has no such cut"},
        {"a.csv --strips", 3, "no column top_half_x"},
        {"a.csv --max-rows 2", 3, "max-rows"},
        {"a.csv --max-work 1", 3, "--max-work"},
        {"a.csv --device abacus", 4, "abacus"},
        {"a.csv --memory-limit 1K", 4, "memory limit of 1024"},
        {"a.csv -o absent/out.csv", 5, "absent/out.csv: cannot write"},
        {"a.csv --stats absent/s.json", 5, "absent/s.json"},
        {"a.csv -o /dev/full", 5, "No space left"},
    };
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++)
        expect_failure(text_of("hepcl triplet -o out.csv %s", cases[i].arguments), cases[i].status,
                       cases[i].words);
    expect_failure("hepcl", 2, "usage");
    expect_failure("hepcl seed", 2, "unknown command");
    expect_failure("hepcl simulate tracker", 2, "-o DIR");
    expect_failure("hepcl simulate tracker -o a.csv/b", 5, "cannot make the folder");
}

Test(commands, a_signal_ends_the_repeats)
{
    scratch_file("a.csv", TRACK);
    expect_failure(
        "hepcl triplet a.csv --repeat 10000000 -o out.csv & "
        "for i in $(seq 600); do ls -A | grep -q .part && break; sleep 0.1; done; kill $!; wait $!",
        128 + 15, "interrupted");
}

static json_int_t compute_units_of(const char *command)
{
    const char *stats = succeed(text_of("%s --device cpu -o out.csv --stats -", command)).output;
    return json_integer_value(json_object_get(json_loads(stats, 0, NULL), "compute_units"));
}

Test(commands, threads_and_waiting_change_no_result)
{
    const char *run = text_of("hepcl triplet %s", own_data("triplet/pixel.csv"));
    cr_assert_eq(compute_units_of(text_of("%s --threads 1 --wait sleep", run)), 1);
    cr_assert_str_eq(file_contents(scratch_path("out.csv")), succeed(run).output);
    cr_assert_eq(compute_units_of(text_of("taskset -c %d %s --threads 8", sched_getcpu(), run)), 1);
    expect_failure(text_of("rm out.csv; %s --threads 0", run), 2, "--threads takes");
    expect_failure(text_of("%s --wait nap", run), 2, "driver or sleep");
}

/* Counts the events of trace.json that have this phase, name and process number. */
static size_t trace_events(const char *phase, const char *name, json_int_t process)
{
    const json_t *events =
        json_object_get(json_load_file(scratch_path("trace.json"), 0, NULL), "traceEvents");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const char *event_phase = NULL, *event_name = NULL;
        json_int_t event_process = 0;
        cr_assert(!json_unpack(json_array_get(events, i), "{ss ss sI}", "ph", &event_phase, "name",
                               &event_name, "pid", &event_process));
        count +=
            !strcmp(event_phase, phase) && !strcmp(event_name, name) && event_process == process;
    }
    return count;
}

Test(commands, a_trace_has_host_and_device_lanes_even_after_a_failure)
{
    enum { HOST = 1, DEVICE = 2 };
    scratch_file("a.csv", TRACK);
    succeed("hepcl triplet a.csv a.csv a.csv --batch 1 --queues 2 --trace trace.json");
    cr_assert(trace_events("b", "triplet", HOST) == 3 && trace_events("e", "triplet", HOST) == 3);
    cr_assert_eq(trace_events("X", "submit", HOST), 3);
    cr_assert_eq(trace_events("X", "triplet_write", DEVICE), 3);
    cr_assert_eq(trace_events("M", "thread_name", DEVICE), 2);
    expect_failure("hepcl triplet a.csv --memory-limit 1K --trace trace.json -o out.csv", 4,
                   "memory");
    cr_assert(strstr(file_contents(scratch_path("trace.json")), "\"status\":7"));
    expect_failure("hepcl triplet a.csv --trace a.csv -o out.csv", 2, "is an input");
    expect_failure("hepcl triplet a.csv --trace -", 2, "--trace and -o both name -");
    expect_failure("hepcl triplet a.csv --trace /dev/full -o out.csv", 5, "cannot write");
}

Test(commands, both_seeders_name_the_likely_unit_and_show_derived_cuts)
{
    const char *const seeders[] = {"triplet", "gbts"};
    for (size_t i = 0; i < HEPCL_LENGTH(seeders); i++) {
        const char *messages =
            succeed(
                text_of("hepcl %s --set bFieldInZ=20 --set minPt=500 --print-config", seeders[i]))
                .messages;
        cr_assert(strstr(messages, "kilogauss") && strstr(messages, "MeV"), "%s", messages);
        messages = succeed(text_of("hepcl %s --print-config", seeders[i])).messages;
        cr_assert(strlen(messages) > 20 && !strstr(messages, "warning"), "%s", messages);
    }
}
