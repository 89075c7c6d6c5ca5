/* What the linker's --wrap puts in place of some names of the C library; see bundle.cmake. */
#include <stdio.h>

/* Debian's archives are compiled for programs, and so expect the standard streams in their own
   file. A shared library has to hold copies of those pointers. */
#define COPY_STREAM(name)                                      \
    extern FILE *system_##name __asm__("__real_" #name);       \
    FILE *copied_##name __asm__("__wrap_" #name);              \
    __attribute__((constructor)) static void copy_##name(void) \
    {                                                          \
        copied_##name = system_##name;                         \
    }

COPY_STREAM(stdin)
COPY_STREAM(stdout)
COPY_STREAM(stderr)

/* glibc 2.35 gave these functions a new version, which would keep the wheel from AlmaLinux 9. The
   first version differs only in how it reports an overflow. */
#ifdef __x86_64__
#define FIRST_VERSION(name) __asm__(".symver __real_" #name ", " #name "@GLIBC_2.2.5");
#else
#define FIRST_VERSION(name)
#endif

#define FORWARD(type, name)                                       \
    FIRST_VERSION(name)                                           \
    type system_##name(type x, type y) __asm__("__real_" #name);  \
    type wrapped_##name(type x, type y) __asm__("__wrap_" #name); \
    type wrapped_##name(type x, type y)                           \
    {                                                             \
        return system_##name(x, y);                               \
    }

FORWARD(double, hypot)
FORWARD(float, hypotf)
