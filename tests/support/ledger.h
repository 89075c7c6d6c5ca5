/* What the strict table knows of each OpenCL object. All of it needs the lock. */
#ifndef HEPCL_TESTS_LEDGER_H
#define HEPCL_TESTS_LEDGER_H

#include "runtime/device/opencl.h"

enum { MOST_ARGUMENTS = 64 };

/* One that has been enqueued, and not yet waited for. */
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
    void *queue;      /* of an event or a kernel */
    uint64_t command; /* an event's; a queue's last. They count up across all queues */
    uint64_t flushed; /* a queue's last such command */
    transfer *transfers;
    int early_polls;
    bool is_mapped, serves_while_mapped;
    size_t argument_bytes[MOST_ARGUMENTS];
    void *buffers[MOST_ARGUMENTS];
} object;

void ledger_lock(void);
void ledger_unlock(void);

/* Null for an object that has not come through the table, or is gone. */
object *ledger_find(const void *handle);
/* Adds a reference, and the object if it is new. */
object *ledger_retain(void *handle);
void ledger_release(void *handle);

/* Numbers a command, and enters its event if there is one. */
uint64_t ledger_enqueue(cl_command_queue queue, cl_event event, transfer *moved);

/* After a wait for a command: delivers the reads up to it, and says if all writes' sources were
   left alone. */
bool ledger_settle(void *queue, uint64_t command);

#endif
