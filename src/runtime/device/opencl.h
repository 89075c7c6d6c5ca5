/* The table of functions that every OpenCL call goes through, so that tests can watch the calls and
   make them fail. */
#ifndef HEPCL_RUNTIME_OPENCL_H
#define HEPCL_RUNTIME_OPENCL_H

#include <hepcl/opencl.h>

/* clang-format off */
#define OPENCL_FUNCTIONS(X) \
    X(GetPlatformIDs) X(GetPlatformInfo) X(GetExtensionFunctionAddressForPlatform) \
    X(GetDeviceIDs) X(GetDeviceInfo) \
    X(CreateSubDevices) X(RetainDevice) X(ReleaseDevice) \
    X(CreateContext) X(RetainContext) X(ReleaseContext) \
    X(CreateCommandQueue) X(GetCommandQueueInfo) X(RetainCommandQueue) X(ReleaseCommandQueue) \
    X(Flush) X(Finish) \
    X(CreateBuffer) X(GetMemObjectInfo) X(RetainMemObject) X(ReleaseMemObject) \
    X(CreateProgramWithSource) X(CreateProgramWithBinary) X(BuildProgram) X(GetProgramInfo) \
    X(GetProgramBuildInfo) X(ReleaseProgram) \
    X(CreateKernel) X(GetKernelInfo) X(GetKernelWorkGroupInfo) X(SetKernelArg) X(ReleaseKernel) \
    X(EnqueueNDRangeKernel) X(EnqueueReadBuffer) X(EnqueueWriteBuffer) X(EnqueueFillBuffer) \
    X(EnqueueMapBuffer) X(EnqueueUnmapMemObject) X(EnqueueBarrierWithWaitList) \
    X(WaitForEvents) X(GetEventInfo) X(GetEventProfilingInfo) X(RetainEvent) X(ReleaseEvent)
/* clang-format on */

typedef struct opencl_api {
#define MEMBER(name) __typeof__(cl##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    OPENCL_FUNCTIONS(MEMBER)
#undef MEMBER
} opencl_api;

/* Returns the table of the system's OpenCL library, the ICD loader. */
const opencl_api *opencl_system(void);

/* Fills err with the name of the call that failed and that of its code. */
void opencl_describe(cl_int code, const char *call, hepcl_error *err);

static inline bool opencl_lacks_memory(cl_int code)
{
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
}

static inline hepcl_status opencl_check(cl_int code, const char *call, hepcl_error *err)
{
    if (code == CL_SUCCESS) return HEPCL_OK;
    opencl_describe(code, call, err);
    return opencl_lacks_memory(code) ? HEPCL_E_MEMORY : HEPCL_E_DEVICE;
}

/* Calls an OpenCL function that returns a code, and has the value of the matching hepcl_status. */
#define OPENCL(cl, err, name, ...) opencl_check((cl)->name(__VA_ARGS__), "cl" #name, err)

/* Returns CL_COMPLETE, a positive value while the command is pending, or a negative error code. */
cl_int opencl_event_state(const opencl_api *cl, cl_event event);

/* Releases the event, if any, and clears the variable. */
void opencl_drop_event(const opencl_api *cl, cl_event *event);

#endif
