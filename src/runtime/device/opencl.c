/* The system's table of OpenCL functions, and messages for the codes that they return. */
#include "runtime/device/opencl.h"

const opencl_api *opencl_system(void)
{
#define ENTRY(name) .name = cl##name,
    static const opencl_api loader = {OPENCL_FUNCTIONS(ENTRY)};
#undef ENTRY
    return &loader;
}

static const char *code_name(cl_int code)
{
#define NAMED(code) \
    case code: return #code
    switch (code) {
        NAMED(CL_DEVICE_NOT_AVAILABLE);
        NAMED(CL_COMPILER_NOT_AVAILABLE);
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAMED(CL_OUT_OF_RESOURCES);
        NAMED(CL_OUT_OF_HOST_MEMORY);
        NAMED(CL_BUILD_PROGRAM_FAILURE);
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAMED(CL_INVALID_VALUE);
        NAMED(CL_INVALID_DEVICE);
        NAMED(CL_INVALID_CONTEXT);
        NAMED(CL_INVALID_MEM_OBJECT);
        NAMED(CL_INVALID_EVENT);
        NAMED(CL_INVALID_COMMAND_QUEUE);
        NAMED(CL_INVALID_BUILD_OPTIONS);
        NAMED(CL_INVALID_PROGRAM);
        NAMED(CL_INVALID_KERNEL_NAME);
        NAMED(CL_INVALID_ARG_INDEX);
        NAMED(CL_INVALID_ARG_VALUE);
        NAMED(CL_INVALID_ARG_SIZE);
        NAMED(CL_INVALID_KERNEL_ARGS);
        NAMED(CL_INVALID_WORK_GROUP_SIZE);
        NAMED(CL_INVALID_BUFFER_SIZE);
    default: return "OpenCL error";
    }
#undef NAMED
}

void opencl_describe(cl_int code, const char *call, hepcl_error *err)
{
    hepcl_error_set(err, opencl_lacks_memory(code) ? HEPCL_E_MEMORY : HEPCL_E_DEVICE,
                    "%s failed: %s (%d)", call, code_name(code), code);
}

cl_int opencl_event_state(const opencl_api *cl, cl_event event)
{
    cl_int state = CL_COMPLETE;
    const cl_int code =
        cl->GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return code == CL_SUCCESS ? state : code;
}

void opencl_drop_event(const opencl_api *cl, cl_event *event)
{
    if (*event) cl->ReleaseEvent(*event);
    *event = NULL;
}
