/* What the function table of strict.h records of each live OpenCL object. Hold the lock while you
   call any other function here, or use an entry. */
#ifndef HEPCL_TESTS_LEDGER_H
#define HEPCL_TESTS_LEDGER_H

#include "runtime/device/opencl.h"

enum { MOST_ARGUMENTS = 64 };

/* A read or write of a buffer that has been enqueued, and not yet waited for. */
typedef struct transfer {
    struct transfer *next;
    uint64_t command;
    void *host;
    bool is_read;
    size_t size;
    char bytes[]; /* what the driver reads into, or a copy of what it writes */
} transfer;

typedef struct object {
    struct object *next;
    void *handle;
    int references;
    void *queue; /* the queue that an event belongs to, or that a kernel was launched on */
    /* Commands are numbered across all queues. This is an event's command, or a queue's last. */
    uint64_t command;
    uint64_t flushed;    /* the last command of a queue that has been flushed */
    transfer *transfers; /* a queue's pending ones, oldest first */
    int early_polls;     /* how often an event was polled before its command was flushed */
    /* Kernels may use a mapped buffer only if it came from NVIDIA's clCreateBufferNV. */
    bool is_mapped, serves_while_mapped;
    /* The size of each argument of a kernel, and the buffer if the argument is one. */
    size_t argument_bytes[MOST_ARGUMENTS];
    void *buffers[MOST_ARGUMENTS];
} object;

void ledger_lock(void);
void ledger_unlock(void);

/* Returns null for an object that has not come through the function table, or has been released. */
object *ledger_find(const void *handle);
/* Counts a reference to the object, and adds an entry for it if it has none. */
object *ledger_retain(void *handle);
void ledger_release(void *handle);

/* Gives a command the next number, which it returns. Records the command's event and its transfer;
   either may be null. */
uint64_t ledger_enqueue(cl_command_queue queue, cl_event event, transfer *pending);

/* Call this after a wait for a command. It completes the queue's transfers up to that command, by
   copying the bytes of each read to the host. Returns false if the source of a write has changed
   since it was enqueued. */
bool ledger_settle(void *queue, uint64_t command);

#endif
