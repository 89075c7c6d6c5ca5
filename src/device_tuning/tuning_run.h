/* The tuning of one device: what is wanted, and what has been found for each algorithm.

       tuning_run (the rounds) -> building, climbing -> workers -> trials;  tuning_report
 */
#ifndef HEPCL_DEVICE_TUNING_TUNING_RUN_H
#define HEPCL_DEVICE_TUNING_TUNING_RUN_H

#include "base/atomic_file.h"
#include "base/feedback.h"
#include "device_tuning/worker.h"

/* How far a choice of sizes has come. A build that the clock cuts short gets a second chance. */
typedef enum trial_stage { UNBUILT, CUT_ONCE, CUT_TWICE, BUILT, TIMED, PASSED_OVER } trial_stage;

typedef struct algorithm_search {
    workloads work; /* only its algorithm, unless it is wanted */
    bool is_wanted;
    size_choice built_in, start;
    size_choice best;   /* so far */
    size_choice chosen; /* for the file; what that had before, until the best is confirmed */
    trial_stage built_in_stage, start_stage;
    trial_stage changes[MOST_LAUNCH_SIZES][MOST_CANDIDATES]; /* of one size of `best` */
    uint64_t hash;                                           /* of the right results */
    double measuring_seconds;                                /* what the built-in sizes took */
    event_times built_in_times;
    verdict_on_speed start_speed, best_speed; /* against the built-in sizes; zeros if not timed */
    size_t timed_count;
    char passed_over[4096]; /* whole lines for the report */
} algorithm_search;

enum { MOST_TUNED_ALGORITHMS = 16 };

typedef struct tuning_run {
    worker_setup setup;
    double seconds;
    feedback caller;

    /* The caller sets the members above, and leaves these zero. */
    algorithm_search searches[MOST_TUNED_ALGORITHMS];
    size_t count;
    hepcl_device device;
    hepcl_shape shape;
    device_kind kind;
    double began;
    worker_process workers[MOST_WORKERS]; /* all build, and the first alone times */
    atomic_file file;
} tuning_run;

/* Simulates the events of the named algorithms, or of all, describes the device and opens its file.
   Call tuning_close after a failure too. */
hepcl_status tuning_open(tuning_run *run, char *const *names, size_t count, hepcl_error *err);
/* Fills each algorithm's `chosen`. */
hepcl_status tuning_search(tuning_run *run, hepcl_error *err);
void tuning_close(tuning_run *run);

/* tuning_report.c */

void tuning_print_device(const tuning_run *run, FILE *text);
void tuning_print_findings(const tuning_run *run, FILE *text);
hepcl_status tuning_open_file(tuning_run *run, hepcl_error *err);
/* Fails, and leaves any earlier file, if no algorithm has run. */
hepcl_status tuning_store(tuning_run *run, hepcl_error *err);

/* candidates.c */

/* Whether the candidate at this place exists and is not the best choice itself, which it gives with
   that one size changed. */
bool changed_choice(const tuning_run *run, const algorithm_search *search, size_t size,
                    size_t candidate, size_choice *out);
/* The changes that are yet to be timed. With `possible`, those given up for their builds are left
 * out. */
size_t count_untimed(const tuning_run *run, const algorithm_search *search, bool possible);
/* Makes this the best choice, so that the changes of its other sizes are to be timed again. */
void adopt_choice(algorithm_search *search, const size_choice *choice);

/* Tells the caller the time, and lets it interrupt. */
hepcl_status tell_progress(const tuning_run *run, hepcl_error *err);

/* building.c: builds the choices that wait for it on several workers. None starts after
   `last_start`, and none goes on after `end`. */
hepcl_status build_choices(tuning_run *run, double last_start, double end, hepcl_error *err);

/* climbing.c. `end` is the time at which a request is given up. */

/* Has the first worker answer. */
hepcl_status ask_worker(tuning_run *run, const worker_request *request, double end,
                        worker_reply *reply, hepcl_error *err);
/* Finds the right hash and the times, once the built-in sizes are built. */
hepcl_status measure_built_in(tuning_run *run, algorithm_search *search, double end,
                              hepcl_error *err);
/* Times the changes that are built, and adopts those that gain. None starts after `last_start`. */
hepcl_status climb(tuning_run *run, algorithm_search *search, double last_start, double end,
                   hepcl_error *err);
/* Times the best choice afresh against the built-in one, until `until`, and chooses between them.
 */
hepcl_status confirm_best(tuning_run *run, algorithm_search *search, double until, double end,
                          hepcl_error *err);

#endif
