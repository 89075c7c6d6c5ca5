/* What most tests need. Criterion runs each test in a process of its own. */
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

/* Where calls inside OK and FAILS put their message. */
extern _Thread_local hepcl_error error;

void check_outcome(hepcl_status got, hepcl_status wanted, const char *words, const char *file,
                   int line);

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

typedef struct rig {
    hepcl_context *context;
    hepcl_queue *queue;
    hepcl_processor *processor; /* null until rig_configure */
} rig;

/* For a test that compiles kernels of its own sizes and runs little: PoCL then needs under half the
   time. Call it before the first context or command. */
void skip_optimizer(void);

/* On the shim's function table. */
rig rig_open(hepcl_context_options options);
rig rig_in_shape(hepcl_shape shape);
hepcl_queue *rig_new_queue(const rig *own);
void rig_configure(rig *own, hepcl_settings *settings);
hepcl_table *rig_run(const rig *own, hepcl_table *input);
hepcl_context_counts rig_counts(const rig *own);
void rig_close(rig *own);

sample sample_of(size_t which);
rig rig_for(const sample *job, hepcl_context_options options);
hepcl_table *run_sample(const rig *own, const sample *job, hepcl_table *input);

/* From assignments such as "minPt=0.5", with blanks between them. */
hepcl_settings *settings_from(const hepcl_algorithm *algorithm, const char *assignments);

/* The whole configure of an algorithm whose state is the one kernel in `text`. */
hepcl_status set_up_kernel(hepcl_setup *setup, const char *name, const char *text,
                           const char *options, void *state);

uint64_t counter_named(const hepcl_job *job, const char *name);

/* The text lasts as long as the test. */
const char *text_of(const char *format, ...) HEPCL_PRINTF(1, 2);

/* In a folder that is removed when the test ends. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *contents);

/* Unpacked if it is gzipped; null if it is missing. */
const char *file_contents(const char *path);

/* Under tests/data. */
const char *own_data(const char *name);
/* Under $HEPCL_TEST_DATA. Without that, the test is skipped. */
const char *outside_data(const char *name);

typedef struct command_result {
    int status; /* 128 plus the number of a signal */
    const char *output, *messages;
} command_result;

/* Runs a shell command in the scratch folder, with the program under test first on the PATH. */
command_result shell(const char *format, ...) HEPCL_PRINTF(1, 2);

/* The same, for a command that must succeed. */
command_result succeed(const char *command);
/* And for one that must fail with these words, and leave neither out.csv nor a draft. */
void expect_failure(const char *command, int status, const char *words);

#endif
