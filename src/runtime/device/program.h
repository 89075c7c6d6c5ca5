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
    size_t group_size;
    hepcl_program *next;

    pthread_mutex_t lock;   /* is held during the build, and guards the rest and the kernels */
    char *source, *options; /* null once it is built */
    cl_program handle;      /* null until then */
    hepcl_kernel *kernels;
};

/* A kernel of a program, without a cl_kernel. The arguments of a cl_kernel cannot be set from two
   threads, so each queue makes one for itself from this name. */
struct hepcl_kernel {
    hepcl_program *program;
    size_t index; /* among all kernels of the context */
    bool is_prepared;
    cl_uint argument_count; /* known once it is prepared */
    launch_order *order;
    hepcl_kernel *next;
    char name[];
};

typedef struct program_list {
    driver_context *driver;
    span_store *trace;         /* gets a span for each build */
    pthread_mutex_t lock;      /* guards the list */
    pthread_mutex_t pocl_lock; /* see build_in_turn */
    hepcl_program *first;
    atomic_size_t kernel_count;
    atomic_uint_least64_t compiled, loaded;

    /* The context's options */
    bool builds_ahead;
    bool (*postpones_build)(void *data, uint64_t program);
    void *postponing_data;
} program_list;

/* The list must be all zeros before. */
void programs_init(program_list *programs, driver_context *driver, span_store *trace);
void programs_destroy(program_list *programs);

/* Finds the program of hepcl_setup_program, or adds it without building it. */
hepcl_status program_get(program_list *programs, hepcl_shape shape,
                         const hepcl_source *const *sources, size_t group_size, const char *defines,
                         hepcl_program **out, hepcl_error *err);

/* Builds the program unless that is done. Several threads may build different programs at once. */
hepcl_status program_build(program_list *programs, hepcl_program *program, hepcl_error *err);

/* Whether a processor that is being made must build the program, and not leave that to the first
   launch. */
bool program_is_due(const program_list *programs, const hepcl_program *program, bool is_deferred);

/* Finds the kernel with this name, or adds it without asking the driver. */
hepcl_status program_kernel(program_list *programs, hepcl_program *program, const char *name,
                            const hepcl_kernel **out, hepcl_error *err);

/* Builds the kernel's program and checks the kernel, unless that is done. If it fails because the
   kernel allows only smaller groups than the program was built for, *allowed_items gets the
   kernel's limit. */
hepcl_status kernel_prepare(program_list *programs, const hepcl_kernel *kernel,
                            size_t *allowed_items, hepcl_error *err);

/* Creates a cl_kernel of a prepared kernel, which the caller releases. */
hepcl_status kernel_instantiate(driver_context *driver, const hepcl_kernel *kernel, cl_kernel *out,
                                hepcl_error *err);

#endif
