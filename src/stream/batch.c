/* The life of a batch, and lists of batches. */
#include "stream/batch.h"

#include "base/array.h"
#include "base/checks.h"

hepcl_status batch_create(const hepcl_chain *chain, workers *pool, batch **out, hepcl_error *err)
{
    batch *created = *out = calloc(1, sizeof *created);
    if (!created) return FAIL_HOST_MEMORY(err);
    created->chain = chain;
    created->workers = pool;
    created->packing.run = batch_pack;
    created->packing.data = created;
    return HEPCL_OK;
}

size_t rows_of_event(const stream_event *event)
{
    size_t rows = 0;
    for (size_t i = 0; i < HEPCL_MAX_CHAIN_INPUTS; i++) rows += event->inputs[i].count;
    return rows;
}

hepcl_status batch_append(batch *target, stream_event *event, hepcl_error *err)
{
    HEPCL_TRY(ARRAY_RESERVE(target->events, target->capacity, target->count + 1, err));
    target->rows += rows_of_event(event);
    target->events[target->count++] = *event;
    *event = (stream_event){0};
    return HEPCL_OK;
}

void batch_release_job(batch *target)
{
    hepcl_chain_job_release(target->job);
    target->job = NULL;
}

void batch_release(batch *target)
{
    if (!target) return;
    task_cancel(target->workers, &target->packing);
    batch_release_job(target);
    for (size_t i = 0; i < HEPCL_MAX_CHAIN_INPUTS; i++) hepcl_table_release(target->inputs[i]);
    for (size_t i = 0; i < target->count; i++) stream_event_release(&target->events[i]);
    free(target->events);
    free(target);
}

void batch_list_append(batch_list *list, batch *added)
{
    added->next = NULL;
    *(list->count++ ? &list->last->next : &list->first) = added;
    list->last = added;
    list->rows += added->rows;
}

batch *batch_list_pop(batch_list *list)
{
    batch *first = list->first;
    if (!first) return NULL;
    list->first = first->next;
    list->count--;
    list->rows -= first->rows;
    return first;
}

void batch_list_clear(batch_list *list)
{
    while (list->first) batch_release(batch_list_pop(list));
}
