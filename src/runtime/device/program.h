/* A context's compiled programs and the names of their kernels. */
#ifndef HEPCL_RUNTIME_PROGRAM_H
#define HEPCL_RUNTIME_PROGRAM_H

#include "runtime/device/launch_order.h"
#include "runtime/device/trace.h"

#include <hepcl/algorithm.h>

#include <pthread.h>
#include <stdatomic.h>

enum { LEAST_GPU_GROUP = 32, LARGEST_GROUP = 256 /* AMD allows no more */ };

struct hepcl_program {
    hepcl_identity identity;
    cl_program handle;
    size_t group_size;
    hepcl_kernel *kernels;
    hepcl_program *next;
};

/* A kernel of a program, without a cl_kernel. The arguments of a cl_kernel cannot be set from two
   threads, so each queue makes one for itself from this name. */
struct hepcl_kernel {
    const hepcl_program *program;
    size_t index; /* among all kernels of the context */
    cl_uint argument_count;
    launch_order *order;
    hepcl_kernel *next;
    char name[];
};

typedef struct program_list {
    driver_context *driver;
    span_store *trace; /* gets a span for each build */
    pthread_mutex_t lock;
    hepcl_program *first;
    size_t kernel_count;
    atomic_uint_least64_t compiled, loaded;
} program_list;

/* The list must be all zeros before. */
void programs_init(program_list *programs, driver_context *driver, span_store *trace);
void programs_destroy(program_list *programs);

/* Finds or builds the program of hepcl_setup_program. */
hepcl_status program_get(program_list *programs, hepcl_shape shape,
                         const hepcl_source *const *sources, size_t group_size, const char *defines,
                         hepcl_program **out, hepcl_error *err);

/* Finds the kernel with this name. If it fails because the kernel allows only smaller groups than
   the program was built for, *allowed_items gets the kernel's limit. */
hepcl_status program_kernel(program_list *programs, hepcl_program *program, const char *name,
                            const hepcl_kernel **out, size_t *allowed_items, hepcl_error *err);

/* Creates a cl_kernel, which the caller releases. */
hepcl_status kernel_instantiate(driver_context *driver, const hepcl_kernel *kernel, cl_kernel *out,
                                hepcl_error *err);

#endif
