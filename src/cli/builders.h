/* Compiles a chain's missing programs in several processes at once. PoCL and NVIDIA's driver each
   compile one thing at a time in a process, but their caches pass the results from one process to
   the next. Builders only fill those caches, so their failures need no handling: the command then
   compiles what is missing, and reports any error. */
#ifndef HEPCL_CLI_BUILDERS_H
#define HEPCL_CLI_BUILDERS_H

#include <hepcl/chain.h>

#include <sys/types.h>

enum { MOST_MISSING_PROGRAMS = 64 };

typedef struct missing_program {
    uint64_t program;
    size_t step; /* the first that needs it */
} missing_program;

typedef struct builders {
    const hepcl_chain *chain;
    uint32_t most;  /* processes at once */
    pid_t launcher; /* the process that starts them, or 0 */
    int socket;     /* to the launcher */

    bool is_listing;
    size_t listed_step;
    missing_program missing[MOST_MISSING_PROGRAMS];
    size_t missing_count;
} builders;

/* Forks the launcher, which must happen before OpenCL starts, and so before it is known whether any
   program is missing. It changes the options, for a context that `out` must outlive. */
void builders_prepare(const hepcl_chain *chain, hepcl_context_options *options, builders *out);

/* Has the missing programs built, if that saves time, and ends the launcher. The context is null if
   it could not be opened. */
void builders_run(builders *team, hepcl_context *context);

#endif
