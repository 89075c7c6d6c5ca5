/* Copies inputs from the caller's OpenCL buffers or structs, and outputs to such buffers, with the
   kernels of cl/runtime/tables.cl. */
#include "base/checks.h"
#include "runtime/job/job.h"
#include "runtime/moves.h"

enum { ROWS_IN_GROUP = 1024, MOST_GROUPS = 1024 };
enum { MOVE_ARGUMENTS = 2 + MOVES_IN_LAUNCH, MOST_FURTHER_ARGUMENTS = 3 };

static size_t groups_to_copy(size_t rows)
{
    const size_t groups = (rows + ROWS_IN_GROUP - 1) / ROWS_IN_GROUP;
    return groups < MOST_GROUPS ? groups : MOST_GROUPS;
}

/* Launches a kernel that takes MOVE_PARAMETERS, once for every MOVES_IN_LAUNCH columns of a block.
   `further` has the arguments that follow those, or is null. */
static hepcl_status move_columns(hepcl_job *job, const hepcl_kernel *kernel,
                                 const hepcl_bound_table *block, const hepcl_column *columns,
                                 size_t count, const hepcl_table *callers,
                                 const hepcl_argument further[MOST_FURTHER_ARGUMENTS],
                                 hepcl_error *err)
{
    const size_t rows = block->rows < callers->rows ? block->rows : callers->rows;
    for (size_t first = 0; first < count; first += MOVES_IN_LAUNCH) {
        column_moves moves = {0};
        hepcl_buffer buffers[MOVES_IN_LAUNCH] = {0};
        hepcl_argument arguments[MOVE_ARGUMENTS + MOST_FURTHER_ARGUMENTS] = {
            HEPCL_BUFFER(block->buffer), HEPCL_VALUE(moves)};
        size_t layers = 0;
        for (; layers < MOVES_IN_LAUNCH && first + layers < count; layers++) {
            const hepcl_column *column = hepcl_table_find(callers, columns[first + layers].name);
            const ptrdiff_t index = column - callers->columns;
            moves.at[layers] =
                (column_move){callers->buffers->offsets[index], column->stride,
                              (uint32_t)(first + layers), (uint32_t)column_row_bytes(column)};
            buffers[layers].handle = callers->buffers->of_column[index];
            arguments[2 + layers].buffer = &buffers[layers];
        }
        if (further)
            memcpy(arguments + MOVE_ARGUMENTS, further, MOST_FURTHER_ARGUMENTS * sizeof *further);
        HEPCL_TRY(job_launch(job, kernel, groups_to_copy(rows), layers, arguments,
                             further ? HEPCL_LENGTH(arguments) : MOVE_ARGUMENTS, err));
    }
    return HEPCL_OK;
}

/* Takes the device block for an adopted input, and uploads its header. Only the device may know the
   true number of rows, so the block is laid out for all that the caller's buffers have room for. */
static hepcl_status start_block(hepcl_job *job, job_input *input, const hepcl_column *columns,
                                size_t count, hepcl_error *err)
{
    const hepcl_table *table = input->table;
    hepcl_table_header header;
    uint64_t bytes = 0;
    HEPCL_TRY(table_layout(columns, count, table->rows, table->events, &header, &bytes, err));
    HEPCL_TRY(job_take_block(job, bytes, &job->scratch, &input->bound.buffer, err));
    const size_t offset_bytes = (table->events + 1) * sizeof *table->offsets;
    HEPCL_TRY(
        pool_take_host(&job->context->pool, sizeof header + offset_bytes, &input->staging, err));
    memcpy(mempcpy(input->staging->address, &header, sizeof header), table->offsets, offset_bytes);
    return job_write(job, input->bound.buffer, sizeof header + offset_bytes,
                     input->staging->address, err);
}

hepcl_status job_gather_input(hepcl_job *job, uint32_t index, hepcl_error *err)
{
    job_input *input = &job->inputs[index];
    const hepcl_table *table = input->table;
    const hepcl_table_spec *spec = &job->processor->inputs[index].table;
    hepcl_column columns[HEPCL_MAX_SPEC_COLUMNS];
    size_t count = 0;
    for (size_t i = 0; i < spec->column_count; i++) {
        if (!input->bound.widths[i]) continue;
        columns[count++] = *hepcl_table_find(table, spec->columns[i].name);
        input->bound.map.words[i] = (uint32_t)count;
    }
    HEPCL_TRY(start_block(job, input, columns, count, err));
    const runtime_kernels *kernels = &job->processor->kernels;
    const hepcl_buffer ends = {.handle = table->buffers->ends};
    const hepcl_argument arguments[] = {HEPCL_BUFFER(input->bound.buffer), HEPCL_BUFFER(&ends),
                                        HEPCL_VALUE(index), HEPCL_BUFFER(job->report_block)};
    if (ends.handle)
        HEPCL_TRY(
            job_launch(job, kernels->take_ends, 1, 1, arguments, HEPCL_LENGTH(arguments), err));
    return move_columns(job, kernels->gather_columns, &input->bound, columns, count, table, NULL,
                        err);
}

hepcl_status job_scatter_output(hepcl_job *job, uint32_t index, hepcl_error *err)
{
    const job_output *output = &job->outputs[index];
    const runtime_kernels *kernels = &job->processor->kernels;
    const uint32_t room = (uint32_t)output->into->rows;
    const hepcl_buffer ends = {.handle = output->into->buffers->ends};
    const hepcl_argument arguments[] = {HEPCL_BUFFER(output->bound.buffer),
                                        HEPCL_BUFFER(&ends),
                                        HEPCL_VALUE(output->bound.events),
                                        HEPCL_VALUE(index),
                                        HEPCL_VALUE(room),
                                        HEPCL_BUFFER(job->report_block)};
    if (ends.handle)
        HEPCL_TRY(
            job_launch(job, kernels->give_ends, 1, 1, arguments, HEPCL_LENGTH(arguments), err));
    return move_columns(job, kernels->scatter_columns, &output->bound, output->columns,
                        output->column_count, output->into,
                        arguments + HEPCL_LENGTH(arguments) - MOST_FURTHER_ARGUMENTS, err);
}

hepcl_status job_upload_table(hepcl_job *job, const hepcl_table *table, hepcl_buffer **list,
                              const hepcl_buffer **out, hepcl_error *err)
{
    const char *block = table->block->address;
    HEPCL_TRY(job_take_block(job, table->split_bytes ? table->split_bytes : table->bytes, list, out,
                             err));
    HEPCL_TRY(job_write(job, *out, table->bytes, block, err));
    if (!table->split_bytes) return HEPCL_OK;
    struct_members members = {.stride = table->columns->stride};
    for (size_t i = 0; i < table->column_count; i++) {
        members.offsets[i] = (uint64_t)((const char *)table->columns[i].data - block);
        members.row_bytes[i] = (uint32_t)column_row_bytes(&table->columns[i]);
    }
    const hepcl_argument arguments[] = {HEPCL_BUFFER(*out), HEPCL_VALUE(members)};
    return job_launch(job, job->processor->kernels.split_structs, groups_to_copy(table->rows),
                      table->column_count, arguments, HEPCL_LENGTH(arguments), err);
}
