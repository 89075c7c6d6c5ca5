/* Checks a device's arithmetic, and that each algorithm gives its known answers there. */
#ifndef HEPCL_VALIDATION_SELFTEST_H
#define HEPCL_VALIDATION_SELFTEST_H

#include <hepcl/context.h>

/* The caller sets the two functions, and zeroes the counts. */
typedef struct selftest {
    /* Is called before a check, which a faulty driver may not survive. */
    void (*on_begin)(const char *group, const char *name);
    void (*on_end)(bool passed, const char *findings);
    size_t checks, failures;
} selftest;

/* A check that fails is counted, and is no error. */
hepcl_status run_selftest(selftest *test, hepcl_context *context, hepcl_error *err);

#endif
