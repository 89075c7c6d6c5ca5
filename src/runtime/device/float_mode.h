/* Frameworks often run with floating-point traps on. Drivers' compilers and threads do not expect
   that, and a thread inherits it, so the calls that start them run in the default mode. */
#ifndef HEPCL_RUNTIME_FLOAT_MODE_H
#define HEPCL_RUNTIME_FLOAT_MODE_H

#include <fenv.h>

/* Returns the caller's mode, for fesetenv. */
static inline fenv_t enter_default_float_mode(void)
{
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

#endif
