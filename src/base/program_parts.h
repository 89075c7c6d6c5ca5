/* Splits a large program for NVIDIA's compiler, so that the command can have the parts built at
   once. Every part has all the sources, and leaves out the kernels of the others. Other drivers get
   one program, since each further one would slow their later runs. */
#ifndef HEPCL_BASE_PROGRAM_PARTS_H
#define HEPCL_BASE_PROGRAM_PARTS_H

#include "base/tuning.h"

#include <stdio.h>

enum { MOST_PARTS = 4, MOST_PART_SOURCES = 32 };

typedef struct parted_program {
    const hepcl_source *const *sources; /* these three are as for hepcl_setup_program */
    size_t group_size;
    const char *defines;
    const char *const *kernel_names;
    const uint8_t *part_of_kernel;
    size_t kernel_count;
    hepcl_program *parts[MOST_PARTS]; /* null until a kernel of it is asked for */
} parted_program;

static inline hepcl_program *set_up_part(hepcl_setup *setup, const parted_program *program,
                                         uint8_t part)
{
    /* The compiler drops a function of this kind unless it is called. Unlike `static`, these words
       may stand before a kernel's name. */
    char text[2048] = "#define LEFT_OUT extern __inline__ __attribute__((gnu_inline))\n";
    for (size_t i = 0; i < program->kernel_count; i++) {
        const char *name = program->kernel_names[i];
        const size_t length = strlen(text);
        if (program->part_of_kernel[i] != part)
            snprintf(text + length, sizeof text - length, "#define %s LEFT_OUT %s\n", name, name);
    }
    const hepcl_source *sources[MOST_PART_SOURCES + 2] = {&(hepcl_source){"part", text}};
    for (size_t i = 0; i < MOST_PART_SOURCES && program->sources[i]; i++)
        sources[i + 1] = program->sources[i];
    return hepcl_setup_program(setup, sources, program->group_size, program->defines);
}

/* Does what hepcl_setup_program and hepcl_setup_kernel do, for the kernel at this index. */
static inline const hepcl_kernel *parted_kernel(hepcl_setup *setup, parted_program *program,
                                                size_t index)
{
    const bool splits =
        hepcl_context_device(hepcl_setup_context(setup))->vendor_id == VENDOR_NVIDIA;
    const uint8_t part = splits ? program->part_of_kernel[index] : 0;
    if (!program->parts[part])
        program->parts[part] = splits ? set_up_part(setup, program, part)
                                      : hepcl_setup_program(setup, program->sources,
                                                            program->group_size, program->defines);
    return hepcl_setup_kernel(setup, program->parts[part], program->kernel_names[index]);
}

#endif
