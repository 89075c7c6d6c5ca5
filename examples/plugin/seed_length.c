/* A plugin with one algorithm, which measures each seed along its hits. It takes the hits and the
   seeds of any seeder, and needs no conditions. docs/processors.md explains its parts. */
#include <hepcl/algorithm.h>
#include <hepcl/catalog.h>

typedef struct measurer {
    const hepcl_kernel *measure;
    float min_length;
} measurer;

static const unsigned char kernel_text[] = {
#include "seed_length.cl.bytes"
    0};

static hepcl_status configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                              hepcl_error *err)
{
    (void)err;
    const hepcl_source source = {"seed_length.cl", (const char *)kernel_text};
    const hepcl_source *const sources[] = {&source, NULL};
    hepcl_program *program =
        hepcl_setup_program(setup, sources, hepcl_setup_group_size(setup, 128), NULL);
    *(measurer *)state = (measurer){hepcl_setup_kernel(setup, program, "measure"),
                                    (float)hepcl_settings_get(settings, "minLength")};
    return HEPCL_OK;
}

/* Places in the lists below. */
enum { HITS, SEEDS };
enum { SEED_HITS };

static hepcl_status enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    (void)err;
    const measurer *configured = state;
    const hepcl_bound_table *hits = hepcl_pass_input(pass, HITS),
                            *seeds = hepcl_pass_input(pass, SEEDS);
    /* Only the device knows how many seeds there are, but seeds->rows is never fewer. */
    const hepcl_bound_table *lengths = hepcl_pass_output(pass, 0, seeds->rows);
    const size_t groups = seeds->rows / seeds->events / 1024 + 1;
    HEPCL_LAUNCH(pass, configured->measure, groups, seeds->events, HEPCL_TABLE(hits),
                 HEPCL_TABLE(seeds), HEPCL_VALUE(seeds->widths[SEED_HITS]),
                 HEPCL_VALUE(configured->min_length), HEPCL_TABLE(lengths),
                 HEPCL_BUFFER(hepcl_pass_report(pass)));
    return HEPCL_OK;
}

static const hepcl_column_spec hit_columns[] = {{.name = "x", .type = HEPCL_F32, .unit = "mm"},
                                                {.name = "y", .type = HEPCL_F32, .unit = "mm"},
                                                {.name = "z", .type = HEPCL_F32, .unit = "mm"}};

/* A numbered list without a width may have any, so it fits the seeds of every seeder. */
static const hepcl_column_spec seed_columns[] = {{.name = "hits",
                                                  .type = HEPCL_U32,
                                                  .names_input_row = true,
                                                  .numbered = true,
                                                  .meaning = "from the inside out"},
                                                 {.name = "hits_count", .type = HEPCL_U8}};

static const hepcl_column_spec length_columns[] = {
    {.name = "outermost", .type = HEPCL_U32, .names_input_row = true, .meaning = "the last hit"},
    {.name = "length", .type = HEPCL_F32, .unit = "mm", .meaning = "from hit to hit"},
    {.name = "is_long", .type = HEPCL_U8, .meaning = "1 from minLength on"}};

static const hepcl_table_spec inputs[] = {
    [HITS] = {"hits", hit_columns, HEPCL_LENGTH(hit_columns)},
    [SEEDS] = {"seeds", seed_columns, HEPCL_LENGTH(seed_columns)}};
static const hepcl_table_spec output = {"lengths", length_columns, HEPCL_LENGTH(length_columns)};
static const hepcl_key key = {.name = "minLength",
                              .initial = 100,
                              .maximum = 1e5,
                              .unit = "mm",
                              .meaning = "of a seed that counts as long"};
static const char *const counter = "long_seeds";

static const hepcl_algorithm seed_length = {
    .size = sizeof seed_length,
    .name = "seed_length",
    .summary = "measure seeds along their hits",
    .keys = &key,
    .key_count = 1,
    .inputs = inputs,
    .input_count = HEPCL_LENGTH(inputs),
    .outputs = &output,
    .output_count = 1,
    .counters = &counter,
    .counter_count = 1,
    .state_size = sizeof(measurer),
    .configure = configure,
    .enqueue = enqueue,
};

/* hepcl calls this to learn the plugin's algorithms. */
const hepcl_algorithm *hepcl_plugin_algorithm(size_t index)
{
    return index == 0 ? &seed_length : NULL;
}
