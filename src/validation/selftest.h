/* Checks a device's arithmetic, and that each algorithm gives its known answers there. */
#ifndef HEPCL_VALIDATION_SELFTEST_H
#define HEPCL_VALIDATION_SELFTEST_H

#include <hepcl/queue.h>

#include <jansson.h>

/* The caller sets `text`, and zeroes the rest. */
typedef struct selftest {
    FILE *text;       /* gets the report, line by line */
    json_t *findings; /* a list with an object for each check; null if memory ran out */
    size_t checks, failures;

    hepcl_context *context;
    hepcl_queue *queue;
    const char *group, *name; /* of the present check */
    size_t algorithm, answer; /* the places of the next known answer */
} selftest;

/* Describes the host, and opens and describes the device. Close the test after a failure too. */
hepcl_status selftest_open(selftest *test, const char *device, hepcl_error *err);

/* Makes the next checks, or returns false if there are no more. One that fails is only counted. */
bool selftest_next(selftest *test);

/* Ends the report. It is an error if a check has failed. */
hepcl_status selftest_finish(selftest *test, hepcl_error *err);

void selftest_close(selftest *test);

/* The lines with which a report describes its device, and an empty one. */
void print_device_and_shape(FILE *file, const hepcl_device *device, hepcl_shape shape);

#endif
