/* Switches to the default floating-point mode for a while. Frameworks often run with traps on.
   Drivers' compilers and threads do not expect that, and a new thread inherits the mode, so the
   calls that start them run in the default mode, as do an algorithm's checks and set-up. */
#ifndef HEPCL_RUNTIME_FLOAT_MODE_H
#define HEPCL_RUNTIME_FLOAT_MODE_H

#include <fenv.h>

/* Returns the caller's mode, which fesetenv restores. */
static inline fenv_t enter_default_float_mode(void)
{
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

#endif
