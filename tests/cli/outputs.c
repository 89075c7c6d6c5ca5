/* Tests that a run which ends early, for whatever reason, leaves an existing output file as it was,
   and creates none if there was none. */
#include "support/fixture.h"

#include <signal.h>

static const struct {
    const char *arguments, *input;
} commands[] = {{"triplet --config triplet/pixel.json", "triplet/pixel.csv"},
                {"gbts --layers gbts/barrel-layers.csv --connections gbts/barrel-connections.txt",
                 "gbts/barrel-hits.csv"},
                {"mahi --conditions mahi/run3", "mahi/run3/digis.csv"},
                {"convert", "triplet/pixel.csv"}};
enum { MAHI = 2, CONVERT };
static const char *const names[] = {"a.csv", "a.csv.gz", "a.h5"};

static void set_up(void)
{
    succeed(text_of("ln -s %s* . && mkdir out", own_data("")));
}

TestSuite(outputs, .init = set_up);

/* Empties the folder out, and if `exists` puts an old output of this name in it. */
static void prepare(const char *name, bool exists)
{
    succeed(text_of("rm -rf out; mkdir out; %s echo old >out/%s", exists ? "" : "#", name));
}

static void expect_untouched(const char *name, bool exists, const char *command)
{
    const char *contents = file_contents(scratch_path(text_of("out/%s", name)));
    cr_assert(exists ? contents && !strcmp(contents, "old\n") : !contents, "%s", command);
}

static void expect_no_part_file(void)
{
    cr_assert_str_empty(shell("ls -A out | grep part").output);
}

static void expect_no_room(const char *command, const char *name, bool exists)
{
    prepare(name, exists);
    expect_failure(command, 5, "File too large");
    expect_untouched(name, exists, command);
    expect_no_part_file();
}

/* Returns a shell command that runs commands[command] as if the disk were full, by means of a limit
   on the size of files. PoCL writes files too, and must not meet that limit. So a first run
   compiles all kernels, and the limit is set only once the program opens its input, which is a
   named pipe. */
static const char *on_full_disk(size_t command, const char *outputs)
{
    const char *arguments = commands[command].arguments, *input = commands[command].input;
    succeed(text_of("rm -f pipe; mkfifo pipe; hepcl %s %s -o /dev/null", arguments, input));
    return text_of("hepcl %s pipe %s & { prlimit --pid $! --fsize=300; cat %s; } >pipe; wait $!",
                   arguments, outputs, input);
}

Test(outputs, a_full_disk_leaves_the_old_output)
{
    for (size_t i = 0; i < HEPCL_LENGTH(commands); i++)
        for (size_t k = 0; k < HEPCL_LENGTH(names); k++)
            expect_no_room(on_full_disk(i, text_of("-o out/%s", names[k])), names[k], (i + k) % 2);
}

Test(outputs, a_full_disk_spares_the_side_files_too)
{
    expect_no_room(on_full_disk(MAHI, "-o /dev/null --stats out/a.json"), "a.json", true);
    expect_no_room(on_full_disk(MAHI, "-o /dev/null --trace out/a.json"), "a.json", true);
    succeed("hepcl simulate tracker --pileup 20 -o .");
#define LIMITED "prlimit --fsize=300 hepcl "
    expect_no_room(LIMITED "train-gbts *-hits.csv -o out", "layers.csv", true);
    expect_no_room(LIMITED "train-gbts *-hits.csv -o out", "connections.txt", true);
    expect_no_room(LIMITED "simulate hcal --events 0 -o out", "conditions.json", true);
}

Test(outputs, a_closed_pipe_is_an_error_and_leaves_the_old_output)
{
    for (size_t i = 0; i < HEPCL_LENGTH(commands); i++) {
        /* The pipe has lost its reader before the program starts. */
        const char *run =
            text_of("rm -f pipe; mkfifo pipe; exec 4<>pipe 5>pipe 4<&-; hepcl %s %s >&5",
                    commands[i].arguments, commands[i].input);
        expect_failure(text_of("%s -o -", run), 5, "Broken pipe");
        if (i == CONVERT) continue;
        prepare("a.csv", true);
        expect_failure(text_of("%s -o out/a.csv --stats -", run), 5, "Broken pipe");
        expect_untouched("a.csv", true, run);
        expect_no_part_file();
    }
}

/* The input never ends, so the signal comes while the output is half written. */
static void interrupt(const char *command, const char *name, int number)
{
    const command_result run = shell(
        "awk 'BEGIN {print \"event,x,y,z\"; for (e = 0;; e++) printf \"%%d,32,0,5\\n%%d,72,1,11\\n"
        "%%d,116,3,18\\n\", e, e, e}' | env --default-signal hepcl %s - -o out/%s & "
        "for i in $(seq 3000); do [ -n \"$(find out -name '*.part' -size +0)\" ] && break; sleep "
        "0.1; done; "
        "kill -%d $!; wait $!",
        command, name, number);
    cr_assert_eq(run.status, 128 + number, "%s %s: %d, %s", command, name, run.status,
                 run.messages);
}

Test(outputs, a_signal_leaves_the_old_output)
{
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGKILL};
    for (size_t i = 0; i < HEPCL_LENGTH(numbers); i++)
        for (size_t k = 0; k < 2 * HEPCL_LENGTH(names); k++) {
            const char *name = names[k / 2], *command = (i + k) % 2 ? "convert" : "triplet";
            prepare(name, k % 2);
            interrupt(command, name, numbers[i]);
            expect_untouched(name, k % 2, command);
            if (numbers[i] != SIGKILL) expect_no_part_file();
        }
}
