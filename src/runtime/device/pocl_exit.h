/* PoCL finishes compiling a kernel on its own threads, at the launch. If the process exits
   meanwhile, LLVM's destructors run under that thread and crash it. So an exit first waits for the
   launches, and then seals what they have added to PoCL's cache. */
#ifndef HEPCL_RUNTIME_POCL_EXIT_H
#define HEPCL_RUNTIME_POCL_EXIT_H

/* Call it when a context is made, and before each launch. It is cheap after a thread's first call.
 */
void pocl_guard_exit(void);

#endif
