/* What must hold for each of our algorithms, tried on its sample job. */
#include "support/fixture.h"
#include "support/shim.h"

#include "base/launch_sizes.h"
#include "runtime/device/context.h"

#include <fenv.h>
#include <math.h>

static size_t columns_of(const hepcl_table *table, hepcl_column *columns)
{
    size_t count = 0;
    for (; hepcl_table_column(table, count); count++)
        columns[count] = *hepcl_table_column(table, count);
    return count;
}

/* Makes one event of so many rows, by repeating the table's rows as often as needed. */
static hepcl_table *resized(const hepcl_table *table, size_t rows)
{
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    const size_t count = columns_of(table, columns);
    hepcl_table *copy = NULL;
    OK(hepcl_table_create(NULL, columns, count, rows, 1, &copy, &error));
    for (const hepcl_column *column = columns; column < columns + count; column++) {
        char *to = hepcl_table_data(copy, column->name);
        for (size_t row = 0; row < rows; row++)
            memcpy(to + row * column->stride,
                   (const char *)column->data + row % hepcl_table_rows(table) * column->stride,
                   column->stride);
    }
    return copy;
}

/* The table's columns as the members of structs, which `gap` unused bytes precede. The last struct
   ends with its memory, so that the sanitizer sees any read beyond. */
static hepcl_table *as_structs(const hepcl_table *table, size_t gap)
{
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    const size_t count = columns_of(table, columns), rows = hepcl_table_rows(table);
    size_t stride = gap;
    for (size_t i = 0; i < count; i++) stride += columns[i].stride;
    if (!rows || !stride) abort();
    char *structs = calloc(rows, stride), *member = structs + gap;
    for (size_t i = count; i--;) {
        const hepcl_column packed = columns[i];
        for (size_t row = 0; row < rows; row++)
            memcpy(member + row * stride, (const char *)packed.data + row * packed.stride,
                   packed.stride);
        columns[i].data = member;
        columns[i].stride = stride;
        member += packed.stride;
    }
    hepcl_table *view = NULL;
    OK(hepcl_table_view(columns, count, rows, &view, &error));
    OK(hepcl_table_set_events(view, hepcl_table_offsets(table), hepcl_table_events(table), &error));
    return view;
}

/* Repeats the table's rows in further events, until there are at least so many. */
static hepcl_table *in_several_events(const hepcl_table *table, size_t least_rows)
{
    const size_t rows = hepcl_table_rows(table), events = least_rows / rows + 1;
    hepcl_table *all = resized(table, events * rows), *view = NULL;
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    OK(hepcl_table_view(columns, columns_of(all, columns), events * rows, &view, &error));
    uint32_t *offsets = calloc(events + 1, sizeof *offsets);
    for (size_t event = 0; event <= events; event++) offsets[event] = (uint32_t)(event * rows);
    OK(hepcl_table_set_events(view, offsets, events, &error));
    free(offsets);
    return view;
}

static size_t count_splits(const rig *test_rig)
{
    size_t count = 0;
    for (hepcl_span span = {.size = sizeof span}; hepcl_trace_take(test_rig->context, &span);)
        count += !strcmp(span.name, "split_structs");
    return count;
}

/* Steps that take the same structs share one split. A step that runs again has its own, so the
   second job is the one that is counted. */
static void check_two_steps(const rig *test_rig, const sample *job, hepcl_table *structs,
                            const hepcl_table *expected)
{
    hepcl_chain *chain = NULL;
    OK(hepcl_chain_create(&chain, &error));
    hepcl_output outputs[2] = {0};
    for (size_t i = 0; i < HEPCL_LENGTH(outputs); i++) {
        const hepcl_step step = {sizeof step, i ? "second" : "first", job->settings,
                                 job->options.conditions};
        OK(hepcl_chain_add_step(chain, &step, &error));
        outputs[i].name =
            text_of("%s.%s", step.name, hepcl_settings_algorithm(job->settings)->outputs->name);
    }
    OK(hepcl_chain_compile(chain, test_rig->context, &error));
    const hepcl_job_options options = {
        .size = sizeof options, .key = job->options.key, .outputs = outputs, .output_count = 2};
    size_t splits = 0;
    for (int run = 0; run < 2; run++) {
        hepcl_chain_job *submitted = NULL;
        OK(hepcl_chain_submit(test_rig->queue, chain, structs, &options, &submitted, &error));
        for (size_t i = 0; i < HEPCL_LENGTH(outputs); i++) {
            hepcl_table *result = NULL;
            OK(hepcl_chain_job_result(submitted, outputs[i].name, &result, &error));
            cr_assert(same_bytes(result, expected));
        }
        hepcl_chain_job_release(submitted);
        splits = count_splits(test_rig);
    }
    cr_assert_eq(splits, 1);
}

Test(samples, a_gpu_splits_an_array_of_structs_itself)
{
    const size_t chosen[] = {SAMPLE_TRIPLET, SAMPLE_GBTS, SAMPLE_MAHI, SAMPLE_CLUSTERS};
    for (size_t i = 0; i < HEPCL_LENGTH(chosen); i++) {
        const sample job = sample_of(chosen[i]);
        const rig test_rig =
            rig_for(&job, (hepcl_context_options){
                              .shape = HEPCL_SHAPE_GPU, .check_memory = true, .trace_limit = 1000});
        /* The reader's row_name and row_line would make up most of each struct. */
        hepcl_table *declared = NULL;
        OK(hepcl_table_copy(NULL, job.input, hepcl_processor_input(test_rig.processor, 0),
                            &declared, &error));
        hepcl_table *arrays = in_several_events(declared, 6000);
        const hepcl_table *expected = run_sample(&test_rig, &job, arrays);
        cr_assert_gt(hepcl_table_rows(expected), 0);
        /* The members are aligned, unaligned, and too far apart to be worth the upload. */
        const size_t gaps[] = {0, 3, 100};
        for (size_t k = 0; k < HEPCL_LENGTH(gaps); k++) {
            cr_assert(
                same_bytes(expected, run_sample(&test_rig, &job, as_structs(arrays, gaps[k]))));
            cr_assert_eq(count_splits(&test_rig), gaps[k] < 100, "sample %zu, gap %zu", chosen[i],
                         gaps[k]);
        }
        check_two_steps(&test_rig, &job, as_structs(arrays, 0), expected);
    }
}

Test(samples, nan_in_any_key_is_refused_by_name)
{
    for (size_t which = 0; which < SAMPLES; which++) {
        hepcl_settings *settings = sample_of(which).settings;
        const hepcl_key *key = NULL;
        for (size_t i = 0; (key = hepcl_settings_key(settings, i)); i++) {
            const double values[] = {NAN, NAN};
            FAILS(hepcl_settings_set_list(settings, key->name, values, key->list_width ? 2 : 1,
                                          &error),
                  HEPCL_E_SETTINGS, key->name);
        }
        OK(hepcl_settings_check(settings, &error));
    }
}

/* The input has every row twice, a hit or track on the beam line and one that is not a number, such
   cells, or else a digi of zeros. */
TestShapes(samples, degenerate_rows_give_no_trap_and_no_nan)
{
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    for (size_t which = 0; which < SAMPLES; which++) {
        const sample job = sample_of(which);
        const rig test_rig = rig_for(&job, (hepcl_context_options){.shape = shape});
        hepcl_table *input = resized(job.input, 2 * hepcl_table_rows(job.input));
        float *x = hepcl_table_data(input, "x"), *y = hepcl_table_data(input, "y");
        float *theta = hepcl_table_data(input, "theta"), *value = hepcl_table_data(input, "value");
        if (x) x[0] = y[0] = 0, x[1] = NAN;
        else if (theta) theta[0] = 0, theta[1] = NAN;
        else if (value) value[0] = 0, value[1] = NAN;
        else memset(hepcl_table_data(input, "adc"), 0, 8);
        const hepcl_table *result = run_sample(&test_rig, &job, input);
        cr_assert(hepcl_table_rows(result));
        const hepcl_column *column = NULL;
        for (size_t i = 0; (column = hepcl_table_column(result, i)); i++)
            for (size_t k = 0;
                 column->type == HEPCL_F32 && k < hepcl_table_rows(result) * column->width; k++)
                if (!isfinite(((const float *)column->data)[k])) cr_assert_fail("%s", column->name);
    }
}

TestShapes(samples, a_small_event_after_a_large_one_sees_no_stale_memory)
{
    for (size_t which = 0; which < SAMPLES; which++) {
        const sample job = sample_of(which);
        hepcl_table *small = resized(job.input, hepcl_table_rows(job.input) * 2 / 3);
        const rig fresh = rig_for(&job, (hepcl_context_options){.shape = shape});
        hepcl_table *expected = run_sample(&fresh, &job, small);
        cr_assert(hepcl_table_rows(expected));
        const uint8_t junk[] = {0x00, 0xA5, 0xFF};
        for (size_t i = 0; i <= sizeof junk; i++) {
            const rig used =
                rig_for(&job, (hepcl_context_options){.shape = shape,
                                                      .check_memory = i < sizeof junk,
                                                      .junk_byte = junk[i % sizeof junk]});
            hepcl_table_release(
                run_sample(&used, &job, resized(job.input, 2 * hepcl_table_rows(job.input))));
            cr_assert(same_bytes(run_sample(&used, &job, small), expected), "sample %zu, junk %zu",
                      which, i);
        }
    }
}

TestShapes(samples, a_large_event_past_one_mib_fails_and_a_small_one_follows)
{
    for (size_t which = 0; which < SAMPLES; which++) {
        const sample job = sample_of(which);
        hepcl_table *small = resized(job.input, 40), *result = NULL;
        rig limited =
            rig_for(&job, (hepcl_context_options){.shape = shape, .memory_limit = 1 << 20});
        FAILS(hepcl_run(limited.queue, limited.processor, resized(job.input, 50000), &job.options,
                        &result, &error),
              HEPCL_E_MEMORY, "memory limit of 1048576");
        rig roomy = rig_for(&job, (hepcl_context_options){.shape = shape});
        hepcl_table *results[] = {run_sample(&limited, &job, small),
                                  run_sample(&roomy, &job, small)};
        cr_assert(same_bytes(results[0], results[1]));
        cr_assert_leq(rig_counts(&limited).peak_device_bytes, 1 << 20);
        for (size_t i = 0; i < 2; i++) hepcl_table_release(results[i]);
        rig_close(&limited);
        rig_close(&roomy);
        cr_assert_eq(strict.live_objects, 0);
    }
}

TestShapes(samples, the_least_local_memory_of_opencl_is_enough)
{
    skip_optimizer();
    for (size_t which = 0; which < SAMPLES; which++) {
        const sample job = sample_of(which);
        strict.local_bytes = 0;
        const rig usual = rig_for(&job, (hepcl_context_options){.shape = shape});
        hepcl_table *expected = run_sample(&usual, &job, job.input);
        strict.local_bytes = 32768;
        const rig small = rig_for(&job, (hepcl_context_options){.shape = shape});
        cr_assert(same_bytes(run_sample(&small, &job, job.input), expected));
    }
}

Test(samples, every_kind_of_gpu_has_sizes_that_fit_and_gives_the_same_bytes)
{
    const cl_uint vendors[] = {VENDOR_NVIDIA, VENDOR_AMD, VENDOR_INTEL, 0x1234};
    const uint32_t waves[] = {32, 64, 16, 32};
    skip_optimizer();
    for (size_t which = 0; which < SAMPLES; which++) {
        const sample job = sample_of(which);
        shim.gpu_vendor = 0;
        const rig usual = rig_for(&job, (hepcl_context_options){.shape = HEPCL_SHAPE_CPU});
        hepcl_table *expected = run_sample(&usual, &job, job.input);
        for (size_t i = 0; i < HEPCL_LENGTH(vendors); i++) {
            shim.gpu_vendor = vendors[i];
            strict.local_bytes = i ? 32768 : 49152;
            const rig gpu =
                rig_for(&job, (hepcl_context_options){.device = "gpu", .shape = HEPCL_SHAPE_GPU});
            const tuning sizes = tuning_for(gpu.context);
            cr_assert(sizes.wave == waves[i] && sizes.groups_may_wait == !i);
            cr_assert(same_bytes(run_sample(&gpu, &job, job.input), expected),
                      "sample %zu, kind %d", which, (int)sizes.kind);
        }
    }
}

/* Words that give each size of the algorithm its first candidate, or its last. */
static const char *extreme_sizes(const hepcl_algorithm *algorithm, device_kind kind, bool is_last)
{
    const char *words = "";
    const hepcl_launch_size *size = NULL;
    for (size_t i = 0; (size = launch_size_at(algorithm, i)); i++) {
        size_t place = 0;
        while (is_last && candidate_at(size, kind, place + 1)) place++;
        if (candidate_at(size, kind, place))
            words = text_of("%s %s.%s=%u", words, algorithm->name, size->name,
                            candidate_at(size, kind, place));
    }
    return words;
}

TestShapes(samples, the_extreme_launch_sizes_fit_and_give_the_same_bytes)
{
    skip_optimizer();
    strict.local_bytes = 49152;
    for (size_t which = 0; which < SAMPLES; which++) {
        const sample job = sample_of(which);
        const hepcl_algorithm *algorithm = hepcl_settings_algorithm(job.settings);
        rig tuned = rig_for(&job, (hepcl_context_options){.shape = shape});
        hepcl_table *expected = run_sample(&tuned, &job, job.input);
        for (int is_last = 0; is_last < 2; is_last++) {
            const char *words = extreme_sizes(algorithm, kind_of_device(tuned.context), is_last);
            OK(hepcl_context_set_tuning(tuned.context, words, &error));
            rig_configure(&tuned, job.settings);
            cr_assert(same_bytes(run_sample(&tuned, &job, job.input), expected), "%s", words);
        }
    }
}

Test(samples, a_job_alone_streams_its_output_to_the_host)
{
    /* The shim can imitate NVIDIA's buffers in host memory only on a CPU. */
    const hepcl_context_options options = {.device = "cpu", .shape = HEPCL_SHAPE_GPU};
    for (size_t which = 0; which < SAMPLES; which++) {
        const sample job = sample_of(which);
        shim.places_buffers = false;
        const rig usual = rig_for(&job, options);
        hepcl_table *expected = run_sample(&usual, &job, job.input), *results[2] = {0};
        shim.places_buffers = true;
        const rig streaming = rig_for(&job, options);
        run_sample(&streaming, &job, job.input);
        hepcl_job *jobs[2] = {0};
        for (int i = 0; i < 2; i++) {
            shim.reads = 0;
            OK(hepcl_job_submit(streaming.queue, streaming.processor, job.input, &job.options,
                                &jobs[i], &error));
            const bool streams =
                !i && (which == SAMPLE_TRIPLET || which == SAMPLE_MAHI || which == SAMPLE_CLUSTERS);
            cr_assert_eq(shim.reads, streams ? 1 : 2, "sample %zu", which);
        }
        for (int i = 0; i < 2; i++) OK(hepcl_job_result(jobs[i], NULL, &results[i], &error));
        cr_assert(same_bytes(results[0], expected) && same_bytes(results[1], expected));
    }
}

/* A table's rows as packed structs in one buffer, which leaves most members unaligned. */
typedef struct packed {
    hepcl_buffer_column columns[HEPCL_MAX_COLUMNS];
    size_t count, stride;
    char *bytes;
} packed;

static packed pack(const hepcl_table *table, size_t room)
{
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    packed structs = {.count = columns_of(table, columns), .stride = 1};
    for (size_t i = 0; i < structs.count; i++) structs.stride += columns[i].stride;
    structs.bytes = memset(malloc(room * structs.stride), 0xEE, room * structs.stride);
    for (size_t i = 0, offset = 1; i < structs.count; offset += columns[i++].stride) {
        structs.columns[i] = (hepcl_buffer_column){columns[i].name, columns[i].type, NULL, offset,
                                                   structs.stride,  columns[i].width};
        for (size_t row = 0; row < hepcl_table_rows(table); row++)
            memcpy(structs.bytes + row * structs.stride + offset,
                   (const char *)columns[i].data + row * columns[i].stride, columns[i].stride);
    }
    return structs;
}

static hepcl_table *adopt(const rig *test_rig, packed *rows, size_t room, void *contents,
                          const uint32_t *ends)
{
    cl_context context = test_rig->context->driver.handle;
    cl_mem buffer =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, room * rows->stride, contents, NULL);
    for (size_t i = 0; i < rows->count; i++) rows->columns[i].buffer = buffer;
    hepcl_table *table = NULL;
    OK(hepcl_table_adopt(
        test_rig->context, rows->columns, rows->count, room,
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 3 * sizeof *ends, (void *)ends, NULL), 3,
        &table, &error));
    return table;
}

static hepcl_table *twice_around_an_empty_event(const hepcl_table *table)
{
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    const uint32_t rows = (uint32_t)hepcl_table_rows(table), offsets[] = {0, rows, rows, 2 * rows};
    hepcl_table *batch = NULL;
    OK(hepcl_table_view(columns, columns_of(resized(table, 2 * rows), columns), 2 * rows, &batch,
                        &error));
    OK(hepcl_table_set_events(batch, offsets, 3, &error));
    return batch;
}

TestShapes(samples, rows_that_only_the_device_has_counted_give_the_same_bytes)
{
    for (size_t which = 0; which < SAMPLES; which++) {
        sample job = sample_of(which);
        const rig test_rig = rig_for(
            &job, (hepcl_context_options){.shape = shape, .check_memory = true, .junk_byte = 0xFF});
        hepcl_table *batch = twice_around_an_empty_event(job.input);
        const uint32_t rows = (uint32_t)hepcl_table_rows(job.input),
                       offsets[] = {0, rows, rows, 2 * rows};
        hepcl_input second = {0};
        if (job.options.inputs) {
            second = (hepcl_input){job.options.inputs->name,
                                   twice_around_an_empty_event(job.options.inputs->table)};
            job.options.inputs = &second;
        }
        hepcl_table *expected = run_sample(&test_rig, &job, batch);

        const size_t room = 3 * rows + hepcl_table_rows(expected);
        packed input = pack(batch, room), output = pack(expected, room);
        hepcl_table *on_device = adopt(&test_rig, &input, room, input.bytes, offsets + 1);
        cr_assert(same_bytes(run_sample(&test_rig, &job, on_device), expected), "sample %zu",
                  which);
        FAILS(hepcl_run(test_rig.queue, test_rig.processor,
                        adopt(&test_rig, &input, room, input.bytes, (uint32_t[]){9, 8, 7}),
                        &job.options, &batch, &error),
              HEPCL_E_INPUT, "ends");

        char *written = memset(malloc(room * output.stride), 0xEE, room * output.stride);
        job.options.outputs =
            &(hepcl_output){.into = adopt(&test_rig, &output, room, written, offsets)};
        job.options.output_count = 1;
        hepcl_job *filling = NULL;
        OK(hepcl_job_submit(test_rig.queue, test_rig.processor, on_device, &job.options, &filling,
                            &error));
        OK(hepcl_job_wait(filling, &error));
        clEnqueueReadBuffer(hepcl_queue_handle(test_rig.queue), output.columns->buffer, CL_TRUE, 0,
                            room * output.stride, written, 0, NULL, NULL);
        cr_assert(!memcmp(written, output.bytes, room * output.stride), "sample %zu", which);
        free(written);
        free(input.bytes);
        free(output.bytes);
    }
}
