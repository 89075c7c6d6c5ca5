/* Keeps references to OpenCL events in a list that grows. */
#include "runtime/device/event_list.h"

#include "base/array.h"

hepcl_status events_append(const opencl_api *cl, event_list *list, const cl_event *events,
                           size_t count, hepcl_error *err)
{
    HEPCL_TRY(ARRAY_RESERVE(list->at, list->capacity, list->count + count, err));
    for (size_t i = 0; i < count; i++) {
        HEPCL_TRY(OPENCL(cl, err, RetainEvent, events[i]));
        list->at[list->count++] = events[i];
    }
    return HEPCL_OK;
}

void events_drop(const opencl_api *cl, event_list *list)
{
    for (size_t i = 0; i < list->count; i++) opencl_drop_event(cl, &list->at[i]);
    free(list->at);
    *list = (event_list){0};
}
