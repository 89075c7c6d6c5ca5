/* Lets a process exit safely while PoCL has work. PoCL finishes compiling a kernel at its launch,
   on one of its threads. If the process exits meanwhile, LLVM's destructors free what that thread
   uses, and it crashes. So an exit first waits for the launches, and then seals what they have
   added to PoCL's cache. */
#ifndef HEPCL_RUNTIME_POCL_EXIT_H
#define HEPCL_RUNTIME_POCL_EXIT_H

/* Call this when a context is made, and before each launch. Only a thread's first call does
   work. */
void pocl_guard_exit(void);

#endif
