/* Creates a processor: runs the algorithm's configure function, and provides the hepcl_setup
   functions that it calls. */
#include "runtime/job/processor.h"

#include "base/array.h"
#include "base/checks.h"
#include "base/column_specs.h"
#include "runtime/data/settings.h"
#include "runtime/device/float_mode.h"
#include "runtime/device/identity.h"
#include "runtime/device/process.h"

#include "embedded/runtime.h"

#include <stdlib.h>
#include <string.h>

struct hepcl_setup {
    hepcl_processor *processor;
    size_t most_items;    /* the largest group that this try may use */
    size_t allowed_items; /* the limit of a kernel that refused its group's size; else 0 */
    bool defers;
    hepcl_status status;
    hepcl_error *err;
};

const hepcl_context *hepcl_setup_context(const hepcl_setup *setup)
{
    return setup->processor->context;
}

size_t hepcl_setup_group_size(const hepcl_setup *setup, size_t wanted)
{
    const hepcl_context *context = setup->processor->context;
    size_t size = context->shape == HEPCL_SHAPE_GPU ? LARGEST_GROUP : 1;
    while (size > 1 && (size > wanted || size > setup->most_items)) size /= 2;
    return size;
}

void hepcl_setup_defer(hepcl_setup *setup)
{
    setup->defers = true;
}

static bool is_due(const hepcl_setup *setup, const hepcl_program *program)
{
    return program_is_due(&setup->processor->context->programs, program, setup->defers);
}

hepcl_program *hepcl_setup_program(hepcl_setup *setup, const hepcl_source *const *sources,
                                   size_t group_size, const char *defines)
{
    hepcl_context *context = setup->processor->context;
    hepcl_program *program = NULL;
    if (setup->status == HEPCL_OK)
        setup->status = program_get(&context->programs, context->shape, sources, group_size,
                                    defines, &program, setup->err);
    if (setup->status == HEPCL_OK && is_due(setup, program))
        setup->status = program_build(&context->programs, program, setup->err);
    return setup->status == HEPCL_OK ? program : NULL;
}

const hepcl_kernel *hepcl_setup_kernel(hepcl_setup *setup, hepcl_program *program, const char *name)
{
    program_list *programs = &setup->processor->context->programs;
    const hepcl_kernel *kernel = NULL;
    if (setup->status == HEPCL_OK)
        setup->status = program_kernel(programs, program, name, &kernel, setup->err);
    if (setup->status == HEPCL_OK && is_due(setup, program))
        setup->status = kernel_prepare(programs, kernel, &setup->allowed_items, setup->err);
    return setup->status == HEPCL_OK ? kernel : NULL;
}

static hepcl_status add_payload(hepcl_processor *processor, const hepcl_table *table,
                                hepcl_payload **out, hepcl_error *err)
{
    HEPCL_TRY(ARRAY_RESERVE(processor->payloads, processor->payload_capacity,
                            processor->payload_count + 1, err));
    HEPCL_TRY(hepcl_payload_create(table, out, err));
    processor->payloads[processor->payload_count++] = *out;
    return HEPCL_OK;
}

hepcl_payload *hepcl_setup_payload(hepcl_setup *setup, const hepcl_column *columns,
                                   size_t column_count, size_t rows)
{
    hepcl_table *view = NULL;
    hepcl_payload *payload = NULL;
    if (setup->status == HEPCL_OK)
        setup->status = hepcl_table_view(columns, column_count, rows, &view, setup->err);
    if (setup->status == HEPCL_OK)
        setup->status = add_payload(setup->processor, view, &payload, setup->err);
    hepcl_table_release(view);
    return payload;
}

static hepcl_column_spec *columns_of(hepcl_setup *setup, adjustable_spec *tables, size_t index,
                                     const char *what)
{
    if (index < HEPCL_MAX_TABLES && tables[index].table.name) return tables[index].columns;
    if (setup->status == HEPCL_OK)
        setup->status = HEPCL_FAIL(setup->err, HEPCL_E_ARGUMENT, "%s has no %s %zu",
                                   setup->processor->algorithm->name, what, index);
    return tables->columns;
}

hepcl_column_spec *hepcl_setup_input_columns(hepcl_setup *setup, size_t index)
{
    return columns_of(setup, setup->processor->inputs, index, "input");
}

hepcl_column_spec *hepcl_setup_output_columns(hepcl_setup *setup, size_t index)
{
    return columns_of(setup, setup->processor->outputs, index, "output");
}

static void copy_specs(adjustable_spec *to, const hepcl_table_spec *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to[i].table = (hepcl_table_spec){from[i].name, to[i].columns, from[i].column_count};
        for (size_t k = 0; k < from[i].column_count; k++) {
            to[i].columns[k] = from[i].columns[k];
            to[i].columns[k].width = declared_width(&from[i].columns[k]);
        }
    }
}

static runtime_kernels compile_runtime(hepcl_setup *setup)
{
    const hepcl_source *const sources[] = {&runtime_opening_cl, &runtime_scan_cl, &runtime_moves_h,
                                           &runtime_tables_cl, NULL};
    hepcl_program *program =
        hepcl_setup_program(setup, sources, hepcl_setup_group_size(setup, LARGEST_GROUP), NULL);
#define KERNEL(name) .name = hepcl_setup_kernel(setup, program, #name)
    return (runtime_kernels){KERNEL(scan_sum_tiles),  KERNEL(scan_tiles),     KERNEL(open_attempt),
                             KERNEL(take_ends),       KERNEL(gather_columns), KERNEL(give_ends),
                             KERNEL(scatter_columns), KERNEL(split_structs)};
#undef KERNEL
}

static hepcl_status try_configure(hepcl_setup *setup, const hepcl_settings *settings,
                                  hepcl_error *err)
{
    hepcl_processor *processor = setup->processor;
    const hepcl_algorithm *algorithm = processor->algorithm;
    copy_specs(processor->inputs, algorithm->inputs, algorithm->input_count);
    copy_specs(processor->outputs, algorithm->outputs, algorithm->output_count);
    processor->kernels = compile_runtime(setup);
    HEPCL_TRY(setup->status);
    processor->state = calloc(1, algorithm->state_size + 1);
    if (!processor->state) return FAIL_HOST_MEMORY(err);
    HEPCL_TRY(algorithm->configure(setup, settings, processor->state, err));
    return setup->status;
}

static void unconfigure(hepcl_processor *processor)
{
    if (processor->state && processor->algorithm->release)
        processor->algorithm->release(processor->state);
    free(processor->state);
    processor->state = NULL;
    while (processor->payload_count)
        hepcl_payload_release(processor->payloads[--processor->payload_count]);
}

/* A kernel may allow smaller groups than its device does, which shows only once it is compiled. The
   processor is then configured again, for groups of that size. */
static hepcl_status configure(hepcl_processor *processor, const hepcl_settings *settings,
                              hepcl_error *err)
{
    for (size_t most_items = processor->context->driver.device.about.max_group_size;;) {
        hepcl_setup setup = {.processor = processor, .most_items = most_items, .err = err};
        const hepcl_status status = try_configure(&setup, settings, err);
        if (setup.allowed_items < LEAST_GPU_GROUP || setup.allowed_items >= most_items)
            return status;
        most_items = setup.allowed_items;
        unconfigure(processor);
    }
}

static hepcl_status create_family(hepcl_processor *processor, const hepcl_settings *settings,
                                  hepcl_error *err)
{
    processor_family *family = processor->family = calloc(1, sizeof *family);
    if (!family) return FAIL_HOST_MEMORY(err);
    family->references = 1;
    pthread_mutex_init(&family->lock, NULL);
    for (size_t i = 0; i < HEPCL_MAX_TABLES; i++) family->rows_per_input_row[i] = -1;
    return hepcl_settings_copy(settings, &family->settings, err);
}

static void release_family(processor_family *family)
{
    if (!family || --family->references) return;
    hepcl_settings_release(family->settings);
    pthread_mutex_destroy(&family->lock);
    free(family);
}

hepcl_status processor_create_in(processor_family *family, hepcl_context *context,
                                 hepcl_settings *settings, hepcl_processor **out, hepcl_error *err)
{
    HEPCL_TRY(context_check(context, err));
    HEPCL_TRY(hepcl_settings_check(settings, err));
    hepcl_processor *processor = calloc(1, sizeof *processor);
    if (!processor) return FAIL_HOST_MEMORY(err);
    processor->references = 1;
    processor->context = context_retain(context);
    processor->algorithm = hepcl_settings_algorithm(settings);
    processor->family = family;
    if (family) family->references++;
    const fenv_t callers_mode = enter_default_float_mode();
    hepcl_status status = family ? HEPCL_OK : create_family(processor, settings, err);
    if (status == HEPCL_OK) status = configure(processor, settings, err);
    fesetenv(&callers_mode);
    if (status == HEPCL_OK) *out = processor;
    else hepcl_processor_release(processor);
    return status; /* NOLINT(clang-analyzer-unix.Malloc): it cannot count references */
}

hepcl_status hepcl_processor_create(hepcl_context *context, hepcl_settings *settings,
                                    hepcl_processor **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(context);
    REQUIRE(settings);
    return processor_create_in(NULL, context, settings, out, err);
}

hepcl_status processor_check_records(const hepcl_processor *processor, const record_set *records,
                                     hepcl_error *err)
{
    processor_family *family = processor->family;
    hepcl_identity *checked = &family->checked[records->identity.low % CHECKED_SETS];
    pthread_mutex_lock(&family->lock);
    const bool passed = identity_equal(*checked, records->identity);
    pthread_mutex_unlock(&family->lock);
    if (passed) return HEPCL_OK;
    HEPCL_TRY(records_check(records, err));
    pthread_mutex_lock(&family->lock);
    *checked = records->identity;
    pthread_mutex_unlock(&family->lock);
    return HEPCL_OK;
}

hepcl_processor *processor_retain(hepcl_processor *processor)
{
    processor->references++;
    return processor;
}

void hepcl_processor_release(hepcl_processor *processor) /* NOLINT(misc-no-recursion) */
{
    if (!processor || process_is_forked() || --processor->references) return;
    while (!processor->is_variant && processor->next_variant) {
        hepcl_processor *variant = processor->next_variant;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a variant is never its own successor */
        processor->next_variant = variant->next_variant;
        hepcl_processor_release(variant);
    }
    unconfigure(processor);
    release_family(processor->family);
    hepcl_context_release(processor->context);
    free(processor->payloads);
    free(processor);
}

const hepcl_table_spec *hepcl_processor_input(const hepcl_processor *processor, size_t index)
{
    return index < processor->algorithm->input_count ? &processor->inputs[index].table : NULL;
}

const hepcl_table_spec *hepcl_processor_output(const hepcl_processor *processor, size_t index)
{
    return index < processor->algorithm->output_count ? &processor->outputs[index].table : NULL;
}
