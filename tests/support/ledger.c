/* Keeps the list of live OpenCL objects and pending transfers that strict.c checks calls against.
 */
#include "support/ledger.h"

#include "support/allocations.h"
#include "support/strict.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static object *objects;
static uint64_t commands;

void ledger_lock(void)
{
    pthread_mutex_lock(&lock);
}

void ledger_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static object **link_to(const void *handle)
{
    object **link = &objects;
    while (*link && (*link)->handle != handle) link = &(*link)->next;
    return link;
}

object *ledger_find(const void *handle)
{
    return *link_to(handle);
}

object *ledger_retain(void *handle)
{
    object **link = link_to(handle);
    if (!*link) *link = uncounted_calloc(1, sizeof **link);
    (*link)->handle = handle;
    (*link)->references++;
    strict.live_objects++;
    return *link;
}

void ledger_release(void *handle)
{
    object **link = link_to(handle), *entry = *link;
    strict.live_objects--;
    if (!entry || --entry->references) return;
    *link = entry->next;
    free(entry);
}

uint64_t ledger_enqueue(cl_command_queue queue, cl_event event, transfer *pending)
{
    object *queue_entry = ledger_find(queue);
    queue_entry->command = ++commands;
    if (event) {
        object *event_entry = ledger_retain(event);
        event_entry->queue = queue;
        event_entry->command = commands;
    }
    if (pending) {
        transfer **end = &queue_entry->transfers;
        while (*end) end = &(*end)->next;
        *end = pending;
        pending->command = commands;
    }
    return commands;
}

bool ledger_settle(void *queue, uint64_t command)
{
    object *queue_entry = ledger_find(queue);
    bool untouched = true;
    if (queue_entry && queue_entry->flushed < command) queue_entry->flushed = command;
    while (queue_entry && queue_entry->transfers && queue_entry->transfers->command <= command) {
        transfer *first = queue_entry->transfers;
        queue_entry->transfers = first->next;
        if (first->is_read) memcpy(first->host, first->bytes, first->size);
        else untouched &= !memcmp(first->host, first->bytes, first->size);
        free(first);
    }
    return untouched;
}
