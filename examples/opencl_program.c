/* An OpenCL program that has its own context, queue and buffers runs hepcl's seeder between two of
   its kernels. The numbers of hits and seeds stay on the device, so the host waits only once. */
#include "toy_event.h"

#include <hepcl/hepcl.h>
#include <hepcl/opencl.h>

#include <stdio.h>
#include <stdlib.h>

enum { TRACKS = 200, HITS = TOY_LAYERS * TRACKS, SEED_ROOM = 1000 };

/* A hit is x, y, z and the number of its track. select_hits drops every fourth track, and
   count_tracks counts the seeds whose three hits belong to one track. */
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

/* This first half is an ordinary OpenCL program, which knows nothing of hepcl. */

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

static cl_mem new_buffer(const program *host, size_t bytes, void *contents)
{
    cl_mem buffer =
        clCreateBuffer(host->context, contents ? CL_MEM_COPY_HOST_PTR : 0, bytes, contents, &code);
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
    program host = {.device = first_device(CL_DEVICE_TYPE_GPU)};
    if (!host.device) host.device = first_device(CL_DEVICE_TYPE_ALL);
    host.context = clCreateContext(NULL, 1, &host.device, NULL, NULL, &code);
    check(code);
    host.queue = clCreateCommandQueue(host.context, host.device, 0, &code);
    check(code);
    host.kernels = clCreateProgramWithSource(host.context, 1, &kernels, NULL, NULL);
    check(clBuildProgram(host.kernels, 0, NULL, "", NULL, NULL));

    static toy_hit toy[HITS];
    static cl_float4 hits[HITS];
    toy_event(1, 0, toy, TRACKS);
    for (size_t i = 0; i < HITS; i++)
        hits[i] =
            (cl_float4){{(float)toy[i].x, (float)toy[i].y, (float)toy[i].z, (float)toy[i].track}};
    cl_uint zero = 0;
    host.all_hits = new_buffer(&host, sizeof hits, hits);
    host.hits = new_buffer(&host, sizeof hits, NULL);
    host.hit_count = new_buffer(&host, sizeof zero, &zero);
    host.seeds = new_buffer(&host, SEED_ROOM * sizeof(cl_uint4), NULL);
    host.seed_count = new_buffer(&host, sizeof zero, NULL);
    host.found = new_buffer(&host, sizeof zero, &zero);
    return host;
}

/* Launches a kernel on a list of buffers that ends with null. It starts after the event `after`,
   and *done gets its own event; either may be null. */
static void launch(const program *host, const char *name, size_t items, const cl_mem *buffers,
                   cl_event after, cl_event *done)
{
    cl_kernel kernel = clCreateKernel(host->kernels, name, NULL);
    for (cl_uint i = 0; buffers[i]; i++)
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    check(clEnqueueNDRangeKernel(host->queue, kernel, 1, NULL, &items, NULL, after != NULL,
                                 after ? &after : NULL, done));
    clReleaseKernel(kernel);
}

static void count_tracks(const program *host, cl_event after)
{
    launch(host, "count_tracks", SEED_ROOM,
           (cl_mem[]){host->hits, host->seeds, host->seed_count, host->found, NULL}, after, NULL);
}

static cl_uint read_word(const program *host, cl_mem buffer)
{
    cl_uint word = 0;
    check(clEnqueueReadBuffer(host->queue, buffer, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL));
    return word;
}

/* This second half adds the seeding. */

typedef struct seeding_objects {
    hepcl_context *context;
    hepcl_queue *queue;
    hepcl_settings *settings;
    hepcl_processor *seeder;
    hepcl_table *points, *seeds;
    hepcl_job *job;
} seeding_objects;

static hepcl_status open_seeding(const program *host, seeding_objects *seeding, hepcl_error *err)
{
    HEPCL_TRY(hepcl_context_adopt(host->context, host->device, NULL, &seeding->context, err));
    /* hepcl gets a second queue here, and events order the two. With hepcl_queue_adopt it would use
       the program's queue, and need no events. */
    HEPCL_TRY(hepcl_queue_create(seeding->context, &seeding->queue, err));
    HEPCL_TRY(hepcl_settings_create(hepcl_triplet(), &seeding->settings, err));
    HEPCL_TRY(hepcl_settings_preset(seeding->settings, "generic", err));
    HEPCL_TRY(hepcl_processor_create(seeding->context, seeding->settings, &seeding->seeder, err));
    const hepcl_buffer_column points[] = {{"x", HEPCL_F32, host->hits, 0, sizeof(cl_float4)},
                                          {"y", HEPCL_F32, host->hits, 4, sizeof(cl_float4)},
                                          {"z", HEPCL_F32, host->hits, 8, sizeof(cl_float4)}};
    const hepcl_buffer_column seeds[] = {{"bottom", HEPCL_U32, host->seeds, 0, sizeof(cl_uint4)},
                                         {"middle", HEPCL_U32, host->seeds, 4, sizeof(cl_uint4)},
                                         {"top", HEPCL_U32, host->seeds, 8, sizeof(cl_uint4)}};
    HEPCL_TRY(hepcl_table_adopt(seeding->context, points, 3, HITS, host->hit_count, 1,
                                &seeding->points, err));
    return hepcl_table_adopt(seeding->context, seeds, 3, SEED_ROOM, host->seed_count, 1,
                             &seeding->seeds, err);
}

static hepcl_status run_event(const program *host, seeding_objects *seeding, hepcl_error *err)
{
    cl_event selected = NULL, seeded = NULL;
    launch(host, "select_hits", HITS, (cl_mem[]){host->all_hits, host->hits, host->hit_count, NULL},
           NULL, &selected);
    HEPCL_TRY(hepcl_queue_wait_for(seeding->queue, &selected, 1, err));
    clReleaseEvent(selected);

    const hepcl_output output = {.into = seeding->seeds};
    const hepcl_job_options options = {
        .size = sizeof options, .outputs = &output, .output_count = 1};
    HEPCL_TRY(hepcl_job_submit(seeding->queue, seeding->seeder, seeding->points, &options,
                               &seeding->job, err));
    HEPCL_TRY(hepcl_job_event(seeding->job, &seeded, err));
    count_tracks(host, seeded);
    clReleaseEvent(seeded);

    /* If one of hepcl's buffers was too small, the job's first attempt gave no seeds. The wait then
       runs it again with more room, and the program must repeat what it did with the seeds. */
    const bool had_no_result = read_word(host, host->seed_count) == HEPCL_NO_RESULT;
    HEPCL_TRY(hepcl_job_wait(seeding->job, err));
    if (had_no_result) count_tracks(host, NULL);
    return HEPCL_OK;
}

int main(void)
{
    const program host = open_program();
    seeding_objects seeding = {0};
    hepcl_error err;
    if (open_seeding(&host, &seeding, &err) || run_event(&host, &seeding, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    const cl_uint hits = read_word(&host, host.hit_count), found = read_word(&host, host.found);
    printf("%s: %u hits, %u seeds, %u tracks\n", hepcl_context_device(seeding.context)->name, hits,
           read_word(&host, host.seed_count), found);

    hepcl_job_release(seeding.job);
    hepcl_table_release(seeding.points);
    hepcl_table_release(seeding.seeds);
    hepcl_processor_release(seeding.seeder);
    hepcl_settings_release(seeding.settings);
    hepcl_queue_release(seeding.queue);
    hepcl_context_release(seeding.context);
    return found && found == hits / TOY_LAYERS ? 0 : 1;
}
