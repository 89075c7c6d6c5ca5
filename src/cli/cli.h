/* The subcommands, and what they all use. Each gets the arguments from its own name on. */
#ifndef HEPCL_CLI_CLI_H
#define HEPCL_CLI_CLI_H

#include "cli/options.h"
#include "stream/setup.h"

#include <hepcl/algorithm.h>
#include <hepcl/hepcl.h>
#include <hepcl/io.h>

#include <getopt.h>

hepcl_status command_devices(int argc, char **argv, hepcl_error *err);
hepcl_status command_triplet(int argc, char **argv, hepcl_error *err);
hepcl_status command_gbts(int argc, char **argv, hepcl_error *err);
hepcl_status command_mahi(int argc, char **argv, hepcl_error *err);
hepcl_status command_convert(int argc, char **argv, hepcl_error *err);
hepcl_status command_score(int argc, char **argv, hepcl_error *err);
hepcl_status command_explain(int argc, char **argv, hepcl_error *err);
hepcl_status command_train_gbts(int argc, char **argv, hepcl_error *err);
hepcl_status command_simulate(int argc, char **argv, hepcl_error *err);
hepcl_status command_compare(int argc, char **argv, hepcl_error *err);
hepcl_status command_selftest(int argc, char **argv, hepcl_error *err);

/* A command that succeeds with this set ends the program with status 1, as cmp does. */
extern bool files_differ;

#define FAIL_USAGE(...) HEPCL_FAIL(err, HEPCL_E_ARGUMENT, __VA_ARGS__)
#define FAIL_MEMORY() HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of host memory")

/* arguments.c */

/* getopt_long with -h and -o, and with its errors as ours. *code is -1 after the last option. */
hepcl_status next_option(int argc, char **argv, const struct option *options, int *code,
                         const char **name, hepcl_error *err);

/* Every command that reads events has the option --event-column. Its code is above those of their
 * own options. */
enum { EVENT_COLUMN = 1024 };
#define EVENT_COLUMN_OPTION                   \
    {                                         \
        "event-column", 1, NULL, EVENT_COLUMN \
    }
#define EVENT_COLUMN_HELP \
    "  --event-column NAME  the column that numbers the events, or none (one with a usual name)\n"

/* devices.c */

/* Call it before the first use of OpenCL. It moves the drivers' own caches of programs into
 * $HEPCL_CACHE_DIR, if that is set. */
void move_driver_caches(void);

/* Before a context is created. 0 means those of the affinity mask. */
void limit_pocl_threads(uint32_t threads);

/* With the drivers' caches and threads set up, interrupts caught, and any caveat said. */
hepcl_status open_context(const hepcl_context_options *wanted, hepcl_context **out,
                          hepcl_error *err);

/* terminal.c */

double seconds_now(void);
/* A line on standard error. */
void say(const char *format, ...) HEPCL_PRINTF(1, 2);
/* As printf, for text that has names from the user's files in it. */
void print_text(const char *format, ...) HEPCL_PRINTF(1, 2);
/* Rewrites one line of a terminal, once the program has run for a while; else does nothing. */
void show_progress(const char *format, ...) HEPCL_PRINTF(1, 2);
/* Before a report on standard output. */
void end_progress(void);
/* Prints both doubts and remarks as warnings. After refuse_doubts, it keeps the first doubt for
   check_doubts to fail with. Only the main thread may use them. */
extern const review_listener to_terminal;
void refuse_doubts(void);
hepcl_status check_doubts(hepcl_error *err);
/* A reader's warnings count as doubts. */
void print_reader_warnings(hepcl_reader *reader);
/* The ending of a noun. */
const char *plural(uint64_t count);

/* interrupt.c */

/* Turns SIGINT, SIGTERM and SIGHUP into an error at the next check, so that unfinished files are
   removed. A second signal ends the program at once. */
void catch_interrupts(void);
hepcl_status check_interrupt(hepcl_error *err);
/* Ends the program by the signal that was caught, if any. */
void pass_on_interrupt(void);

#endif
