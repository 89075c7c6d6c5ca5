/* A list of OpenCL events that holds a reference to each. An empty list is all zeros. */
#ifndef HEPCL_RUNTIME_EVENT_LIST_H
#define HEPCL_RUNTIME_EVENT_LIST_H

#include "runtime/device/opencl.h"

typedef struct event_list {
    cl_event *at;
    size_t count, capacity;
} event_list;

/* Retains the events, so the caller keeps its references. */
hepcl_status events_append(const opencl_api *cl, event_list *list, const cl_event *events,
                           size_t count, hepcl_error *err);

/* Releases the events, and leaves the list empty. */
void events_drop(const opencl_api *cl, event_list *list);

#endif
