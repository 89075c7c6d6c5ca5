/* For programs that have OpenCL objects of their own; see docs/opencl.md. hepcl retains each object
   that it adopts, and releases only that reference. */
#ifndef HEPCL_OPENCL_H
#define HEPCL_OPENCL_H

#include <hepcl/job.h>

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

/* Creates a context on one device of the caller's OpenCL context. options may be null, and may not
   set device or threads. Threads: any. Errors: HEPCL_E_DEVICE. */
HEPCL_API hepcl_status hepcl_context_adopt(cl_context handle, cl_device_id device,
                                           const hepcl_context_options *options,
                                           hepcl_context **out, hepcl_error *err);

/* Creates a queue on the caller's OpenCL queue, which must be in order and of the context's device.
   Jobs run in order with the caller's commands. Threads: any. Errors: HEPCL_E_DEVICE,
   HEPCL_E_LOST. */
HEPCL_API hepcl_status hepcl_queue_adopt(hepcl_context *context, cl_command_queue handle,
                                         hepcl_queue **out, hepcl_error *err);

/* Returns the OpenCL queue, which the queue owns. clGetCommandQueueInfo leads from it to the OpenCL
   context and device. Threads: any. */
HEPCL_API cl_command_queue hepcl_queue_handle(const hepcl_queue *queue);

/* Makes later jobs on the queue, not the host, wait for events of its context. Their queues are
   flushed. Threads: queue. Errors: HEPCL_E_DEVICE, HEPCL_E_LOST. */
HEPCL_API hepcl_status hepcl_queue_wait_for(hepcl_queue *queue, const cl_event *events,
                                            size_t count, hepcl_error *err);

/* Gives an event that ends with the job's present attempt, for any queue of the context to wait
   for. Release it with clReleaseEvent. Threads: queue. Errors: that of a job that has failed. */
HEPCL_API hepcl_status hepcl_job_event(hepcl_job *job, cl_event *out, hepcl_error *err);

typedef struct hepcl_buffer_column {
    const char *name;
    hepcl_type type; /* the very one that the processor declares */
    cl_mem buffer;
    size_t offset; /* bytes before the first row */
    size_t stride; /* bytes from one row to the next; 0 means packed */
    size_t width;  /* adjacent values in a row; 0 means 1 */
} hepcl_buffer_column;

/* Every end of an output has this value if the attempt gave no result, in which case no row was
   written. hepcl_job_wait then runs the job again until the rows are written, or says why they
   cannot be. */
#define HEPCL_NO_RESULT UINT32_MAX

/* Makes a view of the caller's buffers, as a job's input or as the `into` of an output. Leave them
   alone until the job has ended, but for reading an output after the job's event.

   `ends` may be null, and then `events` must be 1: as in any view, all rows are in one event until
   hepcl_table_set_events. Else it holds a cl_uint for each event, the row after its last, which a
   job reads or writes on the device. With ends, and for an output, `rows` is the room there is.
   Threads: any. Errors: HEPCL_E_LIMIT, HEPCL_E_DEVICE, HEPCL_E_LOST. */
HEPCL_API hepcl_status hepcl_table_adopt(hepcl_context *context, const hepcl_buffer_column *columns,
                                         size_t column_count, size_t rows, cl_mem ends,
                                         size_t events, hepcl_table **out, hepcl_error *err);

#endif
