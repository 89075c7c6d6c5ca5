/* The helpers that most tests use: checks of a status, rigs, scratch files and shell commands. */
#include "support/fixture.h"

#include "runtime/device/context.h"
#include "support/shim.h"

#include <ftw.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <zlib.h>

_Thread_local hepcl_error error;

/* Leak detection is off, because a test has its own process and so frees little. The hepcl program
   that a test runs is still checked for leaks.
   The sanitizer's signal stack is off, because LLVM installs another in the thread that starts
   PoCL, and the sanitizer would try to unmap that one when the thread ends. */
__attribute__((visibility("default"))) const char *
sanitizer_options(void) __asm__("__asan_default_options");
const char *sanitizer_options(void)
{
    return "detect_leaks=0:use_sigaltstack=0";
}

/* Sizes that the developer has tuned must not reach the tests, nor the commands that they run. */
__attribute__((constructor)) static void ignore_stored_sizes(void)
{
    setenv("HEPCL_TUNING", "built-in", 0);
}

void check_outcome(hepcl_status got, hepcl_status wanted, const char *words, const char *file,
                   int line)
{
    const char *message = got == HEPCL_OK ? "" : error.message;
    if (got != wanted || !strstr(message, words))
        cr_assert_fail("%s:%d: wanted status %d and '%s', got %d and '%s'", file, line, wanted,
                       words, got, message);
}

void skip_optimizer(void)
{
    setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable", 1);
}

rig rig_open(hepcl_context_options options)
{
    rig test_rig = {0};
    options.size = sizeof options;
    OK(context_create_with(shim_table(), &options, &test_rig.context, &error));
    test_rig.queue = rig_new_queue(&test_rig);
    return test_rig;
}

rig rig_in_shape(hepcl_shape shape)
{
    return rig_open(
        (hepcl_context_options){.shape = shape, .check_memory = true, .junk_byte = 0xA5});
}

hepcl_queue *rig_new_queue(const rig *test_rig)
{
    hepcl_queue *queue = NULL;
    OK(hepcl_queue_create(test_rig->context, &queue, &error));
    return queue;
}

void rig_configure(rig *test_rig, hepcl_settings *settings)
{
    hepcl_processor_release(test_rig->processor);
    OK(hepcl_processor_create(test_rig->context, settings, &test_rig->processor, &error));
}

hepcl_table *rig_run(const rig *test_rig, hepcl_table *input)
{
    hepcl_table *result = NULL;
    OK(hepcl_run(test_rig->queue, test_rig->processor, input, NULL, &result, &error));
    return result;
}

hepcl_context_counts rig_counts(const rig *test_rig)
{
    hepcl_context_counts counts = {.size = sizeof counts};
    hepcl_context_get_counts(test_rig->context, &counts);
    return counts;
}

void rig_close(rig *test_rig)
{
    hepcl_context_release(test_rig->context);
    hepcl_queue_release(test_rig->queue);
    hepcl_processor_release(test_rig->processor);
}

sample sample_of(size_t which)
{
    sample opened;
    OK(sample_open(which, &opened, &error));
    return opened;
}

rig rig_for(const sample *job, hepcl_context_options options)
{
    rig test_rig = rig_open(options);
    rig_configure(&test_rig, job->settings);
    return test_rig;
}

hepcl_table *run_sample(const rig *test_rig, const sample *job, hepcl_table *input)
{
    hepcl_table *result = NULL;
    OK(hepcl_run(test_rig->queue, test_rig->processor, input, &job->options, &result, &error));
    return result;
}

hepcl_settings *settings_from(const hepcl_algorithm *algorithm, const char *assignments)
{
    hepcl_settings *settings = NULL;
    OK(hepcl_settings_create(algorithm, &settings, &error));
    for (char *rest = (char *)text_of("%s", assignments); rest && *rest;)
        OK(hepcl_settings_assign(settings, strsep(&rest, " "), &error));
    return settings;
}

hepcl_status set_up_kernel(hepcl_setup *setup, const char *name, const char *text,
                           const char *options, void *state)
{
    const hepcl_source source = {text_of("%s.cl", name), text};
    hepcl_program *program =
        hepcl_setup_program(setup, (const hepcl_source *[]){&source, NULL}, 1, options);
    *(const hepcl_kernel **)state = hepcl_setup_kernel(setup, program, name);
    return HEPCL_OK;
}

uint64_t counter_named(const hepcl_job *job, const char *name)
{
    uint64_t value = 0;
    const char *found = NULL;
    for (size_t i = 0; (found = hepcl_job_counter(job, i, &value)); i++)
        if (!strcmp(found, name)) return value;
    cr_assert_fail("there is no counter %s", name);
    return 0;
}

static char *formatted(const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0) abort();
    return text;
}

const char *text_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = formatted(format, arguments);
    va_end(arguments);
    return text;
}

static char scratch_folder[] = "/tmp/hepcl-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static pid_t scratch_owner;

/* A forked child that exits leaves the folder to its parent. */
static void remove_scratch(void)
{
    if (getpid() == scratch_owner) nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (strstr(scratch_folder, "XXXXXX")) {
        cr_assert(mkdtemp(scratch_folder));
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    return text_of("%s/%s", scratch_folder, name);
}

const char *scratch_file(const char *name, const char *contents)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    if (!file || fputs(contents, file) < 0 || fclose(file)) cr_assert_fail("cannot write %s", path);
    return path;
}

const char *file_contents(const char *path)
{
    gzFile file = gzopen(path, "rb");
    if (!file) return NULL;
    char *text = NULL, chunk[1 << 16];
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    for (int got = 0; (got = gzread(file, chunk, sizeof chunk)) > 0;)
        fwrite(chunk, 1, (size_t)got, stream);
    fclose(stream);
    gzclose(file);
    return text;
}

const char *own_data(const char *name)
{
    return text_of("%s/tests/data/%s", SOURCE_FOLDER, name);
}

const char *outside_data(const char *name)
{
    const char *folder = getenv("HEPCL_TEST_DATA");
    if (!folder || !*folder) cr_skip_test("HEPCL_TEST_DATA is not set");
    return text_of("%s/%s", folder, name);
}

command_result shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *command = formatted(format, arguments);
    va_end(arguments);
    const int code =
        system(text_of("cd %s && PATH='%s':$PATH && { %s\n} >.output 2>.messages </dev/null",
                       scratch_path(""), PROGRAM_FOLDER, command));
    free(command);
    return (command_result){WIFEXITED(code) ? WEXITSTATUS(code) : 128 + WTERMSIG(code),
                            file_contents(scratch_path(".output")),
                            file_contents(scratch_path(".messages"))};
}

command_result succeed(const char *command)
{
    const command_result run = shell("%s", command);
    cr_assert_eq(run.status, 0, "%s: %s", command, run.messages);
    return run;
}

void expect_failure(const char *command, int status, const char *words)
{
    const command_result run = shell("%s", command);
    cr_assert(run.status == status && strstr(run.messages, words), "%s: %d, %s", command,
              run.status, run.messages);
    cr_assert_str_empty(shell("ls -A | grep -e out.csv -e 'part$'").output, "%s left a file",
                        command);
}
