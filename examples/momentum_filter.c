/* The host's half of the momentum filter: it declares the algorithm, compiles the kernels of
   momentum_filter.cl, and launches them for each job. */
#include "momentum_filter.h"

/* What configure prepares once, and every job then reads. */
typedef struct filter_state {
    const hepcl_kernel *mark, *write_kept;
    float min_momentum;
} filter_state;

/* The text of the kernels, which CMakeLists.txt turns into a list of bytes. */
static const unsigned char kernels[] = {
#include "momentum_filter.cl.bytes"
    0};

/* Runs when a processor is created. */
static hepcl_status configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                              hepcl_error *err)
{
    (void)err;
    const hepcl_source source = {"momentum_filter.cl", (const char *)kernels};
    const hepcl_source *const sources[] = {&source, NULL};
    hepcl_program *program =
        hepcl_setup_program(setup, sources, hepcl_setup_group_size(setup, 128), NULL);
    *(filter_state *)state = (filter_state){hepcl_setup_kernel(setup, program, "mark"),
                                            hepcl_setup_kernel(setup, program, "write_kept"),
                                            (float)hepcl_settings_get(settings, "minMomentum")};
    return HEPCL_OK;
}

/* Runs for each attempt of a job. It only queues the work, and never waits for the device. */
static hepcl_status enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    (void)err;
    const filter_state *filter = state;
    const hepcl_bound_table *seeds = hepcl_pass_input(pass, 0),
                            *scales = hepcl_pass_record(pass, 0);
    const hepcl_buffer *report = hepcl_pass_report(pass);
    const hepcl_buffer *momenta = hepcl_pass_scratch(pass, seeds->rows * sizeof(float));
    const hepcl_buffer *marks = hepcl_pass_zeroed(pass, (seeds->rows + 1) * sizeof(uint32_t));
    const size_t groups = seeds->rows / seeds->events / 1024 + 1;
    HEPCL_LAUNCH(pass, filter->mark, groups, seeds->events, HEPCL_TABLE(seeds), HEPCL_TABLE(scales),
                 HEPCL_VALUE(filter->min_momentum), HEPCL_BUFFER(momenta), HEPCL_BUFFER(marks),
                 HEPCL_BUFFER(report));
    /* The scan turns each mark into the number of kept seeds before it, which is its place. */
    hepcl_pass_scan(pass, marks, 0, seeds->rows + 1);

    /* Only the device knows how many seeds are kept, so the room for them is a guess. If it is too
       small, write_kept reports the need, and the job runs again with that much. */
    const uint32_t room = hepcl_pass_capacity(pass, 0, 100);
    const hepcl_bound_table *kept = hepcl_pass_output(pass, 0, room);
    HEPCL_LAUNCH(pass, filter->write_kept, groups, seeds->events, HEPCL_BUFFER(seeds->buffer),
                 HEPCL_BUFFER(momenta), HEPCL_BUFFER(marks), HEPCL_TABLE(kept), HEPCL_VALUE(room),
                 HEPCL_BUFFER(report));
    return HEPCL_OK;
}

const hepcl_algorithm *momentum_filter(void)
{
    static const hepcl_key key = {
        .name = "minMomentum", .initial = 1, .maximum = 1e4, .unit = "GeV"};
    static const hepcl_column_spec seed[] = {{.name = "theta", .type = HEPCL_F32},
                                             {.name = "qop", .type = HEPCL_F32}};
    static const hepcl_column_spec bin[] = {{.name = "thetaMax", .type = HEPCL_F32},
                                            {.name = "scale", .type = HEPCL_F32}};
    static const hepcl_column_spec kept[] = {{.name = "seed", .type = HEPCL_U32},
                                             {.name = "momentum", .type = HEPCL_F32}};
    static const hepcl_table_spec input = {"seeds", seed, 2}, output = {"kept", kept, 2};
    static const hepcl_record_spec record = {"momentumScale", HEPCL_RECORD_REQUIRED, bin, 2};
    static const char *const counter = "kept";
    static const hepcl_log_code warning = {HEPCL_OK, "theta is past the last bin of momentumScale"};
    static const hepcl_algorithm algorithm = {
        .size = sizeof algorithm,
        .name = "momentum filter",
        .keys = &key,
        .key_count = 1,
        .inputs = &input,
        .input_count = 1,
        .outputs = &output,
        .output_count = 1,
        .records = &record,
        .record_count = 1,
        .counters = &counter,
        .counter_count = 1,
        .codes = &warning,
        .code_count = 1,
        .state_size = sizeof(filter_state),
        .configure = configure,
        .enqueue = enqueue,
    };
    return &algorithm;
}
