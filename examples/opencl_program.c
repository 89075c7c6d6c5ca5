/* An OpenCL program with its own context, queue, buffers and kernels puts hepcl between two of
   them. The numbers of hits and seeds stay on the device, and the host waits once, at the end. */
#include "toy_event.h"

#include <hepcl/hepcl.h>
#include <hepcl/opencl.h>

#include <stdio.h>
#include <stdlib.h>

enum { TRACKS = 200, HITS = TOY_LAYERS * TRACKS, SEED_ROOM = 1000 };

static const char *kernels =
    "kernel void select_hits(global const float4 *all, global float4 *hits, global uint *count) {\n"
    "    const float4 hit = all[get_global_id(0)];\n"
    "    if ((uint)hit.w % 4) hits[atomic_inc(count)] = hit;\n"
    "}\n"
    "kernel void count_tracks(global const float4 *hits, global const uint4 *seeds,\n"
    "                         global const uint *count, global uint *found) {\n"
    "    if (*count == 0xFFFFFFFF || get_global_id(0) >= *count) return;\n"
    "    const uint4 seed = seeds[get_global_id(0)];\n"
    "    const float track = hits[seed.y].w;\n"
    "    if (hits[seed.x].w == track && hits[seed.z].w == track) atomic_inc(found);\n"
    "}\n";

/* The program as it was before hepcl. */

typedef struct program {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program kernels;
    cl_mem all_hits, hits, hit_count, seeds, seed_count, found;
} program;

static cl_int code;

static void check(cl_int result)
{
    if (result == CL_SUCCESS) return;
    fprintf(stderr, "OpenCL error %d\n", result);
    exit(1);
}

static cl_mem new_buffer(const program *own, size_t bytes, void *contents)
{
    cl_mem buffer =
        clCreateBuffer(own->context, contents ? CL_MEM_COPY_HOST_PTR : 0, bytes, contents, &code);
    check(code);
    return buffer;
}

static cl_device_id first_device(cl_device_type type)
{
    cl_platform_id platforms[8];
    cl_uint count = 0;
    cl_device_id device = NULL;
    check(clGetPlatformIDs(8, platforms, &count));
    for (cl_uint i = 0; i < count && i < 8 && !device; i++)
        clGetDeviceIDs(platforms[i], type, 1, &device, NULL);
    return device;
}

static program open_program(void)
{
    program own = {.device = first_device(CL_DEVICE_TYPE_GPU)};
    if (!own.device) own.device = first_device(CL_DEVICE_TYPE_ALL);
    own.context = clCreateContext(NULL, 1, &own.device, NULL, NULL, &code);
    check(code);
    own.queue = clCreateCommandQueue(own.context, own.device, 0, &code);
    check(code);
    own.kernels = clCreateProgramWithSource(own.context, 1, &kernels, NULL, NULL);
    check(clBuildProgram(own.kernels, 0, NULL, "", NULL, NULL));

    static toy_hit toy[HITS];
    static cl_float4 hits[HITS];
    toy_event(1, 0, toy, TRACKS);
    for (size_t i = 0; i < HITS; i++)
        hits[i] =
            (cl_float4){{(float)toy[i].x, (float)toy[i].y, (float)toy[i].z, (float)toy[i].track}};
    cl_uint zero = 0;
    own.all_hits = new_buffer(&own, sizeof hits, hits);
    own.hits = new_buffer(&own, sizeof hits, NULL);
    own.hit_count = new_buffer(&own, sizeof zero, &zero);
    own.seeds = new_buffer(&own, SEED_ROOM * sizeof(cl_uint4), NULL);
    own.seed_count = new_buffer(&own, sizeof zero, NULL);
    own.found = new_buffer(&own, sizeof zero, &zero);
    return own;
}

/* The buffers end with null. `after` and `done` may be null. */
static void launch(const program *own, const char *name, size_t items, const cl_mem *buffers,
                   cl_event after, cl_event *done)
{
    cl_kernel kernel = clCreateKernel(own->kernels, name, NULL);
    for (cl_uint i = 0; buffers[i]; i++)
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    check(clEnqueueNDRangeKernel(own->queue, kernel, 1, NULL, &items, NULL, after != NULL,
                                 after ? &after : NULL, done));
    clReleaseKernel(kernel);
}

static void count_tracks(const program *own, cl_event after)
{
    launch(own, "count_tracks", SEED_ROOM,
           (cl_mem[]){own->hits, own->seeds, own->seed_count, own->found, NULL}, after, NULL);
}

static cl_uint read_word(const program *own, cl_mem buffer)
{
    cl_uint word = 0;
    check(clEnqueueReadBuffer(own->queue, buffer, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL));
    return word;
}

/* What it takes to add seeding. */

typedef struct seeding {
    hepcl_context *context;
    hepcl_queue *queue;
    hepcl_settings *settings;
    hepcl_processor *seeder;
    hepcl_table *points, *seeds;
    hepcl_job *job;
} seeding;

static hepcl_status open_seeding(const program *host, seeding *own, hepcl_error *err)
{
    HEPCL_TRY(hepcl_context_adopt(host->context, host->device, NULL, &own->context, err));
    /* With hepcl_queue_adopt(own->context, host->queue, ...) instead, no events are needed. */
    HEPCL_TRY(hepcl_queue_create(own->context, &own->queue, err));
    HEPCL_TRY(hepcl_settings_create(hepcl_triplet(), &own->settings, err));
    HEPCL_TRY(hepcl_settings_preset(own->settings, "generic", err));
    HEPCL_TRY(hepcl_processor_create(own->context, own->settings, &own->seeder, err));
    const hepcl_buffer_column points[] = {{"x", HEPCL_F32, host->hits, 0, sizeof(cl_float4)},
                                          {"y", HEPCL_F32, host->hits, 4, sizeof(cl_float4)},
                                          {"z", HEPCL_F32, host->hits, 8, sizeof(cl_float4)}};
    const hepcl_buffer_column seeds[] = {{"bottom", HEPCL_U32, host->seeds, 0, sizeof(cl_uint4)},
                                         {"middle", HEPCL_U32, host->seeds, 4, sizeof(cl_uint4)},
                                         {"top", HEPCL_U32, host->seeds, 8, sizeof(cl_uint4)}};
    HEPCL_TRY(
        hepcl_table_adopt(own->context, points, 3, HITS, host->hit_count, 1, &own->points, err));
    return hepcl_table_adopt(own->context, seeds, 3, SEED_ROOM, host->seed_count, 1, &own->seeds,
                             err);
}

static hepcl_status run_event(const program *host, seeding *own, hepcl_error *err)
{
    cl_event selected = NULL, seeded = NULL;
    launch(host, "select_hits", HITS, (cl_mem[]){host->all_hits, host->hits, host->hit_count, NULL},
           NULL, &selected);
    HEPCL_TRY(hepcl_queue_wait_for(own->queue, &selected, 1, err));
    clReleaseEvent(selected);

    const hepcl_output output = {.into = own->seeds};
    const hepcl_job_options options = {
        .size = sizeof options, .outputs = &output, .output_count = 1};
    HEPCL_TRY(hepcl_job_submit(own->queue, own->seeder, own->points, &options, &own->job, err));
    HEPCL_TRY(hepcl_job_event(own->job, &seeded, err));
    count_tracks(host, seeded);
    clReleaseEvent(seeded);

    /* If one of hepcl's buffers was too small, that attempt gave nothing. The wait makes another.
     */
    const bool was_in_vain = read_word(host, host->seed_count) == HEPCL_NO_RESULT;
    HEPCL_TRY(hepcl_job_wait(own->job, err));
    if (was_in_vain) count_tracks(host, NULL);
    return HEPCL_OK;
}

int main(void)
{
    const program host = open_program();
    seeding own = {0};
    hepcl_error err;
    if (open_seeding(&host, &own, &err) || run_event(&host, &own, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    const cl_uint hits = read_word(&host, host.hit_count), found = read_word(&host, host.found);
    printf("%s: %u hits, %u seeds, %u tracks\n", hepcl_context_device(own.context)->name, hits,
           read_word(&host, host.seed_count), found);

    hepcl_job_release(own.job);
    hepcl_table_release(own.points);
    hepcl_table_release(own.seeds);
    hepcl_processor_release(own.seeder);
    hepcl_settings_release(own.settings);
    hepcl_queue_release(own.queue);
    hepcl_context_release(own.context);
    return found && found == hits / TOY_LAYERS ? 0 : 1;
}
