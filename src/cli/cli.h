/* The subcommands, and what they all use. Each gets the arguments from its own name on. */
#ifndef HEPCL_CLI_CLI_H
#define HEPCL_CLI_CLI_H

#include "base/clock.h"
#include "base/words.h"
#include "cli/builders.h"
#include "cli/options.h"

#include <hepcl/algorithm.h>
#include <hepcl/hepcl.h>
#include <hepcl/io.h>

hepcl_status command_devices(int argc, char **argv, hepcl_error *err);
hepcl_status command_run(int argc, char **argv, hepcl_error *err);
hepcl_status command_tracks(int argc, char **argv, hepcl_error *err);
hepcl_status command_convert(int argc, char **argv, hepcl_error *err);
hepcl_status command_score(int argc, char **argv, hepcl_error *err);
hepcl_status command_explain(int argc, char **argv, hepcl_error *err);
hepcl_status command_train_gbts(int argc, char **argv, hepcl_error *err);
hepcl_status command_train_tracks(int argc, char **argv, hepcl_error *err);
hepcl_status command_train_beamspot(int argc, char **argv, hepcl_error *err);
hepcl_status command_simulate(int argc, char **argv, hepcl_error *err);
hepcl_status command_compare(int argc, char **argv, hepcl_error *err);
hepcl_status command_compile(int argc, char **argv, hepcl_error *err);
hepcl_status command_tune_device(int argc, char **argv, hepcl_error *err);
hepcl_status command_selftest(int argc, char **argv, hepcl_error *err);

/* The command of each algorithm in the catalog. */
hepcl_status command_algorithm(const hepcl_algorithm *algorithm, int argc, char **argv,
                               hepcl_error *err);

enum { MOST_PLUGINS = 64 };

/* The libraries that --plugin has named, which no output may replace. */
extern struct plugin_paths {
    const char *paths[MOST_PLUGINS];
    size_t count;
} loaded_plugins;

/* A command that succeeds with this set ends the program with status 1, as cmp does. */
extern bool files_differ;

#define FAIL_USAGE(...) HEPCL_FAIL(err, HEPCL_E_ARGUMENT, __VA_ARGS__)
#define FAIL_MEMORY() HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of host memory")

/* devices.c */

/* Call it before the first use of OpenCL. It moves the drivers' own caches of programs into
 * $HEPCL_CACHE_DIR, if that is set. */
void move_driver_caches(void);

/* Before a context is created. 0 means those of the affinity mask. */
void limit_pocl_threads(uint32_t threads);

/* Does what open_context does, and compiles the chain for the context. `team` must outlive that. */
hepcl_status open_context_for(hepcl_chain *chain, const hepcl_context_options *wanted,
                              builders *team, hepcl_context **out, hepcl_error *err);

/* With the drivers' caches and threads set up, interrupts caught, and any caveat said. */
hepcl_status open_context(const hepcl_context_options *wanted, hepcl_context **out,
                          hepcl_error *err);

/* terminal.c */

/* A line on standard error. */
void say(const char *format, ...) HEPCL_PRINTF(1, 2);
/* Rewrites one line of a terminal, once the program has run for a while; else does nothing. */
void show_progress(const char *format, ...) HEPCL_PRINTF(1, 2);
/* Before a report on standard output. */
void end_progress(void);
/* A hepcl_warning_handler. Only the main thread may call it. */
void print_warning(const char *text, void *unused);

/* interrupt.c */

/* Turns SIGINT, SIGTERM and SIGHUP into an error at the next check, so that unfinished files are
   removed. A second signal ends the program at once. */
void catch_interrupts(void);
hepcl_status check_interrupt(hepcl_error *err);
/* Ends the program by the signal that was caught, if any. */
void pass_on_interrupt(void);

#endif
