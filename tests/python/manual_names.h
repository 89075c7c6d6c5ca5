/* Declares the variables that the manual's fragments of C use without declaring them. */
#include <hepcl/algorithm.h>
#include <hepcl/hepcl.h>
#include <hepcl/opencl.h>
#include <hepcl/stream.h>

extern hepcl_error err;
extern hepcl_context *context;
extern hepcl_queue *queue, *second_queue;
extern hepcl_processor *seeder, *fitter, *filter;
extern hepcl_conditions *conditions;
extern hepcl_job *job, *seeding, *filtering;
extern hepcl_table *points, *seeds, *digis, *rechits;
extern const hepcl_job_options options;
extern uint32_t run, lumi;
extern struct {
    double x, y, z;
} * hits;
extern size_t hit_count, room, groups;
extern hepcl_settings *settings, *more_settings;
extern hepcl_chain *chain;
extern hepcl_stream *stream;
extern hepcl_table *lengths;
extern const char *const *paths;
extern size_t path_count;
extern cl_mem hit_buffer, end_buffer;

extern hepcl_setup *setup;
extern hepcl_pass *pass;
extern const hepcl_source *const sources[];
extern struct {
    const hepcl_kernel *mark;
} * state;
