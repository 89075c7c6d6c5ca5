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
    object **link = link_to(handle), *own = *link;
    strict.live_objects--;
    if (!own || --own->references) return;
    *link = own->next;
    free(own);
}

uint64_t ledger_enqueue(cl_command_queue queue, cl_event event, transfer *moved)
{
    object *own = ledger_find(queue);
    own->command = ++commands;
    if (event) {
        object *entry = ledger_retain(event);
        entry->queue = queue;
        entry->command = commands;
    }
    if (moved) {
        transfer **end = &own->transfers;
        while (*end) end = &(*end)->next;
        *end = moved;
        moved->command = commands;
    }
    return commands;
}

bool ledger_settle(void *queue, uint64_t command)
{
    object *own = ledger_find(queue);
    bool untouched = true;
    if (own && own->flushed < command) own->flushed = command;
    while (own && own->transfers && own->transfers->command <= command) {
        transfer *first = own->transfers;
        own->transfers = first->next;
        if (first->is_read) memcpy(first->host, first->bytes, first->size);
        else untouched &= !memcmp(first->host, first->bytes, first->size);
        free(first);
    }
    return untouched;
}
