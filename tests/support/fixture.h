/* The helpers that most tests use. Criterion runs each test in a process of its own, so what they
   return need not be freed. */
#ifndef HEPCL_TESTS_FIXTURE_H
#define HEPCL_TESTS_FIXTURE_H

#include "runtime/device/opencl.h"
#include "support/samples.h"

#include <hepcl/algorithm.h>
#include <hepcl/hepcl.h>
#include <hepcl/io.h>

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Calls inside OK and FAILS must pass this as their error, since the checks read its message. */
extern _Thread_local hepcl_error error;

void check_outcome(hepcl_status got, hepcl_status wanted, const char *words, const char *file,
                   int line);

/* Assert that a call succeeds, or that it fails with this status and a message with these words. */
#define OK(call) check_outcome(call, HEPCL_OK, "", __FILE__, __LINE__)
#define FAILS(call, status, words) check_outcome(call, status, words, __FILE__, __LINE__)

/* Defines a test for each shape, whose body sees `shape`. */
#define TestShapes(suite, name)                    \
    static void suite##_##name(hepcl_shape shape); \
    Test(suite, name##_cpu)                        \
    {                                              \
        suite##_##name(HEPCL_SHAPE_CPU);           \
    }                                              \
    Test(suite, name##_gpu)                        \
    {                                              \
        suite##_##name(HEPCL_SHAPE_GPU);           \
    }                                              \
    static void suite##_##name(hepcl_shape shape)

/* The objects that a test needs to run jobs. */
typedef struct rig {
    hepcl_context *context;
    hepcl_queue *queue;
    hepcl_processor *processor; /* null until rig_configure */
} rig;

/* Turns off PoCL's optimizer, which more than halves the time to compile. It suits a test that
   compiles kernels of unusual sizes and runs little. Call it before the first context or command.
 */
void skip_optimizer(void);

/* Opens a context and a queue. Their OpenCL calls go through the shim; see shim.h. */
rig rig_open(hepcl_context_options options);
/* The same with kernels of the given shape, and with check_memory on. */
rig rig_in_shape(hepcl_shape shape);
hepcl_queue *rig_new_queue(const rig *test_rig);
void rig_configure(rig *test_rig, hepcl_settings *settings);
hepcl_table *rig_run(const rig *test_rig, hepcl_table *input);
hepcl_context_counts rig_counts(const rig *test_rig);
void rig_close(rig *test_rig);

/* Open one of the jobs of samples.h, open a rig with its processor, and run it on an input. */
sample sample_of(size_t which);
rig rig_for(const sample *job, hepcl_context_options options);
hepcl_table *run_sample(const rig *test_rig, const sample *job, hepcl_table *input);

/* Makes settings from assignments such as "minPt=0.5", with blanks between them. */
hepcl_settings *settings_from(const hepcl_algorithm *algorithm, const char *assignments);

/* Does all that `configure` must for an algorithm with one kernel: compiles `text`, and stores the
   kernel called `name` in the state. */
hepcl_status set_up_kernel(hepcl_setup *setup, const char *name, const char *text,
                           const char *options, void *state);

uint64_t counter_named(const hepcl_job *job, const char *name);

/* Formats like printf, and returns a text that lasts as long as the test. */
const char *text_of(const char *format, ...) HEPCL_PRINTF(1, 2);

/* Return the path of a file in the test's scratch folder, which is removed when the test ends.
   scratch_file also writes the file. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *contents);

/* Returns a file's contents, unpacked if it is gzipped, or null if the file is missing. */
const char *file_contents(const char *path);

/* Returns the path of a file under tests/data. */
const char *own_data(const char *name);
/* Returns the path of a file under $HEPCL_TEST_DATA, or skips the test if that is not set. */
const char *outside_data(const char *name);

typedef struct command_result {
    int status; /* the exit status, or 128 plus the number of the signal that ended it */
    const char *output, *messages; /* standard output and standard error */
} command_result;

/* Runs a shell command in the scratch folder, with the program under test first on the PATH. */
command_result shell(const char *format, ...) HEPCL_PRINTF(1, 2);

/* Runs a shell command likewise, and asserts that it succeeds. */
command_result succeed(const char *command);
/* Runs a shell command, and asserts that it fails with this status and these words, and that it
   leaves neither out.csv nor an unfinished .part file. */
void expect_failure(const char *command, int status, const char *words);

#endif
